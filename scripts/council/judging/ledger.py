"""The ledger: every blocker stays in it, and is open until the Chairman closes it with a reason."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from council import jsondata
from council.jsondata import Json
from council.resources import say
from council.verdict import Check, Finding

STATUS_ORDER = ("open", "accepted-risk", "fixed", "downgraded", "dismissed")


def same_as(ruling: Json) -> str:
    """The id that a ruling calls a duplicate, if any."""
    other = (ruling.get("same_as") or "").strip().upper()
    return "" if other in ("NULL", "NONE") else other


def locked(item: Finding, reviewers: int) -> bool:
    """Most of the reviewers ruled it blocking, so the Chairman cannot close it."""
    return 2 * sum(check.ruling == "blocking" for check in item.checks) > reviewers


def locked_repeats(findings: Sequence[Finding], reviews: Sequence[Json]) -> dict[str, str]:
    """Each locked blocker that most reviewers hold to repeat an earlier locked one, with that one's id.

    No ruling could close it or part it from its original, so the Chairman need not read it.
    """
    groups = _groups(_agreed_links(reviews))
    first: dict[str, str] = {}
    originals = {
        item.id: first.setdefault(groups[item.id][0], item.id)
        for item in sorted(findings, key=lambda item: item.grounded is False)
        if item.id in groups and locked(item, len(reviews))
    }
    return {repeat: original for repeat, original in originals.items() if repeat != original}


def settle(findings: Sequence[Finding], reviews: Sequence[Json], chairman: Json, language: str) -> list[Finding]:
    """Applies the Chairman's answer (empty while there is none) and shows each fault once, open blockers first."""
    rulings = chairman.get("rulings", {})
    blockers = [
        _ruled(item, rulings.get(item.id, {}), len(reviews), chairman, language)
        for item in findings
        if item.severity == "blocker"
    ]
    links = _agreed_links(reviews) + _links(rulings)
    merged = sorted(merge(blockers, links), key=lambda item: (STATUS_ORDER.index(item.status), -len(item.authors)))
    return merged + by_weight(merge([item for item in findings if item.severity != "blocker"], ()), merged)


def _ruled(item: Finding, ruling: Json, reviewers: int, chairman: Json, language: str) -> Finding:
    status, note = "open", ""
    if ruling.get("ruling") in ("downgraded", "dismissed"):
        if locked(item, reviewers):
            note = say(language, "verdict.locked")
        elif not ruling["reason"].strip():
            note = say(language, "verdict.no-reason")
        else:
            status = ruling["ruling"]
    if status == "open" and _against_another_option(item, ruling, chairman):
        status, note = "downgraded", say(language, "verdict.other-option", option=item.option)
    elif status == "open" and ruling.get("answered") and chairman["deliverable"].strip():
        status, note = "fixed", say(language, "verdict.answered")
    checks = (Check("chairman", ruling["ruling"], ruling["reason"]),) if ruling else ()
    return item._replace(status=status, note=note, checks=item.checks + checks)


def _against_another_option(item: Finding, ruling: Json, chairman: Json) -> bool:
    """Seats spell an option in their own ways, so a different name is not enough: the Chairman must agree."""
    choice, option = _plain(chairman.get("choice", "")), _plain(item.option)
    if not choice or not option or choice == option:
        return False
    return not ruling["against_choice"] if "against_choice" in ruling else item.authors == ("chairman",)


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).strip(".。")


def _links(rulings: Json) -> list[tuple[str, str]]:
    return [(blocker, same_as(ruling)) for blocker, ruling in rulings.items() if same_as(ruling)]


def _groups(links: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Each linked id's whole group."""
    groups: dict[str, list[str]] = {}
    for one, other in links:
        small, large = sorted((groups.setdefault(one, [one]), groups.setdefault(other, [other])), key=len)
        if small is not large:
            large += small
            groups.update(dict.fromkeys(small, large))
    return groups


def _agreed_links(reviews: Sequence[Json]) -> list[tuple[str, str]]:
    votes = Counter(pair for review in reviews for pair in _duplicate_pairs(review["checks"]))
    return [pair for pair, count in votes.items() if 2 * count > len(reviews)]


def _duplicate_pairs(checks: Json) -> list[tuple[str, str]]:
    """Every pair that a reviewer holds to be one fault, so that two who chain them differently still agree."""
    return [(one, other) for one, group in _groups(_links(checks)).items() for other in group if one < other]


def merge(findings: Sequence[Finding], links: Iterable[tuple[str, str]]) -> list[Finding]:
    """One finding for each group of duplicates, with all their authors. A group is open while any of them is."""
    first_said: dict[tuple[object, ...], str] = {}
    repeats = [
        (first_said.setdefault((_plain(item.claim), _plain(item.quote), item.option, item.path), item.id), item.id)
        for item in findings
    ]
    groups = _groups([*links, *repeats])
    together: dict[str, list[Finding]] = {}
    for item in findings:
        together.setdefault(groups[item.id][0], []).append(item)
    merged = []
    for group in together.values():
        lead, *rest = sorted(group, key=lambda item: (STATUS_ORDER.index(item.status), item.grounded is False))
        authors = dict.fromkeys(author for item in (lead, *rest) for author in item.authors)
        duplicates = (*lead.duplicates, *map(jsondata.encode, rest))
        merged.append(lead._replace(authors=tuple(authors), duplicates=duplicates))
    return merged


def overlaps(item: Finding, path: str | None, start: int, end: int) -> bool:
    return bool(item.span) and item.path == path and item.span[0] < end and start < item.span[1]


def same_passage(one: Finding, other: Finding) -> bool:
    return bool(other.span) and overlaps(one, other.path, *other.span)


def by_passage(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Findings whose quotes overlap, together, in the order of their first mention."""
    passages: list[list[Finding]] = []
    for item in findings:
        if home := next((passage for passage in passages if same_passage(passage[0], item)), None):
            home.append(item)
        else:
            passages.append([item])
    return passages


def by_weight(improvements: Iterable[Finding], blockers: Sequence[Finding]) -> list[Finding]:
    """Passages that more seats remarked on come first; those that a blocker already covers come last."""

    def weight(passage: list[Finding]) -> tuple[bool, bool, int]:
        covered = any(item.holds and same_passage(item, passage[0]) for item in blockers)
        return covered, passage[0].grounded is False, -len({author for item in passage for author in item.authors})

    return [item for passage in sorted(by_passage(improvements), key=weight) for item in passage]
