"""What stood at a patch's paths before it was applied. A rollback copies that back, and never asks git."""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from council.patching.policy import steps
from council.store import files


class Entry(NamedTuple):
    path: str
    kind: str  # "file", "folder" or "absent".
    mode: int = 0


class Snapshot:
    def __init__(self, top: Path, names: Sequence[str], copies: Path) -> None:
        self.top = top
        self.copies = copies
        # Sorted, so that a folder comes before what it holds.
        self.entries = [self._take(step) for step in sorted({step for name in names for step in steps(name)})]

    def _take(self, name: str) -> Entry:
        path = self.top / name
        if not os.path.lexists(path):
            return Entry(name, "absent")
        mode = stat.S_IMODE(path.stat().st_mode)
        if path.is_dir():
            return Entry(name, "folder", mode)
        files.write(self.copies / name, path.read_bytes())
        return Entry(name, "file", mode)

    def keep_permissions(self) -> None:
        """Git writes a file afresh, which would open a private one to everyone. Only the execute bits are its own."""
        for entry in self.entries:
            path = self.top / entry.path
            if entry.kind == "file" and _kind(path) == "file":
                runs = path.stat().st_mode & stat.S_IXUSR
                changed = entry.mode & ~0o111 | ((entry.mode & 0o444) >> 2 if runs else 0)
                path.chmod(entry.mode if runs == entry.mode & stat.S_IXUSR else changed)

    def restore(self) -> list[str]:
        """Returns the paths that could not be put back, each with the reason."""
        failed: dict[str, str] = {}
        for entry in self.entries:
            try:
                if not failed.keys() & steps(entry.path):
                    self._restore(entry)
            except OSError as error:
                failed[entry.path] = f"{entry.path} ({error.strerror or error})"
        return list(failed.values())

    def _restore(self, entry: Entry) -> None:
        path = self.top / entry.path
        found = _kind(path)
        if found == "folder" != entry.kind:
            shutil.rmtree(path)
        elif found not in (entry.kind, "absent"):
            path.unlink()
        if entry.kind == "folder":
            path.mkdir(exist_ok=True)
        elif entry.kind == "file":
            before = (self.copies / entry.path).read_bytes()
            if found != "file" or path.read_bytes() != before:
                files.write(path, before)
        if entry.kind != "absent" and stat.S_IMODE(path.stat().st_mode) != entry.mode:
            path.chmod(entry.mode)


def _kind(path: Path) -> str:
    if not os.path.lexists(path):
        return "absent"
    return {stat.S_IFREG: "file", stat.S_IFDIR: "folder"}.get(stat.S_IFMT(path.lstat().st_mode), "other")
