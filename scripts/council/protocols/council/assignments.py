"""Who is asked about what: the id, the seat and the material of each job. Answers are stored under that id."""

from __future__ import annotations

from typing import NamedTuple

from council.base import resources
from council.model.plan import Plan, Seat, Source
from council.model.terms import SeatKind
from council.protocols.council.records import Task

MEMBER_LABELS = "ABCDEF"
OTHER_LABELS = "GHJKLMNPQRS"


class Assignment(NamedTuple):
    id: str
    seat: Seat
    sources: tuple[Source, ...]


def assigned(plan: Plan, *kinds: SeatKind) -> list[Assignment]:
    """Each seat of these kinds has one job, over all of the material."""
    return [Assignment(seat.role, seat, plan.material.sources) for seat in plan.of_kind(*kinds)]


def task_of(plan: Plan) -> Task:
    tasks = resources.table("tasks")
    return Task(**tasks.get(plan.request.type, tasks["general"]))


def labels(plan: Plan) -> dict[str, str]:
    """A letter for each role, the members' drawn from the seed. A finding's id is that letter and a number."""
    members, seed, drawn = [seat.role for seat in plan.of_kind("member")], plan.seed // 1000, []
    while members:
        seed, index = divmod(seed, len(members))
        drawn.append(members.pop(index))
    others = [seat.role for seat in plan.of_kind("reviewer", "evidence", "chairman")]
    return {**dict(zip(drawn, MEMBER_LABELS)), **dict(zip(others, OTHER_LABELS))}
