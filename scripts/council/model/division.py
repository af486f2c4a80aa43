"""How a council's material is shared out. It is frozen in the plan; a plan of format 1 has no parts."""

from typing import Literal

from council.base.records import NamedTuple

Aspect = Literal["options", "sums", "dates"]


class Stretch(NamedTuple):
    """The material from an offset in one source to an offset in the same or a later one."""

    first: int
    start: int
    last: int
    end: int
    line: int = 1  # Where it starts; in a diff, on the new side.


class Part(NamedTuple):
    """What one seat reads: a stretch of the material, or one aspect of all of a decision."""

    owner: str
    stretch: Stretch = Stretch(0, 0, -1, 0)
    tokens: int = 0
    aspect: Literal[Aspect, ""] = ""
    context: tuple[Stretch, ...] = ()  # In long material, the passages elsewhere that its owner is shown.

    def job(self, number: int) -> str:
        """The id of the job that reads it, where the material is long."""
        return f"{self.owner}-part-{number}"


class Division(NamedTuple):
    parts: tuple[Part, ...] = ()
    long: bool = False  # Each part is a job of its own, and no later seat is sent all of the material.
    volumes: tuple[Part, ...] = ()  # Long material again, in as few pieces as fit, for faults of the whole.
    tokens: int = 0  # Of all the material.
    window: int = 0  # The tokens that one prompt may hold, for the smallest model that sits.
