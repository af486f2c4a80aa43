"""`workflow`, `waive` and `receipt`."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from council.base import resources, schema
from council.base.errors import CouncilError, unknown
from council.base.jsondata import Json
from council.base.resources import say
from council.base.terminal import columns
from council.cli import Reply, actions, add_session, for_terminal, read_json_input
from council.model.events import ReceiptAdded, Waived
from council.protocols.workflow import templates
from council.reports.pages import Block

if TYPE_CHECKING:
    from council.engine.sessions import Session

WORDS = {**schema.TEXT, "maxLength": 4000, "pattern": r"\S"}


def workflow_flags(parser: argparse.ArgumentParser) -> None:
    add = actions(parser)
    listing, show = add("list", "the built-in templates"), add("show", "a run plan; with --json, the template itself")
    show.add_argument("name", metavar="NAME", help="a name from `workflow list`, or a JSON file to check")
    for action in (listing, show):
        action.add_argument("--language", choices=resources.LANGUAGES, type=str.lower, default="en", help="default: en")


def workflow(args: argparse.Namespace) -> Reply:
    if args.action == "list":
        every = [templates.read(templates.load(name), args.language) for name in resources.tables("workflows")]
        listed = [{"name": one.name, "description": one.description} for one in every]
        return Reply({"workflows": listed}, columns([(one.name, one.description) for one in every]))
    from council.protocols.workflow.seating import describe

    document = templates.load(args.name)
    template = templates.read(document, args.language)
    lines = [Block("item", line) for line in describe(template, args.language)]
    return Reply(document, for_terminal([Block("title", template.name), Block("text", template.description), *lines]))


def waive_flags(parser: argparse.ArgumentParser) -> None:
    add_session(parser)
    parser.add_argument("--finding", required=True, metavar="ID", help="an open blocker")
    parser.add_argument("--reason", required=True, help="why the risk is acceptable")
    parser.add_argument("--owner", help="who answers for it (default: your login name)")


def waive(args: argparse.Namespace) -> Reply:
    from council.cli.results import open_session
    from council.engine import runner

    given = {"reason": args.reason.strip(), "owner": _login() if args.owner is None else args.owner.strip()}
    for name, value in given.items():
        if not value:
            raise CouncilError(f"The waiver has no {name}.", f"Give --{name}.")
    session = open_session(args)
    with session.changing():
        waiver = session.masked({"finding": _holding(session, args.finding.strip().upper()), **given})
        session.add(Waived(waiver["finding"], given["reason"], given["owner"]))
    verdict = runner.finalize(session)
    runner.shadow_if_asked(session, verdict, args.shadow)
    holding = [item.id for item in verdict.findings if item.holds]
    key = "left" if holding else "last" if verdict.status == "completed" else "paused"
    text = say(session.plan.language, f"workflow.waiver.{key}", ids=", ".join(holding), **waiver)
    return Reply({"session": str(session.path), "waiver": waiver, "holding": holding, "status": verdict.status}, text)


def _login() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return ""


def _holding(session: Session, wanted: str) -> str:
    """The id under which the ledger shows that finding, which must be holding the run."""
    from council.engine import runner

    verdict = runner.result(session)
    if "envelope" in verdict.extra and not verdict.extra["envelope"]["verifier_status"]:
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


def receipt_flags(parser: argparse.ArgumentParser) -> None:
    add = actions(parser)("add", "attach an outside review to a workflow, as advice")
    add_session(add)
    add.add_argument("--file", help="the receipt, as JSON; - for standard input")
    add.add_argument("--source", help="who or what reviewed it")
    add.add_argument("--verdict", help="what it concluded")
    add.add_argument("--finding", action="append", default=[], metavar="TEXT", help="a point that it raised")


def receipt(args: argparse.Namespace) -> Reply:
    from council.cli.results import open_session
    from council.engine import runner

    session = open_session(args)
    given = session.masked(_receipt(args))
    if session.plan.protocol != "workflow":
        raise CouncilError(
            f"Session {session.id} is not a workflow.", "Give an outside review to a council as material."
        )
    with session.changing():
        if given not in (event.data for event in session.events.of(ReceiptAdded)):
            session.add(ReceiptAdded(given))
    runner.refresh(session)
    text = say(session.plan.language, "workflow.receipt.added", **given)
    return Reply({"session": str(session.path), "receipt": {**given, "advisory": True}}, text)


def _receipt(args: argparse.Namespace) -> Json:
    """The file's receipt, with the flags laid over it."""
    point = {"claim": WORDS, "disposition": schema.one_of("accepted", "rejected"), "reason": WORDS}
    points = {**schema.array(schema.closed(point, ["disposition", "reason"])), "maxItems": 200}
    shape = schema.closed({"source": WORDS, "verdict": WORDS, "findings": points, "goal_delta": WORDS}, ["goal_delta"])
    source = args.file or "The receipt"
    document = schema.check(read_json_input(args.file) if args.file else {}, {"type": "object"}, source)
    flags = {key: getattr(args, key) for key in ("source", "verdict") if getattr(args, key) is not None}
    given: Json = schema.check({"findings": [], **document, **flags}, shape, source)
    given["findings"] += schema.check([{"claim": claim} for claim in args.finding], points, "--finding")
    for number, one in enumerate(given["findings"]):
        if ("disposition" in one) != ("reason" in one):
            raise CouncilError(f"{source}: findings[{number}] has only one of disposition and reason.", "Give both.")
    return given
