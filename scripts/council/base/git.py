"""The one way to run git. A repository's settings can name programs, and none of them is run."""

import os
import sys
from pathlib import Path
from typing import Union

from council.base.errors import CouncilError
from council.base.messages import Message
from council.base.records import NamedTuple

DEADLINE_SECONDS = 60
MAX_BYTES = 64 * 2**20
_SETTINGS = (
    "core.abbrev=7",
    "core.fsmonitor=",
    f"core.hooksPath={os.devnull}",
    "core.quotePath=true",
    "diff.autoRefreshIndex=false",
    "diff.suppressBlankEmpty=false",
    "gc.auto=0",
    "log.showSignature=false",
    "maintenance.auto=false",
    "submodule.recurse=false",
)
_DIFF_FLAGS = ("--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=dirty", "--submodule=short")
_COMMAND_FLAGS = {
    **dict.fromkeys(("diff", "diff-files", "diff-index", "diff-tree", "log", "show"), _DIFF_FLAGS),
    "status": ("--ignore-submodules=dirty",),
}
_NEVER_FILTER = ("cat-file", "config", "diff-tree", "merge-base", "rev-parse")
# Other GIT_ variables choose another repository, a program or a format.
_INHERITED = ("GIT_CONFIG_", "GIT_CEILING_DIRECTORIES", "GIT_EXEC_PATH")
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "",  # Stops a partial clone's fetch in versions that lack GIT_NO_LAZY_FETCH.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}


class Outcome(NamedTuple):
    code: int
    output: bytes  # Longer than the limit if git was stopped there.
    error: str

    @property
    def text(self) -> str:
        return os.fsdecode(self.output).removesuffix("\n")


def run(folder: Union[Path, str], *args: str, stdin: bytes = b"") -> bytes:
    """The whole output of a command that has to succeed."""
    outcome = attempt(folder, *args, stdin=stdin)
    if len(outcome.output) > MAX_BYTES:
        raise CouncilError(
            Message("git {args} printed more than {max_bytes:,} bytes.", args=args[0], max_bytes=MAX_BYTES),
            "Work on a smaller change.",
        )
    if outcome.code:
        raise failure(args[0], outcome)
    return outcome.output


def failure(command: str, outcome: Outcome) -> CouncilError:
    return CouncilError(
        Message("git {command} failed: {detail}.", command=command, detail=outcome.error.rstrip(".")),
        "Check the repository with `git status`.",
    )


def attempt(folder: Union[Path, str], command: str, *args: str, stdin: bytes = b"", limit: int = MAX_BYTES) -> Outcome:
    """Runs `git COMMAND ARGS` in a folder, and stops it once it has printed more than `limit` bytes."""
    import subprocess
    import tempfile
    import threading

    line = [_program(folder), "--no-pager", "-C", str(folder)]
    for setting in (*_SETTINGS, *([] if command in _NEVER_FILTER else _filters_off(folder))):
        line += ["-c", setting]
    line += [command, *_COMMAND_FLAGS.get(command, ()), *args]
    env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_") or key.startswith(_INHERITED)}

    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
        given.write(stdin)
        given.seek(0)
        with subprocess.Popen(line, stdin=given, stdout=subprocess.PIPE, stderr=errors, env=env | _ENVIRONMENT) as git:
            assert git.stdout
            deadline = threading.Timer(DEADLINE_SECONDS, git.kill)
            deadline.start()
            try:
                output = git.stdout.read(limit + 1)
                if len(output) <= limit:
                    git.wait()
                is_late = deadline.finished.is_set() or not deadline.is_alive()
            finally:
                deadline.cancel()
                git.kill()
        errors.seek(0)
        error = " ".join(errors.read(1000).decode("utf-8", "replace").split())
    if is_late:
        raise CouncilError(
            Message(
                "git {command} took more than {deadline_seconds} s.", command=command, deadline_seconds=DEADLINE_SECONDS
            ),
            "Check that `git status` works.",
        )
    return Outcome(git.returncode, output, error.removeprefix("fatal: "))


def _program(folder: Union[Path, str]) -> str:
    """Git from the PATH, but never a copy that the workspace supplies."""
    workspace = Path(os.path.realpath(folder))
    for entry in filter(os.path.isabs, os.get_exec_path()):
        program = Path(entry, "git.exe" if sys.platform == "win32" else "git")
        if os.path.isfile(program) and os.access(program, os.X_OK):
            is_supplied = workspace.name and Path(os.path.realpath(entry)).is_relative_to(workspace)
            if not is_supplied:
                return str(program)
    raise CouncilError("Git is not installed, or not on the PATH.", "Install it, or give the material as files.")


def _filters_off(folder: Union[Path, str]) -> list[str]:
    """Git has no switch for content filters, so each one that is configured is emptied by name."""
    listed = attempt(folder, "config", "-z", "--name-only", "--get-regexp", r"^filter\.")
    if listed.code not in (0, 1):
        raise failure("config", listed)
    filters = sorted({key.rpartition(".")[0] for key in listed.text.split("\0") if key})
    if any("=" in name for name in filters):
        raise CouncilError('A git filter with "=" in its name cannot be switched off.', "Rename it in .git/config.")
    return [f"{name}.{key}" for name in filters for key in ("clean=", "smudge=", "process=", "required=false")]
