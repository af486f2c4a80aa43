"""Turns one file into text, or says why it cannot be material."""

from __future__ import annotations

import codecs
import os
import stat
from pathlib import Path
from typing import BinaryIO

from council.base import resources
from council.base.errors import CouncilError
from council.base.messages import Message
from council.model.terms import Reason

MAX_CHARACTERS = 5_000_000
MAX_BYTES = 4 * MAX_CHARACTERS + 4  # No encoding needs more for text within the limit.
WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class Unusable(CouncilError):
    """An error for a file that the user named, and an omission for one that a folder or a diff brought."""

    def __init__(self, reason: Reason, cause: str, hint: str) -> None:
        super().__init__(cause, hint)
        self.reason = reason


def codec(encoding: str) -> str:
    """Python's name for an encoding."""
    try:
        "a".encode(encoding)
        name = codecs.lookup(encoding).name
    except (LookupError, ValueError):
        hint = Message("Give {--encoding} a name such as utf-8, gbk, big5 or utf-16.")
        raise CouncilError(f'There is no text encoding "{encoding}".', hint) from None
    return "gb18030" if name in ("gbk", "gb2312") else name  # It contains both, and files mix the names up.


def decode(data: bytes, name: str, encoding: str) -> str:
    """Text without a byte-order mark, and with "\\n" line ends."""
    if len(data) > MAX_BYTES:
        raise CouncilError(f"{name} is over the limit of {MAX_CHARACTERS:,} characters.", "Give a part of it.")
    refuse_binary(data, name, encoding)
    try:
        text = data.decode(codec(encoding))
    except UnicodeError:
        hint = Message("Name its encoding with {--encoding}, such as gbk, utf-16 or cp1252, or save it as UTF-8.")
        raise Unusable("encoding", f"{name} is not {encoding.upper()} text.", hint) from None
    if "\0" in text:
        raise _binary(name)
    # Most bytes are valid in GBK or UTF-16, so the wrong flag would otherwise give nonsense and no error.
    if not codec(encoding).startswith(("utf-8", "iso2022")) and b"\0" not in data:
        as_utf8 = data.decode("utf-8", "ignore")
        if as_utf8 != text and as_utf8.encode() == data:
            raise Unusable(
                "encoding", f"{name} is UTF-8 text, not {encoding.upper()}.", Message("Leave out {--encoding}.")
            )
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def is_wide(encoding: str) -> bool:
    return codec(encoding).startswith(("utf-16", "utf-32"))


def refuse_binary(start: bytes, name: str, encoding: str) -> None:
    if start.startswith(b"%PDF-"):
        raise needs_converting(name, ".pdf")
    if not is_wide(encoding):
        if start.startswith(WIDE_MARKS):
            raise Unusable(
                "encoding", f"{name} is UTF-16 text.", Message("Add {--encoding} utf-16, or save it as UTF-8.")
            )
        if b"\0" in start:
            raise _binary(name)


def needs_converting(name: str, suffix: str) -> Unusable:
    cause = f"{name} is a {suffix[1:].upper()} file, which cannot be read as text."
    return Unusable("convert", cause, resources.table("files")["convert"][suffix])


def _binary(name: str) -> Unusable:
    hint = Message("Give text, a .docx or an image. For text in UTF-16, add {--encoding} utf-16.")
    return Unusable("binary", f"{name} is binary, not text.", hint)


def open_file(path: Path, name: str) -> BinaryIO:
    """Opens a regular file whose links are resolved already. A pipe or a device is refused, never waited for."""
    flags = getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_NOFOLLOW", 0)
    try:
        if not stat.S_ISREG(os.lstat(path).st_mode):
            raise Unusable("special", f"{name} is not a regular file.", "Save it to a file, or pipe it in with -.")
        return open(path, "rb", opener=lambda target, usual: os.open(target, usual | flags))
    except OSError as error:
        hint = "Check the path and its permissions."
        raise Unusable("unreadable", f"Cannot read {name}: {error.strerror}.", hint) from None
