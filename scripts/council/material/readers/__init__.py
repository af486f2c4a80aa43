"""Readers turn a file's bytes into the text that a person would see. A new format is one module and one entry here."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import PurePath

from council.base.messages import Message
from council.material.readers.result import Reading, Refusal

MAX_CHARACTERS = 1_200_000  # Below the limit on all text, so that a package past it is refused within a second.
MAX_BYTES = 64 * 2**20
READERS = {
    ".docx": "word",
    ".xlsx": "workbook",
    ".xlsm": "workbook",
    ".pptx": "slides",
    ".odt": "opendocument",
    ".html": "web",
    ".htm": "web",
    ".eml": "mail",
    ".mht": "mail",
    ".mhtml": "mail",
    ".ipynb": "notebook",
    ".pdf": "pdf",
}


def has_reader(name: str) -> bool:
    return PurePath(name).suffix.lower() in READERS


def read(name: str, data: bytes, limit: int = MAX_CHARACTERS) -> Reading:
    """Reads a file for which has_reader holds. `limit` bounds the text, and with it the markup that is parsed."""
    reader = import_module(f"{__name__}.{READERS[PurePath(name).suffix.lower()]}")
    check_size(name, len(data))
    with opening(name):
        reading: Reading = reader.read(data, limit)
    return reading


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise Refusal("oversized", Message("{max_bytes} MiB", max_bytes=MAX_BYTES // 2**20)).naming(name)


@contextmanager
def opening(name: str) -> Iterator[None]:
    """Surrounds work on a file's content, and turns whatever is wrong with it into an error that names the file."""
    collecting = gc.isenabled()
    try:
        if collecting:  # Each collection would walk all the text so far, and find no garbage.
            gc.disable()
        yield
    except Refusal as refusal:
        raise refusal.naming(name) from None
    except RecursionError:
        raise Refusal("damaged", Message("its content is nested too deeply")).naming(name) from None
    except (ValueError, LookupError, ArithmeticError):
        raise Refusal("damaged", Message("it holds a value or a reference that makes no sense")).naming(name) from None
    finally:
        if collecting:
            gc.enable()
