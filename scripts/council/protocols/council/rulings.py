"""How a council's rulings enter the ledger: what the Chairman may close or merge, and what takes another seat."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import product

from council.base.jsondata import Json
from council.base.resources import say
from council.judging import ledger
from council.material import quotes
from council.model.events import Events
from council.model.plan import Material, Plan, Source
from council.model.verdict import Check, Finding
from council.protocols.council.options import Options, alike

CHECKER = "deliverable-checker"


def locked(item: Finding, reviewers: int) -> bool:
    """Most of the reviewers ruled it blocking, so the Chairman cannot close it."""
    return 2 * sum(check.ruling == "blocking" for check in item.checks) > reviewers


def locked_repeats(findings: Sequence[Finding], reviews: Sequence[Json]) -> dict[str, str]:
    """Each locked blocker that most reviewers hold to repeat an earlier locked one, with that one's id.

    No ruling could close it or part it from its original, so the Chairman need not read it.
    """
    groups = ledger.linked(_agreed_links(reviews))
    first: dict[str, str] = {}
    originals = {
        item.id: first.setdefault(groups[item.id][0], item.id)
        for item in sorted(findings, key=lambda item: item.grounded is False)
        if item.id in groups and locked(item, len(reviews))
    }
    return {repeat: original for repeat, original in originals.items() if repeat != original}


def options_of(plan: Plan, events: Events) -> Options:
    return Options((events.answer(seat.role) or {}).get("options", ()) for seat in plan.of_kind("member"))


def settle(
    findings: Sequence[Finding], reviews: Sequence[Json], chairman: Json, options: Options, language: str
) -> list[Finding]:
    """Each blocker after the Chairman's answer (empty while there is none), not yet merged."""
    rulings = chairman.get("rulings", {})
    blockers = [item for item in findings if item.severity == "blocker"]
    refusals = {item.id: _refusal(item, rulings.get(item.id, {}), len(reviews)) for item in blockers}
    upheld = {key for key in refusals if refusals[key] or rulings.get(key, {}).get("ruling") not in ledger.CLOSING}
    twins = ledger.linked(_links(rulings))
    settled = []
    for item in blockers:
        ruling, refusal = rulings.get(item.id, {}), refusals[item.id]
        if item.id not in upheld and ledger.same_as(ruling) and upheld.intersection(twins[item.id]):
            refusal = "duplicate"
        if _against_another_option(item, ruling, chairman, options, locked(item, len(reviews))):
            note = say(language, "verdict.other-option", option=item.option)
            item = ledger.rule(item, Check("chairman", "downgraded", ruling.get("reason", item.claim)), note)
        elif ruling:
            check = Check("chairman", ruling["ruling"], ruling["reason"])
            note = say(language, f"verdict.{refusal}") if refusal else ""
            item = item._replace(checks=(*item.checks, check), note=note) if refusal else ledger.rule(item, check)
        settled.append(item)
    return settled


def _refusal(item: Finding, ruling: Json, reviewers: int) -> str:
    """The message that says why a ruling which would close the blocker does not."""
    if ruling.get("ruling") not in ledger.CLOSING:
        return ""
    if locked(item, reviewers):
        return "locked"
    return "" if ledger.is_reason(ruling["reason"]) else "no-reason"


def _against_another_option(item: Finding, ruling: Json, chairman: Json, options: Options, is_locked: bool) -> bool:
    """The Chairman must say so, and why. For a locked blocker, the members' own lists must bear that out."""
    choice: str = chairman.get("choice", "")
    if not choice or not item.option:
        return False
    if item.authors != ("chairman",) and (ruling.get("against_choice", True) or not ledger.is_reason(ruling["reason"])):
        return False
    if options.differ(item.option, choice):
        return True
    same = choice == options.find(item.option) or alike(item.option, options.names.get(choice, choice))
    return not is_locked and not same


def answered(blockers: Sequence[Finding], chairman: Json) -> dict[str, bool]:
    """The open blockers that the deliverable is said to answer, and whether each one's quote is still in it."""
    deliverable, rulings = chairman.get("deliverable", ""), chairman.get("rulings", {})
    finder = quotes.Finder(Material((Source("deliverable", deliverable),)), ())
    return {
        item.id: bool(finder.find(item.quote).grounded)
        for item in blockers
        if item.holds and deliverable.strip() and rulings.get(item.id, {}).get("answered")
    }


def checked(plan: Plan, events: Events, blockers: Sequence[Finding]) -> list[Finding]:
    """The blockers after the checker has compared each with the deliverable."""
    kept = answered(blockers, events.answer("chairman") or {})
    rulings = (events.answer(CHECKER) or {}).get("rulings", {})

    def after(item: Finding) -> Finding:
        if kept[item.id]:
            return item._replace(note=say(plan.language, "verdict.still-there"))
        if ruling := rulings.get(item.id):
            return ledger.rule(item, Check(CHECKER, ruling["ruling"], ruling["reason"]), ruling["reason"])
        if plan.of_kind("checker"):
            return item._replace(note=say(plan.language, "verdict.unchecked"))
        # Only release 0.1 asked whether a deliverable answers a blocker with no checker. Its verdicts keep their word.
        return ledger.rule(item, Check("chairman", "fixed", note := say(plan.language, "verdict.answered")), note)

    return [after(item) if item.id in kept else item for item in blockers]


def merged(blockers: Sequence[Finding], reviews: Sequence[Json], chairman: Json) -> list[Finding]:
    """Each fault once. Where reviewers compared two blockers, the Chairman's word on them is one vote among theirs."""
    votes, links = _votes(reviews), _agreed_links(reviews)

    def kept_apart(one: str, other: str) -> bool:
        compared = sum(one in review["checks"] and other in review["checks"] for review in reviews)
        return 2 * (votes[min(one, other), max(one, other)] + 1) <= compared + 1

    for one, other in _links(chairman.get("rulings", {})):
        groups = ledger.linked(links)
        if not any(kept_apart(*pair) for pair in product(groups.get(one, [one]), groups.get(other, [other]))):
            links.append((one, other))
    return list(ledger.ordered(sorted(ledger.merge(blockers, links), key=lambda item: -len(item.authors))))


def _links(rulings: Json) -> list[tuple[str, str]]:
    return [(blocker, ledger.same_as(ruling)) for blocker, ruling in rulings.items() if ledger.same_as(ruling)]


def _agreed_links(reviews: Sequence[Json]) -> list[tuple[str, str]]:
    return [pair for pair, count in _votes(reviews).items() if 2 * count > len(reviews)]


def _votes(reviews: Sequence[Json]) -> Counter[tuple[str, str]]:
    """How many reviewers hold each pair to be one fault, so that two who chain them differently still agree."""
    groups = (ledger.linked(_links(review["checks"])) for review in reviews)
    return Counter((one, other) for own in groups for one, group in own.items() for other in group if one < other)
