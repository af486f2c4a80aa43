"""Adds a folder's files to the material, as its .gitignore files allow. It needs no git and follows no link."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from council.planning import globs, reading
from council.planning.bundle import Bundle

_HISTORY = (".git", ".hg", ".svn")


class _IgnoreFile(NamedTuple):
    folder: Path
    patterns: list[globs.Glob]


def add_folder(bundle: Bundle, top: Path, seen: set[Path]) -> None:
    ignored = 0
    waiting = [(top, _inherited(bundle, top))]
    while waiting:
        folder, rules = waiting.pop()
        rules = rules + _ignore_files(bundle, folder)
        try:
            paths = sorted(folder.iterdir())
        except OSError:
            bundle.omit(bundle.name(folder), "unreadable")
            continue
        below = []
        for path in paths:
            if path.name in _HISTORY or path in seen:
                continue
            is_link = os.path.realpath(path) != str(path)  # Unlike is_symlink(), true of a Windows junction too.
            is_folder = not is_link and os.path.isdir(path)
            if _is_ignored(rules, path, is_folder):
                ignored += 1
                continue
            bundle.count_file()
            name = bundle.name(path)
            if reason := "link" if is_link else bundle.reason_to_omit_entry(name, is_folder):
                bundle.omit(name, reason)
            elif is_folder and os.path.lexists(path / ".git"):
                bundle.omit(name, "repository")
            elif is_folder:
                below.append((path, rules))
            else:
                seen.add(path)
                _add_file(bundle, path, name)
        waiting += reversed(below)
    if ignored:
        bundle.omit(bundle.name(top), "ignored", ignored)


def _add_file(bundle: Bundle, path: Path, name: str) -> None:
    text = bundle.read_found(path, name)
    if text and text.strip():
        bundle.add(name, text)
    elif text is not None:
        bundle.omit(name, "empty")


def _inherited(bundle: Bundle, folder: Path) -> list[_IgnoreFile]:
    """The rules of the folders above, up to the top of the repository, or without one, to the root."""
    chain = [place for place in (folder, *folder.parents) if not bundle.confined or place.is_relative_to(bundle.root)]
    tops = [place for place in chain if os.path.lexists(place / ".git")]
    top = tops[0] if tops else bundle.root
    above = [place for place in reversed(folder.parents) if place.is_relative_to(top)]
    return [rules for place in above for rules in _ignore_files(bundle, place)]


def _ignore_files(bundle: Bundle, folder: Path) -> list[_IgnoreFile]:
    found = []
    for path in (folder / ".git" / "info" / "exclude", folder / ".gitignore"):
        if os.path.isfile(path) and os.path.realpath(path) == str(path):
            with reading.open_file(path, bundle.name(path)) as file:
                lines = file.read(reading.MAX_BYTES).decode("utf-8-sig", "replace").splitlines()
            found.append(_IgnoreFile(folder, globs.parse(lines)))
    return found


def _is_ignored(rules: list[_IgnoreFile], path: Path, is_folder: bool) -> bool:
    for folder, patterns in reversed(rules):
        if (ruling := globs.ruling(patterns, path.parts[len(folder.parts) :], is_folder)) is not None:
            return ruling
    return False
