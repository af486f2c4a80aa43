"""A patch as git reads it. Git itself names the paths, so no second parser can disagree with the one that writes."""

from __future__ import annotations

import codecs
import hashlib
import os
import re
from pathlib import Path

from council.base import git, jsondata
from council.base.errors import FAILED, CouncilError
from council.base.messages import Message
from council.base.records import NamedTuple
from council.editing import text
from council.material import decoding, diffs

MAX_PATHS = 2000


class Refusal(CouncilError):
    """The patch will not be applied."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause, exit_code=FAILED)


class Tree(NamedTuple):
    top: Path
    prefix: str  # The folder that the user works in, from the top: empty, or ending in "/".

    @property
    def root(self) -> Path:
        return self.top / self.prefix


class Patch(NamedTuple):
    content: bytes  # What git is given.
    sha256: str  # Of the file as it was saved.


def find_tree(root: str) -> Tree:
    folder = Path(os.path.realpath(os.path.expanduser(root)))
    if not folder.is_dir():
        raise CouncilError(Message("{folder} is not a folder.", folder=folder), "Check --root.")
    found = git.attempt(folder, "rev-parse", "--show-toplevel")
    top = Path(os.path.realpath(found.text))
    if found.code or not folder.is_relative_to(top):
        cause = Message(
            "{folder} is not in a git working tree ({detail}).",
            folder=folder,
            detail=found.error.rstrip(".") or Message("git works elsewhere"),
        )
        raise CouncilError(cause, "Name one with --root, or run `git init`.")
    return Tree(top, "".join(f"{name}/" for name in folder.relative_to(top).parts))


def read(path: Path) -> Patch:
    with open(path, "rb") as file:
        saved = file.read(jsondata.MAX_BYTES + 1)
    if len(saved) > jsondata.MAX_BYTES:
        cause = Message("{path} is larger than {max_bytes:,} bytes.", path=path, max_bytes=jsondata.MAX_BYTES)
        raise CouncilError(cause, "Split the patch.")
    if saved.startswith(decoding.WIDE_MARKS):
        cause = Message("{path} is saved as UTF-16, which git cannot read.", path=path)
        raise CouncilError(cause, "Use `git diff --output=FILE`.")
    content = saved.removeprefix(codecs.BOM_UTF8)
    if content.count(b"\n") == content.count(b"\r\n"):  # Git ends its own lines with LF, so an editor did this.
        content = content.replace(b"\r\n", b"\n")
    return Patch(content.removesuffix(b"\n") + b"\n", hashlib.sha256(saved).hexdigest())


def paths(tree: Tree, patch: Patch) -> list[str]:
    """Every path that the patch reads or writes, from the top of the tree."""
    # Git lists only where a rename or a copy ends. Reversed, it ends where it began.
    listed = b"".join(apply(tree, patch, "--numstat", "-z", *direction) for direction in ((), ("--reverse",)))
    names = sorted({os.fsdecode(row.split(b"\t", 2)[2]) for row in listed.split(b"\0") if row})
    if not names:
        raise Refusal("The patch changes no file.")
    if len(names) > MAX_PATHS:
        raise Refusal(
            Message(
                "The patch names {count:,} paths, and the limit is {max_paths:,}.",
                count=len(names),
                max_paths=MAX_PATHS,
            )
        )
    return names


def origins(patch: Patch) -> dict[str, tuple[str, str]]:
    """For each path that a rename or a copy makes: "rename" or "copy", and the path that it comes from."""
    found = re.findall(r"(?m)^(rename|copy) (?:from|old) (.+)\n\1 (?:to|new) (.+)", os.fsdecode(patch.content))
    return {diffs.unquote(new): (verb, diffs.unquote(old)) for verb, old, new in found}


def with_own_line_ends(tree: Tree, name: str, before: bytes, after: bytes) -> bytes:
    """Under `core.autocrlf` or a `text` attribute, git rewrites every line end of a file that it patches."""
    if b"\r" not in before + after or b"\0" in before:
        return after
    old = text.of(before.decode("latin-1"))
    kept = old.spliced(0, len(old.shown), after.decode("latin-1")).saved.encode("latin-1")
    if kept == after:
        return after
    # Where git tells the two apart, it was the patch that changed the line ends.
    hashes = {git.run(tree.top, "hash-object", "--stdin", f"--path={name}", stdin=one) for one in (kept, after)}
    return kept if len(hashes) == 1 else after


def refuse_special_files(tree: Tree, patch: Patch) -> None:
    """Git's summary gives the modes that a patch sets; an `index` line gives one that it keeps."""
    summary = apply(tree, patch, "--summary")
    modes = re.findall(rb"(?m)^ (?:create mode|delete mode|mode change \d+ =>) (\d+)", summary)
    modes += re.findall(rb"(?m)^index \S+ (\d+)", patch.content)
    if odd := [mode.decode() for mode in modes if not re.fullmatch(rb"0*100[0-7]{3}", mode)]:
        raise Refusal(
            Message(
                "The patch holds a symbolic link or a submodule (mode {odd}); only plain files are written.", odd=odd[0]
            )
        )


def apply(tree: Tree, patch: Patch, *flags: str) -> bytes:
    """Always from the top: in a subfolder, git passes over the rest of the patch without a word."""
    is_from_top = not tree.prefix or re.search(rb"(?m)^diff --git ", patch.content)
    place = () if is_from_top else (f"--directory={tree.prefix}",)
    exact = ("--whitespace=nowarn", "--no-ignore-whitespace")
    outcome = git.attempt(tree.top, "apply", *exact, *place, *flags, "-", stdin=patch.content)
    if outcome.code and "No valid patches" in outcome.error:  # Git would go on to advise a flag that we lack.
        raise Refusal("The file holds no unified diff with LF or CRLF line ends; write one with `git diff`.")
    if outcome.code:
        raise Refusal(
            Message("Git cannot apply the patch: {detail}.", detail=outcome.error.replace("error: ", "").rstrip("."))
        )
    return outcome.output


def submodules(tree: Tree) -> set[str]:
    rows = git.run(tree.top, "ls-files", "--stage", "-z").split(b"\0")
    return {os.fsdecode(row.partition(b"\t")[2]) for row in rows if row.startswith(b"160000 ")}


def changes(tree: Tree) -> set[tuple[str, str, int]]:
    """Each path that `git status` lists, with its state and time. Two of these differ where something was written."""
    rows = git.run(tree.top, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all").split(b"\0")
    states = {os.fsdecode(row[3:]): row[:2].decode() for row in rows if row}
    return {(name, state, _modified(tree.top / name)) for name, state in states.items()}


def _modified(path: Path) -> int:
    return path.lstat().st_mtime_ns if os.path.lexists(path) else 0
