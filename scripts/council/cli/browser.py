"""`--open`: shows a page in the user's browser."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from council.base.resources import say


def add_open(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--open", action="store_true", help="show the HTML page in your browser")


def show(page: Path, language: str) -> None:
    """A machine with no browser must not lose its verdict or its exit code, so that is only said."""
    import webbrowser

    address = page.resolve().as_uri()
    if not webbrowser.open(address):
        print(say(language, "html.not-opened", address=address), file=sys.stderr)
