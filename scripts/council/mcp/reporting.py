"""`status` and `report`, and the one way in which a tool finds a session."""

from __future__ import annotations

import tempfile
from pathlib import Path

from council import protocols
from council.base import jsondata, places
from council.base.errors import CouncilError, unknown
from council.base.jsondata import Json
from council.base.mcp_calls import Call
from council.base.messages import Message
from council.engine import runner, scheduler, sessions, views
from council.engine.sessions import Session
from council.engine.status import advice as chairing_advice
from council.engine.status import read as read_status
from council.mcp import permissions, results
from council.mcp.wording import advice, for_thread, paged, present
from council.reports import pages, verdicts


def locate(call: Call, name: str) -> Path:
    """A session inside the state folder. One that the workspace supplied could name any file, root or cap."""
    root = places.session_root().resolve()
    try:
        workspace = (call.workspace() or tempfile.gettempdir()) if name.lower() == "last" else ""
        path = sessions.find(name, workspace=workspace).resolve()
    except ValueError:
        raise CouncilError("That is not a session's name.", "Give the `session` that run returned.") from None
    if not path.is_relative_to(root):
        cause = Message("The tools open only the sessions in {root}.", root=root)
        raise CouncilError(cause, "Use the command line for any other.")
    return path


def open_session(call: Call, name: str) -> Session:
    session = sessions.load(locate(call, name), protocols)
    permissions.check_session(call, session.plan)
    return session


def status(call: Call) -> Json:
    session = open_session(call, call.arguments.get("session", "last"))
    stage, found, _, _ = read_status(session, "tools")
    by_status: dict[str, list[str]] = {}
    for seat in found.seats:
        by_status.setdefault(seat.status, []).append(seat.seat)
    chairs = [f"{seat.model}/{seat.reasoning_effort}" for seat in found.seats if seat.kind == "chairman"]
    notes = chairing_advice(session, found)
    return {
        "session": found.session,
        "status": found.status,
        "run_status": stage,
        "running": stage == "running",
        "final_state": found.final_state,
        **by_status,
        **present(paused=for_thread(found.paused), chairman=chairs and chairs[-1], advice=notes),
        "spent": session.events.spent,
        "max_tokens": runner.cap(session),
        "next": advice(results.next_step(stage)),
    }


def report(call: Call) -> Json:
    given = call.arguments
    session = open_session(call, given.get("session", "last"))
    if given.get("format") == "html":
        return {"session": str(session.path), "report": str(views.write_page(session, runner.result(session, "tools")))}
    if "seat" in given:
        text = _prompt(session, given["seat"].lower())
    elif given.get("format") == "json":
        text = jsondata.dumps(verdicts.as_json(session.plan, runner.result(session, "tools")), compact=True)
    else:
        text = pages.markdown(verdicts.page(session.plan, runner.result(session, "tools")))
    parts, number = paged(text), given.get("page", 1)
    if number > len(parts):
        cause = Message("There is no page {number}.", number=number)
        raise CouncilError(cause, Message("The last is {count}.", count=len(parts)))
    return {"session": str(session.path), "page": number, "pages": len(parts), "text": parts[number - 1]}


def _prompt(session: Session, seat: str) -> str:
    own = {job.id: job for job in runner.step(session).jobs if scheduler.left_to_thread(session, job)}
    if seat not in own:
        raise unknown(Message("job of this thread's called"), seat, own)
    return own[seat].prompt(caller=True)
