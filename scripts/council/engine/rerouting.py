"""Another model for the seats of a resumed session. Answers that are in keep the routes that they were asked on."""

from __future__ import annotations

from council import backends
from council.base import jsondata
from council.engine.sessions import Session, read_plan
from council.model.events import Answered, Events, Rerouted
from council.model.plan import Route, Seat
from council.settings import routing


def choose(session: Session, model: str) -> None:
    plan = read_plan(session.path).widened()  # With the members who sit only if a risk is reported.
    planned = {seat.role: seat.route for seat in plan.seats}
    routes = routing.with_model(planned, model, backends.usual_provider(plan.request))
    with session.changing():
        if any(route[:2] != seated(session.events, "", plan.seat(role)).route[:2] for role, route in routes.items()):
            session.add(Rerouted(jsondata.encode(routes)))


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
