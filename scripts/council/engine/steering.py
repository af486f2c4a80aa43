"""What a user may say to a session through either door: skip a seat, change the cap, or go on from a pause."""

from __future__ import annotations

from council.base.jsondata import Json
from council.engine import runner
from council.engine.sessions import Session

FLAGS = ("skip", "continue", "max_tokens")


def skipped(arguments: Json) -> list[str]:
    return [job.lower() for job in arguments.get("skip") or ()]


def steer(session: Session, arguments: Json) -> None:
    if skipped(arguments):
        runner.skip(session, skipped(arguments))
    if arguments.get("max_tokens") not in (None, runner.cap(session)):
        runner.consent(session, arguments["max_tokens"])
    if arguments.get("continue"):
        runner.proceed(session)
