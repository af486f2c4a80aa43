"""Looks quotes up in the material, and cuts out the passages around them."""

import posixpath
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Optional

from council.base.records import NamedTuple
from council.material import folding
from council.material.diffs import Numbering, line_starts
from council.material.folding import Folded, Piece, Span
from council.model.plan import Material, Source
from council.model.verdict import Spot

_REACH = 200  # How far past its radius a passage may run to reach the end of a line or sentence.
_ADDED, _REMOVED, _CONTEXT, _HEADER = range(4)
_DECOMPOSED = r".[\u0300-\u036f\u1161-\u11c2\u3099\u309a]+"  # Accents, Korean's letters, and the voicing of kana.
_MISCOUNT = 2  # By so many lines a seat may be out, where no other place is nearly as close.


class Place(NamedTuple):
    grounded: Optional[bool] = None  # None when there was no quote.
    path: Optional[str] = None
    line: Optional[int] = None  # In a diff, on the new side, unless `removed`.
    span: tuple[int, ...] = ()  # Start and end in that source's text.
    removed: bool = False
    ambiguous: bool = False
    places: tuple[Spot, ...] = ()


class Found(NamedTuple):
    """The words at a place as the file has them, which for a diff is its new side."""

    span: Span
    text: str
    before: str  # The rest of its first line, and of its last.
    after: str
    in_diff: bool


class _Quote:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def pieces(self) -> list[Piece]:
        return folding.pieces(self.text)

    @cached_property
    def unmarked(self) -> list[Piece]:
        """The pieces without diff markers, if it has any."""
        bare, count = re.subn(r"(?m)^[+-]", " ", self.text.strip("`"))
        return folding.pieces(bare) if count else []

    @cached_property
    def addresses(self) -> list[str]:
        return [address for _, address in re.findall(folding.LINK, self.text)]


