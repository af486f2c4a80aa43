"""Where on a pull request's diff a finding can stand. One comment on any other line makes GitHub refuse the review."""

from __future__ import annotations

import re
from bisect import bisect_right
from itertools import dropwhile, takewhile
from typing import Literal, Optional

from council.base.records import NamedTuple
from council.base.terminal import harmless
from council.material import diffs
from council.material.secrets import STAND_IN
from council.model.verdict import Finding

CONTEXT = 3  # The unchanged lines that GitHub shows around a change. Our seats are often shown more.
_NOT_THE_AUTHORS = rf"{STAND_IN}|[\ufffd␍]"  # The last two stand for an odd byte and a lone carriage return.


class Lines(NamedTuple):
    side: Literal["LEFT", "RIGHT"]
    first: int
    last: int
    suggestion: Optional[str] = None  # What is to stand for these whole lines, each with its line end.


class Diff:
    """One file's diff, and which of its lines GitHub shows."""

    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self._starts = diffs.line_starts(text)
        self._rows = diffs.Numbering(f"{text}\n").rows
        # A series of commits, or a merge, is not the diff that a pull request shows.
        plain = sum(row.kind == "start" for row in self._rows) <= 1 and all(row.width <= 1 for row in self._rows)
        indexes = range(len(self._rows))
        self._shown = self._after_a_change(indexes) | self._after_a_change(indexes[::-1]) if plain else set()

    def _after_a_change(self, indexes: range) -> set[int]:
        near, left = set(), 0
        for index in indexes:
            marker = self._rows[index].marker
            if marker in ("+", "-"):
                left = CONTEXT + 1
            elif not marker and not self._is_remark(index):
                left = 0
            if marker and left:
                near.add(index)
                left -= 1
        return near

    def _is_remark(self, index: int) -> bool:
        """Git's "No newline at end of file"."""
        return self._lines[index].startswith("\\")

    def locate(self, item: Finding) -> Lines | None:
        if item.ambiguous:
            return None
        markers = ("-",) if item.removed else ("+", " ")
        quoted = self._quoted(item, markers)
        # A range must lie within one hunk.
        run = takewhile(self._shown.__contains__, dropwhile(lambda index: index not in self._shown, quoted))
        own = [index for index in run if self._rows[index].marker in markers]
        if not own:
            return None
        first, last = self._rows[own[0]], self._rows[own[-1]]
        if item.removed:
            return Lines("LEFT", first.old, last.old)
        whole = item.editable and self._shown.issuperset(quoted)
        return Lines("RIGHT", first.new, last.new, self._suggestion(item, own) if whole else None)

    def _quoted(self, item: Finding, markers: tuple[str, ...]) -> list[int]:
        if item.span:
            first, last = (bisect_right(self._starts, at) - 1 for at in (item.span[0], item.span[1] - 1))
            return [index for index in range(first, min(last + 1, len(self._rows))) if not self._is_remark(index)]
        numbers = ((row.old if item.removed else row.new) if row.marker in markers else 0 for row in self._rows)
        return [index for index, number in enumerate(numbers) if item.grounded and number and number == item.line]

    def _suggestion(self, item: Finding, own: list[int]) -> str | None:
        old = "".join(f"{self._lines[index][1:]}\n" for index in own)
        at = max(0, item.span[0] - self._starts[own[0]] - 1)
        new = f"{old[:at]}{item.replacement}{old[at + len(item.quote) :]}"
        fits = old.startswith(item.quote, at) and new[-1:] in ("", "\n")
        # Committing such a line would put our mark in the place of the author's own value.
        altered = re.search(_NOT_THE_AUTHORS, old + new)
        return new if fits and not altered and harmless(new) == new else None
