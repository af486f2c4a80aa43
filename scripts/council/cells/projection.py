"""Turns a case into cells and edges. The same session always gives the same graph."""

from __future__ import annotations

import re

from council.cells import frontier
from council.cells.cases import FINDING_STATES, QUOTE_STATES, Case, Remark, kind_of
from council.cells.graph import Cell, Edge, Graph, Kind, Relation, State, cell_id, check, digest
from council.judging.rules import AGREEING_STANCE
from council.model.terms import Confidence, RulingWord
from council.model.verdict import Finding, Opinion

RULINGS: dict[RulingWord, Relation] = {
    **dict.fromkeys(("blocking", "upheld", "open"), "supports"),
    **dict.fromkeys(("refuted", "dismissed", "minor", "downgraded", "fixed"), "contradicts"),
}


def project(case: Case) -> Graph:
    draft = _Draft(case)
    for one in case.verdict.opinions:
        draft.opinion(one)
    for lead in case.verdict.findings:
        cid = draft.finding(lead)
        for twin in lead.duplicates:
            draft.link(draft.finding(twin), "supports", cid)
        if lead.severity == "blocker":
            draft.link(draft.decision, "depends_on", cid)
    for text in case.verdict.verification:
        draft.link(draft.decision, "depends_on", draft.add("verification", "open", text, "verification"))
    for text in case.verdict.dissent:
        draft.dissent(text)
    for remark in case.remarks:
        draft.remark(remark)
    graph = Graph(draft.cells, tuple(draft.edges), frontier.observe(case))
    check(graph, case.path.name)
    return graph._replace(source=digest(graph))


class _Draft:
    """A graph being drawn. Empty text makes no cell: its id is "", and an edge to that is not drawn."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.roles = {one.seat: one.role for one in case.verdict.seats}
        self.opinions: dict[str, str] = {}
        self.findings: dict[str, str] = {}
        self.quotations: list[tuple[str, str, str]] = []  # The words, their cell and their finding's.
        self.edges: dict[Edge, None] = {}
        # Its id ignores its words, so that a patch's edges to it outlive a rewording.
        self.decision = cell_id(case.salt, "decision")
        cell = Cell(self.decision, "decision", "accepted", case.decision, ("decision",), domains=(case.domain,))
        cell = cell._replace(confidence=case.verdict.confidence or "unknown", risk_flags=case.risk_flags)
        self.cells = {self.decision: cell}

    def add(
        self, kind: Kind, state: State, text: str, ref: str, *seats: str, confidence: Confidence | None = None
    ) -> str:
        if not text:
            return ""
        cid = cell_id(self.case.salt, kind, ref, text)
        refs = dict.fromkeys([ref, *(f"seat:{self.roles.get(seat, seat)}" for seat in seats if seat)])
        self.cells[cid] = Cell(cid, kind, state, text, (*refs,), confidence or "unknown", domains=(self.case.domain,))
        return cid

    def link(self, start: str, relation: Relation, end: str) -> None:
        if start and end and start != end:
            self.edges[Edge(start, relation, end)] = None

    def rests_on(self, seat: str, cid: str) -> None:
        """What a seat says goes into its own opinion, or, where it gave none, straight into the decision."""
        self.link(self.opinions.get(seat) or self.decision, "derived_from", cid)

    def opinion(self, one: Opinion) -> None:
        text = one.recommendation or one.stance or ""
        cid = self.add("claim", "open", text, f"opinion:{one.seat}", one.seat, confidence=one.confidence)
        self.opinions[one.seat] = cid
        agreeing = AGREEING_STANCE.get(self.case.verdict.final_state or "")
        if agreeing and one.stance:
            self.link(cid, "supports" if one.stance == agreeing else "contradicts", self.decision)
        else:
            self.link(self.decision, "derived_from", cid)

    def finding(self, item: Finding) -> str:
        state = FINDING_STATES[item.status]
        cid = self.add(kind_of(item), state, item.claim or item.id, f"finding:{item.id}", *item.authors)
        self.findings[item.id] = cid
        for seat in item.authors or ("",):
            self.rests_on(seat, cid)
        place = f"quote:{item.path or ''}:{item.line or 0}"
        quote = self.add("evidence", QUOTE_STATES[item.grounded], item.quote, place)
        if item.grounded is False:
            self.link(cid, "derived_from", quote)  # Words that are not in the material support nothing.
        elif quote:
            self.link(quote, "supports", cid)
            self.quotations.append((item.quote, quote, cid))
        for seat, ruling, reason in item.checks:
            said = self.add("claim", "open", f"{ruling}: {reason}", f"ruling:{item.id}:{seat}", seat)
            if ruling in RULINGS:
                self.link(said, RULINGS[ruling], cid)
            else:
                self.link(cid, "depends_on", said)
        return cid

    def dissent(self, text: str) -> None:
        cid = self.add("dissent", "open", text, "dissent")
        self.link(cid, "contradicts", self.decision)
        for name in re.findall(r"\b[A-Z]\d+\b", text, re.ASCII):
            self.link(cid, "contradicts", self.findings.get(name, ""))

    def remark(self, remark: Remark) -> None:
        cid = self.add(remark.kind, remark.state, remark.text, f"remark:{remark.seat}:{remark.state}", remark.seat)
        if remark.kind == "counterfactual":
            self.link(cid, "contradicts", self.decision)
        elif remark.state == "verified":
            self.link(cid, "verifies", self.decision)
        else:
            self.rests_on(remark.seat, cid)
        for quote, passage, finding in self.quotations if remark.quote else ():
            if quote in remark.quote or remark.quote in quote:
                if remark.state == "verified":
                    self.link(cid, "verifies", passage)
                elif remark.state == "failed":  # A passage that proves false bears out the findings against it.
                    self.link(cid, "supports", finding)
