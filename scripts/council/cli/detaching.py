"""`run --background`: a worker process drives the session."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

from council.base import codex, files, guardian, places, resources
from council.base.errors import FAILED, CouncilError
from council.base.language import translated
from council.base.messages import Message
from council.cli import Reply, closing, options, running
from council.cli.background import PATIENCE_SECONDS, TICK, status_reply
from council.engine import background, flags, steering
from council.engine.gauging import Gauge
from council.engine.sessions import Session
from council.engine.status import envelope

WORKER_VARIABLE = "CODEX_COUNCIL_DETACHED"


def detach(session: Session, args: argparse.Namespace, gauge: Gauge) -> Reply:
    """Runs twice: in the user's process, which starts the worker and leaves, and then in the worker."""
    if os.environ.pop(WORKER_VARIABLE, ""):
        return _work(session, args, gauge)
    if background.is_running(session):
        raise CouncilError(
            Message("Session {id} is already running.", id=session.id), "See `status`, or use `cancel`.", FAILED
        )
    codex.require()
    _start_worker(session, args)
    found = envelope(session)
    failed = found["error"] or found["run_status"] not in ("running", "completed")
    return status_reply(session, found)._replace(exit_code=FAILED if failed else 0)


def _start_worker(session: Session, args: argparse.Namespace) -> None:
    """Returns once the worker is driving the session, or has ended."""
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
            raise CouncilError(
                "The background run did not start in time.", Message("See {log_path}.", log_path=log_path), FAILED
            )
        time.sleep(TICK / 5)
    if worker.returncode not in (None, 0, FAILED):  # 1 is also a pause, which the envelope explains.
        session.reload()
        raise CouncilError(
            background.error(session) or "The background run failed.",
            Message("See {log_path}.", log_path=log_path),
            FAILED,
        )


def _work(session: Session, args: argparse.Namespace, gauge: Gauge) -> Reply:
    thread_id = os.environ.get("CODEX_THREAD_ID") or session.plan.request.thread_id
    with files.lock(background.lock(session), wait=0.5):
        try:
            running.drive(session, args, gauge)
            return closing.close(session, args, "terminal")
        except KeyboardInterrupt:
            thread_id = ""  # Whoever stopped it knows, and a notice would cost the thread a turn.
            raise
        except Exception as error:
            background.note_error(session, translated(session.plan.language, str(error)))
            raise
        finally:
            if thread_id:
                background.notify(session, thread_id)
