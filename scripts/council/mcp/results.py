"""What `run` and `record` return. A thread rereads a result with every later request, so each is kept small."""

from __future__ import annotations

from collections.abc import Sequence

from council.backends import prompt_files, subagents
from council.base import jsondata
from council.base.jsondata import Json
from council.engine import status, views
from council.engine.sessions import Session
from council.judging.ledger import by_passage
from council.mcp.wording import PIECE, RESULT_BYTES, advice, fitted, for_thread, paged, present, weight
from council.model.plan import Job
from council.model.verdict import Finding, Verdict
from council.reports import changes, handover, ordering, places, sitting
from council.reports.verdicts import LEADING_PASSAGES
from council.reports.wording import Wording

CORRECTIONS_BYTES = 6000
FINDING_KEYS = ("id", "severity", "status", "claim", "quote", "grounded", "path", "line")
SEAT_KEYS = ("seat", "kind", "status", "model", "reasoning_effort")
VERDICT_KEYS = ("session", "status", "final_state", "confidence", "summary", "dissent", "verification", "evidence")


def jobs(session: Session, waiting: Sequence[Job], news: str) -> Json:
    """The jobs for the thread's subagents, and the first of its own: `record` brings the next."""
    spawned = [subagents.describe(session, job) for job in waiting if not job.for_caller]
    own = [_own_job(session, job) for job in waiting if job.for_caller][:1]
    needed = {"spawn": spawned, "answer": own, "prompt-pages": [job for job in own if "pages" in job]}
    steps = advice(*(name for name, some in needed.items() if some))
    return {"session": str(session.path), **present(news=news), "jobs": own + spawned, "next": steps}


def _own_job(session: Session, job: Job) -> Json:
    first, *rest = paged(job.prompt(caller=True))
    entry = {"seat": job.id, "kind": job.seat.kind, "prompt": first, **({"pages": len(rest) + 1} if rest else {})}
    whole = {**entry, "schema": job.schema}
    if session.plan.request.one_call or weight(whole) > RESULT_BYTES - 2 * PIECE:  # The prompt states the shape too.
        return {**entry, "schema_file": str(session.path / prompt_files(job)[1])}
    return whole


def verdict(session: Session, found: Verdict) -> Json:
    """Every blocker and all dissent, with the corrections that fit and the leading advice. `report` has the rest."""
    words = Wording(session.plan, found)
    groups = ordering.grouped(found)
    blockers = [item for item in ordering.findings(found) if item.severity == "blocker"]
    leading = [passage[0] for passage in by_passage(groups.advice)[:LEADING_PASSAGES]]
    sections = [one for one in found.sections if one.text or one.items or one.code]
    report = session.path / views.PAGE
    where_present = {
        "missing": [for_thread(line) for line in words.missing()],
        "caveats": [for_thread(line) for line in words.caveats()],
        "paused": for_thread(found.paused),
        "envelope": found.envelope._asdict() if found.envelope else None,
        **{key: getattr(found, key) for key in ("outcome", "rounds", "notes", "choice", "deliverable", "next_step")},
        "sections": [present(**one._asdict()) for one in sections],
        "more_improvements": len(groups.advice) - len(leading),
        "saved_as": handover.path(found),
        "fallback": sitting.fallbacks(found.seats, session.plan.language, words.name),
        "apply": changes.command(session.plan, found),
        "report": str(report) if report.is_file() else "",
    }
    result, too_long = fitted(
        {
            "decision": words.decision(),
            **{key: getattr(found, key) for key in VERDICT_KEYS},
            "open_blockers": sum(item.holds for item in blockers),
            "findings": [_finding(words, item) for item in (*blockers, *leading)],
            **jsondata.encode(present(**where_present)),
            **_sitting(words),
            "cost": words.cost(),
        }
    )
    slips = [item for item in groups.corrections if item.correction]
    result |= _corrections(words, slips, min(CORRECTIONS_BYTES, RESULT_BYTES - 2 * PIECE - weight(result)))
    then = "tell" if found.status == "completed" else next_step(status.read(session, "tools").stage)
    steps = advice("long" if too_long else "", then, "apply" if where_present["apply"] else "")
    return {**result, **present(in_report=too_long), "next": steps}


def _sitting(words: Wording) -> Json:
    """`convene` names the models in a sentence. Callers of `estimate` and `run` rely on `seats` and `usage`."""
    seats = words.verdict.seats
    if words.plan.request.one_call:
        return {"models": " ".join(sitting.lines(seats, words.plan.language, words.name))}
    rows = [{key: getattr(seat, key) for key in SEAT_KEYS} for seat in seats]
    return {"seats": rows, "usage": jsondata.encode(words.verdict.usage)}


def _edit(item: Finding) -> Json:
    """The changed words, unless the whole replacement is shorter: the quote is there already."""
    if not item.editable:
        return {}
    change, whole = changes.line(item), item.replacement or ""
    return {"replacement": whole} if whole.strip() and len(whole) < len(change) else {"change": change}


def _corrections(words: Wording, slips: Sequence[Finding], room: int) -> Json:
    """A line each, as far as `room` goes, so that they never crowd out a blocker."""
    lines = []
    for item in slips:
        said = changes.line(item) or f'"{item.quote}" {item.claim} {item.fix}'.strip()
        line = f"{words.label(item)} {said}"
        room -= weight(line)
        if room < 0:
            break
        lines.append(line)
    return present(corrections=lines, more_corrections=len(slips) - len(lines))


def next_step(stage: status.Stage) -> str:
    """The name of the advice that fits."""
    if stage in ("completed", "answered"):
        return "read"
    return stage if stage in ("running", "paused", "failed") else "resume"


def _finding(words: Wording, item: Finding) -> Json:
    where_present = {
        "fix": item.fix if item.status in ("open", "accepted-risk") else "",
        **_edit(item),
        "why": words.closing_reason(item),
        "option": item.option,
        "proof": item.proof,
        "place": words.place(item) if places.of(words.plan, item, item.path or "", item.line) else "",
        "removed": item.removed,
        "ambiguous": item.ambiguous,
        "places": [spot._asdict() for spot in item.places] if item.ambiguous else [],
        "also": [_finding(words, twin) for twin in words.also(item)],
    }
    return {**{key: getattr(item, key) for key in FINDING_KEYS}, **present(**where_present)}
