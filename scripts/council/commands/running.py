"""Drives a session from a terminal, where a signal must end every seat and leave it resumable."""

from __future__ import annotations

import argparse
import signal
import sys
import threading

from council import driver, resources
from council.reports.progress import Progress
from council.store.sessions import Session


def drive(session: Session, args: argparse.Namespace) -> None:
    stop = threading.Event()
    heeded = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGBREAK") if hasattr(signal, name)]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As nohup leaves it.
        heeded.append(signal.SIGHUP)
    before = {number: signal.signal(number, lambda *_: stop.set()) for number in heeded}
    progress = Progress(sys.stderr, session.plan.language)
    progress.tell(resources.say(session.plan.language, "report.session", id=session.id))
    try:
        driver.drive(session, driver.Options(args.timeout, args.jobs, args.as_author), progress, stop)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if stop.is_set():
        resume = resources.command("run", "--session", str(session.path))
        raise KeyboardInterrupt(f"Finished answers are kept. Resume with: {resume}")
