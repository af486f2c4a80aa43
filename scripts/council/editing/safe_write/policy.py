"""Which paths a patch may touch. Where a name is in doubt, --forbidden is read widely and --allowed narrowly."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from council.base.errors import CouncilError
from council.base.messages import Message, joined
from council.editing.safe_write import patches
from council.editing.safe_write.patches import Refusal, Tree
from council.material import globs

SHOWN = 10


class Policy:
    def __init__(self, tree: Tree, allowed: Sequence[str], forbidden: Sequence[str]) -> None:
        if not all(entry.strip() for entry in (*allowed, *forbidden)):
            raise CouncilError("A path in --allowed or --forbidden is empty.", "For the whole folder, write `.`.")
        self.tree = tree
        self.allowed = globs.parse(self._allowing(entry) for entry in allowed)
        self.forbidden = {entry: globs.parse(map(_folded, self._forbidding(entry))) for entry in forbidden}

    def _from_top(self, path: Path) -> str:
        """Empty for a path outside the tree."""
        path = Path(os.path.normpath(path))
        for spelling in (path, Path(os.path.realpath(path))):
            if spelling.is_relative_to(self.tree.top):
                return spelling.relative_to(self.tree.top).as_posix()
        return ""

    def _allowing(self, entry: str) -> str:
        if not (name := self._from_top(self.tree.root / entry)):
            cause = Message("--allowed {entry} is outside {top}.", entry=entry, top=self.tree.top)
            raise CouncilError(cause, "Name paths in that tree.")
        return _anchored(_plain_brackets(_composed(name)))

    def _forbidding(self, entry: str) -> Iterator[str]:
        for word in filter(None, {entry, *map(str.strip, entry.split(","))}):
            word = os.path.expanduser(word.replace("\\", "/"))
            places = [self.tree.root / word, self.tree.top / word, Path(os.path.realpath(self.tree.root / word))]
            patterns = [_anchored(name) for name in map(self._from_top, places) if name]
            if len(Path(word).parts) == 1:
                patterns.append(f"**/{Path(word).name}")
            for pattern in patterns:
                yield from (pattern, _plain_brackets(pattern))

    def enforce(self, names: Sequence[str]) -> None:
        submodules = {_folded(name) for name in patches.submodules(self.tree)}
        faults: list[str] = [
            Message("{name} {fault}.", name=name, fault=fault)
            for name in names
            if (fault := _spelling_fault(name) or self._scope_fault(name) or self._place_fault(name, submodules))
        ]
        faults = faults or list(self._twins(names))
        if faults:
            more = (
                [Message("{count} more paths are refused.", count=len(faults) - SHOWN)] if len(faults) > SHOWN else []
            )
            raise Refusal(joined(" ", [*faults[:SHOWN], *more]))

    def _scope_fault(self, name: str) -> str:
        for entry, patterns in self.forbidden.items():
            if globs.covers(patterns, _folded(name)):
                return Message("is forbidden by --forbidden {entry}", entry=entry)
        return "" if globs.covers(self.allowed, _composed(name)) else Message("is outside --allowed")

    def _place_fault(self, name: str, submodules: set[str]) -> str:
        for step in steps(name):
            path = self.tree.top / step
            # Resolving also uncovers Windows' junctions and short names.
            if os.path.islink(path) or _folded(os.path.realpath(path)) != _folded(str(path)):
                return (
                    Message("is a symbolic link")
                    if step == name
                    else Message("is behind the symbolic link {step}", step=step)
                )
            if _folded(step) in submodules or os.path.lexists(path / ".git"):
                return Message("belongs to the submodule or nested repository {step}", step=step)
        path = self.tree.top / name
        return Message("is not a plain file") if os.path.exists(path) and not os.path.isfile(path) else ""

    def _twins(self, names: Sequence[str]) -> Iterator[str]:
        """A rollback could not tell which of two spellings a file had."""
        first: dict[str, str] = {}
        for name in names:
            other = first.setdefault(_folded(name), name)
            both = [self.tree.top / name, self.tree.top / other]
            if other != name and all(map(os.path.exists, both)) and os.path.samefile(*both):
                yield Message("{name} and {other} are one file on this disk; use `git mv`.", name=name, other=other)


def steps(name: str) -> list[str]:
    """The folders that lead to a path, outermost first, and then the path."""
    parts = name.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]


def _spelling_fault(name: str) -> str:
    parts = name.split("/")
    if {"", ".", ".."} & set(parts) or "\\" in name or (os.name == "nt" and ":" in name):
        return Message("is not a plain path inside the tree")
    if any(unicodedata.category(character) == "Cc" for character in name):
        return Message("has a control character in its name")
    return Message("is in git's own folder") if {".git", "git~1"} & set(_folded(name).split("/")) else ""


def _anchored(name: str) -> str:
    return "/*" if name == "." else f"/{name}"


def _plain_brackets(pattern: str) -> str:
    """For names such as app/[id].tsx."""
    return pattern.replace("[", "[[]")


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _folded(name: str) -> str:
    """One form for the names that some disk takes to be the same: case, accents, unseen marks, final dots."""
    visible = re.sub("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]", "", _composed(name).casefold())
    return "/".join(part.rstrip(". ") or part for part in visible.split("/"))
