"""A council's verdict: the Chairman's answer, with the ledger, the dissent and the evidence beside it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from council.engine import flags
from council.judging import duplicates, findings, ledger
from council.judging.rules import AGREEING_STANCE, conclude, provisional
from council.model import roles
from council.model.answers import Raised
from council.model.events import Events, ReviewsFilled
from council.model.plan import UNNAMED, Plan
from council.model.verdict import Finding, Opinion, Section, Verdict
from council.protocols.council import checking, division, dockets, rulings
from council.protocols.council.assignments import labels, task_of
from council.protocols.council.dockets import Docket
from council.protocols.council.records import Details

AS_REVIEWERS_SAY = {"upheld": "blocking", "downgraded": "minor", "dismissed": "refuted"}
KEPT_FOR_DEEP = (
    *("type", "topic", "encoding", "browser_server", "url", "model", "constraints", "exclude", "references"),
    *("frontend_review", "source_evidence", "read_repo", "repo", "diff"),
)


def awaits_checker(plan: Plan, events: Events, docket: Docket) -> bool:
    if not plan.of_kind("checker") or events.settled(rulings.CHECKER) or not docket.chairman.deliverable.strip():
        return False
    return checking.seeks_faults(plan, events) or bool(lifted(plan, docket))


def lifted(plan: Plan, docket: Docket) -> list[Finding]:
    """The blockers that the deliverable lifts if the checker agrees."""
    blockers = rulings.settle(_raised(plan, docket), docket.checks, docket.chairman, docket.options, plan.language)
    kept = rulings.answered(blockers, docket.chairman)
    return [item for item in blockers if item.id in kept and not kept[item.id]]


def _raised(plan: Plan, docket: Docket) -> list[Finding]:
    own, known = list(docket.chairman.findings), {item.id for item in docket.findings}
    # A typed "H2 blocking the page" reads like a ruling. Where no finding has that id, it is a blocker of its own.
    for name, ruling in docket.chairman.rulings.items():
        if name not in known and ruling.ruling == "upheld":
            own.append(Raised("blocker", f"{name}: {ruling.reason}"))
    return [*docket.findings, *findings.read(plan, "chairman", labels(plan)["chairman"], own)]


def verdict(plan: Plan, events: Events, amended: Callable[[Verdict], Verdict]) -> Verdict:
    """`amended` changes what the Chairman proposes, before the state and the dissent are worked out from it."""
    docket = dockets.build(plan, events)
    chairman, options, raised = docket.chairman, docket.options, _raised(plan, docket)
    settled = rulings.settle(raised, docket.checks, chairman, options, plan.language)
    checked = rulings.checked(plan, settled, chairman, docket.checker)
    faults = checking.faults(plan, events, chairman.deliverable)
    blockers = rulings.merged(checked, docket.checks, chairman, docket.joined)
    blockers += [item for item in faults if item.severity == "blocker"]
    advice = [item for item in (*faults, *raised) if item.severity != "blocker" and not item.correction]
    improvements = ledger.merge(advice, docket.joined.items())
    choices = {"options": options.names, "choice_id": options.find(chairman.choice) or None}
    steps = chairman.verification or [step for one in docket.candidates for step in one.opinion.verification]
    covered = {evidence.role: evidence.coverage for evidence in docket.evidence}
    result = Verdict(
        final_state=chairman.final_state,
        confidence=chairman.confidence,
        summary=chairman.summary,
        findings=(*blockers, *duplicates.corrections_of(plan, raised), *ledger.by_weight(improvements, blockers)),
        verification=tuple(dict.fromkeys(step for step in steps if step.strip())),
        next_step=chairman.next_step,
        deliverable=chairman.deliverable,
        choice=options.names.get(chairman.choice) or chairman.choice,
        notes=(*division.notes(plan, events), *_notes(plan, events, docket)),
        sections=tuple(_sections(plan, docket)),
        opinions=tuple(
            Opinion(role, label, one.stance, one.confidence, one.recommendation)
            for label, role, one, _ in docket.candidates
        ),
        evidence={seat.role: covered.get(seat.role, "not-verified") for seat in plan.of_kind("evidence")},
        ranking=docket.ranking and {**docket.ranking, "authors": _authors(events, docket)},
        overturn=chairman.overturn,
        extra=choices if options.names else {},
    )
    if result.confidence == "high" and not division.is_read_whole(plan):
        result = result._replace(confidence="medium")
    result = amended(result)
    if not events.settled("chairman") or awaits_checker(plan, events, docket):
        return provisional(plan, events, result)
    result = conclude(plan, events, result, reviewed=bool(docket.reviews))
    dissent = (*_stances_against(plan, result), *_split_rulings(plan, blockers), *chairman.dissent)
    close = len({one.stance for one in result.opinions if one.stance}) > 1 or result.confidence == "blocked"
    deeper = tuple(_deep_arguments(plan)) if close and plan.request.mode == "standard" else None
    return result._replace(dissent=dissent, deep_arguments=deeper)


def _stances_against(plan: Plan, verdict: Verdict) -> Iterable[str]:
    agreeing = AGREEING_STANCE.get(verdict.final_state or "")
    for one in verdict.opinions:
        # Of long material a member saw only parts, and to find those sound is no dissent.
        partial = plan.division.long and one.stance == "approve"
        if agreeing and one.stance and one.stance != agreeing and not partial:
            why = one.recommendation.strip()
            yield plan.say(f"council.stance.{one.stance}", who=roles.label(plan, one.seat), why=why)


def _split_rulings(plan: Plan, blockers: Sequence[Finding]) -> Iterable[str]:
    for item in blockers:
        for claim in ledger.claims(item):
            # That a deliverable or another option leaves a fault behind is no disagreement about the fault.
            aside = claim.status == "downgraded" and claim.option and claim.note
            checks = [one for one in claim.checks[: -1 if aside else None] if one.ruling not in ("fixed", "open")]
            if len({AS_REVIEWERS_SAY.get(check.ruling, check.ruling) for check in checks}) > 1:
                said = (f"{roles.label(plan, one.seat)} {plan.say(f'report.ruling.{one.ruling}')}" for one in checks)
                joined = plan.say("report.semicolon").join(said)
                yield plan.say("council.split", id=item.id, rulings=joined)
                break


def _notes(plan: Plan, events: Events, docket: Docket) -> Iterable[str]:
    yield from plan.details_as(Details).notes
    is_read = checking.seeks_faults(plan, events) and events.answer(rulings.CHECKER) is not None
    if docket.chairman.deliverable.strip() and task_of(plan).shape == "produce" and not is_read:
        yield plan.say("council.deliverable-unreviewed")
    for evidence in docket.evidence:
        if evidence.declared or evidence.coverage == "not-verified":
            key = "declared" if evidence.declared else f"unverified.{evidence.role}"
            yield plan.say(f"council.{key}", who=roles.label(plan, evidence.role))


def _sections(plan: Plan, docket: Docket) -> Iterable[Section]:
    if docket.chairman.overturn:
        yield Section(plan.say("council.overturn"), items=docket.chairman.overturn)
    for evidence in docket.evidence:
        title = plan.say(f"council.evidence.{evidence.role}")
        yield Section(title, f"Coverage: {evidence.coverage}", evidence.observations)


def _authors(events: Events, docket: Docket) -> dict[str, str]:
    """Who wrote each candidate. Scores typed in before our labels were handed out may mean other letters."""
    declared = events.last(ReviewsFilled)
    return {} if declared and not declared.labelled else {one.label: one.role for one in docket.candidates}


def _deep_arguments(plan: Plan) -> list[str]:
    request = plan.request
    named = bool(request.files) or request.diff is not None
    piped = any(not named or source.path == UNNAMED for source in plan.material.sources)
    files = (*request.files, "-") if piped else request.files
    kept = flags.stated(request._replace(type="") if request.type == "general" else request, *KEPT_FOR_DEEP)
    kept |= {name: False for name in KEPT_FOR_DEEP if name in request.switched_off}
    return ["run", *flags.command_line({"files": files, "mode": "deep", "domain": request.domain, **kept})]
