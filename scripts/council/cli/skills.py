"""`skills list` and `skills read`."""

from __future__ import annotations

import argparse

from council.cli import Reply, actions
from council.plugin import skills as bundled


def skills_flags(parser: argparse.ArgumentParser) -> None:
    add = actions(parser)
    add("list", "list the skills and their references").add_argument("skill", nargs="?", help="only this skill")
    add("read", "print a skill or a reference").add_argument("page", help="SKILL, or SKILL/references/NAME.md")


def skills(args: argparse.Namespace) -> Reply:
    if args.action == "read":
        page, text = bundled.read(args.page)
        return Reply({"page": page, "text": text}, text)
    listed = [bundled.find(args.skill)] if args.skill else list(bundled.every().values())
    entries = ["\n  ".join([f"{skill.name}: {skill.description}", *skill.pages]) for skill in listed]
    return Reply({"skills": listed}, "\n\n".join(entries))
