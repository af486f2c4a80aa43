"""Takes the answers of a thread's subagents from Codex's logs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Literal

from council.backends import Attempt, Failure
from council.backends.codex import logs, outcome, turns
from council.backends.seat_tools import scope
from council.backends.subagents import Session, attempts, task_name
from council.base import files, places, resources
from council.base.records import NamedTuple
from council.model.events import Answered, Failed, Observed, Skipped

PROMPT_PATH = r"(\d{8}-\d{6}-\w{9})[/\\]+prompts[/\\]+([\w.-]{1,200}?)\.md"
FORKED = "It was given this thread's history, so its opinion is not independent."


class Child(NamedTuple):
    job: str
    log: logs.Log
    turns: list[turns.Turn]


class Pending(NamedTuple):
    """A job that has a subagent and still no answer."""

    seat: str
    action: Literal["wait", "ask", "spawn"]  # Wait for that subagent, ask it again with `message`, or spawn another.
    target: str  # The subagent, as Codex's tools name it.
    problem: str = ""
    message: str = ""


class Collected(NamedTuple):
    recorded: list[str]
    pending: list[Pending]
    taken: set[str]  # Task names that the thread has used, which Codex will not accept again.


def observe_caller(session: Session, job_id: str, thread_id: str) -> Observed:
    """Where a thread records a job of its own, its log says which model it is. Its use is not the job's alone."""
    # With no native answer, the thread may have retyped the others', and the report must not call it blind.
    if not thread_id or not any(event.kind == "answer" for event in attempts(session)):
        return Observed("record")
    own = any(job.for_caller and job.id == job_id.strip().lower() for job in session.waiting())
    log = logs.find(thread_id) if own else None
    return Observed("thread", *logs.current(log), thread_id=thread_id) if log else Observed("record")


def collect(session: Session, thread_id: str, take: Callable[[str, str, Attempt], Attempt]) -> Collected:
    """Each finished turn of a subagent becomes one event, so the events say how much of its log has been counted."""
    with places.writing(session.path), files.lock(session.path / ".native.lock"):
        session.reload()
        if session.events.log and session.events.log[-1].kind == "finalized":
            return Collected([], [], set())
        role_of = {event.job: event.role for event in session.events.log if isinstance(event, (Answered, Skipped))}
        role_of |= {job.id: job.seat.role for job in session.waiting() if not job.for_caller}
        spawned = [log for log in logs.index(_created(session)).values() if log.parent == thread_id]
        children = [child for log in spawned if (child := _child(session, log, list(role_of)))]
        recorded = [
            child.job
            for child in children
            if any(not take(child.job, role_of[child.job], new).failure for new in _new_attempts(session, child))
        ]
    latest = {child.job: child for child in children if not session.events.settled(child.job)}
    pending = [_pending(session, child) for child in latest.values()]
    return Collected(recorded, pending, {log.task_name for log in spawned})


def _created(session: Session) -> float:
    """Less a minute, since some file systems keep coarse times."""
    from datetime import datetime

    stamp = session.plan.created_at
    return datetime.fromisoformat(stamp.replace("Z", "+00:00")).timestamp() - 60 if stamp else 0


def _child(session: Session, log: logs.Log, jobs: list[str]) -> Child | None:
    """A subagent has one job: that of the prompt it was sent, else of its name, else of the prompt it opened."""
    history = turns.read(log, session.plan.request.browser_server)
    named = [job for job in jobs if re.fullmatch(rf"{task_name(session, job)}(_\w+)?", log.task_name)]
    claims = _prompts(history[0].asked) or {(session.path.name, job) for job in named}
    claims = claims or _prompts("\n".join(history[0].commands))
    if len(claims) != 1:
        return None
    session_id, job = min(claims)
    if session_id != session.path.name or job not in jobs:
        return None
    reused = next((number for number, turn in enumerate(history) if _prompts(turn.asked) - claims), None)
    return Child(job, log, history[:reused])


def _prompts(text: str) -> set[tuple[str, str]]:
    return set(re.findall(PROMPT_PATH, text))


def _new_attempts(session: Session, child: Child) -> Iterator[Attempt]:
    counted = sum(event.observed.thread_id == child.log.id for event in attempts(session))
    for number, turn in enumerate(child.turns[counted:], counted + 1):
        if not turn.ended:
            break
        tools = {tool for earlier in child.turns[:number] for tool in earlier.tools}  # A repair searches nothing anew.
        seen = Observed("native", turn.model, turn.effort, turn.usage, tuple(sorted(tools)), child.log.id)
        yield Attempt(turn.answer, seen, *(_failure(child, number) or _unread(session, child, number) or ()))


def _failure(child: Child, number: int) -> tuple[Failure, str] | None:
    """Why a turn is not even shown to the gate."""
    turn = child.turns[number - 1]
    if child.log.forked_from:
        return "forked", FORKED
    if not turn.answer.strip():
        said = f" {outcome.quoted(turn.complaint)}" if turn.complaint else ""
        return "stopped", f"Its subagent ended without an answer.{said}"
    if number < len(child.turns):
        return "superseded", "Its subagent was asked again."
    return None


def _unread(session: Session, child: Child, number: int) -> tuple[Failure, str] | None:
    """Its shell is not ours, so all that its log shows is whether a command worked besides opening the prompt."""
    reads = any(job.id == child.job and job.seat.reads for job in session.waiting())
    commands = [command for turn in child.turns[:number] for command in turn.worked]
    if reads and scope.must_read(session.plan) and all(map(_prompts, commands)):
        return "unread", scope.UNREAD
    return None


def _pending(session: Session, child: Child) -> Pending:
    """A reply of the wrong shape gets one repair, which costs less than a new subagent."""
    target = child.log.task_name or child.log.id
    if not child.turns[-1].ended:
        return Pending(child.job, "wait", target)
    failure = [event for event in session.events.of(Failed) if event.observed.thread_id == child.log.id][-1]
    if failure.failure == "invalid" and len(child.turns) == 1:
        repair = resources.prompt("repair", problem=failure.message)
        return Pending(child.job, "ask", target, failure.message, repair)
    return Pending(child.job, "spawn", target, failure.message)
