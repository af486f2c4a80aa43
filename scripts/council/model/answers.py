"""The parts that the answers of every protocol share, as the gate stores them."""

from typing import Optional

from council.base.jsondata import Json, decode
from council.base.records import NamedTuple
from council.model.terms import Grade, RulingWord


class Raised(NamedTuple):
    """A finding in a seat's own words, before it has an id and a place."""

    severity: Grade
    claim: str
    quote: str = ""
    fix: str = ""
    option: str = ""
    path: str = ""
    preceded_by: str = ""
    said_line: Optional[int] = None
    line: Optional[int] = None  # Where the gate found the quote in the repository.
    lines: tuple[int, ...] = ()  # Every such line, if there are several.
    replacement: Optional[str] = None  # To stand in the quote's place.
    script: Optional[str] = None
    taste: bool = False  # Only some workflows ask.


class Ruling(NamedTuple):
    ruling: RulingWord
    reason: str
    same_as: Optional[str] = None
    against_choice: bool = True
    answered: bool = False  # The deliverable is said to resolve the blocker.
    script: Optional[str] = None

    @property
    def original(self) -> str:
        """The id of the blocker that this one is said to repeat, if any."""
        other = (self.same_as or "").strip().upper()
        return "" if other in ("NULL", "NONE") else other


def raised(answer: Optional[Json]) -> list[Raised]:
    return [decode(Raised, item) for item in (answer or {}).get("findings", ())]


def rulings(answer: Optional[Json], key: str = "rulings") -> dict[str, Ruling]:
    return {blocker: decode(Ruling, ruling) for blocker, ruling in (answer or {}).get(key, {}).items()}
