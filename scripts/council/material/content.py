"""A file's bytes as the text that seats get: through its reader if it has one, and otherwise decoded."""

from __future__ import annotations

from pathlib import PurePath

from council.material import decoding, readers
from council.material.readers.embedded import without_base64
from council.material.readers.result import Reading, Unreadable
from council.model.plan import Landmark


def is_page(name: str) -> bool:
    """HTML is a document to a writer, and source to a programmer."""
    return readers.READERS.get(PurePath(name).suffix.lower()) == "web"


def is_document(name: str, pages: bool = False) -> bool:
    return readers.has_reader(name) and (pages or not is_page(name))


def read(name: str, data: bytes, encoding: str = "", pages: bool = False) -> Reading:
    """`encoding` is empty unless the user stated one. Raises Unusable."""
    decoding.refuse_by_name(name)
    if not is_document(name, pages):
        return without_base64(decoding.decode(data, name, encoding or "utf-8"))
    if encoding and is_page(name):
        data = decoding.decode(data, name, encoding).encode("utf-8-sig")
    try:
        return readers.read(name, data)
    except Unreadable as error:
        if error.reason == "encoding":
            raise decoding.not_in(error.detail, name) from None
        raise decoding.Unusable(error.reason, error.cause, error.hint) from None


def landmarks(reading: Reading) -> tuple[Landmark, ...]:
    """By line, since masking moves the text and keeps its lines."""
    found = []
    line, done = 1, 0
    for offset, kind, name in reading.landmarks:
        line += reading.text.count("\n", done, offset)
        done = offset
        found.append(Landmark(line, kind, name))
    return tuple(found)


def masked_landmarks(marks: tuple[Landmark, ...], raw: str, masked: str) -> tuple[Landmark, ...]:
    """A heading or a sheet's name may hold a secret too."""
    if not marks or raw == masked:
        return marks
    before, after = raw.split("\n"), masked.split("\n")

    def named(mark: Landmark) -> Landmark:
        line = after[mark.line - 1]
        if line == before[mark.line - 1] or mark.kind not in ("heading", "sheet"):
            return mark
        return mark._replace(name=line.lstrip("# ")[:100] if mark.kind == "heading" else line[len("[sheet ") : -1])

    return tuple(map(named, marks))
