"""How much of a subscription's limits is used, as `codex app-server` tells it.

That server is experimental, so whatever goes wrong means only that nothing is shown.
"""

from __future__ import annotations

import json
import os
import queue
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

from council import __version__
from council.base import codex
from council.base.jsondata import Json
from council.model.events import Limit

PATIENCE_SECONDS = 0.9  # For all the readings of one command together.
ARGUMENTS = ("app-server", "-c", "features.plugins=false", "-c", "features.apps=false")


class Probe:
    """A first reading is asked for at once, so that it is on its way while other work is done."""

    def __init__(self, program: str) -> None:
        self._patience = PATIENCE_SECONDS
        self._asked = 0
        self._readings: dict[int, tuple[Limit, ...]] = {}
        self._arrivals: queue.SimpleQueue[bool] = queue.SimpleQueue()
        self._process = subprocess.Popen(
            codex.command(program, ARGUMENTS),
            cwd=Path(program).anchor,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=os.name != "nt",
        )
        self._send({"id": 0, "method": "initialize", "params": {"clientInfo": _CLIENT}})
        self._send({"method": "initialized"})
        self.ask()
        threading.Thread(target=self._listen, daemon=True).start()

    def ask(self) -> int:
        """Asks for a reading, and returns its number."""
        self._asked += 1
        self._send({"id": self._asked, "method": "account/rateLimits/read"})
        return self._asked

    def reading(self, number: int, share: float = 1) -> tuple[Limit, ...]:
        """Waits for it with that share of the patience that is left."""
        start = time.monotonic()
        deadline = start + self._patience * share
        with suppress(queue.Empty):
            while number not in self._readings and self._patience > 0:
                if not self._arrivals.get(timeout=max(0, deadline - time.monotonic())):
                    self._patience = 0
        self._patience -= time.monotonic() - start
        return self._readings.get(number, ())

    def close(self) -> None:
        """The server ends with its input. It is never killed, since it may be saving a renewed login."""
        if self._process.stdin:
            with suppress(OSError):
                self._process.stdin.close()

    def _send(self, message: Json) -> None:
        if self._process.stdin:
            with suppress(OSError):
                self._process.stdin.write(json.dumps(message).encode() + b"\n")

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                with suppress(ValueError, LookupError, TypeError, AttributeError, OverflowError):
                    message = json.loads(line)
                    self._readings[message["id"]] = parse(message.get("result", {}).get("rateLimits") or {})
                    self._arrivals.put(True)
        self._arrivals.put(False)
        self._process.wait()


_CLIENT = {"name": "codex_council", "version": __version__}


def parse(limits: Json) -> tuple[Limit, ...]:
    windows = (limits.get(name) for name in ("primary", "secondary"))
    return tuple(
        Limit(int(one["windowDurationMins"]), min(100, max(0, round(one["usedPercent"]))))
        for one in windows
        if one and one.get("windowDurationMins")
    )
