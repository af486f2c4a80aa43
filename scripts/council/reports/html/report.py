"""A verdict as one page: the decision, the list of findings, the marked-up material, then how it was reached."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from council.base import resources
from council.model.plan import Plan, Source
from council.model.verdict import Section, Verdict
from council.reports.html import notes, proof, tables, worklist
from council.reports.html.notes import Note, labelled, prose, say
from council.reports.html.shell import document, escape
from council.reports.wording import Wording

STATE_TONES = {"approved": "good", "approved-with-risk": "warn", "needs-revision": "bad", "rejected": "bad"}
OPEN_SHEETS = 3  # With more sources than this, those that have no note start folded.


def page(plan: Plan, verdict: Verdict) -> str:
    words = Wording(plan, verdict)
    drafts = {path: Source(path, text) for path, text in verdict.files.items()}
    files = {source.path: source for source in plan.material.sources}
    sources = {**drafts, **files}
    placed = notes.place(verdict, sources, files)
    parts = [(title, markup) for title, markup in _parts(words, sources, placed) if markup]
    links = "".join(f'<a href="#part-{number}">{title}</a>' for number, (title, _) in enumerate(parts, 1))
    if placed:
        links = f'<a href="#findings">{say(words, "findings")}</a>{links}'
    sections = "".join(
        f'<section id="part-{number}"><h2>{title}</h2>\n{markup}</section>\n'
        for number, (title, markup) in enumerate(parts, 1)
    )
    subject = _subject(plan)
    body = f"""<header><span class="brand">Codex Council</span> <span class="muted">{escape(subject)}</span></header>
<main>
{_decision(words, placed)}
<nav aria-label="{say(words, "contents")}">{links}</nav>
{worklist.section(words, placed)}{sections}</main>
{worklist.bar(words, placed)}
<footer>{escape(words.say("limits"))}</footer>"""
    title = " · ".join(filter(None, (words.decision(), subject)))
    style = resources.text("html/report.css") + resources.text("html/worklist.css")
    return document(title, plan.language, body, style, resources.text("html/report.js") if placed else "")


def _subject(plan: Plan) -> str:
    subject = " ".join(plan.request.topic.split()) or ", ".join(source.path for source in plan.material.sources)
    return subject if len(subject) <= 140 else f"{subject[:139]}…"


def _decision(words: Wording, placed: list[Note]) -> str:
    verdict = words.verdict
    holding = [note for note in placed if note.finding.holds]
    completed = verdict.status == "completed"
    tone = STATE_TONES.get(verdict.final_state or "", "bad" if holding else "quiet") if completed else "warn"
    facts = []
    if completed and verdict.confidence not in (None, "blocked"):  # The count of blockers says that better.
        facts.append(say(words, "confidence", confidence=words.say(f"confidence.{verdict.confidence}")))
    if verdict.rounds:
        facts.append(say(words, "rounds", count=verdict.rounds))
    badges = "".join(f' <span class="badge">{fact}</span>' for fact in facts)
    state = Wording(words.plan, verdict._replace(confidence=None)).decision()
    risks = [note for note in placed if note.kind == "risk"]
    step = f'<div class="next-step">{labelled(words.say("next-step"), verdict.next_step)}</div>'
    view = f'{step if verdict.next_step.strip() else ""}<div class="summary">{_paragraphs(verdict.summary)}</div>'
    if words.is_overtaken:
        view = f'<details class="earlier"><summary>{escape(words.say("overtaken"))}</summary>{view}</details>'
    parts = (
        f'<div class="state"><h1>{escape(state)}</h1>{badges}{worklist.tally(words, placed)}</div>',
        _list((*words.missing(), *words.caveats()), "missing"),
        _paragraphs(verdict.paused),
        view if holding else "",
        _risks(words, risks),
        "" if holding else view,
        labelled(words.say("choice"), verdict.choice),
        _list((line for line in verdict.notes if all(line != note.finding.note for note in risks)), "muted"),
    )
    return f'<section class="decision {tone}">{"".join(parts)}</section>'


def _risks(words: Wording, risks: list[Note]) -> str:
    """Each with what the user said in accepting it, which `ledger.accept` keeps as its note."""
    by_reason: dict[str, list[Note]] = {}
    for note in risks:
        by_reason.setdefault(note.finding.note, []).append(note)
    groups = "".join(
        f"<p><b>{prose(reason)}</b></p><ul>"
        + "".join(f"<li>{notes.pin(words, note)} {prose(note.finding.claim)}</li>" for note in alike)
        + "</ul>"
        for reason, alike in by_reason.items()
    )
    return groups and f'<div class="risks"><h2>{say(words, "kind.risk", count=len(risks))}</h2>{groups}</div>'


def _parts(words: Wording, sources: dict[str, Source], placed: list[Note]) -> Iterator[tuple[str, str]]:
    """Each section's title and content, both as markup."""
    verdict, material = words.verdict, words.plan.material
    marks: dict[str, list[proof.Mark]] = {source.path: [] for source in material.sources}
    for note in placed:
        for quote in note.quotes:
            marks.setdefault(quote.path, []).append((quote, note))
    sheets = {
        path: proof.sheet(words, sources[path], found, folded=not found and len(marks) > OPEN_SHEETS)
        for path, found in marks.items()
    }
    if deliverable := verdict.deliverable.strip():
        # Where the findings are about the deliverable itself, its marked-up copy stands for it.
        copy = next(
            (path for path in sheets if path in verdict.files and sources[path].text.strip() == deliverable), ""
        )
        plain = f'<pre class="card deliverable">{escape(verdict.deliverable)}</pre>'
        yield escape(words.say("deliverable")), sheets.pop(copy, plain)
    names = words.joined(material.named_images)
    images = f'<p class="muted">{say(words, "image", names=names)}</p>' if names else ""
    yield say(words, "material"), "".join(sheets.values()) + images
    unplaced = "".join(notes.margin(words, note) for note in placed if not note.quotes)
    yield say(words, "unplaced"), unplaced and f'<div class="unplaced">{unplaced}</div>'
    yield from ((escape(section.title), _section(section)) for section in verdict.sections)
    yield escape(words.say("dissent")), _card(_list(verdict.dissent))
    yield escape(words.say("verification")), _card(_list(verdict.verification))
    yield say(words, "rulings"), "".join(notes.rulings(words, note) for note in placed if note.finding.checks)
    yield say(words, "opinions"), tables.opinions(words)
    yield escape(words.say("about")), _card(tables.cost(words) + _list(words.about()))


def _section(section: Section) -> str:
    return _card(_paragraphs(section.text) + _list(section.items) + _code(section.code))


def _code(text: str) -> str:
    is_diff = "\n@@ -" in text
    kinds = {"+": "added", "-": "removed", "@": "meta"} if is_diff else {}
    lines = (f'<span class="{kinds.get(line[:1], "")}">{escape(line)}\n</span>' for line in text.rstrip().split("\n"))
    return f'<pre class="listing">{"".join(lines)}</pre>' if text.strip() else ""


def _card(markup: str) -> str:
    return f'<div class="card">{markup}</div>' if markup else ""


def _paragraphs(text: str) -> str:
    return "".join(f"<p>{prose(line)}</p>" for line in text.split("\n") if line.strip())


def _list(lines: Iterable[str], style: str = "") -> str:
    items = "".join(f"<li>{prose(line)}</li>" for line in lines)
    return f'<ul class="{style}">{items}</ul>' if items else ""
