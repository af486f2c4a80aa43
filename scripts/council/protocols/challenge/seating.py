"""Who sits in a plan challenge, and which plan it is about."""

from __future__ import annotations

import os
from pathlib import Path

from council.base.errors import CouncilError
from council.base.messages import Message
from council.base.resources import say
from council.engine.protocol import Earlier, Planning, Wanted
from council.engine.requests import with_notes
from council.model.plan import Plan, Request, Seat
from council.model.revised import Editable
from council.protocols.challenge import debate
from council.protocols.challenge.debate import Carried, Details

DEFAULT_ROUNDS = 5
MAX_ROUNDS = 20


def follows(request: Request) -> Wanted | None:
    """With no plan named, the last challenge in this workspace goes on."""
    if request.topic or request.files or request.text or request.diff is not None:
        return None
    hint = Message("Name a plan's file, or give {--topic} to draft one.")
    return Wanted("last", ("challenge",), CouncilError("There is no challenge to continue here.", hint), resumable=True)


def digest(path: str) -> str:
    import hashlib

    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def prepare(request: Request, earlier: Earlier | None) -> Request:
    if request.max_rounds > MAX_ROUNDS:
        raise CouncilError(
            Message("{--max-rounds} is {max_rounds} at most.", max_rounds=MAX_ROUNDS),
            "A finished challenge can be continued.",
        )
    if earlier:
        request = _continued(request, earlier)
    return request._replace(domain=request.domain or "coding", max_rounds=request.max_rounds or DEFAULT_ROUNDS)


def _continued(request: Request, earlier: Earlier) -> Request:
    """A finished challenge goes on from its file, or from its last version if that was never written there."""
    state, asked = debate.replay(earlier.plan, earlier.events), earlier.plan.request
    if not (state.outcome or earlier.events.settled(state.waiting)):
        raise CouncilError(
            f"The latest challenge, {earlier.path.name}, is not finished.", "Resume that session with `run`."
        )
    kept = {field: getattr(request, field) or getattr(asked, field) for field in ("constraints", "domain", "language")}
    request = request._replace(continues=str(earlier.path), topic=asked.topic, encoding=asked.encoding, **kept)
    file, sha256 = earlier.plan.details_as(Editable)
    if os.path.isfile(file) and (not debate.edits(earlier.plan, state) or digest(file) != sha256):
        return request._replace(files=(file,))
    return request._replace(text=state.versions[-1] if state.versions else "")


def _inheriting(plan: Plan, earlier: Earlier) -> Plan:
    """Open challenges stay open, and a plan that was never written back keeps its file."""
    left = {item.id for item in earlier.verdict.findings if item.status == "open"}
    state, editable = debate.replay(earlier.plan, earlier.events), earlier.plan.details_as(Editable)
    standing = tuple(
        Carried(tuple(said.stored for said in one.wordings), one.response, one.contested)
        for key, one in state.challenges.items()
        if key in left
    )
    if plan.request.files or not editable.file:
        return plan.with_details(Details(standing))
    return plan.with_details(editable).with_details(Details(standing, debate.edits(earlier.plan, state)))


def cast(plan: Plan, planning: Planning) -> Plan:
    request, sources = plan.request, plan.material.sources
    first = os.path.abspath(os.path.join(request.root if request.confined else "", *request.files[:1]))
    if plan.material.images or (request.files and os.path.isdir(first)) or (sources and sources[0].kind != "text"):
        raise CouncilError("A challenge is about one written plan.", "Name its file first; other files are context.")
    editable = request.files and sources and os.path.isfile(first) and _same_file(first, request.root, sources[0].path)
    if editable and not first.lower().endswith(".docx"):
        plan = plan.with_details(Editable(first, digest(first)))
    author = Seat("author", "author", ("shell",) if request.read_repo or not sources else ())
    plan = plan._replace(seats=(Seat("critic", "critic", ("shell",)), author))
    if planning.earlier:
        plan = _inheriting(plan, planning.earlier)
    return with_notes(plan, [say(plan.language, "challenge.worst-case", rounds=request.max_rounds)])


def _same_file(given: str, root: str, shown: str) -> bool:
    return os.path.realpath(given) == os.path.realpath(os.path.join(root, shown))
