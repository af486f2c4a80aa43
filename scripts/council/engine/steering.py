"""What a user may say to a session through either door: skip a seat, change the cap or model, go on, or close it."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from council.base.jsondata import Json
from council.engine import rerouting, runner
from council.engine.sessions import Session
from council.model.terms import Door, FinalState
from council.model.verdict import Verdict

FLAGS = ("skip", "continue", "max_tokens")


def skipped(arguments: Json) -> list[str]:
    return [job.lower() for job in arguments.get("skip") or ()]


def steer(session: Session, arguments: Json) -> None:
    if arguments.get("model") and arguments.get("session"):
        rerouting.choose(session, arguments["model"])
    if skipped(arguments):
        runner.skip(session, skipped(arguments))
    if arguments.get("max_tokens") not in (None, runner.cap(session)):
        runner.consent(session, arguments["max_tokens"])
    if arguments.get("continue"):
        runner.proceed(session)


def close(
    session: Session,
    shadow: Callable[[Path], None],
    via: Door | None = None,
    final_state: FinalState | None = None,
    manifest: Json | None = None,
    write: Callable[[Session, Verdict], Verdict] | None = None,
    reason: str = "",
) -> Verdict:
    """`shadow` commits the sidecar. It comes from the entry script, which alone imports the Decision Runtime."""
    verdict = runner.finalize(session, final_state, manifest, via, reason)
    if write:
        verdict = write(session, verdict)
    if verdict.status == "completed" and session.plan.request.decision_runtime == "shadow":
        shadow(session.path)
    return verdict
