"""`waive`: a blocker accepted as a risk."""

from __future__ import annotations

import argparse
import getpass

from council.base.errors import CouncilError, unknown
from council.base.resources import say
from council.cli import Reply, options
from council.cli.results import open_session
from council.engine import runner, steering
from council.engine.sessions import Session
from council.model.events import Waived


def waive_flags(parser: argparse.ArgumentParser) -> None:
    options.add_session(parser)
    parser.add_argument("--finding", required=True, metavar="ID", help="an open blocker")
    parser.add_argument("--reason", required=True, help="why the risk is acceptable")
    parser.add_argument("--owner", help="who answers for it (default: your login name)")


def waive(args: argparse.Namespace) -> Reply:
    given = {"reason": args.reason.strip(), "owner": _login() if args.owner is None else args.owner.strip()}
    for name, value in given.items():
        if not value:
            raise CouncilError(f"The waiver has no {name}.", f"Give --{name}.")
    session = open_session(args)
    with session.changing():
        waiver = session.masked({"finding": _holding(session, args.finding.strip().upper()), **given})
        session.add(Waived(waiver["finding"], given["reason"], given["owner"]))
    verdict = steering.close(session, args.shadow)
    holding = [item.id for item in verdict.findings if item.holds]
    key = "left" if holding else "last" if verdict.status == "completed" else "paused"
    text = say(session.plan.language, f"waiver.{key}", ids=", ".join(holding), **waiver)
    return Reply({"session": str(session.path), "waiver": waiver, "holding": holding, "status": verdict.status}, text)


def _login() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return ""


def _holding(session: Session, wanted: str) -> str:
    """The id under which the ledger shows that finding, which must be holding the run."""
    verdict = runner.result(session)
    if verdict.envelope and not verdict.envelope.verifier_status:
        raise CouncilError("The verifier has not ruled yet.", "Go on with `run --session`, and waive afterwards.")
    if runner.step(session).jobs:  # A later answer could put a claim that the user never saw under that id.
        raise CouncilError("Some seats have yet to answer.", "Go on with `run --session`, and waive afterwards.")
    for item in verdict.findings:
        if wanted in (one.id.upper() for one in (item, *item.duplicates)):
            if not item.holds:
                state = item.status if item.severity == "blocker" else "an improvement"
                raise CouncilError(f"{wanted} does not hold the run: it is {state}.", "It needs no waiver.")
            return item.id
    raise unknown("finding", wanted, [item.id for item in verdict.findings if item.holds])
