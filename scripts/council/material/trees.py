"""The files of a commit, read without checking it out."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path

from council.base import git
from council.base.errors import CouncilError
from council.base.messages import Message
from council.base.records import NamedTuple

BATCH_BYTES = 16 * 2**20
PLAIN, EXECUTABLE, LINK = "100644", "100755", "120000"


class Entry(NamedTuple):
    name: str
    mode: str
    blob: str
    size: int


def listed(folder: Path | str, command: str, *args: str) -> list[str]:
    return os.fsdecode(git.run(folder, command, "-z", *args)).split("\0")[:-1]


def entries(folder: Path | str, commit: str) -> Iterator[Entry]:
    """The files and links under the folder. A submodule is neither."""
    for line in listed(folder, "ls-tree", "-r", "--long", commit):
        facts, _, name = line.partition("\t")
        mode, kind, blob, size = facts.split()
        if kind == "blob":
            yield Entry(name, mode, blob, int(size) if size.isdigit() else 0)  # A partial clone may lack it.


def contents(folder: Path | str, wanted: Iterable[Entry]) -> Iterator[tuple[Entry, bytes]]:
    batch: list[Entry] = []
    total = 0
    for entry in wanted:
        batch.append(entry)
        total += entry.size + 100  # With the line that git puts before it.
        if total > BATCH_BYTES:
            yield from _fetched(folder, batch)
            batch, total = [], 0
    if batch:
        yield from _fetched(folder, batch)


def _fetched(folder: Path | str, batch: list[Entry]) -> Iterator[tuple[Entry, bytes]]:
    wanted = "".join(f"{entry.blob}\n" for entry in batch)
    output = BytesIO(git.run(folder, "cat-file", "--batch", "--buffer", stdin=wanted.encode()))
    for entry in batch:
        if b" blob " in output.readline():
            yield entry, output.read(entry.size + 1)[:-1]


def check_present(folder: Path | str, commit: str) -> None:
    """A shallow or partial clone can list files whose contents it has not fetched."""
    if git.attempt(folder, "rev-list", "--quiet", "--objects", "--no-walk", commit, "--").code:
        cause = Message("This clone is shallow or partial, and lacks files of {commit}.", commit=commit[:7])
        raise CouncilError(cause, "Clone it again without --filter.")
