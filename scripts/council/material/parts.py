"""Cuts material into stretches of about equal weight, at files, functions, paragraphs and sentences."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

from council.base import resources, tokens
from council.model.division import Stretch
from council.model.plan import Source

LIGHT = 0.35  # What tests and docs weigh in a diff, against code.
_LIGHT_PATH = r"(?i)(^|[/_.-])(tests?|specs?|testdata|fixtures|docs?|changelog)([/_.-]|$)"
_SAMPLES, _SAMPLE = 1000, 500  # Tokens are counted in so many places at most, over so many characters.
_HEADING = r"\n(#{1,3})( .{1,80})"
_STOP = r"(?:[.!?][\"”’)\]*_]{0,3}(?=\s)|[。！？；][”’」）]?)"
_DEFINITION = r"(?:@\w|(?:(?:async|export|pub|public|private|protected|static) )+\w|(?:def|class|func|function|fn) )"
# Where a cut may fall, best first, and how far from the ideal place each is worth going, as a share of a part.
_FILE_REACH = 0.3
_PROSE_CUTS = (
    (r"\n\n(?=#{1,6} )", 0.15),
    (r"\n[ \t]*\n", 0.5),
    (rf"{_STOP} *\n", 0.5),
    (rf"{_STOP} *", 0.5),
    (r"\n", 0.5),
    (r"[ ，、]", 0.5),
)
_CODE_CUTS = ((rf"\n\n(?=[ \t]*{_DEFINITION})|\n\n(?=\w)", 0.5), (r"\n\n", 0.5), (r"\n", 0.5), (" ", 0.5))
_DIFF_CUTS = (
    (rf"\n(?=@@ )|\n[+ ]?\n(?=[+ ][ \t]*{_DEFINITION}|[+ ]\w)", 0.5),
    (r"\n[+ -]?\n", 0.5),
    (r"\n(?= )", 0.5),  # Not between a removed line and the one that replaces it.
    *_CODE_CUTS[2:],
)


def is_prose(source: Source) -> bool:
    return source.path.lower().rpartition(".")[2] in resources.table("domains")["writing"]["prose"].split()


def _is_code(source: Source) -> bool:
    return source.path.lower().rpartition(".")[2] in resources.table("domains")["coding"]["suffixes"].split()


class Scale:
    """The sources laid end to end, with the tokens and the weight up to any position."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = sources
        self._starts = [0, *accumulate(len(source.text) for source in sources)]
        self._marks, self._tokens, self._weights = [0.0], [0.0], [0.0]
        step = max(_SAMPLE, self._starts[-1] // _SAMPLES)
        for source, start in zip(sources, self._starts):
            light = source.kind == "diff" and (is_prose(source) or re.search(_LIGHT_PATH, source.path))
            for offset in range(0, len(source.text), step):
                length, sample = min(step, len(source.text) - offset), source.text[offset : offset + _SAMPLE]
                count = tokens.count(sample) * length / len(sample)
                self._marks.append(start + offset + length)
                self._tokens.append(self._tokens[-1] + count)
                self._weights.append(self._weights[-1] + count * (LIGHT if light else 1))
        self.characters, self.tokens, self.weight = self._starts[-1], round(self._tokens[-1]), round(self._weights[-1])

    def characters_in(self, stretch: Stretch) -> int:
        return self._starts[stretch.last] + stretch.end - self._starts[stretch.first] - stretch.start

    def tokens_in(self, stretch: Stretch) -> int:
        start, end = self._starts[stretch.first] + stretch.start, self._starts[stretch.last] + stretch.end
        return round(_read_off(self._marks, self._tokens, end) - _read_off(self._marks, self._tokens, start))

    def divide(self, count: int, by_weight: bool = True, reach: float = 1) -> list[Stretch]:
        """At most `count` stretches, which cover the material once. Less `reach` makes them more equal."""
        scale, total = self._weights if by_weight else self._tokens, self._starts[-1]
        cuts = [0]
        for left in range(count, 1, -1):
            done = _read_off(self._marks, scale, cuts[-1])
            share = (scale[-1] - done) / left
            ideal, beyond = (round(_read_off(scale, self._marks, done + n * share)) for n in (1, 2))
            cut = self._cut_near(ideal, reach * (ideal - cuts[-1]), reach * (beyond - ideal))
            if cuts[-1] < cut < total:
                cuts.append(cut)
        stretches: list[Stretch] = []
        for start, end in zip(cuts, [*cuts[1:], total]):
            first, last = bisect_right(self._starts, start) - 1, bisect_left(self._starts, end) - 1
            offset, line = start - self._starts[first], 1
            if offset:
                before = stretches[-1] if stretches[-1].first == first else Stretch(first, 0, first, 0)
                line = line_at(self._sources[first], offset, before.start, before.line)
            stretches.append(Stretch(first, offset, last, end - self._starts[last], line))
        return stretches

    def _cut_near(self, ideal: int, back: float, ahead: float) -> int:
        number = min(bisect_right(self._starts, ideal), len(self._sources)) - 1
        source, start = self._sources[number], self._starts[number]
        ends = [end for end in (start, start + len(source.text)) if 0 < end < self._starts[-1]]
        kinds = _DIFF_CUTS if source.kind == "diff" else _CODE_CUTS if _is_code(source) else _PROSE_CUTS
        for pattern, reach in (("", _FILE_REACH), *kinds):
            low, high = round(ideal - reach * back), round(ideal + reach * ahead)
            found = [end for end in ends if low <= end <= high]
            if pattern:
                matches = re.compile(pattern).finditer(source.text, max(0, low - start), high - start)
                found += [start + match.end() for match in matches]
            if found:
                return min(found, key=lambda cut: abs(cut - ideal))
        return ideal


def _read_off(known: Sequence[float], wanted: Sequence[float], value: float) -> float:
    """Linear interpolation between two rising lists."""
    after = min(max(1, bisect_left(known, value)), len(known) - 1)
    share = (value - known[after - 1]) / (known[after] - known[after - 1])
    return wanted[after - 1] + share * (wanted[after] - wanted[after - 1])


def line_at(source: Source, offset: int, known: int = 0, line: int = 1) -> int:
    """The line that an offset is in, counted on from an earlier offset whose line is known."""
    if source.kind != "diff":
        return line + source.text.count("\n", known, offset)
    header = re.compile(r"\n@@[^+\n]*\+(\d{1,9}).*\n")
    if hunk := header.match(source.text, max(0, source.text.rfind("\n@@", known, offset + 2))):
        known, line = hunk.end(), int(hunk[1])
    return line + source.text.count("\n", known, offset) - source.text.count("\n-", max(0, known - 1), offset)


def pieces(sources: Sequence[Source], stretch: Stretch) -> Iterator[tuple[int, int, int]]:
    """For each source that the stretch touches: its number, and the start and end in it."""
    for number in range(stretch.first, stretch.last + 1):
        start = stretch.start if number == stretch.first else 0
        yield number, start, stretch.end if number == stretch.last else len(sources[number].text)


def excerpts(sources: Sequence[Source], stretch: Stretch) -> list[Source]:
    """The stretch's text. A source that it enters midway has a path like "draft.md:12"."""
    return [
        Source(sources[n].path + (f":{stretch.line}" if start else ""), sources[n].text[start:end], sources[n].kind)
        for n, start, end in pieces(sources, stretch)
    ]


@lru_cache(maxsize=1)
def outline(sources: tuple[Source, ...], room: int) -> str:
    """The files, with as many levels of their headings as fit in so many characters."""
    entries = []
    for source in sources:
        entries.append((0, source.path))
        if source.kind != "diff" and not _is_code(source):
            entries += [(len(marks), marks + title) for marks, title in re.findall(_HEADING, f"\n{source.text}")]
    for depth in (3, 2, 1, 0):
        if len(text := "\n".join(title for level, title in entries if level <= depth)) <= room:
            return text
    return text[:room].rpartition("\n")[0] + "\n…"
