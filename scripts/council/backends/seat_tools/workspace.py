"""The repository as a seat sees it: a list of files at the version under review. No other path is ever opened."""

from __future__ import annotations

import os
import posixpath
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from council.backends.seat_tools.scope import Scope
from council.base.errors import CouncilError
from council.material import content, decoding, folders, secrets, trees
from council.material.bundle import Bundle
from council.material.encodings import Encodings
from council.material.kinds import is_secret
from council.model.request import Request

MAX_FILE_BYTES = 2 * 2**20


def checksum(root: str, names: Sequence[str]) -> int:
    """Short, so that it cannot confirm a guess at a masked value."""
    total = 0
    for name in names:
        with suppress(CouncilError), decoding.open_file(Path(root, name), name) as file:
            total = zlib.crc32(file.read(decoding.MAX_BYTES), total)
    return total % 2**16


class Workspace:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self._root = Path(os.path.realpath(scope.root))
        self._top = Path(scope.top or self._root)
        self._documents: dict[str, str] = {}

    def was_edited(self) -> bool:
        scope = self.scope
        return bool(scope.judged) and checksum(scope.root, scope.judged) != scope.checksum

    def under(self, path: str) -> list[str]:
        """The file of that name, or the files in that folder."""
        name = self.name(path)
        start = f"{_from(self._top, self._root / name)}/" if name else "./"
        found = [one for one, in_top in self._files.items() if start == "./" or f"{in_top}/".startswith(start)]
        if name and not found:
            # The same words whether or not it exists, so that nothing is learnt of what is withheld.
            hint = "Secret, ignored and excluded files, links and paths outside the repository are not served."
            raise CouncilError(f"There is no {path[:200]} to read.", hint)
        return found

    def name(self, path: str) -> str:
        """A path as the list and the material have it: from the root, for which it is empty."""
        name = _from(self._root, self._root / path)
        return "" if name == "." else name

    def text(self, path: str) -> str:
        """One file, masked as a whole, since a part of a key does not look like one."""
        name = self.name(path)
        if self.under(path) != [name]:
            raise CouncilError(f"{name or '.'} is a folder.", "List it.")
        data = dict(self._contents([name])).get(name)
        if data is None:
            raise CouncilError(f"{name} cannot be opened, or is over {MAX_FILE_BYTES:,} bytes.", "Go on without it.")
        return secrets.mask(self._decode(data, name))[0]

    def holding(self, words: str, names: Sequence[str]) -> Iterator[tuple[str, str]]:
        """The masked text of each file that may hold these lower-case words. Masking every file would be slow."""
        for name, data in self._contents(names):
            with suppress(CouncilError):  # Not text.
                if words in (text := self._decode(data, name)).lower():
                    yield name, secrets.mask(text)[0]

    def _decode(self, data: bytes, name: str) -> str:
        if content.is_document(name):  # Slow to read, and each search would read it again.
            if name not in self._documents:
                self._documents[name] = content.read(name, data).text
            return self._documents[name]
        try:
            return content.read(name, data).text
        except decoding.Unusable:  # --encoding speaks of the material, and the files around it may differ.
            if not (stated := Encodings(self.scope.encoding, self.scope.root).stated(name)):
                raise
            return content.read(name, data, stated).text

    @cached_property
    def _files(self) -> dict[str, str]:
        """Each name, with its path from the top."""
        scope, top = self.scope, self._top
        bundle = Bundle(Request(root=scope.root, exclude=scope.exclude))
        private = tuple(f"{_from(top, Path(folder))}/" for folder in scope.private if top in Path(folder).parents)
        paths = sorted(self._blobs if scope.commit else folders.readable_files(top))
        return {
            path if top == self._root else _from(self._root, top / path): path
            for path in paths
            if not (is_secret(path) or path.startswith(private))
            and not (scope.exclude and bundle.is_excluded(bundle.name(top / path)))
        }

    @cached_property
    def _blobs(self) -> dict[str, trees.Entry]:
        commit = self.scope.commit
        options = ("--cached", "--ignored", "--exclude-standard", f"--with-tree={commit}")
        ignored = set(trees.listed(self._top, "ls-files", *options))
        entries = trees.entries(self._top, commit)
        return {one.name: one for one in entries if one.mode != trees.LINK and one.name not in ignored}

    def _contents(self, names: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        """Passes over a file that is too large or cannot be opened."""
        return self._committed(names) if self.scope.commit else self._on_disk(names)

    def _on_disk(self, names: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        for name in names:
            path = self._top / self._files[name]
            if os.path.realpath(path) != str(path):  # It has become a link since it was listed.
                continue
            with suppress(CouncilError), decoding.open_file(path, name) as file:
                if os.fstat(file.fileno()).st_size <= MAX_FILE_BYTES:
                    yield name, file.read(MAX_FILE_BYTES)

    def _committed(self, names: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        entries = (self._blobs[self._files[name]]._replace(name=name) for name in names)
        wanted = (entry for entry in entries if entry.size <= MAX_FILE_BYTES)
        return ((entry.name, data) for entry, data in trees.contents(self._top, wanted))


def _from(folder: Path, path: Path) -> str:
    return posixpath.relpath(path.as_posix(), folder.as_posix())
