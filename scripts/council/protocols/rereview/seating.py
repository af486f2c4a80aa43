"""A re-review: two seats for a small change, and a full council for anything more."""

from __future__ import annotations

import os

from council import protocols
from council.base import jsondata
from council.base.errors import CouncilError
from council.base.resources import say
from council.engine.protocol import Earlier, Planning, Wanted
from council.engine.requests import COUNCIL_FLAGS, refuse_flags, with_notes
from council.judging import ledger, rules
from council.judging.dockets import task_of
from council.material import risk
from council.model.plan import Plan, Request, Seat, Source
from council.model.verdict import Finding, Verdict
from council.protocols import rereview
from council.protocols.council import seating
from council.protocols.rereview import absences, carrying, revisions
from council.protocols.rereview import record as delta_record
from council.protocols.rereview.record import Carried

COUNCILS = ("council", "delta")
CARRIED = "P"  # Before the id of an earlier blocker, since a new council numbers its own from A1 again.
LARGE_REWRITE = 0.4
INHERITED = ("topic", "constraints", "domain", "language", "type", "exclude", "encoding")


def follows(request: Request) -> Wanted:
    refuse_flags(request, "a re-review", *COUNCIL_FLAGS, "read_repo")
    if request.type in protocols.TYPES:
        raise CouncilError(f"--type {request.type} cannot go with --delta-from.", "Leave one of them out.")
    return Wanted(request.delta_from, COUNCILS)


def prepare(request: Request, session: Earlier | None) -> Request:
    assert session
    if session.plan.protocol not in COUNCILS:
        raise CouncilError(f"Session {session.path.name} is not a council's.", "Run a council on the new version.")
    if not session.done:
        raise CouncilError(f"Session {session.path.name} is not finished.", "Finish it first, with `run --session`.")
    request, earlier = request._replace(delta_from=str(session.path)), session.plan.request
    unset = [field for field in INHERITED if getattr(request, field) == Request._field_defaults[field]]
    request = request._replace(**{field: getattr(earlier, field) for field in unset})
    if not (request.files or request.text or request.diff is not None):
        if not earlier.files and earlier.diff is None:
            raise CouncilError("The earlier session judged no file.", "Give the new version as material.")
        root = request.root if request.confined else earlier.root
        files = [name if os.path.exists(os.path.join(root, name)) else os.path.abspath(name) for name in earlier.files]
        request = request._replace(
            files=tuple(os.path.join(root, name) for name in files), diff=earlier.diff, root=root
        )
    if request.diff == "":  # What was judged may have been committed since.
        request = request._replace(diff=session.plan.material.base_commit or earlier.diff or "")
    return seating.prepare(request, None)


def cast(plan: Plan, planning: Planning) -> Plan:
    session = planning.earlier
    assert session
    earlier, name = session.plan, session.path.name
    verdict = session.verdict
    carried = carrying.carry(plan, earlier, _last_read(session), verdict.findings)
    _refuse_leaving_out(plan, earlier, carried)
    plan = with_notes(plan, rereview.unread_notes(plan, carried))
    if why := _needs_council(plan, session, verdict, carried):
        return _full(plan, planning, earlier, carried, say(plan.language, "delta.full", why=why))
    record = delta_record.of(earlier)
    if not carried.changes and carried.unread == record.unread and _left_out(plan) == _left_out(earlier):
        raise CouncilError(f"Nothing has changed since session {name}.", "Its verdict stands; `report` prints it.")
    raised = (session.events.answer("fresh-reader") or {}).get("findings", ())
    carried = carried._replace(numbered=record.numbered + len(raised))
    plan = plan._replace(seats=(*_verifier(carried), Seat("fresh-reader", "reader")), details=jsondata.encode(carried))
    note = say(plan.language, "delta.plan", id=name, changes=len(carried.changes), blockers=len(carried.unsettled))
    return with_notes(plan, [note])


def _last_read(session: Earlier) -> list[Source]:
    unread = delta_record.of(session.plan).unread
    plans = list(session.history()) if unread else []
    newest = {one.path: one for plan in reversed(plans) for one in plan.material.sources}
    return [*session.plan.material.sources, *(newest.get(path, Source(path, "")) for path in unread)]


