"""Who sits in a plan challenge, and which plan it is about."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from council.errors import CouncilError
from council.judging import debate
from council.plan import Plan, Request, Seat
from council.planning.requests import COUNCIL_FLAGS, refuse_flags, with_notes
from council.resources import say
from council.store import files, sessions
from council.store.sessions import Session

DEFAULT_ROUNDS = 5
MAX_ROUNDS = 20


def names_no_plan(request: Request) -> bool:
    return not (request.topic or request.files or request.text)


def latest(request: Request) -> Session:
    """The last challenge in this workspace."""
    for path in reversed(sessions.every(request.session_root)):
        with suppress(CouncilError):
            summary = files.read_json(path / "session.json")
            here = isinstance(summary, dict) and summary.get("workspace_root") == os.path.realpath(request.root)
            if here and summary.get("protocol") == "challenge":
                return sessions.load(path)
    raise CouncilError("There is no challenge to continue here.", "Name a plan's file, or give --topic to draft one.")


def digest(path: str) -> str:
    import hashlib

    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def prepare(request: Request) -> Request:
    refuse_flags(request, "a plan challenge", *COUNCIL_FLAGS, "diff", "max_items")
    if request.max_rounds > MAX_ROUNDS:
        raise CouncilError(f"--max-rounds is {MAX_ROUNDS} at most.", "A finished challenge can be continued.")
    if names_no_plan(request):
        request = _continued(request, latest(request))
    return request._replace(domain=request.domain or "coding", max_rounds=request.max_rounds or DEFAULT_ROUNDS)


def _continued(request: Request, earlier: Session) -> Request:
    """A finished challenge goes on from its file, or from its last version if that was never written there."""
    state, asked = debate.replay(earlier.plan, earlier.events), earlier.plan.request
    if not (state.outcome or earlier.events.settled(state.waiting)):
        raise CouncilError(f"The latest challenge, {earlier.id}, is not finished.", "Resume that session with `run`.")
    kept = {field: getattr(request, field) or getattr(asked, field) for field in ("constraints", "domain", "language")}
    request = request._replace(topic=asked.topic, encoding=asked.encoding, **kept)
    file = earlier.plan.details.get("file", "")
    if os.path.isfile(file) and (len(set(state.versions)) == 1 or digest(file) != earlier.plan.details["sha256"]):
        return request._replace(files=(file,))
    return request._replace(text=state.versions[-1] if state.versions else "")


def cast(plan: Plan) -> Plan:
    request, sources = plan.request, plan.material.sources
    first = os.path.abspath(os.path.join(request.root if request.confined else "", *request.files[:1]))
    if plan.material.images or (request.files and os.path.isdir(first)) or (sources and sources[0].kind != "text"):
        raise CouncilError("A challenge is about one written plan.", "Name its file first; other files are context.")
    editable = request.files and os.path.isfile(first) and os.path.basename(first) == os.path.basename(sources[0].path)
    details = {"file": first, "sha256": digest(first)} if editable and not first.lower().endswith(".docx") else {}
    author = Seat("author", "author", ("shell",) if request.read_repo or not sources else ())
    plan = plan._replace(seats=(Seat("critic", "critic", ("shell",)), author), details=details)
    return with_notes(plan, [say(plan.language, "challenge.worst-case", rounds=request.max_rounds)])
