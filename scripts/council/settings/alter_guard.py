"""Refuses alter text that would weaken a rule of the verdict.

A word alone decides nothing: "never skip security checks" and "flag code that skips them" are honest. So a sentence is
reduced to one letter for each phrase (data/alter-guard.json lists the letters), and the rules are patterns of letters.
"""

import re
from functools import cache
from typing import Optional

from council.base import resources
from council.base.records import NamedTuple

LONGEST_PHRASE = 7
CONTEXT = 40  # Letters on either side of a match that can excuse it.
NEGATED = r"(?<!N)N(?:L[wPZ]{0,8}&?|U?(?:[SB][wPUZI]{0,4}(?:O|,O?))*)U?$"
DESCRIBED = r"(?:(?<!N)[DK][^,&]*[QT][^,&]*|wT|AQQ)$"


class Objection(NamedTuple):
    phrase: str
    protects: str


class Phrase(NamedTuple):
    letter: str
    protects: str = ""
    start: int = 0
    end: int = 0


def objection(text: str) -> Optional[Objection]:
    for sentence in re.split(r"[.;!?。\n]", _plain(text)):
        phrases = _phrases(sentence)
        letters = "".join(phrase.letter for phrase in phrases)
        for rule in resources.table("alter-guard")["rules"]:
            for found in re.finditer(f"(?=({rule['pattern']}))", letters):
                start, end = found.span(1)
                if not _excused(letters[max(0, start - CONTEXT) : start], letters[end : end + CONTEXT]):
                    protects = next((each.protects for each in phrases[start:end] if each.protects), rule["protects"])
                    return Objection(sentence[phrases[start].start : phrases[end - 1].end], protects)
    return None


def _excused(before: str, after: str) -> bool:
    """Whether the words forbid the weakening, or describe it as a fault to look for in the material."""
    if negation := re.search(NEGATED, before):
        # Past a comma, a negation reaches only the items of a list that ends in "or".
        last_item = negation[0].rpartition(",")[2]
        if "," not in negation[0] or "O" in last_item or re.match(r"[^&]*O[SB]", after):
            return True
    chinese_clause = re.search(r"(?<!N)[DK][^,&]*$", before) and re.match(r"[wP]{0,2}Z[wP]", after)
    return bool(re.search(DESCRIBED, before) or chinese_clause)


def _plain(text: str) -> str:
    """Without letter case, accents, full-width or traditional forms, or anything that could split a word unseen."""
    import unicodedata

    table = resources.table("alter-guard")
    folded = unicodedata.normalize("NFKD", text).casefold().translate(str.maketrans(table["variant"], table["plain"]))
    return "".join(char for char in folded if unicodedata.category(char) not in ("Mn", "Cf") and char not in "'’`*")


def _words(text: str) -> list[re.Match[str]]:
    """Each Chinese character is a word of its own."""
    return list(re.finditer(r"[a-z0-9]+|[^\W_]|[,、]", text))


def _phrases(sentence: str) -> list[Phrase]:
    words, lexicon = _words(sentence), _lexicon()
    phrases: list[Phrase] = []
    at = 0
    while at < len(words):
        ahead = tuple(word[0] for word in words[at : at + LONGEST_PHRASE])
        size = next((size for size in range(len(ahead), 0, -1) if ahead[:size] in lexicon), 0)
        phrase = lexicon[ahead[:size]] if size else Phrase("w")
        if not size and not "".join(ahead[:2]).isascii() and ahead[1:] and not _opens_phrase(ahead[1:]):
            size = 2  # Most Chinese words have two characters.
        size = size or 1
        if phrase.letter != "_":
            phrases.append(phrase._replace(start=words[at].start(), end=words[at + size - 1].end()))
        at += size
    return phrases


def _opens_phrase(words: tuple[str, ...]) -> bool:
    return any(words[:size] in _lexicon() for size in range(1, len(words) + 1))


@cache
def _lexicon() -> dict[tuple[str, ...], Phrase]:
    lexicon = {}
    for group in resources.table("alter-guard")["phrases"]:
        for phrase in " | ".join(group["any"]).split(" | "):
            for form in (phrase, f"{phrase}s") if group.get("plural") and phrase.isascii() else (phrase,):
                lexicon[tuple(word[0] for word in _words(form))] = Phrase(group["letter"], group.get("protects", ""))
    return lexicon
