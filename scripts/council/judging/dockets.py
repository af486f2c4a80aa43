"""The docket: the answers so far, made anonymous, with each finding numbered and its quote looked up."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from council.base import jsondata, resources
from council.base.jsondata import Json
from council.judging import scores
from council.judging.anonymiser import Anonymiser
from council.material import quotes
from council.model import roles
from council.model.events import Answered, Events, ReviewsFilled
from council.model.plan import Plan
from council.model.verdict import Check, Finding, Spot

MEMBER_LABELS = "ABCDEF"
OTHER_LABELS = "GHJKLMNPQRS"
PROOF = {"bob": "browser", "sam": "search"}


class Candidate(NamedTuple):
    label: str
    seat: str
    stance: str | None = None
    confidence: str | None = None
    recommendation: str = ""
    verification: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()


class Evidence(NamedTuple):
    seat: str
    coverage: str
    declared: bool  # A person filled the file in, so no call could be seen.
    observations: tuple[str, ...]


class Docket(NamedTuple):
    candidates: tuple[Candidate, ...]  # In the order of their labels.
    reviews: dict[str, Json]  # Each reviewer's answer, by seat.
    evidence: tuple[Evidence, ...] = ()
    later_findings: tuple[Finding, ...] = ()  # Those of the reviewers and the evidence runners.
    ranking: Json | None = None

    @property
    def findings(self) -> list[Finding]:
        return [*(item for candidate in self.candidates for item in candidate.findings), *self.later_findings]


def task_of(plan: Plan) -> Json:
    tasks = resources.table("tasks")
    return dict(tasks.get(plan.request.type, tasks["general"]))


def labels(plan: Plan) -> dict[str, str]:
    """A letter for each seat, the members' drawn from the seed. A finding's id is that letter and a number."""
    members, seed, drawn = [seat.role for seat in plan.of_kind("member")], plan.seed // 1000, []
    while members:
        seed, index = divmod(seed, len(members))
        drawn.append(members.pop(index))
    others = [seat.role for seat in plan.of_kind("reviewer", "evidence", "chairman")]
    return {**dict(zip(drawn, MEMBER_LABELS)), **dict(zip(others, OTHER_LABELS))}


def expected(plan: Plan) -> Docket:
    """A docket of the usual shape, for sizing prompts before anyone has answered."""
    members = {seat.role for seat in plan.of_kind("member")}
    candidates = [
        Candidate(label, seat, findings=(Finding(f"{label}1", "blocker", ""),) if number % 2 == 0 else ())
        for number, (seat, label) in enumerate(labels(plan).items())
        if seat in members
    ]
    return Docket(tuple(candidates), {})


def build(plan: Plan, events: Events) -> Docket:
    letters, clean = labels(plan), _anonymiser(plan).clean
    answered = {seat: event for seat in letters if (event := events.last(Answered, seat))}
    kinds = {seat.role: seat.kind for seat in plan.seats}
    reviews = {seat: event.data for seat, event in answered.items() if kinds[seat] == "reviewer"}
    candidates, evidence, later = [], [], []
    for seat, event in answered.items():
        answer, raised = event.data, event.data["findings"]
        if kinds[seat] == "evidence":
            evidence.append(_evidence(event, clean))
            raised = raised + _refutations(answer)
        found = [_checked(item, reviews, clean) for item in read_findings(plan, seat, letters[seat], raised, clean)]
        if kinds[seat] == "member":
            words = clean(answer["recommendation"]), tuple(map(clean, answer["verification"]))
            candidates.append(Candidate(letters[seat], seat, answer["stance"], answer["confidence"], *words, (*found,)))
        elif kinds[seat] != "chairman":
            later += found
    reviews = {seat: {**review, "notes": clean(review.get("notes", ""))} for seat, review in reviews.items()}
    ranking = _ranking(plan, events, [candidate.label for candidate in candidates], reviews)
    return Docket(tuple(candidates), reviews, tuple(evidence), tuple(later), ranking)


def read_findings(
    plan: Plan, seat: str, prefix: str, raised: list[Json], clean: Callable[[str], str] = str
) -> list[Finding]:
    """A seat's findings, numbered from `prefix`, each with the place of its quote in the plan's material."""
    finder = _finder(plan)
    findings = []
    for number, item in enumerate(raised, 1):
        path = item.get("path", "")
        place = finder.find(item["quote"], path, item.get("said_line"), item.get("preceded_by", ""))
        if item.get("line") and not (place.grounded and place.path == path):  # The gate found it in the repository.
            spots = tuple(Spot(path, line) for line in item.get("lines", [item["line"]]))
            place = quotes.Place(True, path, item["line"], ambiguous="lines" in item, places=spots)
        findings.append(
            Finding(
                id=f"{prefix}{number}",
                severity=item["severity"],
                claim=clean(item["claim"]),
                quote=item["quote"],
                fix=clean(item["fix"]),
                authors=(seat,),
                option=item.get("option", "").strip(),
                **place._asdict(),
            )
        )
    return findings


def place_of(item: Finding) -> quotes.Place:
    return quotes.Place(item.grounded, item.path, item.line, item.span)


def relocated(plan: Plan, item: Finding) -> Finding:
    """A finding from another version of the material, with its quote looked up in this one."""
    twins = tuple(jsondata.encode(relocated(plan, twin)) for twin in item.twins)
    path = "" if len({spot.path for spot in item.places}) > 1 else item.path or ""
    place = _finder(plan).find(item.quote, path, None if item.ambiguous else item.line)
    return item._replace(duplicates=twins, **place._asdict())


def _finder(plan: Plan) -> quotes.Finder:
    return _cached_finder(plan.material, (plan.request.topic, *plan.request.constraints))


_cached_finder = lru_cache(maxsize=2)(quotes.Finder)


def _anonymiser(plan: Plan) -> Anonymiser:
    seated = [roles.every()[seat.role] for seat in plan.of_kind("member", "reviewer")]
    personas = [role for role in seated if role.name]
    names = [name for role in personas for name in (role.name, *role.aliases)]
    titles = [role.title(plan.request.domain, language) for role in personas for language in resources.LANGUAGES]
    texts = [plan.request.topic, *plan.request.constraints, *(source.text for source in plan.material.sources)]
    return Anonymiser(names, titles, texts)


def _checked(item: Finding, reviews: dict[str, Json], clean: Callable[[str], str]) -> Finding:
    rulings = {seat: review["checks"][item.id] for seat, review in reviews.items() if item.id in review["checks"]}
    return item._replace(checks=tuple(Check(seat, r["ruling"], clean(r["reason"])) for seat, r in rulings.items()))


def _evidence(event: Answered, clean: Callable[[str], str]) -> Evidence:
    """Coverage is what was seen to happen, whatever the seat claims."""
    seen, coverage = event.data["observations"], event.data["coverage"]
    declared = event.observed.via == "form"
    observed = declared or PROOF[event.job] in event.observed.tools
    if not observed:
        coverage = "not-verified"
    elif coverage == "complete" and (not seen or any(item["result"] == "unverified" for item in seen)):
        coverage = "partial"
    lines = []
    for item in seen:
        result = item["result"] if observed else "unverified"
        words = (f"[{result}]" if result else "", f'"{item["quote"]}"' if item["quote"] else "", clean(item["saw"]))
        lines.append(" ".join(filter(None, (*words, f"({item['source']})" if item["source"] else ""))))
    return Evidence(event.job, coverage, declared, tuple(lines))


def _refutations(answer: Json) -> list[Json]:
    """A refuted claim is a blocker even where its runner forgot to raise one."""
    raised = [item["quote"] for item in answer["findings"] if item["severity"] == "blocker"]
    return [
        {"quote": item["quote"], "claim": f"{item['saw']} {item['source']}".strip(), "fix": "", "severity": "blocker"}
        for item in answer["observations"]
        if item["result"] == "refuted" and item["quote"] not in raised
    ]


def _ranking(plan: Plan, events: Events, candidates: list[str], reviews: dict[str, Json]) -> Json | None:
    if declared := events.last(ReviewsFilled):
        from council.judging.reviews import read

        return scores.rank(*read(declared.document, "reviews.json"), language=plan.language)
    graded = [scores.Review(seat, review["scores"]) for seat, review in reviews.items() if review["scores"]]
    return scores.rank(candidates, graded, scores.rubric(plan.request.domain), plan.language) if graded else None
