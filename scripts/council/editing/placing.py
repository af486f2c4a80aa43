"""Decides, for one file, which findings can go in and where, and why the others cannot."""

from __future__ import annotations

from bisect import bisect_left, bisect_right, insort
from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import Literal

from council.base.records import NamedTuple
from council.editing import locating
from council.editing.locating import Edit, Found
from council.judging.corrections import includes, is_typo, same_outcome
from council.material import diffs, secrets
from council.model.plan import Source
from council.model.verdict import Finding

# "ready" can go in. "done" needs nothing: it is in already or, for an undo, is not in.
# A "twin" makes the very edit that another finding makes, or a part of it. A part says where it would go alone.
Outcome = Literal[
    "ready", "done", "twin", "moved-on", "ambiguous", "overlaps", "masked", "encoding", "commented", "file"
]
_MOST_DRIFT = 300  # Lines.


class Placed(NamedTuple):
    finding: Finding
    outcome: Outcome
    start: int = 0  # In the present text, as seats would see it.
    old: str = ""
    new: str = ""
    detail: str = ""  # The finding that it overlaps, or what is wrong with the file.

    @property
    def end(self) -> int:
        return self.start + len(self.old)


class _Located(NamedTuple):
    finding: Finding
    edit: Edit
    found: Found
    old: str


class _Excerpts(NamedTuple):
    """What a diff shows of the new file: runs of lines, one after another in `text`."""

    text: str
    runs: list[tuple[int, int]]  # The first line's number in the file, and its offset in `text`.
    rows: list[int]  # Where each line of the diff starts.
    shifts: dict[int, int]  # By line of the diff: what to add to an offset there, for the offset in `text`.


def place(
    source: Source, now: str, findings: Sequence[Finding], wanted: Collection[Finding], undo: bool
) -> list[Placed]:
    """The `wanted` findings, of which earlier ones win an overlap. All `findings` are needed to read the file."""
    located = _located(source, now, findings)
    taken = _Taken(located)
    if not undo:
        for one in located:
            if one.found.state == "made":
                taken.add(one)
    placed: list[Placed] = []
    ready: dict[_Located, int] = {}  # The place of each in `placed`.
    for one in (one for one in located if one.finding in wanted):
        item, state, new = one.finding, one.found.state, one.edit.new or ""
        rivals = taken.rivals(one)
        if state == ("made" if undo else "open") and all(part in ready and _takes_in(one, part) for part in rivals):
            for part in rivals:
                placed[ready[part]] = placed[ready[part]]._replace(outcome="twin", detail=item.id)
                taken.remove(part)
            rivals = []
        rival = rivals[0] if rivals else None
        is_reworded = rival and rival.finding.id == item.id  # It is in, in the user's own words.
        if rival and ((rival.edit.core, rival.edit.new) == (one.edit.core, new) or same_outcome(rival.finding, item)):
            is_in = rival.found.state == "made" and not undo
            placed.append(Placed(item, "done" if is_in else "twin", detail=rival.finding.id))
        elif rival and not is_reworded and _takes_in(rival, one):
            outcome: Outcome = "done" if rival.found.state == "made" and not undo else "twin"
            placed.append(Placed(item, outcome, one.found.start, one.old, new, rival.finding.id))
        elif state in ("open", "overlaps") if undo else is_reworded or _is_made_in_parts(one, rivals, now):
            placed.append(Placed(item, "done"))
        elif rival:
            placed.append(Placed(item, "overlaps", detail=rival.finding.id))
        elif state == "open" or state == "made":
            taken.add(one)
            ready[one] = len(placed)
            placed.append(Placed(item, "ready", one.found.start, *((new, one.old) if undo else (one.old, new))))
        else:
            placed.append(Placed(item, "ambiguous" if state == "ambiguous" else "moved-on"))
    return _apart(placed, now)


def passages(source: Source, now: str, findings: Sequence[Finding]) -> dict[Finding, tuple[int, int]]:
    """Where the quotes are that still stand."""
    bare = [item._replace(replacement=None, quote=source.text[item.span[0] : item.span[1]]) for item in findings]
    return {
        item: (one.found.start, one.found.start + len(one.old))
        for item, one in zip(findings, _located(source, now, bare))
        if one.found.state == "open"
    }


def _apart(placed: list[Placed], now: str) -> list[Placed]:
    """The last check: passages that were searched for one by one may have ended up on the same words."""
    reached = 0
    for number in sorted(range(len(placed)), key=lambda number: (placed[number].start, placed[number].end)):
        one = placed[number]
        if one.outcome != "ready":
            continue
        if one.start < reached or one.end > len(now) or not now.startswith(one.old, one.start):
            placed[number] = Placed(one.finding, "moved-on")
        else:
            reached = one.end
    return placed


class _Taken:
    """The edits that are in the file or are going in."""

    def __init__(self, located: Sequence[_Located]) -> None:
        self._longest = max((len(one.finding.quote) for one in located), default=0)
        self._starts: list[tuple[int, int]] = []
        self._edits: list[_Located] = []

    def add(self, one: _Located) -> None:
        insort(self._starts, (one.edit.quote[0], len(self._edits)))
        self._edits.append(one)

    def remove(self, one: _Located) -> None:
        start = one.edit.quote[0]
        at = bisect_left(self._starts, (start,))
        while self._edits[self._starts[at][1]] != one:
            at += 1
        del self._starts[at]

    def rivals(self, one: _Located) -> list[_Located]:
        """Those that it clashes with. One that makes the same edit comes first."""
        start, end = one.edit.quote
        near = self._starts[bisect_left(self._starts, (start - self._longest,)) : bisect_left(self._starts, (end + 1,))]
        rivals = [self._edits[number] for _, number in near if _clash(one, self._edits[number])]
        return sorted(rivals, key=lambda other: other.edit[1:] != one.edit[1:])


