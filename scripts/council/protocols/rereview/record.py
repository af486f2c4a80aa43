"""What a re-review's plan freezes of the session before it."""

from typing import NamedTuple

from council.model.plan import Plan
from council.model.verdict import Finding


class Change(NamedTuple):
    path: str
    start: int  # Where the new words are, in the new source.
    end: int
    before: str  # The old words.
    old_start: int = 0


class Carried(NamedTuple):
    changes: tuple[Change, ...] = ()  # Empty where a full council sits.
    unsettled: tuple[Finding, ...] = ()  # Blockers that are open, or accepted as risks.
    closed: tuple[Finding, ...] = ()  # Blockers that were dismissed or downgraded.
    improvements: tuple[Finding, ...] = ()
    numbered: int = 0  # How many findings fresh readers have numbered so far.
    unread: tuple[str, ...] = ()  # Files that were judged before, are not known to be gone, and are not read now.
    withdrawn: tuple[str, ...] = ()  # Secret files that the change no longer commits.
    images: int = 0  # The most screenshots that an earlier council saw.
    unseen: tuple[str, ...] = ()  # Claims that nobody can rule on, because what they are about is not read.
    unchanged: tuple[str, ...] = ()  # Claims whose passage is as it was.
    masked_changed: bool = False  # Some value behind a mask may differ, so every masked passage counts as changed.
    needs_whole: bool = False  # Some claim has no passage to show the verifier.
    asks_each_claim: bool = False  # Format 1 asked the verifier about a merged blocker as a whole.


def of(plan: Plan) -> Carried:
    return plan.details_as(Carried)
