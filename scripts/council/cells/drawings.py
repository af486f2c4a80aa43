"""A graph as text for a terminal, and as a Mermaid chart."""

from __future__ import annotations

from collections import defaultdict

from council.cells.graph import KINDS, Graph
from council.engine.prompting import one_line

LABEL_LENGTH = 100


def listing(graph: Graph) -> str:
    leaving = defaultdict(list)
    for edge in graph.edges:
        leaving[edge.start].append(f"    {edge.relation} -> {edge.end}  {_short(graph.cells[edge.end].text, 50)}")
    lines = []
    for cell in sorted(graph.cells.values(), key=lambda cell: KINDS.index(cell.kind)):
        lines.append(one_line(f"{cell.cid} {cell.kind}, {cell.state} ({', '.join(cell.source_refs)})"))
        lines += [f"  {one_line(cell.text)}", *leaving[cell.cid]]
    return "\n".join(lines)


def mermaid(graph: Graph) -> str:
    lines = ["flowchart TD"]
    for cell in graph.cells.values():
        # Only letters and digits stand for themselves, so that no text can become markup or a directive.
        text = "".join(c if c.isalnum() or c in " ,.…" else f"#{ord(c)};" for c in _short(cell.text, LABEL_LENGTH))
        lines.append(f'  {cell.cid}["{cell.kind}, {cell.state}<br>{text}"]')
    return "\n".join(lines + [f"  {start} -->|{relation}| {end}" for start, relation, end in graph.edges])


def _short(text: str, length: int) -> str:
    text = one_line(text[: 4 * length])
    return text if len(text) <= length else f"{text[: length - 1]}…"
