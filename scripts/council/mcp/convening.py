"""`run` and `record`: the two tools that move a session on."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from council.backends.codex import providers
from council.backends.codex.exec import Host
from council.backends.subagents import collecting
from council.base import codex, jsondata
from council.base.errors import FAILED, CouncilError
from council.base.jsondata import Json
from council.base.mcp_calls import TURN, Call
from council.base.messages import Message
from council.engine import runner, scheduler, steering
from council.engine.sessions import Session
from council.mcp import consent, reporting, results
from council.mcp.wording import advice
from council.model.events import Consented, Observed
from council.reports.progress import Progress

_turns: dict[str, threading.Lock] = {}


def run(call: Call) -> Json:
    codex.refuse_nesting()
    session = _consented(call)
    with _turn(session, call):
        steering.steer(session, call.arguments)
        _drive(session, call)
        return _outcome(session, call)


def _consented(call: Call) -> Session:
    given = call.arguments
    if ("accept" in given) == ("session" in given):
        raise CouncilError("run takes either accept or session.", "estimate gives accept; session resumes a run.")
    if "accept" in given:
        if "max_tokens" in given or given.get("continue"):
            hint = "Give them with session, to resume. For another cap from the start, give max_tokens to estimate."
            raise CouncilError("max_tokens and continue cannot go with accept, which fixes the cost.", hint)
        return consent.accepted(call)
    session = reporting.open_session(call, given["session"])
    if not session.events.last(Consented):
        hint = "Call estimate, and pass its accept to run once the user agrees."
        raise CouncilError(f"Nobody has accepted the cost of session {session.id}.", hint, FAILED)
    return session


def record(call: Call) -> Json:
    """Codex asks the user nothing before this tool, so it starts seats only in a session that `run` began."""
    given = call.arguments
    session = reporting.open_session(call, given["session"])
    if [key for key in ("seat", "answer") if key in given] != ([] if given.get("from_codex") else ["seat", "answer"]):
        raise CouncilError("It is unclear what to record.", "Give seat and answer, or else from_codex: true.")
    with _turn(session, call):
        if given.get("from_codex"):
            _record_subagents(session, call)
        else:
            _record_own(session, call)
        if session.plan.request.via == "tools":
            _drive(session, call)
        return _outcome(session, call)


def _record_own(session: Session, call: Call) -> None:
    seat, answer = call.arguments["seat"].strip().lower(), call.arguments["answer"]
    if session.events.settled(seat):
        raise CouncilError(f"{seat} is already {session.events.status(seat)}.", "run({session}) goes on from there.")
    if any(job.id == seat and not scheduler.left_to_thread(session, job) for job in runner.step(session).jobs):
        hint = "run({session}) asks it; add skip to go on without it."
        raise CouncilError(f"{seat} is an independent seat, so this thread cannot answer for it.", hint)
    seen = Observed("thread", call.told(TURN, "model"), call.told(TURN, "reasoning_effort"), thread_id=call.thread_id)
    runner.record(session, seat, answer if isinstance(answer, str) else jsondata.dumps(answer), seen)


def _record_subagents(session: Session, call: Call) -> None:
    if not call.thread_id:
        raise CouncilError("Only a Codex thread has subagents with logs.", "Give seat and answer instead.")
    recorded, pending, _ = collecting.collect(session, call.thread_id, partial(runner.take, session))
    if recorded:
        return
    cause = " ".join(["No subagent of this thread has a new, usable answer.", *(one.problem for one in pending)])
    steps = [advice(f"subagent.{one.action}").format(**one._asdict()) for one in pending] or [advice("subagent.none")]
    raise CouncilError(cause.strip(), " ".join(steps), FAILED)


@contextmanager
def _turn(session: Session, call: Call) -> Iterator[None]:
    """A repeated call waits for the one before it, which may still be ending its seats."""
    lock = _turns.setdefault(str(session.path), threading.Lock())
    while not lock.acquire(timeout=scheduler.TICK):
        _heed_stop(session, call)
    try:
        session.reload()
        yield
    finally:
        lock.release()


def _drive(session: Session, call: Call) -> None:
    providers.check_resume(session.plan.request.thread_id, call.thread_id)
    options = scheduler.Options(in_thread=True)
    options = options._replace(timeout=call.arguments.get("timeout", options.timeout))
    try:
        scheduler.drive(session, Host, options, Progress(None, session.plan.language), call.stop)
    except CouncilError as error:
        raise CouncilError(
            error.cause, Message("{hint} {resume}", hint=error.hint, resume=_resume(session)), error.exit_code
        ) from None
    if not all(scheduler.left_to_thread(session, job) for job in runner.step(session).jobs):
        _heed_stop(session, call)


def _heed_stop(session: Session, call: Call) -> None:
    if call.stop.is_set():
        raise CouncilError("The run was stopped.", _resume(session), FAILED)


def _resume(session: Session) -> str:
    return f'Finished answers are kept, and run({{session: "{session.id}"}}) resumes.'


def _outcome(session: Session, call: Call) -> Json:
    step = runner.advance(session, "tools")
    own = [job for job in step.jobs if scheduler.left_to_thread(session, job)]
    if own:
        return results.jobs(session, own, step.news)
    return results.verdict(session, steering.close(session, call.shadow, "tools"))
