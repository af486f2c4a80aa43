"""A re-review: two seats for a small change, and a full council for anything more."""

from __future__ import annotations

from council import protocols
from council.base import tokens
from council.base.errors import CouncilError
from council.base.messages import Message
from council.engine.protocol import Earlier, Planning, Wanted
from council.engine.requests import imply_switches, with_notes
from council.judging import ledger, rules
from council.material import parts, risk
from council.material.absences import Absences
from council.model import answers
from council.model.division import Division
from council.model.events import Skipped
from council.model.plan import Plan, Seat, Source
from council.model.request import Request
from council.model.verdict import Finding
from council.protocols.council import division, seating
from council.protocols.council.assignments import task_of
from council.protocols.council.records import Details
from council.protocols.rereview import carrying, jobs, revisions, waivers
from council.protocols.rereview.record import Carried

COUNCILS = ("council", "delta")
CARRIED = "P"  # Before the id of an earlier blocker, since a new council numbers its own from A1 again.
LARGE_REWRITE = 0.4
INHERITED = ("topic", "constraints", "domain", "language", "type", "exclude", "encoding", "references")


def follows(request: Request) -> Wanted:
    if request.type in protocols.TYPES:
        raise CouncilError(
            Message("{--type} {type} cannot go with {--delta-from}.", type=request.type), "Leave one of them out."
        )
    return Wanted(request.delta_from, COUNCILS)


def prepare(request: Request, planning: Planning) -> Request:
    session = planning.earlier
    assert session
    if session.plan.protocol not in COUNCILS:
        raise CouncilError(
            Message("Session {name} is not a council's.", name=session.path.name), "Run a council on the new version."
        )
    if not session.done:
        raise CouncilError(
            Message("Session {name} is not finished.", name=session.path.name), "Finish it first, with `run --session`."
        )
    request, earlier = request._replace(delta_from=str(session.path)), session.plan.request
    unset = [field for field in INHERITED if getattr(request, field) == Request._field_defaults[field]]
    request = request._replace(**{field: getattr(earlier, field) for field in unset})
    if not (earlier.allows_repo or request.repo):
        request = request._replace(switched_off=(*request.switched_off, "repo"))
    if not (request.files or request.text or request.diff is not None):
        if not earlier.files and earlier.diff is None:
            raise CouncilError("The earlier session judged no file.", "Give the new version as material.")
        root = request.root if request.confined else earlier.root
        request = request._replace(files=session.files(root), diff=earlier.diff, root=root)
    if request.diff is not None and request.diff in ("", "HEAD", "@", earlier.diff):
        request = request._replace(diff=_same_base(session.plan, to_same_end=request.diff == earlier.diff))
    return seating.prepare(request, planning)


def _same_base(earlier: Plan, to_same_end: bool) -> str:
    """A diff from where the earlier one began, since what was judged may have been committed since."""
    ref = earlier.request.diff or ""
    start, dots, end = ref.partition("..." if "..." in ref else "..")
    return (earlier.material.base_commit or start) + (dots + end if to_same_end else "")


def cast(plan: Plan, planning: Planning) -> Plan:
    session = planning.earlier
    assert session
    earlier, name = session.plan, session.path.name
    absences = planning.absences(plan, earlier)
    carried = carrying.carry(absences, _last_read(session), session.verdict.findings)
    carried = carried._replace(rewritten=_rewritten(plan, session, carried))
    _refuse_leaving_out(absences, carried)
    plan = with_notes(plan, carried.unread_notes(plan.language))
    if why := _needs_council(plan, session, carried):
        return _full(plan, planning, earlier, carried, plan.say("delta.full", why=why))
    record = earlier.details_as(Carried)
    if not carried.changes and carried.unread == record.unread and _left_out(plan) == _left_out(earlier):
        hint = "Its verdict stands; `report` prints it."
        if ".." in (plan.request.diff or ""):
            hint = "Its verdict stands. A range holds only commits, so commit your edits first."
        raise CouncilError(Message("Nothing has changed since session {name}.", name=name), hint, code="unchanged")
    raised = answers.raised(session.events.answer("fresh-reader"))
    carried = carried._replace(numbered=record.numbered + len(raised))
    plan = plan._replace(seats=(*_verifier(carried), Seat("fresh-reader", "reader"))).with_details(carried)
    changed = sum(tokens.count(one.before) for one in carried.changes)  # The old words are shown too.
    scale = parts.Scale(plan.material.sources)
    size, room = scale.tokens, division.room(scale, planning.window(plan))
    plan = plan._replace(division=Division(long=size + changed > room, tokens=size, window=room))
    note = plan.say("delta.plan", id=name, changes=len(carried.changes), blockers=len(carried.unsettled))
    return with_notes(plan, [note])


def _last_read(session: Earlier) -> list[Source]:
    unread = session.plan.details_as(Carried).unread
    plans = list(session.history()) if unread else []
    newest = {one.path: one for plan in reversed(plans) for one in plan.material.sources}
    return [*session.plan.material.sources, *(newest.get(path, Source(path, "")) for path in unread)]


