"""Finds each reviewed passage in the file as it is now, and tells whether its edit has been made.

Nothing is remembered between runs. Where the file is the reviewed text with some of the edits made, that is read off
exactly. Where someone has changed it too, it is cut at lines and words that both versions have once, and each piece is
tried in the same way. Only what is left is searched for, and there the words around a passage must vouch for it.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from council.base.records import NamedTuple
from council.material.diffs import shared

State = Literal["open", "made", "moved-on", "ambiguous", "overlaps"]

_MOST_TRIED = 64  # In repetitive text, many sets of edits explain the same opening.
_MOST_LEVELS = 6
_VOUCHING_BYTES = 24  # So much agreement, in a passage and around it, is no accident.
_LETTER = re.compile(r"[^\W\u2e80-\U0003ffff]|[\u0300-\u036f]")  # Chinese has no gaps between words.


class Edit(NamedTuple):
    """In the reviewed text. `quote` must be intact, and `core` is the part of it that becomes `new`."""

    quote: tuple[int, int]
    core: tuple[int, int]
    new: str | None  # None for a passage that is only to be found.

    def moved(self, by: int) -> Edit:
        return Edit((self.quote[0] + by, self.quote[1] + by), (self.core[0] + by, self.core[1] + by), self.new)


class Found(NamedTuple):
    state: State
    start: int = 0  # Of the core in the present text; once the edit is made, of its new words.


class _Piece(NamedTuple):
    """A stretch of the reviewed text, and the stretch of the present text that it has become."""

    start: int
    end: int
    now_start: int
    now_end: int


def edit(start: int, old: str, new: str | None) -> Edit:
    """The core is the whole words that differ."""
    quote = (start, start + len(old))
    if new is None:
        return Edit(quote, quote, None)
    head = shared(old, new)
    while head and (_joined(old, head) or _joined(new, head)):
        head -= 1
    tail = shared(old[head:][::-1], new[head:][::-1])
    while tail and (_joined(old, len(old) - tail) or _joined(new, len(new) - tail)):
        tail -= 1
    return Edit(quote, (start + head, quote[1] - tail), new[head : len(new) - tail])


def locate(reviewed: str, now: str, edits: Sequence[Edit]) -> dict[Edit, Found]:
    versions = _Versions(reviewed, now)
    versions.match(_Piece(0, len(reviewed), 0, len(now)), sorted(set(edits), key=_order), 0)
    return versions.found


def at_start(reviewed: str, now: str, start: int, edits: Sequence[Edit]) -> dict[Edit, Found] | None:
    """For an excerpt that should begin at `start`. None unless it is there, changed by nothing but these edits."""
    piece = _Piece(0, len(reviewed), start, len(now))
    return _Versions(reviewed, now).explained(piece, sorted(set(edits), key=_order), open_ended=True)


def _order(one: Edit) -> tuple[tuple[int, int], tuple[int, int], str]:
    return one.core, one.quote, one.new or ""


def _joined(text: str, at: int) -> bool:
    """Whether that place is within a word."""
    return at > 0 and bool(_LETTER.match(text, at - 1) and _LETTER.match(text, at))


class _Account(NamedTuple):
    """One way to explain the text so far: its last edit, and the account before that."""

    edit: Edit
    found: Found
    earlier: _Account | None


class _Versions:
    def __init__(self, reviewed: str, now: str) -> None:
        self._reviewed, self._now = reviewed, now
        self.found: dict[Edit, Found] = {}

    def match(self, piece: _Piece, edits: list[Edit], level: int) -> None:
        if (explained := self.explained(piece, edits)) is not None:
            self.found |= explained
            return
        cuts = []
        if level < _MOST_LEVELS:
            cuts = self._anchors(piece, edits, r"[^\n]+") or self._anchors(piece, edits, r"\w+")
        if not cuts:
            self.found |= {one: self._searched(piece, one) for one in edits}
            return
        pieces, at, now_at = [], piece.start, piece.now_start
        for cut in cuts:
            pieces += [_Piece(at, cut.start, now_at, cut.now_start), cut]
            at, now_at = cut.end, cut.now_end
        pieces.append(_Piece(at, piece.end, now_at, piece.now_end))
        starts = [one.start for one in pieces]
        within: dict[int, list[Edit]] = {}
        for one in edits:
            within.setdefault(bisect_right(starts, one.quote[0]) - 1, []).append(one)
        for number, some in within.items():
            self.match(pieces[number], some, level + 1)

    def explained(self, piece: _Piece, edits: list[Edit], open_ended: bool = False) -> dict[Edit, Found] | None:
        """Each edit's state, if some of them are the piece's only changes."""
        reviewed, now = self._reviewed, self._now
        accounts: dict[tuple[int, int], _Account | None] = {(piece.start, piece.now_start): None}
        for one in edits:
            start, end = one.core
            following: dict[tuple[int, int], _Account | None] = {}
            for (at, now_at), account in accounts.items():
                place = now_at + start - at
                if at > start:
                    following.setdefault((at, now_at), _Account(one, Found("overlaps"), account))
                elif now.startswith(reviewed[at:start], now_at, piece.now_end):
                    following.setdefault((start, place), _Account(one, Found("open", place), account))
                    if one.new is not None and now.startswith(one.new, place, piece.now_end):
                        following.setdefault((end, place + len(one.new)), _Account(one, Found("made", place), account))
            accounts = dict(list(following.items())[:_MOST_TRIED])
        ends = [
            (now_at + piece.end - at, account)
            for (at, now_at), account in accounts.items()
            if now.startswith(reviewed[at : piece.end], now_at, piece.now_end)
        ]
        last, account = max(ends, key=lambda ending: ending[0], default=(-1, None))
        if not ends or not (open_ended or last == piece.now_end):
            return None
        found = {}
        while account:
            found[account.edit], account = account.found, account.earlier
        return found

    def _anchors(self, piece: _Piece, edits: list[Edit], pattern: str) -> list[_Piece]:
        """Lines or words that each version has once, in the same order. None cuts through a quote."""
        before = _unique(pattern, self._reviewed, piece.start, piece.end)
        after = _unique(pattern, self._now, piece.now_start, piece.now_end)
        pairs = [_Piece(*span, *after[words]) for words, span in before.items() if words in after]
        starts, ends = [pair.start for pair in pairs], [pair.end for pair in pairs]
        spoilt = set()
        for one in edits:
            start, end = one.quote
            for number in range(bisect_left(ends, start), bisect_right(starts, end)):
                # A line that is as it was shows that an edit is not made, unless the edit adds a line.
                holds_it = starts[number] <= start and end <= ends[number] and "\n" not in (one.new or "")
                if not (holds_it and pattern != r"\w+"):
                    spoilt.add(number)
        return _in_order([pair for number, pair in enumerate(pairs) if number not in spoilt])

    def _searched(self, piece: _Piece, one: Edit) -> Found:
        """Near its old place, then anywhere with its whole line, then anywhere."""
        reviewed, (start, end) = self._reviewed, one.quote
        whole = _Piece(0, len(reviewed), 0, len(self._now))
        line = (reviewed.rfind("\n", 0, start) + 1, (reviewed.find("\n", end) + 1 or len(reviewed) + 1) - 1)
        found = self._among(piece, one, near=piece != whole)
        for attempt in (one._replace(quote=line), one):
            if found.state == "moved-on" and piece != whole:
                found = self._among(whole, attempt, near=False)
        return found

    def _among(self, piece: _Piece, one: Edit, near: bool) -> Found:
        reviewed, now, (start, end) = self._reviewed, self._now, one.quote
        old = reviewed[start:end]
        new = "" if one.new is None else reviewed[start : one.core[0]] + one.new + reviewed[one.core[1] : end]
        edges = (_joined(reviewed, start), _joined(reviewed, end))
        olds_were, news_were = _either(reviewed, piece.start, piece.end, old, new, edges)
        olds, news = _either(now, piece.now_start, piece.now_end, old, new, edges)
        state: State
        if len(olds) == len(olds_were) and len(news) <= len(news_were) and start in olds_were:
            state, place, words = "open", olds[olds_were.index(start)], old
        elif len(olds) < len(olds_were) and len(news) == 1 and not news_were:
            state, place, words = "made", news[0], new
        else:
            vouched = any(self._vouches(one, at, old, near) for at in olds[:_MOST_TRIED])
            return Found("ambiguous" if vouched or len(olds) > len(olds_were) else "moved-on")
        if not self._vouches(one, place, words, near and len(olds_were) == 1):
            return Found("moved-on")
        return Found(state, place + one.core[0] - start)

    def _vouches(self, one: Edit, place: int, words: str, near: bool) -> bool:
        """Whether what surrounds these words shows that they are the passage, and not merely its like."""
        (start, end), size = one.quote, _VOUCHING_BYTES
        before, after = self._reviewed[max(0, start - size) : start], self._reviewed[end : end + size]
        left = shared(before[::-1], self._now[max(0, place - size) : place][::-1])
        right = shared(after, self._now[place + len(words) : place + len(words) + size])
        around = before[len(before) - left :] + after[:right]
        if near and any(char.isalnum() for char in around):
            return True
        is_all = (left, right) == (len(before), len(after))
        return is_all or len((around + words).encode("utf-8", "replace")) >= size


def _unique(pattern: str, text: str, start: int, end: int) -> dict[str, tuple[int, int]]:
    found = [(match[0], match.span()) for match in re.compile(pattern).finditer(text, start, end)]
    counts = Counter(words for words, _ in found)
    return {words: span for words, span in found if counts[words] == 1}


def _in_order(pairs: list[_Piece]) -> list[_Piece]:
    """The most pairs that have the same order in both versions."""
    tops: list[int] = []
    lengths = []
    for pair in pairs:
        length = bisect_left(tops, pair.now_start)
        tops[length : length + 1] = [pair.now_start]
        lengths.append(length)
    chosen: list[_Piece] = []
    for pair, length in zip(reversed(pairs), reversed(lengths)):
        if length == len(tops) - 1 - len(chosen):
            chosen.append(pair)
    return chosen[::-1]


@lru_cache(maxsize=16)
def _either(text: str, start: int, end: int, old: str, new: str, edges: tuple[bool, bool]) -> list[list[int]]:
    """Where the old words are, and where the new. Those that are only part of the others do not count."""
    places = {}
    for words in (old, new):
        found, at = [], text.find(words, start, end) if words else -1
        while at >= 0:
            found.append(at)
            at = text.find(words, at + 1, end)
        places[words] = [at for at in found if (_joined(text, at), _joined(text, at + len(words))) == edges]
    short, long = sorted((old, new), key=len)
    if short and short in long:
        offsets = [at for at in range(len(long)) if long.startswith(short, at)]
        covered = {at + offset for at in places[long] for offset in offsets}
        places[short] = [at for at in places[short] if at not in covered]
    return [places[old], places[new]]
