"""Who is asked about what: the id, the seat and the material of each job. Answers are stored under that id."""

from typing import Optional

from council.base import resources
from council.base.records import NamedTuple
from council.model.division import Part
from council.model.plan import Plan, Seat, Source
from council.model.terms import SeatKind
from council.protocols.council.records import Task

MEMBER_LABELS = "ABCDEF"
OTHER_LABELS = "GHJKLMNPQRS"


class Assignment(NamedTuple):
    id: str
    seat: Seat
    sources: tuple[Source, ...]
    parts: tuple[int, ...] = ()  # The numbers, from 1, of the parts that it reads closely.
    volume: Optional[Part] = None  # The long material that it reads for faults of the whole.


def assigned(plan: Plan, *kinds: SeatKind) -> list[Assignment]:
    """Each seat of these kinds has one job, but for the members who share long material."""
    division, sources, seats = plan.division, plan.material.sources, {seat.role: seat for seat in plan.of_kind(*kinds)}
    numbered = [(number, part) for number, part in enumerate(division.parts, 1) if part.owner in seats]
    work = []
    if division.long:
        # The longest jobs start first.
        for number, volume in enumerate(division.volumes, 1):
            if volume.owner in seats:
                name = f"{volume.owner}-whole" + (f"-{number}" if division.volumes[1:] else "")
                work.append(Assignment(name, seats[volume.owner], sources, volume=volume))
        work += [Assignment(part.job(number), seats[part.owner], sources, (number,)) for number, part in numbered]
    return work + [
        Assignment(role, seat, sources, tuple(number for number, part in numbered if part.owner == role))
        for role, seat in seats.items()
        if not (division.long and seat.kind == "member")
    ]


def task_of(plan: Plan) -> Task:
    tasks = resources.table("tasks")
    return Task(**tasks.get(plan.request.type, tasks["general"]))


def labels(plan: Plan) -> dict[str, str]:
    """A letter for each role, the members' drawn from the seed. A finding's id is that letter and a number."""
    members, seed, drawn = [seat.role for seat in plan.of_kind("member")], plan.seed // 1000, []
    while members:
        seed, index = divmod(seed, len(members))
        drawn.append(members.pop(index))
    others = [seat.role for seat in plan.of_kind("reviewer", "evidence", "chairman", "checker")]
    return {**dict(zip(drawn, MEMBER_LABELS)), **dict(zip(others, OTHER_LABELS))}
