"""The answer of each kind of seat. A form that a person filled in may leave out what has a default."""

from typing import NamedTuple, Optional

from council.model.answers import Raised, Ruling
from council.model.terms import Confidence, Coverage, FinalState, Stance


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


class Details(NamedTuple):
    notes: tuple[str, ...] = ()  # Shown beside the verdict.
