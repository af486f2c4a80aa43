"""What a background run leaves in its session, and the notice that it sends to the thread which started it."""

from __future__ import annotations

from pathlib import Path

from council import backends
from council.base import codex, files, resources
from council.base.jsondata import Json
from council.engine.sessions import Session
from council.material import secrets
from council.model.events import ASIDES, Notified, to_stored

LOG = "background.log"
ERROR = ".background-error"


def lock(session: Session) -> Path:
    """Held for longer than the driver's lock: until the verdict is written and the notice is sent."""
    return session.path / ".background.lock"


def is_running(session: Session) -> bool:
    return session.running or files.is_locked(lock(session))


def note_error(session: Session, message: str) -> None:
    files.write(session.path / ERROR, f"{_progress(session)}\n{secrets.mask(message)[0]}")


def error(session: Session) -> str:
    """What ended the last background run, unless the session has moved on since."""
    progress, _, message = session.read(ERROR).partition("\n")
    return message if progress == str(_progress(session)) else ""


def _progress(session: Session) -> int:
    return sum(not isinstance(event, ASIDES) for event in session.events.log)


def notify(session: Session, thread_id: str) -> None:
    """The thread reads the notice as its user's words, so it holds nothing that a model or the material wrote."""
    command = resources.command("status", "--session", str(session.path))
    message = session.plan.say("background.wake", id=session.id, command=command)
    sent_at = files.now()
    program = codex.find()
    answer = codex.Output(False, "", "The Codex CLI was not found.")
    if program:
        answer = codex.query(program, "queue", f"--thread={thread_id}", f"--message={message}")
    said = (answer.stdout if answer.ok else answer.stderr).strip().split("\n")
    detail = next((line for line in said if line.lower().startswith("error")), said[0])
    with session.changing():
        session.add(Notified(thread_id, message, sent_at, "queued" if answer.ok else "failed", detail))


def delivery(session: Session) -> Json:
    """`codex queue` succeeds even if no one will ever read the message. Only the thread's own log shows arrival."""
    event = session.events.last(Notified)
    if event is None:
        return {"status": "none"}
    seen_at = backends.arrival(event.thread_id, event.message, event.sent_at) if event.status == "queued" else ""
    return to_stored(event).data | ({"status": "delivered", "seen_at": seen_at} if seen_at else {})
