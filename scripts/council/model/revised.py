"""A user's file that a session revises, and that `--write` saves."""

from council.base.records import NamedTuple


class Editable(NamedTuple):
    """Among a plan's details: the file as it was when it was read."""

    file: str = ""
    sha256: str = ""


class Edit(NamedTuple):
    old: str  # Empty to append a paragraph.
    new: str


class RevisedFile(NamedTuple):
    name: str  # Among the verdict's files.
    edits: tuple[Edit, ...]  # They turn the editable file into that text.
    withheld: str = ""  # Why it must not be saved yet.