def _rewritten(plan: Plan, session: Earlier, carried: Carried) -> float:
    """The author's own changes in each round, added up."""
    earlier = session.plan
    old = [one for one in _last_read(session) if one.path not in carried.unread]
    new = revisions.uncorrected(old, plan.material.sources, ledger.claims(*session.verdict.findings))
    so_far = 0.0 if earlier.of_kind("chairman") else earlier.details_as(Carried).rewritten
    return so_far + revisions.changed_share(old, list(new))


def _guidance(plan: Plan, kind: str) -> set[str]:
    return {one.text for one in plan.guidance if one.kind == kind}


def _left_out(plan: Plan) -> set[tuple[str, str]]:
    return {(one.path, one.reason) for one in plan.material.omissions if one.standing in ("unread", "committed")}


def _verifier(carried: Carried) -> list[Seat]:
    return [Seat("verifier", "verifier")] if carried.to_rule_on() else []


def _refuse_leaving_out(absences: Absences, carried: Carried) -> None:
    """Leaving out a file with an open blocker is most likely a mistake, so it is refused before anything is spent."""
    for item in ledger.claims(*carried.unsettled):
        if item.holds and item.path in carried.unread and absences.is_only_unnamed(item.path):
            cause = Message("{path} has the open blocker {id}, and is not in the material.", path=item.path, id=item.id)
            raise CouncilError(cause, "Name it too, or name no file to read the same ones again.")


def _full(plan: Plan, planning: Planning, earlier: Plan, carried: Carried, note: str) -> Plan:
    """A whole council, and beside it a verifier if blockers are still open."""
    kept = {field: getattr(earlier.request, field) for field in ("source_evidence", "frontend_review")}
    request = imply_switches(plan.request, **kept)._replace(
        mode="deep" if earlier.request.mode == "deep" else "standard"
    )
    plan = waivers.told(plan, carried)
    carried = carried._replace(closed=tuple(one for one in carried.closed if one.waived))
    plan = seating.cast(with_notes(plan._replace(request=request).with_details(Details((note,))), [note]), planning)
    if not (carried.unsettled or carried.improvements or carried.unread or carried.closed or carried.mended):
        return plan._replace(protocol="council")
    carried = carried._replace(
        changes=(),
        unsettled=tuple(map(_set_apart, carried.unsettled)),
        mended=tuple(map(_set_apart, carried.mended)),
        improvements=tuple(map(_set_apart, carried.improvements)),
        unseen=tuple(map(_carried_id, carried.unseen)),
        unchanged=tuple(map(_carried_id, carried.unchanged)),
    )
    return plan._replace(seats=(*_verifier(carried), *plan.seats)).with_details(carried)


def _carried_id(name: str) -> str:
    """Code numbers its own blockers on from one session to the next, so those keep their ids."""
    return name if name.startswith(rules.CODE_LABEL) else f"{CARRIED}{name}"


def _set_apart(item: Finding) -> Finding:
    twins = tuple(_set_apart(twin) for twin in item.duplicates)
    return item._replace(id=_carried_id(item.id), duplicates=twins)


def _needs_council(plan: Plan, session: Earlier, carried: Carried) -> str:
    """Why two seats are not enough, if they are not. Change is measured from the last full council."""
    earlier, verdict = session.plan, session.verdict
    judged = next((one for one in session.history() if one.of_kind("chairman")), None)
    if judged is None:
        return plan.say("delta.why.lost")
    rejected = verdict.final_state == "rejected" or "most-reject" in verdict.objections
    # Without a blocker to rule on, two seats could not tell whether the Chairman's objection was met.
    unexplained = verdict.final_state == "needs-revision" and not any(item.holds for item in verdict.findings)
    known = risk.flags(judged.texts)
    if risks := [flag for flag in risk.flags(plan.texts) if flag not in known]:
        return plan.say("delta.why.risk", risks=risk.named(risks, plan.language))
    asked = ("topic", "constraints", "domain", "type")
    unread = set(carried.unread)
    compared = [one for one in judged.material.sources if one.path not in unread]
    reasons = {
        "rewrite": min(carried.rewritten, revisions.changed_share(compared, plan.material.sources)) > LARGE_REWRITE,
        "long": jobs.changed_tokens(plan, carried) > division.LARGEST_FAST_PART,
        "request": any(getattr(plan.request, field) != getattr(earlier.request, field) for field in asked),
        "reference": _guidance(plan, "reference") != _guidance(judged, "reference"),
        # Beside other changes, the two seats read the new brief. It often only gains the reason for a waiver.
        "brief": not carried.changes and _guidance(plan, "brief") != _guidance(earlier, "brief"),
        "task": task_of(plan).shape != "judge" or bool(plan.material.images),
        "verdict": rejected or unexplained or bool(session.events.of(Skipped)),
    }
    return next((plan.say(f"delta.why.{key}") for key, applies in reasons.items() if applies), "")
