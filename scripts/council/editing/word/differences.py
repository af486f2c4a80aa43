"""The words in which a replacement differs from its passage."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate

from council.base.records import NamedTuple
from council.material.diffs import shared

# Not \w, which would part a letter from its accent. Chinese has no spaces, so each of its characters stands alone.
_LETTER = r"[^\s!-/:-@\[-`{-~«»\u2010-\u205e\u2e80-\u9fff\uf900-\ufaff\ufe30-\uffef\U00020000-\U0003ffff]"
_WORD = re.compile(rf"{_LETTER}+(?:(?:['’]|(?<=\d)[.,](?=\d)){_LETTER}+)*|.", re.DOTALL)
_BOUNDARY = re.compile(r"(\n| [|¦] )")
_MAX_WORDS = 1000  # Matching is quadratic, so a longer stretch is replaced whole.


class Difference(NamedTuple):
    start: int
    end: int
    new: str


def differences(old: str, new: str, start: int) -> Iterator[Difference]:
    """In order, with offsets that count from `start`. Words stay in their paragraph and their cell if they can."""
    olds, news = _BOUNDARY.split(old), _BOUNDARY.split(new)
    for before, after in zip(olds, news) if olds[1::2] == news[1::2] else [(old, new)]:
        if before != after:
            yield from _in_words(_WORD.findall(before), _WORD.findall(after), start)
        start += len(before)


def _in_words(old: list[str], new: list[str], start: int) -> Iterator[Difference]:
    head = shared(old, new)
    start += sum(map(len, old[:head]))
    old, new = old[head:], new[head:]
    tail = shared(old[::-1], new[::-1])
    old, new = old[: len(old) - tail], new[: len(new) - tail]
    offsets = list(accumulate(map(len, old), initial=start))
    if max(len(old), len(new)) > _MAX_WORDS:
        yield Difference(start, offsets[-1], "".join(new))
        return
    for kind, first, last, new_first, new_last in SequenceMatcher(" ".__eq__, old, new).get_opcodes():
        if kind != "equal":
            yield Difference(offsets[first], offsets[last], "".join(new[new_first:new_last]))
