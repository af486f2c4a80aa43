"""A Forge's rounds, read from its events: each version of the proposal, its scores and what stands against it."""

from __future__ import annotations

from collections.abc import Sequence

from council.base.jsondata import Json, decode
from council.base.records import NamedTuple
from council.judging import ledger
from council.judging.findings import read as read_findings
from council.judging.reviews import is_nothing
from council.model import answers, roles
from council.model.answers import Raised
from council.model.events import Answered, Events, Skipped
from council.model.plan import Material, Plan, Seat, Source
from council.model.verdict import Check, Finding
from council.protocols.forge import convergence
from council.protocols.forge.convergence import ALIGNED, DIMENSIONS, Ballot, Convergence
from council.protocols.forge.records import Idea, Scoring, Synthesis

SYNTHESISER = "synthesiser"
PROPOSAL = "proposal.md"


class Round(NamedTuple):
    number: int
    synthesis: Synthesis
    path: str  # Of this version of the proposal.
    by_hand: bool
    scorings: dict[str, Scoring]  # The creators who scored this version, by role.
    findings: tuple[Finding, ...]  # Every blocker so far, and this round's improvements.
    ballots: dict[str, Ballot]
    dissent: tuple[str, ...]

    @property
    def proposal(self) -> str:
        return self.synthesis.deliverable.strip().replace("\r\n", "\n")

    @property
    def result(self) -> Convergence:
        return convergence.measure(self.ballots, self.dissent)


def old_version(number: int) -> str:
    return f"proposal-{number}.md"


def synthesis_id(number: int) -> str:
    return SYNTHESISER if number == 1 else f"{SYNTHESISER}-{number}"


def score_id(role: str, number: int) -> str:
    return f"{role}-score" if number == 1 else f"{role}-score-{number}"


def present(plan: Plan, events: Events, number: int) -> list[Seat]:
    """The creators who score in that round. One who is skipped is not asked again."""

    def skipped(role: str) -> bool:
        return any(events.last(Skipped, job) for job in (role, *(score_id(role, n + 1) for n in range(number))))

    return [seat for seat in plan.of_kind("creator") if not skipped(seat.role)]


def read(plan: Plan, events: Events) -> list[Round]:
    """Each round whose proposal has been written. The last may be partly scored."""
    ids = [synthesis_id(n + 1) for n in range(plan.request.max_rounds)]
    written = [event for job in ids if (event := events.last(Answered, job))]
    creators = [seat.role for seat in plan.of_kind("creator")]
    findings = unscored(plan, events)
    rounds: list[Round] = []
    standing: dict[str, Scoring] = {}
    for number, event in enumerate(written, 1):
        path = PROPOSAL if number == len(written) else old_version(number)
        scorings = {role: _scoring(one) for role in creators if (one := events.answer(score_id(role, number)))}
        current = Round(number, decode(Synthesis, event.data), path, event.observed.via == "form", scorings, (), {}, ())
        material = Material((Source(path, current.proposal), *plan.material.sources))
        findings = [_ruled(item, scorings) for item in findings if item.severity == "blocker" or number == 1]
        findings += _raised(
            plan._replace(material=material), number, {role: one.findings for role, one in scorings.items()}
        )
        # Approval of an older version no longer counts, but an objection stands until its author scores again.
        standing = {role: answer for role, answer in standing.items() if _objects(role, answer, findings)} | scorings
        ballots = {role: _ballot(role, standing[role], findings) for role in creators if role in standing}
        dissent = [*current.synthesis.dissent, *_dissent(plan, standing)]
        dissent += [item.claim for item in findings if item.holds and standing and item.authors[0] not in standing]
        rounds.append(current._replace(findings=tuple(findings), ballots=ballots, dissent=tuple(dissent)))
    return rounds


def ideas(plan: Plan, events: Events) -> dict[str, Idea]:
    return {seat.role: one for seat in plan.of_kind("creator") if (one := events.answer_as(Idea, seat.role))}


def unscored(plan: Plan, events: Events) -> list[Finding]:
    """What was raised before any scoring. Only a form that a person filled in has findings at that stage."""
    seats = (*(seat.role for seat in plan.of_kind("creator")), SYNTHESISER)
    return _raised(plan, 0, {role: answers.raised(events.answer(role)) for role in seats})


def open_blockers(role: str, findings: Sequence[Finding]) -> list[Finding]:
    return [item for item in findings if item.holds and item.authors == (role,)]


def _scoring(answer: Json) -> Scoring:
    objections = [text.strip() for text in answer["dissent"] if not is_nothing(text)]
    scores = {dimension: answer[dimension] for dimension in DIMENSIONS}
    return Scoring(scores, answer["reason"], objections, answers.raised(answer), answers.rulings(answer, "earlier"))


def _raised(plan: Plan, number: int, by_role: dict[str, list[Raised]]) -> list[Finding]:
    found = [item for role, raised in by_role.items() for item in read_findings(plan, role, "", raised)]
    return [item._replace(id=f"R{number}-{index}") for index, item in enumerate(found, 1)]


def _ruled(item: Finding, scorings: dict[str, Scoring]) -> Finding:
    """Only its author closes a blocker: the synthesiser would be marking its own work."""
    author = item.authors[0]
    ruling = scorings[author].earlier.get(item.id) if author in scorings else None
    return ledger.rule(item, Check(author, ruling.ruling, ruling.reason)) if ruling else item


def _objects(role: str, answer: Scoring, findings: Sequence[Finding]) -> bool:
    return bool(answer.scores["alignment"] < ALIGNED or answer.objections or open_blockers(role, findings))


def _ballot(role: str, answer: Scoring, findings: Sequence[Finding]) -> Ballot:
    return Ballot(answer.scores, tuple(item.claim for item in open_blockers(role, findings)))


def _dissent(plan: Plan, standing: dict[str, Scoring]) -> list[str]:
    """What creators say they cannot accept. A low alignment is dissent too, whether or not it is called that."""
    lines = []
    for role, answer in standing.items():
        who, alignment = roles.label(plan, role), answer.scores["alignment"]
        lines += [plan.say("forge.dissent", who=who, why=text) for text in answer.objections]
        if alignment < ALIGNED and not answer.objections:
            lines.append(plan.say("forge.unaligned", who=who, score=alignment, why=answer.reason))
    return lines
