"""The seats' processes: each has a group and a deadline, and none outlives this process."""

from __future__ import annotations

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from council.base import guardian
from council.base.records import NamedTuple

TICK = 0.1


class Ended(NamedTuple):
    stdout: str = ""
    stderr: str = ""
    cut_by: str = ""  # "timeout", "stopped" or "watch", unless it ended by itself.


class Watch(NamedTuple):
    log: Path  # Takes the standard error, so that others can read it meanwhile.
    is_over: Callable[[], bool]


class Children:
    def __init__(self) -> None:
        self._lock = threading.RLock()  # A signal handler may call `stop` on a thread that holds it.
        self._living: set[subprocess.Popen[bytes]] = set()
        self.stopped = False
        self._guardian: subprocess.Popen[bytes] | None = None

    def guard(self, scratch: Path) -> None:
        self._guardian = subprocess.Popen(
            [sys.executable, "-I", "-S", guardian.__file__, str(scratch)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            **guardian.OWN_GROUP,
        )

    def run(
        self,
        command: str | list[str],
        cwd: Path,
        env: dict[str, str],
        text: str,
        timeout: float,
        watch: Watch | None = None,
    ) -> Ended:
        """Gives `text` to a command. Its output goes to files, since a pipe could be held open by its own children."""
        with TemporaryFile() as stdout, open(watch.log, "w+b") if watch else TemporaryFile() as stderr:
            with self._lock:
                if self.stopped:
                    return Ended(cut_by="stopped")
                child = subprocess.Popen(
                    command, cwd=cwd, env=env, stdin=subprocess.PIPE, stdout=stdout, stderr=stderr, **guardian.OWN_GROUP
                )
                # Should we die before the guardian hears of it, Codex finds its input empty and leaves.
                self._living.add(child)
                self._tell(f"+{child.pid}")
            cut = threading.Event()
            if watch:
                threading.Thread(target=self._watch, args=(child, watch, cut), daemon=True).start()
            cut_by = self._wait(child, text, timeout) or ("watch" if cut.is_set() else "")
            stdout.seek(0)
            stderr.seek(0)
            return Ended(stdout.read().decode(errors="replace"), stderr.read().decode(errors="replace"), cut_by)

    def _watch(self, child: subprocess.Popen[bytes], watch: Watch, cut: threading.Event) -> None:
        with suppress(OSError):  # The run has ended, and its folder is gone.
            while child.returncode is None and not watch.is_over():
                time.sleep(TICK)
        with self._lock:
            if child.returncode is None:
                cut.set()
                guardian.end_group(child.pid)

    def _wait(self, child: subprocess.Popen[bytes], text: str, timeout: float) -> str:
        try:
            if not self.stopped:
                child.communicate(text.encode(errors="replace"), timeout)
        except subprocess.TimeoutExpired:
            return "timeout"
        finally:
            if child.poll() is None:
                guardian.end_group(child.pid)
            with suppress(OSError), child:  # Closes its input and collects it.
                pass
            with self._lock:
                self._living.discard(child)
                self._tell(f"-{child.pid}")
        return "stopped" if self.stopped else ""

    def _tell(self, line: str) -> None:
        if self._guardian and self._guardian.stdin:
            with suppress(OSError):
                os.write(self._guardian.stdin.fileno(), f"{line}\n".encode())

    def stop(self) -> None:
        with self._lock:
            self.stopped = True
            for child in self._living:
                if child.returncode is None:
                    guardian.end_group(child.pid)

    def close(self) -> None:
        """Stops, and waits for the guardian to remove the scratch folder."""
        self.stop()
        with self._lock:
            for child in self._living:
                self._tell(f"-{child.pid}")
            watcher, self._guardian = self._guardian, None
        if watcher:
            watcher.communicate()
