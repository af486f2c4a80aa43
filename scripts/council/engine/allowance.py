"""What is left of a session's work, and the cap that would see it to its end."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from council.engine import costs
from council.model.events import Answered, Events
from council.model.plan import Cost, Job, Plan
from council.model.terms import Door

ROUNDING = 1000


def tokens(some: Iterable[Cost]) -> int:
    return sum(cost.input_tokens + cost.output_tokens for cost in some)


def metered(some: Iterable[Cost]) -> int:
    """What counts against the cap. A thread's own requests are not ours to meter."""
    return tokens(cost for cost in some if not cost.by_thread and cost.kind != "thread")


def remaining(plan: Plan, events: Events, waiting: Sequence[Job], via: Door) -> list[Cost]:
    """The jobs that wait, and the planned ones that follow them."""
    if not waiting:
        return []
    planned = [cost for cost in plan.estimate.costs if cost.kind != "thread"]
    now = {job.id: costs.expected(plan, job, via) for job in waiting}
    # A planned job from before the latest stage was not needed after all.
    reached = max((n for n, cost in enumerate(planned) if events.last(Answered, cost.seat)), default=0)
    later = [cost for cost in planned[reached:] if cost.seat not in now and not events.settled(cost.seat)]
    return [*now.values(), *later]


def overrun(plan: Plan, events: Events) -> float:
    """How many times their estimate the seats have used so far. Never less than once."""
    used = {event.job: event.observed.usage.total for event in events.of(Answered) if event.observed.usage}
    measured = [cost for cost in plan.estimate.costs if cost.seat in used]
    return max(1, sum(used[cost.seat] for cost in measured) / max(1, tokens(measured)))


def next_cap(plan: Plan, events: Events, left: Sequence[Cost]) -> int:
    """Twice the rest, as the first cap was twice the whole, at the pace at which these seats have been spending."""
    return rounded_up(events.spent + round(2 * overrun(plan, events) * metered(left)))


def scaled(cost: Cost, times: float) -> Cost:
    reads, writes = round(cost.input_tokens * times), round(cost.output_tokens * times)
    return cost._replace(input_tokens=reads, output_tokens=writes, credits=cost.credits and cost.credits * times)


def rounded_up(count: int) -> int:
    return -(-count // ROUNDING) * ROUNDING
