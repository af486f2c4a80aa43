"""Replay and fault test over a corpus: a folder of sessions, which is only ever read."""

from __future__ import annotations

import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count
from pathlib import Path

from council.base import files, schema
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.messages import Message
from council.base.records import NamedTuple
from council.cells import cases, frontier, impact, patches, projection, runtime
from council.cells.cases import Case
from council.cells.graph import Graph, decisions
from council.cells.sidecar import FOLDER, Sidecar
from council.engine import sessions

EXPECTED = "expected.json"
KILL = getattr(signal, "SIGKILL", signal.SIGTERM)  # On Windows this is TerminateProcess, which is just as abrupt.
DISK_CALLS = (open, os.open, os.mkdir, os.fsync, os.replace, os.rename, os.unlink, os.rmdir)
DEADLINE = 60

_FIELDS = {
    "unfinished": schema.FLAG,
    "edges": schema.array({**schema.array(schema.TEXT), "minItems": 3, "maxItems": 3}),
    "changed": schema.TEXT,
    "members": schema.array(schema.TEXT),
}


class Expected(NamedTuple):
    """A session's entry in expected.json. It names a cell by some of its words."""

    unfinished: bool = False
    edges: Sequence[Sequence[str]] = ()
    changed: str | None = None
    members: list[str] | None = None  # Whom a plan asks again after that change.


Trial = Callable[[Path, Expected], Json]


def run(corpus: Path, trial: Trial) -> Json:
    """Puts a copy of each session through a trial, which returns its `problems` and its figures."""
    found = sorted(path for path in corpus.iterdir() if sessions.is_session(path))
    if not found:
        raise CouncilError(Message("{corpus} holds no sessions.", corpus=corpus), "Name the folder above them.")
    document = files.read_json(corpus / EXPECTED) if (corpus / EXPECTED).exists() else {}
    shape = schema.closed({path.name: schema.closed(_FIELDS, _FIELDS) for path in found}, (p.name for p in found))
    expected = schema.check(document, shape, str(corpus / EXPECTED))
    results = []
    for path in found:
        wanted = Expected(**expected.get(path.name, {}))
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(path, Path(scratch, path.name), ignore=shutil.ignore_patterns(FOLDER))
            try:
                result = _refusal(copy) if wanted.unfinished else trial(copy, wanted)
            except CouncilError as error:
                result = {"problems": [error.cause]}
        results.append({"case": path.name, "ok": not result["problems"], **result})
    return {"ok": all(result["ok"] for result in results), "case_count": len(results), "cases": results}


def _refusal(session: Path) -> Json:
    try:
        cases.load(session)
    except CouncilError:
        return {"problems": []}
    return {"problems": ["it is unfinished, and was not refused"]}


def replay(session: Path, wanted: Expected, repetitions: int, compare: bool) -> Json:
    case = cases.load(session)
    graph = projection.project(case)
    problems = list(_unmet(case, graph, wanted))
    if any(projection.project(cases.load(session)) != graph for _ in range(repetitions - 1)):
        problems.append("two projections differ")
    if Sidecar(session).read(runtime.commit(case).generation or "") != graph:
        problems.append("the stored graph differs from the projection")
    if compare:
        comparison = frontier.compare(graph)
        problems += [f"{len(comparison[key])} {key}" for key in frontier.FAULTS if comparison[key]]
    return {"problems": problems, "cell_count": len(graph.cells), "edge_count": len(graph.edges)}


def _unmet(case: Case, graph: Graph, wanted: Expected) -> Iterator[str]:
    def saying(words: str) -> list[str]:
        return [cell.cid for cell in graph.cells.values() if words in cell.text]

    for start, relation, end in wanted.edges:
        if not {(one, relation, other) for one in saying(start) for other in saying(end)}.intersection(graph.edges):
            yield f'no edge says that "{start}" {relation} "{end}"'
    if wanted.members is not None:
        advised = impact.plan(case, graph, [] if wanted.changed is None else saying(wanted.changed))["members"]
        if advised != wanted.members:
            yield f"the plan asks {', '.join(advised)}"


def fault_test(session: Path, _wanted: Expected) -> Json:
    """Kills a first commit, and then a patch's, after each change that it makes on disk."""
    case = cases.load(session)
    first, problems = _kill_at_each_step(case, partial(runtime.commit, case))
    seen = runtime.view(case)
    operations = [
        {"op": "add_cell", "local_id": "late", "cell": {"kind": "risk", "text": "A fact that came late."}},
        {"op": "add_edge", "relation": "contradicts", "from": "$late", "to": decisions(seen.graph)[0]},
    ]
    header = {"schema_version": 1, "session_id": session.name, "base_generation": seen.generation}
    patch = patches.read({**header, "source_ref": "fault-test", "operations": operations}, "The patch")
    second, more = _kill_at_each_step(case, partial(runtime.apply, case, patch, "The patch"))
    return {"problems": problems + more, "kills": first + second}


def _kill_at_each_step(case: Case, action: Callable[[], object]) -> tuple[int, list[str]]:
    """Returns the number of kills and what went wrong, and leaves the action done."""
    import multiprocessing

    sidecar, saved = Sidecar(case.path), case.path.with_name(f"{case.path.name}.saved")
    context = multiprocessing.get_context("fork" if hasattr(os, "fork") else "spawn")
    own, old = _own_files(case.path), runtime.view(case)
    if sidecar.path.exists():
        shutil.copytree(sidecar.path, saved)
    action()
    new, problems = runtime.view(case), []
    for step in count(1):
        shutil.rmtree(sidecar.path)
        if saved.exists():
            shutil.copytree(saved, sidecar.path)
        child = context.Process(target=_die_at, args=(step, action, case.path))  # type: ignore[attr-defined]
        child.start()
        child.join(DEADLINE)
        ending = child.exitcode
        child.kill()
        if runtime.view(case) not in (old, new):
            problems.append(f"step {step} left neither the old generation nor the new")
        if _own_files(case.path) != own:
            problems.append(f"step {step} changed the session's own files")
        if ending not in (KILL, -KILL):
            break
        with sidecar.changing():
            sidecar.recover()
        action()
        if runtime.view(case)[:2] != new[:2]:
            problems.append(f"step {step} could not be recovered and done again")
    if ending != 0 or step == 1 or new.status != "healthy" or new == old:
        problems.append("the commit did not complete")
    return step - 1, problems


def _own_files(session: Path) -> dict[Path, bytes]:
    paths = (path for path in session.rglob("*") if path.relative_to(session).parts[0] != FOLDER)
    return {path: path.read_bytes() for path in paths if path.is_file()}


def _die_at(step: int, action: Callable[[], object], session: Path) -> None:
    """Kills this process after that many changes on disk. Watching the disk spares the commit any test hooks."""

    def listing() -> set[tuple[str, int]]:
        paths = [os.path.join(top, name) for top, *groups in os.walk(session / FOLDER) for g in groups for name in g]
        return {(path, os.lstat(path).st_size) for path in paths}

    states = [listing()]

    def watch(_frame: object, event: str, function: object) -> None:
        if event == "c_return" and function in DISK_CALLS and (state := listing()) != states[-1]:
            states.append(state)
            if len(states) > step:
                os.kill(os.getpid(), KILL)

    sys.setprofile(watch)
    action()
    sys.setprofile(None)
