"""What every reader gives back: a reading, or the reason why there is none."""

from typing import Literal

from council.base.messages import Message
from council.base.records import NamedTuple
from council.material.decoding import Unusable, not_in
from council.model.plan import Landmark
from council.model.terms import Loss

Reason = Literal["encrypted", "damaged", "oversized", "entities", "encoding", "scan", "no-program"]


class Origin(NamedTuple):
    """Where a Word document stores a character."""

    part: str
    run: int  # The byte of the unpacked part at which the run's start tag begins.
    offset: int  # Characters into the run's <w:t> elements, taken together. A tab or a fixed hyphen is one.
    styled: bool = False  # Struck, raised, lowered or in a font of symbols, so other words there would read otherwise.


class Span(NamedTuple):
    """Text that was copied character for character from one run. Markers and list numbers are in no span."""

    start: int
    end: int
    origin: Origin


class Reading(NamedTuple):
    text: str
    losses: dict[Loss, int]  # How often each kind is marked in the text.
    landmarks: tuple[Landmark, ...] = ()
    spans: tuple[Span, ...] = ()


class Refusal(Exception):
    """Raised by a reader, which does not know the file's name."""

    def __init__(self, reason: Reason, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail

    def naming(self, name: str) -> Unusable:
        if self.reason == "encoding":
            return not_in(self.detail, name)
        cause, hint = _WORDING[self.reason]
        return Unusable(self.reason, Message(cause, name=name, detail=self.detail), hint)


_WORDING: dict[Reason, tuple[str, str]] = {
    "encrypted": ("{name} is encrypted.", "Open it, and save a copy without a password."),
    "damaged": ("{name} is damaged, or is not what its name says: {detail}.", "Open it, and save it again."),
    "oversized": ("{name} is too large: it has more than {detail}.", "Split it, and review one part at a time."),
    "entities": ("{name} declares XML entities, which can expand without a bound.", "Open it, and save it again."),
    "scan": (
        "{name} has no text, so it is probably a scan.",
        "Give its pages as images: `pdftoppm -png FILE page` makes them.",
    ),
    "no-program": (
        "{name} is a PDF, and reading one needs the program pdftotext.",
        "Install Poppler: `brew install poppler`, `sudo apt install poppler-utils` or `scoop install poppler`.",
    ),
}