class _Text:
    """A source, with what searching it needs. Each part is worked out when first wanted."""

    def __init__(self, source: Source) -> None:
        self.path = source.path
        self.text = source.text
        self.is_diff = source.kind == "diff"
        self._source = source

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        return line_starts(self.text)

    @cached_property
    def _numbering(self) -> Numbering:
        return Numbering(f"{self.text}\n")

    @cached_property
    def _content(self) -> str:
        """The text with spaces for a diff's markers, which are not signs."""
        if not self.is_diff:
            return self.text
        return "\n".join(
            (" " * row.width + line[row.width :])[: len(line)] for line, row in zip(self._lines, self._numbering.rows)
        )

    @cached_property
    def _unwrapped(self) -> folding.Haystack:
        return folding.Haystack(self.text if self.is_diff else self.text.replace("\n", " "))

    @cached_property
    def _margins(self) -> list[Span]:
        """Where each line's words start and end."""
        lines = zip(self._content.split("\n"), self._starts)
        return [(start + len(line) - len(line.lstrip()), start + len(line.rstrip())) for line, start in lines]

    @cached_property
    def _views(self) -> list[Folded]:
        """The folded text; for a diff also its new side and its old side alone."""
        spaced = folding.fold(self._content)
        views = [spaced]
        for marker in "-+" if self.is_diff else "":
            rows = zip(self._numbering.rows, self._starts, self._starts[1:])
            views.append("".join(" " * (b - a) if row.marker == marker else spaced[a:b] for row, a, b in rows))
        return [Folded(self._content, view) for view in dict.fromkeys(views)]

    def exact(self, quote: _Quote) -> Iterator[Span]:
        wanted = quote.text if self.is_diff else quote.text.replace("\n", " ")
        for start in self._unwrapped.occurrences(wanted):
            if folding.is_whole(self._content, start, start + len(quote.text)):
                yield start, start + len(quote.text)

    def loose(self, quote: _Quote) -> Iterator[Span]:
        if not quote.pieces or not all(address in self.text for address in quote.addresses):
            return
        for view in self._views:
            yield from view.spans(quote.pieces)
            if self.is_diff and quote.unmarked:
                # Anywhere but at the start of a line, what the quote opens with is a sign.
                signed = quote.text.lstrip("`").startswith(("+", "-"))
                for start, end in view.spans(quote.unmarked):
                    if not signed or not view.spaced[self._starts[self._row(start)] : start].strip(" #/"):
                        yield start, end

    @cached_property
    def _composed(self) -> "tuple[_Text, list[int]]":
        """The text with its accents composed, and the place there of each character that this took away."""
        from unicodedata import normalize

        gone: list[int] = []

        def compose(letter: re.Match[str]) -> str:
            whole = normalize("NFC", letter[0])[: len(letter[0])]
            gone.extend([letter.start() - len(gone)] * (len(letter[0]) - len(whole)))
            return whole

        text = self.text if self.text.isascii() else re.sub(_DECOMPOSED, compose, self.text)
        return _Text(self._source._replace(text=text)) if gone else self, gone

    def composed(self, quote: _Quote) -> Iterator[Span]:
        """Where it is once "é" is one character in both. macOS and PDFs often have two."""
        from unicodedata import normalize

        (text, gone), wanted = self._composed, _Quote(normalize("NFC", quote.text))
        if gone or wanted.text != quote.text:
            for start, end in [*text.exact(wanted)] or text.loose(wanted):
                yield start + bisect_left(gone, start), end + bisect_left(gone, end)

    def _row(self, position: int) -> int:
        return bisect_right(self._starts, position) - 1

    def _is_aside(self, span: Span) -> bool:
        """Whether it is in a document's note of a link or a comment, which repeats the words that it is about."""
        opening = self.text.rfind("[", self._starts[self._row(span[0])], span[0]) if self._source.rendered else -1
        is_open = opening >= 0 and self.text.find("]", opening, span[0]) < 0
        return is_open and self.text.startswith(("[link", "[comment"), opening)

    def match(self, span: Span) -> "_Match":
        first, last = self._row(span[0]), self._row(span[1] - 1)
        is_part = span[0] > self._margins[first][0] or span[1] < self._margins[last][1]
        if not self.is_diff:
            standing = _HEADER if self._is_aside(span) else _CONTEXT
            return _Match(self, span, first + 1, last + 1, False, (is_part, standing))
        rows = {index: row.marker for index in range(first, last + 1) if (row := self._numbering.rows[index]).marker}
        markers = set(rows.values())
        if not markers:
            return _Match(self, span, None, None, False, (True, _HEADER))
        standing = _ADDED if "+" in markers else _REMOVED if "-" in markers else _CONTEXT
        shown = [index for index, marker in rows.items() if (marker == "-") == (standing == _REMOVED)]
        line, removed = self._numbering.at(shown[0])
        return _Match(self, span, line, line + len(shown) - 1, removed, (is_part, standing))

    def found(self, span: Span) -> Optional[Found]:
        """None where the words are not one piece of the new file."""
        (start, end), first, last = span, self._row(span[0]), self._row(span[1] - 1)
        margin, after = self._starts[first], self.text[end : self._starts[last + 1] - 1]
        if not self.is_diff:
            return Found(span, self.text[start:end], self.text[margin:start], after, False)
        rows = self._numbering.rows[first : last + 1]
        if not all(row.marker for row in rows) or "-" in (rows[0].marker, rows[-1].marker):
            return None
        margin += rows[0].width
        if start < margin:
            start = self._margins[first][0]
        opening, *rest = self.text[start:end].split("\n")
        lines = [opening, *(line[row.width :] for line, row in zip(rest, rows[1:]) if row.marker != "-")]
        return Found((start, end), "\n".join(lines), self.text[margin:start], after, True) if start < end else None

    def line_end(self, span: Span) -> int:
        return self._starts[self._row(span[0]) + 1]

    def opening_line(self, span: Span) -> Optional[int]:
        """The number of a passage's first line; in a diff, of the first that the new file has."""
        first = self._row(span[0])
        if not self.is_diff:
            return first + 1
        kept = (n for n in range(first, self._row(span[1] - 1) + 1) if self._numbering.rows[n].marker in ("+", " "))
        return next((self._numbering.at(index)[0] for index in kept), None)


