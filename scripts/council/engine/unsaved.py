"""Paid answers and a full disk: room is tried before seats start, and what a session cannot store is kept elsewhere."""

import os
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from council.backends import Attempt
from council.base import files, jsondata, places, resources
from council.base.errors import FAILED, CouncilError
from council.base.messages import Message, joined
from council.base.records import NamedTuple
from council.engine import runner
from council.engine.sessions import Session
from council.material import secrets
from council.model.events import Observed

ROOM_FOR_AN_ANSWER = 64 * 1024


class Answer(NamedTuple):
    seat: str
    reply: str
    observed: Observed


def check_room(session: Session, answers: int) -> None:
    """Really writes, since the free space that the system reports says nothing of quotas."""
    trials = [session.path / f".room-{number}" for number in range(answers)]
    try:
        with places.writing(session.path):
            for trial in trials:
                files.write(trial, os.urandom(ROOM_FOR_AN_ANSWER), durable=False)
    finally:
        for trial in trials:
            with suppress(OSError):
                trial.unlink()


def keep(session: Session, answers: Sequence[Answer], cause: str) -> CouncilError:
    """The error that ends the run. It says where the answers are, or holds them if no disk will."""
    answers = [answer._replace(reply=_masked(answer.reply)) for answer in answers]
    seats = ", ".join(answer.seat for answer in answers)
    resume = resources.command("run", "--session", str(session.path))
    try:
        folder = Path(tempfile.mkdtemp(prefix=_prefix(session)))
        for answer in answers:
            files.write_json(folder / f"{answer.seat}.json", answer)
    except OSError:
        record = resources.command("record", "--session", str(session.path), "--seat", "SEAT", "--file", "FILE")
        steps = Message(
            "The answers of {seats} could not be saved anywhere. Make room, copy each to a file, and run: {record}",
            seats=seats,
            record=record,
        )
        return CouncilError(cause, joined("\n\n", [steps, *(f"{one.seat}:\n{one.reply}" for one in answers)]), FAILED)
    return CouncilError(
        cause,
        Message(
            "The answers of {seats} are kept in {folder}. Make room, then: {resume}",
            seats=seats,
            folder=folder,
            resume=resume,
        ),
        FAILED,
    )


def take_in(session: Session) -> None:
    """Records what `keep` saved, so that no seat is paid for twice."""
    try:
        folders = list(Path(tempfile.gettempdir()).glob(f"{_prefix(session)}*"))
    except OSError:
        return
    for folder in folders:
        # Anyone can make a folder of that name among the temporary files.
        if sys.platform != "win32" and folder.lstat().st_uid != os.getuid():
            continue
        for path in sorted(folder.glob("*.json")):
            answer = jsondata.decode(Answer, files.read_json(path))
            for job in session.waiting():
                if job.id == answer.seat:
                    runner.take(session, job.id, job.seat.role, Attempt(answer.reply, answer.observed))
            path.unlink()
        with suppress(OSError):
            folder.rmdir()


def _prefix(session: Session) -> str:
    return f"codex-council-answers-{session.id}-"


def _masked(reply: str) -> str:
    """String by string where it is JSON, so that it still parses."""
    try:
        return jsondata.dumps(secrets.mask_json(jsondata.parse(reply, Message("The answer"))), compact=True)
    except CouncilError:
        return secrets.mask(reply)[0]
