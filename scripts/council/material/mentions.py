"""What the reader of one stretch needs of the rest: its neighbours, the opening, and other mentions of its terms."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from council.material.parts import pieces
from council.model.division import Stretch
from council.model.plan import Source

SHARE = 0.15  # Of the stretch's own length.
_EDGE, _RADIUS = 0.02, 0.003  # Shares too, so that a text in a denser script gets as many words.
_MOST_STRETCHES = 8  # A term that is found in more is a common word.
_PROSE_TERMS = (
    r"[A-Z](?<=[a-z,] .)[A-Za-z]{2,30}",
    r"[0-9][0-9,.]{1,20}[0-9]",
    r"[《“「`][^\n《》“”「」`]{2,30}[》”」`]",
)
_CODE_TERMS = (r"[A-Za-z_][A-Za-z0-9_]{4,60}",)


def contexts(sources: Sequence[Source], stretches: Sequence[Stretch], code: bool) -> list[tuple[Stretch, ...]]:
    """For each stretch, passages from outside it, in reading order."""
    terms = [_terms(sources, stretch, code) for stretch in stretches]
    holders: dict[str, list[Stretch]] = {}
    for stretch, own in zip(stretches, terms):
        for term in own:
            if len(found := holders.setdefault(term, [])) <= _MOST_STRETCHES:
                found.append(stretch)
    return [_context(sources, stretch, own, holders) for stretch, own in zip(stretches, terms)]


def _terms(sources: Sequence[Source], stretch: Stretch, code: bool) -> set[str]:
    found: set[str] = set()
    for pattern in _CODE_TERMS if code else _PROSE_TERMS:
        for number, start, end in pieces(sources, stretch):
            found.update(re.compile(pattern).findall(sources[number].text, start, end))
    # In code, a plain word in lower case is mostly from a comment.
    return {term for term in found if "_" in term or not term.islower()} if code else found


def _context(
    sources: Sequence[Source], own: Stretch, terms: set[str], holders: dict[str, list[Stretch]]
) -> tuple[Stretch, ...]:
    length = sum(end - start for _, start, end in pieces(sources, own))
    edge, radius, room = round(_EDGE * length), round(_RADIUS * length), SHARE * length
    wanted = [(0, 0, edge), (own.first, own.start - edge, own.start), (own.last, own.end, own.end + edge)]
    room -= 3 * edge
    shared = [term for term in terms if 1 < len(holders[term]) <= _MOST_STRETCHES]
    for term in sorted(shared, key=lambda term: (len(holders[term]), -len(term), term)):
        if room <= 0:
            break
        for number, place in _first_mention(sources, next(one for one in holders[term] if one != own), term):
            wanted.append((number, place - radius, place + len(term) + radius))
            room -= 2 * radius + len(term)
    chosen: list[Stretch] = []
    for number, start, end in sorted(wanted):
        start, end = _whole_words(sources[number].text, start, end)
        if (own.first, own.start) <= (number, start) < (own.last, own.end):
            start = own.end if number == own.last else end
        elif number == own.first and start < own.start:
            end = min(end, own.start)
        if chosen and chosen[-1].first == number and start <= chosen[-1].end:
            chosen[-1] = chosen[-1]._replace(end=max(end, chosen[-1].end))
        elif start < end:
            chosen.append(Stretch(number, start, number, end))
    return tuple(chosen)


def _first_mention(sources: Sequence[Source], stretch: Stretch, term: str) -> Iterator[tuple[int, int]]:
    for number, start, end in pieces(sources, stretch):
        if (place := sources[number].text.find(term, start, end)) >= 0:
            yield number, place
            return


def _whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    """Moves both ends outwards to a line's end, or else a space, where one is near. Half a word looks like a typo."""
    start, end = max(0, start), min(len(text), end)
    before = (text.rfind(mark, max(0, start - 40), start) for mark in "\n ")
    after = (text.find(mark, end, end + 40) for mark in "\n ")
    return next((at + 1 for at in before if at >= 0), start), next((at for at in after if at >= 0), end)
