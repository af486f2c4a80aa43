"""The table of flags as argparse reads it."""

from __future__ import annotations

import argparse

from council import protocols
from council.base import language
from council.base.jsondata import Json
from council.base.messages import Message, fixed
from council.cli import positive
from council.engine import flags, sessions

TITLES = {
    "material": "what to judge",
    "judging": "how to judge it",
    "cost": "cost and storage",
    "running": "how to run it",
}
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
        meaning = flag.help
        if flag.kind == "choice":
            known = ", ".join(flags.choices(flag, protocols.TYPES))
            meaning = Message("{meaning}: {known}", meaning=fixed(meaning), known=known)
        shown: Json = {"help": meaning, **({"metavar": flag.metavar} if flag.metavar else {})}
        if flag.kind == "files":
            parser.add_argument(flag.name, nargs="*", default=[], **shown)
        else:
            parser.add_argument(flag.option, dest=flag.name, **KINDS.get(flag.kind, {}), **shown)


def add_session(parser: argparse._ActionsContainer, required: bool = True) -> None:
    parser.add_argument(
        "--session", required=required, help="a session's path, id or unique prefix, or `last` in this folder"
    )
    add_flags(parser, "session_root")


def spoken(args: argparse.Namespace) -> str:
    """The language of a command's errors and checks."""
    said = {key: str(value) for key, value in vars(args).items() if value}
    session = said.get("session") or said.get("delta_from", "")
    stored = sessions.language_of(session, said.get("session_root", ""), said.get("root", "."))
    return language.chosen(said.get("language") or said.get("error_language"), stored)


def given(args: argparse.Namespace, *groups: flags.Group) -> Json:
    """What the command line sets, as a tool's arguments would."""
    values = [(flag, getattr(args, flag.name, None)) for flag in flags.of("terminal", *groups)]
    return {
        flag.name: "\n".join(value or ()) if flag.kind == "lines" else value
        for flag, value in values
        if value or (value is not None and flag.kind in ("switch", "optional"))
    }


def open_session(args: argparse.Namespace) -> sessions.Session:
    return sessions.load(sessions.find(args.session, args.session_root), protocols)
