"""A finding as the list and the margin show it, and the record of its rulings."""

import re
from collections.abc import Mapping
from typing import Literal, get_args

from council.base.records import NamedTuple
from council.judging import corrections
from council.model.plan import UNNAMED, Source
from council.model.verdict import Finding, Verdict
from council.reports import changes, ordering, proofs
from council.reports.html.shell import escape
from council.reports.wording import Wording

Kind = Literal["blocker", "risk", "correction", "advice", "closed"]
KINDS = get_args(Kind)
RULING_TONES = {
    **dict.fromkeys(("blocking", "upheld", "open"), "bad"),
    **dict.fromkeys(("minor", "downgraded"), "warn"),
    **dict.fromkeys(("refuted", "dismissed", "fixed"), "good"),
}


class Quote(NamedTuple):
    """A stretch of a source that a note is about."""

    anchor: str
    path: str
    start: int
    end: int
    finding: Finding  # The one that quotes it, which may be a duplicate.


class Note(NamedTuple):
    anchor: str  # Ours, since a finding's id need be neither unique nor fit for an address.
    finding: Finding
    kind: Kind
    quotes: tuple[Quote, ...]  # The finding's own, then those of its duplicates that are elsewhere.
    previous: str = ""  # The anchors of its neighbours in the list.
    following: str = ""
    writable: bool = False  # It is about a file that `apply` can change.

    @property
    def to_do(self) -> bool:
        return self.kind in ("blocker", "correction", "advice")

    @property
    def applies(self) -> bool:
        """Whether `apply` can make its change. The script puts the id into a command, so it must need no quoting."""
        item = self.finding
        return self.to_do and item.editable and self.writable and bool(re.fullmatch(r"\w[\w.-]*", item.id))

    @property
    def in_word(self) -> bool:
        return (self.finding.path or "").lower().endswith(".docx")

    @property
    def tone(self) -> str:
        tones = {"blocker": "bad", "risk": "warn", "correction": "edit", "advice": "warn", "closed": "quiet"}
        return "good" if self.finding.status == "fixed" else tones[self.kind]


def say(words: Wording, key: str, /, **values: object) -> str:
    """One of the page's own labels, as markup."""
    return escape(words.plan.say(f"html.{key}", **values))


def prose(text: str) -> str:
    """A model's sentence, in which only code spans are markup."""
    return re.sub(r"(?<!`)`([^`\n]{1,200})`(?!`)", r"<code>\1</code>", escape(text))


def labelled(label: str, text: str) -> str:
    return f"<p><b>{escape(label)}</b> {prose(text)}</p>" if text.strip() else ""


def place(verdict: Verdict, sources: Mapping[str, Source], files: Mapping[str, Source]) -> list[Note]:
    """The notes in the order of the list. `files` are the sources that the user gave, without a protocol's drafts."""
    notes, findings = [], _listed(verdict)
    anchors = ["", *(f"note-{number}" for number in range(1, len(findings) + 1)), ""]
    for number, (kind, item) in enumerate(findings, 1):
        quotes: list[Quote] = []
        for one in (item, *item.duplicates):
            if one.span and one.path and one.path in sources:
                start, end = one.span
                is_marked = any(seen.path == one.path and seen.start <= start and end <= seen.end for seen in quotes)
                if start < end <= len(sources[one.path].text) and not is_marked:
                    quotes.append(Quote(f"quote-{number}-{len(quotes) + 1}", one.path, start, end, one))
        file = files.get(item.path or "")
        writable = file is not None and file.path != UNNAMED and changes.can_apply(file)
        notes.append(
            Note(anchors[number], item, kind, tuple(quotes), anchors[number - 1], anchors[number + 1], writable)
        )
    return notes


def _listed(verdict: Verdict) -> list[tuple[Kind, Finding]]:
    groups = ordering.grouped(verdict)
    by_kind: dict[Kind, list[Finding]] = {
        "blocker": groups.holding,
        "risk": [item for item in groups.closed if item.status == "accepted-risk"],
        "correction": groups.corrections,
        "advice": groups.advice,
        "closed": [item for item in (*groups.closed, *groups.struck) if item.status != "accepted-risk"],
    }
    return [(kind, item) for kind, items in by_kind.items() for item in items]


def pin(words: Wording, note: Note) -> str:
    """The finding's id, as a link to its note."""
    label = say(words, "to-note", id=note.finding.id)
    return f'<a class="pin {note.tone}" href="#{note.anchor}" aria-label="{label}">{escape(note.finding.id)}</a>'


