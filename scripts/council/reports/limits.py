"""A subscription's limits, in words."""

from __future__ import annotations

from collections.abc import Sequence

from council.base.resources import say
from council.model.events import Gauged

NAMES = {300: "five-hour", 10_080: "weekly"}


def named(language: str, minutes: int) -> str:
    return say(language, f"limits.{NAMES.get(minutes, 'other')}", hours=minutes / 60)


def taken(language: str, readings: Sequence[Gauged]) -> list[str]:
    """The sentence on what a run took, over all its sittings. Codex counts in whole percent."""
    each = []
    for minutes, last in {one.minutes: one for one in readings}.items():
        took = sum(one.after - one.before for one in readings if one.minutes == minutes)
        values = {"limit": named(language, minutes), "took": took, "left": 100 - last.after}
        each.append(say(language, "limits.each-took" if took else "limits.each-little", **values))
    return [say(language, "limits.took", limits=say(language, "report.comma").join(each))] if each else []
