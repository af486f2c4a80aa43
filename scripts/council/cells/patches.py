"""Typed patches. One is applied whole or not at all, and prose is never taken for one."""

from __future__ import annotations

from typing import get_args

from council.base import jsondata, schema
from council.base.errors import CouncilError
from council.base.messages import Message
from council.base.schema import array, closed, one_of
from council.cells import graph as graphs
from council.cells.graph import KINDS, Cell, Edge, Fact, Graph, Patch
from council.model.verdict import CONFIDENCES

MAX_BYTES = 1024 * 1024
MAX_OPERATIONS = 256
MAX_TEXT = 8000

_NAME = {**schema.WORDS, "maxLength": 256}
_NAMES = {**array(_NAME), "maxItems": 32}
_OPTIONAL = {
    "state": one_of(*(state for state in get_args(graphs.State) if state != "superseded")),
    "confidence": one_of(*CONFIDENCES, "unknown"),
    "sensitivity": one_of(*get_args(graphs.Sensitivity)),
    **dict.fromkeys(("domains", "risk_flags", "source_refs"), _NAMES),
}
_CELL = closed({"kind": one_of(*KINDS), "text": {**_NAME, "maxLength": MAX_TEXT}, **_OPTIONAL}, optional=_OPTIONAL)
_FIELDS = {
    "add_cell": {"local_id": _NAME, "cell": _CELL},
    "supersede_cell": {"target": _NAME, "local_id": _NAME, "cell": _CELL},
    "add_edge": {"relation": one_of(*get_args(graphs.Relation)), "from": _NAME, "to": _NAME},
}
_OPERATION = {"type": "object", "properties": {"op": one_of(*_FIELDS)}, "required": ["op"]}
_PATCH = closed(
    {
        "schema_version": {"type": "integer", "enum": [1]},
        **dict.fromkeys(("session_id", "base_generation", "source_ref", "patch_id"), _NAME),
        "operations": {**array(_OPERATION), "minItems": 1, "maxItems": MAX_OPERATIONS},
    },
    optional=["patch_id"],
)


def read(document: object, source: str) -> Patch:
    """A checked patch, with its `patch_id` filled in."""
    fields = schema.check(document, _PATCH, source)
    fields["operations"] = [
        schema.check(operation, closed({"op": _NAME, **_FIELDS[operation["op"]]}), source, f"operations[{number}]")
        for number, operation in enumerate(fields["operations"])
    ]
    patch = jsondata.decode(Patch, {"patch_id": "", **fields})
    return patch._replace(patch_id=patch.patch_id or graphs.digest(patch.content)[:16])


def is_applied(graph: Graph, patch: Patch, source: str) -> bool:
    earlier = next((one for one in graph.patches if one.patch_id == patch.patch_id), None)
    if earlier and earlier.content != patch.content:
        cause = Message('{source}: patch_id "{patch_id}" names another patch.', source=source, patch_id=patch.patch_id)
        raise CouncilError(cause, "Choose a new one.")
    return earlier is not None


def apply(graph: Graph, patch: Patch, salt: str, source: str) -> Graph:
    cells, facts = dict(graph.cells), list(graph.frontier)
    operations = {f"{source}: operations[{number}]": one for number, one in enumerate(patch.operations)}
    local: dict[str, str] = {}
    for place, operation in operations.items():
        if "cell" in operation:
            name, given = operation["local_id"], {"state": "open", **operation["cell"]}
            if f"${name}" in local:
                cause = Message('{place}.local_id "{name}" is used twice.', place=place, name=name)
                raise CouncilError(cause, "Give each new cell its own.")
            ref = f"patch:{patch.patch_id}:{name}"
            cid = local[f"${name}"] = graphs.cell_id(salt, patch.patch_id, name)
            refs = [ref, patch.source_ref, *given.get("source_refs", ())]
            cell = cells[cid] = jsondata.decode(Cell, {**given, "cid": cid, "source_refs": refs})
            facts.append(Fact(cell.kind, cell.state, cell.text, ref))

    def find(place: str, key: str) -> Cell:
        name: str = operations[place][key]
        if local.get(name, name) not in cells:
            hint = "Give an id that `cells show` lists, or $ and a local_id of this patch."
            raise CouncilError(
                Message('{place}.{key} is "{name}", which is no cell.', place=place, key=key, name=name), hint
            )
        return cells[local.get(name, name)]

    drawn: dict[Edge, str] = {}
    for place, operation in operations.items():
        if operation["op"] == "add_edge":
            drawn[Edge(find(place, "from").cid, operation["relation"], find(place, "to").cid)] = place
        elif operation["op"] == "supersede_cell":
            old = find(place, "target")
            if old.state == "superseded":
                cause = Message("{place}.target is already superseded.", place=place)
                raise CouncilError(cause, "Supersede the cell that replaced it.")
            cells[old.cid] = old._replace(state="superseded")
            facts.append(Fact(old.kind, old.state, old.text, old.source_refs[0], "superseded"))
            drawn[Edge(local[f"${operation['local_id']}"], "supersedes", old.cid)] = place
    edges = tuple(dict.fromkeys([*graph.edges, *drawn]))
    for edge, place in drawn.items():
        if edge.start == edge.end:
            raise CouncilError(Message("{place} joins a cell to itself.", place=place), "Name two cells.")
    loop = set(graphs.cycle(edges))
    for edge in reversed(drawn):
        if edge in loop:
            cause = Message("{drawn} closes a cycle of {relation} edges.", drawn=drawn[edge], relation=edge.relation)
            raise CouncilError(cause, "Leave one of them out.")
    patched = Graph(cells, edges, tuple(facts), (*graph.patches, patch), graph.source)
    graphs.check(patched, source)
    return patched
