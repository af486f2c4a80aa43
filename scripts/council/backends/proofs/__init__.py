"""Runs a script on throwaway copies from before and after a change. It never runs outside Codex's sandbox."""

from __future__ import annotations

import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from council.backends.proofs import copies, echoes, toolchain
from council.backends.proofs.sandbox import Cell
from council.backends.seat_tools.scope import Scope
from council.base import git
from council.base.errors import from_os
from council.model.proofs import Run, Trial, Versions


def check_sandbox() -> None:
    with _scratch() as scratch:
        cell = Cell(scratch)
        cell.copy.mkdir()
        cell.run("true", toolchain.Toolchain())


def attempt(versions: Versions, scope: Scope, script: str, stopped: Callable[[], bool] = lambda: False) -> Trial:
    """One run on each version, both at once. It raises CouncilError where the script could not be started."""
    left = threading.Event()
    with _scratch() as scratch, ThreadPoolExecutor() as pool:
        copier = copies.Copier(versions.folder, scope)
        tools = toolchain.find(copier.folder, copier.lent, scope.private)
        names = [versions.folder, *_in_worktrees(versions.folder)]
        if os.path.realpath(scope.root) == versions.folder:
            names.append(os.path.abspath(scope.root))
        cells = [Cell(scratch / "a"), Cell(scratch / "b")]
        list(pool.map(copier.copy, (versions.before, versions.after), (cell.copy for cell in cells)))

        def run(cell: Cell) -> Run:
            folders = [
                cell.copy / name / (".bin" if name.endswith("node_modules") else "bin") for name in copier.dependencies
            ]
            return cell.run(script, tools, names, list(map(str, folders)), lambda: left.is_set() or stopped())

        try:
            trial = Trial(*pool.map(run, cells))
        finally:
            left.set()  # After Ctrl-C, the pool would wait for both runs.
        copied = [cell.copy for cell in cells]
        if trial.proof == "reproduced" and copier.lacks(trial.after.output, copied):
            trial = trial._replace(after=trial.after._replace(ending="missing"))
        return echoes.masked(trial, copied)


def prove(versions: Versions, scope: Scope, script: str, stopped: Callable[[], bool]) -> Trial:
    """Nobody can overrule a reproduced blocker, so chance must not make one: it has to happen twice."""
    first = attempt(versions, scope, script, stopped)
    if first.proof != "reproduced" or attempt(versions, scope, script, stopped).proof == "reproduced":
        return first
    return first._replace(after=first.after._replace(ending="unsteady"))


def _in_worktrees(folder: str) -> list[str]:
    """The folder in each of the repository's worktrees, which often share one install. The innermost come first."""
    lines = git.attempt(folder, "worktree", "list", "--porcelain").text.split("\n")
    tops = [line.removeprefix("worktree ") for line in lines if line.startswith("worktree ")]
    prefix = git.attempt(folder, "rev-parse", "--show-prefix").text
    return [str(Path(top, prefix)) for top in sorted(tops, reverse=True)]


@contextmanager
def _scratch() -> Iterator[Path]:
    try:
        folder = Path(tempfile.mkdtemp(prefix="codex-council-proof-")).resolve()
        try:
            yield folder
        finally:
            copies.remove(folder)
    except OSError as error:
        raise from_os(error) from None
