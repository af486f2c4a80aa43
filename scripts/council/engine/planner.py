"""Derives the Plan. Every refusal comes from here, before anything is written or spent."""

from __future__ import annotations

import os

from council.backends.seat_tools import scope
from council.base import files
from council.base.errors import CouncilError
from council.base.resources import say
from council.engine import estimates, requests
from council.material import context, gathering, secrets
from council.model.plan import Material, Omission, Plan, Request
from council.protocols import seating
from council.settings import alters, routing


def make(request: Request) -> Plan:
    request = requests.checked(request)
    protocol = seating.protocol_of(request)
    cast = seating.of(protocol)
    request = cast.prepare(request)
    request, gathered = _masked(request, gathering.gather(request))
    if not (request.topic or gathered.sources or gathered.images or request.workflow):
        raise CouncilError(
            "There is nothing to judge.", "Name a file, or give --topic, --diff, or - for standard input."
        )
    request = request._replace(
        domain=request.domain or requests.likely_domain(gathered),
        language=request.language or requests.likely_language(request, gathered),
    )
    plan = Plan(protocol, request, gathered, seed=int.from_bytes(os.urandom(6), "big"), created_at=files.now())
    plan = routed(_with_repository(cast.cast(plan)))
    return plan._replace(estimate=estimates.make(plan))


def _masked(request: Request, gathered: Material) -> tuple[Request, Material]:
    masked = [secrets.mask(text) for text in (request.topic, *request.constraints)]
    topic, *constraints = (text for text, _ in masked)
    if times := sum(count for _, count in masked):
        gathered = gathered._replace(
            omissions=(*gathered.omissions, Omission("--topic, --constraint", "masked", times))
        )
    return request._replace(topic=topic, constraints=context.unique(constraints), text=""), gathered


def _with_repository(plan: Plan) -> Plan:
    """We cannot confine or mask what a subagent reads, so none is sent into the repository unless the user says so."""
    request = plan.request
    if not any(seat.reads for seat in plan.seats):
        return plan
    if request.via != "native" or request.read_repo:
        return plan._replace(reviewed_commit=scope.reviewed_commit(request))
    if scope.must_read(plan):
        raise CouncilError(
            "This needs the repository, and native subagents would read it with their own shell, secrets included.",
            "Use the plugin's tools or `run`, or name the files. If the user accepts that risk, add --read-repo.",
        )
    seats = tuple(seat._replace(tools=()) if seat.reads else seat for seat in plan.seats)
    return requests.with_notes(plan._replace(seats=seats), [say(plan.language, "estimate.native-no-repo")])


def routed(plan: Plan) -> Plan:
    seated = [seat.role for seat in plan.seats]
    routes = routing.resolve(seated, plan.request.config_root, plan.request.model)
    tuned = alters.instructions(seated, plan.request.config_root)
    seats = [seat._replace(route=routes[seat.role], alter=tuned.get(seat.role, "")) for seat in plan.seats]
    return plan._replace(seats=tuple(seats))
