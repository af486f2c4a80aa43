"""The Council: members judge alone, reviewers check them blind, and the Chairman rules.

A command needs one or two of these parts, so each imports its own modules.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from council.engine.protocol import Planning, Protocol, Sheet
from council.model.events import Events
from council.model.plan import DONE, Form, Job, Plan, Step
from council.model.request import Request
from council.model.verdict import Verdict
from council.protocols.council.assignments import assigned

TAKES = (
    *("type", "diff", "mode", "router", "panel", "max_agents", "read_repo", "skill_review"),
    *("source_evidence", "frontend_review", "browser_server", "url"),
)


def prepare(request: Request, planning: Planning) -> Request:
    from council.protocols.council import seating

    return seating.prepare(request, planning)


def cast(plan: Plan, planning: Planning) -> Plan:
    from council.protocols.council import seating

    return seating.cast(plan, planning)


def forecast(plan: Plan) -> list[Job]:
    from council.protocols.council import forecasts

    return forecasts.forecast(plan)


def step(plan: Plan, events: Events) -> Step:
    if readers := [one for one in assigned(plan, "member") if not events.settled(one.id)]:
        from council.protocols.council import members

        return Step("jobs", tuple(members.job(plan, one) for one in readers))
    if all(events.settled(seat.role) for seat in plan.of_kind("reviewer", "evidence", "chairman", "checker")):
        return DONE
    from council.protocols.council import chairing, checking, dockets, reviewing, verdicts

    docket = dockets.build(plan, events)
    if second := reviewing.waiting(plan, events, docket):
        return Step("jobs", tuple(second))
    if not events.settled("chairman"):
        return Step("jobs", tuple(chairing.waiting(plan, events, docket)))
    if verdicts.awaits_checker(plan, events, docket):
        return Step("jobs", (checking.job(plan, verdicts.lifted(plan, docket), docket.chairman.deliverable),))
    return DONE


def scripts(plan: Plan, events: Events) -> list[str]:
    authors = {seat.role for seat in plan.seats if seat.inspects}
    if not any(ending.role in authors for ending in events.endings):
        return []
    from council.protocols.council import dockets

    return [item.script for item in dockets.build(plan, events).findings if item.script]


def verdict(plan: Plan, events: Events, amended: Callable[[Verdict], Verdict] = lambda proposed: proposed) -> Verdict:
    from council.protocols.council import verdicts

    return verdicts.verdict(plan, events, amended)


def forms(plan: Plan) -> Sequence[Form]:
    from council.protocols.council import scaffold

    return scaffold.forms(plan)


def score_sheet(plan: Plan) -> Sheet | None:
    from council.protocols.council import sheet

    return sheet.of(plan)


PROTOCOL = Protocol(
    cast,
    step,
    forecast,
    verdict,
    prepare,
    forms,
    sheet=score_sheet,
    scripts=scripts,
    title="a council",
    takes=TAKES,
    pooled=True,
    sees_images=True,
)
