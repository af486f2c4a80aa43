"""What the user has waived is not raised again: seats are told, and code drops a plain repeat."""

from __future__ import annotations

from collections.abc import Sequence

from council.engine import prompting
from council.judging import corrections, duplicates, ledger
from council.model.plan import Plan, Source
from council.model.verdict import Finding
from council.protocols.rereview.record import Carried


def _waived(carried: Carried) -> list[Finding]:
    return [one for one in ledger.claims(*carried.unsettled, *carried.closed, *carried.improvements) if one.waived]


def told(plan: Plan, carried: Carried) -> Plan:
    """For a whole council, which is otherwise shown nothing of the earlier session."""
    lines = [prompting.one_line(f'"{one.quote}": {one.claim} {one.note}') for one in _waived(carried)]
    if not lines:
        return plan
    return plan._replace(guidance=(*plan.guidance, Source("findings", prompting.bullets(lines), "waived")))


def without_repeats(fresh: Sequence[Finding], carried: Carried) -> list[Finding]:
    waived = _waived(carried)
    return [item for item in fresh if not all(any(repeats(one, old) for old in waived) for one in ledger.claims(item))]


def repeats(new: Finding, old: Finding) -> bool:
    """Another fault in the same passage is no repeat, and a blocker never repeats an improvement."""
    if new.path != old.path or (new.severity == "blocker" and old.severity != "blocker"):
        return False
    if new.replacement is not None and old.replacement is not None and ledger.same_passage(new, old):
        if corrections.change(new) == corrections.change(old):
            return True
        if new.severity != "blocker":
            return corrections.difference(new).wrong == corrections.difference(old).wrong
    together = new.quote == old.quote or ledger.same_passage(new, old)
    return together and (new.claim == old.claim or duplicates.alike(old, new, together))
