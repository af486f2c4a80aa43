"""`classify-invocation`."""

from __future__ import annotations

import argparse

from council.cli import Reply
from council.plugin.invocation import classify


def classify_invocation_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--text", required=True, help="what the user wrote")
    parser.add_argument("--explicit", action="store_true", help="the user picked the skill, so it need not be named")


def classify_invocation(args: argparse.Namespace) -> Reply:
    result = classify(args.text, args.explicit)
    return Reply(result, "\n".join(filter(None, result)))
