"""Findings as a person reads them: the gravest blocker first, then corrections, and each piece of advice once.

The verdict itself keeps its order and every finding, since programs and stored sidecars depend on it.
"""

from collections.abc import Sequence

from council.base.records import NamedTuple
from council.judging import corrections, duplicates, ledger
from council.model.verdict import Finding, Verdict


class Groups(NamedTuple):
    """Each finding is in one group, but for improvements that are fixed."""

    holding: list[Finding]
    corrections: list[Finding]  # With the blockers that turned out to be small errors.
    advice: list[Finding]
    closed: list[Finding]  # The other blockers.
    struck: list[Finding]  # Corrections that reviewers threw out.


def grouped(verdict: Verdict) -> Groups:
    groups = Groups([], [], [], [], [])
    for item in findings(verdict):
        if item.holds:
            groups.holding.append(item)
        elif item.severity == "blocker":
            (groups.corrections if corrections.is_slip(item) else groups.closed).append(item)
        elif item.status == "dismissed":
            groups.struck.append(item)
        elif item.status != "fixed":
            (groups.corrections if item.correction else groups.advice).append(item)
    # A correction that only repeats a blocker, or another seat's downgraded one, would be read twice.
    repeats = duplicates.repeats([one._replace(severity="blocker") for one in (*groups.holding, *groups.corrections)])
    groups.advice.extend(item for item in groups.corrections if item.id in repeats and item.correction)
    paths = {path: n for n, path in enumerate(dict.fromkeys(item.path for item in groups.corrections if item.path))}
    kept = (item for item in groups.corrections if item.id not in repeats or not item.correction)
    return groups._replace(corrections=sorted(kept, key=lambda one: (paths.get(one.path or "", len(paths)), one.span)))


def findings(verdict: Verdict) -> tuple[Finding, ...]:
    if not verdict.pooled:
        return verdict.findings
    holding = sorted((item for item in verdict.findings if item.holds), key=_urgency)
    closed = [item for item in verdict.findings if item.severity == "blocker" and not item.holds]
    slips = [item for item in verdict.findings if item.correction]
    advice = [item for item in verdict.findings if item.severity != "blocker" and not item.correction]
    return (*holding, *closed, *slips, *ledger.merge(advice, _alike(advice[: duplicates.MOST_COMPARED])))


def _urgency(item: Finding) -> tuple[int, float]:
    """Seats tend to list the gravest fault first, and an id's number is the place in its seat's list."""
    places = [int(one.id[1:]) if one.id[1:].isdecimal() else 0 for one in (item, *item.duplicates)]
    return -len(item.authors), sum(places) / len(places)


def _alike(improvements: Sequence[Finding]) -> list[tuple[str, str]]:
    """Links each improvement to the first one that another seat put in much the same words."""
    firsts: list[Finding] = []
    links = []
    for item in improvements:
        for first in firsts:
            together = first.quote == item.quote or ledger.same_passage(first, item)
            if (
                first.authors != item.authors
                and first.option == item.option
                and duplicates.alike(first, item, together)
            ):
                links.append((first.id, item.id))
                break
        else:
            firsts.append(item)
    return links
