"""`--output`, for every command that has it: what its name implies, and what it may not replace."""

from __future__ import annotations

import codecs
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from council.base import files, places
from council.base.errors import CouncilError
from council.base.messages import Message
from council.engine import sessions
from council.model.plan import UNNAMED, Plan
from council.model.revised import Editable

_NOT_MATERIAL = ("excluded", "ignored", "generated")  # An earlier report in a reviewed folder is one of these.
_LARGEST = 2**28  # Bytes. Nothing that we write is larger.
_ANOTHER = "Give --output another name."


def implied_format(name: str | None, endings: Mapping[str, str]) -> str:
    """The format of the first ending that the file's name has; empty if it has none."""
    return next((form for ending, form in endings.items() if (name or "").lower().endswith(ending)), "")


def write(name: str, text: str | bytes, session: Path | None = None, session_root: str = "", source: str = "-") -> None:
    """Replaces only an empty file, or one that is still as we wrote it. Even that stays if it has become an input:
    `source`, which is the command's own, or what a session reviewed.
    """
    path = Path(os.path.expanduser(name))
    content = text.encode("utf-8", "replace") if isinstance(text, str) else text
    if path.exists() and not path.is_file():
        path.write_bytes(content)  # A device or a pipe cannot be replaced.
        return
    path = Path(os.path.realpath(path))
    in_events = path.parent.name == "events" and sessions.is_session(path.parent.parent)
    if in_events or (path.name == "plan.json" and path.exists() and (path.parent / "session.json").exists()):
        raise CouncilError(Message("--output would overwrite a session's record, {path}.", path=path), _ANOTHER)
    if not path.exists():
        files.write(path, content, mode=0o666)  # It is the user's own, so it gets their usual permissions.
        _remember(path, content)
        return
    if source != "-" and _same(path, source):
        raise CouncilError(Message("--output would overwrite the input, {source}.", source=source), _ANOTHER)
    for folder in [*filter(None, [session]), *reversed(sessions.every(session_root))]:
        if _reviewed(path, folder):
            raise CouncilError(
                Message(
                    "--output would overwrite {name}, which session {other_name} reviewed.",
                    name=name,
                    other_name=folder.name,
                ),
                _ANOTHER,
            )
    if not _is_replaceable(path, content):
        cause = Message(
            "--output would overwrite {name}, which Codex Council did not write, or which was edited since.", name=name
        )
        raise CouncilError(cause, "Give --output another name, or delete that file first.")
    from council.editing import write_back

    write_back.replace(path, content)
    _remember(path, content)


def _is_replaceable(path: Path, content: bytes) -> bool:
    with open(path, "rb") as file:
        present = file.read(max(len(content), _LARGEST) + 1)
    if present == content or not present.removeprefix(codecs.BOM_UTF8).strip():
        return len(present) == path.stat().st_size
    with suppress(OSError):
        return _receipt(path).read_bytes() == _digest(present).encode()
    return False


def _remember(path: Path, content: bytes) -> None:
    with suppress(OSError):  # A thread's sandbox cannot write our state. The file then counts as the user's.
        files.write(_receipt(path), _digest(content), durable=False)


def _receipt(path: Path) -> Path:
    """Holds the digest of what we last wrote there."""
    return places.state_root() / "outputs" / _digest(os.fsencode(os.path.normcase(path)))


def _digest(content: bytes) -> str:
    import hashlib

    return hashlib.sha256(content).hexdigest()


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
