"""The one verdict rule: the state and confidence that a protocol proposes, held to what the record allows."""

from __future__ import annotations

from collections.abc import Sequence

from council.base.errors import FAILED, CouncilError
from council.base.messages import Message, joined
from council.base.resources import say
from council.judging import ledger
from council.model.events import Decided, Events, Skipped, Waived
from council.model.plan import Plan
from council.model.terms import Confidence, FinalState
from council.model.verdict import CONFIDENCES, Finding, Objection, Verdict

APPROVALS = ("approved", "approved-with-risk")
AGREEING_STANCE = {**dict.fromkeys(APPROVALS, "approve"), "needs-revision": "revise", "rejected": "reject"}
CODE = "codex-council"  # The author of a blocker that no seat raised.
CODE_LABEL = "Z"


def standing(plan: Plan, events: Events, findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """The findings with the blockers that code raises and the user's waivers, open blockers first."""
    return ledger.ordered(ledger.waived(_with_committed_secrets(plan, findings), events, plan.language))


def provisional(plan: Plan, events: Events, verdict: Verdict) -> Verdict:
    """The verdict of a session that has not ended: its ledger so far, and no state."""
    findings = standing(plan, events, verdict.findings)
    confidence: Confidence | None = "blocked" if any(item.holds for item in findings) else None
    return verdict._replace(findings=findings, final_state=None, confidence=confidence)


def conclude(plan: Plan, events: Events, verdict: Verdict, reviewed: bool) -> Verdict:
    """Applies the user's word, then lowers the proposed state and confidence to what the record allows.

    `reviewed` says whether other seats checked the findings. Concluding twice changes nothing.
    """
    state, findings, notes = verdict.final_state, standing(plan, events, verdict.findings), list(verdict.notes)
    if decided := _decision(events):
        verdict = verdict._replace(overruled=verdict.overruled or state != decided.final_state)
        state = decided.final_state
        reason = decided.reason and plan.say("verdict.reason", reason=decided.reason)
        notes.append(plan.say("verdict.decided", state=plan.say(f"report.state.{state}")))
        notes += filter(None, [reason])
        if state == "approved-with-risk":
            findings = tuple(ledger.accept(item, reason or plan.say("verdict.accepted")) for item in findings)
    verdict = verdict._replace(findings=findings)
    objections = _objections(plan, events, verdict)
    if objections:
        if state in APPROVALS:
            why = plan.say("report.and").join(plan.say(f"verdict.{key}") for key in objections)
            notes.append(plan.say("verdict.lowered", why=why))
        state = "rejected" if state == "rejected" else "needs-revision"
    elif state == "approved" and any(item.status == "accepted-risk" for item in findings):
        state = "approved-with-risk"
    elif state == "needs-revision" and not decided and _is_excused(events, findings):
        state = "approved-with-risk"
        notes.append(plan.say("waiver.excused"))
    ceiling = _ceiling(plan, events, verdict, reviewed)
    stated: Confidence = verdict.confidence or ("low" if state is None else "medium")
    confidence = min(ceiling, stated, key=CONFIDENCES.index)
    return verdict._replace(
        final_state=state, confidence=confidence, objections=objections, notes=tuple(dict.fromkeys(notes))
    )


def _is_excused(events: Events, findings: Sequence[Finding]) -> bool:
    """Whether this session's waivers removed the reason for a revision. Asked only once no objection is left."""
    named = {one.finding for one in events.of(Waived)}
    blockers = [item for item in findings if item.status == "accepted-risk"]
    if any(one.id in named for one in ledger.claims(*blockers)):
        return True
    return bool(named) and not any(item.status in ledger.WAIVABLE for item in findings)


def conclude_unrated(plan: Plan, events: Events, verdict: Verdict) -> Verdict:
    """For protocols in which no seat states a confidence. One is shown only where the record limits it."""
    verdict = conclude(plan, events, verdict._replace(confidence="high"), reviewed=True)
    return verdict._replace(confidence=None) if verdict.confidence == "high" else verdict


def check_decision(plan: Plan, events: Events, verdict: Verdict, state: FinalState) -> None:
    """Refuses a `--final-state` that the record does not allow. `verdict` is the one without any such decision."""
    if state not in APPROVALS:
        return
    objections = [key for key in _objections(plan, events, verdict) if state == "approved" or key != "blocker-open"]
    if objections:
        why = joined(" and ", (say("en", f"verdict.{key}") for key in objections))
        hint = "Accept the risk with --final-state approved-with-risk." if objections == ["blocker-open"] else ""
        cause = Message("This session cannot be {state}: {why}.", state=state, why=why)
        raise CouncilError(cause, hint or "Leave --final-state out.", FAILED)
    if state == "approved" and verdict.final_state not in (None, "approved"):
        hint = "Overrule it with --final-state approved-with-risk, or leave the flag out."
        raise CouncilError(
            Message("This session cannot be approved: its verdict is {final_state}.", final_state=verdict.final_state),
            hint,
            FAILED,
        )


def _decision(events: Events) -> Decided | None:
    """A decision covers only the answers that its maker could have read."""
    latest = next((event for event in reversed(events.log) if event.kind in ("decision", "answer")), None)
    return latest if isinstance(latest, Decided) else None


def _with_committed_secrets(plan: Plan, findings: Sequence[Finding]) -> list[Finding]:
    """No seat sees a secret file, so none can raise it, and none can rule on it while the change still commits it."""
    paths = dict.fromkeys(one.path for one in plan.material.omissions if one.standing == "committed")
    raised = [item for item in findings if item.authors == (CODE,)]
    number = max((int(item.id.rpartition(CODE_LABEL)[2]) for item in raised), default=0)
    kept = [item for item in findings if item not in raised or item.path not in paths]
    for path in paths:
        earlier = next((item for item in raised if item.path == path), None)
        if earlier and earlier.status == "accepted-risk":
            kept.append(earlier)
            continue
        number += not earlier
        claim, fix = (plan.say(f"verdict.committed.{key}", path=path) for key in ("claim", "fix"))
        name = earlier.id if earlier else f"{CODE_LABEL}{number}"
        kept.append(Finding(name, "blocker", claim, fix=fix, authors=(CODE,), path=path))
    return kept


def _objections(plan: Plan, events: Events, verdict: Verdict) -> tuple[Objection, ...]:
    stances = [one.stance for one in verdict.opinions]
    present: dict[Objection, bool] = {
        "blocker-open": any(item.holds for item in verdict.findings),
        "most-reject": 2 * stances.count("reject") > len(stances),
        "seat-skipped": bool(events.of(Skipped)),
        "unread": any(one.standing == "unread" for one in plan.material.omissions),
    }
    return tuple(key for key, applies in present.items() if applies)


def _ceiling(plan: Plan, events: Events, verdict: Verdict, reviewed: bool) -> Confidence:
    if any(item.holds for item in verdict.findings):
        return "blocked"
    if events.of(Skipped) or any(item.status == "accepted-risk" for item in verdict.findings):
        return "low"
    split = len({one.stance for one in verdict.opinions if one.stance}) > 1
    unverified = any(coverage != "complete" for coverage in verdict.evidence.values())
    withheld = any(one.reason != "empty" for one in plan.material.omissions)
    return "medium" if split or unverified or withheld or not reviewed else "high"
