"""Who sits in a plan challenge, and which plan it is about."""

from __future__ import annotations

from council.base.errors import CouncilError
from council.base.messages import Message
from council.engine.protocol import Earlier, Planning, Wanted
from council.engine.requests import with_notes
from council.model.plan import Plan, Seat
from council.model.request import Request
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


def prepare(request: Request, planning: Planning) -> Request:
    if request.max_rounds > MAX_ROUNDS:
        cause = Message("{--max-rounds} is {max_rounds} at most.", max_rounds=MAX_ROUNDS)
        raise CouncilError(cause, "A finished challenge can be continued.")
    if planning.earlier:
        request = _continued(request, planning.earlier, planning)
    return request._replace(domain=request.domain or "coding", max_rounds=request.max_rounds or DEFAULT_ROUNDS)


def _continued(request: Request, earlier: Earlier, planning: Planning) -> Request:
    """A finished challenge goes on from its file, or from its last version if that was never written there."""
    state, asked = debate.replay(earlier.plan, earlier.events), earlier.plan.request
    if not earlier.done:
        cause = Message("The latest challenge, {name}, is not finished.", name=earlier.path.name)
        raise CouncilError(cause, "Resume that session with `run`.")
    kept = {field: getattr(request, field) or getattr(asked, field) for field in ("constraints", "domain", "language")}
    request = request._replace(continues=str(earlier.path), topic=asked.topic, encoding=asked.encoding, **kept)
    file, sha256 = earlier.plan.details_as(Editable)
    if (now := planning.originals.digest(file)) and (not debate.edits(earlier.plan, state) or now != sha256):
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
    request, sources, originals = plan.request, plan.material.sources, planning.originals
    folder = request.files and originals.is_folder(request.files[0])
    if plan.material.images or folder or (sources and sources[0].kind != "text"):
        raise CouncilError("A challenge is about one written plan.", "Name its file first; other files are context.")
    if request.files and sources:
        plan = plan.with_details(originals.editable(request.files[0], sources[0].path))
    author = Seat("author", "author", ("shell",) if request.read_repo or not sources else ())
    plan = plan._replace(seats=(Seat("critic", "critic", ("shell",)), author))
    if planning.earlier:
        plan = _inheriting(plan, planning.earlier)
    return with_notes(plan, [plan.say("challenge.worst-case", rounds=request.max_rounds)])
