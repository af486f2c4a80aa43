"""`convene`, `run` and `record`: the tools that move a session on."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from council import protocols
from council.backends.codex import providers, readiness
from council.backends.codex.exec import Host
from council.backends.codex.limits import Probe
from council.backends.subagents import collecting
from council.base import codex, jsondata
from council.base.errors import FAILED, CouncilError
from council.base.jsondata import Json
from council.base.mcp_calls import TURN, Call
from council.base.messages import Message, fixed, joined
from council.engine import affording, gauging, runner, scheduler, sessions, steering
from council.engine.sessions import Session
from council.mcp import asking, consent, reporting, results
from council.mcp.wording import advice
from council.model.events import Consented, Observed
from council.model.plan import Plan
from council.reports.progress import Progress

_turns: dict[str, threading.Lock] = {}
RESUMING = ("session", "skip", "continue", "max_tokens", "model", "timeout")


def convene(call: Call) -> Json:
    """Codex asks the user nothing before this tool, so no seat starts except on the answer to our own question."""
    codex.refuse_nesting()
    given = call.arguments
    with Probe(call.thread_id) as gauge:
        if "session" in given:
            if fixed := [key for key in given if key not in RESUMING]:
                cause = Message("A session's plan is fixed, so `{fixed}` cannot go with `session`.", fixed=fixed[0])
                raise CouncilError(cause, "Leave one of them out.")
            return _resumed(_consented(call), call, gauge)
        if given.get("skip") or given.get("continue"):
            raise CouncilError("`skip` and `continue` are for a session that has begun.", "Give `session` too.")
        arguments = {key: value for key, value in given.items() if key not in ("skip", "continue", "timeout")}
        result = _started(call, arguments, gauge) if asking.is_possible(call) else None
        return result or consent.offer(call._replace(arguments=arguments), gauge)


def _started(call: Call, arguments: Json, gauge: gauging.Gauge) -> Json | None:
    """None if the user could not be asked after all."""
    request = consent.read_request(call, arguments)._replace(one_call=True)
    plan = consent.planned(call, request)
    if session := _unfinished(plan):
        return _resumed(session, call._replace(arguments={}), gauge)
    readiness.check(plan)
    fast = affording.close_reading(request, plan, protocols)
    shown = consent.fingerprint(plan)
    decision = asking.to_start(call, plan, fast, gauging.left(plan.language, gauge, 0.5))
    if decision in ("unasked", "cancel"):
        return {"started": False, "next": advice("cancelled")} if decision == "cancel" else None
    if consent.fingerprint(plan) != shown:
        raise CouncilError("Nothing was started: an image changed while the user was asked.", "Call again.", FAILED)
    if fast and decision == "fast":
        if session := _unfinished(fast):
            return _resumed(session, call._replace(arguments={}), gauge)
        plan = fast
    session = runner.start(plan, protocols, consented=True)
    with _turn(session, call):
        return _go_on(session, call, gauge)


def _unfinished(plan: Plan) -> Session | None:
    """After Esc a thread has no session's id, and may well repeat its call. That must not pay for anything twice."""
    with suppress(CouncilError):
        if not plan.material.images and (path := sessions.latest_in(plan.request.root, [plan.protocol])):
            session = sessions.load(path, protocols)
            old = session.plan
            same = (old.request, old.material.sources, old.seats) == (plan.request, plan.material.sources, plan.seats)
            if same and old.guidance == plan.guidance and session.waiting():
                return session
    return None


def _resumed(session: Session, call: Call, gauge: gauging.Gauge) -> Json:
    with _turn(session, call):
        if session.running:
            cause = Message("Session {id} is already running.", id=session.id)
            raise CouncilError(cause, "`status` shows how far it is.", FAILED)
        providers.check_resume(session.plan.request.thread_id, call.thread_id)
        if any(not scheduler.left_to_thread(session, job) for job in session.waiting()):
            readiness.check(session.plan)
        decision, steps, question = asking.to_go_on(call, session, call.arguments, gauge)
        if decision == "cancel":
            return {"started": False, "session": str(session.path), "next": advice("cancelled")}
        if decision == "unasked":
            run = {"session": session.id, **steps}
            return {"started": False, "cost": question, "run": run, "next": advice("ask-resume", "exec-resume")}
        steering.steer(session, steps)
        return _go_on(session, call, gauge)


def run(call: Call) -> Json:
    codex.refuse_nesting()
    session = _consented(call)
    with _turn(session, call), Probe(call.thread_id) as gauge:
        if cap := call.arguments.get("max_tokens"):
            affording.check_session(session, cap, "tools", steering.skipped(call.arguments))
        steering.steer(session, call.arguments)
        return _go_on(session, call, gauge)


