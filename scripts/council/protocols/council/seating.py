"""Who sits on a council: the panel of members, the reviewers and the evidence runners."""

from __future__ import annotations

from collections.abc import Iterable

from council.base import resources
from council.base.errors import CouncilError
from council.base.messages import Message
from council.base.resources import say
from council.engine import flags
from council.engine.protocol import Planning
from council.engine.requests import imply_domain, imply_switches, refuse_flags, with_notes
from council.material import risk
from council.model import roles
from council.model.plan import Plan, RouterDecision, Seat
from council.model.request import Request
from council.protocols.council.assignments import task_of

TAKES = (
    *("type", "diff", "mode", "router", "panel", "max_agents", "read_repo", "skill_review"),
    *("source_evidence", "frontend_review", "browser_server", "url"),
)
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
        refuse_flags(request, "fast mode, which has no members", "panel", "router", "max_agents")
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
    request = plan.request
    if plan.material.images and not request.frontend_review:
        raise CouncilError(
            "Only Leonardo looks at images.", Message("Add {--frontend-review}, or leave the images out.")
        )
    members, router = _panel(plan)
    reviewers = ["domain-reviewer"] if len(members) == PANEL_SIZES["full"] else []
    reviewers.append("coverage-integrator")
    reviewers += DEEP_REVIEWERS if request.mode == "deep" else ()
    shell = ("shell",) if request.read_repo else ()
    seats = [Seat(role, "member", shell) for role in members]
    seats += [Seat(role, "reviewer") for role in reviewers if members and not request.skill_review]
    if request.frontend_review:
        browser = ("browser",) if request.browser_server or request.via != "terminal" else ()
        seats += [Seat("leonardo", "reviewer"), Seat("bob", "evidence", browser)]
    if request.source_evidence:
        seats.append(Seat("sam", "evidence", ("search",)))
    seats.append(Seat("chairman", "chairman", () if members else shell))
    if len(seats) > 1 and task_of(plan).shape == "produce":
        seats.append(Seat("deliverable-checker", "checker"))
    plan = plan._replace(seats=tuple(seats), router=router)
    return with_notes(plan, _notes(plan))


def _panel(plan: Plan) -> tuple[list[str], RouterDecision]:
    """A reduced panel is for work that shows no hard risk, and under the router only for work that is plainly small."""
    request = plan.request
    everyone = [role.id for role in roles.every().values() if role.kind == "member"]
    routed = request.router == "auto" or request.panel == "auto"
    wanted = "triad" if routed and request.panel in ("", "auto") else request.panel or "full"
    size = min(PANEL_SIZES[wanted], request.max_agents or len(everyone))
    found = risk.assess(request.topic, request.constraints, plan.material)
    reasons = [say(plan.language, key) for key in found.reasons] if routed else []
    if request.mode == "fast":
        return [], RouterDecision("chairman", False, found.flags)
    if request.skill_review:
        return list(SKILL_PANEL), RouterDecision("skill-review", False, found.flags)
    if size == len(everyone):
        return everyone, RouterDecision("full", False, found.flags)
    if found.flags:
        why = say(plan.language, "council.forced-full", risks=risk.named(found.flags, plan.language))
        return everyone, RouterDecision("full", True, found.flags, (why,))
    if routed and (not found.small or request.mode == "deep"):
        return everyone, RouterDecision("full", True, (), (say(plan.language, "council.stays-full"), *reasons))
    chosen = resources.table("domains")[request.domain]["priority"][:size]
    name = next((name for name, seats in PANEL_SIZES.items() if seats == size), "targeted")
    reasons.insert(0, say(plan.language, "council.reduced", members=size))
    return [role for role in everyone if role in chosen], RouterDecision(name, False, (), tuple(reasons))


def _notes(plan: Plan) -> Iterable[str]:
    request, router = plan.request, plan.router
    if router.reasons:
        yield " ".join(router.reasons)
    if router.risk_flags and router.selected_panel in ("chairman", "skill-review"):
        yield say(plan.language, "council.risky-but-small", risks=risk.named(router.risk_flags, plan.language))
    if request.domain == "coding" and not plan.material.sources and not request.read_repo:
        yield say(plan.language, "council.suggest-read-repo")
    if request.frontend_review and not plan.seat("bob").tools:
        yield say(plan.language, "council.no-browser")
