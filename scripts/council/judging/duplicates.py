"""Which findings plainly repeat another. What takes judgement is left to the reviewers."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from council.judging import corrections, ledger
from council.model.plan import Plan
from council.model.verdict import Finding

# The share of their terms that two claims have in common. Among a model's blockers, different faults stayed under
# 0.36. On different passages it takes more, as "this figure needs a source" may be said of two figures.
ALIKE, ALIKE_ELSEWHERE = 0.4, 0.6
FEWEST_TERMS = 8  # A shorter claim says too little to be told from another.
MOST_COMPARED = 200
_TERM = r"([a-z]{4,5})[a-z]*|(\d+)|(?=([^\W\x00-\u2e7f]{2}))"  # A word's start, a number, or two Chinese characters.


def repeats(findings: Sequence[Finding]) -> dict[str, str]:
    """Each finding that repeats an earlier one of its grade, with that one's id."""
    order = {item.id: number for number, item in enumerate(findings)}
    earlier: dict[str, list[Finding]] = {}
    for pair in _neighbours(findings):
        first, second = sorted(pair, key=lambda item: order[item.id])
        if first.severity == second.severity and same_fault(first, second):
            earlier.setdefault(second.id, []).append(first)
    leads: dict[str, str] = {}
    authors = {item.id: set(item.authors) for item in findings}
    for item in findings:
        for first in sorted(earlier.get(item.id, ()), key=lambda one: order[one.id]):
            lead = leads.get(first.id, first.id)
            # A seat that listed both, with different edits, meant them as two faults.
            if authors[lead].isdisjoint(item.authors) or same_edit(first, item):
                leads[item.id] = lead
                authors[lead].update(item.authors)
                break
    return leads


def corrections_of(plan: Plan, findings: Iterable[Finding]) -> list[Finding]:
    """Each correction once, in the order of the material."""
    order = {source.path: number for number, source in enumerate(plan.material.sources)}
    slips = [item for item in findings if item.correction]
    merged = ledger.merge(slips, repeats(slips).items())
    return sorted(merged, key=lambda item: (order.get(item.path or "", len(order)), item.span))


def under(findings: Iterable[Finding], leads: Mapping[str, str]) -> dict[str, list[Finding]]:
    """The repeats of each finding that has any."""
    twins: dict[str, list[Finding]] = {}
    for item in findings:
        if item.id in leads:
            twins.setdefault(leads[item.id], []).append(item)
    return twins


def _neighbours(findings: Sequence[Finding]) -> Iterator[tuple[Finding, Finding]]:
    """The pairs whose quotes overlap, and those that have no place."""
    placed = sorted((item for item in findings if item.span), key=lambda item: (item.path, item.span))
    unplaced = [item for item in findings if not item.span]
    for number, item in enumerate(placed):
        for other in placed[number + 1 : number + MOST_COMPARED]:
            if not ledger.same_passage(item, other):
                break
            yield item, other
    for number, item in enumerate(unplaced):
        yield from ((item, other) for other in unplaced[number + 1 : number + MOST_COMPARED])


def same_edit(one: Finding, other: Finding) -> bool:
    if not (one.editable and other.editable):
        return False
    return corrections.change(one) == corrections.change(other) or corrections.same_outcome(one, other)


def same_fault(one: Finding, other: Finding) -> bool:
    if one.option != other.option or one.grounded != other.grounded:
        return False
    if same_edit(one, other):
        return True
    if one.editable and other.editable and not corrections.overlap(one, other):
        return False  # Two slips in one sentence.
    together = ledger.same_passage(one, other)
    if not together and (one.span or other.span or (one.path, one.line) != (other.path, other.line)):
        return False
    if ledger.plain(one.claim) == ledger.plain(other.claim):
        return together or ledger.plain(one.quote) == ledger.plain(other.quote)
    return alike(one, other, together)


def alike(one: Finding, other: Finding, together: bool) -> bool:
    """Whether two claims, on one passage or not, are in much the same words."""
    terms, others = _terms(one.claim, one.quote), _terms(other.claim, other.quote)
    needed = ALIKE if together else ALIKE_ELSEWHERE
    enough = min(len(terms), len(others)) >= FEWEST_TERMS
    return enough and 2 * len(terms & others) >= needed * (len(terms) + len(others))


@lru_cache(maxsize=4096)
def _terms(claim: str, quote: str) -> frozenset[tuple[str, ...]]:
    """The claim's terms, less the quote's: any two remarks on one sentence would share those."""
    return frozenset(re.findall(_TERM, claim.casefold())) - frozenset(re.findall(_TERM, quote.casefold()))
