"""Tells which of a quote's places a member means, from the part that they were given."""

from __future__ import annotations

import re

from council.judging.findings import looked_up
from council.material import parts
from council.model.answers import Raised
from council.model.plan import Plan
from council.protocols.council.assignments import Assignment

_PART_TITLE = r"(:\d+)? \(part \d+( of \d+)?\)$"


def in_own_part(plan: Plan, work: Assignment, item: Raised) -> Raised:
    """A quote that recurs in the material, but is once in the member's part, means that place."""
    item = item._replace(path=re.sub(_PART_TITLE, "", item.path))
    stretches = [plan.division.parts[number - 1].stretch for number in work.parts]
    place = looked_up(plan, item)
    if not place.ambiguous or item.line:
        return item
    inside = []
    for stretch in stretches:
        for number, start, end in parts.pieces(plan.material.sources, stretch):
            source, first = plan.material.sources[number], stretch.line if start else 1
            last = parts.line_at(source, end - 1, start, first)
            inside += [spot for spot in place.places if spot.path == source.path and first <= (spot.line or 0) <= last]
    return item._replace(path=inside[0].path, said_line=inside[0].line) if len(inside) == 1 else item
