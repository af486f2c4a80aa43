"""The one reader of Codex's thread logs. Their format is internal, so nothing in a line is taken for granted."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from council.base import places
from council.base.jsondata import Json
from council.base.records import NamedTuple
from council.model.events import Usage

FOLDERS = ("sessions", "archived_sessions")
LONGEST_LINE = 2 * 1024 * 1024  # A longer one holds an image or a tool's output, and is passed over in pieces.
DAMAGED = "damaged"
ALWAYS_READ = frozenset(("session_meta", "turn_context", "token_count"))
WRAPPERS = ("event_msg", "response_item")  # Their payload has the type that matters.
# How Codex begins a line. It tells the kind without parsing, which most lines are then spared.
OPENING = rb'\{"timestamp": ?"[^"]*", ?(?:"ordinal": ?\d+, ?)?"type": ?"(\w+)", ?"payload": ?\{(?:"type": ?"(\w+)")?'


class Log(NamedTuple):
    """A thread's log, and what its first lines say of the thread."""

    path: Path
    id: str
    size: int
    modified: float
    started: str = ""
    parent: str = ""  # The thread that spawned it.
    task_name: str = ""  # Empty under the older subagent tools.
    role: str = ""  # The agent file that it was spawned with.
    forked_from: str = ""
    own_from: int = 0  # The first line number that is not its parent's, where Codex says so.
    provider: str = ""  # Codex refuses to change it on a resume.


class Entry(NamedTuple):
    """A line, with the model that was current at it."""

    kind: str
    payload: Json
    at: str
    model: str
    effort: str
    usage: Usage | None = None  # Of one request to the model.


def paths() -> Iterator[Path]:
    """Every log, and any that Codex has compressed."""
    for folder in FOLDERS:
        for parent, _, names in os.walk(places.codex_home() / folder):
            yield from (Path(parent, name) for name in names if name.startswith("rollout-") and ".jsonl" in name)


def index(since: float = 0) -> dict[str, Log]:
    """By thread, oldest first, the logs written since that time. Of a log and its archived copy, the longer counts."""
    found = []
    for path in paths():
        with suppress(OSError):  # Codex moves a log as it archives it.
            if path.suffix == ".jsonl" and path.is_file() and path.stat().st_mtime >= since:
                found.append(_identify(path))
    longest = {log.id: log for log in sorted(found, key=lambda log: log.size)}
    return {log.id: log for log in sorted(longest.values(), key=lambda log: (log.started, log.id))}


def find(thread_id: str) -> Log | None:
    named = [_identify(path) for path in paths() if path.name.endswith(f"-{thread_id}.jsonl") and path.is_file()]
    own = [log for log in named if log.id == thread_id]
    return max(own, key=lambda log: log.size) if own else index().get(thread_id)


def _identify(path: Path) -> Log:
    opening: list[Json] = []
    for kind, line in _lines(path, ALWAYS_READ):
        if kind not in ("session_meta", DAMAGED) or len(opening) == 2:
            break
        if kind == "session_meta":
            opening.append(line["payload"])
    meta, copied = [*opening, {}, {}][:2]  # A fork that replays its parent repeats the parent's first line too.
    spawn = part(part(part(meta, "source"), "subagent"), "thread_spawn")
    known = {**spawn, **{key: value for key, value in meta.items() if value}}
    thread_id, stat = word(known, "id") or path.stem[-36:], path.stat()
    return Log(
        path=path,
        id=thread_id,
        size=stat.st_size,
        modified=stat.st_mtime,
        started=word(known, "timestamp"),
        parent=word(known, "parent_thread_id"),
        task_name=word(known, "agent_path").rpartition("/")[2],
        role=word(known, "agent_role"),
        forked_from=word(known, "forked_from_id") or ("" if word(copied, "id") == thread_id else word(copied, "id")),
        own_from=_count(known, "subagent_history_start_ordinal") or _count(known, "forked_from_ordinal_exclusive"),
        provider=word(known, "model_provider"),
    )


