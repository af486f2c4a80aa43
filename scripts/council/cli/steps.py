"""`next`: a session, one step at a time."""

from __future__ import annotations

import argparse

from council.backends import subagents
from council.cli import Reply, options
from council.engine import runner, steering
from council.engine.sessions import Session


def next_flags(parser: argparse.ArgumentParser) -> None:
    options.add_session(parser)
    options.add_flags(parser, *steering.FLAGS)


def next_(args: argparse.Namespace) -> Reply:
    session = options.open_session(args)
    steering.steer(session, vars(args))
    return waiting(session)


def waiting(session: Session, taken: set[str] | None = None, **more: object) -> Reply:
    step = runner.advance(session)
    jobs = [subagents.describe(session, job, taken) for job in step.jobs]
    lines = [f"{job['seat']} ({job['kind']}): {job['prompt_file']}" for job in jobs]
    text = "\n".join(lines) or step.reason or "Every seat has answered. Close the session with `finalize`."
    if step.news:
        text = f"{session.plan.say('progress.news', news=step.news, id=session.id)}\n{text}"
    reason = {key: value for key, value in (("reason", step.reason), ("news", step.news)) if value}
    return Reply({"session": str(session.path), **more, "state": step.state, "jobs": jobs, **reason}, text)