def _takes_in(long: _Located, part: _Located) -> bool:
    """Whether one edit makes another's change and more. One that holds a masked value may yet be refused."""
    if long.finding.id == part.finding.id or secrets.MASK in long.old or same_outcome(long.finding, part.finding):
        return False
    return includes(long.finding, part.finding)


def _is_made_in_parts(one: _Located, rivals: Sequence[_Located], now: str) -> bool:
    """A file that has a long edit can also be read as having each of its parts."""
    if len(rivals) < 2:
        return False
    first = min(rivals, key=lambda part: part.edit.core)
    start = first.found.start - (first.edit.core[0] - one.edit.core[0])
    are_parts = all(part.found.state == "made" and _takes_in(one, part) for part in rivals)
    return are_parts and now.startswith(one.edit.new or "", start)


def _clash(one: _Located, other: _Located) -> bool:
    """Two seats may each mend "the cats is" in their own way.

    One seat's two edits to a sentence belong together, and a typo is one whatever else changes in its sentence.
    """
    first, second = one.edit, other.edit
    if _overlap(first.core, second.core) or first.core[0] == second.core[0]:
        return True
    if one.finding.authors[:1] == other.finding.authors[:1] and one.finding.id != other.finding.id:
        return False
    if not (_overlap(first.core, second.quote) or _overlap(first.quote, second.core)):
        return False
    is_apart = max(first.core[0], second.core[0]) > min(first.core[1], second.core[1])
    if not is_apart or one.finding.id == other.finding.id or same_outcome(one.finding, other.finding):
        return True
    return not any(
        is_typo(a.finding) and not _overlap(a.edit.quote, b.edit.core) for a, b in ((one, other), (other, one))
    )


def _overlap(one: tuple[int, int], other: tuple[int, int]) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _located(source: Source, now: str, findings: Sequence[Finding]) -> list[_Located]:
    reviewed, starts = source.text, [item.span[0] for item in findings]
    if source.kind == "diff":
        excerpts = _excerpts(source.text)
        shifts = [excerpts.shifts.get(bisect_right(excerpts.rows, start) - 1) for start in starts]
        reviewed, starts = excerpts.text, [-1 if by is None else start + by for start, by in zip(starts, shifts)]
    edits = [locating.edit(start, item.quote, item.replacement) for item, start in zip(findings, starts)]
    sound = [one for item, one in zip(findings, edits) if reviewed[slice(*one.quote)] == item.quote != ""]
    if source.kind == "diff":
        found = _in_excerpts(excerpts, now if now.endswith("\n") else now + "\n", sound)
    else:
        found = locating.locate(reviewed, now, sound)
    return [
        _Located(item, one, found.get(one, Found("moved-on")), reviewed[slice(*one.core)])
        for item, one in zip(findings, edits)
    ]


def _excerpts(diff: str) -> _Excerpts:
    lines, rows, numbering = diff.split("\n"), diffs.line_starts(diff), diffs.Numbering(diff)
    kept = {index: number for index, (number, removed) in numbering.in_file().items() if not removed}
    texts = {number: lines[index][numbering.rows[index].width :] + "\n" for index, number in kept.items()}
    order = sorted(texts)
    offsets = dict(zip(order, [0, *accumulate(len(texts[number]) for number in order)]))
    runs = [(number, offsets[number]) for number in order if number - 1 not in texts]
    shifts = {index: offsets[number] - rows[index] - numbering.rows[index].width for index, number in kept.items()}
    return _Excerpts("".join(texts[number] for number in order), runs, rows, shifts)


def _in_excerpts(excerpts: _Excerpts, now: str, edits: Sequence[Edit]) -> dict[Edit, Found]:
    """Code repeats itself, so a run is first looked for whole, as near to its own line as can be."""
    line_starts = diffs.line_starts(now)
    offsets = [offset for _, offset in excerpts.runs]
    in_run: dict[int, list[Edit]] = {}
    for one in edits:
        in_run.setdefault(bisect_right(offsets, one.quote[0]) - 1, []).append(one)
    found: dict[Edit, Found] = {}
    added_lines = 0
    for number, some in sorted(in_run.items()):
        line, start = excerpts.runs[number]
        text = excerpts.text[start : offsets[number + 1] if number + 1 < len(offsets) else None]
        own = {one: one.moved(-start) for one in some}
        opening, expected = text[: min(one.core[0] for one in own.values())], line - 1 + added_lines
        near = range(max(0, expected - _MOST_DRIFT), min(expected + _MOST_DRIFT, len(line_starts)))
        rows = sorted((abs(row - expected), row) for row in near if now.startswith(opening, line_starts[row]))
        for _, row in rows:
            if (exact := locating.at_start(text, now, line_starts[row], list(own.values()))) is not None:
                added_lines += row - expected
                break
        else:
            return locating.locate(excerpts.text, now, edits) | found
        found |= {one: exact[moved] for one, moved in own.items()}
        made = [one for one, state in exact.items() if state.state == "made"]
        added_lines += sum((one.new or "").count("\n") - text.count("\n", *one.core) for one in made)
    return found
