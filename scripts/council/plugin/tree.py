"""The files that a plugin ships, and those that do not belong among them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from council.store import files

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
    import subprocess

    command = ["git", "-c", "core.fsmonitor=false", "--git-dir=.git", "--work-tree=.", *args]
    try:
        done = subprocess.run(command, cwd=root, capture_output=True, check=True, timeout=30)
    except (OSError, subprocess.SubprocessError):
        return None
    return os.fsdecode(done.stdout)


def survey(root: Path) -> Tree:
    listed = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    if listed is None:
        return Tree(root, sorted(_walk(root, root, [])))
    return Tree(root, sorted({name for name in listed.split("\0") if name and os.path.lexists(root / name)}))


def _walk(root: Path, folder: Path, inherited: list[tuple[Path, str]]) -> Iterator[str]:
    """For a copy without its repository, which still has its .gitignore files."""
    own = files.read_text(folder / ".gitignore").split("\n") if (folder / ".gitignore").is_file() else []
    rules = inherited + [(folder, line.rstrip()) for line in own if line.strip() and not line.startswith("#")]
    for path in folder.iterdir():
        matched = [rule for base, rule in rules if _matches(rule.removeprefix("!"), path, base)]
        if path.name == ".git" or (matched and not matched[-1].startswith("!")):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _walk(root, path, rules)
        else:
            yield path.relative_to(root).as_posix()


def _matches(rule: str, path: Path, base: Path) -> bool:
    if rule.endswith("/") and not path.is_dir():
        return False
    pattern = rule.rstrip("/")
    if "/" not in pattern:
        return fnmatchcase(path.name, pattern)
    return _fits(pattern.lstrip("/").split("/"), path.relative_to(base).parts)


def _fits(pattern: list[str], parts: tuple[str, ...]) -> bool:
    if not pattern or not parts:
        return not pattern and not parts
    if pattern[0] == "**":
        return len(pattern) == 1 or any(_fits(pattern[1:], parts[skip:]) for skip in range(len(parts)))
    return fnmatchcase(parts[0], pattern[0]) and _fits(pattern[1:], parts[1:])


def strays(tree: Tree) -> Iterator[str]:
    for entry in sorted({name.split("/")[0] for name in tree.names}.difference(LAYOUT)):
        yield f"{entry}: is not part of the top-level layout. Move it, or add it to .gitignore."
    for name in tree.names:
        path = tree.root / name
        if path.is_symlink():
            yield f"{name}: is a symbolic link, which Codex leaves out when it installs a plugin."
        elif "/" in name and any(fnmatchcase(path.name, pattern) for pattern in LITTER):
            yield f"{name}: is a stray file. Remove it."
