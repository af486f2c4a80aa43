"""`next` and `finalize`: a session, one step at a time."""

from __future__ import annotations

import argparse

from council.backends import subagents
from council.base.errors import FAILED
from council.base.resources import say
from council.cli import Reply, add_gate, add_session, options, read_json_input, results
from council.engine import runner, steering
from council.engine.sessions import Session
from council.model.events import Written
from council.model.verdict import FINAL_STATES, Verdict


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
    return waiting(session)


def waiting(session: Session, taken: set[str] | None = None, **more: object) -> Reply:
    step = runner.advance(session)
    jobs = [subagents.describe(session, job, taken) for job in step.jobs]
    lines = [f"{job['seat']} ({job['kind']}): {job['prompt_file']}" for job in jobs]
    text = "\n".join(lines) or step.reason or "Every seat has answered. Close the session with `finalize`."
    if step.news:
        text = f"{say(session.plan.language, 'progress.news', news=step.news, id=session.id)}\n{text}"
    reason = {key: value for key, value in (("reason", step.reason), ("news", step.news)) if value}
    return Reply({"session": str(session.path), **more, "state": step.state, "jobs": jobs, **reason}, text)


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
