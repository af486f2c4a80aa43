"""A re-review: a verifier rules on the earlier blockers, and a fresh reader looks at what changed.

After a large change, a whole council sits in the fresh reader's place.
"""

from __future__ import annotations

import os
import re

from council.base.resources import say as say
from council.engine.protocol import Protocol
from council.judging import corrections, duplicates, findings, ledger, proofs, rules
from council.model import answers
from council.model.answers import Raised, Ruling
from council.model.events import Events
from council.model.plan import DONE, Job, Plan, Step
from council.model.verdict import Check, Finding, Verdict
from council.protocols import council
from council.protocols.rereview import seating, waivers
from council.protocols.rereview.jobs import mark, reader_job, verifier_job
from council.protocols.rereview.record import Carried

NEW = "X"  # No seat of a council has this letter, so a new finding never takes an earlier id.


def step(plan: Plan, events: Events) -> Step:
    waiting = _own_jobs(plan, events)
    theirs = council.step(plan, events).jobs
    # The Chairman's answer ends a session, so it comes last.
    waiting += [job for job in theirs if not (waiting and job.for_caller)]
    return Step("jobs", tuple(waiting)) if waiting else DONE


def forecast(plan: Plan) -> list[Job]:
    return _own_jobs(plan, Events()) + council.forecast(plan)


def scripts(plan: Plan, events: Events) -> list[str]:
    carried = plan.details_as(Carried)
    earlier = ledger.claims(*carried.unsettled, *carried.mended)
    own = [one.script for one in earlier if one.script and (one.must_pass or one.status not in ledger.CLOSING)]
    return own + council.scripts(plan, events)


def _own_jobs(plan: Plan, events: Events) -> list[Job]:
    seats = [seat for seat in plan.of_kind("verifier", "reader") if not events.settled(seat.role)]
    if not seats:
        return []
    carried = plan.details_as(Carried)
    claims = [proofs.tried(one, events) for one in carried.to_rule_on()]
    known = [*claims, *_come_back(plan, events, carried)]
    return [
        verifier_job(plan, seat, carried, claims) if seat.kind == "verifier" else reader_job(plan, seat, carried, known)
        for seat in seats
    ]


def _come_back(plan: Plan, events: Events, carried: Carried) -> list[Finding]:
    return [item for one in carried.mended if (item := _verified(plan, events, carried, one, {})).holds]


def verdict(plan: Plan, events: Events) -> Verdict:
    carried = plan.details_as(Carried)
    rulings = answers.rulings(events.answer("verifier"))
    earlier = [_verified(plan, events, carried, item, rulings) for item in carried.unsettled]
    earlier += _come_back(plan, events, carried)
    full = bool(plan.of_kind("chairman"))
    if full:
        result = council.verdict(plan, events, lambda proposed: _with_earlier(plan, events, proposed, earlier))
    else:
        result = _with_earlier(plan, events, _read_afresh(plan, events, carried), earlier)
    if step(plan, events).jobs:
        return rules.provisional(plan, events, result)
    if not full:
        result = _proposed(plan, events, result, {one.id for one in ledger.claims(*earlier)})
    if carried.unread and result.confidence == "high":
        result = result._replace(confidence="medium")
    return rules.conclude(plan, events, result, reviewed=full)


def _with_earlier(plan: Plan, events: Events, proposed: Verdict, earlier: list[Finding]) -> Verdict:
    """What this session's seats propose, less what the user has waived, and with what carries over."""
    carried = plan.details_as(Carried)
    fresh = waivers.without_repeats(proposed.findings, carried)
    repeated = {(one.claim, one.quote) for one in ledger.claims(*fresh)}
    edits = {corrections.change(item) for item in fresh if item.editable}
    kept = [
        item
        for item in carried.improvements
        if (item.claim, item.quote) not in repeated and not (item.editable and corrections.change(item) in edits)
    ]
    doubted = [
        one.note
        for item in earlier
        for one in ledger.distinct(item)
        if one.status == "fixed" and one.id in carried.unchanged
    ]
    result = proposed._replace(
        findings=(*_folded(fresh, earlier), *kept) if plan.of_kind("chairman") else (*earlier, *kept, *fresh),
        notes=(*proposed.notes, *carried.unread_notes(plan.language), *doubted),
    )
    excused = sum(item.holds for item in fresh) < sum(item.holds for item in proposed.findings)
    if not excused or result.final_state != "needs-revision":
        return result
    if rules.conclude(plan, events, result, reviewed=True).objections:
        return result
    # The Chairman asked for a revision over blockers that were all waived.
    notes = (*result.notes, plan.say("waiver.excused"))
    return result._replace(final_state="approved-with-risk", confidence="low", notes=notes)


