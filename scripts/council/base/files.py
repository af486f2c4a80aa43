"""The one reader, the one atomic write and the one lock."""

from __future__ import annotations

import codecs
import json
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from council.base import jsondata
from council.base.errors import FAILED, CouncilError, reason
from council.base.messages import Message

WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def read_text(path: Path, limit: int = jsondata.MAX_BYTES) -> str:
    """A file in UTF-8, or in what its byte-order mark names, with "\\n" line ends."""
    try:
        with open(path, "rb") as file:
            return to_text(file.read(limit + 1), str(path), limit)
    except OSError as error:
        raise CouncilError(
            Message("Cannot read {path}: {reason}.", path=path, reason=reason(error)), "Check the path."
        ) from None


def to_text(data: bytes, source: str, limit: int = jsondata.MAX_BYTES) -> str:
    if len(data) > limit:
        raise CouncilError(
            Message("{source} is larger than {limit:,} bytes.", source=source, limit=limit), "Give a smaller one."
        )
    # Windows PowerShell's `>` writes UTF-16.
    encoding = json.detect_encoding(data) if data.startswith(WIDE_MARKS) else "utf-8"
    try:
        return data.decode(encoding).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError:
        raise CouncilError(Message("{source} is not UTF-8 text.", source=source), "Save it as UTF-8.") from None


def read_json(path: Path, limit: int = jsondata.MAX_BYTES) -> Any:
    return jsondata.parse(read_text(path, limit), str(path))


def make_folder(path: Path) -> None:
    """Creates a private folder, and its missing parents just as privately."""
    if not path.is_dir():
        if not path.parent.exists():
            make_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)


def spare(path: Path) -> Path:
    """A hidden name beside a file, for as long as it is being written."""
    return path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")


def is_spare(name: str) -> bool:
    """Whether a kill left this file behind. It may be a copy of one that is secret, ignored or excluded."""
    return name.endswith(".tmp") and bool(re.fullmatch(r"(?s)\..+\.[0-9a-f]{8}\.tmp", name))


def write(
    path: Path, content: str | bytes, durable: bool = True, mode: int = 0o600, like: os.stat_result | None = None
) -> None:
    """Replaces a file whole or not at all. `durable` waits for the disk, which a rebuildable file need not.

    `like` is a file whose owner and mode it takes.
    """
    make_folder(path.parent)
    draft = spare(path)
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content.encode("utf-8", "replace") if isinstance(content, str) else content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if like:
            take_after(draft, like)
        os.replace(draft, path)
    except BaseException as error:
        with suppress(OSError):
            draft.unlink()
        if isinstance(error, OSError):
            error.filename = str(path)
        raise


def take_after(path: Path, like: os.stat_result) -> None:
    """Gives a file another's mode, and its group and owner as far as this user may."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(path, -1, like.st_gid)
            os.chown(path, like.st_uid, -1)
    path.chmod(like.st_mode & 0o7777)


def write_json(path: Path, value: object, durable: bool = True) -> None:
    write(path, jsondata.dumps(value) + "\n", durable)


class Busy(CouncilError):
    """Another process holds a lock."""


@contextmanager
def lock(path: Path, wait: float = 30.0) -> Iterator[None]:
    """Holds a lock that the system releases when its process dies, however it dies. It is not re-entrant."""
    make_folder(path.parent)
    handle = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        deadline = time.monotonic() + wait
        while not _try_lock(handle):
            if time.monotonic() >= deadline:
                raise Busy(
                    Message("Another process is working on {parent}.", parent=path.parent),
                    "Wait for it to finish.",
                    FAILED,
                )
            time.sleep(0.01)
        yield
    finally:
        os.close(handle)


def is_locked(path: Path) -> bool:
    """Whether a living process holds the lock. Writes nothing."""
    try:
        handle = os.open(path, os.O_RDONLY)
    except OSError:
        return False
    try:
        return not _try_lock(handle)
    finally:
        os.close(handle)


def _try_lock(handle: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
