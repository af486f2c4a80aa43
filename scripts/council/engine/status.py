"""How far any session has come, and what to do next, for both doors. Reads only."""

from pathlib import Path
from typing import Literal, Optional, Union

from council.base import jsondata, resources
from council.base.jsondata import Json
from council.base.records import NamedTuple
from council.engine import background, runner, views
from council.engine.sessions import Session
from council.model.events import Answered, Ending, Failed, ReceiptAdded, Started
from council.model.terms import Door
from council.model.verdict import Attendance, Verdict
from council.reports import chairing

FORMAT = 1
WAIT_SECONDS = 600
Stage = Literal["running", "completed", "answered", "paused", "cancelled", "failed", "interrupted", "waiting"]


class Status(NamedTuple):
    stage: Stage
    verdict: Verdict
    seats: list[Json]
    error: str  # What ended the last background run.


def read(session: Session, via: Optional[Door] = None) -> Status:
    """`via` is how the waiting jobs will be answered, where that is not as planned."""
    # In this order: a run that ends in between is then still "running", and never stopped with answers missing.
    running = background.is_running(session)
    session.reload()
    verdict = runner.result(session, via)
    attempts = {event.job: event for event in session.events.log if isinstance(event, (Started, Answered, Failed))}
    seats = [_seat(session, seat, attempts.get(seat.seat), running) for seat in verdict.seats]
    if running:
        return Status("running", verdict, seats, "")
    error = background.error(session)
    return Status(_stopped_as(session, verdict, {seat["status"] for seat in seats}, error), verdict, seats, error)


def envelope(session: Session) -> Json:
    """The status as the terminal prints it, with the command that goes on."""
    status, verdict, seats, error = read(session)
    closed = verdict.status == "completed" and session.events.finalized
    command = resources.command(*_next_words(session, status, verdict.next_cap))
    return {
        "format": FORMAT,
        "run_id": session.id,
        "session": str(session.path),
        "protocol": session.plan.protocol,
        "workflow": None,
        "run_status": status,
        "verifier_status": None,
        "completion_status": "completed" if closed else "incomplete",
        **{field: getattr(verdict, field) if closed else None for field in ("final_state", "outcome", "confidence")},
        "summary": verdict.summary,
        "open_blockers": sum(item.holds for item in verdict.findings),
        "completed": [seat.seat for seat in verdict.seats if seat.status == "answered"],
        "next_step": _next_step(session, verdict, status, command),
        "next_command": command,
        "error": error or None,
        "final_summary_path": _if_there(session.path / "verdict.md") if closed else None,
        "page": _if_there(session.path / views.PAGE),
        "evidence_path": str(session.path),
        "log_path": _if_there(session.path / background.LOG),
        "deferred_items": [],
        "external_review_receipts": [
            {**event.data, "at": event.at, "advisory": True} for event in session.events.of(ReceiptAdded)
        ],
        "seats": seats,
        "advice": advice(session, verdict),
        "usage": jsondata.encode(verdict.usage),
        "delivery": background.delivery(session),
        **(verdict.envelope._asdict() if verdict.envelope else {}),
    }


def advice(session: Session, verdict: Verdict) -> list[str]:
    """For a thread that chairs at a lower effort than the Chairman's route."""
    chairs = [seat for seat in verdict.seats if seat.kind == "chairman" and seat.via in ("", "thread")]
    return chairing.advice(session.plan, chairs[-1].model, chairs[-1].reasoning_effort) if chairs else []


def _seat(session: Session, seat: Attendance, attempt: Union[Started, Ending, None], running: bool) -> Json:
    status: str = seat.status
    thread_id = ""
    if attempt and not session.events.settled(seat.seat):
        if attempt.kind == "start":
            status = "running" if running else "stopped"
        elif attempt.kind == "failure" and attempt.failure == "stopped":
            status = "waiting" if running else "stopped"
    if attempt and attempt.kind != "start" and (attempt.observed.via != "exec" or session.plan.request.keep_threads):
        thread_id = attempt.observed.thread_id
    return {
        "seat": seat.seat,
        "kind": seat.kind,
        "status": status,
        "model": seat.model,
        "reasoning_effort": seat.reasoning_effort,
        "thread_id": thread_id or None,
        "problem": seat.problem if status == "failed" else None,
    }


def _stopped_as(session: Session, verdict: Verdict, seats: set[str], error: str) -> Stage:
    if verdict.status == "completed":
        return "completed" if session.events.finalized else "answered"
    if verdict.paused:
        return "paused"
    if session.cancel_flag.exists():
        return "cancelled"
    if error or "failed" in seats:
        return "failed"
    return "interrupted" if "stopped" in seats else "waiting"


def _next_words(session: Session, status: Stage, cap: int) -> list[str]:
    named = ["--session", str(session.path)]
    if status == "running":
        return ["status", *named, "--wait", str(WAIT_SECONDS)]
    if cap:
        return ["run" if session.plan.request.via != "native" else "next", *named, "--max-tokens", str(cap)]
    if status == "paused" and runner.step(session).pause:
        return ["run", *named, "--continue"]
    if status == "waiting" and session.plan.request.via != "terminal":
        return ["next", *named]
    return [{"completed": "report", "answered": "finalize"}.get(status, "run"), *named]


def _next_step(session: Session, verdict: Verdict, status: Stage, command: str) -> str:
    kind = status if status in ("running", "completed", "answered") else "resume"
    first = {"paused": verdict.paused, "completed": verdict.next_step}.get(status, "")
    return f"{first}\n{session.plan.say(f'background.next.{kind}', command=command)}".strip()


def _if_there(path: Path) -> Optional[str]:
    return str(path) if path.is_file() else None
