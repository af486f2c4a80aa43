"""Adds a git repository's changes to the material."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from council.base import files, git
from council.base.errors import CouncilError
from council.base.messages import Message
from council.material import changed_file, decoding, diffs, ignores, kinds, readers, versions
from council.material.bundle import Bundle
from council.material.comparisons import Comparison, compare, fixed_start, folder_of
from council.model.terms import Reason

# Lines of context, and the size in characters up to which a diff gets that many.
_CONTEXTS = ((30, 60_000), (10, 200_000))
_LEAST_CONTEXT = 3
_SNIFFED_BYTES = 8000  # As many as git looks at.
_PREFIXES = ("--src-prefix=a/", "--dst-prefix=b/")
_SUBMODULE = "160000"  # Its mode in the index.
_PATHS_AT_ONCE = 12_000  # Characters; Windows allows 32,767 in a command line.


def add_changes(bundle: Bundle, ref: str) -> str:
    """Returns the commit that a re-review must start from, if `ref` will have moved by then."""
    comparison = compare(folder_of(bundle), ref)
    for change in _patches(bundle, comparison, _changed_paths(bundle, comparison)):
        changed_file.add(bundle, bundle.name(comparison.folder / change.path), change)
    if not comparison.new:
        _add_untracked(bundle, comparison.folder)
        _list_staged(bundle, comparison.folder)
        _list_edited_submodules(bundle, comparison.folder)
    return fixed_start(comparison, ref)


def _changed_paths(bundle: Bundle, comparison: Comparison) -> list[tuple[str, ...]]:
    """The changes to show, each as its path, or the two paths of a rename. The others are dealt with here."""
    new = set(_fields(git.run(comparison.folder, *comparison.command("--name-only", "-z", "--diff-filter=A"))))
    wanted: list[tuple[str, ...]] = []
    for added, paths in _counted(git.run(comparison.folder, *comparison.command("--numstat", "-z"))):
        bundle.count_file()
        if any(os.path.isabs(path) or ".." in Path(path).parts for path in paths):
            raise CouncilError("This repository lists a path outside itself.", "Check it with `git fsck`.")
        name = bundle.name(comparison.folder / paths[-1])
        reason = changed_file.reason_by_name(bundle, name, "" if paths[0] in new else paths[0])
        # An attribute, or one NUL, is enough for git to call a file binary.
        if not reason and (added == "-" or versions.applies(bundle, name)) and not changed_file.is_secret(*paths):
            starts = _versions(comparison, paths, _SNIFFED_BYTES)
            if versions.applies(bundle, name, *starts):
                if _add_as_text(bundle, comparison, name, paths):
                    continue
            else:
                reason = changed_file.reason_by_bytes(name, *starts)
        if reason:
            bundle.omit(name, reason)
        else:
            wanted.append(paths)
    return wanted


def _counted(numstat: bytes) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The number of lines that each change adds, with its path or the two paths of a rename."""
    fields = iter(_fields(numstat))
    for field in fields:
        added, _, path = field.split("\t", 2)
        yield added, (path,) if path else (next(fields), next(fields))


def _add_as_text(bundle: Bundle, comparison: Comparison, name: str, paths: tuple[str, ...]) -> bool:
    bundle.check_size()
    old, new = _versions(comparison, paths, readers.MAX_BYTES + 1)
    if old == new and len(paths) == 1:  # Only its time or its mode differs.
        return True
    before, after = diffs.printable(paths[0]), diffs.printable(paths[-1])
    # A re-review tells by these names whether it starts from the same content.
    blobs = [git.run(comparison.folder, "hash-object", "--stdin", stdin=data).decode()[:7] for data in (old, new)]
    lines = [f"diff --git a/{before} b/{after}"]
    if len(paths) == 2:
        lines += [f"rename from {before}", f"rename to {after}"]
    if not (old and new):
        lines.append("new file" if new else "deleted file mode 100644")
    lines += [
        f"index {blobs[0]}..{blobs[1]}",
        f"--- {f'a/{before}' if old else '/dev/null'}",
        f"+++ {f'b/{after}' if new else '/dev/null'}\n",
    ]
    return versions.add(bundle, name, diffs.FileDiff(after, before, "\n".join(lines), ""), old, new)


