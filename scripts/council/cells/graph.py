"""Cells, the edges between them, and what makes a graph of them sound."""

import hashlib
import hmac
import json
from collections import defaultdict
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from typing import Literal, get_args

from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.messages import Message
from council.base.records import NamedTuple
from council.model.terms import Confidence

Kind = Literal[
    "decision", "blocker", "dissent", "risk", "verification", "option", "counterfactual", "claim", "evidence"
]
State = Literal["open", "accepted", "rejected", "verified", "failed", "resolved", "superseded"]
Relation = Literal["supports", "contradicts", "depends_on", "supersedes", "verifies", "derived_from"]
Sensitivity = Literal["public", "internal", "confidential", "restricted"]

KINDS: tuple[Kind, ...] = get_args(Kind)
ACYCLIC: tuple[Relation, ...] = ("depends_on", "supersedes")
RESTING: tuple[Relation, ...] = ("depends_on", "derived_from")  # The first cell rests on the second, not the reverse.
MAX_CELLS = 10_000
MAX_EDGES = 25_000


class Cell(NamedTuple):
    cid: str
    kind: Kind
    state: State
    text: str
    source_refs: tuple[str, ...]  # Its place in the session or in a patch, and then "seat:ROLE" for each author.
    confidence: Literal[Confidence, "unknown"] = "unknown"
    sensitivity: Sensitivity = "internal"
    domains: tuple[str, ...] = ()
    risk_flags: tuple[str, ...] = ()

    @property
    def seats(self) -> list[str]:
        return [ref.removeprefix("seat:") for ref in self.source_refs if ref.startswith("seat:")]


class Edge(NamedTuple):
    start: str
    relation: Relation
    end: str

    def as_json(self) -> Json:
        return {"from": self.start, "relation": self.relation, "to": self.end}


class Fact(NamedTuple):
    """A line of the frontier."""

    kind: Kind
    state: State
    text: str
    ref: str
    event: Literal["observed", "superseded"] = "observed"


class Patch(NamedTuple):
    patch_id: str
    schema_version: int
    session_id: str
    base_generation: str
    source_ref: str
    operations: tuple[Json, ...]  # As they were written, since a patch without an id is named by their digest.

    @property
    def content(self) -> tuple[str, tuple[Json, ...]]:
        return self.source_ref, self.operations


class Graph(NamedTuple):
    cells: dict[str, Cell]
    edges: tuple[Edge, ...]
    frontier: tuple[Fact, ...] = ()
    patches: tuple[Patch, ...] = ()
    source: str = ""  # A digest of the projection that the patches were applied to.


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def cell_id(salt: str, *identity: str) -> str:
    return "c" + hmac.new(salt.encode(), json.dumps(identity).encode(), "sha256").hexdigest()[:16]


def check(graph: Graph, source: str) -> None:
    for name, count, limit in (("cells", len(graph.cells), MAX_CELLS), ("edges", len(graph.edges), MAX_EDGES)):
        if count > limit:
            raise CouncilError(
                Message(
                    "{source} makes {count:,} {name}, and the limit is {limit:,}.",
                    source=source,
                    count=count,
                    name=name,
                    limit=limit,
                ),
                "Add fewer.",
            )
    for edge in graph.edges:
        if edge.start == edge.end or edge.start not in graph.cells or edge.end not in graph.cells:
            raise CouncilError(
                Message("{source}: the edge {names} does not join two cells.", source=source, names=" ".join(edge))
            )
    if loop := cycle(graph.edges):
        raise CouncilError(
            Message("{source}: the edge {names} is part of a cycle.", source=source, names=" ".join(loop[0]))
        )


def cycle(edges: tuple[Edge, ...]) -> list[Edge]:
    """The edges of one cycle in a relation that allows none, if there is any."""
    for relation in ACYCLIC:
        sorter: TopologicalSorter[str] = TopologicalSorter()
        for edge in edges:
            if edge.relation == relation:
                sorter.add(edge.end, edge.start)
        try:
            sorter.prepare()
        except CycleError as error:
            ring = error.args[1]  # It ends with the cell that it starts with.
            return [Edge(start, relation, end) for start, end in zip(ring, ring[1:])]
    return []


def affected(graph: Graph, changed: Iterable[str]) -> set[str]:
    """These cells, and all that rest on them."""
    return _reach(changed, _bearings(graph))


def grounds(graph: Graph, conclusions: Iterable[str]) -> set[str]:
    """These cells, and all that they rest on."""
    return _reach(conclusions, ((upper, lower) for lower, upper in _bearings(graph)))


def decisions(graph: Graph) -> list[str]:
    return [cell.cid for cell in graph.cells.values() if cell.kind == "decision"]


def _bearings(graph: Graph) -> Iterable[tuple[str, str]]:
    return ((end, start) if relation in RESTING else (start, end) for start, relation, end in graph.edges)


def _reach(origins: Iterable[str], steps: Iterable[tuple[str, str]]) -> set[str]:
    onward = defaultdict(list)
    for here, there in steps:
        onward[here].append(there)
    waiting = list(origins)
    reached = set()
    while waiting:
        reached.add(cid := waiting.pop())
        waiting += onward.pop(cid, ())
    return reached
