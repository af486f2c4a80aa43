"""A workflow's result: what its verifier said, held to what the record allows, and what a person waived."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from council.base import resources
from council.base.jsondata import Json, decode
from council.judging import ledger, rules
from council.model import answers
from council.model.answers import Ruling
from council.model.events import Events, ReceiptAdded, Waived, to_stored
from council.model.plan import SESSION, Plan
from council.model.verdict import Check, Envelope, Finding, Section, Verdict
from council.protocols.workflow.phases import raised
from council.protocols.workflow.records import Conclusion, Receipt
from council.protocols.workflow.runs import Item, Proposal, Run
from council.protocols.workflow.templates import VERIFIER, Details, Template


def _say(plan: Plan, key: str, /, **values: object) -> str:
    return plan.say(f"workflow.{key}", **values)


def ask_to_write(plan: Plan, proposal: Proposal) -> str:
    allowed = [f"./{path}" if path.startswith("-") else path for path in proposal.paths]
    words = ["safe-write", "--root", plan.details_as(Details).repository, "--patch", f"{SESSION}/{proposal.file}"]
    words += ["--allowed", *allowed, "--verify", proposal.verify, "--session", SESSION]
    return f"{_say(plan, 'pause.patch')}\n{resources.command(*words, '--approval', 'approve-write')}"


def ask_to_waive(plan: Plan, holding: Sequence[Finding]) -> str:
    ids = plan.say("report.comma").join(item.id for item in holding)
    command = resources.command("waive", "--session", SESSION, "--finding", holding[0].id, "--reason", "")
    return f"{_say(plan, 'pause.held', ids=ids)}\n{command}"


def findings(plan: Plan, events: Events, template: Template, run: Run, ended: bool = True) -> tuple[Finding, ...]:
    """Each fault once, with the verifier's ruling and any waiver, those that hold the run first."""
    rulings = answers.rulings(events.answer(VERIFIER) if ended else None)
    found = [
        _ruled(plan, run, item, rulings.get(item.id)) for item in (*run.findings, *raised(plan, events, VERIFIER, "V"))
    ]
    links = [(blocker, ruling.original) for blocker, ruling in rulings.items() if ruling.original]
    found = ledger.merge_by_severity(found, links)
    if ended:
        held = any(item.holds for item in found)
        found += _shortfalls(plan, template, run, events.answer_as(Conclusion, VERIFIER), held)
    return rules.standing(plan, events, found)


def _ruled(plan: Plan, run: Run, item: Finding, ruling: Ruling | None) -> Finding:
    if not ruling:
        return item
    if ruling.ruling == "fixed" and not run.may_have_fixed(item):
        return ledger.rule(item, Check(VERIFIER, "upheld", ruling.reason), _say(plan, "not-fixed"))
    return ledger.rule(item, Check(VERIFIER, ruling.ruling, ruling.reason))


def _shortfalls(plan: Plan, template: Template, run: Run, answer: Conclusion | None, held: bool) -> Iterator[Finding]:
    """Blockers that code raises, and that no model can close."""
    unmended = bool(template.shaped("patch")) and not run.mended
    if unmended:
        yield Finding("X1", "blocker", _say(plan, "unmended"), authors=(template.name,))
    if not answer:
        yield Finding("X2", "blocker", _say(plan, "unverified"), authors=(template.name,))
    elif answer.status in ("needs-waiver", "blocked") and not (held or unmended):
        yield Finding("X3", "blocker", _say(plan, "not-passed", why=answer.summary), authors=(VERIFIER,))


def judge(plan: Plan, events: Events, template: Template, run: Run, ended: bool) -> Verdict:
    given = events.answer_as(Conclusion, VERIFIER) if ended else None
    answer = given or Conclusion("blocked")
    found = findings(plan, events, template, run, ended)
    held = any(item.holds for item in found)
    status = _verifier_status(answer.status, found) if ended else None
    outcome = _outcome(template, run, found, status) if ended and not held else None
    receipts = [{**event.data, "at": event.at, "advisory": True} for event in events.of(ReceiptAdded)]
    deferred = [_item_json(item) for item in run.items if item.end in ("escalated", "deferred")]
    result = Verdict(
        final_state="approved" if outcome in ("passed", "advisory", "waived") else None,
        summary=answer.summary,
        findings=found,
        verification=answer.verification,
        next_step=answer.next_step,
        deliverable=run.deliverable,
        choice=run.winner,
        notes=tuple(_notes(plan, template, run, given.status if given else None, status)),
        sections=(*_work(plan, run), *_patches(plan, run), *(_receipt(plan, decode(Receipt, one)) for one in receipts)),
        outcome=outcome,
        rounds=len(run.proposals) if template.max_rounds else None,
        envelope=Envelope(template.name, status, deferred, receipts),
        extra={
            "items": [_item_json(item) for item in run.items],
            "patches": [
                {"file": one.file, "status": one.status, "paths": list(one.paths)} for one in run.proposals if one.patch
            ],
            "waivers": [{**to_stored(event).data, "at": event.at} for event in events.of(Waived)],
        },
        files={proposal.file: proposal.patch for proposal in run.proposals if proposal.patch},
    )
    if not ended:
        return rules.provisional(plan, events, result)
    result = rules.conclude_unrated(plan, events, result)
    return result._replace(outcome="partial") if result.objections and outcome in ("passed", "advisory") else result


