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

LARGE_REWRITE = 0.4
INHERITED = ("topic", "constraints", "domain", "language", "type", "exclude", "encoding")


def _earlier(request: Request) -> Session:
    session = sessions.load(sessions.find(request.delta_from, request.session_root))
    if session.plan.protocol not in ("council", "delta"):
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
    return council.prepare(request)


def cast(plan: Plan) -> Plan:
    session = _earlier(plan.request)
    earlier, name = session.plan, session.id
    verdict = protocols.of(earlier).verdict(earlier, session.events)
    if why := _needs_council(plan, session, verdict):
        note = say(plan.language, "delta.full", why=why, id=name)
        kept = {field: getattr(earlier.request, field) for field in ("mode", "source_evidence", "frontend_review")}
        plan = plan._replace(protocol="council", request=plan.request._replace(**kept), details={"notes": [note]})
        return council.cast(with_notes(plan, [note]))
    changes = revisions.changes(earlier.material, plan.material)
    if not changes:
        raise CouncilError(f"Nothing has changed since session {name}.", "Its verdict stands; `report` prints it.")
    blockers = [relocated(plan, item) for item in verdict.findings if item.severity == "blocker"]
    unsettled = [item for item in blockers if item.status in ("open", "accepted-risk")]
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


def _needs_council(plan: Plan, session: Session, verdict: Verdict) -> str:
    """Why two seats are not enough, if they are not."""
    earlier = session.plan
    stances = [opinion.stance for opinion in verdict.opinions]
    rejected = verdict.final_state == "rejected" or 2 * stances.count("reject") > len(stances)
    known = risk.flags(_texts(earlier))
    if risks := [flag for flag in risk.flags(_texts(plan)) if flag not in known]:
        names = say(plan.language, "report.comma").join(say(plan.language, f"risk.{flag}") for flag in risks)
        return say(plan.language, "delta.why.risk", risks=names)
    asked = ("topic", "constraints", "domain", "type")
    reasons = {
        "rewrite": revisions.changed_share(earlier.material, plan.material) > LARGE_REWRITE,
        "request": any(getattr(plan.request, field) != getattr(earlier.request, field) for field in asked),
        "task": task_of(plan)["shape"] != "judge" or bool(plan.material.images),
        "verdict": rejected or bool(session.events.of("skip")),
    }
    return next((say(plan.language, f"delta.why.{key}") for key, applies in reasons.items() if applies), "")


def _texts(plan: Plan) -> list[str]:
    return [plan.request.topic, *plan.request.constraints, *(source.text for source in plan.material.sources)]


def _untouched(item: Finding, changes: list[revisions.Change]) -> bool:
    """Whether a blocker's passage is as it was."""
    return item.grounded is not False and not any(
        ledger.overlaps(item, one.path, one.start, one.end) for one in changes
    )
