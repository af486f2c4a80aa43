"""The terminal's door. Each module holds a family of commands: their flags, and what they print.

For a command such as `check-update`, its module has `check_update_flags(parser)` and `check_update(args)`.
"""

import argparse
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from council.base import files, jsondata, resources
from council.base.messages import Message
from council.base.records import NamedTuple
from council.reports import pages


class Reply(NamedTuple):
    """What a command prints: `data` under --json, and otherwise `text`."""

    data: object
    text: str
    exit_code: int = 0


def add_common(parser: argparse.ArgumentParser) -> None:
    # Suppressed, so that a subcommand's default does not undo a --json given before it.
    parser.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print one JSON document")
    parser.add_argument(
        "--language",
        dest="error_language",
        choices=resources.LANGUAGES,
        type=str.lower,
        default=argparse.SUPPRESS,
        help="of errors and help (default: that of the system)",
    )


def actions(parser: argparse.ArgumentParser) -> Callable[[str, str], argparse.ArgumentParser]:
    """For a command with subcommands: returns a function that adds one. Its name arrives as `args.action`."""
    group = parser.add_subparsers(dest="action", required=True, metavar="ACTION")

    def add(name: str, summary: str) -> argparse.ArgumentParser:
        child = group.add_parser(name, help=summary, description=summary)
        add_common(child)
        return child

    return add


def add_gate(parser: argparse._ActionsContainer) -> None:
    meaning = "exit 3 on an open blocker, a rejection or a gap in the review"
    parser.add_argument("--fail-on", choices=["blocker"], help=meaning)


def positive(text: str) -> int:
    """An argparse type."""
    digits = text.replace(",", "").replace("_", "")
    if not digits.isdecimal() or not 0 < len(digits.lstrip("0")) < 16:
        raise argparse.ArgumentTypeError(Message('"{text}" is not a whole number above zero', text=text))
    return int(digits)


def read_input(name: str) -> str:
    """A file that a flag names, or standard input for `-`."""
    if name == "-":
        return files.to_text(sys.stdin.buffer.read(jsondata.MAX_BYTES + 1), Message("Standard input"))
    return files.read_text(Path(name))


def read_json_input(name: str) -> Any:
    return jsondata.parse(read_input(name), name)


def for_terminal(blocks: Iterable[pages.Block]) -> str:
    """A page as plain text, wrapped only where a person is looking at it."""
    columns = min(100, (os.get_terminal_size(sys.stdout.fileno()).columns or 80) - 1) if sys.stdout.isatty() else 0
    return pages.plain(blocks, columns)