def _verifier_status(said: str, found: Sequence[Finding]) -> str:
    """A run with an open blocker cannot pass. A waiver lets it end, but does not make it a pass."""
    standing = [item.id for item in found if item.holds or item.status == "accepted-risk"]
    if said == "blocked" or "X1" in standing:
        return "blocked"
    return "needs-waiver" if standing else said


def _outcome(template: Template, run: Run, found: Sequence[Finding], status: str | None) -> str:
    if any(item.status == "accepted-risk" for item in found):
        return "waived"
    if template.shaped("pairwise") and not run.winner:
        return "no-winner"
    if any(item.end != "done" for item in run.items) or (template.classes and not run.items):
        return "partial"
    return "passed" if status == "pass" else "advisory"


def _notes(plan: Plan, template: Template, run: Run, said: str | None, status: str | None) -> Iterator[str]:
    if said and status:
        yield _say(plan, "status" if said == status else "status-lowered", said=said, status=status)
    if status and template.classes:
        ends = [item.end for item in run.items]
        yield _say(plan, "items", **{end: ends.count(end) for end in ("done", "escalated", "deferred")})
    if any(response.action == "applied" for response in run.responses.values()):
        yield _say(plan, "revised")


def _item_json(item: Item) -> Json:
    return {
        "id": item.number,
        "class": item.item_class,
        **{field: getattr(item, field) for field in ("title", "quote", "grounded", "reason")},
        "end": item.end or None,
        "results": dict(item.results),
    }


def _work(plan: Plan, run: Run) -> Iterator[Section]:
    left = [item for item in run.items if item.end in ("escalated", "deferred")]
    yield Section(_say(plan, "section.left"), items=tuple(f"{_heading(plan, one)} — {one.reason}" for one in left))
    for item in run.items:
        if item.results:
            labelled = len(item.results) > 1
            texts = [f"[{one.author}]\n{one.text}" if labelled else one.text for one in item.results]
            yield Section(_heading(plan, item), code="\n\n".join(texts))
    responses = [_say(plan, f"response.{one.action}", id=key, why=one.reason) for key, one in run.responses.items()]
    yield Section(_say(plan, "section.responses"), items=tuple(responses))
    bouts = [
        _say(plan, "bout.won" if bout.winner else "bout.drawn", **bout._asdict())
        + "".join(f" {_say(plan, 'bout.reason', first=one.author, why=one.text)}" for one in bout.reasons)
        for bout in run.bouts
    ]
    yield Section(_say(plan, "section.bouts"), items=tuple(bouts))
    for candidate in run.candidates:
        if candidate.author != run.winner:
            yield Section(_say(plan, "section.candidate", name=candidate.author), code=candidate.text)


def _heading(plan: Plan, item: Item) -> str:
    title = _say(plan, "item.ungrounded", title=item.title) if item.grounded is False else item.title
    end = _say(plan, f"end.{item.end or 'waiting'}")
    return _say(plan, "item", number=item.number, title=title, item_class=item.item_class, end=end)


def _patches(plan: Plan, run: Run) -> Iterator[Section]:
    for number, proposal in enumerate(run.proposals, 1):
        title = _say(plan, f"patch.{proposal.status}", number=number)
        checked = [_say(plan, "patch.check", **proposal.check._asdict())] if proposal.check else []
        yield Section(title, proposal.explanation, tuple(checked), proposal.shown)


def _receipt(plan: Plan, receipt: Receipt) -> Section:
    lines = [_say(plan, f"receipt.{one.disposition}", claim=one.claim, why=one.reason) for one in receipt.findings]
    if receipt.goal_delta:
        lines.append(_say(plan, "receipt.goal", text=receipt.goal_delta))
    title = _say(plan, "receipt", source=receipt.source)
    return Section(title, _say(plan, "receipt.verdict", verdict=receipt.verdict), tuple(lines))
