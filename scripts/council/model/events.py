"""What has happened in a session. Events are written once; with the plan they are the only truth."""

from collections.abc import Iterable
from typing import Literal, Optional, TypeVar, Union, cast, get_args

from council.base.errors import CouncilError
from council.base.jsondata import Json, Record, decode
from council.base.messages import Message
from council.base.records import NamedTuple
from council.model.terms import Channel, FinalState, JobStatus


class Usage(NamedTuple):
    input_tokens: int = 0
    cached_input_tokens: int = 0  # Part of the input.
    output_tokens: int = 0  # Reasoning included.
    cache_write_input_tokens: int = 0  # Part of the input.

    @property
    def total(self) -> int:
        return self.input_tokens + self.output_tokens


def add_up(usages: Iterable[Optional[Usage]]) -> Usage:
    return Usage(*map(sum, zip(*filter(None, usages))))


class Observed(NamedTuple):
    """What was seen of an attempt, as opposed to what was planned or claimed. Empty where nothing was."""

    via: Channel = "record"
    model: str = ""
    reasoning_effort: str = ""
    usage: Optional[Usage] = None
    tools: tuple[str, ...] = ()  # Which of "repository", "search", "browser" and a subagent's "shell" were called.
    thread_id: str = ""
    reads: tuple[str, ...] = ()  # Each call of the repository's tools, such as "read app.py:1-40".
    refused_model: str = ""  # The default that the service refused, before the user's own model was asked.


class Started(NamedTuple):
    job: str
    reserved: int
    role: str = ""
    at: str = ""
    kind: Literal["start"] = "start"


class Answered(NamedTuple):
    job: str
    data: Json  # In the shape of the job's schema.
    observed: Observed = Observed()
    role: str = ""
    at: str = ""
    kind: Literal["answer"] = "answer"


class Failed(NamedTuple):
    job: str
    failure: str
    message: str
    reply: str = ""
    observed: Observed = Observed()
    role: str = ""
    at: str = ""
    kind: Literal["failure"] = "failure"


class Skipped(NamedTuple):
    job: str
    role: str = ""
    at: str = ""
    kind: Literal["skip"] = "skip"


class RouteReported(NamedTuple):
    job: str
    observed: Observed  # The model that answered, according to an execution manifest.
    role: str = ""
    at: str = ""
    kind: Literal["route"] = "route"


class Consented(NamedTuple):
    cap: int
    at: str = ""
    kind: Literal["consent"] = "consent"


class Rerouted(NamedTuple):
    routes: Json  # By role, for the jobs that are still to be answered.
    at: str = ""
    kind: Literal["reroute"] = "reroute"


class Proceeded(NamedTuple):
    pause: str
    at: str = ""
    kind: Literal["proceed"] = "proceed"


class Clocked(NamedTuple):
    seconds: float
    at: str = ""
    kind: Literal["clock"] = "clock"


class Limit(NamedTuple):
    """One of a subscription's limits."""

    minutes: int
    used: int  # Percent.


class Gauged(NamedTuple):
    """The percentage used of one limit, before and after seats were at work."""

    minutes: int
    before: int
    after: int
    at: str = ""
    kind: Literal["gauge"] = "gauge"


class Decided(NamedTuple):
    final_state: FinalState
    at: str = ""
    kind: Literal["decision"] = "decision"
    reason: str = ""


class ReviewsFilled(NamedTuple):
    document: object  # A reviews.json that a person filled in.
    labelled: bool  # Whether our labels had been handed out by then.
    at: str = ""
    kind: Literal["reviews"] = "reviews"


class Waived(NamedTuple):
    finding: str
    reason: str
    owner: str
    at: str = ""
    kind: Literal["waiver"] = "waiver"


class Asked(NamedTuple):
    """The user's question to one seat, after the verdict."""

    question: str
    finding: str  # Empty for a question about the verdict.
    answer: str  # Empty if the attempt failed, and is kept only for what it cost.
    observed: Observed = Observed()
    role: str = ""
    at: str = ""
    kind: Literal["question"] = "question"


class Reworded(NamedTuple):
    """The user's own replacement for a finding, without which `apply` could not undo it."""

    finding: str
    replacement: str
    at: str = ""
    kind: Literal["rewording"] = "rewording"


class ReceiptAdded(NamedTuple):
    data: Json  # An outside review, as it was handed in.
    at: str = ""
    kind: Literal["receipt"] = "receipt"


class PatchChecked(NamedTuple):
    patch_sha256: str
    status: str
    command: str = ""
    evidence: str = ""
    output: str = ""
    at: str = ""
    kind: Literal["check"] = "check"


class Tried(NamedTuple):
    """A script was run on the versions before and after the change, or else could not be."""

    digest: str
    trial: Optional[Json]  # The stored form of a `Trial`.
    problem: str = ""
    at: str = ""
    kind: Literal["trial"] = "trial"


