"""What git would ignore, worked out with or without a repository."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from council.base import files, git
from council.base.errors import CouncilError, reason
from council.base.messages import Message
from council.base.records import NamedTuple
from council.material import globs

HISTORY = (".git", ".hg", ".svn")
_MAX_BYTES = 4 * 2**20


class IgnoreFile(NamedTuple):
    folder: Path
    patterns: list[globs.Glob]


def inherited(folder: Path, root: Path) -> list[IgnoreFile]:
    """The rules from above a folder, weakest first: up to its repository's top, or without one, to `root`."""
    fallback = root if folder.is_relative_to(root) else folder
    top = next((place for place in (folder, *folder.parents) if os.path.lexists(place / ".git")), fallback)
    rules = [one for path in _exclude_files(top) for one in _read(top, Path(os.path.realpath(path)))]
    return rules + [one for place in reversed(folder.parents) if place.is_relative_to(top) for one in own(place)]


def own(folder: Path) -> list[IgnoreFile]:
    return _read(folder, folder / ".gitignore")


def is_ignored(rules: list[IgnoreFile], path: Path, is_folder: bool) -> bool:
    if not is_folder and files.is_spare(path.name):
        return True
    for folder, patterns in reversed(rules):
        if (ruling := globs.ruling(patterns, path.parts[len(folder.parts) :], is_folder)) is not None:
            return ruling
    return False


def is_link(path: Path) -> bool:
    return os.path.realpath(path) != str(path)  # Unlike is_symlink(), true of a Windows junction too.


def walk(top: Path, rules: list[IgnoreFile]) -> Iterator[Path]:
    """Each file and link under a resolved folder that is neither ignored nor in a nested repository."""
    waiting = [(top, rules)]
    while waiting:
        folder, rules = waiting.pop()
        rules = rules + own(folder)
        for path in folder.iterdir() if os.access(folder, os.R_OK | os.X_OK) else ():
            is_folder = os.path.isdir(path) and not is_link(path)
            if path.name in HISTORY or is_ignored(rules, path, is_folder):
                continue
            if not is_folder:
                yield path
            elif not os.path.lexists(path / ".git"):
                waiting.append((path, rules))


def _exclude_files(top: Path) -> list[Path]:
    """The user's own file and the repository's. Git knows where they are; without git, they are where it would look."""
    users = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", "ignore")
    repositorys = top / ".git" / "info" / "exclude"
    with suppress(CouncilError):
        if (named := git.attempt(top, "config", "--path", "core.excludesFile")).code == 0:
            users = top / named.text
        if os.path.isfile(top / ".git"):  # A linked worktree or a submodule.
            repositorys = top / git.attempt(top, "rev-parse", "--git-path", "info/exclude").text
    return [users, repositorys]


def _read(folder: Path, path: Path) -> list[IgnoreFile]:
    if not os.path.isfile(path) or os.path.islink(path):
        return []
    try:
        with path.open("rb") as file:
            lines = file.read(_MAX_BYTES).decode("utf-8-sig", "replace").splitlines()
    except OSError as error:  # Going on would send what it hides.
        cause = Message("Cannot read {path}: {reason}.", path=path, reason=reason(error))
        raise CouncilError(cause, "Check its permissions.") from None
    return [IgnoreFile(folder, globs.parse(lines))]
