"""The files that a plugin ships, and those that do not belong among them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from council.base import files
from council.base.errors import CouncilError
from council.base.git import run
from council.base.records import NamedTuple
from council.material import globs, ignores

LAYOUT = (
    *(".agents", ".ci", ".codex-plugin", "assets", "docs", "scripts", "skills", "tests"),
    *(".gitignore", "CHANGELOG.md", "LICENSE", "PROVENANCE.md", "README.md", "pyproject.toml"),
)
LITTER = (".DS_Store", "._*", "Thumbs.db", ".env", "*.pyc", "*.orig", "*.rej", "*.bak", "*.swp", "*.tmp", "*~")


class Tree(NamedTuple):
    root: Path
    names: list[str]  # Each file that git does not ignore, from the root, with forward slashes.

    def matching(self, pattern: str) -> list[str]:
        """Here a star crosses folders."""
        return [name for name in self.names if fnmatchcase(name, pattern)]

    def holds(self, name: str) -> bool:
        """Whether a file or folder ships, in this letter case, whatever the file system forgives."""
        return name == "." or name in self.names or any(other.startswith(f"{name}/") for other in self.names)

    def text(self, name: str) -> str:
        return files.read_text(self.root / name)


def git(root: Path, *args: str) -> str | None:
    """Git's answer about the repository whose top is `root`. One that merely encloses it is never asked."""
    if not os.path.lexists(root / ".git"):
        return None
    try:
        return os.fsdecode(run(root, *args))
    except CouncilError:
        return None


def survey(root: Path) -> Tree:
    listed = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    if listed is None:  # A copy without its repository still has its .gitignore files.
        top = root.resolve()
        return Tree(root, sorted(path.relative_to(top).as_posix() for path in ignores.walk(top, [])))
    return Tree(root, sorted({name for name in listed.split("\0") if name and os.path.lexists(root / name)}))


def strays(tree: Tree) -> Iterator[str]:
    for entry in sorted({name.split("/")[0] for name in tree.names}.difference(LAYOUT)):
        yield f"{entry}: is not part of the top-level layout. Move it, or add it to .gitignore."
    litter = globs.parse(LITTER)
    for name in tree.names:
        if (tree.root / name).is_symlink():
            yield f"{name}: is a symbolic link, which Codex leaves out when it installs a plugin."
        elif "/" in name and globs.ruling(litter, name.split("/"), False):
            yield f"{name}: is a stray file. Remove it."