class _Match(NamedTuple):
    text: _Text
    span: Span
    line: Optional[int]
    last_line: Optional[int]
    removed: bool
    rank: tuple[bool, int]  # Lower is likelier: a whole line before part of one, then a changed line before context.

    def distance(self, line: int) -> float:
        if self.line is None or self.last_line is None:
            return float("inf")
        return max(self.line - line, line - self.last_line, 0)


class Finder:
    """Forgives how a quote is typed, and never a changed number, sign, operator or word."""

    def __init__(self, material: Material, others: Sequence[str]) -> None:
        self._sources = [_Text(source) for source in material.sources]
        self._others = [_Text(Source("", text)) for text in others]
        self._places: dict[tuple[str, str, int | None, str, bool], Place] = {}

    def find(
        self, quote: str, path: str = "", line: Optional[int] = None, preceded_by: str = "", replaced: bool = False
    ) -> Place:
        """What the seat said of the place chooses among the quote's places, and never makes one up.

        A scrap proves nothing, but one that is to be `replaced`, such as "teh", is the very word in question.
        """
        key = (quote, path, line, preceded_by, replaced)
        if key not in self._places:  # Each step of a session asks for the same quotes again.
            self._places[key] = self._search(*key)
        return self._places[key]

    def found(self, place: Place) -> Optional[Found]:
        """What an edit at this place would replace. None unless it is one place, in one source."""
        named = [text for text in self._sources if text.path == place.path]
        if len(named) != 1 or not place.span or place.ambiguous:
            return None
        return named[0].found((place.span[0], place.span[1]))

    def _search(self, quote: str, path: str, line: Optional[int], preceded_by: str, replaced: bool) -> Place:
        wanted = _Quote(quote.strip())
        if not wanted.text:
            return Place()
        if _is_trivial(wanted.text) and not (replaced and any(map(str.isalnum, wanted.text))):
            return self._sole_signs(wanted, path)
        if numbered := re.search(r":(\d{1,9})(?:-\d+)?$", path := path.strip()):
            path, line = path[: numbered.start()], line or int(numbered[1])
        matches = _matches(self._named(path), wanted) or _matches(self._sources, wanted)
        if not matches:
            return Place(bool(_matches(self._others, wanted)))
        if len(matches) > 1 and preceded_by.strip():
            matches = _following(matches, _Quote(preceded_by.strip())) or matches
        if line:
            matches = _at_line(matches, line) or matches
        return _place(matches)

    def _sole_signs(self, quote: _Quote, path: str) -> Place:
        """A short number, or signs such as "} // ...", point at something if they stand exactly so just once."""
        signs = "".join(quote.text.split())
        if not signs.isdecimal() and (any(map(str.isalnum, signs)) or len(set(signs)) < 2):
            return Place(False)
        matches = [text.match(span) for text in self._named(path) or self._sources for span in text.exact(quote)]
        return _place(matches) if len(matches) == 1 else Place(False)

    def _named(self, path: str) -> list[_Text]:
        """The sources with that path, or failing that, with a path that ends alike, as "b/x.py" does with "x.py"."""
        name = posixpath.normpath(path.replace("\\", "/"))
        names = [(text, posixpath.normpath(text.path)) for text in self._sources]
        same = [text for text, own in names if own == name]
        return same or [text for text, own in names if name.endswith(f"/{own}") or own.endswith(f"/{name}")]


def _is_trivial(quote: str) -> bool:
    """Too short to point at anything, like "the" or "的", and unlike "15%", "i++" or "预算"."""
    weight = sum(2 if char >= "\u2e80" else 1 for char in quote[:1000] if char.isalnum())
    if weight == 0 or weight >= 4:
        return weight == 0
    core = "".join(quote.strip(".,;:。，…\"'“”‘’`*_ ").split())
    return len(core) < 3 or not re.search(r"[\d<>=+*/%&|\[(]", core)


