"""Finds the Codex CLI and starts it. Importing this module is cheap."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Optional, Union

from council.base import resources
from council.base.errors import CouncilError
from council.base.messages import Message
from council.base.records import NamedTuple

SEAT_VARIABLE = "CODEX_COUNCIL_SEAT"
DEMO = Message("To see a verdict without it, run `{command}`.", command=resources.command("demo"))
QUERY_SECONDS = 30


class Output(NamedTuple):
    ok: bool
    stdout: str
    stderr: str


def find() -> Optional[str]:
    if chosen := os.environ.get("CODEX_COUNCIL_CODEX"):
        candidates = [os.path.expanduser(chosen)]
    else:
        # On Windows, the `codex` that npm installs is a script for another shell.
        names = ("codex.exe", "codex.cmd", "codex.bat") if sys.platform == "win32" else ("codex", "codex.cmd")
        candidates = [os.path.join(folder, name) for folder in os.get_exec_path() if folder for name in names]
    for path in candidates:
        if os.path.isfile(path) and os.access(path, os.X_OK):
            return _native(Path(path)) or os.path.abspath(path)
    return None


def _native(wrapper: Path) -> Optional[str]:
    """The program behind npm's wrapper. It starts sooner, and no shell reads its arguments."""
    wrapper = wrapper.resolve()
    if wrapper.name == "codex.js":
        package = wrapper.parent.parent
    elif wrapper.suffix.lower() == ".cmd":
        modules = wrapper.parent.parent if wrapper.parent.name == ".bin" else wrapper.parent / "node_modules"
        package = (modules / "@openai" / "codex").resolve()
    else:
        return None
    program = "codex.exe" if sys.platform == "win32" else "codex"
    for scope in (package / "node_modules" / "@openai", package.parent):
        if found := list(scope.glob(f"codex-{sys.platform}-*/vendor/*/bin/{program}")):
            return str(found[0]) if len(found) == 1 else None  # Among several processors, the wrapper chooses.
    return None


def require() -> str:
    if path := find():
        return path
    if chosen := os.environ.get("CODEX_COUNCIL_CODEX"):
        cause: str = Message("The Codex CLI was not found at {chosen}, which CODEX_COUNCIL_CODEX names.", chosen=chosen)
    else:
        cause = "The Codex CLI was not found on the PATH."
    raise CouncilError(
        cause, Message("Install it with `npm install -g @openai/codex`, then run `codex login`. {demo}", demo=DEMO)
    )


def refuse_nesting() -> None:
    if os.environ.get(SEAT_VARIABLE):
        raise CouncilError("A seat cannot start a council of its own.", "Answer the question that you were given.")


def command(path: str, args: Sequence[str]) -> Union[str, list[str]]:
    """What to hand to `subprocess`."""
    if sys.platform == "win32" and path.lower().endswith((".cmd", ".bat")):
        return batch_line([path, *args])
    return [path, *args]


def batch_line(words: Sequence[str]) -> str:
    """Quotes every word, since cmd.exe acts on a bare & or ^. Words with quotes of their own have those escaped."""
    return " ".join('"' + word.replace('"', '\\"') + '"' for word in words)


def query(path: str, *args: str, folder: Optional[Path] = None) -> Output:
    """Runs a short command that calls no model. Without a folder, no project's configuration applies."""
    import subprocess

    try:
        done = subprocess.run(
            command(path, args),
            cwd=folder or Path(path).anchor,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=QUERY_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return Output(False, "", f"Error: `codex {args[0]}` gave no answer in {QUERY_SECONDS} seconds")
    except OSError as error:
        return Output(False, "", f"Error: {error}")
    return Output(done.returncode == 0, done.stdout, done.stderr)


def version() -> Optional[str]:
    """Such as "0.177.4". None without a working Codex."""
    path = find()
    output = query(path, "--version") if path else None
    return output.stdout.split()[-1] if output and output.ok and output.stdout.strip() else None


def signed_in() -> Optional[bool]:
    """None where there is no working Codex to tell."""
    path = find()
    if not path:
        return None
    if os.environ.get("CODEX_API_KEY"):
        return True
    status = query(path, "login", "status")
    return status.ok or (False if "Not logged in" in status.stderr + status.stdout else None)
