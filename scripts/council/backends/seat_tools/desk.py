"""The folder that an attempt shares with its server: the scope goes in, and the log of calls comes out."""

import os
import sys
from pathlib import Path

from council.backends.seat_tools.scope import Scope
from council.base import files, jsondata, resources
from council.base.jsondata import Json
from council.base.records import NamedTuple

START_SECONDS = 60
LOOK_UP_SECONDS = 120
CODEX_LOG = "codex.log"
# Codex passes a server few variables. These say where git's own ignore file is.
GIT_VARIABLES = ["XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM"]


class Exchange(NamedTuple):
    """A call and its result, which every later turn resends."""

    turn: int
    tokens: int
    text: str


class Logged(NamedTuple):
    summary: str
    failed: bool = False
    shows_content: bool = False


def lay_out(desk: Path, scope: Scope) -> Json:
    """Returns the server's entry in Codex's settings."""
    files.write_json(desk / "scope.json", scope, durable=False)
    return {
        "command": sys.executable,
        "args": ["-m", "council.backends.seat_tools.server", str(desk)],
        "env": {"PYTHONPATH": os.path.dirname(os.path.dirname(resources.DATA)), "TMPDIR": str(desk)},
        "env_vars": [*GIT_VARIABLES, "CODEX_COUNCIL_CODEX"],
        "required": True,
        "startup_timeout_sec": START_SECONDS,
        "tool_timeout_sec": LOOK_UP_SECONDS * (scope.calls if scope.allowance else 1),  # A batch may hold them all.
    }


def scope_at(desk: Path) -> Scope:
    return jsondata.decode(Scope, files.read_json(desk / "scope.json"))


def log(desk: Path) -> list[Logged]:
    path = desk / "calls.json"
    return [jsondata.decode(Logged, call) for call in files.read_json(path)] if path.exists() else []


def note(desk: Path, call: Logged) -> None:
    files.write_json(desk / "calls.json", [*log(desk), call], durable=False)


def exchanges(desk: Path) -> list[Exchange]:
    path = desk / "exchanges.json"
    return [jsondata.decode(Exchange, one) for one in files.read_json(path)] if path.exists() else []


def keep(desk: Path, exchange: Exchange) -> None:
    files.write_json(desk / "exchanges.json", [*exchanges(desk), exchange], durable=False)


def codex_log(desk: Path) -> str:
    """What Codex has logged so far."""
    path = desk / CODEX_LOG
    return path.read_bytes().decode(errors="replace") if path.exists() else ""


def close(desk: Path) -> None:
    """Asks the back end to end the seat's process, and to get its answer without tools."""
    (desk / "closed").touch()


def is_closed(desk: Path) -> bool:
    return (desk / "closed").exists()
