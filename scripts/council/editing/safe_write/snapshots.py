"""What stood at a patch's paths before it was applied. A rollback puts that back, and never asks git."""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from council.base import files
from council.base.records import NamedTuple
from council.editing import write_back
from council.editing.safe_write import patches
from council.editing.safe_write.patches import Patch, Tree
from council.editing.safe_write.policy import steps

Contents = dict[str, tuple[str, bytes, int]]


class Entry(NamedTuple):
    path: str
    kind: Literal["file", "folder", "absent"]
    mode: int = 0


class Snapshot:
    """Git deletes a file to patch it. A hard link keeps each file alive, so that it can have its name back."""

    def __init__(self, tree: Tree, names: Sequence[str], copies: Path) -> None:
        self.tree = tree
        self.names = names
        self.copies = copies
        self.status: dict[str, os.stat_result] = {}
        self.links: dict[str, Path] = {}
        # A link cannot leave its file system, and the evidence may be on another.
        self.shelves = [folder / f".codex-council-{os.urandom(4).hex()}" for folder in (copies.parent, tree.top)]
        # Sorted, so that a folder comes before what it holds.
        self.entries = [self._take(step) for step in sorted({step for name in names for step in steps(name)})]

    def _take(self, name: str) -> Entry:
        path = self.tree.top / name
        if not os.path.lexists(path):
            return Entry(name, "absent")
        mode = stat.S_IMODE(path.stat().st_mode)
        if path.is_dir():
            return Entry(name, "folder", mode)
        self.status[name] = path.stat()
        files.write(self.copies / name, path.read_bytes())
        return Entry(name, "file", mode)

    def hold(self) -> None:
        for number, name in enumerate(self.status):
            for shelf in self.shelves:
                with suppress(OSError):
                    if not shelf.is_dir():
                        files.write(shelf / ".gitignore", "*\n", durable=False)
                    os.link(self.tree.top / name, shelf / str(number))
                    self.links[name] = shelf / str(number)
                    break

    def release(self) -> None:
        for shelf in self.shelves:
            shutil.rmtree(shelf, ignore_errors=True)

    def keep_files(self, patch: Patch) -> None:
        """Moves what git wrote into the files that were there. Only a change to the execute bits is git's own."""
        origins = patches.origins(patch)
        moved = {source for verb, source in origins.values() if verb == "rename"}
        given: set[str] = set()
        for name in self.names:
            path = self.tree.top / name
            verb, source = origins.get(name, ("edit", name))
            if _kind(path) != "file" or source not in self.status or (verb == "edit" and name in moved):
                continue
            mode = _with_execute_bits(self.status[source].st_mode, path.stat().st_mode)
            content = patches.with_own_line_ends(
                self.tree, name, (self.copies / source).read_bytes(), path.read_bytes()
            )
            if verb == "copy" or source in given:
                files.write(path, content, like=self.status[source])
            else:
                given.add(source)
                self._put(path, content, source)
            _set_mode(path, mode)

    def _put(self, path: Path, content: bytes, source: str) -> None:
        link = self.links.get(source)
        if link and link.exists():
            if not (path.exists() and path.samefile(link) and path.read_bytes() == content):
                write_back.replace(path, content, link)
        else:
            files.write(path, content, like=self.status[source])

    def contents(self) -> Contents:
        """What stands at the patch's paths now."""
        found = {}
        for name in self.names:
            path = self.tree.top / name
            is_file = _kind(path) == "file"
            found[name] = ("file", path.read_bytes(), path.stat().st_mode & stat.S_IXUSR) if is_file else ("", b"", 0)
        return found

    def rescue(self, patched: Contents, folder: Path) -> list[str]:
        """Copies whatever a rollback would destroy and the patch did not write, since it may be the user's work."""
        rescued = []
        for path in dict.fromkeys(self._doomed()):
            name = path.relative_to(self.tree.top).as_posix()
            if _kind(path) == "file":
                content = path.read_bytes()
                is_patched = patched.get(name, ())[:2] == ("file", content)
                if is_patched or (name in self.status and content == (self.copies / name).read_bytes()):
                    continue
                files.write(folder / name, content)
            elif path.is_symlink():
                files.make_folder((folder / name).parent)
                shutil.copy(path, folder / name, follow_symlinks=False)
            else:
                continue
            rescued.append(name)
        return rescued

    def _doomed(self) -> Iterator[Path]:
        """Each path that `restore` may remove or rewrite."""
        ends: set[str] = set()  # Nothing is looked for behind a file or a link.
        for entry in self.entries:
            path = self.tree.top / entry.path
            if ends.intersection(steps(entry.path)):
                continue
            if _kind(path) != "folder":
                ends.add(entry.path)
                yield path
            elif entry.kind == "file":
                yield from (Path(top, name) for top, dirs, rest in os.walk(path) for name in dirs + rest)

    def restore(self) -> list[str]:
        """Returns the paths that could not be put back, each with the reason."""
        failed: dict[str, str] = {}
        for entry in self.entries:
            try:
                if not failed.keys() & steps(entry.path):
                    self._restore(entry)
            except OSError as error:
                failed[entry.path] = f"{entry.path} ({error.strerror or error})"
        for entry in reversed(self.entries):
            if entry.kind == "absent" and not failed.keys() & steps(entry.path):
                with suppress(OSError):  # A folder that the patch added stays if it holds anything else.
                    (self.tree.top / entry.path).rmdir()
        return list(failed.values())

    def _restore(self, entry: Entry) -> None:
        path = self.tree.top / entry.path
        found = _kind(path)
        if found == "folder" and entry.kind == "file":
            shutil.rmtree(path)
        elif found not in (entry.kind, "absent", "folder"):
            path.unlink()
        if entry.kind == "folder":
            path.mkdir(exist_ok=True)
        elif entry.kind == "file":
            self._put(path, (self.copies / entry.path).read_bytes(), entry.path)
        if entry.kind != "absent":
            _set_mode(path, entry.mode)


def _with_execute_bits(before: int, written: int) -> int:
    runs = written & stat.S_IXUSR
    if runs == before & stat.S_IXUSR:
        return stat.S_IMODE(before)
    return stat.S_IMODE(before) & ~0o111 | ((before & 0o444) >> 2 if runs else 0)


def _set_mode(path: Path, mode: int) -> None:
    if stat.S_IMODE(path.stat().st_mode) != mode:
        path.chmod(mode)


def _kind(path: Path) -> str:
    if not os.path.lexists(path):
        return "absent"
    return {stat.S_IFREG: "file", stat.S_IFDIR: "folder"}.get(stat.S_IFMT(path.lstat().st_mode), "other")
