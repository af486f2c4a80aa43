"""Edits as a unified diff. Their places are known, so nothing is compared and the time is linear."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sequence

from council.editing.placing import Placed
from council.material import diffs

CONTEXT = 1  # In prose a line is a paragraph.


def unified(path: str, shown: str, edits: Sequence[Placed], title: Callable[[Placed], str]) -> str:
    """`edits` are in order. Each hunk's header names its edits, which are hard to spot in a long line."""
    if not edits:
        return ""
    lines, starts = diffs.lines_with_ends(shown), diffs.line_starts(shown)

    def row(offset: int) -> int:
        return min(bisect_right(starts, offset), len(lines)) - 1

    runs: list[list[Placed]] = []  # Edits that share a line.
    for one in edits:
        if runs and row(one.start) <= row(runs[-1][-1].end):
            runs[-1].append(one)
        else:
            runs.append([one])
    hunks: list[list[list[Placed]]] = []
    for run in runs:
        if hunks and row(run[0].start) - row(hunks[-1][-1][-1].end) <= 2 * CONTEXT + 1:
            hunks[-1].append(run)
        else:
            hunks.append([run])
    output, added = [f"--- a/{path}\n+++ b/{path}\n"], 0
    for hunk in hunks:
        top = done = max(0, row(hunk[0][0].start) - CONTEXT)
        body = []
        for run in hunk:
            first, last = row(run[0].start), row(run[-1].end) + 1
            body += [f" {line}" for line in lines[done:first]] + [f"-{line}" for line in lines[first:last]]
            kept = zip((starts[first], *(one.end for one in run)), (*(one.start for one in run), starts[last]))
            new = "".join(shown[a:b] + words for (a, b), words in zip(kept, (*(one.new for one in run), "")))
            body += [f"+{line}" for line in diffs.lines_with_ends(new)]
            done = last
        body += [f" {line}" for line in lines[done : done + CONTEXT]]
        old_size, new_size = (sum(line[0] != other for line in body) for other in "+-")
        titles = "; ".join(title(one) for run in hunk for one in run)
        output.append(f"@@ -{top + 1},{old_size} +{top + added + bool(new_size)},{new_size} @@ {titles}\n")
        output += diffs.ended(body)
        added += new_size - old_size
    return "".join(output)
