"""Ends the seats and removes their files if the process that started them dies, even by SIGKILL.

It runs alone, as `guardian.py SCRATCH`, and reads "+PID" and "-PID" lines until the system closes the pipe.
"""

import os
import shutil
import signal
import sys
from contextlib import suppress
from typing import Any

# Apart from our own group, so that Ctrl-C reaches us alone and we decide what ends.
if sys.platform == "win32":
    import subprocess

    OWN_GROUP: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    OWN_GROUP: dict[str, Any] = {"start_new_session": True}


def end_group(pid: int) -> None:
    """Ends a process that leads its own group, with the rest of the group."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def watch(scratch: str) -> None:
    living = set()
    for line in sys.stdin:
        if line.startswith("+"):
            living.add(int(line[1:]))
        else:
            living.discard(int(line[1:]))
    for pid in living:
        end_group(pid)
    shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    watch(sys.argv[1])
