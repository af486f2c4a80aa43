"""`--write`: saves the revised file that a verdict offers. Nowhere else does a session change the workspace."""

from __future__ import annotations

from pathlib import Path

from council.base.errors import FAILED, CouncilError
from council.base.messages import Message
from council.editing import text, write_back
from council.engine.sessions import Session
from council.material import decoding, secrets
from council.material.encodings import Encodings
from council.material.originals import Originals
from council.model.events import Written
from council.model.plan import Plan
from council.model.revised import Editable
from council.model.verdict import Verdict


def target(plan: Plan) -> Path:
    if file := plan.details_as(Editable).file:
        return Path(file).resolve()
    raise CouncilError("--write needs a plan challenge on a text file.", "Leave it out; the session keeps the result.")


def write(session: Session, verdict: Verdict) -> Verdict:
    plan, path, offer = session.plan, target(session.plan), verdict.revised
    if verdict.status != "completed" or not offer:
        return verdict
    if offer.withheld:
        note = plan.say("revised.withheld", path=path, why=offer.withheld)
        return verdict._replace(notes=(note, *verdict.notes))

    def change(original: text.Text) -> text.Text:
        """The edits are made again on the file itself, so that its secrets, line ends and encoding survive."""
        result = text.revised(original, offer.edits, accepted=True)
        if secrets.mask(result.shown)[0] != secrets.mask(verdict.files[offer.name])[0]:
            raise CouncilError("It would not be the plan that was agreed on.")
        return result

    kept = Message("The revised plan is {path}.", path=session.path / offer.name)
    written = session.events.last(Written)
    if Originals.digest(str(path)) != (written or plan.details_as(Editable)).sha256:
        raise CouncilError(
            Message("{path} has changed since it was read, so it was left alone.", path=path), kept, FAILED
        )
    if not written:
        encoding = decoding.codec(Encodings(plan.request.encoding, plan.request.root).of(path.as_posix()))
        try:
            content = write_back.edited(path.read_bytes(), encoding, change)
        except CouncilError as error:
            raise CouncilError(
                Message("{path} was left alone. {cause}", path=path, cause=error.cause), kept, FAILED
            ) from None
        write_back.replace(path, content)
        with session.changing():
            session.add(Written(Originals.digest(str(path))))
    return verdict._replace(notes=(*verdict.notes, plan.say("revised.written", path=path)))
