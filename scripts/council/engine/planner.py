"""Derives the Plan. Every refusal comes from here, before anything is written or spent."""

from __future__ import annotations

import os
import time

from council.backends.seat_tools import scope
from council.base import files
from council.base.errors import CouncilError
from council.base.messages import Message
from council.base.resources import say
from council.engine import estimates, flags, proving, requests, routes, sessions
from council.engine.protocol import Planning, Registry
from council.material import context, gathering, guidance, secrets
from council.material.absences import Absences
from council.material.originals import Originals
from council.model.plan import Material, Omission, OnRisk, Plan
from council.model.request import Request
from council.settings import alters, routing


def make(request: Request, protocols: Registry) -> Plan:
    request = requests.checked(request, protocols.TYPES)
    name = protocols.chosen(request)
    protocol = protocols.named(name)
    refused = [name for name, flag in flags.every().items() if flag.special and name not in protocol.takes]
    requests.refuse_flags(request, protocol.title, *refused)
    wanted = protocol.follows(request)
    earlier = sessions.earlier(wanted, request, protocols) if wanted else None
    originals = Originals(request.root, request.confined)
    planning = Planning(earlier, lambda seated: _estimated(seated, protocols), Absences, originals, _window)
    request = protocol.prepare(request, planning)
    request = request._replace(exclude=(*request.exclude, *request.forbidden), forbidden=())
    request, gathered = _masked(request, gathering.gather(request, protocol.sees_images))
    if not (request.topic or gathered.sources or gathered.images or request.workflow):
        raise CouncilError(
            "There is nothing to judge.", Message("Name a file, or give {--topic}, {--diff}, or - for standard input.")
        )
    request = request._replace(
        domain=request.domain or requests.likely_domain(request, gathered),
        language=request.language or requests.likely_language(request, gathered),
    )
    plan = Plan(name, request, gathered, seed=int.from_bytes(os.urandom(6), "big"), created_at=files.now())
    if gathered.images:
        names = plan.say("report.comma").join(gathered.named_images)
        plan = requests.with_notes(plan, [plan.say("material.images", names=names)])
    plan = protocol.cast(guidance.added(plan._replace(today=time.strftime("%A %Y-%m-%d"))), planning)
    plan = proving.planned(plan, protocol)
    start = planning.estimated(_with_repository(plan))
    if not plan.on_risk:
        return start
    full = plan.widened()._replace(estimate=plan.estimate)
    return _with_both_costs(start, planning.estimated(_with_repository(full)))


def _with_both_costs(start: Plan, full: Plan) -> Plan:
    """One yes covers both, so the cap and the notes on what seats may read are those of the full council."""
    most = full.estimate
    note = say(start.language, "parts.on-risk", total=most.total, low=most.low, high=most.high)
    estimate = start.estimate._replace(cap=most.cap, notes=(*most.notes, note))
    on_risk = OnRisk(full.seats, most._replace(notes=estimate.notes))
    return start._replace(estimate=estimate, on_risk=on_risk, reviewed_commit=full.reviewed_commit)


def _window(plan: Plan) -> int:
    return min(map(routing.context_window, {route.model for route in routes.resolve(plan).values()}))


def unfinished(request: Request, protocols: Registry) -> str:
    """The path of a session that stopped halfway, where the request means to resume that one."""
    request = requests.checked(request, protocols.TYPES)
    wanted = protocols.named(protocols.chosen(request)).follows(request)
    if wanted and wanted.resumable and not (earlier := sessions.earlier(wanted, request, protocols)).done:
        return str(earlier.path)
    return ""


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
    forbidden = not request.allows_repo
    if request.read_repo or not (forbidden or request.via == "native"):
        return plan._replace(reviewed_commit=scope.reviewed_commit(request))
    if forbidden and scope.must_read(plan):
        raise CouncilError("This needs the repository, and reading it is switched off.", "Name the files.")
    if scope.must_read(plan):
        raise CouncilError(
            "This needs the repository, and native subagents would read it with their own shell, secrets included.",
            Message(
                "Use the plugin's tools or `run`, or name the files. If the user accepts that risk, add {--read-repo}."
            ),
        )
    seats = tuple(seat._replace(tools=()) if seat.reads else seat for seat in plan.seats)
    notes = [] if forbidden else [plan.say("estimate.native-no-repo")]
    return requests.with_notes(plan._replace(seats=seats), notes)


def _estimated(plan: Plan, protocols: Registry) -> Plan:
    seated = [seat.role for seat in plan.seats]
    routed = routes.resolve(plan)
    tuned = alters.instructions(seated, plan.request.config_root)
    seats = [seat._replace(route=routed[seat.role], alter=tuned.get(seat.role, "")) for seat in plan.seats]
    plan = plan._replace(seats=tuple(seats))
    return plan._replace(estimate=estimates.make(plan, protocols.named(plan.protocol)))
