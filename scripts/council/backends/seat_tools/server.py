"""One seat's MCP server, which Codex starts as `python -m council.backends.seat_tools.server DESK`."""

from __future__ import annotations

import sys
import threading
from pathlib import Path

from council.backends.seat_tools import account, desk, tools
from council.backends.seat_tools.scope import SERVER
from council.backends.seat_tools.workspace import Workspace
from council.base import jsondata, tokens
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.mcp_calls import Call
from council.base.mcp_server import Server, Service, text_result

NONE_LEFT = "No calls are left. Answer now, and say what you could not check."
FRAME_TOKENS = 40  # Codex's heading for a result, and our count of what is left.
TRY_TOKENS = 300


class Meter:
    """Counts and logs every look-up, the failed ones too, and keeps a seat within its allowance if it has one."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._scope = desk.scope_at(folder)
        self._workspace = Workspace(self._scope)
        self._one_at_a_time = threading.Lock()

    def definitions(self) -> dict[str, Json]:
        return tools.definitions(self._scope)

    def answer(self, call: Call) -> Json:
        with self._one_at_a_time:
            if self._scope.allowance:
                return self._within_allowance(call)
            if not self._left():
                return text_result(NONE_LEFT, failed=True)
            served = self._look_up(tools.LookUp(call.tool, call.arguments), tools.WHOLE)
            return text_result(f"{served.text}\n[Calls left: {self._left()}]", served.failed)

    def _within_allowance(self, call: Call) -> Json:
        asked = f"{call.tool} {jsondata.dumps(call.arguments, compact=True).strip()}"
        asking = tokens.count(asked) + FRAME_TOKENS
        balance = account.read(self._folder, self._scope).adding(asking)
        if balance.is_spent:
            desk.close(self._folder)
            call.stop.wait()  # Any reply would start another turn. The back end now ends this process.
            return text_result(NONE_LEFT, failed=True)
        served = self._in_order(call, balance)
        result = tokens.count(served.text)
        desk.keep(self._folder, desk.Exchange(balance.turn, asking + result, f"{asked}\n{served.text}"))
        calls = balance.adding(result).calls_left(self._left())
        advice = f"[Look-ups left: {self._left()}. Put several in each batch.]" if calls else "[Answer now.]"
        return text_result(f"{served.text}\n[Calls left: {calls}]\n{advice}", served.failed)

    def _in_order(self, call: Call, balance: account.Account) -> tools.Served:
        """Makes as many of a call's look-ups as there is room for."""
        if not self._left() or balance.room() <= 0:
            return tools.Served(NONE_LEFT, failed=True)
        wanted = tools.look_ups(call.tool, call.arguments)
        room = tools.Room(tools.MAX_BYTES, self._room_for(wanted, balance))
        texts, failed = [], True
        for number, look_up in enumerate(wanted[: self._left()], 1):
            tries = sum(later.tool == "try" for later in wanted[number:][: self._left() - 1])
            kept = 0 if look_up.tool == "try" else TRY_TOKENS * tries
            try:
                served = self._look_up(look_up, room._replace(tokens=room.tokens - kept))
            except tools.NoRoom:
                served = tools.Served("There was no room for this. It did not count as a look-up.", failed=True)
            texts.append(f"## {number}. {look_up.tool}\n{served.text}" if call.tool == "batch" else served.text)
            room, failed = room.less(texts[-1]), failed and served.failed
        if len(texts) < len(wanted):
            texts.append(f"[The other {len(wanted) - len(texts)} were over the limit.]")
        return tools.Served("\n".join(texts), failed=failed)

    def _room_for(self, wanted: list[tools.LookUp], balance: account.Account) -> int:
        """Long reading is cut short where it would leave no call in which to try a script."""
        names = [*(one.summary for one in desk.log(self._folder)), *(one.tool for one in wanted)]
        has_to_try = self._scope.versions and not any(name.startswith("try") for name in names)
        sparing = balance.room(more_calls=1) - account.USUAL_RESULT
        return sparing if has_to_try and sparing >= account.USUAL_RESULT else balance.room()

    def _left(self) -> int:
        return self._scope.calls - len(desk.log(self._folder))

    def _look_up(self, look_up: tools.LookUp, room: tools.Room) -> tools.Served:
        try:
            served = tools.serve(self._workspace, look_up, room)
        except (CouncilError, OSError) as error:
            cause = error.cause if isinstance(error, CouncilError) else error.strerror
            served = tools.Served(str(error), f"{look_up.tool} failed: {cause}", failed=True)
        desk.note(self._folder, desk.Logged(served.summary, served.failed, served.shows_content))
        return served


def main(folder: str) -> None:
    meter = Meter(Path(folder))
    server = Server(sys.stdout.buffer, Service(SERVER, meter.definitions, meter.answer))
    server.read(sys.stdin.buffer)
    server.close()


if __name__ == "__main__":
    main(sys.argv[1])