def read(log: Log, kinds: Collection[str] = (), known: Mapping[str, Log] | None = None) -> Iterator[Entry]:
    """The thread's own requests and settings, its damaged lines, and its lines of these kinds.

    A caller that reads many logs passes its index as `known`, which spares a search for each fork's parent.
    """
    replays = log.forked_from not in ("", log.id) and not log.own_from
    parent = (find if known is None else known.get)(log.forked_from) if replays else None
    replayed = _totals(parent) if parent else set()
    model = effort = ""
    previous = None
    for kind, line in _lines(log.path, ALWAYS_READ.union(kinds)):
        payload, usage = part(line, "payload"), None
        if kind == "turn_context":
            model, effort = word(payload, "model") or model, word(payload, "effort")
        if "ordinal" in line and _count(line, "ordinal") < log.own_from:
            continue
        if kind == "token_count":
            total, usage = _counts(payload, "total_token_usage"), _counts(payload, "last_token_usage")
            if total and (total == previous or total in replayed):  # Codex repeats a count when only limits change.
                previous = total
                continue
            if total and not usage:
                usage = Usage(*(max(0, now - before) for now, before in zip(total, previous or Usage())))
            if not usage and _has_odd_counts(payload):
                kind = DAMAGED
            if usage:
                previous, replayed = total or previous, set()
        yield Entry(kind, payload, word(line, "timestamp"), model, effort, usage)


@lru_cache(maxsize=1)  # Planning asks several times, and a log that has grown is another key.
def current(log: Log) -> tuple[str, str]:
    """The model and the effort of the thread's last turn; empty where the log does not say."""
    route = ("", "")
    for entry in read(log):
        route = (entry.model, entry.effort)
    return route


@lru_cache(maxsize=2)
def _totals(parent: Log) -> set[Usage | None]:
    """An older fork begins with its parent's counts under new times, and only the parent's log tells them apart."""
    return {_counts(part(line, "payload"), "total_token_usage") for _, line in _lines(parent.path, {"token_count"})}


def _lines(path: Path, kinds: Collection[str]) -> Iterator[tuple[str, Json]]:
    opening = re.compile(OPENING).match
    wanted, wrappers = {kind.encode() for kind in kinds}, {kind.encode() for kind in WRAPPERS}
    try:
        with open(path, "rb", buffering=256 * 1024) as file:
            while raw := file.readline(LONGEST_LINE):
                end = raw
                while len(end) == LONGEST_LINE and not end.endswith(b"\n"):
                    end = file.readline(LONGEST_LINE)
                if found := opening(raw):
                    named = found[2] if found[1] in wrappers else found[1]
                    if named and named not in wanted and (end is not raw or raw.endswith((b"}\n", b"}\r\n"))):
                        continue
                if not raw.isspace():
                    kind, line = _parsed(raw)
                    if kind in kinds or kind == DAMAGED:
                        yield kind, line
    except OSError:
        yield DAMAGED, {}


def _parsed(raw: bytes) -> tuple[str, Json]:
    try:
        line = json.loads(raw)  # jsondata.parse takes several times as long, and `usage` reads a great many lines.
    except (ValueError, RecursionError):
        return DAMAGED, {}
    if not isinstance(line, dict) or not isinstance(line.get("payload"), dict):
        return DAMAGED, {}
    return word(line["payload"] if line.get("type") in WRAPPERS else line, "type"), line


def _counts(payload: Json, name: str) -> Usage | None:
    counts = part(part(payload, "info"), name)
    usage = Usage(*[_count(counts, field) for field in Usage._fields])
    return usage if usage.total else None


def _has_odd_counts(payload: Json) -> bool:
    """No counts, or zeros, are what a provider that reports nothing leaves. Anything else here was unreadable."""
    last = part(part(payload, "info"), "last_token_usage")
    return bool(payload.get("info")) and (not last or any(last.get(field) for field in Usage._fields))


def _count(holder: Json, key: str) -> int:
    value = holder.get(key)
    return value if type(value) is int and 0 < value < 10**15 else 0


def part(holder: Json, key: str) -> Json:
    value = holder.get(key)
    return value if isinstance(value, dict) else {}


def word(holder: Json, key: str) -> str:
    value = holder.get(key)
    return value if isinstance(value, str) else ""


def arrival(thread_id: str, message: str, sent_at: str) -> str:
    log = find(thread_id)
    for entry in read(log, {"message"}) if log else ():
        content = entry.payload.get("content")
        is_new = entry.at >= sent_at.removesuffix("Z")  # An earlier run's notice has the same words.
        if is_new and entry.payload.get("role") == "user" and isinstance(content, list):
            texts = [part.get("text") for part in content if isinstance(part, dict)]
            if message in texts:
                return entry.at
    return ""
