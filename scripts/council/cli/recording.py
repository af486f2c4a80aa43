"""`record`: an answer from a file, or the subagents' answers from Codex's logs."""

from __future__ import annotations

import argparse
import os
from functools import partial

from council.base.errors import CouncilError
from council.cli import Reply, options, read_input, steps
from council.engine import runner
from council.engine.sessions import Session
from council.model.events import Observed

PENDING = {
    "wait": "Wait for {seat}: its subagent {target} has not finished.",
    "ask": "Ask {seat} again, through its subagent {target}. {problem}",
    "spawn": "Spawn {seat} again. {problem}",
}


def record_flags(parser: argparse.ArgumentParser) -> None:
    options.add_session(parser)
    parser.add_argument("--seat", help="whose answer it is")
    parser.add_argument("--file", help="the answer, as JSON; - for standard input")
    parser.add_argument("--from-codex", action="store_true", help="take the subagents' answers from Codex's logs")


def record(args: argparse.Namespace) -> Reply:
    if args.from_codex and (args.seat or args.file):
        raise CouncilError("--from-codex finds the seats and their answers itself.", "Leave --seat and --file out.")
    if not (args.from_codex or (args.seat and args.file)):
        raise CouncilError("There is no answer to record.", "Give --seat and --file, or --from-codex.")
    session = options.open_session(args)
    if args.from_codex:
        return _record_subagents(session)
    seen = Observed("record")
    if thread_id := os.environ.get("CODEX_THREAD_ID"):
        from council.backends.subagents import collecting

        seen = collecting.observe_caller(session, args.seat, thread_id)
    runner.record(session, args.seat, read_input(args.file), seen)
    runner.refresh(session)
    return steps.waiting(session, recorded=[args.seat])


def _record_subagents(session: Session) -> Reply:
    thread_id = os.environ.get("CODEX_THREAD_ID") or session.plan.request.thread_id
    if not thread_id:
        hint = "Run this in the thread that spawned the subagents, or set CODEX_THREAD_ID to its id."
        raise CouncilError("No Codex thread is known for this session.", hint)
    from council.backends.subagents import collecting

    found = collecting.collect(session, thread_id, partial(runner.take, session))
    runner.refresh(session)
    reply = steps.waiting(session, found.taken, recorded=found.recorded, pending=found.pending)
    nothing = f"Codex's logs hold no new answer from the subagents of thread {thread_id}."
    lines = [f"Recorded: {', '.join(found.recorded)}." if found.recorded else nothing]
    lines += [PENDING[seat.action].format(**seat._asdict()) for seat in found.pending]
    return reply._replace(text="\n".join([*lines, reply.text]))