class Written(NamedTuple):
    sha256: str  # Of the user's file, once it was revised.
    at: str = ""
    kind: Literal["written"] = "written"


class Notified(NamedTuple):
    thread_id: str
    message: str
    sent_at: str
    status: Literal["queued", "failed"]
    detail: str = ""
    at: str = ""
    kind: Literal["delivery"] = "delivery"


class Finalized(NamedTuple):
    at: str = ""
    kind: Literal["finalized"] = "finalized"


Ending = Union[Answered, Failed]
JobEvent = Union[Started, Ending, Skipped, RouteReported]
UserEvent = Union[Consented, Rerouted, Proceeded, Decided, ReviewsFilled, Waived, Asked, Reworded, ReceiptAdded]
Event = Union[JobEvent, UserEvent, Clocked, Gauged, PatchChecked, Tried, Written, Notified, Finalized]
ASIDES = (
    Asked,
    Reworded,
    Consented,
    Gauged,
    Rerouted,
    RouteReported,
    ReceiptAdded,
    Written,
    Notified,
)  # These leave a verdict as it is.
Kind = TypeVar("Kind", bound=Event)
_OF_JOBS = get_args(JobEvent)
_CLASSES = {kind._field_defaults["kind"]: kind for kind in get_args(Event)}


class Stored(NamedTuple):
    """Any event, as its file has it."""

    kind: str
    seat: str = ""  # The job, or the pause.
    data: Json = {}  # noqa: RUF012 - never changed in place.
    observed: Observed = Observed()
    role: str = ""
    at: str = ""


def to_stored(event: Event) -> Stored:
    own = event._asdict()
    shared = {key: own.pop(key) for key in Stored._fields if key in own}
    subject = own.pop("job", "") or own.pop("pause", "")
    return Stored(**{"seat": subject, "data": own, **shared})


def from_stored(stored: Stored) -> Event:
    if stored.kind not in _CLASSES:
        raise CouncilError(
            Message('A newer Codex Council stored a "{kind}" event.', kind=stored.kind), "Update this one to open it."
        )
    kind, values = _CLASSES[stored.kind], {**stored.data, **stored._asdict(), "job": stored.seat, "pause": stored.seat}
    return cast(Event, kind(**{key: values[key] for key in kind._fields if key in values}))


class Events:
    """A session's events in order, with the questions that protocols ask of them."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.log = tuple(events)
        self.of_jobs: list[JobEvent] = [event for event in self.log if isinstance(event, _OF_JOBS)]
        self.endings = [event for event in self.of_jobs if isinstance(event, (Answered, Failed))]
        self._last: dict[tuple[type, str], Event] = {
            (type(event), getattr(event, "job", "")): event for event in self.log
        }

    def of(self, kind: type[Kind]) -> list[Kind]:
        return [event for event in self.log if isinstance(event, kind)]

    def last(self, kind: type[Kind], job: str = "") -> Optional[Kind]:
        return cast("Optional[Kind]", self._last.get((kind, job)))

    def answer(self, job: str) -> Optional[Json]:
        event = self.last(Answered, job)
        return event.data if event else None

    def answer_as(self, kind: type[Record], job: str) -> Optional[Record]:
        answer = self.answer(job)
        return decode(kind, answer) if answer else None

    def settled(self, job: str) -> bool:
        return self.status(job) in ("answered", "skipped")

    def status(self, job: str) -> JobStatus:
        if self.last(Answered, job):
            return "answered"
        if self.last(Skipped, job):
            return "skipped"
        return "failed" if self.last(Failed, job) else "waiting"

    def lifted(self, pause: str) -> int:
        """How often the user has gone on from that pause."""
        return sum(event.pause == pause for event in self.of(Proceeded))

    @property
    def finalized(self) -> bool:
        """Whether the session was closed, and nothing that could change its verdict has happened since."""
        weighed = (event for event in reversed(self.log) if not isinstance(event, ASIDES))
        return isinstance(next(weighed, None), Finalized)

    @property
    def usage(self) -> Usage:
        """Measured use, failed attempts included."""
        return add_up(event.observed.usage for event in self.log if isinstance(event, (Answered, Failed, Asked)))

    @property
    def spent(self) -> int:
        """What counts against the cap: measured use, and the reservation of each attempt that reported none."""
        reserved: dict[str, int] = {}
        unreported = 0
        for event in self.of_jobs:
            if isinstance(event, Started):
                unreported += reserved.pop(event.job, 0)
                reserved[event.job] = event.reserved
            elif not isinstance(event, Skipped) and event.observed.usage is not None:
                reserved.pop(event.job, None)
        return self.usage.total + unreported + sum(reserved.values())
