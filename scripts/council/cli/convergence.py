"""`forge-convergence`: Forge's own rule, on a file of scores."""

from __future__ import annotations

import argparse

from council.base import jsondata
from council.base.messages import Message
from council.cli import Reply, outputs, read_json_input
from council.protocols.forge import convergence


def forge_convergence_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--input", required=True, metavar="FILE", help="the creators' scores; - for standard input")
    parser.add_argument("--output", metavar="FILE", help="also write the result to this file")
    parser.add_argument("--compact", action="store_true", help="put the JSON on one line")


def forge_convergence(args: argparse.Namespace) -> Reply:
    piped = args.input == "-"
    ballots, dissent = convergence.read(read_json_input(args.input), Message("Standard input") if piped else args.input)
    text = jsondata.dumps(convergence.measure(ballots, dissent).as_json(), args.compact)
    if args.output not in (None, "", "-"):
        outputs.write(args.output, f"{text}\n", source=args.input)
    return Reply(None, text)
