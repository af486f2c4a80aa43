"""Codex's agent files. Ours begin with a digest of the rest, so that a file which anyone has changed is left alone."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Literal

from council.base import files, places
from council.base.errors import CouncilError
from council.base.messages import Message

State = Literal["absent", "current", "outdated", "edited", "yours"]  # The last two are not ours to change.
MARK = "# Written by `codex-council team install`, which leaves an edited file alone. v1 sha256:"


def folder(project: str | None = None) -> Path:
    if project is None:
        return places.codex_home() / "agents"
    path = Path(project).expanduser().resolve()
    if not project or not path.is_dir():
        cause = Message('The project "{project}" is not a folder.', project=project)
        raise CouncilError(cause, "Give --project an existing folder, such as .")
    return path / ".codex" / "agents"


def render(fields: dict[str, str]) -> str:
    """Empty fields are left out, so that Codex takes them from the parent."""
    body = "".join(f"{key} = {_string(value)}\n" for key, value in fields.items() if value)
    return f"{MARK}{_digest(body)}\n{body}"


def _string(value: str) -> str:
    """JSON's escapes are also TOML's. Several lines stay several, for whoever edits the file."""
    lines = [json.dumps(line, ensure_ascii=False)[1:-1] for line in value.split("\n")]
    return f'"{lines[0]}"' if len(lines) == 1 else '"""\n' + "\n".join(lines) + '"""'


def _digest(body: str) -> str:
    import hashlib

    return hashlib.sha256(body.encode()).hexdigest()


def state(path: Path, wanted: str) -> State:
    if path.is_symlink():
        return "yours"
    if not path.exists():
        return "absent"
    text = _text(path)
    first, _, body = text.partition("\n")
    if first != MARK + _digest(body):
        return "edited" if MARK in text else "yours"
    return "current" if text == wanted else "outdated"


def namesake(path: Path) -> Path | None:
    """Another file that declares this agent. Codex goes by the `name` inside a file, and would load only one."""
    declaration = rf"""(?m)^[ \t]*["']?name["']?[ \t]*=[ \t]*["']{re.escape(path.stem)}["']"""
    others = [other for other in sorted(path.parent.rglob("*.toml")) if other != path]
    return next((other for other in others if re.search(declaration, _text(other))), None)


def _text(path: Path) -> str:
    try:
        return files.read_text(path) if path.is_file() else ""
    except CouncilError:
        return ""  # What we cannot read, we did not write.
