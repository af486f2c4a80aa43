"""The advice for a thread that chairs with less care than the Chairman's own route."""

from __future__ import annotations

from council.base import resources
from council.model.plan import Plan


def advice(plan: Plan, model: str, effort: str) -> list[str]:
    order = ["none", "minimal", *resources.table("budgets")["reasoning_tokens"]]
    advised = next((seat.route.reasoning_effort for seat in plan.of_kind("chairman")), "")
    if advised in order and effort in order and order.index(effort) < order.index(advised):
        return [plan.say("question.chairs", model=model, effort=effort, advised=advised)]
    return []
