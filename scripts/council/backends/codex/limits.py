"""How much of a subscription's limits is used, as `codex app-server` tells it.

That server is experimental, so whatever goes wrong means only that nothing is shown.
"""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

from council import __version__
from council.backends.codex import providers
from council.base import codex, files, places
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.model.events import Limit
from council.settings.codex_config import OPENAI

PATIENCE_SECONDS = 0.9  # For all the readings of one command together.
TICK = 0.005
ARGUMENTS = ("app-server", "-c", "features.plugins=false", "-c", "features.apps=false")


class Probe:
    """A context manager. Reading 1 is asked for on entry, so that it is on its way while other work is done."""

    def __init__(self, thread_id: str) -> None:
        self._thread_id = thread_id
        self._patience = PATIENCE_SECONDS
        self._asked: list[float] = []  # When each reading was asked for.
        self._readings: dict[int, tuple[Limit, ...]] = {}
        self._input: IO[bytes] | None = None
        self._listening = False

    def __enter__(self) -> Probe:
        with suppress(CouncilError, OSError):
            if _may_subscribe(self._thread_id) and (program := codex.find()):
                self._start(program)
        return self

    def __exit__(self, *error: object) -> None:
        """The server ends with its input. It is never killed, since it may be saving a renewed login."""
        if self._input:
            with suppress(OSError):
                self._input.close()

    def ask(self) -> int:
        """Asks for a reading, and returns its number."""
        self._asked.append(time.monotonic())
        self._send({"id": len(self._asked), "method": "account/rateLimits/read"})
        return len(self._asked)

    def reading(self, number: int, share: float = 1) -> tuple[Limit, ...]:
        """Waits for it with that share of the patience that is left."""
        if not self._asked:
            return ()
        start = time.monotonic()
        # Where other work took long, as it does offline, the reading has had its time already.
        end = min(start + self._patience * share, self._asked[number - 1] + 3 * PATIENCE_SECONDS)
        while self._listening and number not in self._readings and time.monotonic() < end:
            time.sleep(TICK)
        self._patience -= time.monotonic() - start
        return self._readings.get(number, ())

    def _start(self, program: str) -> None:
        import subprocess
        import threading

        process = subprocess.Popen(
            codex.command(program, ARGUMENTS),
            cwd=Path(program).anchor,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=os.name != "nt",
        )

        def listen() -> None:
            with process:
                for line in process.stdout or ():
                    self._take(line)
                self._listening = False

        self._input, self._listening = process.stdin, True
        client = {"name": "codex_council", "version": __version__}
        self._send({"id": 0, "method": "initialize", "params": {"clientInfo": client}})
        self._send({"method": "initialized"})
        self.ask()
        threading.Thread(target=listen, daemon=True).start()

    def _send(self, message: Json) -> None:
        if self._input:
            with suppress(OSError, ValueError):
                self._input.write(json.dumps(message).encode() + b"\n")

    def _take(self, line: bytes) -> None:
        with suppress(ValueError, LookupError, TypeError, AttributeError, OverflowError):
            message = json.loads(line)
            limits = message.get("result", {}).get("rateLimits") or {}
            self._readings[message["id"]] = tuple(
                Limit(int(one["windowDurationMins"]), min(100, max(0, round(one["usedPercent"]))))
                for one in (limits.get("primary"), limits.get("secondary"))
                if one and one.get("windowDurationMins")
            )


def _may_subscribe(thread_id: str) -> bool:
    """Only a ChatGPT login has these limits. Codex keeps it in auth.json, unless its settings name another store."""
    home = places.codex_home()
    marks = {"auth.json": '"access_token"', "config.toml": "cli_auth_credentials_store"}
    if not any((home / name).is_file() and mark in files.read_text(home / name) for name, mark in marks.items()):
        return False
    return not os.environ.get("CODEX_API_KEY") and providers.of_thread(thread_id).name == OPENAI
