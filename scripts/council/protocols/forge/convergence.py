"""Whether Forge's creators agree on one proposal: the rule, and the file of scores that it can be given."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from council.base import schema
from council.base.errors import CouncilError
from council.base.jsondata import Json, encode
from council.base.messages import Message
from council.base.records import NamedTuple
from council.judging import reviews
from council.judging.scores import PLACES, Rubric, average
from council.model import roles

QUALITY = Rubric(
    {"novelty": 0.18, "feasibility": 0.24, "user_fit": 0.20, "risk_control": 0.20, "implementation_clarity": 0.18}
)
DIMENSIONS = (*QUALITY.weights, "alignment")
QUORUM = 3
ALIGNED = 7
CLOSE_TOTALS = 1.25
QUALITY_FLOOR = 6
DIMENSION_FLOOR = 4
DISCORD_ALIGNMENT = 5
DISCORD_TOTALS = 2
MAX_CREATORS = 200


class Ballot(NamedTuple):
    """One creator's scores for the unified proposal."""

    scores: Mapping[str, float]
    blockers: tuple[str, ...] = ()


class Convergence(NamedTuple):
    unmet: tuple[str, ...]  # The conditions that fail, each a message "forge.unmet.NAME".
    strong_discord: bool
    min_alignment: float | None
    mean_score: float | None
    score_stdev: float
    totals: dict[str, float]
    weak_dimensions: tuple[str, ...]
    blockers: tuple[str, ...]
    persistent_dissent: tuple[str, ...]

    @property
    def converged(self) -> bool:
        return not self.unmet

    @property
    def status(self) -> str:
        return "converged" if self.converged else "nonconverged"

    def as_json(self) -> Json:
        second_round = "none" if self.converged else "auto" if self.strong_discord else "optional"
        return {"status": self.status, "converged": self.converged, "second_round": second_round, **encode(self)}


def measure(ballots: Mapping[str, Ballot], dissent: Sequence[str] = ()) -> Convergence:
    """Agreement alone is not enough: enough creators must give it, to a proposal that they think is good."""
    blockers = tuple(text for ballot in ballots.values() for text in ballot.blockers)
    if not ballots:
        return Convergence(("unscored",), False, None, None, 0, {}, (), blockers, tuple(dissent))
    totals = {name: QUALITY.total(ballot.scores) for name, ballot in ballots.items()}
    mean = average(totals.values())
    stdev = round(math.sqrt(math.fsum((total - mean) ** 2 for total in totals.values()) / len(totals)), PLACES)
    alignment = min(ballot.scores["alignment"] for ballot in ballots.values())
    weak = tuple(
        dimension
        for dimension in QUALITY.weights
        if dimension != "novelty"  # The obvious answer may be the right one.
        and average([ballot.scores[dimension] for ballot in ballots.values()]) < DIMENSION_FLOOR
    )
    failing = {
        "quorum": len(ballots) < QUORUM,
        "alignment": alignment < ALIGNED,
        "spread": stdev > CLOSE_TOTALS,
        "quality": mean < QUALITY_FLOOR,
        "weakness": bool(weak),
        "blockers": bool(blockers),
        "dissent": bool(dissent),
    }
    unmet = tuple(name for name, fails in failing.items() if fails)
    discord = alignment < DISCORD_ALIGNMENT or stdev > DISCORD_TOTALS
    return Convergence(unmet, discord, alignment, mean, stdev, totals, weak, blockers, tuple(dissent))


def document(ballots: Mapping[str, Ballot], dissent: Sequence[str]) -> Json:
    """What `read` reads."""
    agents = {name: {**ballot.scores, "blockers": list(ballot.blockers)} for name, ballot in ballots.items()}
    return {"agents": agents, "persistent_dissent": list(dissent)}


def read(given: Any, source: str) -> tuple[dict[str, Ballot], tuple[str, ...]]:
    """The ballots and the dissent in a file of scores. A misspelt key is an error, so no objection is dropped."""
    reader = reviews.Reader(source)
    texts = {"type": ["array", "string", "null"], "items": schema.TEXT}
    top = reader.fields(given, "", {"agents": {"type": "object"}, "persistent_dissent": texts}, "agents")
    if not 0 < len(top["agents"]) <= MAX_CREATORS:
        problem = Message("has {count} creators", count=len(top["agents"]))
        raise reader.fault("agents", problem, Message("Give from 1 to {limit}.", limit=MAX_CREATORS))
    shapes = {**dict.fromkeys(DIMENSIONS, schema.SCORE), "blockers": texts}
    ballots, seen = {}, set()
    for name, entry in top["agents"].items():
        if (creator := _creator(name)) in seen:
            problem = Message('repeats the creator "{creator}"', creator=creator)
            raise reader.fault(f"agents.{name}", problem, "Give each creator one entry.")
        seen.add(creator)
        fields = reader.fields(entry, f"agents.{name}", shapes, *DIMENSIONS)
        ballots[name] = Ballot({key: fields[key] for key in DIMENSIONS}, reader.real_entries(fields.get("blockers")))
    return ballots, reader.real_entries(top.get("persistent_dissent"))


def _creator(name: str) -> str:
    """One creator under two spellings must not make up a quorum."""
    try:
        return roles.find(name).id
    except CouncilError:
        return " ".join(name.casefold().split())
