"""The docket: the answers so far, gathered by seat and made anonymous, with each finding numbered and placed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Optional, TypeVar, get_args

from council.base.jsondata import Json, decode
from council.base.records import NamedTuple
from council.judging import anonymiser, duplicates, findings, proofs, reviews, scores
from council.model import answers
from council.model.answers import Raised, Ruling
from council.model.events import Answered, Events, ReviewsFilled
from council.model.plan import Plan
from council.model.terms import Coverage, SeatKind, Stance
from council.model.verdict import Check, Finding
from council.protocols.council import inspecting, placing, striking
from council.protocols.council.assignments import assigned, labels
from council.protocols.council.options import Options
from council.protocols.council.records import ChairmanAnswer, EvidenceAnswer, MemberAnswer, ReviewerAnswer

PROOF = {"bob": "browser", "sam": "search"}
_BATCH = "-batch-"
Said = TypeVar("Said")
Clean = Callable[[str], str]


class Candidate(NamedTuple):
    label: str
    role: str
    opinion: MemberAnswer
    findings: tuple[Finding, ...]


class Evidence(NamedTuple):
    role: str
    coverage: Coverage
    declared: bool  # A person filled the file in, so no call could be seen.
    observations: tuple[str, ...]
    raised: tuple[Raised, ...]


class Docket(NamedTuple):
    candidates: tuple[Candidate, ...]  # In the order of their labels.
    reviews: dict[str, ReviewerAnswer]  # By role.
    options: Options
    checker: dict[str, Ruling]
    chairman: ChairmanAnswer = ChairmanAnswer()
    evidence: tuple[Evidence, ...] = ()
    later_findings: tuple[Finding, ...] = ()  # Those of the reviewers and the evidence runners.
    ranking: Optional[Json] = None
    alleged: tuple[Candidate, ...] = ()  # The candidates before any review, so that no reviewer depends on another.
    folded: dict[str, str] = {}  # noqa: RUF012 - each plain repeat, with its original. Reviewers rule on the two as one.
    joined: dict[str, str] = {}  # noqa: RUF012 - those of them that no seat has set apart.

    @property
    def findings(self) -> list[Finding]:
        return [*(item for candidate in self.candidates for item in candidate.findings), *self.later_findings]

    @property
    def checks(self) -> list[dict[str, Ruling]]:
        return [review.checks for review in self.reviews.values()]


def expected(plan: Plan) -> Docket:
    """A docket of the usual shape, for sizing prompts before anyone has answered."""
    members = list(labels(plan).items())[: len(plan.of_kind("member"))]
    candidates = [
        Candidate(label, role, MemberAnswer(), (Finding(f"{label}1", "blocker", ""),) if number % 2 == 0 else ())
        for number, (role, label) in enumerate(members)
    ]
    return Docket(tuple(candidates), {}, Options(()), {}, alleged=tuple(candidates))


def build(plan: Plan, events: Events) -> Docket:
    letters, clean = labels(plan), anonymiser.of(plan, "member", "reviewer").clean
    opinions = {role: _opinion(plan, given, clean) for role, given in answered(plan, events, "member").items()}
    evidence = {role: _evidence(role, given[0], clean) for role, given in answered(plan, events, "evidence").items()}

    def numbered(role: str, raised: Iterable[Raised]) -> tuple[Finding, ...]:
        read = findings.read(plan, role, letters[role], raised)
        return tuple(item._replace(claim=clean(item.claim), fix=clean(item.fix)) for item in read)

    def checked(raised: Iterable[Finding]) -> tuple[Finding, ...]:
        return tuple(proofs.tried(_checked(item, reviewed, clean, plan.language), events) for item in raised)

    alleged = [
        Candidate(label, role, opinions[role], numbered(role, opinions[role].findings))
        for role, label in letters.items()
        if role in opinions
    ]
    folded = duplicates.repeats([item for one in alleged for item in one.findings if item.holds or item.correction])
    given = {seat.role: own for seat in plan.of_kind("reviewer") if (own := _batches(events, seat.role))}
    chaired = _batches(events, "chairman")
    joined = _joined(folded, [*(answer for own in given.values() for answer in own), *chaired])
    reviewed = {role: _review(own, folded, clean) for role, own in given.items()}
    candidates = [one._replace(findings=checked(one.findings)) for one in alleged]
    rulings = {name: ruling for answer in chaired for name, ruling in answers.rulings(answer.data).items()}
    chairman = decode(ChairmanAnswer, events.answer("chairman") or {})
    later = {role: one.findings for role, one in reviewed.items()} | {one.role: one.raised for one in evidence.values()}
    return Docket(
        candidates=tuple(candidates),
        reviews=reviewed,
        options=Options(opinion.options for opinion in opinions.values()),
        checker=answers.rulings(events.answer("deliverable-checker")),
        chairman=chairman._replace(rulings=_with_repeats(rulings, joined)),
        evidence=tuple(evidence.values()),
        later_findings=tuple(item for role in letters for item in checked(numbered(role, later.get(role, ())))),
        ranking=_ranking(plan, events, [candidate.label for candidate in candidates], reviewed),
        alleged=tuple(alleged),
        folded=folded,
        joined=joined,
    )


def batch_job(role: str, number: int) -> str:
    """The id of a seat's job on a batch of findings, counted from 0."""
    return f"{role}{_BATCH}{number + 1}" if number else role


