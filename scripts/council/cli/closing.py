"""`finalize`, which is also how `run` ends."""

from __future__ import annotations

import argparse

from council.base.errors import FAILED, CouncilError
from council.cli import Reply, add_gate, browser, options, read_json_input, results
from council.engine import steering
from council.engine.sessions import Session
from council.model.events import Written
from council.model.terms import Door
from council.model.verdict import FINAL_STATES


def finalize_flags(parser: argparse.ArgumentParser) -> None:
    options.add_session(parser)
    parser.add_argument("--final-state", choices=FINAL_STATES, type=str.lower, help="your own decision, on record")
    parser.add_argument(
        "--reason", default="", metavar="TEXT", help="why, in your own words; it is shown with the risks"
    )
    parser.add_argument("--execution-manifest", metavar="FILE", help="the models that really answered")
    browser.add_open(parser)
    add_gate(parser)
    options.add_flags(parser, "write")


def finalize(args: argparse.Namespace) -> Reply:
    if args.reason and not args.final_state:
        raise CouncilError("--reason explains your own decision.", "Give that with --final-state.")
    return close(options.open_session(args), args)


def close(session: Session, args: argparse.Namespace, via: Door | None = None) -> Reply:
    given = vars(args)
    manifest = read_json_input(args.execution_manifest) if given.get("execution_manifest") else None
    write = None
    if args.write:
        from council.engine import revised

        write = revised.write
    reason = given.get("reason", "").strip()
    verdict = steering.close(session, args.shadow, via, given.get("final_state"), manifest, write, reason)
    reply = results.reply(session, verdict, args)
    if args.write and not session.events.last(Written):
        return reply._replace(exit_code=reply.exit_code or FAILED)
    return reply
