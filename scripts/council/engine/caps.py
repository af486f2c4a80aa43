"""Caps on workers and on running time. Use is counted from the events, so it lasts across resumes."""

from typing import Optional

from council.base.records import NamedTuple
from council.model.events import Answered, Clocked, Events
from council.model.plan import Plan, Step


class Caps(NamedTuple):
    workers: int
    at_once: int
    seconds: int


class Details(NamedTuple):
    caps: Optional[Caps] = None


def at_once(plan: Plan, wanted: int) -> int:
    caps = plan.details_as(Details).caps
    return min(wanted, caps.at_once) if caps else wanted


def seconds_left(plan: Plan, events: Events) -> Optional[float]:
    """None where time has no cap."""
    if not (caps := plan.details_as(Details).caps):
        return None
    return _allowed(events, "seconds", caps.seconds) - sum(event.seconds for event in events.of(Clocked))


def applied(plan: Plan, events: Events, wanted: Step) -> Step:
    """Keeps the jobs that the caps have room for, or pauses. Each `--continue` allows as much again."""
    if not (caps := plan.details_as(Details).caps):
        return wanted
    room = _allowed(events, "workers", caps.workers) - len(events.of(Answered))
    for name, cap, left in (
        ("seconds", caps.seconds, seconds_left(plan, events) or 0),
        ("workers", caps.workers, room),
    ):
        if wanted.jobs and left <= 0:
            reason = plan.say(f"caps.{name}", used=_allowed(events, name, cap))
            return Step("paused", reason=f"{reason} {plan.say('caps.more', more=cap)}", pause=f"cap.{name}")
    return wanted._replace(jobs=wanted.jobs[:room])


def _allowed(events: Events, name: str, cap: int) -> int:
    return cap * (1 + events.lifted(f"cap.{name}"))
