"""A re-review: two seats for a small change, and a full council for anything more."""

from __future__ import annotations

import os

from council import jsondata, protocols, risk
from council.errors import CouncilError
from council.judging import ledger
from council.judging.dockets import relocated, task_of
from council.plan import Plan, Request, Seat
from council.planning import revisions
from council.planning.casts import PROTOCOL_TYPES, council
from council.planning.requests import COUNCIL_FLAGS, refuse_flags, with_notes
from council.resources import say
from council.store import sessions
from council.store.sessions import Session
from council.verdict import Finding, Verdict

COUNCILS = ("council", "delta")
CARRIED = "P"  # Before the id of an earlier blocker, since a new council numbers its own from A1 again.
LARGE_REWRITE = 0.4
INHERITED = ("topic", "constraints", "domain", "language", "type", "exclude", "encoding")


def _earlier(request: Request) -> Session:
    name, root = request.delta_from, request.session_root
    path = sessions.latest_in(request.root, COUNCILS, root) if name.lower() == "last" else sessions.find(name, root)
    if not path:
        raise CouncilError(f"No council has judged anything in {request.root}.", "Name the session by its id.")
    session = sessions.load(path)
    if session.plan.protocol not in COUNCILS:
        raise CouncilError(f"Session {session.id} is not a council's.", "Run a council on the new version.")
    if protocols.of(session.plan).step(session.plan, session.events).state != "done":
        raise CouncilError(f"Session {session.id} is not finished.", "Finish it first, with `run --session`.")
    return session


def prepare(request: Request) -> Request:
    refuse_flags(request, "a re-review", *COUNCIL_FLAGS, "read_repo")
    if request.type in PROTOCOL_TYPES:
        raise CouncilError(f"--type {request.type} cannot go with --delta-from.", "Leave one of them out.")
    session = _earlier(request)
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
    return council.prepare(request)


def cast(plan: Plan) -> Plan:
    session = _earlier(plan.request)
    earlier, name = session.plan, session.id
    verdict = protocols.of(earlier).verdict(earlier, session.events)
    blockers = [relocated(plan, item) for item in verdict.findings if item.severity == "blocker"]
    unsettled = [item for item in blockers if item.status in ("open", "accepted-risk")]
    _refuse_leaving_out(plan, earlier, verdict)
    if why := _needs_council(plan, session, verdict):
        return _full(plan, earlier, unsettled, say(plan.language, "delta.full", why=why))
    changes = revisions.changes(earlier.material, plan.material)
    if not changes:
        raise CouncilError(f"Nothing has changed since session {name}.", "Its verdict stands; `report` prints it.")
    closed = [item for item in blockers if item.status in ("dismissed", "downgraded")]
    closed += [relocated(plan, jsondata.decode(Finding, item)) for item in earlier.details.get("closed", ())]
    details = {
        "changes": changes,
        "unsettled": unsettled,
        "closed": [item for item in closed if _untouched(item, changes)],
        "numbered": earlier.details.get("numbered", 0) + sum("fresh-reader" in one.authors for one in verdict.findings),
    }
    seats = [Seat("verifier", "verifier")] * bool(unsettled) + [Seat("fresh-reader", "reader")]
    plan = plan._replace(seats=tuple(seats), details=jsondata.encode(details))
    return with_notes(plan, [say(plan.language, "delta.plan", id=name, changes=len(changes), blockers=len(unsettled))])


def _refuse_leaving_out(plan: Plan, earlier: Plan, verdict: Verdict) -> None:
    """A file that was merely not named would look deleted, and its blockers fixed."""
    if len(earlier.material.sources) == 1:
        return
    present = {source.path for source in plan.material.sources}
    absent = {one.path for one in earlier.material.sources if one.kind == "text"} - present
    for item in verdict.findings:
        if item.holds and item.path in absent and os.path.isfile(os.path.join(earlier.request.root, str(item.path))):
            cause = f"{item.path} has the open blocker {item.id}, and is not in the material."
            raise CouncilError(cause, "Name it too, or name no file to read the same ones again.")


def _full(plan: Plan, earlier: Plan, unsettled: list[Finding], note: str) -> Plan:
    """A whole council, and beside it a verifier if blockers are still open."""
    kept = {field: getattr(earlier.request, field) for field in ("source_evidence", "frontend_review")}
    request = plan.request._replace(mode="deep" if earlier.request.mode == "deep" else "standard", **kept)
    plan = council.cast(with_notes(plan._replace(request=request, details={"notes": [note]}), [note]))
    if not unsettled:
        return plan._replace(protocol="council")
    carried = [item._replace(id=f"{CARRIED}{item.id}") for item in unsettled]
    details = {**plan.details, "unsettled": jsondata.encode(carried)}
    return plan._replace(seats=(Seat("verifier", "verifier"), *plan.seats), details=details)


def _needs_council(plan: Plan, session: Session, verdict: Verdict) -> str:
    """Why two seats are not enough, if they are not."""
    earlier = session.plan
    stances = [opinion.stance for opinion in verdict.opinions]
    rejected = verdict.final_state == "rejected" or 2 * stances.count("reject") > len(stances)
    # Without a blocker to rule on, two seats could not tell whether the Chairman's objection was met.
    unexplained = verdict.final_state == "needs-revision" and not any(item.holds for item in verdict.findings)
    known = risk.flags(_texts(earlier))
    if risks := [flag for flag in risk.flags(_texts(plan)) if flag not in known]:
        names = say(plan.language, "report.comma").join(say(plan.language, f"risk.{flag}") for flag in risks)
        return say(plan.language, "delta.why.risk", risks=names)
    asked = ("topic", "constraints", "domain", "type")
    reasons = {
        "rewrite": revisions.changed_share(earlier.material, plan.material) > LARGE_REWRITE,
        "request": any(getattr(plan.request, field) != getattr(earlier.request, field) for field in asked),
        "task": task_of(plan)["shape"] != "judge" or bool(plan.material.images),
        "verdict": rejected or unexplained or bool(session.events.of("skip")),
    }
    return next((say(plan.language, f"delta.why.{key}") for key, applies in reasons.items() if applies), "")


def _texts(plan: Plan) -> list[str]:
    return [plan.request.topic, *plan.request.constraints, *(source.text for source in plan.material.sources)]


def _untouched(item: Finding, changes: list[revisions.Change]) -> bool:
    """Whether a blocker's passage is as it was."""
    return item.grounded is not False and not any(
        ledger.overlaps(item, one.path, one.start, one.end) for one in changes
    )
