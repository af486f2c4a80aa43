"""Where state lives. It is outside the plugin's own folder, which Codex deletes at every upgrade."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from council.base.errors import CouncilError, reason
from council.base.messages import Message


def codex_home() -> Path:
    return _chosen("", "CODEX_HOME") or Path.home() / ".codex"


def state_root(flag: str = "") -> Path:
    return _chosen(flag, "CODEX_COUNCIL_STATE_ROOT") or codex_home() / "codex-council"


def config_root(flag: str = "") -> Path:
    """The folder of the profile, the alters and the routing."""
    return _chosen(flag, "CODEX_COUNCIL_HOME") or state_root()


def session_root(flag: str = "") -> Path:
    return _chosen(flag, "CODEX_COUNCIL_SESSION_ROOT") or state_root() / "sessions"


def _chosen(flag: str, variable: str) -> Path | None:
    value = flag or os.environ.get(variable)
    return Path(os.path.abspath(os.path.expanduser(value))) if value else None


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Explains a failure to write our state, which in a Codex thread is nearly always its sandbox."""
    try:
        yield
    except OSError as error:
        if os.environ.get("CODEX_THREAD_ID"):
            hint = (
                'The sandbox stops this. Run the same command again with sandbox_permissions "require_escalated", '
                "and ask the user to approve writing to that folder."
            )
        else:
            hint = "Check its permissions and the free space, or name another folder in CODEX_COUNCIL_STATE_ROOT."
        raise CouncilError(
            Message("Cannot write to {folder}: {reason}.", folder=folder, reason=reason(error)), hint
        ) from None
