"""`next`, `record` and `finalize`: a session, one step at a time."""

from __future__ import annotations

import argparse
import os
from functools import partial

from council.backends import subagents
from council.backends.subagents import collecting
from council.base.errors import FAILED, CouncilError
from council.base.resources import say
from council.cli import Reply, add_gate, add_session, options, read_input, read_json_input, results
from council.engine import runner, steering
from council.engine.sessions import Session
from council.model.events import Written
from council.model.verdict import FINAL_STATES, Verdict

PENDING = {
    "wait": "Wait for {seat}: its subagent {target} has not finished.",
    "ask": "Ask {seat} again, through its subagent {target}. {problem}",
    "spawn": "Spawn {seat} again. {problem}",
}


def closed(session: Session, verdict: Verdict, args: argparse.Namespace) -> Reply:
    if args.write:
        from council.engine import revised

        verdict = revised.write(session, verdict)
    runner.shadow_if_asked(session, verdict, args.shadow)
    reply = results.reply(session, verdict, args)
    if args.write and not session.events.last(Written):
        return reply._replace(exit_code=reply.exit_code or FAILED)
    return reply


def next_flags(parser: argparse.ArgumentParser) -> None:
    add_session(parser)
    options.add_flags(parser, *steering.FLAGS)


def next_(args: argparse.Namespace) -> Reply:
    session = results.open_session(args)
    steering.steer(session, vars(args))
    return _waiting(session)


def _waiting(session: Session, taken: set[str] | None = None, **more: object) -> Reply:
    step = runner.advance(session)
    jobs = [subagents.describe(session, job, taken) for job in step.jobs]
    lines = [f"{job['seat']} ({job['kind']}): {job['prompt_file']}" for job in jobs]
    text = "\n".join(lines) or step.reason or "Every seat has answered. Close the session with `finalize`."
    if step.news:
        text = f"{say(session.plan.language, 'progress.news', news=step.news, id=session.id)}\n{text}"
    reason = {key: value for key, value in (("reason", step.reason), ("news", step.news)) if value}
    return Reply({"session": str(session.path), **more, "state": step.state, "jobs": jobs, **reason}, text)


def record_flags(parser: argparse.ArgumentParser) -> None:
    add_session(parser)
    parser.add_argument("--seat", help="whose answer it is")
    parser.add_argument("--file", help="the answer, as JSON; - for standard input")
    parser.add_argument("--from-codex", action="store_true", help="take the subagents' answers from Codex's logs")


def record(args: argparse.Namespace) -> Reply:
    if args.from_codex and (args.seat or args.file):
        raise CouncilError("--from-codex finds the seats and their answers itself.", "Leave --seat and --file out.")
    if not (args.from_codex or (args.seat and args.file)):
        raise CouncilError("There is no answer to record.", "Give --seat and --file, or --from-codex.")
    session = results.open_session(args)
    if args.from_codex:
        return _record_subagents(session)
    seen = collecting.observe_caller(session, args.seat, os.environ.get("CODEX_THREAD_ID", ""))
    runner.record(session, args.seat, read_input(args.file), seen)
    runner.refresh(session)
    return _waiting(session, recorded=[args.seat])


def _record_subagents(session: Session) -> Reply:
    thread_id = os.environ.get("CODEX_THREAD_ID") or session.plan.request.thread_id
    if not thread_id:
        hint = "Run this in the thread that spawned the subagents, or set CODEX_THREAD_ID to its id."
        raise CouncilError("No Codex thread is known for this session.", hint)
    found = collecting.collect(session, thread_id, partial(runner.take, session))
    runner.refresh(session)
    reply = _waiting(session, found.taken, recorded=found.recorded, pending=found.pending)
    nothing = f"Codex's logs hold no new answer from the subagents of thread {thread_id}."
    lines = [f"Recorded: {', '.join(found.recorded)}." if found.recorded else nothing]
    lines += [PENDING[seat.action].format(**seat._asdict()) for seat in found.pending]
    return reply._replace(text="\n".join([*lines, reply.text]))


def finalize_flags(parser: argparse.ArgumentParser) -> None:
    add_session(parser)
    parser.add_argument("--final-state", choices=FINAL_STATES, type=str.lower, help="your own decision, on record")
    parser.add_argument("--execution-manifest", metavar="FILE", help="the models that really answered")
    add_gate(parser)
    options.add_flags(parser, "write")


def finalize(args: argparse.Namespace) -> Reply:
    session = results.open_session(args)
    manifest = read_json_input(args.execution_manifest) if args.execution_manifest else None
    return closed(session, runner.finalize(session, args.final_state, manifest), args)
