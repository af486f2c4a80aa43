"""`check-update`."""

from __future__ import annotations

import argparse

from council import plugin
from council.base.messages import Message
from council.cli import Reply
from council.plugin import releases


def check_update_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--repository",
        type=_repository,
        metavar="OWNER/NAME",
        help="the GitHub repository (default: the manifest's, or the origin of this clone)",
    )
    parser.add_argument("--timeout", type=_seconds, default=10.0, metavar="SECONDS", help="how long to wait (10)")
    parser.add_argument("--latest-version", metavar="VERSION", help="compare with this version, and ask nobody")


def check_update(args: argparse.Namespace) -> Reply:
    repository = args.repository or releases.own_repository(plugin.ROOT)
    if args.latest_version is None:
        standing = releases.ask_github(repository, args.timeout)
    else:
        standing = releases.compare(args.latest_version, repository)
    return Reply(standing, standing.message)


def _repository(text: str) -> str:
    if name := releases.github_name(text) or releases.github_name(f"github.com/{text.strip()}"):
        return name
    raise argparse.ArgumentTypeError(
        Message('"{text}" is neither OWNER/NAME nor the address of a GitHub repository', text=text)
    )


def _seconds(text: str) -> float:
    if text.replace(".", "", 1).isdecimal() and 0 < float(text) <= 3600:
        return float(text)
    raise argparse.ArgumentTypeError(Message('"{text}" is not a number of seconds above 0 and up to 3600', text=text))
