"""Forge: creators propose alone, one proposal is made of their ideas, and they score that proposal.

A further round revises the proposal from their objections, and they score it again.
"""

from __future__ import annotations

from council.engine.protocol import Protocol
from council.model.events import Events
from council.model.plan import DONE, Job, Plan, Step
from council.model.verdict import Verdict
from council.protocols.forge import jobs, seating, verdicts
from council.protocols.forge import rounds as forge_rounds
from council.protocols.forge.convergence import QUORUM
from council.protocols.forge.rounds import SYNTHESISER, Round, present, score_id, synthesis_id
from council.protocols.forge.scaffold import forms


def step(plan: Plan, events: Events) -> Step:
    creators = plan.of_kind("creator")
    if waiting := [seat for seat in creators if not events.settled(seat.role)]:
        return Step("jobs", tuple(jobs.idea_job(plan, seat) for seat in waiting))
    if not events.settled(SYNTHESISER):
        return Step("jobs", (jobs.synthesis_job(plan, list(forge_rounds.ideas(plan, events).values())),))
    rounds = forge_rounds.read(plan, events)
    if not rounds or not rounds[-1].proposal:
        return DONE
    last = rounds[-1]
    if scoring := _scoring(plan, events, last):
        if last.by_hand and not events.lifted("scoring"):
            return Step("done", pause="scoring")
        return Step("jobs", scoring)
    news, following = verdicts.news(plan, last), last.number + 1
    if last.result.converged or not _may_follow(plan, events, following):
        return Step("done", news=news)
    pause = f"round-{following}"
    if (following == 2 and last.result.strong_discord) or events.lifted(pause):
        return Step("jobs", (jobs.revision_job(plan, last),), news=news)
    # Done rather than paused: `nonconverged` is a valid result, and another round is the user's choice.
    return Step("done", pause=pause, news=news)


def _scoring(plan: Plan, events: Events, last: Round) -> tuple[Job, ...]:
    return tuple(
        jobs.score_job(plan, seat, last.number, last.proposal, forge_rounds.open_blockers(seat.role, last.findings))
        for seat in present(plan, events, last.number)
        if not events.settled(score_id(seat.role, last.number))
    )


def _may_follow(plan: Plan, events: Events, number: int) -> bool:
    """Whether that round is allowed, and could converge."""
    allowed = number <= plan.request.max_rounds and not events.settled(synthesis_id(number))
    return allowed and len(present(plan, events, number)) >= QUORUM


def verdict(plan: Plan, events: Events) -> Verdict:
    wanted = step(plan, events)
    found = verdicts.verdict(plan, events, finished=wanted.state == "done")
    if wanted.pause:
        found = verdicts.with_offer(plan, events, found, wanted.pause)
    return verdicts.concluded(plan, events, found)._replace(product=forge_rounds.PROPOSAL if found.deliverable else "")


def forecast(plan: Plan) -> list[Job]:
    """The usual case. The plan's notes give the cost of a second round, which the default cap covers."""
    return jobs.expected(plan, 1)


PROTOCOL = Protocol(seating.cast, step, forecast, verdict, seating.prepare, forms, title="Forge", takes=seating.TAKES)
