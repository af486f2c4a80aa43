"""Mind: Forge makes a proposal, and the Council judges it, in one session under one consent and one cap."""

from __future__ import annotations

from council.base.resources import say as say
from council.engine.protocol import Protocol
from council.judging import rules
from council.material import risk
from council.model.events import Events
from council.model.plan import DONE, Form, Job, Material, Plan, Source, Step
from council.model.verdict import Section, Verdict
from council.protocols import council, forge
from council.protocols.forge import jobs, scaffold, verdicts
from council.protocols.forge import rounds as forge_rounds
from council.protocols.forge.records import Details
from council.protocols.forge.rounds import PROPOSAL
from council.protocols.mind import seating

PAUSE = "council"
GO_AHEAD = {"writing": "publish", "daily": "execute", "coding": "build"}


def step(plan: Plan, events: Events) -> Step:
    forging = forge.step(plan, events)
    if forging.jobs:
        return forging
    rounds = forge_rounds.read(plan, events)
    if not rounds or not rounds[-1].proposal:
        return DONE
    last = rounds[-1]
    if not last.result.converged and not events.lifted(PAUSE):
        cost = verdicts.price(plan, plan.details_as(Details).costs.council)
        sentences = [plan.say("mind.paused", cost=cost)]
        if any(item.holds for item in last.findings):
            sentences.append(plan.say("mind.paused-blockers"))
        return Step("paused", reason=plan.say("report.space").join(sentences), pause=PAUSE, news=forging.news)
    return council.step(council_plan(plan, last.proposal), events)._replace(news=forging.news)


def council_plan(plan: Plan, proposal: str) -> Plan:
    """The Council sees the request, the user's material and the proposal, and nothing that a creator said.

    Where there is no topic, that material is the request. Otherwise it is what the proposal is checked against.
    """
    given = plan.material.sources
    if plan.request.topic:
        plan = plan._replace(guidance=(*plan.guidance, *(one._replace(kind="reference") for one in given)))
        given = ()
    material = Material((Source(PROPOSAL, proposal), *given), omissions=plan.material.omissions)
    seats = plan.of_kind("member", "reviewer", "evidence", "chairman")
    return plan._replace(material=material, seats=seats)


def verdict(plan: Plan, events: Events) -> Verdict:
    finished = not forge.step(plan, events).jobs
    forged = verdicts.verdict(plan, events, finished)
    forged = forged._replace(extra={**forged.extra, "forge_outcome": forged.outcome})
    if not finished or not forged.deliverable:
        return verdicts.concluded(plan, events, forged._replace(outcome="stop" if finished else None))
    flags = risk.flags([forged.deliverable])
    risks = (plan.say("mind.risks", risks=risk.named(flags, plan.language)),) if flags else ()
    forged = forged._replace(extra={**forged.extra, "proposal_risk_flags": list(flags)})
    if forged.outcome != "converged" and not events.lifted(PAUSE):
        offer = {"gate": PAUSE, **plan.details_as(Details).costs.council._asdict()}
        forged = forged._replace(outcome=None, notes=(*forged.notes, *risks), offer=offer)
        return verdicts.concluded(plan, events, forged)
    judged = _joined(plan, events, forged, council.PROTOCOL.verdict(council_plan(plan, forged.deliverable), events))
    outcome = _outcome(plan, judged) if step(plan, events).state == "done" else None
    return judged._replace(notes=(*judged.notes, *risks), outcome=outcome)


def _joined(plan: Plan, events: Events, forged: Verdict, judged: Verdict) -> Verdict:
    """The Council's verdict, with the proposal and what Forge left unsettled.

    The Council never saw a creator's blocker, so it cannot close one: only the user can.
    """
    note = plan.say("mind.unseen")
    raised = [
        item._replace(note=note) if item.holds else item for item in forged.findings if item.severity == "blocker"
    ]
    judged = judged._replace(findings=(*judged.findings, *raised))
    if council.step(council_plan(plan, forged.deliverable), events).jobs:
        judged = rules.provisional(plan, events, judged)
    else:
        judged = rules.conclude(plan, events, judged, reviewed=True)
    went_on = [plan.say("mind.went-on")] if forged.outcome != "converged" else []
    return judged._replace(
        confidence="medium" if went_on and judged.confidence == "high" else judged.confidence,
        notes=tuple(dict.fromkeys((*judged.notes, *went_on))),
        dissent=(*judged.dissent, *forged.dissent),
        deliverable=forged.deliverable,
        sections=(Section(plan.say("mind.chairman"), judged.deliverable), *judged.sections, *forged.sections),
        rounds=forged.rounds,
        # The Council's command for a deeper look would name the user's files, and not the proposal.
        deep_arguments=None,
        extra=judged.extra | forged.extra,
        files=judged.files | forged.files,
    )


def _outcome(plan: Plan, judged: Verdict) -> str:
    if judged.final_state in rules.APPROVALS:
        return GO_AHEAD[plan.request.domain]
    return "stop" if judged.final_state == "rejected" else "revise"


def forecast(plan: Plan) -> list[Job]:
    size = jobs.proposal_tokens(plan)
    judging = [job._replace(unseen_tokens=job.unseen_tokens + size) for job in council.forecast(council_plan(plan, ""))]
    return [*forge.forecast(plan), *judging]


def forms(plan: Plan) -> list[Form]:
    return [*scaffold.forms(plan, "forge/"), *council.PROTOCOL.forms(council_plan(plan, ""))]


PROTOCOL = Protocol(
    seating.cast,
    step,
    forecast,
    verdict,
    seating.prepare,
    forms,
    sheet=council.PROTOCOL.sheet,
    title="Mind",
    takes=seating.TAKES,
)
