"""`score`: ranks candidates from a reviews.json."""

from __future__ import annotations

import argparse

from council.base import jsondata
from council.base.messages import Message
from council.cli import Reply, outputs, read_json_input
from council.judging import reviews, scores


def score_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--input", required=True, metavar="FILE", help="a reviews.json, or - for standard input")
    parser.add_argument("--output", metavar="FILE", help="also write the result to this file")
    parser.add_argument("--compact", action="store_true", help="put the JSON on one line")
    parser.add_argument(
        "--domain", type=str.lower, choices=list(scores.rubrics()), help="the rubric (default: the one the file uses)"
    )


def score(args: argparse.Namespace) -> Reply:
    source = Message("Standard input") if args.input == "-" else args.input
    given = reviews.read(read_json_input(args.input), source, args.domain or "")
    text = jsondata.dumps(scores.rank(given.candidates, given.reviews, given.rubric), args.compact)
    if args.output and args.output != "-":
        outputs.write(args.output, text + "\n", source=args.input)
    return Reply(None, text)  # The text is the JSON, so --compact holds under --json too.
