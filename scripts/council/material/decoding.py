"""Turns one file into text, or says why it cannot be material."""

from __future__ import annotations

import codecs
import json
import os
import stat
from pathlib import Path
from typing import BinaryIO

from council.base import files, resources
from council.base.errors import CouncilError, reason
from council.base.messages import Message
from council.model.terms import Reason

MAX_CHARACTERS = 5_000_000
MAX_BYTES = 4 * MAX_CHARACTERS + 4  # No encoding needs more for text within the limit.
WIDE_MARKS = files.WIDE_MARKS
STANDARD_INPUT = Message("Standard input")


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
        raise CouncilError(Message('There is no text encoding "{encoding}".', encoding=encoding), hint) from None
    return "gb18030" if name in ("gbk", "gb2312") else name  # It contains both, and files mix the names up.


def decode(data: bytes, name: str, encoding: str) -> str:
    """Text without a byte-order mark, and with "\\n" line ends. A mark overrules `encoding`."""
    if data.startswith((codecs.BOM_UTF8, *WIDE_MARKS)):
        encoding = json.detect_encoding(data)
    refuse_binary(data, name, encoding)
    try:
        text = data.decode(codec(encoding))
    except UnicodeError:
        raise not_in(encoding, name) from None
    if "\0" in text:
        raise _binary(name)
    # Most bytes are valid in GBK or UTF-16, so the wrong flag would otherwise give nonsense and no error.
    if not codec(encoding).startswith(("utf-8", "iso2022")) and b"\0" not in data:
        as_utf8 = data.decode("utf-8", "ignore")
        if as_utf8 != text and as_utf8.encode() == data:
            hint = Message("Name only the files that are not UTF-8, as in {--encoding} FILE={name}.", name=encoding)
            cause = Message("{name} is UTF-8 text, not {encoding}.", name=name, encoding=encoding.upper())
            raise Unusable("encoding", cause, hint)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def not_in(encoding: str, name: str) -> Unusable:
    hint = Message(
        "Add {--encoding} {value}, with a name such as gbk or cp1252, or save it as UTF-8.", value=_for(name, "NAME")
    )
    cause = Message("{name} is not {encoding} text.", name=name, encoding=encoding.upper().removesuffix("-SIG"))
    return Unusable("encoding", cause, hint)


def _for(name: str, encoding: str) -> str:
    """The value of --encoding that speaks of this file alone."""
    if name == STANDARD_INPUT:
        return encoding
    return f'"{name}={encoding}"' if " " in name else f"{name}={encoding}"


def is_wide(encoding: str) -> bool:
    return codec(encoding).startswith(("utf-16", "utf-32"))


def refuse_binary(start: bytes, name: str, encoding: str) -> None:
    if start.startswith(b"%PDF-"):
        raise Unusable("convert", Message("{name} is a PDF.", name=name), "Save it under a name that ends in .pdf.")
    if b"\0" in start and not is_wide(encoding) and not start.startswith(WIDE_MARKS):
        raise _binary(name)


def refuse_by_name(name: str) -> None:
    if hint := conversion(name):
        suffix = Path(name).suffix[1:].upper()
        cause = Message("{name} is a {suffix} file, which cannot be read.", name=name, suffix=suffix)
        raise Unusable("convert", cause, hint)


def conversion(name: str) -> str:
    """How to make a readable file of one in a format that is known and has no reader."""
    return str(resources.table("files")["convert"].get(Path(name).suffix.lower(), ""))


def _binary(name: str) -> Unusable:
    hint = Message(
        "Give text, a document, or a PNG, JPEG, GIF or WebP image. If it is text in UTF-16, add {--encoding} {value}.",
        value=_for(name, "utf-16"),
    )
    return Unusable("binary", Message("{name} is binary, not text.", name=name), hint)


def open_file(path: Path, name: str) -> BinaryIO:
    """Opens a regular file whose links are resolved already. A pipe or a device is refused, never waited for."""
    flags = getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_NOFOLLOW", 0)
    try:
        if not stat.S_ISREG(os.lstat(path).st_mode):
            cause = Message("{name} is not a regular file.", name=name)
            raise Unusable("special", cause, "Save it to a file, or pipe it in with -.")
        return open(path, "rb", opener=lambda target, usual: os.open(target, usual | flags))
    except OSError as error:
        hint = "Check the path and its permissions."
        cause = Message("Cannot read {name}: {reason}.", name=name, reason=reason(error))
        raise Unusable("unreadable", cause, hint) from None
