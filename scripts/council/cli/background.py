"""`status` and `cancel`."""

from __future__ import annotations

import argparse
import time
from pathlib import Path

from council import protocols
from council.base import places, resources
from council.base.errors import FAILED, CouncilError
from council.base.jsondata import Json
from council.base.language import translated
from council.base.messages import Message, fixed, joined
from council.base.terminal import columns
from council.cli import Reply, options, positive
from council.engine import background, sessions
from council.engine.sessions import Session
from council.engine.status import envelope
from council.reports.progress import seat_name

PATIENCE_SECONDS = 60
TICK = 0.05


def status_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--session", default="last", help="a session's path, id or unique prefix (default: `last`)")
    options.add_flags(parser, "session_root")
    parser.add_argument("--wait", type=positive, default=0, metavar="SECONDS", help="first wait for it to stop")


def status(args: argparse.Namespace) -> Reply:
    session = sessions.load(sessions.find(args.session, args.session_root), protocols)
    deadline = time.monotonic() + args.wait
    while time.monotonic() < deadline and background.is_running(session):
        time.sleep(TICK)
    return status_reply(session, envelope(session))


def cancel_flags(parser: argparse.ArgumentParser) -> None:
    options.add_session(parser)


def cancel(args: argparse.Namespace) -> Reply:
    session = sessions.load(sessions.find(args.session, args.session_root), protocols)
    was_running = False
    deadline = time.monotonic() + PATIENCE_SECONDS
    while background.is_running(session):
        was_running = True
        if time.monotonic() > deadline:
            cause = Message(
                "Session {id} has not stopped after {patience_seconds} s.",
                id=session.id,
                patience_seconds=PATIENCE_SECONDS,
            )
            raise CouncilError(cause, "The request stands; see `status`.", FAILED)
        with places.writing(session.path):  # Each time, since a driver that is just starting clears the flag.
            session.cancel_flag.touch(0o600)
        time.sleep(TICK)
    reply = status_reply(session, {**envelope(session), "was_running": was_running})
    if was_running:
        return reply
    return reply._replace(text=f"{session.plan.say('background.not-running')}\n{reply.text}")


def _result(session: Session, key: str, value: str) -> str:
    if key == "outcome" and session.plan.language == "zh":
        return resources.say("zh", f"{session.plan.protocol}.outcome.{value}")
    return value if key == "workflow" else fixed(value)


def status_reply(session: Session, found: Json) -> Reply:
    def say(key: str, /, **values: object) -> str:
        return session.plan.say(f"background.{key}", **values)

    seats, delivery = found["seats"], found["delivery"]
    rows = [
        (seat_name(session.plan, one["seat"]), say(f"seat.{one['status']}"), one["model"], one["thread_id"] or "")
        for one in seats
    ]
    results = ("workflow", "verifier_status", "final_state", "outcome", "confidence")
    pairs = [joined(": ", (fixed(key), _result(session, key, found[key]))) for key in results if found[key]]
    lines = [
        say(found["run_status"], id=session.id),
        translated(session.plan.language, joined(", ", pairs)),
        found["summary"],
        columns(rows, "  "),
        *(f"{one['seat']}: {one['problem']}" for one in seats if one["problem"]),
        *found["advice"],
        found["error"],
        say("threads") if session.plan.request.keep_threads and found["completed"] else "",
        "" if delivery["status"] == "none" else say(f"delivery.{delivery['status']}", **delivery),
        found["log_path"] and say("log", path=found["log_path"]),
        found["next_step"],
        found["page"] and session.plan.say("html.named", address=Path(found["page"]).as_uri()),
    ]
    return Reply(found, "\n".join(filter(None, lines)))
