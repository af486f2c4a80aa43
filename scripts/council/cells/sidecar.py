"""The folder decision-runtime/: write-once generations, and HEAD, whose replacement is the moment of commit."""

from __future__ import annotations

import hashlib
import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from council.base import files, jsondata, places
from council.base.errors import FAILED, CouncilError, unknown
from council.base.jsondata import Json
from council.base.messages import Message
from council.cells.graph import Cell, Edge, Fact, Graph, Patch

FORMAT = 1
FOLDER = "decision-runtime"
MANIFEST = "manifest.json"
TABLES = ("cells.jsonl", "edges.jsonl", "frontier.jsonl", "patches.jsonl")
NAME = r"g\d{6,}-[0-9a-f]{12}"


class Damaged(CouncilError):
    def __init__(self, path: Path, problem: str) -> None:
        super().__init__(f"{path} {problem}.", "The session's own result stands. Run `cells recover`.", FAILED)


class Sidecar:
    """Its methods that change something are called only while `changing`."""

    def __init__(self, session: Path) -> None:
        self.path = session / FOLDER
        self.pointer = self.path / "HEAD"
        self.trail = self.path / "TRAIL"  # The generations that led to HEAD, without those that were rolled back.
        self.generations = self.path / "generations"
        self.staging = self.path / "staging"
        self.quarantine = self.path / "quarantine"

    @contextmanager
    def changing(self) -> Iterator[None]:
        with places.writing(self.path), files.lock(self.path / ".lock"):
            yield

    def names(self) -> list[str]:
        return [path.name for path in _entries(self.generations) if re.fullmatch(NAME, path.name)]

    def head(self) -> str | None:
        if not self.trail.exists() and not self.pointer.exists():
            return None
        if len(named := _names_in(self.pointer)) != 1:
            raise Damaged(self.pointer, Message("does not name a generation"))
        return named[0]

    def read(self, name: str) -> Graph:
        manifest, tables = self._verified(name)
        cells, edges, facts, patches = (_rows(tables[table], table) for table in TABLES)
        return Graph(
            {row["cid"]: jsondata.decode(Cell, row) for row in cells},
            tuple(Edge(row["from"], row["relation"], row["to"]) for row in edges),
            tuple(Fact(**row) for row in facts),
            tuple(jsondata.decode(Patch, row) for row in patches),
            manifest["source"],
        )

    def _verified(self, name: str) -> tuple[Json, dict[str, bytes]]:
        """A generation's name ends in the hash of its manifest, which holds the hash of each table."""
        folder = self.generations / name
        manifest = jsondata.parse(_bytes(folder / MANIFEST, name.partition("-")[2]).decode(), MANIFEST)
        if manifest["format"] > FORMAT:
            raise CouncilError(
                Message("{folder} was made by a newer Codex Council.", folder=folder), "Update this one to open it."
            )
        return manifest, {table: _bytes(folder / table, manifest["files"][table]) for table in TABLES}

    def is_sound(self, name: str) -> bool:
        with suppress(Damaged):
            return bool(self._verified(name))
        return False

    def commit(self, graph: Graph) -> str:
        rows = (graph.cells.values(), map(Edge.as_json, graph.edges), graph.frontier, graph.patches)
        contents = dict(zip(TABLES, map(_lines, rows)))
        hashes = {table: hashlib.sha256(data).hexdigest() for table, data in contents.items()}
        contents[MANIFEST] = _lines(
            [{"format": FORMAT, "parent": self.head(), "source": graph.source, "files": hashes}]
        )
        number = 1 + max((int(name[1:].partition("-")[0]) for name in self.names()), default=0)
        name = f"g{number:06}-{hashlib.sha256(contents[MANIFEST]).hexdigest()[:12]}"
        draft = self.staging / _unique(name)
        for table, data in contents.items():
            files.write(draft / table, data)
        files.make_folder(self.generations)
        draft.rename(self.generations / name)
        self._point(name)
        return name

    def _point(self, name: str) -> None:
        # A crash between these two writes leaves the trail one step behind.
        trail = list(dict.fromkeys(_names_in(self.trail) + _names_in(self.pointer)))
        before = trail[: trail.index(name)] if name in trail else trail
        files.write(self.pointer, f"{name}\n")
        files.write(self.trail, "".join(f"{one}\n" for one in [*before, name]))

    def rollback(self, target: str = "") -> str:
        """Points HEAD at its parent, or at the generation that a name or a unique prefix gives."""
        if not target:
            head = self.head()
            target = self._verified(head)[0]["parent"] if head else ""
            if not target:
                raise CouncilError("There is no earlier generation.", "`cells doctor` lists them all.", FAILED)
        matches = [name for name in self.names() if name.startswith(target.lower())]
        if len(matches) != 1:
            raise unknown(Message("single generation"), target, self.names())
        self._verified(matches[0])
        self._point(matches[0])
        return matches[0]

    def leftovers(self) -> list[Path]:
        """What interrupted writes left, and generations that fail their hashes."""
        damaged = [self.generations / name for name in self.names() if not self.is_sound(name)]
        return [*_entries(self.staging), *self.path.glob(".*.tmp"), *damaged]

    def recover(self) -> list[str]:
        """Points HEAD at the trail's last sound generation and sets the leftovers aside. Returns what it did."""
        done, head = [], None
        with suppress(Damaged):
            head = self.head()
        if head is None or not self.is_sound(head):
            earlier = _names_in(self.trail) or self.names()
            head = next((name for name in reversed(earlier) if self.is_sound(name)), None)
            done += [self._set_aside(path) for path in (self.pointer, *([] if head else [self.trail])) if path.exists()]
            done += [f"pointed HEAD at {head}"] if head else []
        if head:
            if self.trail.is_dir():
                done.append(self._set_aside(self.trail))
            self._point(head)
        return done + [self._set_aside(path) for path in self.leftovers()]

    def _set_aside(self, path: Path) -> str:
        files.make_folder(self.quarantine)
        path.rename(self.quarantine / _unique(path.name.lstrip(".")))
        return f"moved {path.relative_to(self.path).as_posix()} to quarantine"

    def expired(self, days: int) -> list[Path]:
        """All that is older than this, except the generation in use and the one that recovery would return to."""
        kept = _names_in(self.pointer) + _names_in(self.trail)[-1:]
        found = [path for folder in (self.generations, self.staging, self.quarantine) for path in _entries(folder)]
        return [path for path in found if path.name not in kept and time.time() - path.lstat().st_mtime >= days * 86400]

    def purge(self, days: int | None) -> list[Path]:
        """Deletes what has expired, or with None the whole sidecar. It takes the lock itself."""
        import shutil

        with self.changing():
            if days is None:
                # The pointers go first, so that an interruption leaves none that points at nothing.
                everything = [self.trail, self.pointer, *_entries(self.path)]
                doomed = [path for path in dict.fromkeys(everything) if os.path.lexists(path) and path.name != ".lock"]
            else:
                self.head()  # While HEAD is damaged, any generation may be the one to keep.
                doomed = self.expired(days)
            for path in doomed:
                if path.is_dir() and not path.is_symlink():
                    shutil.rmtree(path)
                else:
                    path.unlink()
        if days is None:
            with suppress(OSError):  # Another writer has begun anew.
                (self.path / ".lock").unlink()
                self.path.rmdir()
        return doomed


def _entries(folder: Path) -> list[Path]:
    return sorted(folder.iterdir()) if folder.is_dir() and not folder.is_symlink() else []


def _unique(name: str) -> str:
    return f"{name}.{os.urandom(4).hex()}"


def _names_in(path: Path) -> list[str]:
    with suppress(CouncilError):
        return re.findall(NAME, files.read_text(path))
    return []


def _bytes(path: Path, expected: str) -> bytes:
    if not path.is_file():
        raise Damaged(path, Message("is missing"))
    data = path.read_bytes()
    if not hashlib.sha256(data).hexdigest().startswith(expected):
        raise Damaged(path, Message("does not match its hash"))
    return data


def _lines(rows: Iterable[object]) -> bytes:
    # Some readers end a line at these characters too.
    text = "".join(jsondata.dumps(row, compact=True) + "\n" for row in rows)
    for separator in "\x85\u2028\u2029":
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text.encode("utf-8", "backslashreplace")


def _rows(data: bytes, source: str) -> list[Json]:
    return list(jsondata.parse(f"[{b','.join(data.splitlines()).decode()}]", source))
