"""A finding as the list and the margin show it, and the record of its rulings."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, get_args

from council.base import resources
from council.judging import corrections
from council.model.plan import Source
from council.model.verdict import Finding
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
    quotes: tuple[Quote, ...]  # The finding's own, then those of its duplicates that are elsewhere.
    previous: str = ""  # The anchors of its neighbours in the list.
    following: str = ""

    @property
    def kind(self) -> Kind:
        return kind_of(self.finding)

    @property
    def to_do(self) -> bool:
        return self.kind in ("blocker", "correction", "advice")

    @property
    def tone(self) -> str:
        tones = {"blocker": "bad", "risk": "warn", "correction": "edit", "advice": "warn", "closed": "quiet"}
        return "good" if self.finding.status == "fixed" else tones[self.kind]


def kind_of(item: Finding) -> Kind:
    if item.status == "open":
        return "blocker" if item.holds else "correction" if item.correction else "advice"
    if item.status == "accepted-risk":
        return "risk"
    return "advice" if item.status == "downgraded" else "closed"


def say(words: Wording, key: str, /, **values: object) -> str:
    """One of the page's own labels, as markup."""
    return escape(resources.say(words.plan.language, f"html.{key}", **values))


def prose(text: str) -> str:
    """A model's sentence, in which only code spans are markup."""
    return re.sub(r"(?<!`)`([^`\n]{1,200})`(?!`)", r"<code>\1</code>", escape(text))


def labelled(label: str, text: str) -> str:
    return f"<p><b>{escape(label)}</b> {prose(text)}</p>" if text.strip() else ""


def place(findings: Sequence[Finding], sources: Mapping[str, Source]) -> list[Note]:
    """The notes in the order of the list."""
    notes = []
    anchors = ["", *(f"note-{number}" for number in range(1, len(findings) + 1)), ""]
    for number, item in enumerate(sorted(findings, key=lambda item: KINDS.index(kind_of(item))), 1):
        quotes: list[Quote] = []
        for one in (item, *item.duplicates):
            if (
                one.span
                and one.path
                and one.path in sources
                and one.span[0] < one.span[1] <= len(sources[one.path].text)
            ):
                start, end = one.span
                if not any(seen.path == one.path and seen.start <= start and end <= seen.end for seen in quotes):
                    quotes.append(Quote(f"quote-{number}-{len(quotes) + 1}", one.path, start, end, one))
        notes.append(Note(anchors[number], item, tuple(quotes), anchors[number - 1], anchors[number + 1]))
    return notes


def pin(words: Wording, note: Note) -> str:
    """The finding's id, as a link to its note."""
    label = say(words, "to-note", id=note.finding.id)
    return f'<a class="pin {note.tone}" href="#{note.anchor}" aria-label="{label}">{escape(note.finding.id)}</a>'


def margin(words: Wording, note: Note) -> str:
    item = note.finding
    twins = words.also(item) if item.checks else item.duplicates
    also = dict.fromkeys(twin.claim for twin in twins if twin.claim != item.claim)
    parts = (
        f'<header><span class="pin">{escape(item.id)}</span> <b>{title(words, item)}</b>',
        f" <span>{places(words, note)}</span></header><p>{prose(item.claim)}</p>",
        change(item) or ("" if note.quotes and item.span else quoted(words, item)),
        details(words, item),
        *(labelled(words.say("also"), claim) for claim in also),
        f'<footer>{_history(words, note)}</footer><div class="steps">{ticks(words, note)}{_steps(words, note)}</div>',
    )
    names = f'class="note {note.tone}" id="{note.anchor}" data-note="{note.anchor}"'
    return f'<article {names} tabindex="-1">{"".join(parts)}</article>\n'


def details(words: Wording, item: Finding) -> str:
    """What the list and the margin both say under a claim."""
    fix = item.fix if kind_of(item) != "closed" and not (item.editable and item.correction) else ""
    return labelled(words.say("fix"), fix) + labelled(words.say("why"), words.closing_reason(item))


def change(item: Finding) -> str:
    """The old words and the new, where it has a replacement."""
    if not item.editable:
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
    labels = {"done": say(words, "tick.apply" if note.finding.editable else "tick.done"), "skip": say(words, "skip")}
    boxes = "".join(
        f'<label><input type="checkbox" value="{value}" aria-label="{label} {escape(note.finding.id)}">{label}</label>'
        for value, label in labels.items()
    )
    return f'<div class="ticks">{boxes}</div>'


def places(words: Wording, note: Note) -> str:
    """Each file and line, as a link to its quote where the page has it."""
    hint = say(words, "to-quote", id=note.finding.id)
    links = (f'<a href="#{one.anchor}" title="{hint}">{escape(words.place(one.finding))}</a>' for one in note.quotes)
    return " ".join(links) or escape(words.where(note.finding))


def _steps(words: Wording, note: Note) -> str:
    targets = {"list": f"{note.anchor}-row", "back": note.previous, "next": note.following}
    return "".join(f'<a href="#{to}" data-go="{way}">{say(words, way)}</a>' for way, to in targets.items() if to)


def rulings(words: Wording, note: Note) -> str:
    """Each checker's reason, for the blocker and for each of its duplicates."""
    item = note.finding
    parts = [f"<h3>{pin(words, note)} {prose(item.claim)} {_status(words, item)}</h3>", _checks(words, item)]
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


def _status(words: Wording, item: Finding) -> str:
    return "" if item.status == "open" else escape(words.say(f"status.{item.status}"))


def title(words: Wording, item: Finding) -> str:
    return f"{say(words, 'correction' if item.correction else item.severity)} {_status(words, item)}".strip()


def quoted(words: Wording, item: Finding) -> str:
    doubt = f"<b>{escape(words.say('ungrounded'))}</b> " if item.grounded is False else ""
    return f"<blockquote>{doubt}<q>{escape(item.quote)}</q></blockquote>" if item.quote else ""
