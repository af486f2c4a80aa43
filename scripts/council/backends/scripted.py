"""Answers jobs from a script: for `demo`, and for trying the engine with no model."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from council.backends import Attempt, Failure
from council.model.plan import Job


class Scripted:
    def __init__(self, script: Callable[[Job, str], Attempt]) -> None:
        """`script` is given each job with its prompt."""
        self._script = script

    def ask(self, job: Job, prompt: str, timeout: float) -> Attempt:
        return self._script(job, prompt)

    def stop(self) -> None:
        """A script has no process to end."""

    def pause_before_retry(self, job: Job, failure: Failure, times: int) -> float | None:
        return 0 if times == 1 else None

    def has_room(self, job: Job, running: Sequence[Job]) -> bool:
        return True
