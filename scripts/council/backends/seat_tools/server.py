"""One seat's MCP server, which Codex starts as `python -m council.backends.seat_tools.server DESK`."""

from __future__ import annotations

import sys
import threading
from pathlib import Path

from council.backends.seat_tools import desk, tools
from council.backends.seat_tools.scope import SERVER
from council.backends.seat_tools.workspace import Workspace
from council.base import schema
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.mcp_calls import Call
from council.base.mcp_server import Server, Service, text_result


class Meter:
    """Counts and logs every call, the refused ones too."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._scope = desk.scope_at(folder)
        self._workspace = Workspace(self._scope)
        self._one_at_a_time = threading.Lock()

    def definitions(self) -> dict[str, Json]:
        return tools.definitions(self._scope.versions is not None)

    def answer(self, call: Call) -> Json:
        with self._one_at_a_time:
            left = self._scope.calls - len(desk.log(self._folder)) - 1
            if left < 0:
                return text_result("No calls are left. Answer now, and say what you could not check.", failed=True)
            try:
                served = self._serve(call)
            except (CouncilError, OSError) as error:
                cause = error.cause if isinstance(error, CouncilError) else error.strerror
                desk.note(self._folder, desk.Logged(f"{call.tool} failed: {cause}", failed=True))
                return text_result(f"{error}\n[Calls left: {left}]", failed=True)
            desk.note(self._folder, desk.Logged(served.summary, shows_content=served.shows_content))
            return text_result(f"{served.text}\n[Calls left: {left}]", failed=False)

    def _serve(self, call: Call) -> tools.Served:
        given = {key: value for key, value in call.arguments.items() if value is not None}
        arguments = schema.check(given, self.definitions()[call.tool]["inputSchema"], "The call")
        return tools.TOOLS[call.tool](self._workspace, arguments)


def main(folder: str) -> None:
    meter = Meter(Path(folder))
    server = Server(sys.stdout.buffer, Service(SERVER, meter.definitions, meter.answer))
    server.read(sys.stdin.buffer)
    server.close()


if __name__ == "__main__":
    main(sys.argv[1])
