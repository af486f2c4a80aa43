"""A plan's routes: which model and provider each seat gets, and what the estimate says of that."""

from __future__ import annotations

from collections.abc import Iterator

from council import backends
from council.base.errors import CouncilError
from council.base.messages import Message
from council.base.resources import say
from council.model import roles
from council.model.plan import Plan, Route
from council.reports import sitting
from council.settings import routing


def resolve(plan: Plan) -> dict[str, Route]:
    request = plan.request
    usual = backends.usual_provider(request)
    routes = routing.resolve([seat.role for seat in plan.seats], request.config_root, request.model, usual)
    for seat in plan.seats:
        provider = routes[seat.role].provider
        if request.via == "native" and seat.kind != "chairman" and provider not in ("", usual.name):
            raise CouncilError(
                Message(
                    '{role} is routed to the provider "{provider}", and a subagent can use only its thread\'s.',
                    role=seat.role,
                    provider=provider,
                ),
                Message("Use the plugin's tools or `run`, or `models reset --role {role}`.", role=seat.role),
            )
    return routes


def notes(plan: Plan) -> Iterator[str]:
    """Each default that was replaced, and everyone who receives the material."""
    language, request = plan.language, plan.request
    yield from sitting.replaced((seat.route for seat in plan.seats), language)
    if any(seat.route.source == "provider" for seat in plan.seats):
        yield say(language, "models.own")
    if request.via == "native":
        return
    usual = backends.usual_provider(request).name
    seated: dict[str, list[str]] = {}
    for seat in plan.seats:
        seated.setdefault(seat.route.provider or usual, []).append(
            roles.find(seat.role).label(request.domain, language)
        )
    if seated.pop(usual, None):
        yield say(language, "estimate.provider", name=usual)
    for name, who in seated.items():
        yield say(language, "models.elsewhere", name=name, who=say(language, "report.comma").join(who))
