"""The Council: members judge alone, reviewers check them blind, and the Chairman rules."""

from __future__ import annotations

from council.judging import dockets
from council.model.events import Events
from council.model.plan import DONE, Job, Plan, Seat, Step
from council.model.verdict import Verdict
from council.protocols.council.jobs import chairman_job, checker_job, member_job, second_job, unseen
from council.protocols.council.rulings import options_of
from council.protocols.council.scaffold import forms
from council.protocols.council.verdicts import judge, to_check

__all__ = ["forecast", "forms", "step", "verdict"]


def step(plan: Plan, events: Events) -> Step:
    def waiting(*kinds: str) -> list[Seat]:
        return [seat for seat in plan.of_kind(*kinds) if not events.settled(seat.role)]

    if seats := waiting("member"):
        return Step("jobs", tuple(member_job(plan, seat) for seat in seats))
    if seats := waiting("reviewer", "evidence"):
        docket = dockets.build(plan, events)
        return Step("jobs", tuple(second_job(plan, seat, docket) for seat in seats))
    if seats := waiting("chairman"):
        return Step("jobs", (chairman_job(plan, seats[0], dockets.build(plan, events), options_of(plan, events)),))
    if (seats := waiting("checker")) and (lifted := to_check(plan, events, dockets.build(plan, events))):
        deliverable = (events.answer("chairman") or {})["deliverable"]
        return Step("jobs", (checker_job(plan, seats[0], lifted, deliverable),))
    return DONE


def verdict(plan: Plan, events: Events) -> Verdict:
    return judge(plan, events, dockets.build(plan, events))


def forecast(plan: Plan) -> list[Job]:
    docket = dockets.expected(plan)
    jobs = [member_job(plan, seat) for seat in plan.of_kind("member")]
    jobs += [second_job(plan, seat, docket) for seat in plan.of_kind("reviewer", "evidence")]
    jobs += [chairman_job(plan, seat, docket, options_of(plan, Events())) for seat in plan.of_kind("chairman")]
    jobs += [checker_job(plan, seat, docket.findings, "") for seat in plan.of_kind("checker")]
    return [job._replace(unseen_tokens=unseen(plan, job.seat)) for job in jobs]
