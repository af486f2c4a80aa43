"""What a session is to do. A Plan is derived once from a Request and saved; everything else reads it."""

from typing import Callable, Literal, Optional, get_args

from council.base.jsondata import Json, Record, decode, encode
from council.base.records import NamedTuple
from council.base.resources import say
from council.model.division import Division
from council.model.proofs import Proving
from council.model.request import Request
from council.model.terms import LOSSES, Domain, LandmarkKind, Reason, SeatKind, StepState

FORMAT = 1
DOMAINS = get_args(Domain)
INHERIT = "inherit"
UNNAMED = "<text>"  # The path of material that came from no file.
SESSION = "@SESSION@"  # In a pause's command, the session's folder, which a protocol does not know.


class Landmark(NamedTuple):
    """What a document's own program shows of a place. It holds from that line of the source to the next landmark."""

    line: int
    kind: LandmarkKind
    name: str


class Source(NamedTuple):
    """One file of the material, with "\\n" line ends. A diff has a source for each file that it changes."""

    path: str
    text: str
    kind: str = "text"  # Or "diff": the text is that file's unified diff.
    is_reading: bool = False
    landmarks: tuple[Landmark, ...] = ()

    @property
    def rendered(self) -> bool:
        """Whether the text was drawn from a document, and is not the file's own. Release 0.1.1 read only .docx."""
        return self.is_reading or self.path.lower().endswith(".docx")


# "excused": nobody need read it. "masked": it was read, but for some values. "committed": a change puts secrets
# under version control. "unread": anything else, which an approval cannot cover.
Standing = Literal["excused", "masked", "committed", "unread"]
_STANDINGS: dict[str, Standing] = {
    **dict.fromkeys(("lock", "generated", "binary", "image", "excluded", "ignored", "empty", "removed"), "excused"),
    "masked": "masked",
    "garbled": "masked",
    "earlier": "masked",
    **{reason: "masked" for loss, reason in LOSSES.items() if loss != "unreadable"},
    "committed": "committed",
    "key": "committed",
}


class Omission(NamedTuple):
    """Something left out of the material, or masked in it."""

    path: str
    reason: Reason
    times: int = 1

    @property
    def standing(self) -> Standing:
        return _STANDINGS.get(self.reason, "unread")

    def worded(self, language: str) -> str:
        return say(language, f"material.{self.reason}", path=self.path, times=self.times)


class Material(NamedTuple):
    sources: tuple[Source, ...] = ()
    images: tuple[str, ...] = ()  # Paths; a saved plan has them relative to its session.
    omissions: tuple[Omission, ...] = ()
    base_commit: str = ""  # Where a diff began whose base moves with HEAD. A re-review must begin there too.
    seal: str = ""  # Changes with the masked values, and does not give them away: see material/seals.py.
    image_names: tuple[str, ...] = ()  # As the user knows them. Release 0.1.1 kept none.

    @property
    def named_images(self) -> dict[str, str]:
        names = self.image_names or [path.replace("\\", "/").rpartition("/")[2] for path in self.images]
        return dict(zip(names, self.images))


class Route(NamedTuple):
    model: str = INHERIT
    reasoning_effort: str = INHERIT
    source: str = "default"  # Or "override", "flag" or "replaced".
    replaces: str = ""  # The default that the installed Codex marks as legacy, or does not offer.
    provider: str = ""  # One of the user's Codex providers; empty for their usual one.
    uses_credits: bool = True  # False on a provider whose prices we do not know.
    default_model: bool = False  # The user chose no model, so another may sit if the service refuses this one.

    @property
    def may_fall_back(self) -> bool:
        """Plans of release 0.1.1 tell a default only by its source."""
        return self.model != INHERIT and (self.default_model or self.source in ("default", "replaced"))

    @property
    def spawn_override(self) -> Json:
        chosen = {"model": self.model, "reasoning_effort": self.reasoning_effort}
        return {key: value for key, value in chosen.items() if value != INHERIT}


class Seat(NamedTuple):
    """A role's place in a plan."""

    role: str
    kind: SeatKind
    tools: tuple[str, ...] = ()  # Any of "shell", "search" and "browser".
    route: Route = Route()
    alter: str = ""
    inspects: bool = False  # It checks a change against the repository, and writes scripts where they can run.

    @property
    def reads(self) -> bool:
        """Whether it reads the repository. Stored plans and templates call that "shell", though none is given."""
        return "shell" in self.tools


class RouterDecision(NamedTuple):
    selected_panel: str = "full"
    forced_full: bool = False
    risk_flags: tuple[str, ...] = ()
    reasons: tuple[str, ...] = ()


class Cost(NamedTuple):
    """What one job is expected to use."""

    seat: str
    role: str
    kind: str
    model: str
    reasoning_effort: str
    input_tokens: int
    output_tokens: int
    credits: Optional[float] = None
    by_thread: bool = False  # The convening thread answers it, on its own model.


