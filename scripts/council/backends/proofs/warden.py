"""Runs one command within limits, and prints "exit CODE" or the name of the limit that it passed.

It runs alone, as `warden.py LIMITS OUTPUT COMMAND...`, so that the limits hold even if the process that started it
dies. If its own input closes, it ends the command and removes OUTPUT's folder.
"""

from __future__ import annotations

import json
import os
import select
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

TICK = 0.02
THREADS_EACH = 8


class Family:
    """A process and its descendants, as Linux lists them. Elsewhere only the system's own limits hold."""

    def __init__(self, first: int) -> None:
        self._members = {first}
        self._strangers: set[int] = set()

    def measure(self) -> tuple[int, int]:
        """Their number, and the bytes that they hold."""
        living = {int(name) for name in os.listdir("/proc") if name.isdigit()} if sys.platform == "linux" else set()
        self._strangers &= living
        self._members &= living
        pages = 0
        for pid in sorted(living - self._strangers):
            with suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb") as file:
                fields = file.read().rpartition(b")")[2].split()
                if pid in self._members or int(fields[1]) in self._members:
                    self._members.add(pid)
                    pages += int(fields[21])
                elif int(fields[1]) in self._strangers or int(fields[1]) not in living:
                    self._strangers.add(pid)
        return len(self._members), pages * os.sysconf("SC_PAGE_SIZE")


def tasks_now() -> int:
    if sys.platform == "linux":
        with open("/proc/loadavg") as file:
            return int(file.read().split()[3].partition("/")[2])
    return subprocess.run(["/bin/ps", "-A"], capture_output=True).stdout.count(b"\n")


def restrain(limits: dict[str, int]) -> None:
    """The system's limits stop what grows faster than we look. It counts all of the user's processes together."""
    import resource

    tasks = tasks_now() + THREADS_EACH * limits["processes"]
    for kind, most in (
        (resource.RLIMIT_NPROC, tasks),
        (resource.RLIMIT_FSIZE, limits["disk"] // 8),
        (resource.RLIMIT_CORE, 0),
    ):
        with suppress(ValueError):  # It is lower already.
            resource.setrlimit(kind, (most, most))
    os.nice(5)


def watch(limits: dict[str, int], output: str, command: list[str]) -> str:
    began, free = time.monotonic(), shutil.disk_usage(".").free
    with open(output, "wb") as log:
        child = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, start_new_session=True, preexec_fn=lambda: restrain(limits)
        )
        family = Family(child.pid)
        try:
            while not select.select([sys.stdin], [], [], TICK)[0]:
                code = child.poll()
                used = dict(zip(("processes", "memory"), family.measure()))
                used["output"] = os.fstat(log.fileno()).st_size
                used["disk"] = free - shutil.disk_usage(".").free
                if passed := [name for name in used if used[name] > limits[name]]:
                    return passed[0]
                if code is not None:
                    return f"exit {code}"
                if time.monotonic() - began > limits["seconds"]:
                    return "time"
            return ""
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()


if __name__ == "__main__":
    if ending := watch(json.loads(sys.argv[1]), sys.argv[2], sys.argv[3:]):
        print(ending)
    else:
        shutil.rmtree(os.path.dirname(sys.argv[2]), ignore_errors=True)
