"""Writes a challenged plan back to the user's file: the only place where a session changes the workspace."""

from __future__ import annotations

from pathlib import Path

from council.base.errors import FAILED, CouncilError
from council.base.resources import say
from council.editing import text
from council.editing import write_back as saving
from council.engine.sessions import Session
from council.material import decoding, secrets
from council.model.events import Written
from council.model.plan import Plan
from council.model.verdict import Verdict
from council.protocols.challenge import debate
from council.protocols.challenge.seating import digest


def target(plan: Plan) -> Path:
    if plan.protocol != "challenge" or "file" not in plan.details:
        raise CouncilError(
            "--write needs a plan challenge on a text file.", "Leave it out; the session keeps the result."
        )
    return Path(plan.details["file"]).resolve()


def write_back(session: Session, verdict: Verdict) -> Verdict:
    path = target(session.plan)
    if verdict.status != "completed":
        return verdict
    challenges = debate.replay(session.plan, session.events).challenges
    if ids := [
        item.id for item in verdict.findings if item.holds and item.id in challenges and challenges[item.id].contested
    ]:
        note = say(session.plan.language, "challenge.not-written", path=path, ids=", ".join(ids))
        return verdict._replace(notes=(note, *verdict.notes))
    kept = f"The revised plan is {session.path / verdict.extra['plan_file']}."
    written = session.events.last(Written)
    if not path.is_file() or digest(str(path)) != (written.sha256 if written else session.plan.details["sha256"]):
        raise CouncilError(f"{path} has changed since it was read, so it was left alone.", kept, FAILED)
    if not written:
        try:
            revised = _revised(session, path.read_bytes())
        except CouncilError as error:
            raise CouncilError(f"{path} was left alone. {error.cause}", kept, FAILED) from None
        saving.replace(path, revised)
        with session.changing():
            session.add(Written(digest(str(path))))
    return verdict._replace(notes=(*verdict.notes, say(session.plan.language, "challenge.written", path=path)))


def _revised(session: Session, original: bytes) -> bytes:
    """The edits are made again on the file itself, so that its secrets, line ends and encoding survive."""
    agreed = debate.replay(session.plan, session.events).versions[-1]

    def change(plan: text.Text) -> text.Text:
        plan = text.revised(
            plan, debate.edits(session.plan, debate.replay(session.plan, session.events)), accepted=True
        )
        if secrets.mask(plan.shown)[0] != secrets.mask(agreed)[0]:
            raise CouncilError("It would not be the plan that was agreed on.")
        return plan

    return saving.edited(original, decoding.codec(session.plan.request.encoding), change)
