"""What changed between two versions of the material."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, takewhile
from typing import NamedTuple

from council.plan import Material, Source

CONTEXT_CHARACTERS = 600
EXACT_UNITS = 1000


class Change(NamedTuple):
    path: str
    start: int  # Where the new words are, in the new source.
    end: int
    before: str  # The old words.
    after: str  # The new words, with their context.


def changed_share(old: Material, new: Material) -> float:
    """How much of the material is other than it was, from 0 to 1. Moving a sentence counts for nothing."""
    before, after = (Counter(unit.strip() for source in one.sources for unit in _units(source)) for one in (old, new))

    def size(units: Counter[str]) -> int:
        return sum(len(unit) * times for unit, times in units.items())

    return max(size(before - after), size(after - before)) / max(size(before), size(after), 1)


def changes(old: Material, new: Material) -> list[Change]:
    earlier = {source.path: source for source in old.sources}
    if len(old.sources) == len(new.sources) == 1:  # draft.md may have been saved as draft-2.md.
        earlier = {new.sources[0].path: old.sources[0]}
    found = [
        change
        for source in new.sources
        for change in _compare(earlier.pop(source.path, Source(source.path, "")), source)
    ]
    return found + [Change(path, 0, 0, source.text, "") for path, source in earlier.items()]


def _units(source: Source) -> list[str]:
    """Lines, and in prose sentences too, since a paragraph is often one line."""
    pattern = r"(?<=\n)" if source.kind == "diff" else r"(?<=[\n。！？])|(?<=[.!?] )"
    return [unit for unit in re.split(pattern, source.text) if unit]


def _compare(old: Source, new: Source) -> Iterator[Change]:
    def keys(units: list[str]) -> list[str]:
        # A diff's hunk headers shift with every edit above them.
        return ["" if new.kind == "diff" and unit.startswith(("@@", "index ")) else unit.rstrip() for unit in units]

    was, now = _units(old), _units(new)
    old_at, new_at = ([0, *accumulate(map(len, units))] for units in (was, now))
    spans: list[list[int]] = []
    for a, b, c, d in _differences(keys(was), keys(now)):
        if not any(keys(was[a:b] + now[c:d])):
            continue
        if spans and new_at[c] - spans[-1][3] <= CONTEXT_CHARACTERS:
            spans[-1][1], spans[-1][3] = old_at[b], new_at[d]
        else:
            spans.append([old_at[a], old_at[b], new_at[c], new_at[d]])
    for old_start, old_end, start, end in spans:
        first = new_at[bisect_left(new_at, start - CONTEXT_CHARACTERS)]
        last = new_at[bisect_left(new_at, min(end + CONTEXT_CHARACTERS, len(new.text)))]
        yield Change(new.path, start, end, old.text[old_start:old_end], new.text[first:last])


def _differences(was: list[str], now: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """The ranges of each that differ. difflib is slow or coarse on repetitive text, so it sees only the middle."""
    from difflib import SequenceMatcher

    def shared(one: Iterable[str], other: Iterable[str]) -> int:
        return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other)))

    head = shared(was, now)
    tail = shared(reversed(was[head:]), reversed(now[head:]))
    was, now = was[head : len(was) - tail], now[head : len(now) - tail]
    for kind, a, b, c, d in SequenceMatcher(None, was, now, autojunk=len(now) > EXACT_UNITS).get_opcodes():
        if kind != "equal":
            yield head + a, head + b, head + c, head + d
