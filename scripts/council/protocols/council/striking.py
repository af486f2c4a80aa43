"""The reviewers' vote on a correction: it stands, is struck, is left as advice, or is raised to a blocker."""

from __future__ import annotations

from council.base.resources import say
from council.judging import corrections
from council.model.terms import CorrectionRuling, RulingWord
from council.model.verdict import Check, Finding

AS_ON_A_BLOCKER: dict[CorrectionRuling, RulingWord] = {"error": "minor", "taste": "refuted"}


def voted(item: Finding, votes: dict[str, CorrectionRuling], language: str) -> Finding:
    """One voice raises it, as that reviewer could raise a blocker of its own, and the Chairman then rules.

    It takes a majority to strike it. A tie neither calls it an error nor loses it.
    """
    if "blocking" in votes.values():
        checks = tuple(Check(role, AS_ON_A_BLOCKER.get(vote, vote), "") for role, vote in votes.items())
        return item._replace(severity="blocker", correction=False, checks=checks)
    item = item._replace(checks=tuple(Check(role, vote, "") for role, vote in votes.items()))
    against = [vote for vote in votes.values() if vote != "error"]
    if 2 * len(against) > len(votes):
        why = "refuted" if "refuted" in against else "taste"
        return item._replace(status="dismissed", note=say(language, f"council.struck.{why}"))
    if against and 2 * len(against) == len(votes):
        return corrections.withheld(item)._replace(correction=False, note=say(language, "council.disputed"))
    return item
