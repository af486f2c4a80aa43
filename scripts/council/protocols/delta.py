"""A re-review: a verifier rules on the earlier blockers, and a fresh reader looks at what changed.

After a large change, a whole council sits in the fresh reader's place.
"""

from __future__ import annotations

import os
from collections.abc import Iterable

from council import jsondata, resources
from council.events import Events
from council.jsondata import Json
from council.judging import dockets, ledger, quotes, rules
from council.plan import DONE, Form, Job, Plan, Seat, Step
from council.protocols import council, prompting
from council.resources import say
from council.schema import TEXT, closed, one_of
from council.verdict import Check, Finding, Verdict

NEW = "X"  # No seat of a council has this letter, so a new finding never takes an earlier id.
PASSAGE_RADIUS = 400


def step(plan: Plan, events: Events) -> Step:
    waiting = [job for job in _own_jobs(plan) if not events.settled(job.seat)]
    theirs = council.step(plan, events).jobs
    # The Chairman's answer ends a session, so it comes last.
    waiting += [job for job in theirs if not (waiting and job.for_caller)]
    return Step("jobs", tuple(waiting)) if waiting else DONE


def forecast(plan: Plan) -> list[Job]:
    return _own_jobs(plan) + council.forecast(plan)


def forms(plan: Plan) -> list[Form]:
    return council.forms(plan)


def _own_jobs(plan: Plan) -> list[Job]:
    jobs = [_verifier_job(plan, seat) for seat in plan.of_kind("verifier")]
    return jobs + [_reader_job(plan, seat) for seat in plan.of_kind("reader")]


def _earlier(plan: Plan, key: str) -> list[Finding]:
    return [jsondata.decode(Finding, item) for item in plan.details[key]]


def _changes(plan: Plan) -> str:
    blocks = [prompting.brief(plan, ())]
    for change in plan.details["changes"]:
        for side, title in (("before", "old words, now gone"), ("after", "as it stands now, with its context")):
            if change[side].strip():
                blocks.append(prompting.fence(f"{change['path']}: {title}", change[side], plan.seed))
    return "\n".join(blocks)


def _listed(plan: Plan, title: str, blockers: Iterable[Finding]) -> str:
    lines = [prompting.one_line(f'{item.id} "{item.quote}": {item.claim}') for item in blockers]
    return prompting.fence(title, prompting.bullets(lines), plan.seed) if lines else ""


def _verifier_job(plan: Plan, seat: Seat) -> Job:
    blockers = _earlier(plan, "unsettled")
    quoted = [one for item in blockers for one in (item, *item.twins) if one.span]
    standing = quotes.passages(plan.material, [dockets.place_of(item) for item in quoted], PASSAGE_RADIUS)
    if plan.of_kind("chairman"):
        shown = [prompting.brief(plan)]
    else:
        shown = [
            _changes(plan),
            *(prompting.fence(f"{one.path}: still there", one.text, plan.seed) for one in standing),
        ]
    parts = (*shown, _listed(plan, "earlier blockers", blockers), prompting.role_brief(plan, seat))
    ruling = closed({"reason": TEXT, "ruling": one_of("open", "fixed")})
    answer = closed({"rulings": closed({item.id: ruling for item in blockers})})
    return prompting.job(plan, seat, parts, answer, 60 * len(blockers))


def _reader_job(plan: Plan, seat: Seat) -> Job:
    limits = prompting.budget(plan)
    parts = (
        _changes(plan),
        _listed(plan, "already known", [*_earlier(plan, "unsettled"), *_earlier(plan, "closed")]),
        resources.prompt("delta-reader", bar=prompting.bar(plan), improvements=limits["improvements"]),
        prompting.role_brief(plan, seat),
    )
    return prompting.job(
        plan, seat, parts, closed({"findings": prompting.finding_schema(seat)}), limits["answer_tokens"]
    )


def verdict(plan: Plan, events: Events) -> Verdict:
    rulings = (events.answer("verifier") or {}).get("rulings", {})
    earlier = [_verified(item, rulings.get(item.id)) for item in _earlier(plan, "unsettled")]
    if plan.of_kind("chairman"):
        return _with_council(plan, events, earlier)
    fresh = _fresh(plan, (events.answer("fresh-reader") or {}).get("findings", []))
    blockers = [item for item in (*earlier, *fresh) if item.severity == "blocker"]
    blockers.sort(key=lambda item: ledger.STATUS_ORDER.index(item.status))
    findings = (*blockers, *ledger.by_weight((item for item in fresh if item.severity != "blocker"), blockers))
    name = os.path.basename(plan.request.delta_from)
    result = Verdict(findings=findings, extra={"delta_from": name})
    if step(plan, events).jobs:
        return result._replace(confidence="blocked" if any(item.holds for item in blockers) else None)
    fixed, new = sum(item.status == "fixed" for item in earlier), sum(item.holds for item in fresh)
    state = "approved-with-risk" if any(item.status == "accepted-risk" for item in blockers) else "approved"
    result = result._replace(
        final_state="needs-revision" if events.of("skip") or any(item.holds for item in blockers) else state,
        summary=say(plan.language, "delta.summary", fixed=fixed, earlier=len(earlier), new=new),
        notes=(say(plan.language, "delta.scope", id=name),),
    )
    return rules.conclude(plan, events, result, reviewed=False)


def _with_council(plan: Plan, events: Events, earlier: list[Finding]) -> Verdict:
    judged = council.verdict(plan, events)
    findings = sorted((*judged.findings, *earlier), key=lambda item: (item.severity != "blocker", not item.holds))
    judged = judged._replace(findings=tuple(findings))
    if step(plan, events).jobs:
        return judged._replace(final_state=None, confidence="blocked" if any(item.holds for item in findings) else None)
    if judged.final_state == "approved" and any(item.status == "accepted-risk" for item in earlier):
        judged = judged._replace(final_state="approved-with-risk")
    judged = rules.conclude(plan, events, judged, reviewed=True)
    return judged._replace(notes=tuple(dict.fromkeys(judged.notes)))


def _verified(item: Finding, ruling: Json | None) -> Finding:
    """Only the verifier's word, with a reason, fixes a blocker. That its quote has gone proves nothing."""
    if not ruling:
        return item
    fixed = ruling["ruling"] == "fixed" and ruling["reason"].strip()
    earlier = (check for check in item.checks if check.seat != "verifier")
    checks = (*earlier, Check("verifier", "fixed" if fixed else "open", ruling["reason"]))
    grounded = None if item.grounded is False else item.grounded  # It quotes the earlier version.
    status = "fixed" if fixed else item.status
    return item._replace(status=status, checks=checks, note=ruling["reason"], grounded=grounded)


def _fresh(plan: Plan, raised: list[Json]) -> list[Finding]:
    findings = []
    for number, item in enumerate(
        dockets.read_findings(plan, "fresh-reader", NEW, raised), plan.details["numbered"] + 1
    ):
        item = item._replace(id=f"{NEW}{number}")
        for old in _earlier(plan, "closed") if item.holds and not _in_a_change(plan, item) else ():
            if ledger.same_passage(old, item) or old.claim == item.claim:
                item = item._replace(status=old.status, note=say(plan.language, "delta.closed-before", id=old.id))
        findings.append(item)
    return findings


def _in_a_change(plan: Plan, item: Finding) -> bool:
    return any(ledger.overlaps(item, one["path"], one["start"], one["end"]) for one in plan.details["changes"])
