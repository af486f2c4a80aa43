"""List, search, read and try. A tool is a row of TOOLS, with its words and arguments in data/seat-tools.json."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from council.backends import proofs
from council.backends.seat_tools.scope import Scope
from council.backends.seat_tools.workspace import Workspace
from council.base import resources, schema, tokens
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.records import NamedTuple
from council.base.resources import say
from council.model.proofs import NOT_SERVED

MAX_CHARACTERS = 12_000
MAX_BYTES = 28_000  # Of a batch. Codex drops the middle of a result over about 36,000.
SCRIPT_BYTES = 4_000  # How far past that a script may still start, since its output is short.
MAX_LINE = 4_000  # A paragraph of prose is one line.
AROUND_A_MATCH = 100


class Served(NamedTuple):
    text: str
    summary: str = ""  # For the session's record.
    shows_content: bool = False  # Names alone are not reading.
    failed: bool = False


class LookUp(NamedTuple):
    tool: str
    arguments: Json


class Room(NamedTuple):
    """What a call's result can still take."""

    size: int  # In bytes.
    tokens: int

    def less(self, text: str) -> Room:
        return Room(self.size - len(text.encode(errors="replace")), self.tokens - tokens.count(text))


class NoRoom(Exception):
    """Not even one line fits."""


WHOLE = Room(sys.maxsize, sys.maxsize)


def list_files(workspace: Workspace, arguments: Json, room: Room = WHOLE) -> Served:
    folder = workspace.name(arguments.get("path", ""))
    names = workspace.under(folder)
    if sum(len(name) + 1 for name in names) > MAX_CHARACTERS:
        start = len(folder) + 1 if folder else 0
        entries = Counter(name[: name.find("/", start) + 1] or name for name in names)
        names = [f"{name} ({count} files)" if name.endswith("/") else name for name, count in entries.items()]
    shown, is_cut = _fitting(names, room)
    if is_cut:
        shown.append(f"[{len(names) - len(shown)} more entries. Search to find a file.]")
    return Served("\n".join(shown) or "There are no files.", f"list {folder or '.'}")


def search(workspace: Workspace, arguments: Json, room: Room = WHOLE) -> Served:
    words, folder = arguments["text"], workspace.name(arguments.get("path", ""))
    shown, is_cut = _fitting(_matches(workspace, words.lower(), workspace.under(folder)), room)
    summary = f'search "{words}" in {folder or "."}: {len(shown)} lines'
    if not shown:
        return Served("No line holds that text.", summary)
    if is_cut:
        shown.append("[There are more. Narrow the text or the path.]")
    return Served("\n".join(shown), summary, shows_content=True)


def _matches(workspace: Workspace, words: str, names: list[str]) -> Iterator[str]:
    """Only masked text is matched, so that a hit cannot confirm a guess at a secret."""
    for name, text in workspace.holding(words, names):
        for number, line in enumerate(text.split("\n"), 1):
            if (place := line.lower().find(words)) >= 0:
                yield f"{name}:{number}:{line[max(0, place - AROUND_A_MATCH) : place + len(words) + AROUND_A_MATCH]}"


def read(workspace: Workspace, arguments: Json, room: Room = WHOLE) -> Served:
    name, first = workspace.name(arguments["path"]), arguments.get("line", 1)
    lines = workspace.text(name).removesuffix("\n").split("\n")
    if first > len(lines):
        raise CouncilError(f"{name} has {len(lines)} lines.", "Start at an earlier one.")
    wanted = lines[first - 1 :][: arguments.get("lines")]
    shown, _ = _fitting((f"{number}:{_clipped(line)}" for number, line in enumerate(wanted, first)), room)
    last = first + len(shown) - 1
    if last < len(lines):
        shown.append(f"[The file has {len(lines)} lines. The next is {last + 1}.]")
    return Served("\n".join(shown), f"read {name}:{first}-{last}", shows_content=True)


