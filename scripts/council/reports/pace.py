"""About how long jobs take."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import groupby

from council.base import resources
from council.model.plan import Cost


def minutes(costs: Sequence[Cost]) -> int:
    """Jobs of one kind run together, several at a time, and the kinds follow each other."""
    pace, seconds = resources.table("budgets")["pace"], 0.0
    for _, stage in groupby(costs, lambda cost: cost.kind):
        each = [pace["start"] + one.input_tokens / pace["reads"] + one.output_tokens / pace["writes"] for one in stage]
        seconds += max(*each, sum(each) / pace["at_once"])
    return math.ceil(seconds / 60)
