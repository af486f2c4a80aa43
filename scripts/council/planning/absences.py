"""Tells a file that is gone from one that a re-review merely does not read. What cannot be shown to be gone is not."""

from __future__ import annotations

import os
import re
from pathlib import Path

from council import git
from council.plan import UNNAMED, Plan, Source


def is_omitted(plan: Plan, path: str) -> bool:
    """Whether the material lists the file, or a folder above it, as left out."""
    return any(
        one.reason not in ("masked", "empty", "removed", "ignored") and f"{path}/".startswith(f"{one.path}/")
        for one in plan.material.omissions
    )


def is_gone(plan: Plan, earlier: Plan, source: Source) -> bool:
    """Whether a source that the new material lacks was deleted or emptied, or its change was taken back."""
    if source.path == UNNAMED or is_omitted(plan, source.path):
        return False
    if any(one[:2] == (source.path, "empty") for one in plan.material.omissions):
        return True
    roots = {plan.request.root, earlier.request.root}
    exists = any(os.path.lexists(os.path.join(root, source.path)) for root in roots)
    if source.kind != "diff":
        return not exists and all(map(os.path.isdir, roots))
    if plan.request.diff is None:  # Only the same patch, saved again, shows that a file was dropped from it.
        return earlier.request.diff is None and bool(plan.request.files) and _files(plan) == _files(earlier)
    header = source.text.partition("\n@@")[0]
    if "\nnew file" in header:
        return not exists and not _blob(plan, source.path)
    base = re.search(r"(?m)^index ([0-9a-f]{7,})\.\.", header)
    return base is not None and _blob(plan, source.path).startswith(base[1])


def is_withdrawn(plan: Plan, path: str) -> bool:
    """Whether a secret file that a change committed is now out of version control."""
    if plan.request.diff is None or is_omitted(plan, path):
        return False
    tracked = git.attempt(plan.request.root, "ls-files", "--", path)
    return tracked.code == 0 and not tracked.output


def _files(plan: Plan) -> set[Path]:
    return {Path(plan.request.root, name).resolve() for name in plan.request.files}


def _blob(plan: Plan, path: str) -> str:
    """Git's name for a file's content in the version under review; empty if there is no such file."""
    _, dots, last = (plan.request.diff or "").replace("...", "..").partition("..")
    if dots:
        found = git.attempt(plan.request.root, "rev-parse", "--verify", "--quiet", f"{last or 'HEAD'}:./{path}")
    else:
        found = git.attempt(plan.request.root, "hash-object", "--", path)
    return "" if found.code else found.text