def _folded(fresh: list[Finding], earlier: list[Finding]) -> list[Finding]:
    """A full council is not shown the earlier blockers, so one that it raises again is merged with the original."""
    links = [
        (new.id, old.id)
        for new in fresh
        for old in earlier
        if new.holds and old.holds and any(waivers.repeats(one, old) for one in ledger.claims(new))
    ]
    groups = ledger.grouped((*fresh, *earlier), links)
    return [ledger.regroup(group) if len(group) > 1 else group[0] for group in groups]


def _verified(plan: Plan, events: Events, carried: Carried, item: Finding, rulings: dict[str, Ruling]) -> Finding:
    """A claim is fixed only when the verifier rules so, with a reason. A quote that has gone is not enough."""
    askers = carried.askers(item)

    def ruled(one: Finding) -> Finding:
        if one.status == "fixed" and one.proof == "reproduced":
            checks = tuple(check for check in one.checks if check.seat != "verifier")
            return one._replace(status="open", waived=False, checks=checks, note=plan.say("proof.came-back"))
        if one.id not in askers:
            return one
        if one.id in carried.unseen:
            return one._replace(note=plan.say("delta.unseen", id=one.id)) if one.holds else one
        if not (ruling := rulings.get(askers[one.id].id)):
            return one
        note = ruling.reason
        if ruling.ruling == "fixed" and one.id in carried.unchanged:
            note = plan.say("delta.unchanged", id=one.id, reason=note)
        elif ruling.ruling == "open" and one.status == "accepted-risk":
            note = ""  # The user's reason stays.
        checks = tuple(check for check in one.checks if check.seat != "verifier")
        one = one._replace(checks=checks, grounded=one.grounded or None)  # It may quote the earlier version.
        if ruling.ruling == "fixed" and ledger.is_proven(one) and one.holds:
            one = one._replace(note=plan.say("proof.stays-open"))
        return ledger.rule(one, Check("verifier", ruling.ruling, ruling.reason), note)

    return ledger.regroup([ruled(proofs.tried(one, events)) for one in ledger.claims(item)])


def _read_afresh(plan: Plan, events: Events, carried: Carried) -> Verdict:
    """Whatever the fresh reader raises is new, even in the words of a claim that was closed."""
    marks = re.compile(rf"<{mark(plan)} \d+>|</{mark(plan)}>")
    raised = [
        Raised._make(marks.sub("", value) if isinstance(value, str) else value for value in item)
        for item in answers.raised(events.answer("fresh-reader"))
    ]
    found = findings.read(plan, "fresh-reader", NEW, raised, carried.numbered + 1)
    blockers = [item for item in found if item.severity == "blocker"]
    advice = ledger.by_weight((item for item in found if item.severity != "blocker" and not item.correction), blockers)
    improvements = (*duplicates.corrections_of(plan, found), *advice)
    return Verdict(findings=(*blockers, *improvements), extra={"delta_from": os.path.basename(plan.request.delta_from)})


def _proposed(plan: Plan, events: Events, result: Verdict, earlier_ids: set[str]) -> Verdict:
    """The state and the summary of a two-seat re-review, which has no Chairman to give them."""
    standing = rules.standing(plan, events, result.findings)
    earlier = [item for item in standing if item.id in earlier_ids]
    fixed = sum(item.status == "fixed" for item in earlier)
    new = sum(item.holds for item in standing if item.id not in earlier_ids)
    objects = rules.conclude(plan, events, result, reviewed=False).objections
    scope = "delta.scope.passages" if plan.division.long else "delta.scope"
    return result._replace(
        final_state="needs-revision" if objects else "approved",
        summary=plan.say("delta.summary", fixed=fixed, earlier=len(earlier), new=new),
        notes=(plan.say(scope, id=result.extra["delta_from"]), *result.notes),
    )


PROTOCOL = Protocol(
    seating.cast,
    step,
    forecast,
    verdict,
    seating.prepare,
    council.PROTOCOL.forms,
    seating.follows,
    council.PROTOCOL.sheet,
    scripts=scripts,
    title="a re-review",
    sees_images=True,
    takes=("type", "diff", "delta_from"),
)
