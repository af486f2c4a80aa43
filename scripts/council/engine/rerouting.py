"""Another model for the seats of a resumed session. Answers that are in keep the routes that they were asked on."""

from __future__ import annotations

from collections.abc import Sequence

from council import backends
from council.base import jsondata
from council.engine import costs
from council.engine.sessions import Session, read_plan
from council.model.events import Answered, Events, Rerouted
from council.model.plan import Cost, Plan, Route, Seat


def choose(session: Session, model: str) -> None:
    plan, routes = _with_model(session, model)
    with session.changing():
        if any(route[:2] != seated(session.events, "", plan.seat(role)).route[:2] for role, route in routes.items()):
            session.add(Rerouted(jsondata.encode(routes)))


def _with_model(session: Session, model: str) -> tuple[Plan, dict[str, Route]]:
    from council.settings import routing

    plan = read_plan(session.path).widened()  # With the members who sit only if a risk is reported.
    planned = {seat.role: seat.route for seat in plan.seats}
    return plan, routing.with_model(planned, model, backends.usual_provider(plan.request))


def repriced(session: Session, left: Sequence[Cost], model: str = "") -> list[Cost]:
    """These costs on the models that will now be asked, or that would be if `model` were chosen."""
    routes = {seat.role: seated(session.events, "", seat).route for seat in session.plan.seats}
    if model:
        routes = _with_model(session, model)[1]
    plan = session.plan._replace(seats=tuple(seat._replace(route=routes[seat.role]) for seat in session.plan.seats))
    return [
        cost if cost.by_thread else costs.priced(plan, cost._replace(model=routes[cost.role].model, credits=None))
        for cost in left
    ]


def seated(events: Events, job: str, seat: Seat) -> Seat:
    """The seat as that job was, or will be, asked."""
    if not events.last(Rerouted):
        return seat
    answer = events.last(Answered, job)
    for event in events.log:
        if event is answer:
            break
        if isinstance(event, Rerouted) and seat.role in event.routes:
            seat = seat._replace(route=jsondata.decode(Route, event.routes[seat.role]))
    return seat
