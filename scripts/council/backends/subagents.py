"""The native way: a thread's own subagents answer the jobs, and their answers are taken from Codex's logs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from council.backends import Attempt, Failure, Overhead, prompt_files
from council.backends.codex import logs, outcome, turns
from council.backends.seat_tools import scope
from council.base import files, places, resources
from council.base.jsondata import Json
from council.model.events import Answered, Ending, Events, Failed, Observed, Skipped
from council.model.plan import Job, Plan

PROMPT_PATH = r"(\d{8}-\d{6}-\w{9})[/\\]+prompts[/\\]+([\w.-]{1,200}?)\.md"
FORKED = "It was given this thread's history, so its opinion is not independent."


class Session(Protocol):
    """The thread starts its subagents itself, so this back end is not asked: it reads a session and brings attempts."""

    path: Path
    plan: Plan
    events: Events

    def reload(self) -> None: ...

    def waiting(self) -> tuple[Job, ...]: ...


class Child(NamedTuple):
    seat: str
    log: logs.Log
    turns: list[turns.Turn]


class Pending(NamedTuple):
    """A seat that has a subagent and still no answer."""

    seat: str
    action: Literal["wait", "ask", "spawn"]  # Wait for that subagent, ask it again with `message`, or spawn another.
    target: str  # The subagent, as Codex's tools name it.
    problem: str = ""
    message: str = ""


class Collected(NamedTuple):
    recorded: list[str]
    pending: list[Pending]
    taken: set[str]  # Task names that the thread has used, which Codex will not accept again.


def overhead() -> Overhead:
    """One request opens the prompt's file, and one answers."""
    tokens = resources.table("budgets")["child_tokens"]
    return Overhead(each_request=tokens, once=tokens)


def task_name(session: Session, seat: str) -> str:
    """Codex wants lower case, digits and underscores. The id's random end keeps a thread's sessions apart."""
    return re.sub(r"[^a-z0-9]", "_", f"{seat}_{session.path.name[-6:]}".lower())


def describe(session: Session, job: Job, taken: set[str] | None = None) -> Json:
    """A job, with the arguments that spawn its subagent. Without `taken`, the recorded attempts stand in for it."""
    prompt, schema = prompt_files(job)
    entry = {
        "seat": job.id,
        "kind": job.seat.kind,
        "prompt_file": str(session.path / prompt),
        "schema_file": str(session.path / schema),
        "spawn_override": None if job.for_caller else job.seat.route.spawn_override,
        **({"advised_route": job.seat.route.spawn_override} if job.for_caller else {}),
        **({"tools": job.seat.tools} if job.seat.tools else {}),
        **({"images": job.images} if job.images else {}),
    }
    if job.for_caller:
        return {**entry, "task_name": None}
    first = task_name(session, job.id)
    number = 1 + len({event.observed.thread_id for event in _attempts(session) if event.job == job.id})
    while (name := f"{first}_{number}" if number > 1 else first) in (taken or ()):
        number += 1
    return {**entry, "task_name": name, "message": _message(session, job)}


def _message(session: Session, job: Job) -> str:
    lines = resources.table("native")
    extras = [lines["images"].format(images=", ".join(job.images))] if job.images else []
    request = session.plan.request
    # A plan that was made for our own tools promised masking, which a subagent's shell would not keep.
    tools = [tool for tool in job.seat.tools if tool != "shell" or request.via == "native"]
    extras += [lines[tool].format(root=request.root) for tool in tools or ("no-tools",)]
    return resources.prompt(
        "native-seat",
        prompt_file=session.path / prompt_files(job)[0],
        lines=job.prompt().count("\n"),
        extras="".join(f" {line}" for line in extras),
    )


def observe_caller(session: Session, seat: str, thread_id: str) -> Observed:
    """Where a thread records a job of its own, its log says which model it is. Its use is not the job's alone."""
    # With no native answer, the thread may have retyped the others', and the report must not call it blind.
    if not thread_id or not any(event.kind == "answer" for event in _attempts(session)):
        return Observed("record")
    own = any(job.for_caller and job.id == seat.strip().lower() for job in session.waiting())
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
            child.seat
            for child in children
            if any(not take(child.seat, role_of[child.seat], new).failure for new in _new_attempts(session, child))
        ]
    latest = {child.seat: child for child in children if not session.events.settled(child.seat)}
    pending = [_pending(session, child) for child in latest.values()]
    return Collected(recorded, pending, {log.task_name for log in spawned})


def _created(session: Session) -> float:
    """Less a minute, since some file systems keep coarse times."""
    from datetime import datetime

    stamp = session.plan.created_at
    return datetime.fromisoformat(stamp.replace("Z", "+00:00")).timestamp() - 60 if stamp else 0


def _child(session: Session, log: logs.Log, seats: list[str]) -> Child | None:
    """A subagent holds one seat: that of the prompt it was sent, else of its name, else of the prompt it opened."""
    history = turns.read(log, session.plan.request.browser_server)
    named = [seat for seat in seats if re.fullmatch(rf"{task_name(session, seat)}(_\w+)?", log.task_name)]
    claims = _prompts(history[0].asked) or {(session.path.name, seat) for seat in named}
    claims = claims or _prompts("\n".join(history[0].commands))
    if len(claims) != 1:
        return None
    session_id, seat = min(claims)
    if session_id != session.path.name or seat not in seats:
        return None
    reused = next((number for number, turn in enumerate(history) if _prompts(turn.asked) - claims), None)
    return Child(seat, log, history[:reused])


def _prompts(text: str) -> set[tuple[str, str]]:
    return set(re.findall(PROMPT_PATH, text))


def _attempts(session: Session) -> list[Ending]:
    return [event for event in session.events.endings if event.observed.via == "native"]


def _new_attempts(session: Session, child: Child) -> Iterator[Attempt]:
    counted = sum(event.observed.thread_id == child.log.id for event in _attempts(session))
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
    reads = any(job.id == child.seat and job.seat.reads for job in session.waiting())
    commands = [command for turn in child.turns[:number] for command in turn.worked]
    if reads and scope.must_read(session.plan) and all(map(_prompts, commands)):
        return "unread", scope.UNREAD
    return None


def _pending(session: Session, child: Child) -> Pending:
    """A reply of the wrong shape gets one repair, which costs less than a new subagent."""
    target = child.log.task_name or child.log.id
    if not child.turns[-1].ended:
        return Pending(child.seat, "wait", target)
    failure = [event for event in session.events.of(Failed) if event.observed.thread_id == child.log.id][-1]
    if failure.failure == "invalid" and len(child.turns) == 1:
        repair = resources.prompt("repair", problem=failure.message)
        return Pending(child.seat, "ask", target, failure.message, repair)
    return Pending(child.seat, "spawn", target, failure.message)