class Estimate(NamedTuple):
    costs: tuple[Cost, ...] = ()
    low: int = 0
    high: int = 0
    cap: int = 0
    notes: tuple[str, ...] = ()
    calibration: float = 1.0  # What the user's history says of our guess at output.
    inherited: Route = Route()  # What a seat that inherits is priced as.

    @property
    def input_tokens(self) -> int:
        return sum(cost.input_tokens for cost in self.costs)

    @property
    def output_tokens(self) -> int:
        return sum(cost.output_tokens for cost in self.costs)

    @property
    def total(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def credits(self) -> Optional[float]:
        known = [cost.credits for cost in self.costs if cost.credits is not None]
        return round(sum(known), 2) if len(known) == len(self.costs) else None


class OnRisk(NamedTuple):
    """The full council, which sits once a member of a reduced panel reports a hard risk."""

    seats: tuple[Seat, ...]
    estimate: Estimate = Estimate()


class Plan(NamedTuple):
    protocol: str  # A module of council.protocols.
    request: Request  # Settled: its secrets are masked, and its text has moved into the material.
    material: Material
    seats: tuple[Seat, ...] = ()
    seed: int = 0
    router: RouterDecision = RouterDecision()
    details: Json = {}  # noqa: RUF012 - never changed in place. The stored form of a protocol's own records.
    estimate: Estimate = Estimate()
    created_at: str = ""
    format: int = FORMAT
    today: str = ""  # The user's date when it was made, as seats are told it.
    guidance: tuple[Source, ...] = ()  # Judged against, and not judged: see material/guidance.py.
    reviewed_commit: str = ""  # Where seats read the repository, if not in the working tree.
    division: Division = Division()
    proving: Proving = Proving()
    on_risk: Optional[OnRisk] = None

    def widened(self, risks: tuple[str, ...] = ()) -> "Plan":
        """The plan as it stands once those risks are reported."""
        if not self.on_risk:
            return self
        seats, estimate = self.on_risk
        return self._replace(seats=seats, estimate=estimate, router=RouterDecision("full", True, risks), on_risk=None)

    @property
    def language(self) -> str:
        return self.request.language

    def say(self, key: str, /, **values: object) -> str:
        """A message in the plan's language."""
        return say(self.language, key, **values)

    def details_as(self, kind: type[Record]) -> Record:
        return decode(kind, self.details)

    def with_details(self, record: tuple[object, ...]) -> "Plan":
        """Adds a record's fields to those of other records."""
        return self._replace(details={**self.details, **encode(record)})

    @property
    def texts(self) -> list[str]:
        return [self.request.topic, *self.request.constraints, *(source.text for source in self.material.sources)]

    def of_kind(self, *kinds: SeatKind) -> tuple[Seat, ...]:
        return tuple(seat for seat in self.seats if seat.kind in kinds)

    def seat(self, role: str) -> Seat:
        return next(seat for seat in self.seats if seat.role == role)


class Job(NamedTuple):
    """One question for one model."""

    id: str  # Unique in the session, and safe as a file name: the role, with a round or item where it repeats.
    seat: Seat
    parts: tuple[str, ...]  # The prompt. What seats share comes first, so that it is counted and cached once.
    schema: Json
    answer_tokens: int  # The answer's expected size, without reasoning.
    unseen_tokens: int = 0  # In a forecast, the size of the earlier answers that the prompt will hold.
    images: tuple[str, ...] = ()
    for_caller: bool = False  # In a thread, that thread answers it.
    caller_parts: tuple[str, ...] = ()  # A shorter prompt for the thread, where there is one.
    accepted: Optional[Json] = None  # A wider schema for the gate, where an answer may say more than it was asked.
    check: Optional[Callable[[Json], None]] = None  # Raises CouncilError at an answer that fits but cannot be used.

    def prompt(self, caller: bool = False) -> str:
        return "\n\n".join(filter(None, (caller and self.caller_parts) or self.parts)) + "\n"


class Step(NamedTuple):
    """What a protocol wants next."""

    state: StepState
    jobs: tuple[Job, ...] = ()
    reason: str = ""  # Why it is paused and how to go on, in the plan's language. A second line is a command.
    pause: str = ""  # The name of a pause that the user can lift with `--continue`.
    news: str = ""  # What the latest round came to, for whoever is watching.


DONE = Step("done")


class Form(NamedTuple):
    """A Markdown file in the session that a person can fill in, in place of a job's JSON answer."""

    job: str
    path: str
    blank: str
    read: Callable[[str], Optional[Json]]  # Its text to an answer; None while nothing is filled in.
    show: Callable[[Json], str]  # A model's answer as that file.
