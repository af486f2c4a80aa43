"""What a re-review's plan freezes of the session before it."""

from collections.abc import Iterator

from council.base.records import NamedTuple
from council.base.resources import say
from council.judging import ledger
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
    mended: tuple[Finding, ...] = ()  # Blockers that were reproduced and then fixed. Their scripts still run.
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
    rewritten: float = 1.0  # The share that the author has changed since the last full council, at most.

    def to_rule_on(self) -> list[Finding]:
        """Each claim that still stands and whose material is read."""
        asked = [one for item in self.unsettled for one in self.askers(item).values()]
        return [one for one in {one.id: one for one in asked}.values() if one.id not in self.unseen]

    def askers(self, item: Finding) -> dict[str, Finding]:
        """For each standing claim of a merged blocker, the one that the verifier is asked about: its first copy."""
        first: dict[tuple[object, ...], Finding] = {}
        askers = {}
        for one in ledger.claims(item):
            if one.status in ledger.CLOSING:
                continue
            askers[one.id] = first.setdefault((one.claim, one.quote, one.path, one.span), one)
            # A stored format 1 ruling on the whole group does not reach a passage that was left standing elsewhere.
            if not self.asks_each_claim and (not one.span or ledger.same_passage(item, one)):
                askers[one.id] = item
        return askers

    def unread_notes(self, language: str) -> Iterator[str]:
        if self.unread:
            yield say(language, "delta.unread", paths=say(language, "report.comma").join(self.unread))
        yield from (say(language, "delta.unseen", id=item.id) for item in self.unsettled if item.id in self.unseen)
