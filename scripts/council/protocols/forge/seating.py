"""Who sits in a Forge, and what each thing that may follow its first round would cost."""

from __future__ import annotations

from collections.abc import Sequence

from council.base.errors import CouncilError
from council.base.messages import Message
from council.base.resources import say
from council.engine.costs import expected
from council.engine.protocol import Planning
from council.engine.requests import with_notes
from council.model import roles
from council.model.plan import Cost, Estimate, Plan, Seat
from council.model.request import Request
from council.protocols.forge import jobs, verdicts
from council.protocols.forge import rounds as forge_rounds
from council.protocols.forge.records import Details, Price, Prices

MAX_ROUNDS = 3
TAKES = ("type", "diff", "read_repo", "max_rounds")


def prepare(request: Request, planning: Planning) -> Request:
    return checked(request, "Forge", MAX_ROUNDS)


def checked(request: Request, what: str, max_rounds: int) -> Request:
    """What Forge and Mind both require."""
    if request.max_rounds > max_rounds:
        cause = Message("{what} takes at most {max_rounds} rounds.", what=what, max_rounds=max_rounds)
        raise CouncilError(cause, Message("Lower {--max-rounds}."))
    if not (request.topic or request.files or request.text.strip() or request.diff is not None):
        language = request.language or "en"
        raise CouncilError(say(language, f"{request.type}.ask"), say(language, "forge.ask-how"))
    return request._replace(max_rounds=request.max_rounds or max_rounds)


def cast(plan: Plan, planning: Planning) -> Plan:
    return priced(seated(plan), planning)


def seated(plan: Plan) -> Plan:
    """Seats the creators and the synthesiser, and keeps the proposal's file names for the proposal."""
    if plan.material.images:
        raise CouncilError("Forge's creators do not look at images.", "Describe them, or leave them out.")
    tools = ("shell",) if plan.request.read_repo else ()
    creators = [Seat(role.id, role.kind, tools) for role in roles.every().values() if role.kind == "creator"]
    ours = (forge_rounds.PROPOSAL, *map(forge_rounds.old_version, range(1, MAX_ROUNDS)))
    sources = [
        one._replace(path=f"{one.path} (original)") if one.path in ours else one for one in plan.material.sources
    ]
    return plan._replace(
        seats=(*creators, Seat(forge_rounds.SYNTHESISER, "synthesiser")),
        material=plan.material._replace(sources=tuple(sources)),
    )


def priced(plan: Plan, planning: Planning) -> Plan:
    """Freezes the cost of each thing that the user may be asked about, and states the worst case."""
    routed = planning.estimated(plan)
    usual = routed.estimate.costs
    further = [expected(routed, job, plan.request.via) for job in jobs.expected(routed, 2)]
    costs = Prices(
        round=_total(further),
        scoring=_total([cost for cost in further if cost.kind == "creator"]),
        council=_total([cost for cost in usual if cost.kind not in ("creator", "synthesiser", "thread")]),
    )
    rounds = plan.request.max_rounds
    worst = _total([*usual, *further] if rounds > 1 else usual)
    shown = {
        "max_rounds": rounds,
        "worst_case_total_tokens": worst.tokens,
        "worst_case_credits": worst.credits,
        "further_round_tokens": costs.round.tokens,
    }
    plan = plan.with_details(Details(costs, shown))
    if rounds == 1:
        return with_notes(plan, [plan.say("forge.one-round")])
    prices = {"round": verdicts.price(plan, costs.round), "worst": verdicts.price(plan, worst)}
    return with_notes(plan, [plan.say("forge.worst-case", **prices)])


def _total(costs: Sequence[Cost]) -> Price:
    together = Estimate(tuple(costs))
    return Price(together.total, together.credits)