def margin(words: Wording, note: Note) -> str:
    item = note.finding
    twins = words.also(item) if item.checks else item.duplicates
    also = dict.fromkeys(twin.claim for twin in twins if twin.claim != item.claim)
    parts = (
        f'<header><span class="pin">{escape(item.id)}</span> <b>{title(words, note)}</b>',
        f" <span>{places(words, note)}</span></header><p>{prose(item.claim)}</p>",
        change(note) or ("" if note.quotes and item.span else quoted(words, item)),
        details(words, note),
        *(labelled(words.say("also"), claim) for claim in also),
        f'<footer>{_history(words, note)}</footer><div class="steps">{ticks(words, note)}{_steps(words, note)}</div>',
    )
    names = f'class="note {note.tone}" id="{note.anchor}" data-note="{note.anchor}"'
    return f'<article {names} tabindex="-1">{"".join(parts)}</article>\n'


def details(words: Wording, note: Note) -> str:
    """What the list and the margin both say under a claim."""
    item = note.finding
    needless = note.kind == "closed" or (note.kind == "correction" and item.editable)
    fix = "" if needless else labelled(words.say("fix"), item.fix)
    return fix + labelled(words.say("why"), words.closing_reason(item)) + _proof(words, item)


def _proof(words: Wording, item: Finding) -> str:
    """Its outcome, with the script and the outputs folded under it."""
    shown = [
        f"<pre>{escape(text)}</pre>" if kind == "code" else f"<p>{escape(f'{lead} {text}'.strip())}</p>"
        for kind, text, lead, _ in proofs.blocks(words, item)
    ]
    return f"<details><summary>{shown[0][3:-4]}</summary>{''.join(shown[1:])}</details>" if shown else ""


def change(note: Note) -> str:
    """The old words and the new, where it has a replacement."""
    item = note.finding
    if not (note.to_do and item.editable):
        return ""
    before, wrong, right, after = corrections.difference(item)
    opening = "" if item.quote.startswith(before + wrong + after) else "…"
    closing = "" if item.quote.endswith(before + wrong + after) else "…"
    marked = "".join(f"<{tag}>{escape(text)}</{tag}>" for tag, text in (("del", wrong), ("ins", right)) if text)
    return f'<p class="change">{opening}{escape(before)}{marked}{escape(after)}{closing}</p>'


def ticks(words: Wording, note: Note) -> str:
    """A finding is handled once it is ticked or skipped. Only ticked replacements go into the command."""
    if not note.to_do:
        return ""
    labels = {"done": say(words, "tick.apply" if note.applies else "tick.done"), "skip": say(words, "skip")}
    boxes = "".join(
        f'<label><input type="checkbox" value="{value}" aria-label="{label} {escape(note.finding.id)}">{label}</label>'
        for value, label in labels.items()
    )
    return f'<div class="ticks">{boxes}</div>'


def places(words: Wording, note: Note) -> str:
    """Each file and line, as a link to its quote where the page has it."""
    hint = say(words, "to-quote", id=note.finding.id)
    anchors: dict[str, str] = {}
    for one in note.quotes:
        anchors.setdefault(words.place(one.finding), one.anchor)
    links = (f'<a href="#{anchor}" title="{hint}">{escape(name)}</a>' for name, anchor in anchors.items())
    return " ".join(links) or escape(words.where(note.finding))


def _steps(words: Wording, note: Note) -> str:
    targets = {"list": f"{note.anchor}-row", "back": note.previous, "next": note.following}
    return "".join(f'<a href="#{to}" data-go="{way}">{say(words, way)}</a>' for way, to in targets.items() if to)


def rulings(words: Wording, note: Note) -> str:
    """Each checker's reason, for the blocker and for each of its duplicates."""
    item = note.finding
    parts = [f"<h3>{pin(words, note)} {prose(item.claim)} {escape(words.status(item))}</h3>", _checks(words, item)]
    for twin in item.duplicates:
        parts += [labelled(words.say("also"), f"{twin.id} {twin.claim}"), _checks(words, twin)]
    return f'<article class="card rulings" id="{note.anchor}-rulings">{"".join(parts)}</article>\n'


def _checks(words: Wording, item: Finding) -> str:
    rows = "".join(
        f'<dt><span class="badge {RULING_TONES.get(check.ruling, "quiet")}">'
        f"{escape(words.say(f'ruling.{check.ruling}'))}</span> {escape(words.name(check.seat))}</dt>"
        f"<dd>{prose(check.reason)}</dd>"
        for check in item.checks
    )
    return f'<p class="muted">{escape(words.history(item._replace(checks=())))}</p><dl>{rows}</dl>'


def _history(words: Wording, note: Note) -> str:
    history = escape(words.history(note.finding)) if note.finding.authors else ""
    return f'<a href="#{note.anchor}-rulings">{history}</a>' if note.finding.checks else history


def title(words: Wording, note: Note) -> str:
    item = note.finding
    if note.kind == "correction":
        return say(words, "correction")
    struck = note.kind == "closed" and item.correction
    return f"{say(words, 'correction' if struck else item.severity)} {escape(words.status(item))}".strip()


def quoted(words: Wording, item: Finding) -> str:
    doubt = f"<b>{escape(words.say('ungrounded'))}</b> " if item.grounded is False else ""
    return f"<blockquote>{doubt}<q>{escape(item.quote)}</q></blockquote>" if item.quote else ""
