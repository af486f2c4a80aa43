"""Readers turn a file that is not plain text into its words. A new kind of file is one module and one entry here."""

from importlib import import_module
from pathlib import PurePath
from typing import BinaryIO

READERS = {".docx": "word"}


def has_reader(name: str) -> bool:
    return PurePath(name).suffix.lower() in READERS


def read(name: str, file: BinaryIO) -> str:
    reader = import_module(f"{__name__}.{READERS[PurePath(name).suffix.lower()]}")
    return str(reader.read(file, name))
