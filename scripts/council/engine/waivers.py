"""`waive`, for both doors: the user closes one finding, with their reason."""

from __future__ import annotations

from council.base.errors import CouncilError, unknown
from council.base.jsondata import Json
from council.base.messages import Message, fixed
from council.base.records import NamedTuple
from council.base.resources import say
from council.engine import prompting, runner
from council.engine.sessions import Session
from council.judging import ledger
from council.model.events import Waived
from council.model.verdict import Finding, Verdict
from council.reports import ordering
from council.reports.wording import Wording

MOST_QUOTED = 80


class Waiver(NamedTuple):
    stored: Json  # Its finding, reason and owner, masked.
    brief_line: str  # For COUNCIL.md, if the reason is a house rule.


def waive(session: Session, name: str, reason: str, owner: str | None) -> Waiver:
    given = {"reason": reason.strip(), "owner": _login() if owner is None else owner.strip()}
    for key, value in given.items():
        if not value:
            raise CouncilError(Message("The waiver has no {key}.", key=key), Message(f"Give {{--{key}}}."))
    with session.changing():
        verdict = runner.result(session)
        if verdict.envelope and not verdict.envelope.verifier_status:
            raise CouncilError("The verifier has not ruled yet.", "Go on with `run --session`, and waive afterwards.")
        if runner.step(session).jobs:  # A later answer could put a claim that the user never saw under that id.
            raise CouncilError("Some seats have yet to answer.", "Go on with `run --session`, and waive afterwards.")
        item = find(verdict, name)
        if item.status not in ledger.WAIVABLE:
            state = "waived" if item.waived else item.status
            raise CouncilError(
                Message("{id} is already {state}.", id=item.id, state=fixed(state)), "It needs no waiver."
            )
        # A page shows like advice as one finding, and the user means all of it.
        shown = {one.id for one in ledger.claims(item)}
        for one in (one for one in verdict.findings if one.id in shown):
            session.add(Waived(one.id, given["reason"], given["owner"]))
    stored = session.masked({"finding": item.id, **given})
    quote = prompting.one_line(item.quote)
    example = session.plan.say("waiver.example", quote=quote) if 0 < len(quote) <= MOST_QUOTED else ""
    return Waiver(stored, f"- {prompting.one_line(stored['reason'])}{example}")


def find(verdict: Verdict, name: str) -> Finding:
    """The finding under which a page shows that id."""
    shown = ordering.findings(verdict)
    for item in shown:
        if name.strip().upper() in (one.id.upper() for one in ledger.claims(item)):
            return item
    raise unknown(
        Message("finding"), name.strip().upper(), [item.id for item in shown if item.status in ledger.WAIVABLE][:40]
    )


def outcome(session: Session, waiver: Waiver, verdict: Verdict) -> tuple[Json, str]:
    """As data, and in words."""
    language, holding = session.plan.language, [item.id for item in verdict.findings if item.holds]
    key = "left" if holding else "last" if verdict.status == "completed" else "paused"
    lines = [say(language, f"waiver.{key}", ids=", ".join(holding), **waiver.stored)]
    if verdict.status == "completed":
        lines.append(Wording(session.plan, verdict).decision())
    lines += [say(language, "waiver.brief"), f"  {waiver.brief_line}"]
    data = {"session": str(session.path), "waiver": waiver.stored, "holding": holding, "status": verdict.status}
    return {**data, "final_state": verdict.final_state, "brief_line": waiver.brief_line}, "\n".join(lines)


def _login() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return ""
