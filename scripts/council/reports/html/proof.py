"""A source as an editor's proof: numbered lines, each quote marked, and its note beside it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from council.base.records import NamedTuple
from council.material import diffs
from council.model.plan import Source
from council.reports.html import notes
from council.reports.html.notes import Note, Quote
from council.reports.html.shell import escape
from council.reports.wording import Wording

TONES = ("bad", "edit", "warn", "good", "quiet")  # Where quotes overlap, the first of these colours the text.
PROSE_SUFFIXES = (".md", ".markdown", ".mdx", ".txt", ".rst", ".adoc", ".tex", ".org")
FIXED_WIDTH_DOCUMENTS = (".xlsx", ".xlsm", ".ipynb", ".pdf")  # Cells, code, and columns that spaces line up.
HEADINGS = ("title", "heading")
WRAPPED_LENGTHS = range(55, 125)
_NAMES_THE_FILE = ("diff --git ", "index ", "--- ", "+++ ")

Mark = tuple[Quote, Note]


class _Line(NamedTuple):
    markup: str
    notes: list[Note]  # Those whose first quote starts here.
    runs_on: bool  # A quote goes on into the next line.
    wrapped: bool = False  # It only continues a paragraph that the author wrapped by hand.


class _Pen:
    """Marks a text from left to right. Quotes may overlap and cross lines, so a mark is cut at every edge."""

    def __init__(self, words: Wording, text: str, marks: Sequence[Mark]) -> None:
        self._words, self._text = words, text
        self._starts: dict[int, list[Mark]] = {}
        self._ends: dict[int, list[Note]] = {}
        for quote, note in marks:
            self._starts.setdefault(quote.start, []).append((quote, note))
            self._ends.setdefault(quote.end, []).append(note)
        self._edges = sorted({*self._starts, *self._ends}, reverse=True)
        self._open: Counter[str] = Counter()

    def line(self, start: int, end: int) -> _Line:
        if not self._open and not (self._edges and self._edges[-1] <= end):
            return _Line(escape(self._text[start:end]), [], False)
        pieces: list[str] = []
        begun: list[Note] = []
        starting: list[Mark] = []
        while self._edges and self._edges[-1] <= end:
            edge = self._edges.pop()
            pieces.append(self._stretch(start, edge, starting))
            start, starting, ending = edge, self._starts.get(edge, []), self._ends.get(edge, [])
            pieces += [notes.pin(self._words, note) for note in ending]
            self._open += Counter(note.tone for _, note in starting)
            self._open -= Counter(note.tone for note in ending)
            begun += [note for quote, note in starting if quote == note.quotes[0]]
        pieces.append(self._stretch(start, end, starting))
        return _Line("".join(pieces), begun, bool(self._open))

    def _stretch(self, start: int, end: int, starting: list[Mark]) -> str:
        markup = escape(self._text[start:end])
        if self._open and markup:
            markup = f'<mark class="{next(tone for tone in TONES if tone in self._open)}">{markup}</mark>'
        for quote, _ in starting:
            markup = f'<span id="{quote.anchor}" tabindex="-1">{markup}</span>'
        return markup


def sheet(words: Wording, source: Source, marks: Sequence[Mark], folded: bool = False) -> str:
    style = "prose" if _is_prose(words, source) else "code"
    count = notes.say(words, "count", count=len({note.anchor for _, note in marks})) if marks else ""
    passages = "".join(_passages(words, _flowed(_lines(source, _Pen(words, source.text, marks), style))))
    title = f'<summary><b>{escape(source.path)}</b> <span class="muted">{count}</span></summary>'
    return f'<details class="sheet {style}"{"" if folded else " open"}>{title}\n{passages}</details>\n'


def _is_prose(words: Wording, source: Source) -> bool:
    if source.kind == "diff":
        return False
    if source.rendered:
        return not source.path.lower().endswith(FIXED_WIDTH_DOCUMENTS)
    return source.path.lower().endswith(PROSE_SUFFIXES) if "." in source.path else words.plan.request.domain != "coding"


def _lines(source: Source, pen: _Pen, style: str) -> Iterator[_Line]:
    texts = source.text.split("\n")
    is_diff = source.kind == "diff"
    numbers = [*diffs.new_lines(source.text), None] if is_diff else range(1, len(texts) + 1)
    start, fenced, previous = 0, False, ""
    for text, number in zip(texts, numbers):
        line = pen.line(start, start + len(text))
        is_last = start == len(source.text)
        start += len(text) + 1
        if is_diff:
            kind = {"+": "added", "-": "removed"}.get(text[:1], "") if number else "meta"
        elif style == "prose":
            is_fence = text.startswith("```")
            fenced ^= is_fence
            kind = "fixed" if fenced or is_fence else _prose_kind(text)
        else:
            kind = ""
        wrapped = style == "prose" and not kind and _continues(source, previous, text)
        previous = "" if kind else text
        is_noise = is_last or (kind == "meta" and text.startswith(_NAMES_THE_FILE))
        if not is_noise or "<" in line.markup:  # What is marked is always shown.
            shown = "" if kind in ("removed", "meta", "blank") else f' data-n="{number}"'
            classes = f' class="{kind}"' if kind else ""
            markup = re.sub("^#+", r'<span class="sign">\g<0></span>', line.markup) if kind in HEADINGS else line.markup
            markup = f" {markup.lstrip()}" if wrapped else f"<div{classes}{shown}>{markup}"
            yield line._replace(markup=markup, wrapped=wrapped)


def _continues(source: Source, previous: str, text: str) -> bool:
    if source.rendered or len(previous) not in WRAPPED_LENGTHS or previous.endswith("  "):
        return False
    # A Chinese paragraph is as short as a wrapped line.
    return previous[-1] < "\u2e80" and not re.match(r"\s*(?:[-*+>]|\d+[.)])\s", text)


def _flowed(lines: Iterator[_Line]) -> Iterator[_Line]:
    """Joins each hand-wrapped paragraph under its first line's number, since the page wraps it again."""
    paragraph: list[_Line] = []
    for line in chain(lines, [_Line("", [], False)]):
        if paragraph and not line.wrapped:
            markup = "".join(one.markup for one in paragraph)
            yield _Line(f"{markup}</div>\n", [note for one in paragraph for note in one.notes], paragraph[-1].runs_on)
            paragraph = []
        paragraph.append(line)


def _prose_kind(text: str) -> str:
    if not text.strip():
        return "blank"
    if text.startswith("#") and text.lstrip("#").startswith(" "):
        return "title" if text.startswith("# ") else "heading"
    return "fixed" if text.startswith("|") else ""


def _passages(words: Wording, lines: Iterator[_Line]) -> Iterator[str]:
    """Each is quoted lines, their notes, and the lines up to the next quote, which fill the space beside the notes."""
    quoted: list[str] = []
    beside: list[Note] = []
    after: list[str] = []
    quoting = False
    for line in lines:
        if line.notes and not quoting:
            yield _passage(words, quoted, beside, after)
            quoted, beside, after = [], [], []
        quoting = quoting or bool(line.notes)
        (quoted if quoting else after).append(line.markup)
        beside += line.notes
        quoting = quoting and line.runs_on
    yield _passage(words, quoted, beside, after)


def _passage(words: Wording, quoted: list[str], beside: list[Note], after: list[str]) -> str:
    margin = "".join(notes.margin(words, note) for note in beside)
    cells = (("lines", "".join(quoted)), ("margin", margin), ("lines", "".join(after)))
    content = "".join(f'<div class="{name}">{markup}</div>' for name, markup in cells if markup)
    return f'<div class="passage">{content}</div>\n' if content else ""
