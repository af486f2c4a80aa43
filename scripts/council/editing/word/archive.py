"""The parts of a .docx file, of which a few are replaced and the rest are copied."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from itertools import count

from council.base.messages import Message
from council.material.readers import MAX_BYTES, MAX_CHARACTERS
from council.material.readers.package import Package, part_key
from council.material.readers.result import Refusal

_MAX_UNPACKED = 4 * MAX_BYTES
_ID = re.compile(rb""":id\s*=\s*["'](\d{1,10})["']""")
_DECLARATION = re.compile(r"""\A(<\?xml[^>]*encoding\s*=\s*["'])([\w.-]+)""")


class Archive:
    def __init__(self, data: bytes) -> None:
        self.package = Package(data, MAX_CHARACTERS)
        self.main = self.package.main("word/document.xml")
        self._entries = dict(self.package.entries)
        if sum(entry.file_size for entry in self._entries.values()) > _MAX_UNPACKED:
            raise Refusal("oversized", Message("{max_unpacked} MiB when unpacked", max_unpacked=_MAX_UNPACKED // 2**20))
        self._contents = {key: b"".join(self.package.unpacking(key)) for key in self._entries}

    def __contains__(self, name: str) -> bool:
        return part_key(name) in self._entries

    def get(self, name: str) -> bytes:
        """An XML part, in UTF-8."""
        markup = self._contents[part_key(name)]
        if markup[:2] in (b"\xff\xfe", b"\xfe\xff"):
            encoding = "utf-16"
        elif declared := _DECLARATION.match(markup[:200].decode("latin-1")):
            encoding = declared[2].lower()
        else:
            encoding = "utf-8"
        return markup if encoding == "utf-8" else _DECLARATION.sub(r"\1UTF-8", markup.decode(encoding)).encode()

    def put(self, name: str, markup: bytes) -> None:
        if name not in self:
            entry = self._entries[part_key(name)] = zipfile.ZipInfo(name)
            entry.compress_type = zipfile.ZIP_DEFLATED
        self._contents[part_key(name)] = markup

    def recode(self, names: Iterable[str]) -> bool:
        """Turns the parts into UTF-8, and tells whether any was not."""
        others = [name for name in names if self.get(name) != self._contents[part_key(name)]]
        for name in others:
            self.put(name, self.get(name))
        return bool(others)

    def free_ids(self) -> Iterator[int]:
        """Changes, comments and bookmarks share one series of numbers across all parts."""
        parts = (markup for key, markup in self._contents.items() if key.endswith(".xml"))
        used = {int(number) for markup in parts for number in _ID.findall(markup)}
        return (number for number in count(1) if number not in used)

    def packed(self) -> bytes:
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            for key, entry in self._entries.items():
                copy = zipfile.ZipInfo(entry.filename, entry.date_time)
                copy.external_attr, copy.create_system = entry.external_attr, entry.create_system
                archive.writestr(copy, self._contents[key], entry.compress_type)
        return file.getvalue()
