"""What a workflow's workers answer, and what an outside review says."""

from typing import Literal

from council.base.records import NamedTuple

Status = Literal["pass", "advisory", "needs-waiver", "blocked"]
End = Literal["", "done", "escalated", "deferred"]  # Empty while an item is being worked on.


class Response(NamedTuple):
    reason: str
    action: Literal["applied", "declined"]


class Writing(NamedTuple):
    """The answer of a worker who writes a text. Each shape of phase asks only for its own fields."""

    report: str = ""
    coverage: str = ""
    candidate: str = ""
    deliverable: str = ""
    responses: dict[str, Response] = {}  # noqa: RUF012 - never changed in place. By finding.


class ItemResult(NamedTuple):
    result: str
    reason: str
    end: End


class Judgement(NamedTuple):
    reason: str
    better: Literal["first", "second", "neither"]


class Conclusion(NamedTuple):
    """The verifier's answer, apart from its findings and rulings."""

    status: Status
    summary: str = ""
    verification: tuple[str, ...] = ()
    next_step: str = ""


class Point(NamedTuple):
    claim: str
    disposition: Literal["open", "accepted", "rejected"] = "open"
    reason: str = ""


class Receipt(NamedTuple):
    source: str
    verdict: str
    findings: tuple[Point, ...]
    goal_delta: str = ""
