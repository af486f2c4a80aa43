"""Drives a session from a terminal, where a signal must end every seat and leave it resumable."""

from __future__ import annotations

import argparse
import os
import sys

from council.backends.codex import providers
from council.backends.codex.exec import Host
from council.base import resources
from council.base.messages import Message
from council.cli import signals, start
from council.engine import allowance, gauging, runner, scheduler
from council.engine.sessions import Session
from council.model.terms import Door
from council.reports.progress import Progress


def drive(session: Session, args: argparse.Namespace, gauge: gauging.Gauge) -> None:
    providers.check_resume(session.plan.request.thread_id, os.environ.get("CODEX_THREAD_ID", ""))
    progress = Progress(sys.stderr, session.plan.language)
    progress.tell(session.plan.say("report.session", id=session.id))
    usual = scheduler.Options()
    options = scheduler.Options(args.timeout or usual.timeout, args.jobs or usual.jobs, bool(args.as_author))
    while True:
        with signals.held() as stop, gauging.measured(session, gauge):
            scheduler.drive(session, Host, options, progress, stop)
        if stop.is_set():
            resume = resources.command("run", "--session", str(session.path))
            raise KeyboardInterrupt(Message("Finished answers are kept. Resume with: {resume}", resume=resume))
        if not _raises_cap(session, "tools" if args.as_author else "terminal"):
            return


def _raises_cap(session: Session, via: Door) -> bool:
    """At a pause at the cap, asks whoever is at the keyboard."""
    if not (start.at_keyboard() and runner.at_cap(session, via)):
        return False
    plan, events, cap = session.plan, session.events, runner.next_cap(session, via)
    needs = round(allowance.overrun(plan, events) * allowance.metered(runner.remaining(session, via)))
    figures = {"spent": events.spent, "old": runner.cap(session), "needs": needs, "cap": cap}
    if agreed := start.agrees(plan.say("caps.ask", **figures)):
        runner.consent(session, cap)
    return agreed
