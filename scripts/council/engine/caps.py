"""Caps on workers and on running time, for a plan whose details have "caps": {workers, at_once, seconds}.

Use is counted from the events, so it lasts across resumes. The driver adds a "clock" event, {seconds}, as it works.
"""

from __future__ import annotations

from council.base.resources import say
from council.model.events import Answered, Clocked, Events
from council.model.plan import Plan, Step


def at_once(plan: Plan, wanted: int) -> int:
    return int(min(wanted, plan.details.get("caps", {}).get("at_once", wanted)))


def seconds_left(plan: Plan, events: Events) -> float | None:
    """None where time has no cap."""
    if "caps" not in plan.details:
        return None
    return _allowed(plan, events, "seconds") - sum(event.seconds for event in events.of(Clocked))


def applied(plan: Plan, events: Events, wanted: Step) -> Step:
    """Keeps the jobs that the caps have room for, or pauses. The user's word allows as much again."""
    room = _allowed(plan, events, "workers") - len(events.of(Answered))
    for cap, left in (("seconds", seconds_left(plan, events) or 0), ("workers", room)):
        if wanted.jobs and left <= 0:
            reason = say(plan.language, f"workflow.cap.{cap}", used=_allowed(plan, events, cap))
            more = say(plan.language, "workflow.cap.more", more=plan.details["caps"][cap])
            return Step("paused", reason=f"{reason} {more}", pause=f"cap.{cap}")
    return wanted._replace(jobs=wanted.jobs[:room])


def _allowed(plan: Plan, events: Events, cap: str) -> int:
    lifted = events.lifted(f"cap.{cap}")
    return int(plan.details["caps"][cap]) * (1 + lifted)
