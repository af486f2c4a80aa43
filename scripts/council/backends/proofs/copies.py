"""Throwaway copies of a repository, with the installed dependencies linked in and no secret file."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from council.backends.seat_tools.scope import Scope
from council.base import resources
from council.material import globs, kinds, trees
from council.material.bundle import Bundle
from council.model.request import Request

MAX_FILE_BYTES = 32 * 2**20


class Copier:
    def __init__(self, folder: str, scope: Scope) -> None:
        self.folder = Path(folder)
        self._bundle = Bundle(Request(root=scope.root, exclude=scope.exclude)) if scope.exclude else None
        self._private = tuple(f"{one}/" for one in scope.private if self.folder in Path(one).parents)
        self._allows = cache(self._is_allowed)

    def copy(self, commit: str, target: Path) -> None:
        """Of a commit or, with none, of the working tree."""
        target.mkdir()
        if commit:
            links = dict(self._write_entries(trees.entries(self.folder, commit), target))
        else:
            links = dict(self._write_working_tree(target))
        for name in self._build_products:
            # A module that was compiled from the working tree would be imported in place of the copy's source.
            source = target / Path(name).with_name(f"{Path(name).name.split('.')[0]}.py")
            if not (os.path.lexists(target / name) or source.exists()):
                _copy_file(str(self.folder / name), str(target / name))
        for name in self.dependencies:
            if not os.path.lexists(target / name):
                self._lend(self.folder / name, target / name, target)
        for name, destination in links.items():  # Last, so that nothing is written through one.
            path = target / name
            if os.path.realpath(path.parent) == str(path.parent) and not os.path.lexists(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.symlink_to(destination)

    def lacks(self, output: str, copies: Iterable[Path]) -> bool:
        """Whether a failure is about a package that is not installed, or about what the workspace has and no copy.

        A sound change fails so when it starts to use one. What either copy has, the change itself removed or misnamed.
        """
        table = resources.table("sandbox")
        packages = {name for pattern in table["missing_packages"] for name in re.findall(pattern, output)}
        lines = [line for line in output.split("\n") if any(words in line for words in table["missing_files"])]
        if not (packages or lines):
            return False
        copied = _stems(name for copy in copies for _, folders, files in os.walk(copy) for name in folders + files)
        at_hand = _stems([*trees.listed(self.folder, "ls-files"), *self._untracked])
        return bool((packages | (at_hand & set(re.findall(r"[\w-]+", " ".join(lines))))) - copied)

    @cached_property
    def dependencies(self) -> list[str]:
        """The virtual environments and node_modules folders that git does not track, the outermost first."""
        names = {name.removesuffix("/pyvenv.cfg").rstrip("/") for name in self._untracked}
        found = (name for name in names if _is_installed(self.folder / name) and self._allows(name, True))
        return sorted(found, key=lambda name: (name.count("/"), name != ".venv", name))

    @cached_property
    def _untracked(self) -> list[str]:
        listing = ("ls-files", "--others", "--exclude-standard", "--directory")
        return [*trees.listed(self.folder, *listing), *self._ignored]

    @cached_property
    def _ignored(self) -> list[str]:
        return trees.listed(self.folder, "ls-files", "--others", "--exclude-standard", "--directory", "--ignored")

    @cached_property
    def _build_products(self) -> list[str]:
        """Other ignored files may be private, and a script could print them to a model."""
        patterns = globs.parse(resources.table("sandbox")["build_products"])
        lent = tuple(f"{name}/" for name in self.dependencies)
        names = []
        for name in self._ignored:
            if globs.covers(patterns, name.rstrip("/"), name.endswith("/")) and not name.startswith(lent):
                path = self.folder / name
                names += [name + one.name for one in path.iterdir()] if name.endswith("/") else [name]
        return [name for name in names if self._is_plain(name) and self._allows(name, False)]

    def _is_plain(self, name: str) -> bool:
        path = self.folder / name
        return os.path.realpath(path) == str(path) and path.is_file() and path.stat().st_size <= MAX_FILE_BYTES

    def _is_allowed(self, name: str, is_folder: bool) -> bool:
        above, _, last = name.rpartition("/")
        if last.lower() in ("", ".", "..", ".git") or (above and not self._allows(above, True)):
            return False
        is_secret = kinds.is_secret_entry(name, is_folder) and (is_folder or not _is_pem(name))
        if is_secret or f"{self.folder}/{name}/".startswith(self._private):
            return False
        return not (self._bundle and self._bundle.is_excluded(self._bundle.name(self.folder / name), is_folder))

    def _write_entries(self, listing: Iterable[trees.Entry], target: Path) -> Iterator[tuple[str, str]]:
        """Yields each link with its destination, as does `_write_working_tree`."""
        wanted = (one for one in listing if one.size <= MAX_FILE_BYTES and self._allows(one.name, False))
        for entry, data in trees.contents(self.folder, wanted):
            if entry.mode == trees.LINK:
                yield entry.name, os.fsdecode(data)
            else:
                _write(f"{target}/{entry.name}", data, 0o755 if entry.mode == trees.EXECUTABLE else 0o644)

    def _write_working_tree(self, target: Path) -> Iterator[tuple[str, str]]:
        lent = tuple(f"{name}/" for name in self.dependencies)
        is_real = cache(lambda folder: os.path.realpath(folder) == folder)
        for name in dict.fromkeys(trees.listed(self.folder, "ls-files", "--cached", "--others", "--exclude-standard")):
            path = f"{self.folder}/{name}"
            if f"{name}/".startswith(lent) or not self._allows(name, False) or not is_real(os.path.dirname(path)):
                continue
            if os.path.islink(path):
                yield name, os.readlink(path)
            elif os.path.isfile(path):
                _copy_file(path, f"{target}/{name}")
        # A sparse checkout leaves these off the disk. The change has not deleted them, and the other copy has them.
        flagged = (line[2:] for line in trees.listed(self.folder, "ls-files", "-t") if line.startswith("S "))
        if sparse := {name for name in flagged if not os.path.lexists(self.folder / name)}:
            yield from self._write_entries(
                (one for one in trees.entries(self.folder, "HEAD") if one.name in sparse), target
            )

    def _lend(self, source: Path, link: Path, target: Path) -> None:
        """A package that is a link to the project's own source must lead to the copy's."""
        link.parent.mkdir(parents=True, exist_ok=True)
        real = Path(os.path.realpath(source))
        if real.is_dir() and (source.name in ("node_modules", ".bin") or source.name.startswith("@")):
            for entry in source.iterdir():
                self._lend(entry, link / entry.name, target)
        elif real.is_relative_to(self.folder) and not any(real.is_relative_to(one) for one in self.lent):
            link.symlink_to(target / real.relative_to(self.folder))
        else:
            link.symlink_to(real)

    @cached_property
    def lent(self) -> list[Path]:
        """Where the dependencies really are."""
        return [Path(os.path.realpath(self.folder / name)) for name in self.dependencies]


def _stems(paths: Iterable[str]) -> set[str]:
    """The names of the files and folders in these paths, without their endings, as an import spells them."""
    return {part.lstrip(".").partition(".")[0] for path in paths for part in path.split("/")}


def _is_installed(path: Path) -> bool:
    is_node = path.name == "node_modules" and os.path.basename(os.path.realpath(path)) == path.name
    return os.path.isdir(path) if is_node else os.path.isfile(path / "pyvenv.cfg")


def _copy_file(source: str, path: str) -> None:
    with open(source, "rb", buffering=0) as file:
        facts = os.fstat(file.fileno())
        if facts.st_size <= MAX_FILE_BYTES:
            _write(path, file.read(), facts.st_mode & 0o755 | 0o600)


def _is_pem(name: str) -> bool:
    """Its content decides: a private key stays out, and code that loads a bundle of certificates needs it."""
    return name.lower().endswith(".pem")


def _write(path: str, data: bytes, mode: int) -> None:
    if _is_pem(path) and not kinds.holds_only_public_keys(data.decode("latin-1")):
        return
    flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
    try:
        handle = os.open(path, flags, mode)
    except FileNotFoundError:
        os.makedirs(os.path.dirname(path))
        handle = os.open(path, flags, mode)
    with open(handle, "wb") as file:
        file.write(data)


def remove(folder: Path) -> None:
    """Also what a script made unreadable or read-only."""
    shutil.rmtree(folder, ignore_errors=True)
    for above, folders, _ in os.walk(folder):
        for path in (os.path.join(above, name) for name in folders):
            if not os.path.islink(path):
                with suppress(OSError):
                    os.chmod(path, 0o700)
    shutil.rmtree(folder, ignore_errors=True)
