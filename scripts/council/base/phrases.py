"""Finds the terms of a table in English, Chinese or mixed text, in linear time and with no large pattern to compile.

A table in data/phrases/ is a list of lines, and a line holds terms with spaces between them. A term is in lower case
and Simplified Chinese, with "-" between its words; one around a Chinese word asks for it to stand apart. "#" stands for
a number below LARGE, and "##" for any other.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from council.base import resources

LARGE = 3000  # Above the years, which are not amounts.
INFLECTIONS = (("s", ""), ("es", ""), ("ies", "y"), ("ed", "e"), ("ed", ""), ("ied", "y"), ("ing", "e"), ("ing", ""))
# The capitals part camelCase names. A full stop counts only at the end of a sentence.
_TOKEN = r"[A-Z]?[a-z]+|[A-Z]+s?(?![a-z])|[0-9]+(?:,[0-9]{3})*|[^\x00-\x7f]+|[$%]|[.!?](?!\w)"


def terms(lines: Iterable[str]) -> list[str]:
    return " ".join(lines).split()


def words(lines: Iterable[str]) -> set[str]:
    return set(" ".join(lines).replace("-", " ").split())


def plain(text: str) -> str:
    """The text without full-width forms, invisible characters and the Traditional forms of the tables' characters."""
    if text.isascii():
        return text
    import unicodedata

    forms = resources.table("phrases/forms")
    replacements = dict(zip(forms["written"], forms["read"]))
    usual: dict[int, str] = {}
    for character in set(text):
        visible = "" if unicodedata.category(character) == "Cf" else character
        usual[ord(character)] = replacements.get(character) or unicodedata.normalize("NFKC", visible)
    return text.translate(usual)


def tokens(text: str, lexicon: set[str]) -> list[str]:
    """English words, in the form that the lexicon has; numbers; runs of Chinese; and "." for a sentence's end."""
    found = re.findall(_TOKEN, plain(text).replace("。", ". "), re.ASCII)
    bases = {token: _base(token.lower(), lexicon) for token in set(found)}
    return [bases[token] for token in found]


def _base(word: str, lexicon: set[str]) -> str:
    if word in lexicon:
        return word
    if word in "!?":
        return "."
    if "0" <= word[0] <= "9":
        return "#" if len(word) < 9 and int(word.replace(",", "")) < LARGE else "##"
    for ending, replacement in INFLECTIONS:
        if word.endswith(ending):
            stem = word[: -len(ending)] + replacement
            if stem in lexicon and len(stem) > 2:
                return stem
            if len(ending) > 1 and stem[-1:] == stem[-2:-1] and stem[:-1] in lexicon:  # As in "dropped".
                return stem[:-1]
    return word


class Passage:
    """A text, prepared for many searches."""

    def __init__(self, text: str, lexicon: set[str]) -> None:
        found = tokens(text, lexicon)
        self.text = f" {' '.join(found)} "
        self._words = set(found)
        self._characters = set("".join(self._words)) | {"-"}

    def has(self, lines: Iterable[str]) -> bool:
        return any(needle in self.text for needle in self._needles(lines))

    def drop(self, lines: Iterable[str]) -> None:
        """Takes these terms out, so that no word of theirs is found."""
        for needle in self._needles(lines):
            self.text = self.text.replace(needle, " ")

    def has_near(self, first: Iterable[str], second: Iterable[str], reach: int) -> bool:
        """Whether a term of each table stands in one sentence, in either order, at most `reach` characters apart."""
        places = [(place, "first") for place in self._places(first)]
        if not places:
            return False
        places = sorted(places + [(place, "second") for place in self._places(second)])
        return any(
            side != other and 0 < end - start <= reach and "." not in self.text[start:end]
            for (start, side), (end, other) in zip(places, places[1:])
        )

    def _places(self, lines: Iterable[str]) -> Iterator[int]:
        for needle in self._needles(lines):
            place = -1
            while (place := self.text.find(needle, place + 1)) >= 0:
                yield place

    def _needles(self, lines: Iterable[str]) -> Iterator[str]:
        """What to search for. Most terms are ruled out by their words or characters, with no pass over the text."""
        for term in terms(lines):
            if term[0] not in self._characters:
                continue
            if term.isascii():
                if self._words.issuperset(term.split("-")):
                    yield f" {term.replace('-', ' ')} "
            elif self._characters.issuperset(term):
                yield term.replace("-", " ")
