"""The task, and the answer of each kind of seat. A form may leave out what has a default."""

from typing import Literal, Optional

from council.base.records import NamedTuple
from council.model.answers import Raised, Ruling
from council.model.terms import Confidence, CorrectionRuling, Coverage, FinalState, Stance


class Task(NamedTuple):
    """An entry of data/tasks.json."""

    task: str
    shape: Literal["judge", "choose", "produce"]
    domain: str = ""
    deliverable: str = ""
    deliverable_tokens: int = 400
    overturn: bool = False


class MemberAnswer(NamedTuple):
    findings: tuple[Raised, ...] = ()
    recommendation: str = ""
    verification: tuple[str, ...] = ()
    stance: Optional[Stance] = None
    confidence: Optional[Confidence] = None
    options: tuple[str, ...] = ()


class ReviewerAnswer(NamedTuple):
    checks: dict[str, Ruling]
    scores: dict[str, dict[str, float]]  # Label, then dimension.
    findings: tuple[Raised, ...] = ()
    notes: str = ""
    corrections: dict[str, CorrectionRuling] = {}  # noqa: RUF012 - never changed in place.
    apart: tuple[str, ...] = ()  # Blockers that code took for repeats, and that are not.


class Observation(NamedTuple):
    quote: str
    saw: str
    source: str
    result: str


class EvidenceAnswer(NamedTuple):
    observations: tuple[Observation, ...]
    findings: tuple[Raised, ...]
    coverage: Coverage


class ChairmanAnswer(NamedTuple):
    rulings: dict[str, Ruling] = {}  # noqa: RUF012 - never changed in place.
    findings: tuple[Raised, ...] = ()
    choice: str = ""
    summary: str = ""
    deliverable: str = ""
    overturn: Optional[tuple[str, ...]] = None
    dissent: tuple[str, ...] = ()
    verification: tuple[str, ...] = ()
    next_step: str = ""
    final_state: Optional[FinalState] = None
    confidence: Optional[Confidence] = None


class Checking(NamedTuple):
    seeks_faults: bool = False  # Earlier plans asked the checker only about the blockers that a deliverable lifts.


class Details(NamedTuple):
    notes: tuple[str, ...] = ()  # Shown beside the verdict.
