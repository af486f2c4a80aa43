"""Times commits of the Decision Runtime at its limits: `python3 -m tests.bench.cells`. Needs Linux or macOS."""

import json
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import get_args

from council.cells import cases, patches, projection, runtime
from council.cells.graph import Cell, Edge, Fact, Relation, cell_id, check
from council.cells.sidecar import Sidecar
from tests import ROOT
from tests.support.cells import CORPUS, add_cell

SIZES = (1000, 10_000)
RUNS = 5
RELATIONS = get_args(Relation)


def grown(graph, size):
    """A real projection, grown to one cell short of `size`, with 2.5 edges for each."""
    chance, cells, facts = random.Random(0), dict(graph.cells), list(graph.frontier)
    for number in range(size - 1 - len(cells)):
        text = f"Claim {number}: " + "the figure in this passage has no source. " * 3
        cell = Cell(cell_id("salt", text), "claim", "open", text, (f"finding:{number}", "seat:ada"))
        cells[cell.cid] = cell
        facts.append(Fact(cell.kind, cell.state, text, cell.source_refs[0]))
    edges, ids = dict.fromkeys(graph.edges), list(cells)[len(graph.cells) :]
    while len(edges) < size * 5 // 2:
        low, high = sorted(chance.sample(range(len(ids)), 2))
        edges[Edge(ids[low], chance.choice(RELATIONS), ids[high])] = None
    return graph._replace(cells=cells, edges=tuple(edges), frontier=tuple(facts))


def measure(size):
    with tempfile.TemporaryDirectory() as scratch:
        case = cases.load(shutil.copytree(CORPUS / "coding-approved", Path(scratch, "session")))
        graph, sidecar = grown(projection.project(case), size), Sidecar(case.path)
        start = time.perf_counter()
        with sidecar.changing():
            check(graph, "The graph")
            head = sidecar.commit(graph)
        committed = time.perf_counter()
        header = {"schema_version": 1, "session_id": "session", "base_generation": head, "source_ref": "bench"}
        runtime.apply(case, patches.read({**header, "operations": [add_cell("last")]}, "patch"), "patch")
        patched = time.perf_counter()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return committed - start, patched - committed, peak


def main():
    figures = []
    for size in SIZES:
        command = [sys.executable, "-m", "tests.bench.cells", str(size)]  # A process each, for a true peak.
        runs = [json.loads(subprocess.check_output(command, cwd=ROOT)) for _ in range(RUNS)]
        commit, patch, peak = (sorted(column)[RUNS // 2] for column in zip(*runs))
        print(f"{size:,} cells: commit {commit:.3f} s; read, patch and commit {patch:.3f} s; peak {peak:.0f} MB")
        figures.append((commit, patch))
    print(
        "Ten times the cells: " + " and ".join(f"{large / small:.1f} times as long" for small, large in zip(*figures))
    )


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(measure(int(sys.argv[1]))))
    else:
        main()
