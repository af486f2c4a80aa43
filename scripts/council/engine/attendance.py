"""How each job of a session went: who answered it, on which model, and at what cost."""

from __future__ import annotations

from council.engine import costs, rerouting
from council.engine.sessions import Session
from council.model.events import Answered, Failed, Observed, RouteReported, Started, add_up
from council.model.plan import INHERIT, Seat, Step
from council.model.terms import Door
from council.model.verdict import Attendance
from council.settings import rates


def of(session: Session, wanted: Step, via: Door) -> tuple[Attendance, ...]:
    """Every job asked so far or waiting now, and while jobs remain, each seat whose turn has not come."""
    seats = {seat.role: seat for seat in session.plan.seats}
    asked = {event.job: seats[event.role] for event in session.events.of_jobs if event.role in seats}
    asked |= {job.id: job.seat for job in wanted.jobs}
    if wanted.jobs:
        heard = {seat.role for seat in asked.values()}
        asked |= {
            cost.seat: seats[cost.role] for cost in session.plan.estimate.costs if cost.role in seats.keys() - heard
        }
    planned = {cost.seat: number for number, cost in enumerate(session.plan.estimate.costs)}
    order = sorted(asked, key=lambda job: planned.get(job, len(planned)))
    asked = {job: rerouting.seated(session.events, job, seat) for job, seat in asked.items()}
    own = {cost.seat for cost in session.plan.estimate.costs if cost.by_thread}
    own |= {job.id for job in wanted.jobs if job.for_caller}
    for job in own & asked.keys() if via != "terminal" else ():
        if not session.events.last(Started, job):  # Or a terminal has taken over, and asked a seat of its own.
            asked[job] = asked[job]._replace(route=costs.thread_route(session.plan))
    return tuple(_attended(session, job, asked[job]) for job in order)


def _attended(session: Session, job: str, seat: Seat) -> Attendance:
    events = session.events
    ending = events.last(Answered, job) or events.last(Failed, job)
    seen = events.last(RouteReported, job) or ending
    observed = seen.observed if seen else Observed()
    model = observed.model or seat.route.model
    used = [event.observed for event in events.endings if event.job == job and event.observed.usage]
    prices = [rates.credits(one.model or model, one.usage) for one in used if one.usage]
    is_priced = used and seat.route.uses_credits and None not in prices
    return Attendance(
        seat=job,
        role=seat.role,
        kind=seat.kind,
        status=events.status(job),
        model=model,
        reasoning_effort=observed.reasoning_effort or seat.route.reasoning_effort,
        observed=bool(observed.model),
        planned_model=INHERIT if observed.refused_model else seat.route.model,
        via=ending.observed.via if ending else "",
        usage=add_up(one.usage for one in used) if used else None,
        credits=round(sum(filter(None, prices)), 4) if is_priced else None,
        problem=ending.message if isinstance(ending, Failed) and events.status(job) == "failed" else "",
        provider="" if observed.via in ("thread", "native") else seat.route.provider,
        refused_model=observed.refused_model,
        reads=ending.observed.reads if ending else (),
    )
