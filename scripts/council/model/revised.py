"""A user's file that a session revises, and that `--write` saves."""

from typing import NamedTuple

from council.base.jsondata import Json


class Editable(NamedTuple):
    """Among a plan's details: the file as it was when it was read."""

    file: str = ""
    sha256: str = ""


class RevisedFile(NamedTuple):
    name: str  # Among the verdict's files.
    edits: tuple[Json, ...]  # They turn the editable file into that text.
    withheld: str = ""  # Why it must not be saved yet.
