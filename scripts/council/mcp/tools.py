"""Checks a call's arguments, hands it to its tool, and wraps the result or the error as one JSON text."""

from __future__ import annotations

import os

from council.base import errors, jsondata, language, schema
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.mcp_calls import LAUNCHER, Call
from council.base.mcp_server import text_result
from council.base.messages import Message
from council.engine import sessions
from council.material import secrets
from council.mcp import consent, convening, definitions, following_up, reporting, settings
from council.mcp.wording import for_thread

TOOLS = {
    "convene": convening.convene,
    "estimate": consent.estimate,
    "run": convening.run,
    "record": convening.record,
    "status": reporting.status,
    "report": reporting.report,
    "waive": following_up.waive,
    "ask": following_up.ask,
    "models": settings.models,
    "alters": settings.alters,
}


def answer(call: Call) -> Json:
    try:
        _use_own_codex(call)
        call = call._replace(arguments=_checked(call))
        tool = following_up.accepted if "question" in call.arguments.get("accept", ()) else TOOLS[call.tool]
        return _text(tool(call), failed=False)
    except (CouncilError, OSError) as raised:
        error = errors.from_os(raised) if isinstance(raised, OSError) else raised
        speech = _language(call)
        cause, hint = (secrets.mask(for_thread(text, speech))[0][:4000] for text in (error.cause, error.hint))
        return _text({"ok": False, "error": cause, "hint": hint}, failed=True)


def _language(call: Call) -> str:
    """The language for an error. The arguments may have failed their check, and so be of any shape."""
    session = call.arguments.get("session") or call.arguments.get("delta_from")
    workspace = call.workspace() if session == "last" else ""
    # By its name alone, since the tools open no session outside the state folder.
    stored = sessions.language_of(os.path.basename(session), workspace=workspace) if isinstance(session, str) else ""
    return language.chosen(call.arguments.get("language"), stored)


def _checked(call: Call) -> Json:
    """Models write null for an argument that they mean to leave out, and pass `accept` bare as well as by name."""
    given = {key: value for key, value in call.arguments.items() if value is not None}
    if call.tool == "run" and "accept" not in given and "cost" in given:
        given["accept"] = {key: given.pop(key) for key in consent.ACCEPT_KEYS if key in given}
    shape = definitions.every()[call.tool]["inputSchema"]
    checked: Json = schema.check(given, shape, Message("The call of {tool}", tool=call.tool))
    return checked


def _use_own_codex(call: Call) -> None:
    """The thread's own Codex answers the seats: an app or an editor may have put none on the PATH."""
    if os.path.isfile(program := call.told(LAUNCHER, "codexExecutable")):
        os.environ.setdefault("CODEX_COUNCIL_CODEX", program)


def _text(result: Json, failed: bool) -> Json:
    return text_result(jsondata.dumps(result, compact=True), failed)
