"""The one way to change a user's file. It stays the same file: its mode, owner, attributes and hard links are kept."""

from __future__ import annotations

import codecs
import os
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from council.base import files
from council.base.errors import CouncilError
from council.base.messages import Message
from council.editing import text
from council.editing.text import Text
from council.material import secrets
from council.material.readers import embedded

# Under these names the mark is decoded as a character, so it is saved again, and in the same byte order.
_MARKS = {
    "utf-32-le": codecs.BOM_UTF32_LE,
    "utf-32-be": codecs.BOM_UTF32_BE,
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
    "utf-8": codecs.BOM_UTF8,
}


def changed(saved: str, change: Callable[[Text], Text]) -> str:
    """A file's text once `change` has edited it as seats see it, with its secrets masked and its base64 marked."""
    blocks = list(embedded.blocks(saved))
    marked = embedded.without_base64(saved).text if blocks else saved
    after = change(text.of(marked, secrets.spans(text.of(marked).shown))).saved
    for marker in dict.fromkeys(block.marker for block in blocks):
        originals, pieces = [saved[one.start : one.end] for one in blocks if one.marker == marker], after.split(marker)
        if len(pieces) != len(originals) + 1:
            raise CouncilError("An edit drops or repeats an embedded picture or other data.", "Leave it as it is.")
        after = "".join(piece + original for piece, original in zip(pieces, (*originals, "")))
    if after.count(secrets.MASK) > saved.count(secrets.MASK):
        cause = Message("An edit would write {mask} where a value belongs.", mask=secrets.MASK)
        raise CouncilError(cause, "Leave such values as they are.")
    return after


def edited(content: bytes, encoding: str, change: Callable[[Text], Text]) -> bytes:
    """The same for a file's bytes. No other byte differs, or this raises."""
    name = codecs.lookup(encoding).name
    unmarked = {"utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}.get(name, name)
    exact = next((known for known, mark in _MARKS.items() if content.startswith(mark)), unmarked)
    try:
        saved = content.decode(exact)
        if saved.encode(exact) == content:
            return changed(saved, change).encode(exact)
    except UnicodeError:
        pass
    cause = Message("The edited text cannot be saved exactly as {exact}.", exact=exact.upper())
    raise CouncilError(cause, "Save the file as UTF-8.")


def replace(path: Path, content: bytes, original: Path | None = None) -> None:
    """Gives a file new content. Whenever this is killed, `path` holds the old content or the new.

    Only a rename is atomic, and only a write in place keeps what belongs to the file. So a finished stand-in takes
    the name while the file itself is rewritten under a spare one. `original` is a hard link to a file that has
    lost this name and is to have it again.
    """
    path = Path(os.path.realpath(path))
    original = original or path
    status = original.stat()
    mode = stat.S_IMODE(status.st_mode)
    spare = files.spare(path)
    try:
        os.link(original, spare)
    except OSError:
        if original == path and status.st_nlink > 1:
            raise
        # Some file systems have no hard links. There the stand-in stays.
        files.write(path, content, like=status)
        return
    try:
        before = spare.read_bytes()
        files.write(path, content, like=status)
        try:
            _overwrite(spare, content, mode)
        except BaseException:
            _overwrite(spare, before, mode)
            os.replace(spare, path)
            raise
        os.replace(spare, path)
    finally:
        with suppress(OSError):
            spare.unlink()


def _overwrite(path: Path, content: bytes, mode: int) -> None:
    if path.read_bytes() == content:
        return
    try:
        if not os.access(path, os.W_OK):
            path.chmod(mode | stat.S_IWUSR)
        with open(path, "r+b") as file:
            file.write(content)
            file.truncate()
            os.fsync(file.fileno())
    finally:
        if stat.S_IMODE(path.stat().st_mode) != mode:  # A write also clears the set-id bits.
            path.chmod(mode)
