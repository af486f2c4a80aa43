"""Which two versions of which folder `--diff` compares."""

from __future__ import annotations

import os
import re
from pathlib import Path

from council.base import git
from council.base.errors import CouncilError
from council.base.messages import Message
from council.base.records import NamedTuple
from council.material import diffs
from council.material.bundle import Bundle
from council.model.proofs import Versions


class Comparison(NamedTuple):
    folder: Path  # Only changes under it count, and paths are relative to it.
    old: str
    new: str = ""  # Empty for the working tree.

    def command(self, *options: str) -> list[str]:
        # Unlike `git diff`, these two never write the index, and ignore most of the user's settings.
        program, ends = ("diff-tree", [self.old, self.new]) if self.new else ("diff-index", [self.old])
        return [program, "-r", "-M", "-l1000", "--relative", *options, *ends, "--"]


def fixed_start(comparison: Comparison, ref: str) -> str:
    """The commit that the changes start from, if the next commit would make `ref` mean another."""
    moves = _moves_with_head(comparison.folder, ref)
    return _resolve(comparison.folder, f"{comparison.old}^{{commit}}") if moves else ""


def _moves_with_head(folder: Path, ref: str) -> bool:
    """Whether a new commit changes what `ref` means: true of HEAD~1, and of main while it is checked out."""
    start = re.split(r"\.\.|[~^]", ref)[0]
    if start in ("", "HEAD", "@"):
        return True
    named, current = (git.attempt(folder, "rev-parse", "--symbolic-full-name", one).text for one in (start, "HEAD"))
    return named == current


def compared(bundle: Bundle, ref: str) -> Versions:
    folder, old, new = compare(folder_of(bundle), ref)
    return Versions(str(folder), old, new)


def folder_of(bundle: Bundle) -> Path:
    """The top of the repository or, when confined, the part of it that is the workspace."""
    found = git.attempt(bundle.root, "rev-parse", "--show-toplevel")
    if "not a git repository" in found.error or (found.code == 0 and not found.text):
        cause = Message("{root} is not in a git repository.", root=bundle.root)
        raise CouncilError(cause, Message("Run {--diff} in one, or name the files."))
    if found.code:
        raise git.failure("rev-parse", found)
    top = Path(os.path.realpath(found.text))
    if not bundle.confined:
        return top
    if not bundle.root.is_relative_to(top) or not _owns_history(bundle.root, top):
        hint = "Name the files, or run the command in a terminal."
        raise CouncilError("This repository keeps its files or its history outside the workspace.", hint)
    return bundle.root


def _owns_history(root: Path, top: Path) -> bool:
    """Whether the history is this workspace's own. Anything inside the workspace could point at another's."""
    git_dir, common_dir = (_git_path(root, option) for option in ("--git-dir", "--git-common-dir"))
    if common_dir not in (git_dir, git_dir.parent.parent) or _borrows_objects(common_dir):
        return False
    if git_dir.is_relative_to(root):
        return common_dir.is_relative_to(root)
    if top != root:
        return True
    # A linked worktree or a submodule is named by its git folder, which lies outside the workspace.
    if (git_dir / "gitdir").is_file():
        named = os.fsdecode((git_dir / "gitdir").read_bytes()).strip()
        return Path(os.path.realpath((git_dir / named).parent)) == root
    named = git.attempt(root, "config", "--file", str(git_dir / "config"), "core.worktree").text
    return bool(named) and Path(os.path.realpath(git_dir / named)) == root


def _git_path(root: Path, option: str) -> Path:
    return Path(os.path.realpath(root / os.fsdecode(git.run(root, "rev-parse", option)).removesuffix("\n")))


def _borrows_objects(git_dir: Path) -> bool:
    objects = git_dir / "objects"
    if objects.is_symlink() or os.path.lexists(objects / "info" / "alternates"):
        return True
    return any(os.path.islink(os.path.join(top, name)) for top, dirs, rest in os.walk(objects) for name in dirs + rest)


def compare(folder: Path, ref: str) -> Comparison:
    if not ref:
        head = _resolve(folder, "HEAD")
        return Comparison(folder, head or git.run(folder, "hash-object", "-t", "tree", "--stdin").decode().strip())
    left, dots, right = ref.partition("..." if "..." in ref else "..")
    old, new = _commit(folder, left or "HEAD"), _commit(folder, right or "HEAD")
    if dots != "..":
        old = git.attempt(folder, "merge-base", old, new).text
        if not old:
            hint = "In a shallow clone, run `git fetch --unshallow`. To compare two commits directly, give A..B."
            raise CouncilError(
                Message('"{left}" and "{right}" have no commit in common.', left=left or "HEAD", right=right or "HEAD"),
                hint,
            )
    return Comparison(folder, old, new if dots else "")


def _resolve(folder: Path, ref: str) -> str:
    found = git.attempt(folder, "rev-parse", "--verify", "--quiet", ref)
    return "" if found.code else found.text


def _commit(folder: Path, ref: str) -> str:
    if not ref.startswith(("-", "^")) and ref.isprintable() and (commit := _resolve(folder, f"{ref}^{{commit}}")):
        return commit
    hint = Message("Give {--diff} a branch, a tag, a commit or a range, fetched already. Files go before {--diff}.")
    raise CouncilError(Message('There is no commit "{ref}" in this repository.', ref=diffs.printable(ref)), hint)
