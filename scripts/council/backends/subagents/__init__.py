"""A thread's own subagents answer the jobs. This tells the thread what to spawn, and `collecting` reads the answers."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Protocol

from council.backends import Overhead, prompt_files
from council.base import resources
from council.base.jsondata import Json
from council.model.events import Ending, Events
from council.model.plan import Job, Plan


class Session(Protocol):
    """The thread starts its subagents itself, so this back end is not asked: it reads a session and brings attempts."""

    path: Path
    plan: Plan
    events: Events

    def reload(self) -> None: ...

    def waiting(self) -> tuple[Job, ...]: ...


def overhead() -> Overhead:
    """One request opens the prompt's file, and one answers."""
    tokens = resources.table("budgets")["child_tokens"]
    return Overhead(each_request=tokens, once=tokens)


def task_name(session: Session, job_id: str) -> str:
    """Codex wants lower case, digits and underscores. The id's random end keeps a thread's sessions apart."""
    return re.sub(r"[^a-z0-9]", "_", f"{job_id}_{session.path.name[-6:]}".lower())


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
    number = 1 + len({event.observed.thread_id for event in attempts(session) if event.job == job.id})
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


def attempts(session: Session) -> list[Ending]:
    return [event for event in session.events.endings if event.observed.via == "native"]