def _versions(comparison: Comparison, paths: tuple[str, ...], limit: int) -> tuple[bytes, bytes]:
    folder, old, new = comparison
    return _start(folder, old, paths[0], limit), _start(folder, new, paths[-1], limit)


def _start(folder: Path, commit: str, listed: str, limit: int) -> bytes:
    """A file's first bytes in a commit, or with none in the working tree. Empty where it is absent."""
    if commit:
        return git.attempt(folder, "cat-file", "blob", f"{commit}:./{_for_system(listed)}", limit=limit).output
    try:
        with decoding.open_file(folder / _for_system(listed), listed) as file:
            return file.read(limit)
    except decoding.Unusable:
        return b""


def _for_system(listed: str) -> str:
    return os.fsdecode(listed.encode("utf-8", "surrogateescape"))


def _patches(bundle: Bundle, comparison: Comparison, wanted: list[tuple[str, ...]]) -> list[diffs.FileDiff]:
    """Each wanted change, with as much context as the size of the whole allows."""
    changes, is_whole = _with_context(comparison, wanted, _LEAST_CONTEXT, 2 * decoding.MAX_BYTES)
    if not is_whole:
        for change in changes:
            bundle.weigh(bundle.name(comparison.folder / change.path), len(change.hunks))
        bundle.check_size()
        raise CouncilError("The diff is too large.", Message("Leave some files out with {--exclude}."))
    size = sum(len(change.hunks) for change in changes)
    for lines, limit in _CONTEXTS:
        if size < limit:
            wider, is_whole = _with_context(comparison, wanted, lines, limit)
            if is_whole:
                return wider
    return changes


def _with_context(
    comparison: Comparison, wanted: list[tuple[str, ...]], lines: int, limit: int
) -> tuple[list[diffs.FileDiff], bool]:
    """The changes as far as `limit` bytes, and whether those are all of them."""
    command = comparison.command("--patch", "--text", f"--unified={lines}", *_PREFIXES)
    changes = []
    for batch in _batches(wanted):
        outcome = git.attempt(comparison.folder, *command, *map(_for_system, batch), limit=limit)
        limit -= len(outcome.output)
        if limit >= 0 and outcome.code:
            raise git.failure("diff", outcome)
        # A path that has turned into a folder brings that folder's files along.
        changes += [change for change in _split(outcome.output) if change.path in batch]
        if limit < 0:
            return changes, False
    return changes, True


def _batches(wanted: list[tuple[str, ...]]) -> Iterator[set[str]]:
    batch: set[str] = set()
    size = 0
    for paths in wanted:
        batch.update(paths)
        size += sum(len(path) + 3 for path in paths)
        if size > _PATHS_AT_ONCE:
            yield batch
            batch, size = set(), 0
    if batch:
        yield batch


def _add_untracked(bundle: Bundle, folder: Path) -> None:
    omitted_folders: tuple[str, ...] = ()
    for listed in _fields(git.run(folder, "ls-files", "--others", "--exclude-standard", "-z")):
        if listed.startswith(omitted_folders):
            continue
        bundle.count_file()
        path = folder / _for_system(listed)
        name = bundle.name(path)
        # One line for node_modules, and not one for each file in it.
        for parent in reversed(list(Path(listed).parents)[:-1]):
            above = bundle.name(folder / parent)
            reason = bundle.reason_to_omit_entry(above, is_folder=True)
            if not reason and os.path.isfile(folder / _for_system(str(parent)) / "pyvenv.cfg"):
                reason = "generated"  # A virtual environment, whatever it is called.
            if reason in ("excluded", "generated") and not kinds.is_named_like("built", above, is_folder=True):
                bundle.omit(above, reason)
                omitted_folders += (f"{parent.as_posix()}/",)
                break
        else:
            if listed.endswith("/"):
                bundle.omit(name, "repository")
            elif reason := _reason_to_omit_untracked(bundle, path, name):
                bundle.omit(name, reason)
            else:
                _add_new(bundle, path, name, diffs.printable(listed))


