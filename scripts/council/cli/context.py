"""`compile-context`."""

from __future__ import annotations

import argparse

from council.base.errors import CouncilError
from council.cli import Reply
from council.material import context


def compile_context_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--topic", required=True, help="what is to be judged")
    parser.add_argument("--constraint", action="append", default=[], help="a hard limit; may be repeated")
    parser.add_argument("--context", action="append", default=[], metavar="TEXT", help="background; may be repeated")


def compile_context(args: argparse.Namespace) -> Reply:
    if not args.topic.strip():
        raise CouncilError("The topic is empty.", "Say in --topic what is to be judged.")
    compiled = context.compile_context(args.topic, args.constraint, args.context)
    parts = [f"Topic: {compiled['topic']}"]
    if compiled["constraints"]:
        parts.append("\n- ".join(["Constraints:", *compiled["constraints"]]))
    if compiled["context"]:
        parts += ["Context:", *compiled["context"]]
    size = compiled["estimated_tokens"]
    parts.append(
        f"Repeats removed: {compiled['duplicates_removed']}. Secrets masked: {compiled['secrets_masked']}. "
        f"Estimated tokens: {size['before']} before, {size['after']} after."
    )
    return Reply(compiled, "\n\n".join(parts))
