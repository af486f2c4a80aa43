"""Drives a session from a terminal, where a signal must end every seat and leave it resumable."""

from __future__ import annotations

import argparse
import sys

from council import driver, resources
from council.commands import signals
from council.reports.progress import Progress
from council.store.sessions import Session


def drive(session: Session, args: argparse.Namespace) -> None:
    progress = Progress(sys.stderr, session.plan.language)
    progress.tell(resources.say(session.plan.language, "report.session", id=session.id))
    with signals.held() as stop:
        driver.drive(session, driver.Options(args.timeout, args.jobs, args.as_author), progress, stop)
    if stop.is_set():
        resume = resources.command("run", "--session", str(session.path))
        raise KeyboardInterrupt(f"Finished answers are kept. Resume with: {resume}")
