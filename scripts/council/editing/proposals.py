"""Turns a model's edits into a patch that git can apply. Models miscount lines, so they never write a hunk.

An edit is {path, old, new}: `old` occurs once in the file, or is empty for a new file. Nothing is written here.
"""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.messages import Message
from council.editing import write_back
from council.material import diffs

MAX_BYTES = 2 * 2**20


def attach_patch(root: str, repository: str, answer: Json) -> None:
    """Runs at the gate, and is stored with the answer: the files will change, and a proposal must not."""
    import hashlib

    command = answer["verify"] = answer["verify"].strip()
    if answer["edits"] and (not command or not command.isprintable() or command.startswith("-")):
        raise CouncilError("verify must be one command, on one line.")
    answer["patch"], answer["paths"] = to_patch(root, repository, answer["edits"])
    answer["patch_sha256"] = hashlib.sha256(answer["patch"].encode("utf-8", "replace")).hexdigest()


def to_patch(root: str, repository: str, edits: Sequence[Json]) -> tuple[str, list[str]]:
    """The patch, and the paths that it changes. Edits name files from `root`, and the patch from `repository`."""
    before: dict[str, str | None] = {}
    after: dict[str, str | None] = {}
    for number, edit in enumerate(edits):
        place = f"edits[{number}]"
        name = _name(root, repository, edit["path"], place)
        if name not in before:
            before[name] = after[name] = _read(Path(repository, name), place)
        after[name] = _edited(after[name], edit["old"], edit["new"], place)
    changed = [name for name in before if (before[name] or "") != after[name]]
    if edits and not changed:
        raise CouncilError("The edits change nothing; give real edits, or none.")
    return "".join(line for name in changed for line in _diff(name, before[name], after[name] or "")), changed


def _name(root: str, repository: str, given: str, place: str) -> str:
    if not given.strip() or not given.isprintable():
        raise CouncilError(Message("{place}.path is not a file's name.", place=place))
    path = Path(os.path.realpath(Path(root, given)))
    if not path.is_relative_to(root) or ".git" in (part.lower() for part in path.relative_to(root).parts):
        raise CouncilError(
            Message(
                "{place}.path is outside the workspace's own files; give a path from {root}.", place=place, root=root
            )
        )
    return path.relative_to(repository).as_posix()


def _read(path: Path, place: str) -> str | None:
    """The file exactly as it is, line ends and byte-order mark included, since git compares bytes."""
    if not os.path.exists(path):
        return None
    try:
        if path.is_file() and path.stat().st_size <= MAX_BYTES:
            return path.read_bytes().decode("utf-8")
    except (OSError, UnicodeDecodeError):
        pass
    raise CouncilError(
        Message(
            "{place}.path is not a readable UTF-8 file of at most {max_bytes:,} bytes.",
            place=place,
            max_bytes=MAX_BYTES,
        )
    )


def _edited(text: str | None, old: str, new: str, place: str) -> str:
    if not old:
        if text:
            raise CouncilError(
                Message("{place}.old is empty, but the file exists; copy the lines to replace into it.", place=place)
            )
        return new
    if text is None:
        raise CouncilError(Message("{place}.path does not exist; for a new file, leave old empty.", place=place))
    return write_back.changed(text, lambda shown: shown.replaced(old, new, f"{place}.old"))


def _diff(name: str, before: str | None, after: str) -> Iterator[str]:
    old, new = _quoted(f"a/{name}"), _quoted(f"b/{name}")
    yield f"diff --git {old} {new}\n"
    if before is None:
        yield "new file mode 100644\n"
    lines = [diffs.lines_with_ends(text) for text in (before or "", after)]
    yield from diffs.ended(difflib.unified_diff(lines[0], lines[1], "/dev/null" if before is None else old, new))


def _quoted(path: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", path) + '"' if re.search(r'[ "\\]', path) else path
