"""What a thread's permission profile forbids it to read. The server runs outside the sandbox, so it must ask."""

from __future__ import annotations

import os
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path, PurePath
from typing import Any

from council.base.errors import CouncilError
from council.base.mcp_calls import SANDBOX_STATE, Call
from council.base.messages import Message
from council.material import globs
from council.model.plan import Plan
from council.model.request import Request

EVERYTHING = "*"
REMEDY = "Pass what the thread may read as `text`, or run the council from a terminal."


def forbidden(call: Call, root: str) -> tuple[str, ...]:
    """The denied parts of the workspace, as patterns for `exclude`. Nothing inside a denied folder is allowed again."""
    try:
        rules = (call.meta.get(SANDBOX_STATE) or {}).get("permissionProfile", {}).get("file_system")
        if not root or not rules or rules["type"] == "unrestricted":
            return ()
        return tuple(dict.fromkeys(map(_in_any_case, _denied(rules["entries"], root))))
    except (AttributeError, KeyError, TypeError, ValueError):
        raise CouncilError("This thread's permission profile has a read rule that we cannot apply.", REMEDY) from None


def check_request(request: Request) -> None:
    """A file that is asked for by name is refused. One that a folder or a diff brings is left out."""
    denied, root = _parsed(request.forbidden), os.path.realpath(request.root)
    if EVERYTHING in request.forbidden and (request.diff is not None or request.read_repo):
        raise CouncilError("This thread's permission profile does not let it read the whole workspace.", REMEDY)
    template = [request.workflow] if request.workflow and os.path.isfile(os.path.join(root, request.workflow)) else []
    for name in (*request.files, *template) if denied else ():
        path = Path(os.path.realpath(os.path.join(root, name.replace("\0", ""))))
        if path.is_relative_to(root) and globs.covers(denied, path.relative_to(root).as_posix(), path.is_dir()):
            cause = Message("This thread's permission profile does not let it read {name}.", name=name)
            raise CouncilError(cause, REMEDY)


def check_session(call: Call, plan: Plan) -> None:
    """A session that was planned under other rules may hold, or go on to read, what this thread may not."""
    added = [pattern for pattern in forbidden(call, plan.request.root) if pattern not in plan.request.exclude]
    if not added:
        return
    denied = _parsed(added)
    names = [source.path for source in plan.material.sources if os.path.lexists(Path(plan.request.root, source.path))]
    if any(seat.reads for seat in plan.seats) or any(globs.covers(denied, name) for name in names):
        cause = "That session reads files that this thread's permission profile does not let it read."
        raise CouncilError(cause, "Start a new council here, or use that one from a terminal.")


def _parsed(patterns: Iterable[str]) -> list[globs.Glob]:
    return globs.parse(pattern.removeprefix(".") for pattern in patterns)


def _denied(entries: list[Any], workspace: str) -> Iterator[str]:
    root = Path(os.path.realpath(workspace))
    above: list[tuple[int, bool]] = []  # The rules that cover the whole workspace. The nearest wins, and then a denial.
    for entry in entries:
        denies, place = entry["access"] not in ("read", "write"), entry["path"]
        if place["type"] == "glob_pattern":
            if denies:
                pattern = PurePath(workspace, place["pattern"]).parts
                for known in dict.fromkeys((PurePath(workspace).parts, root.parts)):
                    yield from _under(known, pattern)
        elif (path := _path(place, root)) is None:
            if denies and place["value"]["kind"] != "minimal":
                raise ValueError(place)
        elif root.is_relative_to(path):
            above.append((len(path.parts), denies))
        elif denies and path.is_relative_to(root):
            literal = re.sub(r"[*?\[]", r"[\g<0>]", path.relative_to(root).as_posix())
            yield "./" + re.sub(r"[\\\x00-\x1f]| $", "*", literal)  # A pattern cannot spell these.
    if not above or max(above)[1]:
        yield EVERYTHING


def _path(place: Any, root: Path) -> Path | None:
    """None for a kind of place that we cannot name."""
    if place["type"] == "path":
        if not os.path.isabs(place["path"]):
            raise ValueError(place)
        return Path(os.path.realpath(place["path"]))
    special = place["value"]
    known: dict[str, str | Path] = {
        "root": root.anchor,
        "project_roots": root / (special.get("subpath") or ""),
        "tmpdir": tempfile.gettempdir(),
        "slash_tmp": "/tmp",
    }
    return Path(os.path.realpath(known[special["kind"]])) if special["kind"] in known else None


def _under(folders: tuple[str, ...], pattern: tuple[str, ...]) -> Iterator[str]:
    """What is left of an absolute pattern below these folders."""
    if any("{" in part and part not in folders for part in pattern):
        raise ValueError(pattern)
    if not pattern:
        yield EVERYTHING
    elif not folders:
        yield "./" + "/".join(pattern)
    elif pattern[0] == "**":
        yield from _under(folders[1:], pattern)
        yield from _under(folders, pattern[1:])
    elif folders[0] == pattern[0] or fnmatch(folders[0], pattern[0]):
        yield from _under(folders[1:], pattern[1:])


def _in_any_case(pattern: str) -> str:
    """Where the disk ignores case, so must a rule."""
    if sys.platform not in ("darwin", "win32"):
        return pattern
    return re.sub(r"\[[^]]+\]|(\w)", lambda one: f"[{one[0].lower()}{one[0].upper()}]" if one[1] else one[0], pattern)
