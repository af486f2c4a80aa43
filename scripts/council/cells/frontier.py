"""The frontier: a flat log of facts, read from the session and never from the cells, so that the two can disagree."""

from __future__ import annotations

from collections.abc import Iterator

from council.base.jsondata import Json
from council.cells.cases import FINDING_STATES, QUOTE_STATES, Case, kind_of
from council.cells.graph import Fact, Graph, decisions, grounds

FAULTS = ("missing", "unexpected", "unlinked")


def observe(case: Case) -> tuple[Fact, ...]:
    return tuple(dict.fromkeys(fact for fact in _facts(case) if fact.text))


def _facts(case: Case) -> Iterator[Fact]:
    verdict = case.verdict
    yield Fact("decision", "accepted", case.decision, "decision")
    for one in verdict.opinions:
        yield Fact("claim", "open", one.recommendation or one.stance or "", f"opinion:{one.seat}")
    for lead in verdict.findings:
        for item in (lead, *lead.duplicates):
            yield Fact(kind_of(item), FINDING_STATES[item.status], item.claim or item.id, f"finding:{item.id}")
            yield Fact("evidence", QUOTE_STATES[item.grounded], item.quote, f"quote:{item.path or ''}:{item.line or 0}")
            for check in item.checks:
                yield Fact("claim", "open", f"{check.ruling}: {check.reason}", f"ruling:{item.id}:{check.seat}")
    yield from (Fact("dissent", "open", text, "dissent") for text in verdict.dissent)
    yield from (Fact("verification", "open", text, "verification") for text in verdict.verification)
    for remark in case.remarks:
        yield Fact(remark.kind, remark.state, remark.text, f"remark:{remark.seat}:{remark.state}")


def compare(graph: Graph) -> Json:
    """Checks that the cells hold exactly the frontier's facts, and that edges tie each one to the decision."""
    ended = {fact._replace(event="observed") for fact in graph.frontier if fact.event == "superseded"}
    logged = {fact for fact in graph.frontier if fact.event == "observed"} - ended
    live = [cell for cell in graph.cells.values() if cell.state != "superseded"]
    held = {Fact(cell.kind, cell.state, cell.text, cell.source_refs[0]) for cell in live}
    tied = grounds(graph, decisions(graph))
    return {
        "equivalent": logged == held,
        "frontier_count": len(logged),
        "missing": sorted(logged - held),
        "unexpected": sorted(held - logged),
        "unlinked": [cell.cid for cell in live if cell.cid not in tied],
    }
