"""The one kind of error that users see. Library code raises it, and each door prints it."""

from __future__ import annotations

from collections.abc import Iterable

from council.base.messages import Message, fixed, joined

FAILED = 1
BAD_INPUT = 2
GATE = 3
INTERRUPTED = 130


class CouncilError(Exception):
    """A cause, and the next step that the user can take."""

    def __init__(self, cause: str, hint: str = "", exit_code: int = BAD_INPUT, code: str = "") -> None:
        self.cause: str = fixed(cause)
        self.hint: str = fixed(hint)
        super().__init__(joined(" ", (self.cause, self.hint)))
        self.exit_code = exit_code
        self.code = code  # For a script that must tell this error from the others.


def suggest(name: str, known: Iterable[str]) -> str:
    """The hint for a name that is not among the known ones."""
    import difflib

    names = list(known)
    if near := difflib.get_close_matches(name[:100].lower(), names, n=1):
        return Message('Did you mean "{near}"?', near=near[0])
    return Message("Choose from: {names}.", names=", ".join(names)) if names else ""


def unknown(what: str, name: str, known: Iterable[str]) -> CouncilError:
    return CouncilError(Message('There is no {what} "{name}".', what=what, name=name), suggest(name, known))


def reason(error: OSError) -> str:
    """In the system's words."""
    return fixed(error.strerror or str(error))


def from_os(error: OSError) -> CouncilError:
    """What the system refused, for a failure that no caller explained better."""
    cause = joined(": ", (str(error.filename or ""), Message("{reason}.", reason=reason(error))))
    return CouncilError(cause, "Check the path, its permissions and the free space.")


def unexpected(error: Exception) -> CouncilError:
    """A fault of our own, with enough to find it by."""
    import traceback
    from pathlib import Path

    frame = traceback.extract_tb(error.__traceback__)[-1]
    cause = Message(
        "Codex Council met a fault of its own at {name}:{lineno}: {error!r:.200}.",
        name=Path(frame.filename).name,
        lineno=frame.lineno,
        error=error,
    )
    return CouncilError(cause, "Stored answers are safe. Please report it.", FAILED)
