"""Where a finding is in a document, in terms that its own program shows. Our lines are no help there."""

import re
from bisect import bisect_right
from functools import lru_cache
from typing import Optional

from council.base import resources
from council.base.records import NamedTuple
from council.material import diffs
from council.model.plan import Plan, Source
from council.model.verdict import Finding

_CELL = r"(?:^| \| )([A-Z]{1,3}\d+): "
# What a reader adds in front of a paragraph, and what it adds inside. Searching the file would find neither.
_LABEL = r"\s*(?:#+ |- |\(?\w{1,4}(?:\.\d+)*[.)] |[\d.]+\.\d+ |\[[^\[\]]*\]:? ?|~~|\| )*"
_ADDED = r"\[|~~|\^|_| \||\t| {3}"
_MARGIN = r"\[(?:header|footer)\] |\[\^\d+\]: "  # These follow the body, and are not under its last heading.


class Place(NamedTuple):
    kind: str = ""  # Of the landmark above it, if there is one.
    name: str = ""
    cell: str = ""  # In a sheet, such as B4.
    words: str = ""  # Elsewhere, the paragraph's first words.


def of(plan: Plan, item: Finding, path: str, line: Optional[int]) -> Optional[Place]:
    """One of the finding's places. None unless it is in a document."""
    source = next((one for one in plan.material.sources if one.path == path), None)
    if not (source and source.rendered and line):
        return None
    lines, starts, rows = _lines(source)
    row, column = rows.get((line, item.removed), 0) if source.kind == "diff" else line - 1, -1
    if item.span and (path, line) == (item.path, item.line) and bisect_right(starts, item.span[0]) - 1 == row:
        column = item.span[0] - starts[row]
    if row >= len(lines):
        return None
    text = lines[row]
    if source.kind == "diff":
        text, column = text[1:], column - 1
    above = bisect_right(source.landmarks, (row + 2,))
    kind, name = source.landmarks[above - 1][1:] if above and source.landmarks[above - 1].name else ("", "")
    if kind == "heading" and any(re.match(_MARGIN, one) for one in lines[source.landmarks[above - 1].line : row + 1]):
        kind, name = "", ""
    if kind == "sheet":
        return Place(kind, name, _cell(text, column if column >= 0 else text.find(item.quote.strip())))
    words = " ".join(re.split(_ADDED, re.sub(_LABEL, "", text[:500], count=1))[0].split()[:6])
    return Place(kind, name, "", words if len(words) <= 40 else words[:41].rpartition(" ")[0] or words[:15])


def worded(language: str, path: str, place: Place) -> str:
    steps = [resources.say(language, f"material.place.{place.kind}", name=place.name)] if place.kind else []
    if place.cell:
        steps.append(resources.say(language, "material.place.sheet-cell", name=place.cell))
    if place.words and place.words != place.name:
        steps.append(resources.say(language, "material.place.words", name=place.words))
    within = resources.say(language, "report.comma").join(steps)
    return resources.say(language, "material.place", path=path, within=within) if steps else path


def _cell(row: str, column: int) -> str:
    """The cell at that column of the row's text, or else the row's first."""
    labels = list(re.finditer(_CELL, row))
    before = [label for label in labels if label.start() <= column]
    return next((label[1] for label in (*reversed(before), *labels)), "")


@lru_cache(maxsize=8)
def _lines(source: Source) -> tuple[list[str], list[int], dict[tuple[int, bool], int]]:
    """The lines, where each starts, and in a diff the row of each of the file's lines."""
    numbers = diffs.Numbering(source.text).in_file() if source.kind == "diff" else {}
    return source.text.split("\n"), diffs.line_starts(source.text), {place: row for row, place in numbers.items()}
