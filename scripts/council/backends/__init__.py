"""What a back end is, and the registry through which the engine asks what one costs.

Each is imported only when it is needed, since most commands need none.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, Optional, Protocol

from council.base.records import NamedTuple
from council.model.events import Observed
from council.model.plan import Job, Seat
from council.model.request import Request
from council.model.terms import Door

if TYPE_CHECKING:
    from council.settings.codex_config import Provider

Failure = Literal[
    "", "invalid", "unread", "rate-limit", "transient", "timeout", "auth", "quota", "context", "rejected", "stopped",
    "forked", "superseded", "model", "policy", "incomplete",
]  # fmt: skip


class Attempt(NamedTuple):
    """What every back end delivers: one try at one job."""

    reply: str
    observed: Observed
    failure: Failure = ""
    message: str = ""  # The cause and the remedy.


class Backend(Protocol):
    """What the scheduler is handed. `ask` and `stop` may be called from any thread."""

    def ask(self, job: Job, prompt: str, timeout: float) -> Attempt: ...

    def stop(self) -> None:
        """Ends the attempts that are under way."""

    def pause_before_retry(self, job: Job, failure: Failure, times: int) -> Optional[float]:
        """The seconds to wait once a job has failed that many times in that way, or None to give it up."""

    def has_room(self, job: Job, running: Sequence[Job]) -> bool: ...


class Overhead(NamedTuple):
    """The tokens that a back end adds to a job."""

    each_request: int
    once: int = 0


def overhead(via: Door, seat: Seat) -> Overhead:
    if via == "native":
        from council.backends import subagents

        return subagents.overhead()
    from council.backends.codex.overhead import overhead_tokens

    return Overhead(overhead_tokens(seat))


def usual_provider(request: Request) -> "Provider":
    """Who receives the material, for every seat whose route names no other."""
    from council.backends.codex import providers

    return providers.of_request(request)


def arrival(thread_id: str, message: str, sent_at: str) -> str:
    """When a thread received that message, if it has."""
    from council.backends.codex import logs

    return logs.arrival(thread_id, message, sent_at)


def prompt_files(job: Job) -> tuple[str, str]:
    """Where a session keeps a job's prompt and schema, for whoever answers from files."""
    return f"prompts/{job.id}.md", f"prompts/{job.id}.schema.json"