def _batches(events: Events, role: str) -> list[Answered]:
    """The answers of a seat whose jobs depend on the number of findings, the one under its own name first."""
    latest = {one.job: one for one in events.of(Answered) if one.job.partition(_BATCH)[0] == role}
    return [latest[job] for job in sorted(latest, key=lambda job: (len(job), job))]


def _joined(folded: Mapping[str, str], given: Sequence[Answered]) -> dict[str, str]:
    """A person who fills in a form is shown nothing as a repeat, and rules on each blocker by its own id."""
    if any(answer.observed.via == "form" for answer in given):
        return {}
    keys = ("checks", "rulings", "corrections", "apart")
    apart = {name.strip().upper() for answer in given for key in keys for name in answer.data.get(key, ())}
    return {twin: lead for twin, lead in folded.items() if twin not in apart}


def _with_repeats(said: Mapping[str, Said], leads: Mapping[str, str]) -> dict[str, Said]:
    """What a seat said of a finding holds for the repeats that it read under it."""
    return {**said, **{twin: said[lead] for twin, lead in leads.items() if lead in said}}


def answered(plan: Plan, events: Events, kind: SeatKind) -> dict[str, list[Answered]]:
    """For each role of this kind, the answers to its jobs, in the order of the jobs."""
    given: dict[str, list[Answered]] = {}
    for one in assigned(plan, kind):
        if answer := events.last(Answered, one.id):
            given.setdefault(one.seat.role, []).append(answer)
    return given


def _opinion(plan: Plan, given: Sequence[Answered], clean: Clean) -> MemberAnswer:
    """The sternest of a member's answers gives its stance, and all of them give findings."""
    batches = [decode(MemberAnswer, answer.data) for answer in given]
    work = {one.id: one for one in assigned(plan, "member")}
    sternest = max(batches, key=lambda one: get_args(Stance).index(one.stance or "approve"))
    return sternest._replace(
        findings=tuple(
            placing.in_own_part(plan, work[answer.job], item)
            for answer, batch in zip(given, batches)
            for item in batch.findings
        ),
        recommendation=clean(sternest.recommendation),
        verification=tuple(map(clean, sternest.verification)),
        options=tuple(name for batch in batches for name in batch.options),
    )


def _review(given: Sequence[Answered], folded: Mapping[str, str], clean: Clean) -> ReviewerAnswer:
    """A reviewer's first job gives its scores, and all of its jobs give rulings and findings."""
    batches = [decode(ReviewerAnswer, answer.data) for answer in given]
    leads = _joined(folded, given)
    return batches[0]._replace(
        checks=_with_repeats({name: one for batch in batches for name, one in batch.checks.items()}, leads),
        corrections=_with_repeats({name: one for batch in batches for name, one in batch.corrections.items()}, leads),
        findings=tuple(item for batch in batches for item in batch.findings),
        notes=clean(batches[0].notes),
    )


def _evidence(role: str, given: Answered, clean: Clean) -> Evidence:
    """Coverage is what was seen to happen, whatever the seat claims."""
    seen, raised, coverage = decode(EvidenceAnswer, given.data)
    declared = given.observed.via == "form"
    observed = declared or PROOF[role] in given.observed.tools
    if not observed:
        coverage = "not-verified"
    elif coverage == "complete" and (not seen or any(item.result == "unverified" for item in seen)):
        coverage = "partial"
    lines, blocked = [], [item.quote for item in raised if item.severity == "blocker"]
    for item in seen:
        result = item.result if observed else "unverified"
        words = (result and f"[{result}]", item.quote and f'"{item.quote}"', clean(item.saw))
        lines.append(" ".join(filter(None, (*words, item.source and f"({item.source})"))))
        if item.result == "refuted" and item.quote not in blocked:  # A blocker, though its runner raised none.
            raised += (Raised("blocker", f"{item.saw} {item.source}".strip(), item.quote),)
    return Evidence(role, coverage, declared, tuple(lines), raised)


def _checked(item: Finding, reviewed: dict[str, ReviewerAnswer], clean: Clean, language: str) -> Finding:
    if votes := {role: one.corrections[item.id] for role, one in reviewed.items() if item.id in one.corrections}:
        return striking.voted(item, votes, language)
    rulings = {role: review.checks[item.id] for role, review in reviewed.items() if item.id in review.checks}
    checks = tuple(Check(role, one.ruling, clean(one.reason)) for role, one in rulings.items())
    scripts = filter(None, map(inspecting.script_of, rulings.values()))
    return item._replace(checks=checks, script=next(scripts, item.script))


def _ranking(plan: Plan, events: Events, candidates: list[str], reviewed: dict[str, ReviewerAnswer]) -> Optional[Json]:
    if declared := events.last(ReviewsFilled):
        return scores.rank(*reviews.read(declared.document, "reviews.json"), language=plan.language)
    graded = [scores.Review(role, review.scores) for role, review in reviewed.items() if review.scores]
    return scores.rank(candidates, graded, scores.rubric(plan.request.domain), plan.language) if graded else None
