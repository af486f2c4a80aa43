"""Checks a session's files against its plan and events. Reads only."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from council.base import files, jsondata
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.messages import Message, fixed, joined
from council.engine import runner, sessions, views
from council.engine.protocol import Registry
from council.engine.sessions import Session
from council.model.verdict import Verdict

REBUILD = Message("`finalize` rebuilds it.")


def check(path: Path, protocols: Registry) -> Json:
    """{ok, problems, status, seats}. An unfinished session can be in order."""
    try:
        session = sessions.load(path, protocols)
        verdict = runner.result(session)
    except CouncilError as error:
        return {"ok": False, "problems": [str(error)], "status": "unreadable", "seats": []}
    closed = verdict.status == "completed" and session.events.finalized
    problems = [*_missing(session, closed), *_unreadable(session)]
    if not problems and closed:
        stated = files.read_json(path / "session.json")
        if not isinstance(stated, dict) or stated.get("final_state") != verdict.final_state:
            problems.append(Message("session.json does not give the final state on record. {rebuild}", rebuild=REBUILD))
    return {
        "ok": not problems,
        "problems": problems,
        "status": "completed" if closed else "incomplete",
        "seats": [{"seat": seat.seat, "kind": seat.kind, "status": seat.status} for seat in verdict.seats],
    }


def unfinished(session: Session, verdict: Verdict) -> list[str]:
    """What a session still lacks."""
    gaps: list[str] = [
        joined(" ", (Message("{seat} is {state}.", seat=seat.seat, state=fixed(seat.status)), seat.problem))
        for seat in verdict.seats
        if seat.status != "answered"
    ]
    gaps += [verdict.paused] if verdict.paused else []
    return gaps if session.events.finalized else [*gaps, Message("It has not been finalized.")]


def _missing(session: Session, closed: bool) -> Iterator[str]:
    names = [form.path for form in session.protocol.forms(session.plan)]
    if sheet := session.protocol.sheet(session.plan):
        names.append(sheet.path)
    if closed:
        names.append("verdict.md")
    for name in (*views.PLAN_FILES, *views.STATE_FILES, *names):
        if not (session.path / name).is_file():
            yield Message("{name} is missing. {rebuild}", name=name, rebuild=REBUILD)


def _unreadable(session: Session) -> Iterator[str]:
    sheet = session.protocol.sheet(session.plan)
    for path in sorted([*session.path.glob("*.json"), *session.path.glob("*.jsonl")]):
        try:
            text = files.read_text(path)
            for entry in filter(None, text.split("\n")) if path.suffix == ".jsonl" else [text]:
                jsondata.parse(entry, path.name)
            if sheet and path.name == sheet.path:
                sheet.read(text, path.name, ())
        except CouncilError as error:
            yield str(error)
