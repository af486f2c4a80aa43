"""A replacement in one line, as `We [recieve → receive] letters`."""

from __future__ import annotations

import os
import re

from council.base import resources
from council.judging import corrections
from council.model.plan import UNNAMED, Plan, Source
from council.model.verdict import Finding, Verdict

_WORD = rf"(?:(?:{corrections.SPACED}\S)+|\S)"


def copy_name(path: str) -> str:
    """What a corrected copy of that source might be called."""
    stem, ending = os.path.splitext("text.txt" if path == UNNAMED else path)
    return f"{stem}-corrected{ending}"


def can_apply(source: Source) -> bool:
    """Of the documents whose text is only drawn from them, only Word's can be corrected."""
    return not source.rendered or source.path.lower().endswith(".docx")


def command(plan: Plan, verdict: Verdict) -> str:
    """The `apply` that shows a verdict's edits, if it has any that can be made."""
    paths = {item.path for item in verdict.findings if item.editable}
    can_write = any(can_apply(one) for one in plan.material.sources if one.path in paths)
    if not can_write or verdict.status != "completed":
        return ""
    return resources.command("apply", "--session", verdict.session)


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
    lead, gap = (" " if edge.isspace() else "" for edge in (wrong[:1], wrong[-1:]))
    change = f"{wrong.strip()} → {right.strip() or '∅'}"
    return " ".join((f"{before}{lead}[{change}]{gap}{after}" if (before + after).strip() else change).split())
