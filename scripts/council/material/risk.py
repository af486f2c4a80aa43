"""What is at stake in a request, and whether it is small enough for fewer roles.

People rarely name a risk, so the absence of a flag proves nothing. Work is small only when every word of its topic
is known to be harmless: one unknown word keeps the full panel.
"""

from collections.abc import Iterable
from typing import NamedTuple

from council.base import phrases, resources
from council.base.resources import say
from council.model.plan import Material

REACH = 45  # In characters: about a verb, a few modifiers and their noun.
SHORT_TOPIC = 240
SHORT_MATERIAL = 8000
FEW_FILES = 3
# The secret itself is gone from the text, but the risk is not.
SECRET_OMISSIONS = ("masked", "secret", "committed", "removed")
LONGEST_TERM = 8  # In words, or Chinese characters.


class Assessment(NamedTuple):
    flags: tuple[str, ...]
    small: bool
    reasons: tuple[str, ...]  # Message keys.


def flags(texts: Iterable[str]) -> tuple[str, ...]:
    """The hard risks that the texts show, always in the same order."""
    return _flags(_read(texts))


def assess(topic: str, constraints: Iterable[str], material: Material) -> Assessment:
    texts = [topic, *constraints]
    for source in material.sources:
        texts += [source.path, source.text]
    for omission in material.omissions:
        texts += [omission.path, "credential" if omission.reason in SECRET_OMISSIONS else ""]
    passage = _read(texts)
    if found := _flags(passage):
        return Assessment(found, False, ("risk.flagged",))
    size = sum(len(text) for text in texts)
    doubts = {
        "risk.no-sign": not _is_light(topic),
        "risk.weighty": passage.has(resources.table("phrases/risk")["weighty"]),
        "risk.long": size > SHORT_MATERIAL or len(material.sources) > FEW_FILES,
        "risk.unread": bool(material.images or material.omissions),
    }
    reasons = tuple(reason for reason, holds in doubts.items() if holds)
    return Assessment((), not reasons, reasons or ("risk.small",))


def _read(texts: Iterable[str]) -> phrases.Passage:
    table = resources.table("phrases/risk")
    lines = list(table["weighty"])
    for signs in table["flags"].values():
        lines += signs["alone"]
        for pair in signs["together"]:
            lines += pair
    return phrases.Passage(" . ".join(texts), phrases.words(lines))


def _flags(passage: phrases.Passage) -> tuple[str, ...]:
    return tuple(
        flag
        for flag, signs in resources.table("phrases/risk")["flags"].items()
        if passage.has(signs["alone"])
        or any(passage.has_near([act], [thing], REACH) for act, thing in signs["together"])
    )


def _is_light(topic: str) -> bool:
    """Whether the topic is made of harmless terms alone, with a sign of small work among them."""
    if len(topic) > SHORT_TOPIC:
        return False
    table = resources.table("phrases/small")
    signs = set(phrases.terms(table["signs"]))
    known = signs.union(phrases.terms(table["neutral"]))
    units: list[str] = []
    # Plurals only: "fasting" is not as harmless as "fast".
    for token in phrases.tokens(topic, phrases.words(table["signs"] + table["neutral"]), phrases.PLURALS):
        units += [token] if token.isascii() else token
    # For each place that known terms reach from the start: whether some way there passes a sign.
    reached = {0: False}
    for start in range(len(units)):
        if start not in reached:
            continue
        joint = "-" if units[start].isascii() else ""
        for end in range(start + 1, min(start + LONGEST_TERM, len(units)) + 1):
            if (term := joint.join(units[start:end])) in known:
                reached[end] = reached.get(end, False) or reached[start] or term in signs
    return reached.get(len(units), False)


def named(found: Iterable[str], language: str) -> str:
    return say(language, "report.comma").join(say(language, f"risk.{flag}") for flag in found)
