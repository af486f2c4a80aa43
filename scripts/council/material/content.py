"""A file's bytes as the text that seats get: through its reader if it has one, and otherwise decoded."""

from __future__ import annotations

from pathlib import PurePath

from council.material import decoding, readers
from council.material.readers.embedded import without_base64
from council.material.readers.result import Reading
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
    return readers.read(name, data)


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
