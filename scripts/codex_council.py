#!/usr/bin/env python3
"""The command line of Codex Council. Python compiles this file on every run, so the work is in council/cli/."""

from __future__ import annotations

import argparse
import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from council.cli import dispatch


def parse(argv: Sequence[str]) -> argparse.Namespace:
    return dispatch.parse(argv, shadow)


def shadow(session: Path) -> None:
    """Commits a finished session's sidecar. The doors call it, since only this file imports the Decision Runtime."""
    import_module("council_cells").shadow(session)


def main(argv: Sequence[str] | None = None) -> int:
    gc.set_threshold(100_000)  # Importing makes many objects and no garbage.
    return dispatch.run(sys.argv[1:] if argv is None else argv, shadow)


if __name__ == "__main__":
    code = main()
    gc.freeze()  # Spares the interpreter a last walk over every module.
    sys.exit(code)
