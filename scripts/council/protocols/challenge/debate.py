"""A plan challenge so far: its versions, its rounds, and whether it has ended."""

from collections.abc import Sequence
from typing import Literal, Optional, get_args

from council.base.jsondata import Json, decode
from council.base.records import NamedTuple
from council.editing import text
from council.model.answers import Raised, Ruling
from council.model.events import Events
from council.model.plan import Plan
from council.model.revised import Edit

DRAFT = "author-draft"
Priority = Literal["high", "medium", "low"]
PRIORITIES = get_args(Priority)
Decision = Literal["accept", "reject"]
Outcome = Literal["lgtm", "nothing-new", "deadlock", "round-cap"]


class Response(NamedTuple):
    reason: str
    decision: Decision


class Draft(NamedTuple):
    plan: str


class Critique(NamedTuple):
    findings: tuple[Json, ...]  # Each becomes a Wording.
    lgtm: bool
    rulings: Optional[dict[str, Ruling]] = None  # Format 1 asked for none.


class Reply(NamedTuple):
    responses: dict[str, Response]
    edits: tuple[Edit, ...]


class Carried(NamedTuple):
    findings: tuple[Json, ...]
    response: Optional[Response]
    contested: bool


class Details(NamedTuple):
    """What a challenge takes over from the one that it continues."""

    standing: tuple[Carried, ...] = ()
    edits: tuple[Edit, ...] = ()  # Those that were never written to the plan's file.


class Wording(NamedTuple):
    """One time that the critic raised a challenge."""

    round: int
    priority: Priority
    repeats: str  # The id of the challenge that the critic says it repeats, if any.
    finding: Raised
    stored: Json  # A later challenge carries it on in this form.


class Challenge(NamedTuple):
    wordings: tuple[Wording, ...]  # The newest is last.
    response: Optional[Response] = None  # The author's latest.
    ruling: Optional[Ruling] = None  # The critic's, on that response.
    contested: bool = False  # The critic has seen the author's edit for it, and objects.

    @property
    def priority(self) -> Priority:
        """The highest that it was ever given: raising it again more mildly does not lower it."""
        return min((one.priority for one in self.wordings), key=PRIORITIES.index)

    @property
    def decision(self) -> Optional[Decision]:
        return self.response.decision if self.response else None

    @property
    def stands(self) -> bool:
        return not self.ruling or self.ruling.ruling == "open"


class Round(NamedTuple):
    number: int
    asked: tuple[str, ...]  # The challenges that the author must answer. None, if the critic had nothing new.
    lgtm: bool
    responses: Optional[dict[str, Response]] = None  # The author's, by id, once given.
    edits: tuple[Edit, ...] = ()

    def decided(self, decision: Decision) -> list[str]:
        return [key for key, response in (self.responses or {}).items() if response.decision == decision]


class Debate(NamedTuple):
    versions: tuple[str, ...]  # Round N judges version N. Empty until the plan is drafted.
    rounds: tuple[Round, ...]
    challenges: dict[str, Challenge]
    waiting: str = ""  # The job whose turn it is.
    outcome: Optional[Outcome] = None


def inherited(plan: Plan) -> dict[str, Challenge]:
    """What was still open in the challenge that this one continues."""
    return {
        f"C{number}": Challenge(tuple(_wording(1, item) for item in one.findings), one.response, None, one.contested)
        for number, one in enumerate(plan.details_as(Details).standing, 1)
    }


def edits(plan: Plan, state: Debate) -> tuple[Edit, ...]:
    """All that has been done to the plan since its file was read."""
    return (*plan.details_as(Details).edits, *(edit for one in state.rounds for edit in one.edits))


def _wording(number: int, item: Json) -> Wording:
    repeats = (item["repeats"] or "").strip().upper()
    return Wording(number, item["priority"], repeats, decode(Raised, {**item, "severity": "improvement"}), item)


def replay(plan: Plan, events: Events) -> Debate:
    challenges = inherited(plan)
    if plan.material.sources:
        versions = [plan.material.sources[0].text]
    elif draft := events.answer_as(Draft, DRAFT):
        versions = [draft.plan.strip() + "\n"]
    else:
        return Debate((), (), challenges, DRAFT)
    rounds: list[Round] = []
    while not (outcome := _outcome(plan, rounds)):
        number = len(rounds) + 1
        if not (critique := events.answer_as(Critique, f"critic-{number}")):
            return Debate((*versions,), (*rounds,), challenges, f"critic-{number}")
        rounds.append(_hear_critic(number, critique, challenges))
        if rounds[-1].asked:
            if not (reply := events.answer_as(Reply, f"author-{number}")):
                return Debate((*versions,), (*rounds,), challenges, f"author-{number}")
            for key, response in reply.responses.items():
                challenges[key] = challenges[key]._replace(response=response, ruling=None)
            rounds[-1] = rounds[-1]._replace(responses=reply.responses, edits=reply.edits)
            versions.append(text.revised(text.of(versions[-1]), reply.edits, accepted=True).shown)
    return Debate((*versions,), (*rounds,), challenges, outcome=outcome)


def _outcome(plan: Plan, rounds: Sequence[Round]) -> Optional[Outcome]:
    if rounds and not rounds[-1].asked:
        return "lgtm" if rounds[-1].lgtm else "nothing-new"
    if len(rounds) > 1 and not any(one.decided("accept") for one in rounds[-2:]):
        return "deadlock"
    return "round-cap" if len(rounds) >= plan.request.max_rounds else None


def _hear_critic(number: int, critique: Critique, challenges: dict[str, Challenge]) -> Round:
    """Brings `challenges` up to date. An LGTM counts only if no challenge still stands."""
    earlier = dict(challenges)
    by_words = {_words(one.finding): key for key, challenge in earlier.items() for one in challenge.wordings}
    rulings = _format_1_rulings(critique, earlier) if critique.rulings is None else critique.rulings
    for key, ruling in rulings.items():
        challenges[key] = challenges[key]._replace(ruling=ruling)
    # The author is asked again about an edit that falls short, but not about a challenge that they rejected.
    news = {key for key in rulings if challenges[key].stands and challenges[key].decision != "reject"}
    raised = set(news)
    for wording in (_wording(number, item) for item in critique.findings):
        same = by_words.get(_words(wording.finding))
        key = wording.repeats if wording.repeats in earlier else same or f"C{len(challenges) + 1}"
        old = challenges.get(key, Challenge(()))
        challenges[key] = old._replace(wordings=(*old.wordings, wording), ruling=old.ruling if old.stands else None)
        raised.add(key)
        changed = key in earlier and (same != key or challenges[key].priority != old.priority)
        # In format 1 a round of repeats was the last, and such sessions stay finished.
        if key not in earlier or (changed and critique.rulings is not None):
            news.add(key)
    for key in raised:
        if challenges[key].decision == "accept":
            challenges[key] = challenges[key]._replace(contested=True)
    asked = tuple(key for key in challenges if key in raised) if news else ()
    return Round(number, asked, critique.lgtm and not any(one.stands for one in challenges.values()))


def _words(item: Raised) -> str:
    return " ".join(f"{item.quote} {item.claim}".casefold().split())


def _format_1_rulings(critique: Critique, challenges: dict[str, Challenge]) -> dict[str, Ruling]:
    """That format asked for no rulings. Its critic could only pass all challenges at once."""
    if critique.findings or not critique.lgtm:
        return {}
    return {
        key: Ruling("fixed" if one.decision == "accept" else "dismissed", "LGTM") for key, one in challenges.items()
    }
