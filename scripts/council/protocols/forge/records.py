"""What Forge's seats answer, and the prices that its plan freezes."""

from typing import Optional

from council.base.jsondata import Json
from council.base.records import NamedTuple
from council.model.answers import Raised, Ruling


class Idea(NamedTuple):
    proposal: str
    rationale: str
    constraints: tuple[str, ...]
    risks: tuple[str, ...]
    verification: tuple[str, ...]


class Synthesis(NamedTuple):
    deliverable: str
    summary: str
    set_aside: tuple[str, ...]
    verification: tuple[str, ...]
    next_step: str
    declared: str = ""  # This and `dissent` come only from a form that a person filled in.
    dissent: tuple[str, ...] = ()


class Scoring(NamedTuple):
    scores: dict[str, float]
    reason: str
    objections: list[str]
    findings: list[Raised]
    earlier: dict[str, Ruling]  # On the creator's own open blockers.


class Price(NamedTuple):
    tokens: int
    credits: Optional[float]


class Prices(NamedTuple):
    round: Price
    scoring: Price
    council: Price


class Details(NamedTuple):
    costs: Prices
    shown: Json  # Further keys of the estimate's JSON.
