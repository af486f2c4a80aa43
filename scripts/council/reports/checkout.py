"""Paths as a code host knows them."""

from __future__ import annotations

import os
import posixpath
from contextlib import suppress

from council.base import git
from council.base.errors import CouncilError
from council.model.plan import Plan


class Checkout:
    """A diff covers its repository from the top, also where the workspace is one of its folders."""

    def __init__(self, plan: Plan) -> None:
        self._root, self._prefix = plan.request.root, ""
        if plan.request.diff is not None:
            with suppress(CouncilError):  # A report can be made where git is not installed.
                self._prefix = git.attempt(self._root, "rev-parse", "--show-prefix").text

    def path(self, name: str) -> str:
        if os.path.isabs(name):
            same_drive = os.path.splitdrive(name)[0].lower() == os.path.splitdrive(self._root)[0].lower()
            name = os.path.relpath(name, self._root).replace(os.sep, "/") if same_drive else os.path.basename(name)
        return posixpath.normpath(self._prefix + name)
