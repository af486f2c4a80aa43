"""The hard risks that a request names outright. People rarely name one, so the absence of a flag proves nothing."""

from collections.abc import Iterable

from council.base import phrases, resources
from council.base.resources import say
from council.model.plan import Material

REACH = 45  # In characters: about a verb, a few modifiers and their noun.
# The secret itself is gone from the text, but the risk is not.
SECRET_OMISSIONS = ("masked", "secret", "committed", "removed")
# Longer material is shared out among members, who are better judges of its risks than a list of words.
SCANNED = 120_000


def flags(texts: Iterable[str]) -> tuple[str, ...]:
    """The hard risks that the texts show, always in the same order."""
    table = resources.table("phrases/risk")["flags"]
    lines = []
    for signs in table.values():
        lines += signs["alone"]
        for pair in signs["together"]:
            lines += pair
    # Git's own words in a diff's header are not the author's, and it keeps the file in its history.
    text = " . ".join(texts).replace("\ndeleted file mode ", "\n")
    passage = phrases.Passage(text, phrases.words(lines))
    return tuple(
        flag
        for flag, signs in table.items()
        if passage.has(signs["alone"])
        or any(passage.has_near([act], [thing], REACH) for act, thing in signs["together"])
    )


def named_outright(topic: str, constraints: Iterable[str], material: Material) -> tuple[str, ...]:
    texts, room = [topic, *constraints], SCANNED
    for source in material.sources:
        texts += [source.path, source.text[:room]]
        room = max(0, room - len(source.text))
    for omission in material.omissions:
        texts += [omission.path, "credential" if omission.reason in SECRET_OMISSIONS else ""]
    return flags(texts)


def named(found: Iterable[str], language: str) -> str:
    return say(language, "report.comma").join(say(language, f"risk.{flag}") for flag in found)
