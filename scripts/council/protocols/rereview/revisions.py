"""What changed between two versions of the material, in time that is linear in their size."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from council.material.diffs import shared
from council.model.plan import Source
from council.model.verdict import Finding
from council.protocols.rereview.record import Change

# How many units in a row must agree for the versions to be in step again. Long runs come first, since short ones
# agree by chance in repetitive text; each shorter run refines what the one before it left.
RUNS = (32, 8, 3, 1)
Gap = tuple[int, int, int, int]  # A range of the old units, and the range of the new ones in its place.


def changed_share(old: Sequence[Source], new: Sequence[Source]) -> float:
    """How much of the material is other than it was, from 0 to 1. Moving a sentence counts for nothing."""
    before, after = (Counter(unit.strip() for source in one for unit in _units(source)) for one in (old, new))

    def size(units: Counter[str]) -> int:
        return sum(len(unit) * times for unit, times in units.items())

    return max(size(before - after), size(after - before)) / max(size(before), size(after), 1)


def uncorrected(old: Sequence[Source], new: Sequence[Source], findings: Sequence[Finding]) -> Iterator[Source]:
    """The new version with the findings' replacements taken back. To take a council's corrections is no rewrite."""
    from council.editing import placing

    earlier = {source.path: source for source in old}
    for source in new:
        was = old[0] if len(old) == len(new) == 1 else earlier.get(source.path)
        if was is None or "diff" in (was.kind, source.kind):
            yield source
            continue
        edits = [item for item in findings if item.editable and item.path == was.path]
        made = [one for one in placing.place(was, source.text, edits, set(edits), undo=True) if one.outcome == "ready"]
        pieces, reached = [], 0
        for one in sorted(made, key=lambda one: (one.start, one.end)):
            pieces += [source.text[reached : one.start], one.new]
            reached = one.end
        yield source._replace(text="".join(pieces) + source.text[reached:])


def changes(old: Sequence[Source], new: Sequence[Source], doubted: str = "") -> list[Change]:
    """In the order of the new text, then the files that are gone. A unit that holds `doubted` counts as changed."""
    earlier = {source.path: source for source in old}
    found = [
        change
        for source in new
        for change in _compare(earlier.pop(source.path, Source(source.path, "")), source, doubted)
    ]
    return found + [Change(path, 0, 0, source.text) for path, source in earlier.items()]


def _units(source: Source) -> list[str]:
    """Lines, and in prose sentences too, since a paragraph is often one line."""
    pattern = r"(?<=\n)" if source.kind == "diff" else r"(?<=[\n。！？])|(?<=[.!?] )"
    return [unit for unit in re.split(pattern, source.text) if unit]


def _keys(source: Source, exact: bool) -> tuple[list[str], list[int], list[int]]:
    """The units that say something, with where each starts and ends. A diff's headers shift with every edit."""
    units = _units(source)
    kept = [
        (unit if exact else unit.rstrip(), start)
        for unit, start in zip(units, accumulate(map(len, units), initial=0))
        if (exact or unit.strip()) and not (source.kind == "diff" and unit.startswith(("@@", "index ")))
    ]
    return [key for key, _ in kept], [start for _, start in kept], [start + len(key) for key, start in kept]


def _compare(old: Source, new: Source, doubted: str) -> Iterator[Change]:
    """White space counts where nothing else differs: a paragraph that is split may be the whole mend."""
    (was, *old_places), (now, *new_places) = _keys(old, False), _keys(new, False)
    if was == now and old.text.rstrip() != new.text.rstrip():
        (was, *old_places), (now, *new_places) = _keys(old, True), _keys(new, True)
    if doubted:
        was = ["" if doubted in key else key for key in was]
    gaps = [(0, len(was), 0, len(now))]
    for run in RUNS:
        gaps = [inner for gap in gaps for inner in _gaps(was, now, gap, run)]
    for a, b, c, d in gaps:
        old_start, old_end = _span(a, b, *old_places)
        yield Change(new.path, *_span(c, d, *new_places), old.text[old_start:old_end], old_start)


def _span(first: int, last: int, starts: list[int], ends: list[int]) -> tuple[int, int]:
    if first < last:
        return starts[first], ends[last - 1]
    place = ends[first - 1] if first else 0
    return place, place


def _gaps(was: list[str], now: list[str], gap: Gap, run: int) -> Iterator[Gap]:
    """The parts of a gap that still differ once every `run` of units that both versions share is taken out."""
    a, b, c, d = gap
    head = shared(was[a:b], now[c:d])
    a, c = a + head, c + head
    tail = shared(reversed(was[a:b]), reversed(now[c:d]))
    b, d = b - tail, d - tail
    while a < b or c < d:
        old, new = _in_step(was, now, (a, b, c, d), run)
        yield a, old, c, new
        a, c = old, new
        while a < b and c < d and was[a] == now[c]:
            a, c = a + 1, c + 1


def _in_step(was: list[str], now: list[str], gap: Gap, run: int) -> tuple[int, int]:
    """The nearest place where both versions go on alike, or the gap's end. It looks no further than it moves."""
    a, b, c, d = gap
    old_runs: dict[tuple[str, ...], int] = {}
    new_runs: dict[tuple[str, ...], int] = {}
    for distance in range(max(b - a, d - c) - run + 1):
        old, new = a + distance, c + distance
        one, other = tuple(was[old : min(old + run, b)]), tuple(now[new : min(new + run, d)])
        if len(one) == run:
            if one == other:
                return old, new
            if one in new_runs:
                return old, new_runs[one]
            old_runs.setdefault(one, old)
        if len(other) == run:
            if other in old_runs:
                return old_runs[other], new
            new_runs.setdefault(other, new)
    return b, d
