"""Ranks candidates by the mean of each reviewer's z-scores, and says how far that ranking can be trusted."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Optional

from council.base import resources
from council.base.errors import unknown
from council.base.jsondata import Json
from council.base.messages import Message
from council.base.records import NamedTuple

HIGH_MARGIN = 0.6
HIGH_RAW_LEAD = 0.9
HIGH_TOTAL = 5
MEDIUM_MARGIN = 0.25
# Figures are compared at this many decimal places, so that floating-point noise neither breaks a tie nor misses a bar.
PLACES = 6


class Cap(NamedTuple):
    """A score under `under` in this dimension holds the total down to `total`."""

    dimension: str
    under: float
    total: float


class Rubric(NamedTuple):
    weights: dict[str, float]
    caps: tuple[Cap, ...] = ()

    def total(self, scores: Mapping[str, float]) -> float:
        weighted = math.fsum(weight * scores[dimension] for dimension, weight in self.weights.items())
        limits = [float(cap.total) for cap in self.caps if scores[cap.dimension] < cap.under]
        return round(min([weighted, *limits]), PLACES)


class Review(NamedTuple):
    reviewer: str  # Unique among the reviews.
    scores: dict[str, dict[str, float]]  # Label, then dimension.
    blocking_issues: dict[str, tuple[str, ...]] = {}  # noqa: RUF012 - never changed in place.
    stated_ranking: tuple[str, ...] = ()


class _Tally(NamedTuple):
    """What the reviewers gave one candidate, each by the reviewer's name."""

    label: str
    totals: dict[str, float]
    z_scores: dict[str, float]
    issues: dict[str, tuple[str, ...]]

    def merit(self, without: Optional[str] = None) -> tuple[bool, bool, float]:
        """Greater is better: unblocked first, then scored at all, then the mean z-score."""
        z_scores = [z for reviewer, z in self.z_scores.items() if reviewer != without]
        return all(reviewer == without for reviewer in self.issues), bool(z_scores), average(z_scores)

    @property
    def raw(self) -> float:
        return average(self.totals.values())

    @property
    def z(self) -> float:
        return average(self.z_scores.values())


def rubrics() -> dict[str, Rubric]:
    table = resources.table("rubrics")
    caps = tuple(Cap(**cap) for cap in table["caps"])
    return {domain: Rubric(dict(weights), caps) for domain, weights in table["weights"].items()}


def rubric(domain: str) -> Rubric:
    known = rubrics()
    if domain not in known:
        raise unknown(Message("domain"), domain, known)
    return known[domain]


def rank(candidates: Sequence[str], reviews: Sequence[Review], rubric: Rubric, language: str = "en") -> Json:
    """What `score` prints. Blocked candidates come last; when all are, the confidence is `blocked`."""
    totals = {
        review.reviewer: {label: rubric.total(scores) for label, scores in sorted(review.scores.items())}
        for review in reviews
    }
    tallies = {label: _Tally(label, {}, {}, {}) for label in candidates}
    for review in reviews:
        for label, z in _z_scores(totals[review.reviewer]).items():
            tallies[label].totals[review.reviewer] = totals[review.reviewer][label]
            tallies[label].z_scores[review.reviewer] = z
        for label, issues in review.blocking_issues.items():
            if issues:
                tallies[label].issues[review.reviewer] = issues
    order = sorted(tallies.values(), key=lambda tally: (tally.merit(), tally.raw), reverse=True)
    margin = round(order[0].z - order[1].z, PLACES) if len(order) > 1 else 0.0
    warnings = [text for review in reviews if (text := _warning(review, totals[review.reviewer], language))]
    warnings += [resources.say(language, "scores.unscored", label=tally.label) for tally in order if not tally.totals]
    return {
        "winner": order[0].label if order and order[0].totals else None,
        "confidence": _confidence(order, list(totals), margin),
        "tied_with_next": len(order) > 1 and order[0].merit() == order[1].merit(),
        "top_margin": round(margin, 4),
        "weights": dict(rubric.weights),
        "ranking": [_row(tally) for tally in order],
        "totals": totals,
        "warnings": warnings,
    }


def average(values: Collection[float]) -> float:
    return round(math.fsum(values) / len(values), PLACES) + 0.0 if values else 0.0  # Adding zero clears a -0.0.


def _spread(values: Collection[float]) -> tuple[float, float]:
    """The mean and the population's standard deviation."""
    if len(set(values)) < 2:
        return next(iter(values), 0.0), 0.0
    mean = math.fsum(values) / len(values)
    return mean, math.sqrt(math.fsum((value - mean) ** 2 for value in values) / len(values))


def _z_scores(totals: dict[str, float]) -> dict[str, float]:
    mean, deviation = _spread(totals.values())
    return {label: (total - mean) / deviation if deviation else 0.0 for label, total in totals.items()}


def _confidence(order: Sequence[_Tally], reviewers: Sequence[str], margin: float) -> str:
    if order and order[0].issues:
        return "blocked"
    if len(order) < 2 or len(reviewers) < 2 or margin < MEDIUM_MARGIN:
        return "low"
    winner, *rivals = order
    for dropped in reviewers:
        if winner.merit(dropped) <= max(rival.merit(dropped) for rival in rivals):
            return "low"
    lead = round(winner.raw - rivals[0].raw, PLACES)
    return "high" if margin >= HIGH_MARGIN and lead >= HIGH_RAW_LEAD and winner.raw > HIGH_TOTAL else "medium"


def _row(tally: _Tally) -> Json:
    count = len(tally.totals)
    deviation = _spread(tally.z_scores.values())[1]
    return {
        "candidate_id": tally.label,
        "raw_mean": round(tally.raw, 4),
        "normalized_mean": round(tally.z, 4),
        "normalized_stderr": round(deviation / math.sqrt(count - 1), 4) if count > 1 else 0.0,
        "review_count": count,
        "blocked": bool(tally.issues),
        "blocking_issues": list(dict.fromkeys(issue for issues in tally.issues.values() for issue in issues)),
    }


def _warning(review: Review, totals: dict[str, float], language: str) -> str:
    if len(totals) > 1 and len(set(totals.values())) == 1:
        return resources.say(language, "scores.flat", reviewer=review.reviewer)
    # A reviewer may rightly put a candidate that it blocked below one that it scored lower.
    stated = [label for label in review.stated_ranking if label in totals]
    for first, second in zip(stated, stated[1:]):
        if totals[first] < totals[second] and not review.blocking_issues.get(second):
            return resources.say(language, "scores.contradiction", reviewer=review.reviewer, first=first, second=second)
    return ""
