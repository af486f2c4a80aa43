"""Runs the user's verifying command, and leaves nothing of it running."""

from __future__ import annotations

import os
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Literal

from council.base import guardian
from council.base.records import NamedTuple
from council.material import secrets

Ending = Literal["verified", "failed", "timeout", "interrupted"]
KEPT_BYTES = 256 * 1024


class Verification(NamedTuple):
    ending: Ending
    code: int | None
    output: str  # Its end, with secrets masked.


def run(command: str, folder: Path, timeout: float, stop: threading.Event) -> Verification:
    # Python trusts cached bytecode of the same size and second, so a patch could outlive its own rollback there.
    env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    began = time.monotonic()
    with TemporaryFile() as log:
        child = subprocess.Popen(
            command, shell=True, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
            **guardian.OWN_GROUP,
        )  # fmt: skip
        try:
            while child.poll() is None and not stop.is_set() and time.monotonic() - began < timeout:
                with suppress(subprocess.TimeoutExpired):
                    child.wait(0.05)
            code = child.poll()
        finally:
            guardian.end_group(child.pid)  # What it left behind could write after the rollback.
            child.wait()
        start = log.seek(max(0, log.seek(0, os.SEEK_END) - KEPT_BYTES))
        text = log.read().decode("utf-8", "replace")
    if start:
        text = text.split("\n", 1)[-1]  # Half a secret would not be recognised.
    endings: dict[int | None, Ending] = {0: "verified", None: "timeout"}
    ending: Ending = "interrupted" if stop.is_set() else endings.get(code, "failed")
    return Verification(ending, code, secrets.mask(text)[0])
