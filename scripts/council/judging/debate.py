"""A plan challenge so far: its versions, its rounds, and whether it has ended."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from council.errors import CouncilError
from council.events import Events
from council.jsondata import Json
from council.plan import Plan

DRAFT = "author-draft"


class Round(NamedTuple):
    number: int
    challenges: dict[str, Json]  # The new ones, by id.
    repeated: tuple[str, ...]  # The ids of earlier ones that the critic raised again.
    lgtm: bool
    responses: Json | None = None  # The author's, by id, once given.
    edits: tuple[Json, ...] = ()

    def decided(self, decision: str) -> list[str]:
        return [key for key, response in (self.responses or {}).items() if response["decision"] == decision]


class Debate(NamedTuple):
    versions: tuple[str, ...]  # Round N judges version N. Empty until the plan is drafted.
    rounds: tuple[Round, ...]
    waiting: str = ""  # The seat whose turn it is.
    outcome: str | None = None


def replay(plan: Plan, events: Events) -> Debate:
    if plan.material.sources:
        versions = [plan.material.sources[0].text]
    elif draft := events.answer(DRAFT):
        versions = [draft["plan"].strip() + "\n"]
    else:
        return Debate((), (), DRAFT)
    rounds: list[Round] = []
    while not (outcome := _outcome(plan, rounds)):
        number = len(rounds) + 1
        if not (critique := events.answer(f"critic-{number}")):
            return Debate((*versions,), (*rounds,), f"critic-{number}")
        rounds.append(_criticised(number, critique, rounds))
        if rounds[-1].challenges:
            if not (reply := events.answer(f"author-{number}")):
                return Debate((*versions,), (*rounds,), f"author-{number}")
            rounds[-1] = rounds[-1]._replace(responses=reply["responses"], edits=(*reply["edits"],))
            versions.append(edited(versions[-1], reply["edits"]))
    return Debate((*versions,), (*rounds,), outcome=outcome)


def _outcome(plan: Plan, rounds: Sequence[Round]) -> str | None:
    """Only typed fields decide, and a new challenge outweighs an LGTM beside it."""
    if rounds and not rounds[-1].challenges:
        return "lgtm" if rounds[-1].lgtm and not rounds[-1].repeated else "nothing-new"
    if len(rounds) > 1 and not any(one.decided("accept") for one in rounds[-2:]):
        return "deadlock"
    return "round-cap" if len(rounds) >= plan.request.max_rounds else None


def _criticised(number: int, critique: Json, earlier: Sequence[Round]) -> Round:
    def words(item: Json) -> str:
        return " ".join(f"{item['quote']} {item['claim']}".casefold().split())

    known = {key: item for one in earlier for key, item in one.challenges.items()}
    by_words = {words(item): key for key, item in known.items()}
    challenges: dict[str, Json] = {}
    repeated = []
    for item in critique["findings"]:
        named = (item["repeats"] or "").strip().upper()
        if old := named if named in known else by_words.get(words(item)):
            repeated.append(old)
        else:
            challenges[f"C{len(known) + len(challenges) + 1}"] = item
    return Round(number, challenges, tuple(repeated), critique["lgtm"])


def edited(text: str, edits: Sequence[Json]) -> str:
    """Applies all of the edits, in order, or raises. An empty `old` appends."""
    for number, edit in enumerate(edits):
        if not edit["old"]:
            text = text.rstrip("\n") + "\n\n" + edit["new"].strip("\n") + "\n"
        elif (count := text.count(edit["old"])) == 1:
            text = text.replace(edit["old"], edit["new"])
        else:
            raise CouncilError(
                f"edits[{number}].old occurs {count} times in the plan, and must occur exactly once.",
                "Copy it from the plan, with enough words to be unique.",
            )
    if not text.strip():
        raise CouncilError("The edits leave the plan empty.", "Keep the plan, and revise it.")
    return text
