"""A replacement in one line, as `We [recieve → receive] letters`."""

from __future__ import annotations

import re

from council.judging import corrections
from council.model.verdict import Finding

_WORD = r"(?:[^\s\u2e80-\U0003ffff]+|\S)"


def line(item: Finding) -> str:
    """Empty for a finding with no replacement."""
    if item.replacement is None:
        return ""
    before, wrong, right, after = corrections.difference(item)
    if wrong.split() == right.split():  # A change of spaces alone would not be seen.
        wrong, right = (text.replace(" ", "·").replace("\t", "⇥").replace("\n", "↵") for text in (wrong, right))
    # Words that are added or cut are shown with a neighbour, so that neither side is blank.
    blank, joins = not (wrong.strip() and right.strip()), wrong.isspace() or right.isspace()
    if blank and (near := re.search(rf"{_WORD}\s*\Z", before)):
        before, wrong, right, blank = before[: near.start()], near[0] + wrong, near[0] + right, joins
    if blank and (near := re.match(rf"\s*{_WORD}", after)):
        after, wrong, right = after[near.end() :], wrong + near[0], right + near[0]
    gap = " " if wrong[-1:].isspace() else ""
    change = f"{wrong.strip()} → {right.strip() or '∅'}"
    return " ".join((f"{before}[{change}]{gap}{after}" if (before + after).strip() else change).split())
