"""The table of flags as argparse reads it."""

from __future__ import annotations

import argparse

from council import protocols
from council.base.jsondata import Json
from council.cli import positive
from council.engine import flags

TITLES = {"material": "what to judge", "judging": "how to judge it", "cost": "cost and storage"}
KINDS: dict[str, Json] = {
    "text": {"default": ""},
    "switch": {"action": argparse.BooleanOptionalAction},
    "count": {"type": positive},
    "list": {"action": "append"},
    "lines": {"action": "append"},
    "optional": {"nargs": "?", "const": ""},
}


def add_groups(parser: argparse.ArgumentParser, *groups: flags.Group) -> None:
    for group in groups:
        section = parser.add_argument_group(TITLES.get(group, group))
        add_flags(section, *(flag.name for flag in flags.of("terminal", group)))


def add_flags(parser: argparse._ActionsContainer, *names: str) -> None:
    """A flag that the command line leaves out arrives as None, or as empty text."""
    for flag in (flags.every()[name] for name in names):
        known = f": {', '.join(flags.choices(flag, protocols.TYPES))}" if flag.kind == "choice" else ""
        shown: Json = {"help": flag.help + known, **({"metavar": flag.metavar} if flag.metavar else {})}
        if flag.kind == "files":
            parser.add_argument(flag.name, nargs="*", default=[], **shown)
        else:
            parser.add_argument(flag.option, dest=flag.name, **KINDS.get(flag.kind, {}), **shown)


def add_session(parser: argparse._ActionsContainer, required: bool = True) -> None:
    parser.add_argument(
        "--session", required=required, help="a session's path, id or unique prefix, or `last` in this folder"
    )
    add_flags(parser, "session_root")


def given(args: argparse.Namespace, *groups: flags.Group) -> Json:
    """What the command line sets, as a tool's arguments would."""
    values = [(flag, getattr(args, flag.name, None)) for flag in flags.of("terminal", *groups)]
    return {
        flag.name: "\n".join(value or ()) if flag.kind == "lines" else value
        for flag, value in values
        if value or (value is not None and flag.kind in ("switch", "optional"))
    }