def try_script(workspace: Workspace, arguments: Json, room: Room = WHOLE) -> Served:
    assert workspace.scope.versions
    if room.tokens < 0 or room.size < -SCRIPT_BYTES:
        raise NoRoom
    trial = proofs.attempt(workspace.scope.versions, workspace.scope, arguments["script"])
    runs = (
        f"{name} the change: {say('en', f'proof.ending.{run.ending}', code=run.code)}\n{run.output}".strip()
        for name, run in trial._asdict().items()
    )
    return Served("\n".join((trial.proof, *runs)), f"try a script: {trial.proof}", shows_content=True)


def _clipped(line: str) -> str:
    return f"{line[:MAX_LINE]}[{len(line) - MAX_LINE} more characters]" if len(line) > MAX_LINE else line


def _fitting(lines: Iterable[str], room: Room) -> tuple[list[str], bool]:
    """The first lines that fit in one result, and whether there are more."""
    shown: list[str] = []
    size = 0
    for line in lines:
        size += len(line) + 1
        room = room.less(f"{line}\n")
        if min(room) < 0 and not shown:
            raise NoRoom
        if size > MAX_CHARACTERS or min(room) < 0:
            return shown, True
        shown.append(line)
    return shown, False


TOOLS: dict[str, Callable[[Workspace, Json, Room], Served]] = {
    "list": list_files,
    "search": search,
    "read": read,
    "try": try_script,
}


def serve(workspace: Workspace, look_up: LookUp, room: Room) -> Served:
    offered = definitions(workspace.scope)
    if look_up.tool not in offered or look_up.tool not in TOOLS:
        names = ", ".join(name for name in offered if name in TOOLS)
        raise CouncilError(
            "This is not a look-up.", f"look_ups lists objects, each with a tool ({names}) and its arguments."
        )
    given = {key: value for key, value in look_up.arguments.items() if value is not None}
    arguments = schema.check(given, offered[look_up.tool]["inputSchema"], "The call")
    if workspace.was_edited():  # Another version would refute true blockers. It is no failure, so the review goes on.
        return Served(
            "The files were edited after the review began, so none is served. Judge by the material.", NOT_SERVED
        )
    return TOOLS[look_up.tool](workspace, arguments, room)


def look_ups(tool: str, arguments: Json) -> list[LookUp]:
    """What a call asks for. One faulty entry of a batch does not spoil the others."""
    entries = arguments.get("look_ups") if tool == "batch" else None
    if not (entries and isinstance(entries, list)):
        return [LookUp(tool, arguments)]
    return [_entry(entry) for entry in entries]


def _entry(entry: object) -> LookUp:
    """Entries share one schema, so a model may fill in other tools' arguments, or give blanks for optional ones."""
    tool = entry.get("tool") if isinstance(entry, dict) else None
    if not (isinstance(entry, dict) and isinstance(tool, str) and tool in TOOLS):
        return LookUp("batch", {})
    own = resources.table("seat-tools")[tool]["arguments"]
    return LookUp(tool, {key: value for key, value in entry.items() if key in own and value})


def definitions(scope: Scope) -> dict[str, Json]:
    """Codex asks for no approval before a tool that is marked read-only. A script changes only its copies."""
    table = resources.table("seat-tools")
    offered = {name: table[name] for name in TOOLS if scope.versions or name != "try"}
    if scope.allowance:
        # Codex lets current models make one call a turn, so several look-ups have to come in one call.
        shared = {key: {"type": kind["type"]} for tool in offered.values() for key, kind in tool["arguments"].items()}
        entry = schema.closed({"tool": schema.one_of(*offered), **shared}, optional=shared)
        offered["batch"] = {**table["batch"], "arguments": {"look_ups": schema.array(entry)}}
    return {
        name: {
            "name": name,
            "description": tool["description"],
            "inputSchema": schema.closed(tool["arguments"], tool["optional"]),
            "annotations": {"readOnlyHint": True},
        }
        for name, tool in offered.items()
    }
