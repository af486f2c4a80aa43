"""Advice on whom to ask again when a fact changes. Any doubt means the full panel, and nothing is dispatched."""

from __future__ import annotations

from collections.abc import Sequence

from council.base.jsondata import Json
from council.cells.cases import Case
from council.cells.graph import Graph, affected, decisions, grounds
from council.material import risk

ALWAYS_ASKED = "coverage-integrator"
NOT_MEMBERS = ("reviewer", "evidence", "chairman", "checker", "synthesiser")


def plan(case: Case, graph: Graph, changed: Sequence[str], trusted: bool = True) -> Json:
    """`trusted` is false when a sidecar was committed but cannot be used, so that its patches are out of sight."""
    known = [cid for cid in changed if cid in graph.cells]
    reached = affected(graph, known)
    closure = [cell for cell in graph.cells.values() if cell.cid in reached]
    authors = {seat for cell in closure for seat in cell.seats}
    members = [role for role, kind in case.panel.items() if kind not in NOT_MEMBERS]
    by_members = [cell.cid for cell in closure if set(cell.seats).intersection(members)]
    # The session's own blockers and dissent count too: a patch cannot overrule the verdict.
    unsettled = {cell.kind for cell in graph.cells.values() if cell.state == "open"}
    flagged = any(cell.risk_flags for cell in graph.cells.values())
    doubts = {
        "no_changed_cells": not changed,
        "unknown_cell": len(known) < len(changed),
        "unusable_sidecar": not trusted,
        "not_a_council": case.protocol != "council",  # Elsewhere, seats build on each other's answers.
        "hard_risk": flagged or risk.flags(cell.text for cell in closure),
        "open_blocker": "blocker" in unsettled or any(item.holds for item in case.verdict.findings),
        "open_dissent": "dissent" in unsettled or case.verdict.dissent,
        "missing_seat": any(seat.status != "answered" for seat in case.verdict.seats),
        "unverified_evidence": any(coverage != "complete" for coverage in case.verdict.evidence.values()),
        "unlinked_cell": not grounds(graph, decisions(graph)).issuperset(known),
        "no_member_traced": not grounds(graph, by_members).issuperset(known),
    }
    reasons = [reason for reason, holds in doubts.items() if holds]
    asked = [role for role in case.panel if reasons or role in authors or role == ALWAYS_ASKED]
    return {
        "coverage": "full" if reasons else "targeted",
        "members": [role for role in asked if role in members],
        "reviewers": [role for role in asked if case.panel[role] == "reviewer"],
        "evidence_runners": [role for role in asked if case.panel[role] == "evidence"],
        "changed_cells": list(changed),
        "dependency_closure": [cell.cid for cell in closure],
        "forced_full": bool(reasons),
        "fallback_reasons": reasons,
        "advisory_only": True,
    }
