"""Who sits on a council: the panel of members, the reviewers and the evidence runners."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from council.base import resources
from council.base.errors import CouncilError
from council.base.messages import Message
from council.engine import flags
from council.engine.protocol import Planning
from council.engine.requests import imply_domain, imply_switches, refuse_flags, with_notes
from council.material import parts, risk
from council.model import roles
from council.model.plan import OnRisk, Plan, RouterDecision, Seat
from council.model.request import Request
from council.protocols.council import division, inspecting
from council.protocols.council.assignments import task_of
from council.protocols.council.records import Checking

PANEL_SIZES = {"solo": 1, "triad": 3, "targeted": 4, "full": 6}
SKILL_PANEL = ("ada", "grace", "florence")
DEEP_REVIEWERS = ("rubric-reviewer", "bias-auditor", "gatekeeper")


def prepare(request: Request, planning: Planning) -> Request:
    if request.skill_review:
        if request.type not in ("", "skill") or request.mode != "standard":
            raise CouncilError(
                Message("{--skill-review} is a panel of its own."),
                Message("Use it with {--type} skill, in standard mode."),
            )
        refuse_flags(request, flags.named("skill_review"), "panel", "router", "max_agents", "frontend_review")
        request = request._replace(type="skill")
    if request.mode == "fast":
        refuse_flags(request, Message("fast mode, which has no members"), "panel", "router", "max_agents")
    request = request._replace(type=request.type or "general")
    request = imply_switches(
        request, frontend_review=request.type == "frontend", source_evidence=request.type == "fact-check"
    )
    request = imply_domain(
        request, resources.table("tasks")[request.type].get("domain", ""), Message("{--type} {type}", type=request.type)
    )
    if request.frontend_review:
        request = imply_domain(request, "coding", flags.named("frontend_review"))
    else:
        refuse_flags(request, Message("a council without {--frontend-review}"), "browser_server", "url")
    if request.browser_server and not request.url:
        raise CouncilError(Message("{--browser-server} needs a page to open."), Message("Add {--url}."))
    return request


def cast(plan: Plan, planning: Planning) -> Plan:
    scale = parts.Scale(plan.material.sources)
    shortest = seated(plan)
    window = planning.window(shortest.widened())
    plan = seated(plan, long=True) if division.outgrows_a_prompt(scale, window) else shortest
    plan = plan._replace(division=division.make(plan, scale, window))
    return with_notes(plan, division.planned_notes(plan))


def seated(plan: Plan, long: bool = False) -> Plan:
    """The plan with its seats, and with nothing divided."""
    members, router = _panel(plan, long)
    plan = plan._replace(seats=_seats(plan, members), router=router)
    if plan.of_kind("checker"):
        plan = plan.with_details(Checking(seeks_faults=True))
    if router.selected_panel in ("solo", "triad", "targeted"):
        plan = plan._replace(on_risk=OnRisk(_seats(plan, [*dict.fromkeys((*members, *_everyone()))])))
    return with_notes(plan, _notes(plan))


def _seats(plan: Plan, members: Sequence[str]) -> tuple[Seat, ...]:
    request = plan.request
    reviewers = ["domain-reviewer"] if len(members) == PANEL_SIZES["full"] else []
    reviewers.append("coverage-integrator")
    reviewers += DEEP_REVIEWERS if request.mode == "deep" else ()
    shell = ("shell",) if request.read_repo else ()
    seats = [Seat(role, "member", shell) for role in members]
    seats += [Seat(role, "reviewer") for role in reviewers if request.mode != "fast" and not request.skill_review]
    if inspecting.applies(plan):
        seats = [
            seat._replace(tools=("shell",), inspects=True) if seat.role == reviewers[0] else seat for seat in seats
        ]
    if request.frontend_review:
        browser = ("browser",) if request.browser_server or request.via != "terminal" else ()
        seats += [Seat("leonardo", "reviewer"), Seat("bob", "evidence", browser)]
    if request.source_evidence:
        seats.append(Seat("sam", "evidence", ("search",)))
    seats.append(Seat("chairman", "chairman", () if members else shell))
    if task_of(plan).shape == "produce":
        seats.append(Seat("deliverable-checker", "checker"))
    return tuple(seats)


def _everyone() -> list[str]:
    return [role.id for role in roles.every().values() if role.kind == "member"]


def _panel(plan: Plan, long: bool) -> tuple[list[str], RouterDecision]:
    """A reduced panel starts only where no hard risk is named. One that its members find calls the others."""
    request, everyone = plan.request, _everyone()
    routed = request.router == "auto" or request.panel == "auto"
    wanted = "triad" if routed and request.panel in ("", "auto") else request.panel or "full"
    size = min(PANEL_SIZES[wanted], request.max_agents or len(everyone))
    found = risk.named_outright(request.topic, request.constraints, plan.material)
    if request.mode == "fast":
        return ["close-reader"] if long else [], RouterDecision("chairman", False, found)
    if request.skill_review:
        return list(SKILL_PANEL), RouterDecision("skill-review", False, found)
    if size == len(everyone):
        return everyone, RouterDecision("full", False, found)
    if found:
        why = plan.say("council.forced-full", risks=risk.named(found, plan.language))
        return everyone, RouterDecision("full", True, found, (why,))
    if routed and (long or request.mode == "deep"):
        why = plan.say("council.long-full" if long else "council.stays-full")
        return everyone, RouterDecision("full", True, (), (why,))
    chosen = resources.table("domains")[request.domain]["priority"][:size]
    name = next((name for name, seats in PANEL_SIZES.items() if seats == size), "targeted")
    why = plan.say("council.reduced", members=size)
    return [role for role in everyone if role in chosen], RouterDecision(name, False, (), (why,))


def _notes(plan: Plan) -> Iterable[str]:
    request, router = plan.request, plan.router
    if router.reasons:
        yield " ".join(router.reasons)
    if router.risk_flags and router.selected_panel in ("chairman", "skill-review"):
        yield plan.say("council.risky-but-small", risks=risk.named(router.risk_flags, plan.language))
    if request.domain == "coding" and not plan.material.sources and not request.read_repo:
        yield plan.say("council.suggest-read-repo")
    if request.frontend_review and not plan.seat("bob").tools:
        yield plan.say("council.no-browser")
