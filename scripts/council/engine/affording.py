"""Refuses a cap that cannot suffice before anything is spent, and finds the cheaper way."""

from __future__ import annotations

from council.base.errors import CouncilError
from council.base.messages import Message
from council.base.resources import say
from council.engine import allowance, planner, runner
from council.engine.protocol import Registry
from council.engine.sessions import Session
from council.model.plan import Plan
from council.model.request import Request
from council.model.terms import Door


def close_reading(request: Request, plan: Plan, protocols: Registry) -> Plan | None:
    """The same material in fast mode, where the plan is a council's that has one."""
    if plan.protocol != "council" or plan.request.mode == "fast":
        return None
    try:
        fast = planner.make(request._replace(mode="fast", panel="", router="off", max_agents=0), protocols)
    except CouncilError:  # Some tasks need their panel.
        return None
    same = fast.material.sources == plan.material.sources and _reach(fast) <= _reach(plan)
    return fast if same and _fits(fast) else None


def _reach(plan: Plan) -> set[tuple[str, str]]:
    """Where the material goes, and what else seats can touch. A choice in the question may add nothing to that."""
    tools = {("tool", tool) for seat in plan.seats for tool in seat.tools}
    return tools | {("provider", seat.route.provider) for seat in plan.seats}


def check_plan(request: Request, plan: Plan, protocols: Registry) -> None:
    if _fits(plan):
        return
    language, needs = plan.language, allowance.metered(plan.estimate.costs)
    hint = say(language, "caps.enough", least=allowance.rounded_up(needs), safe=allowance.rounded_up(2 * needs))
    cheaper = say(language, "caps.fast-fits" if close_reading(request, plan, protocols) else "caps.less")
    hint = Message("{one}{space}{two}", one=hint, space=say(language, "report.space"), two=cheaper)
    raise CouncilError(say(language, "caps.short", cap=plan.estimate.cap, needs=needs), hint)


def check_session(session: Session, cap: int, via: Door, skipped: list[str]) -> None:
    """A new cap for a session that has begun."""
    plan, events = session.plan, session.events
    left = [cost for cost in runner.remaining(session, via) if cost.seat not in skipped]
    needs = events.spent + allowance.metered(left)
    if allowance.metered(left) and cap < needs:
        safe = allowance.next_cap(plan, events, left)
        hint = plan.say("caps.enough", least=allowance.rounded_up(needs), safe=safe)
        raise CouncilError(plan.say("caps.short", cap=cap, needs=needs), hint)


def _fits(plan: Plan) -> bool:
    return plan.estimate.cap >= allowance.metered(plan.estimate.costs)
