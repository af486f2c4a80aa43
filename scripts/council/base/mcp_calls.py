"""One call of a tool, and what its client says about where it comes from. None of that is the model's to choose."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from council.base.jsondata import Json
from council.base.records import NamedTuple

SANDBOX_STATE = "codex/sandbox-state-meta"
LAUNCHER = "codex/sandbox-launcher"
TURN = "x-codex-turn-metadata"


class Call(NamedTuple):
    tool: str
    arguments: Json
    meta: Json
    stop: threading.Event  # Set when the client cancels the call or leaves.
    roots: Callable[[], Any]
    offers_forms: bool = False
    elicit: Callable[[Json], Any] = lambda form: None  # The reply to a form, or None if none comes.
    shadow: Callable[[Path], None] = lambda session: None

    def told(self, *keys: str) -> str:
        """The text at that place in the metadata; empty where there is none."""
        return _text(self.meta, *keys)

    @property
    def from_codex(self) -> bool:
        return TURN in self.meta or SANDBOX_STATE in self.meta

    @property
    def thread_id(self) -> str:
        return self.told("threadId")

    def workspace(self) -> str:
        """The thread's folder, or else the client's first root. Never our own working folder, which is the plugin's."""
        if address := self.told(SANDBOX_STATE, "sandboxCwd"):
            return _folder(address)
        answer = self.roots()
        roots = answer.get("roots") if isinstance(answer, dict) else None
        folders = (_folder(_text(root, "uri")) for root in roots) if isinstance(roots, list) else ()
        return next(filter(None, folders), "")


def _text(value: Any, *keys: str) -> str:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""


def _folder(address: str) -> str:
    """The folder that a local file: address or an absolute path names; empty if there is none."""
    from urllib.parse import unquote

    path = address
    for start in ("file://localhost/", "file:///"):
        if address.startswith(start):
            path = ("" if os.name == "nt" else "/") + unquote(address[len(start) :], errors="surrogateescape")
    return path if os.path.isabs(path) and os.path.isdir(path) else ""
