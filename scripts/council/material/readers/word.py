"""The text of a Word document: its body, tables and notes, with tracked changes taken as accepted."""

from __future__ import annotations

import os
import zipfile
import zlib
from typing import IO, BinaryIO
from xml.parsers import expat

from council.base.errors import CouncilError
from council.material.decoding import MAX_CHARACTERS, Unusable

MAX_XML_BYTES = 32 * 2**20
MAX_ELEMENTS = 1_000_000
_MAX_DEPTH = 200
_MAX_DIRECTORY_BYTES = 2 * 2**20
# Removed text, earlier formatting, a drawing's second copy, and pronunciation guides.
_SKIPPED = {"del", "moveFrom", "pPrChange", "rPrChange", "trPrChange", "tcPrChange", "Fallback", "rt", "tabs"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = ("footnote", "endnote")
_DAMAGE = (zipfile.BadZipFile, zlib.error, expat.ExpatError, LookupError, EOFError, OSError, RuntimeError, ValueError)


def read(file: BinaryIO, name: str) -> str:
    """One paragraph or table row to a line, then the notes, marked [^1] as in Markdown."""
    reader = _Reader(name)
    try:
        if _directory_bytes(file) > _MAX_DIRECTORY_BYTES:
            raise _too_large(name, f"{_MAX_DIRECTORY_BYTES // 2**20} MiB of part names")
        with zipfile.ZipFile(file) as archive:
            parts = {part.filename.lower().replace("\\", "/"): part for part in archive.infolist()}
            # Word on the web calls the body document2.xml.
            wanted = [parts.get("word/document2.xml") or parts["word/document.xml"]]
            wanted += [parts[notes] for kind in _NOTES if (notes := f"word/{kind}s.xml") in parts]
            if sum(part.file_size for part in wanted) > MAX_XML_BYTES:
                raise _too_large(name, f"{MAX_XML_BYTES // 2**20} MiB of markup")
            for part in wanted:
                if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise ValueError("other methods unpack without a bound")
                with archive.open(part) as xml:
                    reader.parse(xml)
    except _DAMAGE:
        cause = f"{name} is damaged, has a password, or is not a Word document."
        raise Unusable("unreadable", cause, "Open it, and save it again as .docx without a password.") from None
    return "".join(reader.pieces)


def _directory_bytes(file: BinaryIO) -> int:
    """The size of the archive's table of contents, all of which zipfile parses as soon as it opens the file."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - 2**17))
    end_record = file.read().rpartition(b"PK\x05\x06")
    return int.from_bytes(end_record[2][8:12], "little") if end_record[1] else 0


def _too_large(name: str, limit: str) -> CouncilError:
    return CouncilError(f"{name} is too large: it has more than {limit}.", "Split it, and review one part at a time.")


def _refuse_doctype(*declaration: object) -> None:
    raise ValueError("a DOCTYPE can declare entities that expand without a bound")


class _Reader:
    def __init__(self, name: str) -> None:
        self.pieces: list[str] = []
        self._name = name
        self._open: list[str] = []
        self._skip_from: int | None = None  # The depth of the element whose content is being passed over.
        self._joins_next = False
        self._note_numbers: dict[tuple[str, str], int] = {}
        self._characters = 0
        self._elements = 0

    def parse(self, xml: IO[bytes]) -> None:
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.buffer_text = True
        parser.StartDoctypeDeclHandler = _refuse_doctype
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        while chunk := xml.read(2**20):
            parser.Parse(chunk)
        parser.Parse(b"", True)

    def _start(self, qualified: str, attributes: dict[str, str]) -> None:
        namespace, _, tag = qualified.rpartition(" ")
        self._open.append(tag)
        self._elements += 1
        if self._elements > MAX_ELEMENTS or len(self._open) > _MAX_DEPTH:
            raise _too_large(self._name, f"{MAX_ELEMENTS:,} elements, or {_MAX_DEPTH} levels of them")
        if self._skip_from is not None:
            return
        if tag in _SKIPPED:
            self._skip()
        elif tag in _CHARACTERS:
            self._write(" " if "tc" in self._open else _CHARACTERS[tag])
        elif tag in ("footnoteReference", "endnoteReference"):
            note = (tag.removesuffix("Reference"), attributes.get(f"{namespace} id", ""))
            self._write(f"[^{self._note_numbers.setdefault(note, len(self._note_numbers) + 1)}]")
        elif tag in _NOTES:
            if number := self._note_numbers.get((tag, attributes.get(f"{namespace} id", ""))):
                self._write(f"[^{number}]: ")
            else:  # A separator, or a note whose reference was deleted.
                self._skip_from = len(self._open)
        elif tag == "txbxContent" and self.pieces and not self.pieces[-1].endswith("\n"):
            self._write(" ")

    def _skip(self) -> None:
        self._skip_from = len(self._open)
        if self._open[-1] in ("del", "moveFrom"):
            if self._open[-3:-1] == ["pPr", "rPr"]:  # The paragraph's own mark was deleted.
                self._joins_next = True
            elif self._open[-3:-1] == ["tr", "trPr"]:
                self._skip_from -= 2

    def _end(self, qualified: str) -> None:
        depth = len(self._open)
        tag = self._open.pop()
        if self._skip_from is not None:
            if depth == self._skip_from:
                self._skip_from = None
        elif tag == "p":
            if not self._joins_next:
                self._write(" " if "tc" in self._open else "\n")
            self._joins_next = False
        elif tag == "tc":
            self._write("| ")
        elif tag == "tr" and self.pieces and self.pieces[-1] == "| " and "tc" not in self._open:
            self.pieces.pop()
            if self.pieces and self.pieces[-1] == " ":
                self.pieces.pop()
            self._write("\n")

    def _text(self, text: str) -> None:
        if self._skip_from is None and self._open[-1] == "t":
            self._write(text.replace("\r", " ").replace("\n", " "))

    def _write(self, text: str) -> None:
        if self.pieces and self.pieces[-1].endswith("]: ") and self._open[1:2] in (["footnote"], ["endnote"]):
            text = text.lstrip(" \t")
        if text:
            self.pieces.append(text)
            self._characters += len(text)
        if self._characters > MAX_CHARACTERS:
            raise _too_large(self._name, f"{MAX_CHARACTERS:,} characters")
