"""The one ledger. A blocker stays in it, and ends only by `rule` (a seat's reason) or `accept` (the user's word)."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import get_args

from council.base.resources import say
from council.model.events import Events, Waived
from council.model.terms import FindingStatus, ReviewerRuling
from council.model.verdict import Check, Finding

STATUS_ORDER = ("open", "accepted-risk", "fixed", "downgraded", "dismissed")
REVIEWERS_RULINGS = get_args(ReviewerRuling)
CLOSING: tuple[FindingStatus, ...] = ("fixed", "downgraded", "dismissed")
WAIVABLE: tuple[FindingStatus, ...] = ("open", "downgraded")
_BLOCK = 500  # Characters.


def rule(item: Finding, check: Check, note: str = "") -> Finding:
    """Records a seat's ruling on this very claim, and not on its duplicates. Only a reason lets it close the claim."""
    if check.ruling in CLOSING and not is_reason(check.reason):
        check, note = check._replace(ruling="open"), ""
    if check.ruling in CLOSING and is_proven(item):
        return item._replace(checks=(*item.checks, check))
    status = check.ruling if check.ruling in CLOSING else item.status
    ruled = item._replace(status=status, note=note or item.note, checks=(*item.checks, check))
    return regroup([ruled])


def is_proven(item: Finding) -> bool:
    """Code reproduced it, and its script has not passed since."""
    return item.must_pass and item.proof != "not-reproduced"


def is_reason(text: str) -> bool:
    return any(char.isalnum() for char in text)


def accept(item: Finding, note: str) -> Finding:
    """The user's word: an open blocker, with every claim shown under it, becomes an accepted risk."""
    if not item.holds:
        return item
    return regroup([one._replace(status="accepted-risk", note=note) if one.holds else one for one in claims(item)])


def waived(findings: Iterable[Finding], events: Events, language: str) -> list[Finding]:
    """Applies each waiver to the finding that is shown under that id."""
    notes = {one.finding: say(language, "verdict.waived", **one._asdict()) for one in events.of(Waived)}
    return [_waive(item, notes[item.id]) if item.id in notes else item for item in findings]


def _waive(item: Finding, note: str) -> Finding:
    """A blocker becomes an accepted risk. Anything less was no risk, and is set aside."""
    if item.holds:
        return accept(regroup([one._replace(waived=one.holds or one.waived) for one in claims(item)]), note)
    if item.status not in WAIVABLE:
        return item
    lead, *rest = (one._replace(status="dismissed", note=note, waived=True) for one in claims(item))
    return lead._replace(duplicates=tuple(rest))


def claims(*findings: Finding) -> list[Finding]:
    """Each claim of these merged findings on its own, the leading one of each first."""
    return [one for item in findings for one in (item._replace(duplicates=()), *claims(*item.duplicates))]


def distinct(item: Finding) -> list[Finding]:
    """The claims of a merged finding to show: one for each passage, and any that no reviewer called a repeat."""
    shown: list[Finding] = []
    for one in claims(item):
        reviewed = any(check.ruling in REVIEWERS_RULINGS for check in one.checks)
        if not any(_same_words(one, other) and (reviewed or one.claim == other.claim) for other in shown):
            shown.append(one)
    return shown


def _same_words(one: Finding, other: Finding) -> bool:
    if one.span and other.span:
        return same_passage(one, other)
    same_words = plain(one.quote or one.claim) == plain(other.quote or other.claim)
    return same_words and (one.path, one.line) == (other.path, other.line)


def regroup(group: Sequence[Finding]) -> Finding:
    """Claims of one fault as one finding, with all their authors. The claim that is furthest from closed leads."""

    def rank(item: Finding) -> tuple[int, ...]:
        status = STATUS_ORDER.index(item.status)
        return status, not is_proven(item), not item.proof, item.grounded is False, not item.editable

    lead, *rest = sorted(claims(*group), key=rank)
    authors = dict.fromkeys(author for item in (lead, *rest) for author in item.authors)
    return lead._replace(authors=tuple(authors), duplicates=tuple(rest))


def ordered(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Open blockers, closed ones, then the rest, each in the order given."""

    def rank(item: Finding) -> int:
        return STATUS_ORDER.index(item.status) if item.severity == "blocker" else len(STATUS_ORDER)

    return tuple(sorted(findings, key=rank))


def plain(text: str) -> str:
    return " ".join(text.casefold().split()).strip(".。")


def linked(links: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Each linked id's whole group."""
    groups: dict[str, list[str]] = {}
    for one, other in links:
        small, large = sorted((groups.setdefault(one, [one]), groups.setdefault(other, [other])), key=len)
        if small is not large:
            large += small
            groups.update(dict.fromkeys(small, large))
    return groups


def grouped(findings: Iterable[Finding], links: Iterable[tuple[str, str]]) -> list[list[Finding]]:
    """Linked findings together, and each other one alone, in the order of their first mention."""
    groups = linked(links)
    together: dict[str, list[Finding]] = {}
    for item in findings:
        together.setdefault(groups.get(item.id, [item.id])[0], []).append(item)
    return list(together.values())


def merge(findings: Sequence[Finding], links: Iterable[tuple[str, str]]) -> list[Finding]:
    """One finding for each group of duplicates, with all their authors. A group is open while any of them is."""
    first_said: dict[tuple[object, ...], str] = {}
    repeats = []
    for item in findings:
        words: tuple[object, ...] = (plain(item.claim), plain(item.quote), item.option, item.path, item.line)
        words += item.span if item.editable else ()  # A paragraph is often one line, and may have one slip twice.
        repeats.append((first_said.setdefault(words, item.id), item.id))
    return [regroup(group) for group in grouped(findings, [*links, *repeats])]


def merge_by_severity(findings: Sequence[Finding], links: Iterable[tuple[str, str]] = ()) -> list[Finding]:
    """The merged blockers, then the merged improvements by weight. `links` join only blockers."""
    blockers = merge([item for item in findings if item.severity == "blocker"], links)
    return blockers + by_weight(merge([item for item in findings if item.severity != "blocker"], ()), blockers)


def same_passage(one: Finding, other: Finding) -> bool:
    if not (one.span and other.span and one.path == other.path):
        return False
    return one.span[0] < other.span[1] and other.span[0] < one.span[1]


def by_passage(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Findings whose quotes overlap, together, in the order of their first mention."""
    passages: list[list[Finding]] = []
    touching: dict[tuple[str | None, int], list[int]] = {}  # By block of text, so that only neighbours are compared.
    for item in findings:
        numbers = range(item.span[0] // _BLOCK, item.span[1] // _BLOCK + 1) if item.span else ()
        near = [touching.setdefault((item.path, number), []) for number in numbers]
        if homes := [index for block in near for index in block if same_passage(passages[index][0], item)]:
            passages[min(homes)].append(item)
        else:
            for block in near:
                block.append(len(passages))
            passages.append([item])
    return passages


def by_weight(improvements: Iterable[Finding], blockers: Sequence[Finding]) -> list[Finding]:
    """Passages that more seats remarked on come first; those that a blocker already covers come last."""

    def weight(passage: list[Finding]) -> tuple[bool, bool, int]:
        covered = any(item.holds and same_passage(item, passage[0]) for item in blockers)
        return covered, passage[0].grounded is False, -len({author for item in passage for author in item.authors})

    return [item for passage in sorted(by_passage(improvements), key=weight) for item in passage]
