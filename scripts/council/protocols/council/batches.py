"""What reviewers and the Chairman read of long material: the passages in question, a batch at a time."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence

from council.base import tokens
from council.engine.prompting import brief, line
from council.judging.findings import finder
from council.material import quotes
from council.model.plan import Plan, Source
from council.model.verdict import Finding

MOST_RULINGS = 120  # Each has four words to choose from, and providers refuse a schema with about 1,000.
# Characters around a blocker and around a correction, from the most generous. Each is widened to whole sentences.
RADII = ((2400, 600), (900, 250), (300, 80), (120, 0))
SHARE = 14  # One seat's passages aim at this fraction of the material,
LEAST_TOKENS = 5000  # or at this many tokens.
OPENING = 600
_CITED = r'"([^"\n]{12,200})"|“([^“”\n]{6,200})”|「([^「」\n]{6,200})」|`([^`\n]{12,200})`'


def split(plan: Plan, findings: Sequence[Finding]) -> list[list[Finding]]:
    """At least one batch. Neighbours in the material stay together, so that a repeat is seen with its original."""
    room = plan.division.window // 2 or math.inf  # Format 1 kept no window.
    batches: list[list[Finding]] = [[]]
    used = 0
    for item in sorted(findings, key=lambda item: (item.path or "", item.span)):
        size = len(item.quote + item.claim + item.fix) + 400  # In characters, which no text has fewer of than tokens.
        if batches[-1] and (len(batches[-1]) == MOST_RULINGS or used + size > room):
            batches.append([])
            used = 0
        batches[-1].append(item)
        used += size
    return batches


def allowance(plan: Plan) -> int:
    """The tokens of passages for one seat, over all of its batches."""
    return max(LEAST_TOKENS, plan.division.tokens // SHARE)


def briefs(plan: Plan, batches: Sequence[Sequence[Finding]]) -> list[str]:
    """How each batch's prompt opens."""
    if not plan.division.long:
        return [brief(plan)] * len(batches)
    room = min(allowance(plan), len(batches) * plan.division.window // 4)
    for radii in RADII:
        shown = [_passages(plan, batch, *radii) for batch in batches]
        if tokens.count("\n".join(source.text for sources in shown for source in sources)) <= room:
            break
    return [_worded(plan, sources) for sources in shown]


def whole_if_it_fits(plan: Plan, findings: Sequence[Finding]) -> str:
    """For a seat that checks the sources of all of it, or rewrites it."""
    fits = plan.division.tokens <= plan.division.window * 2 // 3
    return brief(plan) if fits else briefs(plan, [findings])[0]


def excerpt(plan: Plan, findings: Sequence[Finding]) -> str:
    """The opening of a prompt for a thread, which rereads it with every later request."""
    return _worded(plan, _passages(plan, findings, *RADII[2]))


def _worded(plan: Plan, sources: Sequence[Source]) -> str:
    return f"{brief(plan, sources)}\n{line('passages')}"


def _passages(plan: Plan, findings: Sequence[Finding], wide: int, narrow: int) -> tuple[Source, ...]:
    def around(path: str | None, span: tuple[int, ...], radius: int) -> quotes.Place:
        return quotes.Place(True, path, None, (span[0] - radius, span[1] + radius))

    places = [around(plan.material.sources[0].path, (0, 1), min(wide, OPENING))]
    for item in findings:
        if item.span:
            places.append(around(item.path, item.span, wide if item.severity == "blocker" else narrow))
        places += [around(one.path, one.span, narrow) for one in _cited(plan, item)]
    return quotes.passages(plan.material, places, 0)


def _cited(plan: Plan, item: Finding) -> Iterator[quotes.Place]:
    """Other passages that a claim quotes, such as the far end of a contradiction."""
    for groups in re.findall(_CITED, item.claim)[:3]:
        words = "".join(groups)
        if words not in item.quote and words not in (item.replacement or ""):
            place = finder(plan).find(words)
            if place.span and not place.ambiguous:
                yield place
