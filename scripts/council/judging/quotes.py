"""Looks quotes up in the material, and cuts out the passages around them."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, Optional

from council.diffs import new_lines
from council.judging import folding
from council.judging.folding import Folded, Piece, Span
from council.plan import Material, Source

_REACH = 200  # How far past its radius a passage may run to reach the end of a line or sentence.
_ADDED, _CONTEXT, _REMOVED = range(3)


class Place(NamedTuple):
    grounded: Optional[bool] = None  # None when there was no quote.
    path: Optional[str] = None
    line: Optional[int] = None  # In a diff, on the new side.
    span: tuple[int, ...] = ()  # Start and end in that source's text.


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

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self._lines)]

    @cached_property
    def _new_lines(self) -> list[int | None]:
        return new_lines(self.text)

    @cached_property
    def _content(self) -> str:
        """The text with spaces for a diff's markers, which are not signs."""
        return re.sub(r"\n[+-]", "\n ", f"\n{self.text}")[1:] if self.is_diff else self.text

    @cached_property
    def _views(self) -> list[Folded]:
        """The folded text; for a diff also its new side and its old side alone."""
        spaced = folding.fold(self._content)
        views = [spaced]
        for marker in "-+" if self.is_diff else "":
            rows = zip(self._lines, self._starts, self._starts[1:])
            views.append("".join(" " * (b - a) if line[:1] == marker else spaced[a:b] for line, a, b in rows))
        return [Folded(self._content, view) for view in dict.fromkeys(views)]

    def exact(self, quote: _Quote) -> Iterator[Span]:
        for start in folding.occurrences(self.text, quote.text):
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

    def _row(self, position: int) -> int:
        return bisect_right(self._starts, position) - 1

    def standing(self, span: Span) -> int:
        """Lower is better: a finding about a change is most likely about what it adds."""
        if not self.is_diff:
            return _ADDED
        rows = self._lines[self._row(span[0]) : self._row(span[1] - 1) + 1]
        markers = {line[:1] for line in rows if not line.startswith(("+++ ", "--- "))}
        return _ADDED if "+" in markers else _CONTEXT if markers == {" "} else _REMOVED

    def line(self, span: Span) -> int | None:
        first = self._row(span[0])
        if not self.is_diff:
            return first + 1
        return next(filter(None, self._new_lines[first : self._row(span[1] - 1) + 1]), None)


class Finder:
    """Forgives how a quote is typed, and never a changed number, sign, operator or word."""

    def __init__(self, material: Material, others: Sequence[str]) -> None:
        self._sources = [_Text(source) for source in material.sources]
        self._others = [_Text(Source("", text)) for text in others]
        self._places: dict[tuple[str, str], Place] = {}

    def find(self, quote: str, path: str = "") -> Place:
        """`path` names the source to try first. Each step of a session asks for the same quotes again."""
        if (quote, path) not in self._places:
            self._places[quote, path] = self._search(quote, path)
        return self._places[quote, path]

    def _search(self, quote: str, path: str) -> Place:
        wanted = _Quote(quote.strip())
        if not wanted.text:
            return Place()
        if _is_trivial(wanted.text):
            return Place(False)
        hint = "/" + re.sub(r":[\d-]+$", "", path.strip()).replace("\\", "/")
        hinted = [
            text for text in self._sources if path and (hint.endswith(f"/{text.path}") or text.path.endswith(hint))
        ]
        if found := _best(hinted, wanted) or _best(self._sources, wanted):
            text, span = found
            return Place(True, text.path, text.line(span), span)
        return Place(_best(self._others, wanted) is not None)


def _is_trivial(quote: str) -> bool:
    """Too short to point at anything, like "the" or "的", and unlike "15%", "i++" or "预算"."""
    weight = sum(2 if char >= "\u2e80" else 1 for char in quote[:1000] if char.isalnum())
    if weight == 0 or weight >= 4:
        return weight == 0
    core = "".join(quote.strip(".,;:。，…\"'“”‘’`*_ ").split())
    return len(core) < 3 or not re.search(r"[\d<>=+*/%&|\[(]", core)


def _best(texts: Sequence[_Text], quote: _Quote) -> tuple[_Text, Span] | None:
    for search in (_Text.exact, _Text.loose):
        found: dict[int, tuple[_Text, Span]] = {}
        for text in texts:
            for span in search(text, quote):
                found.setdefault(text.standing(span), (text, span))
                if _ADDED in found:
                    return found[_ADDED]
        if found:
            return found[min(found)]
    return None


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
            line = text.line((end - len(excerpt), end))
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
