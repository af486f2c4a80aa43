"""`--output`, for every command that has it: what its name implies, and what it may not replace."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from council.base import files
from council.base.errors import CouncilError
from council.engine import sessions
from council.model.plan import UNNAMED, Plan
from council.model.revised import Editable

_NOT_MATERIAL = ("excluded", "ignored", "generated")  # An earlier report in a reviewed folder is one of these.
_ANOTHER = "Give --output another name."


def implied_format(name: str | None, endings: Mapping[str, str]) -> str:
    """The format of the first ending that the file's name has; empty if it has none."""
    return next((form for ending, form in endings.items() if (name or "").lower().endswith(ending)), "")


def write(name: str, text: str | bytes, session: Path | None = None, session_root: str = "", source: str = "-") -> None:
    """Never replaces `source`, which is the command's own input, a session's records, or what a session reviewed."""
    path = Path(os.path.expanduser(name))
    content = text.encode("utf-8", "replace") if isinstance(text, str) else text
    if path.exists() and not path.is_file():
        path.write_bytes(content)  # A device or a pipe cannot be replaced.
        return
    path = Path(os.path.realpath(path))
    in_events = path.parent.name == "events" and sessions.is_session(path.parent.parent)
    if in_events or (path.name == "plan.json" and path.exists() and (path.parent / "session.json").exists()):
        raise CouncilError(f"--output would overwrite a session's record, {path}.", _ANOTHER)
    if not path.exists():
        files.write(path, content, mode=0o666)  # It is the user's own, so it gets their usual permissions.
        return
    if source != "-" and _same(path, source):
        raise CouncilError(f"--output would overwrite the input, {source}.", _ANOTHER)
    for folder in [*filter(None, [session]), *reversed(sessions.every(session_root))]:
        if _reviewed(path, folder):
            raise CouncilError(f"--output would overwrite {name}, which session {folder.name} reviewed.", _ANOTHER)
    from council.editing import write_back

    write_back.replace(path, content)


def _reviewed(path: Path, session: Path) -> bool:
    with suppress(CouncilError):  # A session that cannot be read names no file.
        plan = sessions.read_plan(session)
        if any(_same(path, os.path.join(plan.request.root, name)) for name in _names(plan)):
            return True
        piped = [source.text.strip() for source in plan.material.sources if source.path == UNNAMED]
        if piped:
            from council.material import secrets

            return secrets.mask(files.read_text(path))[0].strip() in piped
    return False


def _names(plan: Plan) -> Iterator[str]:
    yield from plan.request.files
    yield from (source.path for source in (*plan.material.sources, *plan.guidance))
    yield from (one.path for one in plan.material.omissions if one.reason not in _NOT_MATERIAL)
    yield from filter(None, [plan.request.workflow, plan.details_as(Editable).file])


def _same(path: Path, other: str) -> bool:
    try:
        return path.samefile(os.path.expanduser(other))
    except (OSError, ValueError):
        return False
