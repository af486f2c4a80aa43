"""Text without the differences that a quote is forgiven, and the way back to positions in the original.

Folding keeps a text's length: whatever does not count becomes a space. Only searching then leaves the spaces out.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import accumulate

Span = tuple[int, int]

MAX_TRIES = 1000  # Occurrences looked at in one text, which keeps a repetitive one linear.
MAX_GAP = 600  # How many characters an ellipsis may stand for.
LINK = r"\[(?<![A-Za-z0-9_\])]\[)([^\[\]]*)\]\(([^()\n]*)\)"

_BLOCK = 256
_SCANS = 300  # So many passes over a text cost about as much as indexing it.
_SAMPLE, _STRIDE = 12, 10  # An index holds the 12 characters that start at every tenth.
_LETTERS = "A-Za-zÀ-ÖØ-öø-ԯ"
_IGNORED = "\t\n\r\v\f\x85\xa0\xad\u1680\u2028\u2029\u202f\u205f\u2060\u3000\ufeff\"'`‘’‚‛“”„‟«»‹›「」『』〝〞＂＇｀"
_INVISIBLE = "\xad\u200b\u200c\u200d\u2060\ufeff"
_EMPHASIS = {
    "*": r"(\*(?<![A-Za-z0-9*]\*)\*{0,2})(?![\s*])([^*]+)(?<!\s)\1(?![A-Za-z0-9])",
    "_": r"(_(?<![A-Za-z0-9_]_)_{0,2})(?![\s_])([^_]+)(?<!\s)\1(?![A-Za-z0-9])",
    "~~": r"(~~)([^~]+)~~",
}


@cache
def _plain_forms() -> dict[int, int]:
    table = {code: code for code in range(128)}  # A hit is much quicker than a miss for `translate`.
    table.update({code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)})
    table.update(dict.fromkeys([*map(ord, _IGNORED), *range(0x2000, 0x200E)], ord(" ")))
    table.update(dict.fromkeys(map(ord, "‐‑‒–—―−"), ord("-")))
    table.update(zip(map(ord, "。、【】￥İς"), map(ord, ".,[]¥iσ")))
    return table


def fold(original: str) -> str:
    """The same length, in lower case and plain forms, with spaces for quotation marks and Markdown."""
    text = original
    if "\n" in text:  # A wrapped block quotation or comment repeats its marker on each line.
        text = re.sub(r"\n[ \t]*(?:>+|#+|//+)(?=\s)", lambda found: " " * len(found[0]), text)
    # A quote may open with such a marker too, but there a lone ">" could be an operator.
    if lead := re.match(r"(?:#+|//+|>(?=.*\n>))(?=\s)", original):
        text = " " * lead.end() + text[lead.end() :]
    if "](" in text:
        text = re.sub(LINK, lambda found: f" {found[1]}".ljust(len(found[0])), text)
    for mark, pattern in _EMPHASIS.items():
        for _ in range(2):  # Emphasis may be nested.
            if mark in text:
                text = re.sub(pattern, lambda found: found[2].center(len(found[0])), text)
    text = text.replace("——", "— ").translate(_plain_forms()).lower().replace("ς", "σ")
    if "--" in text:  # A typed dash, but not "--force" or "i--".
        text = re.sub(r"-(?:(?<= -)--?(?= )|(?<=\w-)--?(?=\w))", lambda found: "-".ljust(len(found[0])), text)
    return text


def occurrences(text: str, needle: str, start: int = 0, end: int | None = None) -> Iterator[int]:
    for _ in range(MAX_TRIES):
        start = text.find(needle, start, end)
        if start < 0:
            return
        yield start
        start += 1


class Haystack:
    """A text that indexes itself once it is searched often, so that a book is not scanned for each of its findings."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._searches = 0

    def occurrences(self, needle: str) -> Iterable[int]:
        self._searches += 1
        if self._searches > _SCANS and len(needle) >= _STRIDE + _SAMPLE - 1:
            # Wherever the needle lies, one of its first offsets meets a stride's start.
            hits = [self._index.get(needle[at : at + _SAMPLE], ()) for at in range(_STRIDE)]
            if sum(map(len, hits)) <= min(MAX_TRIES, len(self._text) // 1000):  # Or else a scan is quicker.
                starts = (place - at for at, places in enumerate(hits) for place in places if place >= at)
                return sorted(start for start in starts if self._text.startswith(needle, start))
        return occurrences(self._text, needle)

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        index: dict[str, list[int]] = {}
        for place in range(0, len(self._text), _STRIDE):
            index.setdefault(self._text[place : place + _SAMPLE], []).append(place)
        return index


def is_whole(text: str, start: int, end: int) -> bool:
    """False where a span cuts a word, a number or an operator: "5%" is not in "15%" or "-5%", nor "can" in "can't"."""
    word = f"[0-9０-９{_LETTERS}\u0300-\u036f]"
    cut = re.compile(
        rf"(?<={word}){word}|(?<=\d)[.,]\d|(?<=\d[.,])\d|(?<=n)['’]t\b|(?<=[<>=!])=|(?<=<)<|(?<=>)>"
        rf"|(?<=[-−－])(?<![0-9{_LETTERS}%-].)[$€£¥]?\d"
    )
    return not cut.match(text, start) and not cut.match(text, end)


class Folded:
    """A folded text, searched without its spaces."""

    def __init__(self, original: str, spaced: str) -> None:
        self._original = original
        self.spaced = spaced
        self.dense = spaced.replace(" ", "")

    def spans(self, pieces: Sequence[Piece]) -> Iterator[Span]:
        """Where the pieces occur in order, each near the one before."""
        tries = MAX_TRIES
        for position, (start, end) in self._matches(pieces[0], 0, len(self.dense)):
            for piece in pieces[1:]:
                tries -= 1
                following = next(self._matches(piece, position, position + MAX_GAP + len(piece.dense)), None)
                if following is None or tries < 0:
                    break
                position, (_, end) = following
            else:
                yield start, end

    def _matches(self, piece: Piece, low: int, high: int) -> Iterator[tuple[int, Span]]:
        """Each match's end in the dense text, and its span in the original."""
        for position in occurrences(self.dense, piece.dense, low, high):
            stop = position + len(piece.dense)
            start, end = self._origin(position), self._origin(stop - 1) + 1
            # Spaces still count between words and between numbers: "not able" is not "notable".
            if is_whole(self._original, start, end) and self._has_words(start, end, piece.words):
                if piece.stop and self.spaced.startswith(piece.stop, end):
                    end += len(piece.stop)
                yield stop, (start, end)

    def _has_words(self, start: int, end: int, words: list[str]) -> bool:
        """A soft hyphen or a zero-width space cannot be seen, so a quote may lack it."""
        spaced = self.spaced[start:end]
        seen = (char for char, real in zip(spaced, self._original[start:end]) if real not in _INVISIBLE)
        return _words(spaced) == words or _words("".join(seen)) == words

    @cached_property
    def _kept_before(self) -> list[int]:
        blocks = range(0, len(self.spaced), _BLOCK)
        return [0, *accumulate(_BLOCK - self.spaced.count(" ", start, start + _BLOCK) for start in blocks)]

    def _origin(self, position: int) -> int:
        block = bisect_right(self._kept_before, position) - 1
        start = block * _BLOCK
        kept = [index for index, char in enumerate(self.spaced[start : start + _BLOCK], start) if char != " "]
        return kept[position - self._kept_before[block]]


class Piece:
    """A folded quote, or the part of one between ellipses. Its closing punctuation is optional."""

    def __init__(self, spaced: str) -> None:
        dense = spaced.replace(" ", "")
        self.dense = dense.rstrip(".,;:")
        self.stop = dense[len(self.dense) :]
        self.words = _words(spaced)


def pieces(quote: str) -> list[Piece]:
    spaced = re.sub(r"^\*\*(?=\w)|(?<=\S)\*\*$", " ", fold(quote))  # It may start or stop inside bold text.
    parts = map(Piece, re.split(r"[\[(](?:\.{3}|…{1,2})[\])]|\.{3,}|\. \. \.|[…⋯]+", spaced))
    return [piece for piece in parts if piece.dense]


def _words(spaced: str) -> list[str]:
    return re.findall(f"[0-9]+|[{_LETTERS}]+", spaced)
