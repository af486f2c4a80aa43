"""Drives a session from a terminal, where a signal must end every seat and leave it resumable."""

from __future__ import annotations

import argparse
import os
import sys

from council.backends.codex import providers
from council.backends.codex.exec import Host
from council.base import resources
from council.cli import signals
from council.engine import scheduler
from council.engine.sessions import Session
from council.reports.progress import Progress


def drive(session: Session, args: argparse.Namespace) -> None:
    providers.check_resume(session.plan.request.thread_id, os.environ.get("CODEX_THREAD_ID", ""))
    progress = Progress(sys.stderr, session.plan.language)
    progress.tell(resources.say(session.plan.language, "report.session", id=session.id))
    usual = scheduler.Options()
    options = scheduler.Options(args.timeout or usual.timeout, args.jobs or usual.jobs, bool(args.as_author))
    with signals.held() as stop:
        scheduler.drive(session, Host, options, progress, stop)
    if stop.is_set():
        resume = resources.command("run", "--session", str(session.path))
        raise KeyboardInterrupt(f"Finished answers are kept. Resume with: {resume}")
