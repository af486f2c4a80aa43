"""`workflow` and `receipt`."""

from __future__ import annotations

import argparse

from council.base import resources, schema
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.messages import Message
from council.base.terminal import columns
from council.cli import Reply, actions, for_terminal, options, read_json_input
from council.cli.options import open_session
from council.engine import runner
from council.material.originals import Originals
from council.model.events import ReceiptAdded
from council.protocols.workflow import templates
from council.protocols.workflow.seating import describe
from council.reports.pages import Block

WORDS = {**schema.WORDS, "maxLength": 4000}


def workflow_flags(parser: argparse.ArgumentParser) -> None:
    add = actions(parser)
    listing, show = add("list", "the built-in templates"), add("show", "a run plan; with --json, the template itself")
    show.add_argument("name", metavar="NAME", help="a name from `workflow list`, or a JSON file to check")
    for action in (listing, show):
        action.add_argument(
            "--language", choices=resources.LANGUAGES, type=str.lower, help="default: that of the system"
        )


def workflow(args: argparse.Namespace) -> Reply:
    args.language = options.spoken(args)
    if args.action == "list":
        every = [
            templates.read(templates.load(name, Originals()), args.language) for name in resources.tables("workflows")
        ]
        listed = [{"name": one.name, "description": one.description} for one in every]
        return Reply({"workflows": listed}, columns([(one.name, one.description) for one in every]))
    document = templates.load(args.name, Originals())
    template = templates.read(document, args.language)
    lines = [Block("item", line) for line in describe(template, args.language)]
    return Reply(document, for_terminal([Block("title", template.name), Block("text", template.description), *lines]))


def receipt_flags(parser: argparse.ArgumentParser) -> None:
    add = actions(parser)("add", "attach an outside review to a workflow, as advice")
    options.add_session(add)
    add.add_argument("--file", help="the receipt, as JSON; - for standard input")
    add.add_argument("--source", help="who or what reviewed it")
    add.add_argument("--verdict", help="what it concluded")
    add.add_argument("--finding", action="append", default=[], metavar="TEXT", help="a point that it raised")


def receipt(args: argparse.Namespace) -> Reply:
    session = open_session(args)
    given = session.masked(_receipt(args))
    if session.plan.protocol != "workflow":
        raise CouncilError(
            Message("Session {id} is not a workflow.", id=session.id),
            "Give an outside review to a council as material.",
        )
    with session.changing():
        if given not in (event.data for event in session.events.of(ReceiptAdded)):
            session.add(ReceiptAdded(given))
    runner.refresh(session)
    text = session.plan.say("workflow.receipt.added", **given)
    return Reply({"session": str(session.path), "receipt": {**given, "advisory": True}}, text)


def _receipt(args: argparse.Namespace) -> Json:
    """The file's receipt, with the flags laid over it."""
    point = {"claim": WORDS, "disposition": schema.one_of("accepted", "rejected"), "reason": WORDS}
    points = {**schema.array(schema.closed(point, ["disposition", "reason"])), "maxItems": 200}
    shape = schema.closed({"source": WORDS, "verdict": WORDS, "findings": points, "goal_delta": WORDS}, ["goal_delta"])
    source = args.file or Message("The receipt")
    document = schema.check(read_json_input(args.file) if args.file else {}, {"type": "object"}, source)
    flags = {key: getattr(args, key) for key in ("source", "verdict") if getattr(args, key) is not None}
    given: Json = schema.check({"findings": [], **document, **flags}, shape, source)
    given["findings"] += schema.check([{"claim": claim} for claim in args.finding], points, "--finding")
    for number, one in enumerate(given["findings"]):
        if ("disposition" in one) != ("reason" in one):
            raise CouncilError(
                Message(
                    "{source}: findings[{number}] has only one of disposition and reason.", source=source, number=number
                ),
                "Give both.",
            )
    return given