def _reason_to_omit_untracked(bundle: Bundle, path: Path, name: str) -> Reason | None:
    if bundle.is_excluded(name):
        return "excluded"
    if ignores.is_link(path):
        return "link"
    if files.is_spare(path.name):
        return "ignored"
    return "committed" if changed_file.is_secret(name) else changed_file.reason_by_name(bundle, name, "")


def _add_new(bundle: Bundle, path: Path, name: str, listed: str) -> None:
    try:
        if (data := bundle.load(path, name)) is None:
            return
    except decoding.Unusable as error:
        bundle.omit_unusable(name, error)
        return
    if versions.applies(bundle, name, data[:_SNIFFED_BYTES]):
        if versions.add(bundle, name, diffs.addition(listed, ""), b"", data):
            return
    elif reason := changed_file.reason_by_bytes(name, data[:_SNIFFED_BYTES]):
        bundle.omit(name, reason)
        return
    changed_file.add(bundle, name, diffs.addition(listed, data.decode("utf-8", "surrogateescape")))


def _list_staged(bundle: Bundle, folder: Path) -> None:
    """Lists each file whose staged lines the working tree has undone: `git commit` would take them unread."""
    # Unless renames are followed, every line of a moved file would count as staged.
    commands = (("diff-index", "--cached", "-M", "-l1000", compare(folder, "").old), ("diff-files",))
    staged = _counted(git.run(folder, *commands[0], "--relative", "--numstat", "-z", "--"))
    edited = set(_fields(git.run(folder, *commands[1], "--relative", "--name-only", "-z", "--")))
    for batch in _batches([paths for _, paths in staged if paths[-1] in edited]):
        options = ("--relative", "--patch", "--text", "--unified=0", *_PREFIXES, "--", *map(_for_system, batch))
        first, then = ({diff.path: diff for diff in _split(git.run(folder, *one, *options))} for one in commands)
        for path in sorted(first.keys() & then.keys()):
            name = bundle.name(folder / path)
            is_move_undone = first[path].old_path != path and then[path].is_deletion
            if is_move_undone or _undoes(first[path], then[path]):
                is_committed = changed_file.is_secret(name) and not first[path].is_deletion
                reason = changed_file.reason_by_name(bundle, name, "") or "staged"
                bundle.omit(name, "committed" if is_committed else reason)
                if kinds.holds_private_key(diffs.side(first[path].hunks, "+")):
                    bundle.omit(name, "key")


def _list_edited_submodules(bundle: Bundle, folder: Path) -> None:
    """Git would look into them under their own settings, which can name programs, so each is asked by itself."""
    for entry in _fields(git.attempt(folder, "ls-files", "--stage", "-z").output):
        if entry.startswith(_SUBMODULE):
            path = folder / _for_system(entry.partition("\t")[2])
            is_present = not ignores.is_link(path) and os.path.lexists(path / ".git")
            if is_present and git.attempt(path, "status", "--porcelain", "--untracked-files=no").output:
                name = bundle.name(path)
                bundle.omit(name, "excluded" if bundle.is_excluded(name, True) else "repository")


def _undoes(first: diffs.FileDiff, then: diffs.FileDiff) -> bool:
    def lines(change: diffs.FileDiff, marker: str) -> set[str]:
        return {line.strip() for line in diffs.side(change.hunks, marker).split("\n") if any(map(str.isalnum, line))}

    blobs, later = (re.findall(r"(?m)^index (\w+)\.\.(\w+)", one.header) for one in (first, then))
    if blobs and later and blobs[0] == later[0][::-1]:  # Back to the commit's content, however git pairs the lines.
        return True
    return bool(lines(first, "+") & (lines(then, "-") - lines(then, "+")) or lines(first, "-") & lines(then, "+"))


def _split(output: bytes) -> list[diffs.FileDiff]:
    return diffs.split(output.decode("utf-8", "surrogateescape"))[0]


def _fields(output: bytes) -> list[str]:
    return output.decode("utf-8", "surrogateescape").split("\0")[:-1]
