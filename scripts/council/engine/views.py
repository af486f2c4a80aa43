"""The files of a session that people and other tools read. All are rebuilt from the plan and the events.

A form is filled only while it is blank: nothing that a person wrote is overwritten.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path

from council import __version__
from council.backends import prompt_files
from council.base import jsondata
from council.base.jsondata import Json
from council.engine import prompting
from council.engine.sessions import Session
from council.model.events import Answered, Consented, to_stored
from council.model.plan import FORMAT, Job
from council.model.verdict import Verdict
from council.reports import pages

FINAL = "final.md"
PAGE = "report.html"
PLAN_FILES = (
    "brief.md",
    "preflight-estimate.md",
    "preflight-estimate.json",
    "context-capsule.json",
    "compiled-context.json",
    "router-decision.json",
)
STATE_FILES = (
    "session.json",
    "run-manifest.json",
    "model-routing.json",
    "decision-ledger.json",
    "findings.jsonl",
    "telemetry.json",
)


def write_plan(session: Session) -> None:
    """What depends on the plan alone."""
    from council.material.context import compile_context
    from council.reports import estimates

    plan, request = session.plan, session.plan.request
    estimate = estimates.as_json(plan)
    session.show("brief.md", prompting.brief(plan) + "\n")
    session.show("preflight-estimate.md", pages.markdown(estimates.page(plan)))
    capsule = {field: getattr(request, field) for field in ("topic", "constraints", "domain", "type", "language")}
    documents = {
        "preflight-estimate.json": estimate,
        "context-capsule.json": {**capsule, "material": estimate["material"], "omissions": estimate["omissions"]},
        "compiled-context.json": compile_context(request.topic, request.constraints, ()),
        "router-decision.json": plan.router,
    }
    _write_documents(session, documents)


def write_prompts(session: Session, jobs: Iterable[Job], caller: bool) -> None:
    for job in jobs:
        prompt, schema = prompt_files(job)
        session.show(prompt, job.prompt(caller))
        session.show(schema, _document(job.schema))


def write_state(session: Session, verdict: Verdict) -> None:
    """What depends on the events."""
    from council.reports import estimates

    plan, events = session.plan, session.events
    closed = verdict.status == "completed" and events.finalized
    decisions = [to_stored(event) for event in events.log if event.kind in ("decision", "skip", "proceed", "waiver")]
    documents: dict[str, object] = {
        "session.json": _summary(session, verdict, closed),
        "run-manifest.json": {
            "session_id": session.id,
            "version": __version__,
            "protocol": plan.protocol,
            "consent": [{"at": event.at, "cap": event.cap} for event in events.of(Consented)],
            "seats": [{key: getattr(seat, key) for key in ("seat", "kind", "status", "via")} for seat in verdict.seats],
        },
        "model-routing.json": _routing(session, verdict),
        "decision-ledger.json": {
            "final_state": verdict.final_state if closed else None,
            "confidence": verdict.confidence,
            "blockers": [item for item in verdict.findings if item.severity == "blocker"],
            "dissent": verdict.dissent,
            "verification": verdict.verification,
            "decisions": [{"kind": one.kind, "seat": one.seat, "at": one.at, **one.data} for one in decisions],
        },
        "telemetry.json": {
            "estimated": estimates.totals(plan.estimate),
            "measured": verdict.usage,
            "spent_against_cap": events.spent,
            "attempts": [
                {"seat": one.seat, "at": one.at, "failure": one.data.get("failure"), "usage": one.observed.usage}
                for one in map(to_stored, events.endings)
            ],
        },
    }
    if closed and verdict.ranking:
        documents["aggregate.json"] = verdict.ranking
    _write_documents(session, documents)
    session.show("findings.jsonl", "".join(f"{jsondata.dumps(item, compact=True)}\n" for item in verdict.findings))
    for name, text in verdict.files.items():
        session.show(name, text)
    report = ""
    if closed or (events.of(Answered) and (session.path / "verdict.md").exists()):
        from council.reports import verdicts

        report = pages.markdown(verdicts.page(plan, verdict))
        if _is_our_report(session):
            session.show(FINAL, report)
        session.show("verdict.md", report)
    if closed or (session.path / PAGE).exists():
        write_page(session, verdict)
    _fill_forms(session, verdict, report if closed else "")


def write_page(session: Session, verdict: Verdict) -> Path:
    from council.reports.html.report import page

    session.show(PAGE, page(session.plan, verdict))
    return session.path / PAGE


def _is_our_report(session: Session) -> bool:
    """Whether final.md is still the copy of verdict.md that we put there."""
    final, report = session.path / FINAL, session.path / "verdict.md"
    return final.is_file() and report.is_file() and final.read_bytes() == report.read_bytes()


def _write_documents(session: Session, documents: Mapping[str, object]) -> None:
    for name, content in documents.items():
        session.show(name, _document(content))


def _document(content: object) -> str:
    return jsondata.dumps(content) + "\n"


def _summary(session: Session, verdict: Verdict, closed: bool) -> Json:
    plan, request = session.plan, session.plan.request
    credits = [seat.credits for seat in verdict.seats if seat.usage]
    return {
        "format": FORMAT,
        "session_id": session.id,
        "topic": request.topic or ", ".join(source.path for source in plan.material.sources[:3]) or request.workflow,
        "status": "completed" if closed else "incomplete",
        "final_state": verdict.final_state if closed else None,
        "outcome": verdict.outcome if closed else None,
        "confidence": verdict.confidence if closed else None,
        "open_blockers": sum(item.holds for item in verdict.findings),
        "created_at": plan.created_at,
        "workspace_root": request.root,
        "protocol": plan.protocol,
        "session_type": request.type,
        **{field: getattr(request, field) for field in ("domain", "mode", "token_budget", "language")},
        "roles": [seat.role for seat in plan.seats if seat.kind not in ("reviewer", "evidence", "chairman", "checker")],
        "reviewers": [seat.role for seat in plan.of_kind("reviewer")],
        "evidence_runners": [seat.role for seat in plan.of_kind("evidence")],
        "estimated_total_tokens": plan.estimate.total,
        "usage": verdict.usage,
        "unmeasured_seats": sum(seat.status == "answered" and not seat.usage for seat in verdict.seats),
        "credits": round(sum(filter(None, credits)), 4) if credits and None not in credits else None,
    }


def _routing(session: Session, verdict: Verdict) -> Json:
    routes = {}
    for seat in session.plan.seats:
        seen = [one for one in verdict.seats if one.role == seat.role and one.observed]
        routes[seat.role] = {
            "kind": seat.kind,
            **seat.route._asdict(),
            "spawn_override": None if seat.kind == "chairman" else seat.route.spawn_override,
            "observed": [
                {
                    "seat": one.seat,
                    "model": one.model,
                    "reasoning_effort": one.reasoning_effort,
                    "mismatch": one.off_plan,
                }
                for one in seen
            ],
        }
    return {
        "status": "observed" if any(route["observed"] for route in routes.values()) else "planned",
        "routes": routes,
    }


def _fill_forms(session: Session, verdict: Verdict, report: str) -> None:
    def fill(name: str, blank: str, text: str) -> None:
        path = session.path / name
        if not path.exists() or path.read_bytes().strip() in (b"", blank.encode().strip()):
            session.show(name, text)

    forms = session.protocol.forms(session.plan)
    for form in forms:
        answer = session.events.last(Answered, form.job)
        if form.path == FINAL:
            fill(FINAL, form.blank, report or form.blank)
        elif answer and answer.observed.via != "form":
            coverage = {"coverage": verdict.evidence[form.job]} if form.job in verdict.evidence else {}
            fill(form.path, form.blank, form.show({**answer.data, **coverage}))
        else:
            fill(form.path, form.blank, form.blank)
    if report and FINAL not in (form.path for form in forms):
        fill(FINAL, "", report)
    if sheet := session.protocol.sheet(session.plan):
        first = session.protocol.sheet(session.planned) or sheet  # The panel may have grown since it was written.
        for blank in {first.blank, sheet.blank}:
            fill(sheet.path, blank, sheet.show(session.events) or sheet.blank)
