"""The Council: members judge alone, reviewers check them blind, and the Chairman rules."""

from __future__ import annotations

from council.engine.protocol import Protocol
from council.model.events import Events
from council.model.plan import DONE, Plan, Step
from council.protocols.council import chairing, checking, dockets, forecasts, members, reviewing, seating, sheet
from council.protocols.council.assignments import assigned
from council.protocols.council.scaffold import forms
from council.protocols.council.verdicts import awaits_checker, lifted, verdict

forecast = forecasts.forecast


def step(plan: Plan, events: Events) -> Step:
    if readers := [one for one in assigned(plan, "member") if not events.settled(one.id)]:
        return Step("jobs", tuple(members.job(plan, one) for one in readers))
    if all(events.settled(seat.role) for seat in plan.of_kind("reviewer", "evidence", "chairman", "checker")):
        return DONE
    docket = dockets.build(plan, events)
    if second := reviewing.waiting(plan, events, docket):
        return Step("jobs", tuple(second))
    if not events.settled("chairman"):
        return Step("jobs", tuple(chairing.waiting(plan, events, docket)))
    if awaits_checker(plan, events, docket):
        return Step("jobs", (checking.job(plan, lifted(plan, docket), docket.chairman.deliverable),))
    return DONE


def scripts(plan: Plan, events: Events) -> list[str]:
    authors = {seat.role for seat in plan.seats if seat.inspects}
    if not any(ending.role in authors for ending in events.endings):
        return []
    return [item.script for item in dockets.build(plan, events).findings if item.script]


PROTOCOL = Protocol(
    seating.cast,
    step,
    forecast,
    verdict,
    seating.prepare,
    forms,
    sheet=sheet.of,
    scripts=scripts,
    title="a council",
    takes=seating.TAKES,
    pooled=True,
    sees_images=True,
)