def _go_on(session: Session, call: Call, gauge: gauging.Gauge) -> Json:
    """Drives the session, and at the cap asks whether to raise it."""
    while True:
        with gauging.measured(session, gauge):
            _drive(session, call)
        if not (runner.at_cap(session, "tools") and asking.is_possible(call)):
            return _outcome(session, call)
        decision, steps, _ = asking.to_go_on(call, session, {}, gauge)
        if decision != "run" or not steps:
            return {**_outcome(session, call), **({"next": advice("stays-paused")} if decision == "cancel" else {})}
        steering.steer(session, steps)


def _consented(call: Call) -> Session:
    given = call.arguments
    if ("accept" in given) == ("session" in given):
        raise CouncilError("run takes either accept or session.", "estimate gives accept; session resumes a run.")
    if "accept" in given:
        if "max_tokens" in given or "model" in given or given.get("continue"):
            hint = "Give them with session, to resume. For another cap from the start, give max_tokens to estimate."
            raise CouncilError("max_tokens, model and continue cannot go with accept, which fixes the cost.", hint)
        return consent.accepted(call)
    session = reporting.open_session(call, given["session"])
    if not session.events.last(Consented):
        hint = "Call estimate, and pass its accept to run once the user agrees."
        raise CouncilError(Message("Nobody has accepted the cost of session {id}.", id=session.id), hint, FAILED)
    return session


def record(call: Call) -> Json:
    """Codex asks the user nothing before this tool, so it starts seats only in a session that the user agreed to."""
    given = call.arguments
    session = reporting.open_session(call, given["session"])
    if [key for key in ("seat", "answer") if key in given] != ([] if given.get("from_codex") else ["seat", "answer"]):
        raise CouncilError("It is unclear what to record.", "Give seat and answer, or else from_codex: true.")
    with _turn(session, call):
        if given.get("from_codex"):
            _record_subagents(session, call)
        else:
            _record_own(session, call)
        if session.plan.request.via != "tools" or not session.waiting():
            return _outcome(session, call)
        with Probe(call.thread_id) as gauge:
            return _go_on(session, call, gauge)


def _record_own(session: Session, call: Call) -> None:
    seat, answer = call.arguments["seat"].strip().lower(), call.arguments["answer"]
    if session.events.settled(seat):
        cause = Message("{seat} is already {status}.", seat=seat, status=fixed(session.events.status(seat)))
        raise CouncilError(cause, "convene({session}) goes on.")
    if any(job.id == seat and not scheduler.left_to_thread(session, job) for job in runner.step(session).jobs):
        hint = "convene({session}) asks it; add skip to go on without it."
        cause = Message("{seat} is an independent seat, so this thread cannot answer for it.", seat=seat)
        raise CouncilError(cause, hint)
    seen = Observed("thread", call.told(TURN, "model"), call.told(TURN, "reasoning_effort"), thread_id=call.thread_id)
    runner.record(session, seat, answer if isinstance(answer, str) else jsondata.dumps(answer), seen)


def _record_subagents(session: Session, call: Call) -> None:
    if not call.thread_id:
        raise CouncilError("Only a Codex thread has subagents with logs.", "Give seat and answer instead.")
    recorded, pending, _ = collecting.collect(session, call.thread_id, partial(runner.take, session))
    if recorded:
        return
    cause = joined(
        " ", [Message("No subagent of this thread has a new, usable answer."), *(one.problem for one in pending)]
    )
    steps = [advice(f"subagent.{one.action}").format(**one._asdict()) for one in pending] or [advice("subagent.none")]
    raise CouncilError(cause, " ".join(steps), FAILED)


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
        hint = Message("{hint} {resume}", hint=error.hint, resume=_resume(session))
        raise CouncilError(error.cause, hint, error.exit_code) from None
    if not all(scheduler.left_to_thread(session, job) for job in runner.step(session).jobs):
        _heed_stop(session, call)


def _heed_stop(session: Session, call: Call) -> None:
    if call.stop.is_set():
        raise CouncilError("The run was stopped.", _resume(session), FAILED)


def _resume(session: Session) -> str:
    return Message('Finished answers are kept, and convene({{session: "{id}"}}) resumes.', id=session.id)


def _outcome(session: Session, call: Call) -> Json:
    step = runner.advance(session, "tools")
    own = [job for job in step.jobs if scheduler.left_to_thread(session, job)]
    if own:
        return results.jobs(session, own, step.news)
    return results.verdict(session, steering.close(session, call.shadow, "tools"))
