"""Pooled findings as a person reads them: the gravest blocker first, and each improvement once.

The verdict itself keeps its order and every finding, since programs and stored sidecars depend on it.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from council.judging import ledger
from council.model.verdict import Finding, Verdict

# The share of their terms that two claims have in common. Among a model's blockers, different faults stayed under
# 0.36. On different passages it takes more, as "this figure needs a source" may be said of two figures.
ALIKE, ALIKE_ELSEWHERE = 0.4, 0.6
FEWEST_TERMS = 8  # A shorter claim says too little to be told from another.
MOST_COMPARED = 200
_TERM = r"([a-z]{4,5})[a-z]*|(\d+)|(?=([^\W\x00-\u2e7f]{2}))"  # A word's start, a number, or two Chinese characters.


def findings(verdict: Verdict) -> tuple[Finding, ...]:
    if not verdict.pooled:
        return verdict.findings
    holding = sorted((item for item in verdict.findings if item.holds), key=_urgency)
    closed = [item for item in verdict.findings if item.severity == "blocker" and not item.holds]
    improvements = [item for item in verdict.findings if item.severity != "blocker"]
    return (*holding, *closed, *ledger.merge(improvements, _alike(improvements[:MOST_COMPARED])))


def _urgency(item: Finding) -> tuple[int, float]:
    """Seats tend to list the gravest fault first, and an id's number is the place in its seat's list."""
    places = [int(one.id[1:]) if one.id[1:].isdecimal() else 0 for one in (item, *item.duplicates)]
    return -len(item.authors), sum(places) / len(places)


def _alike(improvements: Sequence[Finding]) -> list[tuple[str, str]]:
    """Links each improvement to the first one that another seat put in much the same words."""
    firsts: list[tuple[Finding, set[tuple[str, ...]]]] = []
    links = []
    for item in improvements:
        # Different remarks on one sentence both repeat it, above all in their fixes.
        terms = _terms(item.claim) - _terms(item.quote)
        if len(terms) < FEWEST_TERMS:
            continue
        for first, known in firsts:
            needed = ALIKE if first.quote == item.quote or ledger.same_passage(first, item) else ALIKE_ELSEWHERE
            comparable = first.authors != item.authors and first.option == item.option
            if comparable and 2 * len(terms & known) >= needed * (len(terms) + len(known)):
                links.append((first.id, item.id))
                break
        else:
            firsts.append((item, terms))
    return links


def _terms(text: str) -> set[tuple[str, ...]]:
    return set(re.findall(_TERM, text.casefold()))
