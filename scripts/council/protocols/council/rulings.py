"""How a council's rulings enter the ledger: what the Chairman may close or merge, and what takes another seat."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product

from council.base.resources import say
from council.judging import ledger
from council.material import quotes
from council.model.answers import Ruling
from council.model.plan import Material, Plan, Source
from council.model.verdict import Check, Finding
from council.protocols.council.options import Options, alike
from council.protocols.council.records import ChairmanAnswer

CHECKER = "deliverable-checker"
Rulings = Mapping[str, Ruling]  # One seat's, by blocker.


def locked(item: Finding, reviewers: int) -> bool:
    """Code reproduced it, or most of the reviewers ruled it blocking, so the Chairman cannot close it."""
    return ledger.is_proven(item) or 2 * sum(check.ruling == "blocking" for check in item.checks) > reviewers


def locked_repeats(findings: Sequence[Finding], reviews: Sequence[Rulings]) -> dict[str, str]:
    """Each locked blocker that most reviewers hold to repeat an earlier locked one, with that one's id.

    No ruling could close it or part it from its original, so the Chairman need not read it.
    """
    groups = ledger.linked(_agreed_links(reviews))
    first: dict[str, str] = {}
    originals = {
        item.id: first.setdefault(groups[item.id][0], item.id)
        for item in sorted(findings, key=lambda item: (not item.must_pass, item.grounded is False))
        if item.id in groups and locked(item, len(reviews))
    }
    return {repeat: original for repeat, original in originals.items() if repeat != original}


def settle(
    findings: Sequence[Finding], reviews: Sequence[Rulings], chairman: ChairmanAnswer, options: Options, language: str
) -> list[Finding]:
    """Each blocker after the Chairman's answer (empty while there is none), not yet merged."""
    rulings = chairman.rulings
    blockers = [item for item in findings if item.severity == "blocker"]
    closing = {blocker: ruling for blocker, ruling in rulings.items() if ruling.ruling in ledger.CLOSING}
    refusals = {item.id: _refusal(item, closing[item.id], len(reviews)) for item in blockers if item.id in closing}
    upheld = {item.id for item in blockers if item.id not in closing or refusals[item.id]}
    twins = ledger.linked(_links(rulings))
    settled = []
    for item in blockers:
        ruling, refusal = rulings.get(item.id), refusals.get(item.id)
        if item.id not in upheld and closing[item.id].original and upheld.intersection(twins[item.id]):
            refusal = "duplicate"
        if _against_another_option(item, ruling, chairman.choice, options, locked(item, len(reviews))):
            note = say(language, "council.other-option", option=item.option)
            item = ledger.rule(item, Check("chairman", "downgraded", ruling.reason if ruling else item.claim), note)
        elif ruling:
            check = Check("chairman", ruling.ruling, ruling.reason)
            note = say(language, f"council.{refusal}") if refusal else ""
            item = item._replace(checks=(*item.checks, check), note=note) if refusal else ledger.rule(item, check)
        settled.append(item)
    return settled


def _refusal(item: Finding, closing: Ruling, reviewers: int) -> str:
    """The message that says why a ruling which would close the blocker does not."""
    if locked(item, reviewers):
        return "reproduced" if item.must_pass else "locked"
    return "" if ledger.is_reason(closing.reason) else "no-reason"


def _against_another_option(
    item: Finding, ruling: Ruling | None, choice: str, options: Options, is_locked: bool
) -> bool:
    """The Chairman must say so, and why. For a locked blocker, the members' own lists must bear that out."""
    said_so = ruling and not ruling.against_choice and ledger.is_reason(ruling.reason)
    if not (choice and item.option and (said_so or item.authors == ("chairman",))):
        return False
    if options.differ(item.option, choice):
        return True
    same = choice == options.find(item.option) or alike(item.option, options.names.get(choice, choice))
    return not is_locked and not same


def answered(blockers: Sequence[Finding], chairman: ChairmanAnswer) -> dict[str, bool]:
    """The open blockers that the deliverable is said to answer, and whether each one's quote is still in it."""
    resolved = {blocker for blocker, ruling in chairman.rulings.items() if ruling.answered}
    finder = quotes.Finder(Material((Source("deliverable", chairman.deliverable),)), ())
    return {
        item.id: bool(finder.find(item.quote).grounded)
        for item in blockers
        if item.holds and chairman.deliverable.strip() and item.id in resolved
    }


def checked(plan: Plan, blockers: Sequence[Finding], chairman: ChairmanAnswer, rulings: Rulings) -> list[Finding]:
    """The blockers after the checker has compared each with the deliverable."""
    kept = answered(blockers, chairman)

    def after(item: Finding) -> Finding:
        if kept[item.id]:
            return item._replace(note=plan.say("council.still-there"))
        if ruling := rulings.get(item.id):
            return ledger.rule(item, Check(CHECKER, ruling.ruling, ruling.reason), ruling.reason)
        if plan.of_kind("checker"):
            return item._replace(note=plan.say("council.unchecked"))
        # Only release 0.1 asked whether a deliverable answers a blocker with no checker. Its verdicts keep their word.
        return ledger.rule(item, Check("chairman", "fixed", note := plan.say("council.answered")), note)

    return [after(item) if item.id in kept else item for item in blockers]


def merged(
    blockers: Sequence[Finding], reviews: Sequence[Rulings], chairman: ChairmanAnswer, joined: Mapping[str, str]
) -> list[Finding]:
    """Each fault once. Where reviewers compared two blockers, the Chairman's word on them is one vote among theirs."""
    votes, links = _votes(reviews), _agreed_links(reviews)

    def kept_apart(one: str, other: str) -> bool:
        compared = sum(one in review and other in review for review in reviews)
        return 2 * (votes[min(one, other), max(one, other)] + 1) <= compared + 1

    for one, other in _links(chairman.rulings):
        groups = ledger.linked(links)
        if not any(kept_apart(*pair) for pair in product(groups.get(one, [one]), groups.get(other, [other]))):
            links.append((one, other))
    return list(
        ledger.ordered(sorted(ledger.merge(blockers, [*links, *joined.items()]), key=lambda item: -len(item.authors)))
    )


def _links(rulings: Rulings) -> list[tuple[str, str]]:
    return [(blocker, ruling.original) for blocker, ruling in rulings.items() if ruling.original]


def _agreed_links(reviews: Sequence[Rulings]) -> list[tuple[str, str]]:
    return [pair for pair, count in _votes(reviews).items() if 2 * count > len(reviews)]


def _votes(reviews: Sequence[Rulings]) -> Counter[tuple[str, str]]:
    """How many reviewers hold each pair to be one fault, so that two who chain them differently still agree."""
    groups = (ledger.linked(_links(review)) for review in reviews)
    return Counter((one, other) for own in groups for one, group in own.items() for other in group if one < other)
