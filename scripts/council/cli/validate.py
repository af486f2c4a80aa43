"""`validate`."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from council import plugin
from council.base.errors import FAILED, CouncilError
from council.base.messages import Message
from council.cli import Reply
from council.plugin import data, examples, manifest, pages, skills, tree


def validate_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--plugin-root", default=str(plugin.ROOT), metavar="DIR", help="the plugin (default: this one)")
    parser.add_argument(
        "--strict",
        action="store_true",
        help="also check links, the command lines in docs and skills, skills' length, the changelog and stray files",
    )


def validate(args: argparse.Namespace) -> Reply:
    root = Path(os.path.expanduser(args.plugin_root)).resolve()
    if not root.is_dir():
        raise CouncilError(Message("{root} is not a folder.", root=root), "Give the plugin's folder in --plugin-root.")
    if (root / plugin.MANIFEST).is_file():
        problems = _problems(tree.survey(root), args)
    else:
        problems = [f"{plugin.MANIFEST}: is not in {root}. Give the plugin's folder in --plugin-root."]
    summary = f"Problems: {len(problems)}." if problems else "The plugin is valid."
    return Reply({"ok": not problems, "problems": problems}, "\n".join([*problems, summary]), FAILED if problems else 0)


def _problems(shipped: tree.Tree, args: argparse.Namespace) -> list[str]:
    checks: list[Callable[[tree.Tree], Iterator[str]]] = [manifest.problems, skills.problems, data.problems]
    if args.strict:
        checks += [manifest.changelog_problems, skills.length_problems, tree.strays, pages.link_problems]
        checks.append(partial(examples.problems, parse=args.parse))
    problems: list[str] = []
    for check in checks:
        try:
            problems.extend(check(shipped))
        except CouncilError as error:
            problems.append(error.cause)
    return list(dict.fromkeys(problem.replace(f"{shipped.root}{os.sep}", "") for problem in problems))
