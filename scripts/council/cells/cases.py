"""A finished session, ours or the upstream's, read into one shape. Nothing here writes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path

from council import protocols
from council.base import resources
from council.base.errors import FAILED, CouncilError
from council.base.messages import Message
from council.base.records import NamedTuple
from council.cells.graph import Kind, State, digest
from council.engine import runner, sessions, upstream
from council.judging import markdown_forms as md
from council.material import risk
from council.model import roles
from council.model.events import Finalized
from council.model.terms import FindingStatus
from council.model.verdict import FINAL_STATES, Finding, Opinion, Verdict
from council.protocols.council.records import EvidenceAnswer
from council.protocols.council.scaffold import FOLDERS
from council.protocols.forge.rounds import ideas

FINDING_STATES: dict[FindingStatus, State] = {
    "open": "open",
    "accepted-risk": "accepted",
    "fixed": "resolved",
    "downgraded": "resolved",
    "dismissed": "rejected",
}
QUOTE_STATES: dict[bool | None, State] = {True: "verified", False: "failed", None: "open"}
OBSERVATION_STATES: dict[str, State] = {"confirmed": "verified", "refuted": "failed"}
LISTS: dict[str, Kind] = {"risks": "risk", "safety": "risk", "constraints": "claim", "evidence": "evidence"}


class Remark(NamedTuple):
    """What a session holds beside its findings, opinions, dissent and verification steps."""

    kind: Kind
    text: str
    seat: str = ""  # Empty for what the verdict itself says.
    state: State = "open"
    quote: str = ""  # The passage that an observation is about.


class Case(NamedTuple):
    path: Path
    salt: str  # Not taken from the folder's name, so that ids survive a move.
    verdict: Verdict
    remarks: tuple[Remark, ...]
    panel: Mapping[str, str]  # The kind of each role that could be asked again.
    domain: str
    risk_flags: tuple[str, ...]
    protocol: str

    @property
    def decision(self) -> str:
        verdict = self.verdict
        return ": ".join(filter(None, (verdict.outcome or verdict.final_state, verdict.summary))) or "unstated"


def kind_of(item: Finding) -> Kind:
    return "blocker" if item.severity == "blocker" else "claim"


def load(path: Path) -> Case:
    return _theirs(path) if upstream.is_upstream(path) else _ours(path)


def _ours(path: Path) -> Case:
    session = sessions.load(path, protocols)
    plan, verdict = session.plan, runner.result(session)
    if verdict.status != "completed" or not session.events.last(Finalized):
        hint = Message("Finish it with `{command}`.", command=resources.command("finalize", "--session", str(path)))
        raise CouncilError(Message("{name} is not finished.", name=path.name), hint, FAILED)
    remarks = [Remark("option", text, state="accepted") for text in (verdict.choice, verdict.deliverable)]
    remarks += [Remark("counterfactual", text) for text in verdict.overturn or ()]
    for seat, coverage in verdict.evidence.items():
        answer = session.events.answer_as(EvidenceAnswer, seat)
        for seen in answer.observations if answer else ():
            state: State = "open" if coverage == "not-verified" else OBSERVATION_STATES.get(seen.result, "open")
            remarks.append(Remark("evidence", f"{seen.saw} {seen.source}".strip(), seat, state, seen.quote))
    for creator, idea in ideas(plan, session.events).items():
        remarks.append(Remark("option", idea.proposal, creator))
        remarks += [Remark("risk", text, creator) for text in idea.risks]
        remarks += [Remark("claim", text, creator) for text in idea.constraints]
    panel = {seat.role: seat.kind for seat in plan.seats}
    if plan.protocol == "council":
        panel = {role.id: role.kind for role in roles.every().values() if role.kind == "member"} | panel
    else:  # A council's own sections only repeat the remarks above.
        for section in verdict.sections:
            remarks += [Remark("claim", f"{section.title}: {text}") for text in (section.text, *section.items) if text]
    said = tuple(remark for remark in remarks if remark.text.strip())
    salt = digest([plan.seed, plan.created_at])
    return Case(path, salt, verdict, said, panel, plan.request.domain, plan.router.risk_flags, plan.protocol)


def _theirs(path: Path) -> Case:
    summary, finished, final, seats = upstream.read(path)
    if not finished:
        raise CouncilError(
            Message("{name} is not finished: final.md is blank.", name=path.name), "Write the verdict there.", FAILED
        )
    kinds = {folder: kind for kind, folder in FOLDERS.items()}
    written = [(_role(seat), kinds[seat.folder], seat.sections) for seat in seats] + [("chairman", "chairman", final)]
    stated = summary.get("final_state")
    verdict = Verdict(
        final_state=stated if stated in FINAL_STATES else md.word(final.get("state", ""), "state"),
        confidence=md.word(final.get("confidence", ""), "confidence"),
        outcome=md.word(final.get("convergence", ""), "outcome"),
        summary=_conclusion(final),
        findings=tuple(
            Finding(seat, authors=(seat,), **item) for seat, _, parts in written for item in md.findings(parts)
        ),
        opinions=tuple(_opinion(seat, parts) for seat, kind, parts in written if parts and kind != "chairman"),
        dissent=tuple(text for _, _, parts in written for text in md.items(parts.get("dissent", ""))),
        verification=tuple(text for _, _, parts in written for text in md.items(parts.get("verification", ""))),
        evidence={
            seat: md.word(parts.get("coverage", ""), "coverage") or "not-verified"
            for seat, kind, parts in written
            if kind == "evidence"
        },
    )
    remarks = tuple(remark for seat, _, parts in written for remark in _remarks(seat, parts))
    salt = digest([summary.get(key) for key in ("created_at", "topic", "workspace_root")])
    panel = {seat: kind for seat, kind, _ in written}
    flags = risk.flags([str(summary.get("topic", "")), verdict.summary])
    protocol = "forge" if summary.get("session_type") == "forge" else "council"
    return Case(path, salt, verdict, remarks, panel, str(summary.get("domain", "coding")), flags, protocol)


def _role(seat: upstream.SeatFile) -> str:
    """The persona in a name such as 01-ada-principal-architect. Other files go by their whole name."""
    words = seat.name.lower().split("-")
    named = [word for word in words if word in roles.every() and roles.every()[word].name]
    return named[0] if named else seat.name


def _conclusion(parts: dict[str, str]) -> str:
    keys = ("recommendation", "result", "convergence", md.OTHER)
    return next((parts[key] for key in keys if key in parts), "")


def _opinion(seat: str, parts: dict[str, str]) -> Opinion:
    stance, confidence = md.word(parts.get("stance", ""), "stance"), md.word(parts.get("confidence", ""), "confidence")
    return Opinion(seat, "", stance, confidence, _conclusion(parts))


def _remarks(seat: str, parts: dict[str, str]) -> Iterator[Remark]:
    for key, kind in LISTS.items():
        for text in md.items(parts.get(key, "")):
            yield Remark(kind, text, seat)
    if "deliverable" in parts:
        yield Remark("option", parts["deliverable"], seat, "accepted")