def _matches(texts: Sequence[_Text], quote: _Quote) -> list[_Match]:
    """Each occurrence, in order. One that is typed differently counts only where none is exact."""
    for search in (_Text.exact, _Text.loose, _Text.composed):
        found: list[_Match] = []
        for text in texts:
            for span in sorted(set(search(text, quote))):
                if not (found and found[-1].text is text and span[0] < found[-1].span[1]):
                    found.append(text.match(span))
        if found:
            return found
    return []


def _following(matches: list[_Match], words: _Quote) -> list[_Match]:
    """The first match after each occurrence of the words."""
    by_text: dict[_Text, list[_Match]] = {}
    for match in matches:
        by_text.setdefault(match.text, []).append(match)
    starts = {text: [match.span[0] for match in own] for text, own in by_text.items()}
    chosen = []
    for anchor in _matches(list(by_text), words):
        own, first = by_text[anchor.text], bisect_left(starts[anchor.text], anchor.span[1])
        if first and own[first - 1].span[1] >= anchor.span[1]:  # The seat may have copied on into the quote.
            chosen.append(own[first - 1])
        chosen += own[first : first + 1]
    return list(dict.fromkeys(chosen))


def _at_line(matches: list[_Match], line: int) -> list[_Match]:
    nearest = min(match.distance(line) for match in matches)
    return [match for match in matches if match.distance(line) <= 3 * nearest] if nearest <= _MISCOUNT else []


def _place(matches: list[_Match]) -> Place:
    rank = min(match.rank for match in matches)
    best = [match for match in matches if match.rank == rank]
    first = best[0]
    spots: dict[tuple[str, int | None], Spot] = {}
    for match in best:  # A file beside its own diff has two names.
        spots.setdefault((posixpath.normpath(match.text.path), match.line), Spot(match.text.path, match.line))
    twice_in_a_line = bool(first.line) and any(
        match.text is first.text and match.span[0] < first.text.line_end(first.span) for match in best[1:]
    )
    ambiguous = len(spots) > 1 or twice_in_a_line
    return Place(True, first.text.path, first.line, first.span, first.removed, ambiguous, tuple(spots.values()))


def passages(material: Material, places: Iterable[Place], radius: int) -> tuple[Source, ...]:
    """Excerpts with `radius` characters around each place, merged where they meet, with paths like "draft.md:12"."""
    spans: dict[str | None, list[tuple[int, ...]]] = {}
    for place in places:
        if place.span:
            spans.setdefault(place.path, []).append(place.span)
    excerpts = []
    for source in material.sources:
        merged: list[Span] = []
        for start, end in sorted(
            _widen(source, span[0] - radius, span[1] + radius) for span in spans.get(source.path, ())
        ):
            if merged and not source.text[merged[-1][1] : start].strip():
                merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
            else:
                merged.append((start, end))
        text = _Text(source)
        for start, end in merged:
            excerpt = source.text[start:end].lstrip("\n")
            line = text.opening_line((end - len(excerpt), end))
            excerpts.append(Source(f"{source.path}:{line}" if line else source.path, excerpt.rstrip(), source.kind))
    return tuple(excerpts)


def _widen(source: Source, start: int, end: int) -> Span:
    """Moves both ends outwards to the end of a line or, in prose, of a sentence."""
    text = source.text
    stops = re.compile(r"\n" if source.kind == "diff" else r"\n|[.!?][\"”’)]? |[。！？][”’」]?")
    start, end = max(0, start), min(len(text), end)
    earlier = [stop.end() for stop in stops.finditer(text, max(0, start - _REACH), start)]
    later = stops.search(text, max(start, end - 1), end + _REACH)
    if earlier or start <= _REACH:
        start = max(earlier, default=0)
    if later or len(text) - end <= _REACH:
        end = later.end() if later else len(text)
    return start, end
