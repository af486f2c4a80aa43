"""A subagent's log as turns: what it was asked, which tools it really used, and what it answered."""

from __future__ import annotations

import re

from council.backends.codex import logs
from council.backends.codex.logs import part, word
from council.base import resources
from council.base.jsondata import Json
from council.base.records import NamedTuple
from council.model.events import Usage, add_up

ENDINGS = ("task_complete", "turn_aborted")
CALLS = ("item_completed", "exec_command_end", "mcp_tool_call_end", "web_search_end", "web_search_call")
KINDS = ("task_started", "message", "agent_message", "user_message", *ENDINGS, *CALLS)


class Turn(NamedTuple):
    asked: str = ""  # A service may encrypt it.
    commands: tuple[str, ...] = ()
    tools: frozenset[str] = frozenset()  # Which of "shell", "search" and "browser" it used with success.
    model: str = ""
    effort: str = ""
    usage: Usage | None = None
    ended: bool = False
    answer: str = ""
    complaint: str = ""  # Codex's word on why there is no answer.
    worked: tuple[str, ...] = ()  # Those of its commands that succeeded.


def read(log: logs.Log, browser_server: str = "") -> list[Turn]:
    """Only the last turn can be unfinished: one that a crash cut short runs on into the next."""
    turns, turn, begun = [], Turn(), True
    for entry in logs.read(log, KINDS):
        payload = entry.payload
        turn = turn._replace(model=entry.model, effort=entry.effort)
        begun = begun or entry.kind in ("task_started", "turn_context")  # Stray lines may follow a turn's end.
        if entry.usage:
            turn = turn._replace(usage=add_up((turn.usage, entry.usage)))
        elif entry.kind in CALLS:
            call = _call(entry)
            command = _command(call)
            used = _used(call, command, browser_server)
            turn = turn._replace(
                tools=turn.tools | used, commands=(*turn.commands, command) if command else turn.commands
            )
            if "shell" in used:
                turn = turn._replace(worked=(*turn.worked, command))
        elif entry.kind in ENDINGS:
            complaint = word(part(payload, "error"), "message") or word(payload, "reason")
            turns.append(turn._replace(ended=True, answer=word(payload, "last_agent_message"), complaint=complaint))
            turn, begun = Turn(), False
        elif entry.kind == "user_message" or payload.get("role") == "user" or "recipient" in payload:
            turn = turn._replace(asked=f"{turn.asked}\n{_said(payload)}")
    return [*turns, turn] if begun else turns


def _said(payload: Json) -> str:
    content = payload.get("content")
    pieces = [piece for piece in content if isinstance(piece, dict)] if isinstance(content, list) else []
    return word(payload, "message") + "\n".join(word(one, "text") or word(one, "encrypted_content") for one in pieces)


def _call(entry: logs.Entry) -> Json:
    """Older logs have an event of its own for each kind of call."""
    payload = entry.payload
    if entry.kind == "item_completed":
        return part(payload, "item")
    if entry.kind == "exec_command_end":
        return {**payload, "type": "CommandExecution"}
    if entry.kind == "mcp_tool_call_end":
        result = part(payload, "result")
        failed = "Ok" not in result or part(result, "Ok").get("isError")
        return {**part(payload, "invocation"), "type": "McpToolCall", "status": "failed" if failed else "completed"}
    return {**payload, "type": "WebSearch"}


def _command(call: Json) -> str:
    words = call.get("command")
    if not isinstance(words, list) or not words:
        return word(call, "command")
    through_shell = len(words) > 2 and str(words[-2]).lower() in ("-c", "-lc", "-command", "/c")
    return str(words[-1]) if through_shell else " ".join(map(str, words))


def _used(call: Json, command: str, browser_server: str) -> set[str]:
    if call.get("status", "completed") != "completed" or call.get("exit_code"):
        return set()
    kind = call.get("type")
    if kind == "CommandExecution":
        return {"shell", "browser"} if drives_browser(command) else {"shell"}
    if kind == "WebSearch" or (kind == "Extension" and word(call, "kind").startswith("web.")):
        return {"search"}
    return {"browser"} if kind == "McpToolCall" and _is_browser_tool(call, browser_server) else set()


def _is_browser_tool(call: Json, browser_server: str) -> bool:
    table = resources.table("browsers")
    server, tool = word(call, "server"), word(call, "tool")
    if "_mcp_resource" in tool or {*table["idle_words"]} & {*re.split(r"[^a-z]+", tool.lower())}:
        return False
    if "repl" in server:
        return _opens_page(str(call.get("arguments")))
    named = {*re.split(r"[^a-z]+", f"{server} {tool}".lower())}
    return bool((server and server == browser_server) or named & {*table["server_words"]})


def drives_browser(command: str) -> bool:
    """Whether a command runs a browser, rather than naming, finding or installing one. In doubt it does not."""
    table = resources.table("browsers")
    for words in _simple_commands(command):
        names = [re.split(r"[/\\]", one)[-1].lower().removesuffix(".exe").partition("@")[0] for one in words]
        while words and (names[0] in table["launchers"] or re.match(r"-|\d|\w+=", words[0])):
            if names[0] in table["interpreters"] and _opens_page(command):
                return True
            names, words = names[1:], words[1:]
        idle = {one.lstrip("-").lower() for one in words[1:]} & {*table["idle_words"]}
        if len(words) > 1 and names[0] in table["programs"] and not idle:
            return True
    return False


def _simple_commands(command: str) -> list[list[str]]:
    """Split at the shell's operators. Quoted text is one word, and a here-document's lines are not commands."""
    commands: list[list[str]] = [[]]
    for piece in re.findall(r"""<<|[;&|()\n]|(?:"[^"]*"|'[^']*'|[^\s;&|()<"'])+""", command):
        if piece == "\n" and any("<<" in words for words in commands[-4:]):
            break
        if piece in ";&|()\n":
            commands.append([])
        else:
            commands[-1].append(piece.strip("\"'"))
    return commands


def _opens_page(code: str) -> bool:
    return any(sign in code for sign in resources.table("browsers")["page_calls"])
