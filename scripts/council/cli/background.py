"""`status`, `cancel` and `run --background`."""

from __future__ import annotations

import argparse
import os
import sys
import time
from pathlib import Path

from council import protocols
from council.base import files, places, resources
from council.base.errors import FAILED, CouncilError
from council.base.jsondata import Json
from council.base.terminal import columns
from council.cli import Reply, add_session, add_session_root, options, positive
from council.engine import background, flags, sessions, steering
from council.engine.sessions import Session
from council.engine.status import envelope

WORKER_VARIABLE = "CODEX_COUNCIL_DETACHED"
PATIENCE_SECONDS = 60
TICK = 0.05


def status_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--session", default="last", help="a session's path, id or unique prefix (default: `last`)")
    add_session_root(parser)
    parser.add_argument("--wait", type=positive, default=0, metavar="SECONDS", help="first wait for it to stop")


def status(args: argparse.Namespace) -> Reply:
    session = sessions.load(sessions.find(args.session, args.session_root), protocols)
    deadline = time.monotonic() + args.wait
    while time.monotonic() < deadline and background.is_running(session):
        time.sleep(TICK)
    return _reply(session, envelope(session))


def cancel_flags(parser: argparse.ArgumentParser) -> None:
    add_session(parser)


def cancel(args: argparse.Namespace) -> Reply:
    session = sessions.load(sessions.find(args.session, args.session_root), protocols)
    was_running = False
    deadline = time.monotonic() + PATIENCE_SECONDS
    while background.is_running(session):
        was_running = True
        if time.monotonic() > deadline:
            cause = f"Session {session.id} has not stopped after {PATIENCE_SECONDS} s."
            raise CouncilError(cause, "The request stands; see `status`.", FAILED)
        with places.writing(session.path):  # Each time, since a driver that is just starting clears the flag.
            session.cancel_flag.touch(0o600)
        time.sleep(TICK)
    reply = _reply(session, {**envelope(session), "was_running": was_running})
    if was_running:
        return reply
    return reply._replace(text=f"{resources.say(session.plan.language, 'background.not-running')}\n{reply.text}")


def detach(session: Session, args: argparse.Namespace) -> Reply:
    """Runs twice: in the user's process, which starts the worker and leaves, and then in the worker."""
    from council.base import codex

    if os.environ.pop(WORKER_VARIABLE, ""):
        return _work(session, args)
    if background.is_running(session):
        raise CouncilError(f"Session {session.id} is already running.", "See `status`, or use `cancel`.", FAILED)
    codex.require()
    _start_worker(session, args)
    found = envelope(session)
    failed = found["error"] or found["run_status"] not in ("running", "completed")
    return _reply(session, found)._replace(exit_code=FAILED if failed else 0)


def _start_worker(session: Session, args: argparse.Namespace) -> None:
    """Returns once the worker is driving the session, or has ended."""
    import subprocess

    from council.base import guardian

    script = Path(resources.DATA).parent.with_name("codex_council.py")  # Beside the package, in a wheel too.
    unspent = {name: value for name, value in options.given(args, "running").items() if name not in steering.FLAGS}
    line = [sys.executable, str(script), "run", *flags.command_line({**unspent, "session": session.path})]
    creation = 0
    if sys.platform == "win32":  # A hidden console of its own: with none at all, every seat would open a window.
        creation = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    log_path = session.path / background.LOG
    with places.writing(session.path):
        (session.path / background.ERROR).unlink(missing_ok=True)
        with open(log_path, "ab", opener=lambda name, how: os.open(name, how, 0o600)) as log:
            worker = subprocess.Popen(
                line,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={**os.environ, WORKER_VARIABLE: "1"},
                start_new_session=True,
                creationflags=creation,
            )
    deadline = time.monotonic() + PATIENCE_SECONDS
    while worker.poll() is None and not session.running:
        if time.monotonic() > deadline:
            guardian.end_group(worker.pid)
            raise CouncilError("The background run did not start in time.", f"See {log_path}.", FAILED)
        time.sleep(TICK / 5)
    if worker.returncode not in (None, 0, FAILED):  # 1 is also a pause, which the envelope explains.
        session.reload()
        raise CouncilError(background.error(session) or "The background run failed.", f"See {log_path}.", FAILED)


def _work(session: Session, args: argparse.Namespace) -> Reply:
    from council.cli import running, steps
    from council.engine import runner

    thread_id = os.environ.get("CODEX_THREAD_ID") or session.plan.request.thread_id
    with files.lock(background.lock(session), wait=0.5):
        try:
            running.drive(session, args)
            return steps.closed(session, runner.finalize(session, via="terminal"), args)
        except KeyboardInterrupt:
            thread_id = ""  # Whoever stopped it knows, and a notice would cost the thread a turn.
            raise
        except Exception as error:
            background.note_error(session, str(error))
            raise
        finally:
            if thread_id:
                background.notify(session, thread_id)


def _reply(session: Session, found: Json) -> Reply:
    def say(key: str, /, **values: object) -> str:
        return resources.say(session.plan.language, f"background.{key}", **values)

    seats, delivery = found["seats"], found["delivery"]
    rows = [(one["seat"], say(f"seat.{one['status']}"), one["model"], one["thread_id"] or "") for one in seats]
    results = ("workflow", "verifier_status", "final_state", "outcome", "confidence")
    lines = [
        say(found["run_status"], id=session.id),
        ", ".join(f"{key}: {found[key]}" for key in results if found[key]),
        found["summary"],
        columns(rows, "  "),
        *(f"{one['seat']}: {one['problem']}" for one in seats if one["problem"]),
        found["error"],
        say("threads") if session.plan.request.keep_threads and found["completed"] else "",
        "" if delivery["status"] == "none" else say(f"delivery.{delivery['status']}", **delivery),
        found["log_path"] and say("log", path=found["log_path"]),
        found["next_step"],
    ]
    return Reply(found, "\n".join(filter(None, lines)))
