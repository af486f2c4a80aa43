"""Runs a script in Codex's sandbox. It writes only in its own folder, and reads little else."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

from council.backends.proofs import sitecustomize, warden
from council.backends.proofs.toolchain import Toolchain
from council.base import codex, guardian, resources
from council.base.errors import CouncilError
from council.base.messages import Message
from council.material import secrets
from council.model.proofs import Run, RunEnding

SHOWN_CHARACTERS = 1500
PROFILE = "council_proof"
STARTED = "confined\n"
# A sandbox that shows the file outside it is not one, and the script does not start. $1 is that file.
LAUNCH = (
    'cat "$1" >/dev/null 2>&1 && { echo "It let a file outside it be read" >&2; exit 1; }; '
    'echo confined; unset CODEX_HOME; exec "$2" "$3" 2>&1'
)
# Scripts often set PYTHONPATH=src, which would drop our start-up hook.
START_PYTHON = '#!/bin/sh\nPYTHONPATH={hook}${{PYTHONPATH:+:"$PYTHONPATH"}} exec {program} "$@"\n'


class Cell:
    """The folders of one run. `copy` is for the caller to fill."""

    def __init__(self, folder: Path) -> None:
        self._outside, self._inside = folder, folder / "inside"
        self.copy = self._inside / "repository"
        for name in ("home", "tmp", "python", "bin"):
            (self._inside / name).mkdir(parents=True)
        (folder / "codex").mkdir()

    def run(
        self,
        script: str,
        tools: Toolchain,
        workspace: Sequence[str] = (),
        first: Sequence[str] = (),
        stopped: Callable[[], bool] = lambda: False,
    ) -> Run:
        """`workspace` has the names of the folder that was copied, and `first` the start of the PATH."""
        if sys.platform == "win32":
            raise CouncilError("Scripts need a POSIX shell, so on Windows they run only in WSL.")
        path = (*first, *tools.path)
        self._furnish(script, tools, path)
        output, limits = self._outside / "output", json.dumps(resources.table("sandbox")["limits"])
        command = [sys.executable, "-I", "-S", warden.__file__, limits, str(output), *self._command(tools)]
        env = self._environment((str(self._inside / "bin"), *path), workspace)
        with open(self._outside / "errors", "w+b") as errors:
            with subprocess.Popen(
                command, cwd=self.copy, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors,
                **guardian.OWN_GROUP,
            ) as watcher:  # fmt: skip
                assert watcher.stdout
                while watcher.poll() is None:
                    if stopped():
                        raise CouncilError("The script was stopped.")
                    with suppress(subprocess.TimeoutExpired):
                        watcher.wait(warden.TICK)
                ending, _, code = watcher.stdout.read().decode().strip().partition(" ")
            errors.seek(0)
            complaint = errors.read(4000).decode("utf-8", "replace").strip().rpartition("\n")[2]
        with open(output, "rb") as file:
            text = file.read(resources.table("sandbox")["limits"]["output"]).decode("utf-8", "replace")
        if not (ending and text.startswith(STARTED)):
            cause = secrets.mask(complaint)[0][:200].rstrip(".") or Message("it gave no reason")
            raise CouncilError(Message("Codex's sandbox does not work here ({cause}).", cause=cause))
        return self._ended(ending, code, text.removeprefix(STARTED))

    def _ended(self, ending: str, code: str, text: str) -> Run:
        shown = _shown(text.replace(f"{self.copy}/", "").replace(str(self._inside), ""))
        if ending != "exit":
            return Run(cast(RunEnding, ending), None, shown)
        table = resources.table("sandbox")
        if os.path.lexists(self._inside / "network") or any(words in text for words in table["network_errors"]):
            return Run("network", int(code), shown)
        if int(code) and any(words in text for words in table["refusals"]):
            return Run("refused", int(code), shown)
        return Run("failed" if int(code) else "passed", int(code), shown)

    def _furnish(self, script: str, tools: Toolchain, path: Sequence[str]) -> None:
        (self._inside / "script.sh").write_bytes(script.replace("\r\n", "\n").encode("utf-8", "replace") + b"\n")
        shutil.copyfile(sitecustomize.__file__, self._inside / "python" / "sitecustomize.py")
        for name in ("python", "python3", "pytest"):
            if program := shutil.which(name, path=os.pathsep.join(path)):
                starter = START_PYTHON.format(
                    hook=shlex.quote(str(self._inside / "python")), program=shlex.quote(program)
                )
                (self._inside / "bin" / name).write_bytes(os.fsencode(starter))
                (self._inside / "bin" / name).chmod(0o700)
        for name in tools.in_home:
            link = self._inside / "home" / name
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(os.path.realpath(Path.home() / name))

    def _command(self, tools: Toolchain) -> list[str]:
        program = Path(os.path.realpath(codex.require()))
        # Codex starts itself again inside the sandbox. Only its own package may be read, and never, say, ~/.local.
        package = program.parent.parent if (program.parent.parent / "codex-package.json").exists() else program
        access = {":minimal": "read", **dict.fromkeys(map(str, (package, *tools.readable)), "read")}
        access[str(self._inside)] = "write"
        table = ",".join(f'{json.dumps(path, ensure_ascii=False)}="{mode}"' for path, mode in access.items())
        settings = ["-c", f"permissions.{PROFILE}.filesystem={{{table}}}", "-c", "analytics.enabled=false"]
        shell = "/bin/bash" if os.path.exists("/bin/bash") else "/bin/sh"
        launch = ["/bin/sh", "-c", LAUNCH, "sh", str(self._outside / "errors"), shell, str(self._inside / "script.sh")]
        return [str(program), "sandbox", *settings, "-P", PROFILE, "--", *launch]

    def _environment(self, path: Sequence[str], workspace: Sequence[str]) -> dict[str, str]:
        return {
            "CODEX_HOME": str(self._outside / "codex"),  # Empty, so that no setting of the user's widens the sandbox.
            "PATH": os.pathsep.join(path),
            "HOME": str(self._inside / "home"),
            "TMPDIR": str(self._inside / "tmp"),
            "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
            "NO_COLOR": "1",
            "PYTHONPATH": str(self._inside / "python"),
            "PYTHONUNBUFFERED": "1",
            "COUNCIL_COPY": str(self.copy),
            "COUNCIL_WORKSPACE": os.pathsep.join(workspace),
            "COUNCIL_NETWORK_NOTE": str(self._inside / "network"),
        }


def _shown(text: str) -> str:
    """Masked before it is cut, since a part of a key does not look like one."""
    plain = re.sub(r"\x1b\[[0-9;]{0,20}[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f]", "", text)
    masked = secrets.mask(plain)[0].strip()
    return masked if len(masked) <= SHOWN_CHARACTERS else f"[…]{masked[-SHOWN_CHARACTERS:]}"
