"""A finding in its three places: the list beside the decision, the margin, and the record of its rulings."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple, Optional

from council.base import resources
from council.model.plan import Source
from council.model.verdict import Finding
from council.reports.html.shell import escape
from council.reports.wording import Wording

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
    line: Optional[int]


class Note(NamedTuple):
    anchor: str  # Ours, since a finding's id need be neither unique nor fit for an address.
    finding: Finding
    quotes: tuple[Quote, ...]  # The finding's own, then those of its duplicates that are elsewhere.

    @property
    def tone(self) -> str:
        if self.finding.status == "open":
            return "bad" if self.finding.holds else "warn"
        return {"fixed": "good", "accepted-risk": "warn"}.get(self.finding.status, "quiet")


def say(words: Wording, key: str, /, **values: object) -> str:
    """One of the page's own labels, as markup."""
    return escape(resources.say(words.plan.language, f"html.{key}", **values))


def prose(text: str) -> str:
    """A model's sentence, in which only code spans are markup."""
    return re.sub(r"(?<!`)`([^`\n]{1,200})`(?!`)", r"<code>\1</code>", escape(text))


def labelled(label: str, text: str) -> str:
    return f"<p><b>{escape(label)}</b> {prose(text)}</p>" if text.strip() else ""


def place(findings: tuple[Finding, ...], sources: Mapping[str, Source]) -> list[Note]:
    notes = []
    for number, item in enumerate(findings, 1):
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
                    quotes.append(Quote(f"quote-{number}-{len(quotes) + 1}", one.path, start, end, one.line))
        notes.append(Note(f"note-{number}", item, tuple(quotes)))
    return notes


def pin(words: Wording, note: Note) -> str:
    """The finding's id, as a link to its note."""
    label = say(words, "to-note", id=note.finding.id)
    return f'<a class="pin {note.tone}" href="#{note.anchor}" aria-label="{label}">{escape(note.finding.id)}</a>'


def headline(words: Wording, note: Note) -> str:
    item = note.finding
    target = note.quotes[0].anchor if note.quotes else note.anchor
    link = f'<a href="#{target}">{prose(item.claim)}</a>'
    others = "".join(labelled(words.say("also"), words.claim(twin)) + _quoted(words, twin) for twin in words.also(item))
    return f"<li>{pin(words, note)}<div>{link}{_quoted(words, item)}{others}</div></li>"


def margin(words: Wording, note: Note) -> str:
    item = note.finding
    links = " ".join(_back_link(words, note, quote) for quote in note.quotes) or escape(words.where(item))
    if note.quotes and (item.ambiguous or item.removed):
        links += f" {escape(words.place(item))}"
    twins = words.also(item) if item.checks else item.duplicates
    also = dict.fromkeys(twin.claim for twin in twins if twin.claim != item.claim)
    parts = (
        f'<header><span class="pin">{escape(item.id)}</span> <b>{_kind(words, item)}</b> <span>{links}</span></header>',
        f"<p>{prose(item.claim)}</p>",
        "" if note.quotes and item.span else _quoted(words, item),
        labelled(words.say("fix"), item.fix) if item.status in ("open", "accepted-risk") else "",
        labelled(words.say("why"), words.closing_reason(item)),
        *(labelled(words.say("also"), claim) for claim in also),
        f"<footer>{_history(words, note)}</footer>",
    )
    return f'<article class="note {note.tone}" id="{note.anchor}" tabindex="-1">{"".join(parts)}</article>\n'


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


def _kind(words: Wording, item: Finding) -> str:
    return f"{say(words, item.severity)} {_status(words, item)}".strip()


def _quoted(words: Wording, item: Finding) -> str:
    doubt = f"<b>{escape(words.say('ungrounded'))}</b> " if item.grounded is False else ""
    return f"<blockquote>{doubt}<q>{escape(item.quote)}</q></blockquote>" if item.quote else ""


def _back_link(words: Wording, note: Note, quote: Quote) -> str:
    text = say(words, "line", line=quote.line) if quote.line else say(words, "in-text")
    if quote.path != note.quotes[0].path:
        text = f"{escape(quote.path)} {text}"
    return f'<a href="#{quote.anchor}" title="{say(words, "to-quote", id=note.finding.id)}">{text}</a>'
