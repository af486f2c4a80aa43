"""Path patterns in the syntax of .gitignore, which --exclude and our own lists of names share."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Optional

from council.base.records import NamedTuple


class Glob(NamedTuple):
    parts: tuple[str, ...]
    is_anchored: bool
    is_negated: bool
    is_for_folders: bool

    def matches(self, names: Sequence[str], is_folder: bool) -> bool:
        if self.is_for_folders and not is_folder:
            return False
        if not self.is_anchored:
            return _fits(names[-1], self.parts[0])
        reached = {0}  # How many names the parts so far can have used up.
        for part in self.parts:
            if part == "**":
                reached = set(range(min(reached), len(names) + 1))
            else:
                reached = {used + 1 for used in reached if used < len(names) and _fits(names[used], part)}
            if not reached:
                return False
        return len(names) in reached


def parse(lines: Iterable[str]) -> list[Glob]:
    globs = []
    for line in lines:
        line = line.rstrip() + (" " if line.endswith("\\ ") else "")
        pattern = line.removeprefix("!").rstrip("/")
        if not pattern or line.startswith("#"):
            continue
        if pattern.endswith("/**"):
            pattern += "/*"  # What is inside the folder, and not the folder itself.
        parts = tuple(_for_fnmatch(part) for part in pattern.lstrip("/").split("/"))
        globs.append(Glob(parts, "/" in pattern, line.startswith("!"), line.endswith("/")))
    return globs


def ruling(globs: Sequence[Glob], names: Sequence[str], is_folder: bool) -> Optional[bool]:
    """Whether the last pattern that matches takes the path in or (with "!") out again. None if none matches."""
    for glob in reversed(globs):
        if glob.matches(names, is_folder):
            return not glob.is_negated
    return None


def covers(globs: Sequence[Glob], path: str, is_folder: bool = False) -> bool:
    """Whether the patterns take in a path, or a folder above it."""
    names = path.split("/")
    return any(ruling(globs, names[:depth], is_folder or depth < len(names)) for depth in range(1, len(names) + 1))


def _for_fnmatch(part: str) -> str:
    part = part.replace("[^", "[!")
    if "\\" not in part:
        return part
    return re.sub(r"\\(.)", lambda escape: f"[{escape[1]}]" if escape[1] in "*?[" else escape[1], part)


def _fits(name: str, part: str) -> bool:
    # Most patterns are a name, a suffix or a prefix. Compiling each would slow every command's start.
    plain = part.strip("*")
    if "*" in plain or "?" in plain or "[" in plain:
        start = part.split("*")[0]
        return ("?" in start or "[" in start or name.startswith(start)) and fnmatchcase(name, part)
    if part.startswith("*"):
        return plain in name if part.endswith("*") else name.endswith(plain)
    return name.startswith(plain) if part.endswith("*") else name == plain
