"""`run`: starts or resumes a session, and sees it to its end."""

from __future__ import annotations

import argparse
import os

from council import protocols
from council.backends.codex import readiness
from council.backends.codex.limits import Probe
from council.base import codex
from council.base.errors import CouncilError
from council.base.messages import Message
from council.cli import Reply, add_gate, browser, closing, detaching, options, running, steps
from council.cli.estimate import read_request
from council.cli.start import ask_consent
from council.engine import affording, flags, gauging, planner, requests, revised, runner, sessions, steering
from council.engine.sessions import Session
from council.model.events import Consented
from council.model.plan import Plan

RESUMING = ("session_root", "max_tokens", "model")


def run_flags(parser: argparse.ArgumentParser) -> None:
    options.add_groups(parser, *flags.REQUEST, "consent", "running")
    browser.add_open(parser)
    add_gate(parser)


def run(args: argparse.Namespace) -> Reply:
    codex.refuse_nesting()
    if args.background and args.fail_on:
        hint = "Once it has ended, `report --fail-on blocker` gives the exit code."
        raise CouncilError("--fail-on cannot go with --background, which returns before the verdict.", hint)
    if args.background and args.open:
        hint = "Once it has ended, `report --open` shows the page."
        raise CouncilError("--open cannot go with --background, which returns before the verdict.", hint)
    if not args.session and (path := planner.unfinished(requests.read(options.given(args, *flags.REQUEST)), protocols)):
        args.session, args.type, args.root = path, None, None
    with Probe(os.environ.get("CODEX_THREAD_ID", "")) as gauge:
        session = _resumed(args) if args.session else _started(args, gauge)
        steering.steer(session, vars(args))
        if args.background:
            return detaching.detach(session, args, gauge)
        running.drive(session, args, gauge)
    if args.as_author and any(job.for_caller for job in runner.step(session).jobs):
        args.session = str(session.path)
        return steps.next_(args)
    return closing.close(session, args, "terminal")


def _check_running_flags(plan: Plan, args: argparse.Namespace) -> None:
    if args.as_author and (args.background or not plan.of_kind("author")):
        raise CouncilError("--as-author is for a plan challenge, in the foreground.", "Leave it out.")
    if args.write:
        revised.target(plan)


def _started(args: argparse.Namespace, gauge: gauging.Gauge) -> Session:
    if vars(args)["continue"]:
        raise CouncilError("--continue goes on from a pause.", "Name the paused session with --session.")
    request = read_request(args, dispatching=True)
    plan = planner.make(request, protocols)
    affording.check_plan(request, plan, protocols)
    runner.check_skips(plan, steering.skipped(vars(args)))
    _check_running_flags(plan, args)
    readiness.check(plan)
    # With the yes already given, the wait for the limits is better kept for what the run took.
    ask_consent(gauging.noted(plan, gauge, 0 if args.confirm_estimate else 0.5), args, show=True)
    return runner.start(plan, protocols, consented=True)


def _resumed(args: argparse.Namespace) -> Session:
    if frozen := [name for name in options.given(args, *flags.REQUEST) if name not in RESUMING]:
        what = Message("new material") if frozen[0] == "files" else flags.named(frozen[0])
        raise CouncilError(
            Message("A session's plan is fixed, so {what} cannot go with --session.", what=what),
            "Leave one of them out.",
        )
    session = sessions.load(sessions.find(args.session, args.session_root), protocols)
    _check_running_flags(session.plan, args)
    if args.max_tokens:
        affording.check_session(session, args.max_tokens, "terminal", steering.skipped(vars(args)))
    if not session.events.last(Consented):
        readiness.check(session.plan)
        ask_consent(session.plan, args, show=True)
        runner.consent(session)
    return session
