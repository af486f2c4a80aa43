"""What a session concluded. Every protocol gives a Verdict, and every report reads one."""

from typing import Literal, Optional, get_args

from council.base.jsondata import Json
from council.base.records import NamedTuple
from council.model.events import Gauged, Usage
from council.model.plan import INHERIT
from council.model.proofs import Trial
from council.model.revised import RevisedFile
from council.model.terms import (
    Channel,
    Confidence,
    Coverage,
    FinalState,
    FindingStatus,
    JobStatus,
    Proof,
    RulingWord,
    SeatKind,
    Severity,
    Stance,
)

FINAL_STATES = get_args(FinalState)
CONFIDENCES = get_args(Confidence)
Objection = Literal["blocker-open", "most-reject", "seat-skipped", "unread"]


class Check(NamedTuple):
    """One seat's ruling on a blocker."""

    seat: str
    ruling: RulingWord
    reason: str


class Spot(NamedTuple):
    path: str
    line: Optional[int] = None


class Finding(NamedTuple):
    id: str
    severity: Severity
    claim: str
    quote: str = ""
    fix: str = ""
    authors: tuple[str, ...] = ()  # Seats.
    status: FindingStatus = "open"
    grounded: Optional[bool] = None  # None for a finding about something absent.
    path: Optional[str] = None
    line: Optional[int] = None  # In a diff, on the new side, unless `removed`.
    span: tuple[int, ...] = ()  # Start and end of the quote in that source's text; empty if it is not in a source.
    option: str = ""  # The option that it counts against, when the task chooses.
    checks: tuple[Check, ...] = ()
    note: str = ""  # Why code, and not a model, gave it this status.
    duplicates: tuple["Finding", ...] = ()  # The same fault in other seats' words.
    removed: bool = False  # The change removes the quoted line, and `line` is its old number.
    ambiguous: bool = False  # The quote is in several places and the seat did not say which; `line` is the first.
    places: tuple[Spot, ...] = ()  # Every place that it may mean.
    correction: bool = False  # A plain error that does not block.
    replacement: Optional[str] = None  # To stand in the place of `quote`, which is then the file's very text.
    proof: Optional[Proof] = None
    script: str = ""  # Exits 0 where the behaviour is right.
    trial: Optional[Trial] = None  # What it did in this session.
    must_pass: bool = False  # It was reproduced, now or earlier, so no seat can close it until its script passes.
    waived: bool = False  # The user closed it, and `note` has their reason.

    @property
    def editable(self) -> bool:
        """Whether it can be offered as an edit: it still stands, and has other words for one known place."""
        placed = bool(self.span) and not self.ambiguous and not self.removed
        stands = self.status == "open" or (self.status == "downgraded" and not self.option)
        return placed and stands and self.replacement not in (None, self.quote)

    @property
    def holds(self) -> bool:
        """Whether it stands in the way of an approval."""
        return self.severity == "blocker" and self.status == "open"


class Attendance(NamedTuple):
    """How one job went."""

    seat: str
    role: str
    kind: SeatKind
    status: JobStatus
    model: str  # As observed, or else as planned.
    reasoning_effort: str
    observed: bool = False
    planned_model: str = ""
    via: Literal[Channel, ""] = ""
    usage: Optional[Usage] = None
    credits: Optional[float] = None
    problem: str = ""
    reads: tuple[str, ...] = ()  # Its last attempt's calls of the repository's tools.
    provider: str = ""  # Where it is not the user's usual one.
    refused_model: str = ""  # The default that the service refused.

    @property
    def off_plan(self) -> bool:
        """Whether another model answered than the one planned. A thread's own route was only advice."""
        return self.observed and self.via != "thread" and self.planned_model not in (self.model, INHERIT)


class Opinion(NamedTuple):
    """A member's own conclusion, with the name that the reviewers did not see."""

    seat: str
    label: str
    stance: Optional[Stance]
    confidence: Optional[Confidence]
    recommendation: str


class Section(NamedTuple):
    """A protocol's own part of a report. All of it is plain text, which each format escapes."""

    title: str
    text: str = ""
    items: tuple[str, ...] = ()
    code: str = ""  # Shown verbatim, such as a diff.


class Envelope(NamedTuple):
    """What a run that no one watches adds to its status."""

    workflow: str
    verifier_status: Optional[str]  # None until the run has ended.
    deferred_items: list[Json]
    external_review_receipts: list[Json]


class Verdict(NamedTuple):
    """A protocol fills in what it judged. The runner adds `session`, `status`, `seats` and `usage`."""

    final_state: Optional[FinalState] = None
    confidence: Optional[Confidence] = None
    objections: tuple[Objection, ...] = ()  # What in the record forbids an approval.
    summary: str = ""
    overruled: bool = False  # The user set another state than the one that the summary argues for.
    findings: tuple[Finding, ...] = ()  # Open blockers first; improvements in order of weight.
    dissent: tuple[str, ...] = ()
    verification: tuple[str, ...] = ()
    next_step: str = ""
    deliverable: str = ""
    choice: str = ""
    notes: tuple[str, ...] = ()  # What code changed or wants known, shown beside the decision.
    sections: tuple[Section, ...] = ()
    opinions: tuple[Opinion, ...] = ()
    evidence: dict[str, Coverage] = {}  # noqa: RUF012 - by role.
    ranking: Optional[Json] = None  # What `score` prints, with each reviewer's totals.
    outcome: Optional[str] = None  # Its words are the message "PROTOCOL.outcome.OUTCOME".
    rounds: Optional[int] = None
    overturn: Optional[tuple[str, ...]] = None  # What would change a decision.
    envelope: Optional[Envelope] = None
    extra: Json = {}  # noqa: RUF012 - the protocol's own keys of the JSON result, which no other code reads.
    offer: Optional[Json] = None  # What `--continue` would buy, as the JSON result has it.
    deep_arguments: Optional[tuple[str, ...]] = None  # The command for a deeper look, where one is advised.
    files: dict[str, str] = {}  # noqa: RUF012 - further views in the session's folder, as path: text.
    product: str = ""  # The one of those files that the user came for.
    pooled: bool = False  # As its Protocol says. It is for pages, and not in the JSON.
    revised: Optional[RevisedFile] = None
    session: str = ""
    status: Literal["incomplete", "completed"] = "incomplete"
    paused: str = ""  # The reason, while it is.
    next_cap: int = 0  # While it is paused at the cap: one that should see it to its end.
    limits: tuple[Gauged, ...] = ()
    seats: tuple[Attendance, ...] = ()
    usage: Usage = Usage()
