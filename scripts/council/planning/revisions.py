"""What changed between two versions of the material."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from council.plan import Material, Source

CONTEXT_CHARACTERS = 600


class Change(NamedTuple):
    path: str
    line: int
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
    return found + [Change(path, 1, 0, 0, source.text, "") for path, source in earlier.items()]


def _units(source: Source) -> list[str]:
    """Lines, and in prose sentences too, since a paragraph is often one line."""
    pattern = r"(?<=\n)" if source.kind == "diff" else r"(?<=[\n。！？])|(?<=[.!?] )"
    return [unit for unit in re.split(pattern, source.text) if unit]


def _compare(old: Source, new: Source) -> Iterator[Change]:
    from difflib import SequenceMatcher

    def keys(units: list[str]) -> list[str]:
        # A diff's hunk headers shift with every edit above them.
        return ["" if new.kind == "diff" and unit.startswith(("@@", "index ")) else unit.rstrip() for unit in units]

    was, now = _units(old), _units(new)
    old_at, new_at = ([0, *accumulate(map(len, units))] for units in (was, now))
    spans: list[list[int]] = []
    for kind, a, b, c, d in SequenceMatcher(None, keys(was), keys(now)).get_opcodes():
        if kind == "equal" or not any(keys(was[a:b] + now[c:d])):
            continue
        if spans and new_at[c] - spans[-1][3] <= CONTEXT_CHARACTERS:
            spans[-1][1], spans[-1][3] = old_at[b], new_at[d]
        else:
            spans.append([old_at[a], old_at[b], new_at[c], new_at[d]])
    for old_start, old_end, start, end in spans:
        first = next(at for at in new_at if at >= start - CONTEXT_CHARACTERS)
        last = next((at for at in new_at if at >= end + CONTEXT_CHARACTERS), len(new.text))
        line = new.text.count("\n", 0, start) + 1
        yield Change(new.path, line, start, end, old.text[old_start:old_end], new.text[first:last])
