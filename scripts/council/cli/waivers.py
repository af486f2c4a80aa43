"""`waive`: one finding, closed on the user's word."""

from __future__ import annotations

import argparse

from council.cli import Reply, options
from council.cli.options import open_session
from council.engine import steering, waivers


def waive_flags(parser: argparse.ArgumentParser) -> None:
    options.add_session(parser)
    parser.add_argument("--finding", required=True, metavar="ID", help="a blocker, a correction or advice")
    parser.add_argument("--reason", required=True, help="why it should stay as it is")
    parser.add_argument("--owner", help="who answers for it (default: your login name)")


def waive(args: argparse.Namespace) -> Reply:
    session = open_session(args)
    waiver = waivers.waive(session, args.finding, args.reason, args.owner)
    return Reply(*waivers.outcome(session, waiver, steering.close(session, args.shadow)))
