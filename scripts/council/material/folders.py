"""Adds a folder's files to the material, but for what git would ignore. It needs no git and follows no link."""

from __future__ import annotations

import os
from pathlib import Path

from council.material import content, ignores, kinds
from council.material.bundle import Bundle


def readable_files(root: Path) -> list[str]:
    """The files that a seat may read, from the root: none that is ignored, holds secrets or is a link."""
    root = Path(os.path.realpath(root))
    paths = ignores.walk(root, ignores.inherited(root, root))
    names = (path.relative_to(root).as_posix() for path in paths if os.path.isfile(path) and not ignores.is_link(path))
    return sorted(name for name in names if not kinds.is_secret(name))


def add_folder(bundle: Bundle, top: Path, seen: set[Path]) -> None:
    ignored = 0
    waiting = [(top, ignores.inherited(top, bundle.root))]
    while waiting:
        folder, rules = waiting.pop()
        rules = rules + ignores.own(folder)
        try:
            paths = sorted(folder.iterdir())
        except OSError:
            bundle.omit(bundle.name(folder), "unreadable")
            continue
        below = []
        for path in paths:
            if path.name in ignores.HISTORY or path in seen:
                continue
            is_link = ignores.is_link(path)
            is_folder = not is_link and os.path.isdir(path)
            if ignores.is_ignored(rules, path, is_folder):
                ignored += 1
                continue
            bundle.count_file()
            name = bundle.name(path)
            if is_link:
                bundle.omit(name, "link")
            elif (reason := bundle.reason_to_omit_entry(name, is_folder)) == "image":
                bundle.found_images[name] = path
            elif reason:
                bundle.omit(name, reason)
            elif is_folder and os.path.lexists(path / ".git"):
                bundle.omit(name, "repository")
            elif is_folder:
                below.append((path, rules))
            else:
                seen.add(path)
                if content.is_page(name):
                    bundle.postpone(path, name, is_named=False)
                else:
                    bundle.add_found(path, name)
        waiting += reversed(below)
    if ignored:
        bundle.omit(bundle.name(top), "ignored", ignored)
