"""The one edit engine. A model edits text as it was shown, and the saved text changes in those places only."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence

from council.base.errors import CouncilError
from council.base.messages import Message
from council.base.records import NamedTuple
from council.material import diffs
from council.material.secrets import MASK
from council.model.revised import Edit

Splice = tuple[int, int, str]  # A span, and the text to stand there.


class Text(NamedTuple):
    shown: str  # With "\n" line ends, no byte-order mark, and MASK for each hidden value.
    line_ends: dict[int, str]  # By offset in `shown`: those that are not saved as "\n".
    hidden: dict[int, str]  # By offset in `shown`: what each MASK stands for.
    mark: str = ""  # The byte-order mark, if there is one.

    @property
    def saved(self) -> str:
        parts, done = [self.mark], 0
        for offset, value in sorted({**self.line_ends, **self.hidden}.items()):
            parts += [self.shown[done:offset], value]
            done = offset + (len(MASK) if offset in self.hidden else 1)
        return "".join(parts) + self.shown[done:]

    def replaced(self, old: str, new: str, place: str = Message("The edit")) -> Text:
        """`old` must occur exactly once. `place` names it in an error."""
        old = plain(old).removeprefix(self.mark)
        start = self.shown.find(old)
        if start < 0:
            raise CouncilError(
                Message("{place} occurs 0 times in the text.", place=place), "Copy it exactly, with its indentation."
            )
        if self.shown.find(old, start + 1) >= 0:
            count = max(2, self.shown.count(old))  # `count` passes over those that overlap.
            raise CouncilError(
                Message("{place} occurs {count} times in the text.", place=place, count=count),
                "Add the words or lines around it.",
            )
        return self.spliced(start, start + len(old), new.removeprefix(self.mark))

    def appended(self, paragraph: str) -> Text:
        return self.spliced(len(self.shown.rstrip("\n")), len(self.shown), "\n\n" + paragraph.strip("\r\n") + "\n")

    def spliced(self, start: int, end: int, new: str) -> Text:
        """`new` in place of `shown[start:end]`. Line ends and hidden values that it repeats stay as they are saved."""
        return self.with_all([(start, end, new)])

    def with_all(self, splices: Sequence[Splice]) -> Text:
        """Several splices in one pass. They are in order, and none overlaps another."""
        line_ends: dict[int, str] = {}
        hidden: dict[int, str] = {}
        parts, starts, ends, shifts = [], [], [0], [0]
        for start, end, words in splices:
            new, place = plain(words), start + shifts[-1]
            line_ends |= {place + at: value for at, value in self._line_ends_for(start, end, new).items()}
            hidden |= {place + at: value for at, value in self._hidden_for(start, end, new).items()}
            parts += [self.shown[ends[-1] : start], new]
            starts.append(start)
            ends.append(end)
            shifts.append(shifts[-1] + len(new) - (end - start))
        for table, moved in ((self.line_ends, line_ends), (self.hidden, hidden)):
            for at, value in table.items():
                before = bisect_right(starts, at)
                if at >= ends[before]:
                    moved[at + shifts[before]] = value
        return Text("".join(parts) + self.shown[ends[-1] :], line_ends, hidden, self.mark)

    def _line_ends_for(self, start: int, end: int, new: str) -> dict[int, str]:
        """A line that stays keeps its end, and a new one takes that of the line whose place it has."""
        if not self.line_ends:
            return {}
        old, following = self.shown[start:end], self.shown.find("\n", end)
        offsets = [start + at for at in _offsets(old, "\n")] + [following if following >= 0 else self.shown.rfind("\n")]
        ends = [self.line_ends.get(at, "\n") for at in offsets]
        chosen = ends[:1] * new.count("\n")
        if len(set(ends)) > 1:
            from difflib import SequenceMatcher

            changes = SequenceMatcher(None, old.split("\n"), new.split("\n")).get_opcodes()
            chosen = [
                ends[max(0, min(first + line, last - 1))] for _, first, last, a, b in changes for line in range(b - a)
            ]
        return {at: ending for at, ending in zip(_offsets(new, "\n"), chosen) if ending != "\n"}

    def _hidden_for(self, start: int, end: int, new: str) -> dict[int, str]:
        """No copy of a hidden value is kept anywhere, so an edit may move one but never drop it or guess at one."""
        touched = [at for at in self.hidden if start - len(MASK) < at < end]
        if not touched:
            return {}
        old = self.shown[start:end]
        before, after = _offsets(old, MASK), _offsets(new, MASK)
        if len(before) == len(after) and all(start <= at <= end - len(MASK) for at in touched):
            order = _paired(old.split(MASK)[:-1], new.split(MASK)[:-1])
            if len(set(order)) == len(before):
                return {at: self.hidden.get(start + before[number], MASK) for at, number in zip(after, order)}
        raise CouncilError(
            "An edit drops a masked value, or leaves unclear which is which.", "Leave such values as they are."
        )


def plain(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def of(saved: str, secrets: Sequence[tuple[int, int]] = ()) -> Text:
    """`secrets` are the spans to hide, in order, as offsets in `of(saved).shown`."""
    body = saved.removeprefix("\ufeff")
    line_ends, dropped = {}, 0
    for found in re.finditer(r"\r\n?", body):
        line_ends[found.start() - dropped] = found[0]
        dropped += len(found[0]) - 1
    whole = Text(plain(body), line_ends, {}, saved[: len(saved) - len(body)])
    return _hiding(whole, secrets) if secrets else whole


def _hiding(whole: Text, secrets: Sequence[tuple[int, int]]) -> Text:
    line_ends: dict[int, str] = {}
    parts, hidden, done, size = [], {}, 0, 0
    for start, end in (*secrets, (len(whole.shown), len(whole.shown))):
        clear = whole.shown[done:start]
        line_ends |= {
            size + at: whole.line_ends[done + at] for at in _offsets(clear, "\n") if done + at in whole.line_ends
        }
        parts.append(clear)
        size += len(clear)
        if start < end:
            hidden[size] = "".join(whole.line_ends.get(at, whole.shown[at]) for at in range(start, end))
            parts.append(MASK)
            size += len(MASK)
        done = end
    return Text("".join(parts), line_ends, hidden, whole.mark)


def revised(text: Text, edits: Sequence[Edit], accepted: bool = False) -> Text:
    """Makes the edits in order, or raises.

    `accepted` edits are stored ones. Format 1 let through an `old` that overlaps itself, and took the first.
    """
    for number, edit in enumerate(edits):
        old, new = plain(edit.old), edit.new
        if not old:
            text = text.appended(new)
        elif accepted and text.shown.count(old) == 1:
            text = text.spliced(text.shown.find(old), text.shown.find(old) + len(old), new)
        else:
            text = text.replaced(old, new, f"edits[{number}].old")
    return text


def _offsets(text: str, part: str) -> list[int]:
    return [found.start() for found in re.finditer(re.escape(part), text)]


def _paired(old: list[str], new: list[str]) -> list[int]:
    """Which old mask each new one is, going by the words before it. One that two fit equally is left out."""
    if old == new:
        return list(range(len(old)))
    order = []
    for words in new:
        shared = [diffs.shared(words[::-1], other[::-1]) for other in old]
        if shared.count(max(shared)) == 1:
            order.append(shared.index(max(shared)))
    return order