def _left_out(plan: Plan) -> set[tuple[str, str]]:
    return {(one.path, one.reason) for one in plan.material.omissions if one.standing in ("unread", "committed")}


def _verifier(carried: Carried) -> list[Seat]:
    return [Seat("verifier", "verifier")] if rereview.to_rule_on(carried) else []


def _refuse_leaving_out(plan: Plan, earlier: Plan, carried: Carried) -> None:
    """A blocked file that was merely not named is a slip, and is better said before anything is spent."""
    named = {one.path for one in earlier.material.sources if one.kind == "text"}
    for item in (one for blocker in carried.unsettled for one in ledger.claims(blocker)):
        path = item.path or ""
        left = item.holds and path in carried.unread and path in named and not absences.omitted(plan, [path])
        if left and os.path.isfile(os.path.join(earlier.request.root, path)):
            cause = f"{path} has the open blocker {item.id}, and is not in the material."
            raise CouncilError(cause, "Name it too, or name no file to read the same ones again.")


def _full(plan: Plan, planning: Planning, earlier: Plan, carried: Carried, note: str) -> Plan:
    """A whole council, and beside it a verifier if blockers are still open."""
    kept = {field: getattr(earlier.request, field) for field in ("source_evidence", "frontend_review")}
    request = plan.request._replace(mode="deep" if earlier.request.mode == "deep" else "standard", **kept)
    plan = seating.cast(with_notes(plan._replace(request=request, details={"notes": [note]}), [note]), planning)
    if not (carried.unsettled or carried.improvements or carried.unread):
        return plan._replace(protocol="council")
    carried = carried._replace(
        changes=(),
        closed=(),
        unsettled=tuple(map(_set_apart, carried.unsettled)),
        improvements=tuple(map(_set_apart, carried.improvements)),
        unseen=tuple(map(_carried_id, carried.unseen)),
        unchanged=tuple(map(_carried_id, carried.unchanged)),
    )
    details = {**plan.details, **jsondata.encode(carried)}
    return plan._replace(seats=(*_verifier(carried), *plan.seats), details=details)


def _carried_id(name: str) -> str:
    """Code numbers its own blockers on from one session to the next, so those keep their ids."""
    return name if name.startswith(rules.CODE_LABEL) else f"{CARRIED}{name}"


def _set_apart(item: Finding) -> Finding:
    twins = tuple(jsondata.encode(_set_apart(twin)) for twin in item.twins)
    return item._replace(id=_carried_id(item.id), duplicates=twins)


def _needs_council(plan: Plan, session: Earlier, verdict: Verdict, carried: Carried) -> str:
    """Why two seats are not enough, if they are not. Change is measured from the last full council."""
    earlier = session.plan
    judged = next((one for one in session.history() if one.of_kind("chairman")), None)
    if judged is None:
        return say(plan.language, "delta.why.lost")
    rejected = verdict.final_state == "rejected" or "most-reject" in verdict.objections
    # Without a blocker to rule on, two seats could not tell whether the Chairman's objection was met.
    unexplained = verdict.final_state == "needs-revision" and not any(item.holds for item in verdict.findings)
    known = risk.flags(_texts(judged))
    if risks := [flag for flag in risk.flags(_texts(plan)) if flag not in known]:
        names = say(plan.language, "report.comma").join(say(plan.language, f"risk.{flag}") for flag in risks)
        return say(plan.language, "delta.why.risk", risks=names)
    asked = ("topic", "constraints", "domain", "type")
    unread = set(carried.unread)
    compared = [one for one in judged.material.sources if one.path not in unread]
    reasons = {
        "rewrite": revisions.changed_share(compared, plan.material.sources) > LARGE_REWRITE,
        "request": any(getattr(plan.request, field) != getattr(earlier.request, field) for field in asked),
        "task": task_of(plan)["shape"] != "judge" or bool(plan.material.images),
        "verdict": rejected or unexplained or bool(session.events.of("skip")),
    }
    return next((say(plan.language, f"delta.why.{key}") for key, applies in reasons.items() if applies), "")


def _texts(plan: Plan) -> list[str]:
    return [plan.request.topic, *plan.request.constraints, *(source.text for source in plan.material.sources)]
