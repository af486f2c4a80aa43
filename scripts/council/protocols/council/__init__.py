"""The Council: members judge alone, reviewers check them blind, and the Chairman rules."""

from __future__ import annotations

from council.engine.protocol import Protocol
from council.model.events import Events
from council.model.plan import DONE, Job, Plan, Step
from council.model.terms import SeatKind
from council.protocols.council import dockets, members, seating, sheet
from council.protocols.council.assignments import Assignment, assigned
from council.protocols.council.jobs import chairman_job, checker_job, second_job, unseen
from council.protocols.council.scaffold import forms
from council.protocols.council.verdicts import to_check, verdict


def step(plan: Plan, events: Events) -> Step:
    def waiting(*kinds: SeatKind) -> list[Assignment]:
        return [one for one in assigned(plan, *kinds) if not events.settled(one.id)]

    if readers := waiting("member"):
        return Step("jobs", tuple(members.job(plan, one) for one in readers))
    if reviewers := waiting("reviewer", "evidence"):
        docket = dockets.build(plan, events)
        return Step("jobs", tuple(second_job(plan, one, docket) for one in reviewers))
    if chairman := waiting("chairman"):
        return Step("jobs", (chairman_job(plan, chairman[0], dockets.build(plan, events)),))
    if checker := waiting("checker"):
        docket = dockets.build(plan, events)
        if lifted := to_check(plan, events, docket):
            return Step("jobs", (checker_job(plan, checker[0], lifted, docket.chairman.deliverable),))
    return DONE


def forecast(plan: Plan) -> list[Job]:
    docket = dockets.expected(plan)
    jobs = [members.job(plan, one) for one in assigned(plan, "member")]
    jobs += [second_job(plan, one, docket) for one in assigned(plan, "reviewer", "evidence")]
    jobs += [chairman_job(plan, one, docket) for one in assigned(plan, "chairman")]
    jobs += [checker_job(plan, one, docket.findings, "") for one in assigned(plan, "checker")]
    return [job._replace(unseen_tokens=unseen(plan, job.seat)) for job in jobs]


PROTOCOL = Protocol(
    seating.cast,
    step,
    forecast,
    verdict,
    seating.prepare,
    forms,
    sheet=sheet.of,
    title="a council",
    takes=seating.TAKES,
    pooled=True,
)
