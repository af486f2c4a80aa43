"""What has happened in a session. Events are written once; with the plan they are the only truth."""

from collections.abc import Iterable
from typing import NamedTuple, Optional

from council.base.jsondata import Json

# The kinds of event that leave a verdict as it is.
ASIDES = ("consent", "route", "receipt", "written", "delivery")


class Usage(NamedTuple):
    input_tokens: int = 0
    cached_input_tokens: int = 0  # Part of the input.
    output_tokens: int = 0  # Reasoning included.

    @property
    def total(self) -> int:
        return self.input_tokens + self.output_tokens


def add_up(usages: Iterable[Optional[Usage]]) -> Usage:
    return Usage(*map(sum, zip(*filter(None, usages))))


class Observed(NamedTuple):
    """What was seen of an attempt, as opposed to what was planned or claimed. Empty where nothing was."""

    via: str = "record"  # "exec", "native", "thread", "record", "form" or "demo".
    model: str = ""
    reasoning_effort: str = ""
    usage: Optional[Usage] = None
    tools: tuple[str, ...] = ()  # Which of "repository", "search", "browser" and a subagent's "shell" were called.
    thread_id: str = ""
    reads: tuple[str, ...] = ()  # Each call of the repository's tools, such as "read app.py:1-40".


class Event(NamedTuple):
    """The engine's kinds, with their data. A protocol may add kinds of its own.

    consent   {cap}: the user accepted the estimate, or set another cap
    start     {reserved}: an attempt began
    answer    the answer itself
    failure   {failure, message, reply}: an attempt ended without a usable answer
    skip      the seat will not be asked
    proceed   the user lifted the pause whose gate is `seat`
    decision  {final_state}: the caller's own final state
    route     an execution manifest's word on the model that answered
    reviews   {document, labelled}: a reviews.json that a person filled in, and whether our labels were out by then
    finalized the session was closed
    """

    kind: str
    seat: str = ""
    data: Json = {}  # noqa: RUF012 - never changed in place.
    observed: Observed = Observed()
    role: str = ""
    at: str = ""


class Events:
    """A session's events in order, with the questions that protocols ask of them."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.all = tuple(events)
        self._last = {(event.kind, event.seat): event for event in self.all}

    def of(self, kind: str) -> list[Event]:
        return [event for event in self.all if event.kind == kind]

    def last(self, kind: str, seat: str = "") -> Optional[Event]:
        return self._last.get((kind, seat))

    def answer(self, seat: str) -> Optional[Json]:
        event = self.last("answer", seat)
        return event.data if event else None

    def settled(self, seat: str) -> bool:
        """Whether the seat has answered or was skipped."""
        return bool(self.last("answer", seat) or self.last("skip", seat))

    def status(self, seat: str) -> str:
        for kind, status in (("answer", "answered"), ("skip", "skipped"), ("failure", "failed")):
            if self.last(kind, seat):
                return status
        return "waiting"

    @property
    def finalized(self) -> bool:
        """Whether the session was closed, and nothing that could change its verdict has happened since."""
        weighed = (event for event in reversed(self.all) if event.kind not in ASIDES)
        return next(weighed, Event("")).kind == "finalized"

    @property
    def usage(self) -> Usage:
        """Measured use, failed attempts included."""
        return add_up(event.observed.usage for event in self.all)

    @property
    def spent(self) -> int:
        """What counts against the cap: measured use, and the reservation of each attempt that reported none."""
        reserved: dict[str, int] = {}
        unreported = 0
        for event in self.all:
            if event.kind == "start":
                unreported += reserved.pop(event.seat, 0)
                reserved[event.seat] = event.data["reserved"]
            elif event.observed.usage is not None:
                reserved.pop(event.seat, None)
        return self.usage.total + unreported + sum(reserved.values())
