"""A council's verdict: the Chairman's answer, with the ledger, the dissent and the evidence beside it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from council.base.jsondata import Json
from council.base.resources import say
from council.judging import ledger
from council.judging.dockets import Docket, labels, read_findings, task_of
from council.judging.rules import AGREEING_STANCE, conclude, provisional
from council.model import roles
from council.model.events import Events
from council.model.plan import UNNAMED, Plan
from council.model.verdict import Finding, Opinion, Section, Verdict
from council.protocols.council import rulings as council_ledger


def blockers_of(plan: Plan, events: Events, docket: Docket) -> list[Finding]:
    """Each blocker on its own, as the Chairman left it."""
    raised, options = _raised(plan, events, docket), council_ledger.options_of(plan, events)
    chairman = events.answer("chairman") or {}
    return council_ledger.settle(raised, list(docket.reviews.values()), chairman, options, plan.language)


def to_check(plan: Plan, events: Events, docket: Docket) -> list[Finding]:
    """The blockers that the deliverable lifts if the checker agrees."""
    if not plan.of_kind("checker") or events.settled(council_ledger.CHECKER):
        return []
    blockers = blockers_of(plan, events, docket)
    kept = council_ledger.answered(blockers, events.answer("chairman") or {})
    return [item for item in blockers if item.id in kept and not kept[item.id]]


def _raised(plan: Plan, events: Events, docket: Docket) -> list[Finding]:
    chairman = events.answer("chairman") or {}
    own = chairman.get("findings", []) + _strays(chairman, docket)
    return [*docket.findings, *read_findings(plan, "chairman", labels(plan)["chairman"], own)]


def judge(plan: Plan, events: Events, docket: Docket) -> Verdict:
    chairman, options = events.answer("chairman") or {}, council_ledger.options_of(plan, events)
    ruled = council_ledger.checked(plan, events, blockers_of(plan, events, docket))
    blockers = council_ledger.merged(ruled, list(docket.reviews.values()), chairman)
    improvements = ledger.merge([item for item in _raised(plan, events, docket) if item.severity != "blocker"], ())
    findings, choice = blockers + ledger.by_weight(improvements, blockers), chairman.get("choice", "")
    extra = {"overturn": chairman["overturn"]} if "overturn" in chairman else {}
    if options.names:
        extra |= {"options": options.names, "choice_id": options.find(choice) or None}
    verdict = Verdict(
        final_state=chairman.get("final_state"),
        confidence=chairman.get("confidence"),
        summary=chairman.get("summary", ""),
        findings=tuple(findings),
        verification=_verification(chairman, docket),
        next_step=chairman.get("next_step", ""),
        deliverable=chairman.get("deliverable", ""),
        choice=options.names.get(choice) or choice,
        notes=tuple(_notes(plan, docket, chairman)),
        sections=tuple(_sections(plan, docket, chairman)),
        opinions=tuple(
            Opinion(one.seat, one.label, one.stance, one.confidence, one.recommendation) for one in docket.candidates
        ),
        evidence={seat.role: "not-verified" for seat in plan.of_kind("evidence")}
        | {evidence.seat: evidence.coverage for evidence in docket.evidence},
        ranking=docket.ranking and {**docket.ranking, "authors": _authors(events, docket)},
        extra=extra,
    )
    if not events.settled("chairman") or to_check(plan, events, docket):
        return provisional(plan, events, verdict)
    verdict = conclude(plan, events, verdict, reviewed=bool(docket.reviews))
    dissent = (*_stances_against(plan, verdict), *_split_rulings(plan, findings), *chairman.get("dissent", ()))
    close = len({one.stance for one in verdict.opinions if one.stance}) > 1 or verdict.confidence == "blocked"
    deeper = {"deep_arguments": _deep_arguments(plan)} if close and plan.request.mode == "standard" else {}
    return verdict._replace(dissent=dissent, extra={**verdict.extra, **deeper})


def _strays(chairman: Json, docket: Docket) -> list[Json]:
    """A typed "H2 blocking the page" reads like a ruling. Where no finding has that id, it is a blocker of its own."""
    known = {item.id for item in docket.findings}
    return [
        {"quote": "", "claim": f"{name}: {ruling['reason']}", "fix": "", "severity": "blocker"}
        for name, ruling in chairman.get("rulings", {}).items()
        if name not in known and ruling["ruling"] == "upheld"
    ]


def _stances_against(plan: Plan, verdict: Verdict) -> Iterable[str]:
    agreeing = AGREEING_STANCE.get(verdict.final_state or "")
    for one in verdict.opinions:
        if agreeing and one.stance and one.stance != agreeing:
            why = one.recommendation.strip()
            yield say(plan.language, f"verdict.stance.{one.stance}", who=_name(plan, one.seat), why=why)


def _split_rulings(plan: Plan, findings: Sequence[Finding]) -> Iterable[str]:
    for item in findings:
        for claim in ledger.claims(item):
            # That a deliverable or another option leaves a fault behind is no disagreement about the fault.
            aside = claim.status == "downgraded" and claim.option and claim.note
            checks = [one for one in claim.checks[: -1 if aside else None] if one.ruling not in ("fixed", "open")]
            if len({_side(check.ruling) for check in checks}) > 1:
                rulings = [
                    f"{_name(plan, check.seat)} {say(plan.language, f'report.ruling.{check.ruling}')}"
                    for check in checks
                ]
                joined = say(plan.language, "report.semicolon").join(rulings)
                yield say(plan.language, "verdict.split", id=item.id, rulings=joined)
                break


def _side(ruling: str) -> str:
    """The Chairman's rulings in the reviewers' words."""
    return {"upheld": "blocking", "downgraded": "minor", "dismissed": "refuted"}.get(ruling, ruling)


def _verification(chairman: Json, docket: Docket) -> tuple[str, ...]:
    """The Chairman's list, or the members' own where the Chairman gave none."""
    steps = chairman.get("verification") or [step for one in docket.candidates for step in one.verification]
    return tuple(dict.fromkeys(step for step in steps if step.strip()))


def _notes(plan: Plan, docket: Docket, chairman: Json) -> Iterable[str]:
    yield from plan.details.get("notes", ())
    if chairman.get("deliverable", "").strip() and task_of(plan)["shape"] == "produce":
        yield say(plan.language, "verdict.deliverable-unreviewed")
    for evidence in docket.evidence:
        if evidence.declared or evidence.coverage == "not-verified":
            key = "declared" if evidence.declared else f"unverified.{evidence.seat}"
            yield say(plan.language, f"verdict.{key}", who=_name(plan, evidence.seat))


def _sections(plan: Plan, docket: Docket, chairman: Json) -> Iterable[Section]:
    if chairman.get("overturn"):
        yield Section(say(plan.language, "verdict.overturn"), items=tuple(chairman["overturn"]))
    for evidence in docket.evidence:
        title = say(plan.language, f"verdict.evidence.{evidence.seat}")
        yield Section(title, f"Coverage: {evidence.coverage}", evidence.observations)


def _authors(events: Events, docket: Docket) -> dict[str, str]:
    """Who wrote each candidate. Scores typed in before our labels were handed out may mean other letters."""
    declared = events.last("reviews")
    return {} if declared and not declared.data["labelled"] else {one.label: one.seat for one in docket.candidates}


def _name(plan: Plan, seat: str) -> str:
    return roles.every()[seat].label(plan.request.domain, plan.language)


def _deep_arguments(plan: Plan) -> list[str]:
    request = plan.request
    named = bool(request.files) or request.diff is not None
    piped = any(not named or source.path == UNNAMED for source in plan.material.sources)
    words = ["run", *request.files, *["-"] * piped, "--mode", "deep", "--domain", request.domain]
    usual = type(request)(type="general")
    for field in ("type", "topic", "encoding", "browser_server", "url", "model"):
        if getattr(request, field) != getattr(usual, field):
            words += _option(field.replace("_", "-"), getattr(request, field))
    words += [word for constraint in request.constraints for word in _option("constraint", constraint)]
    words += [word for pattern in request.exclude for word in _option("exclude", pattern)]
    for switch in ("frontend_review", "source_evidence", "read_repo"):
        words += [f"--{switch.replace('_', '-')}"] * getattr(request, switch)
    return words if request.diff is None else [*words, "--diff", *filter(None, [request.diff])]


def _option(name: str, value: str) -> list[str]:
    return [f"--{name}={value}"] if value.startswith("-") else [f"--{name}", value]
