"""List, search, read and try. A tool is a row of TOOLS, with its words and arguments in data/seat-tools.json."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from council.backends import proofs
from council.backends.seat_tools.workspace import Workspace
from council.base import resources, schema
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.resources import say

MAX_CHARACTERS = 12_000
MAX_LINE = 4_000  # A paragraph of prose is one line.
AROUND_A_MATCH = 100


class Served(NamedTuple):
    text: str
    summary: str  # For the session's record.
    shows_content: bool = False  # Names alone are not reading.


def list_files(workspace: Workspace, arguments: Json) -> Served:
    folder = workspace.name(arguments.get("path", ""))
    names = workspace.under(folder)
    if sum(len(name) + 1 for name in names) > MAX_CHARACTERS:
        start = len(folder) + 1 if folder else 0
        entries = Counter(name[: name.find("/", start) + 1] or name for name in names)
        names = [f"{name} ({count} files)" if name.endswith("/") else name for name, count in entries.items()]
    shown, is_cut = _fitting(names)
    if is_cut:
        shown.append(f"[{len(names) - len(shown)} more entries. Search to find a file.]")
    return Served("\n".join(shown) or "There are no files.", f"list {folder or '.'}")


def search(workspace: Workspace, arguments: Json) -> Served:
    words, folder = arguments["text"], workspace.name(arguments.get("path", ""))
    shown, is_cut = _fitting(_matches(workspace, words.lower(), workspace.under(folder)))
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


def read(workspace: Workspace, arguments: Json) -> Served:
    name, first = workspace.name(arguments["path"]), arguments.get("line", 1)
    lines = workspace.text(name).removesuffix("\n").split("\n")
    if first > len(lines):
        raise CouncilError(f"{name} has {len(lines)} lines.", "Start at an earlier one.")
    wanted = lines[first - 1 :][: arguments.get("lines")]
    shown, _ = _fitting(f"{number}:{_clipped(line)}" for number, line in enumerate(wanted, first))
    last = first + len(shown) - 1
    if last < len(lines):
        shown.append(f"[The file has {len(lines)} lines. The next is {last + 1}.]")
    return Served("\n".join(shown), f"read {name}:{first}-{last}", shows_content=True)


def try_script(workspace: Workspace, arguments: Json) -> Served:
    assert workspace.scope.versions
    trial = proofs.attempt(workspace.scope.versions, workspace.scope, arguments["script"])
    runs = (
        f"{name} the change: {say('en', f'proof.ending.{run.ending}', code=run.code)}\n{run.output}".strip()
        for name, run in trial._asdict().items()
    )
    return Served("\n".join((trial.proof, *runs)), f"try a script: {trial.proof}", shows_content=True)


def _clipped(line: str) -> str:
    return f"{line[:MAX_LINE]}[{len(line) - MAX_LINE} more characters]" if len(line) > MAX_LINE else line


def _fitting(lines: Iterable[str]) -> tuple[list[str], bool]:
    """The first lines that fit in one result, and whether there are more."""
    shown: list[str] = []
    size = 0
    for line in lines:
        size += len(line) + 1
        if size > MAX_CHARACTERS:
            return shown, True
        shown.append(line)
    return shown, False


TOOLS: dict[str, Callable[[Workspace, Json], Served]] = {
    "list": list_files,
    "search": search,
    "read": read,
    "try": try_script,
}


def definitions(runs_scripts: bool = False) -> dict[str, Json]:
    """Codex asks for no approval before a tool that is marked read-only. A script changes only its copies."""
    return {
        name: {
            "name": name,
            "description": tool["description"],
            "inputSchema": schema.closed(tool["arguments"], tool["optional"]),
            "annotations": {"readOnlyHint": True},
        }
        for name, tool in resources.table("seat-tools").items()
        if runs_scripts or name != "try"
    }
