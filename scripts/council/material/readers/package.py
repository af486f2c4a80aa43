"""The one way into a zip of XML parts, as .docx, .xlsx, .pptx and .odt are. Limits are checked before parsing."""

from __future__ import annotations

import io
import posixpath
import zipfile
import zlib
from collections.abc import Callable, Iterator
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from council.base.messages import Message
from council.base.records import NamedTuple
from council.material.readers.result import Refusal

# Markup that is allowed for each character of the limit on text.
_BYTES = 36
_ELEMENTS = 1
_ATTRIBUTES = 2
_CHARACTERS = 4
_MAX_DIRECTORY_BYTES = 2 * 2**20
_MAX_TAG_BYTES = 3 * 2**20
_MAX_DEPTH = 200
_PART_COST = 100  # In elements. A part that is named again and again is not free, however small.
_CHUNK = 2**16
_CHECKED_FROM = 2**19


class Relation(NamedTuple):
    kind: str  # The last word of its type, such as "styles".
    target: str  # A part's name, or an outside address.


class _LocalNames(dict[str, str]):
    """Drops namespaces, which differ between editions of a format. Only r:id must stay apart from id."""

    def __missing__(self, qualified: str) -> str:
        namespace, _, name = qualified.rpartition(" ")
        self[qualified] = f"r:{name}" if namespace.endswith("/relationships") and name == "id" else name
        return self[qualified]


class Package:
    def __init__(self, data: bytes, limit: int) -> None:
        if data.startswith(b"\xd0\xcf\x11\xe0"):  # Office keeps an encrypted package inside its old container.
            if "EncryptedPackage".encode("utf-16-le") in data:
                raise Refusal("encrypted")
            raise Refusal("damaged", Message("it is in the format of Office 97-2003"))
        # zipfile parses the whole table of contents as soon as it opens a file.
        end_record = data[-(2**17) :].rpartition(b"PK\x05\x06")
        zip64_record = end_record[0][-76:]
        size = zip64_record[40:48] if zip64_record.startswith(b"PK\x06\x06") else end_record[2][8:12]
        if end_record[1] and int.from_bytes(size, "little") > _MAX_DIRECTORY_BYTES:
            most = _MAX_DIRECTORY_BYTES // 2**20
            raise Refusal("oversized", Message("{max_directory_bytes} MiB of part names", max_directory_bytes=most))
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(data))
        except (zipfile.BadZipFile, NotImplementedError):
            raise Refusal("damaged", Message("it is not a whole zip archive")) from None
        self.entries = {part_key(part.filename): part for part in self._archive.infolist()}
        self._relations: dict[str, dict[str, Relation]] = {}
        self._limit = limit
        self._bytes = self._elements = self._attributes = self._characters = 0

    def __contains__(self, name: str) -> bool:
        return name.lower() in self.entries

    def main(self, usual: str) -> str:
        """The part that holds the document, if it is of the kind whose part is usually called so."""
        name = next(iter(self.related("", "officeDocument")), usual)
        if name not in self or name.lower().split("/")[0] in {"word", "xl", "ppt"} - {usual.split("/")[0]}:
            raise Refusal("damaged", Message("it has no {usual}", usual=usual))
        return name

    def relations(self, name: str) -> dict[str, Relation]:
        if name not in self._relations:
            folder, file = posixpath.split(name)
            found = self._relations[name] = {}
            for entry in self.optional(posixpath.join(folder, "_rels", f"{file}.rels")):
                target = entry.get("Target", "")
                if entry.get("TargetMode") != "External" and not entry.get("Type", "").endswith("/hyperlink"):
                    target = posixpath.normpath(posixpath.join(folder, unquote(target).replace("\\", "/"))).lstrip("/")
                found[entry.get("Id", "")] = Relation(entry.get("Type", "").rpartition("/")[2], target)
        return self._relations[name]

    def target(self, name: str, key: str | None) -> str:
        relation = self.relations(name).get(key or "")
        return relation.target if relation else ""

    def related(self, name: str, kind: str) -> list[str]:
        return [relation.target for relation in self.relations(name).values() if relation.kind == kind]

    def companion(self, name: str, kind: str) -> str:
        """The one related part of a kind, such as a document's styles, or else the name that it usually has."""
        return next(iter(self.related(name, kind)), posixpath.join(posixpath.dirname(name), f"{kind}.xml"))

    def optional(self, name: str) -> Element:
        return self.tree(name) if name in self else Element("missing")

    def tree(self, name: str) -> Element:
        *_, root = self._growing(self._unpack(name))
        return root

    def stream(
        self, name: str, container: str = "", least_text: Callable[[bytearray], int] | None = None
    ) -> Iterator[Element]:
        """The root's children, with `container` replaced by its own. Each is forgotten once it has been given.

        `least_text` tells from the markup how many characters it is bound to give.
        """
        markup, root = self._unpack(name), Element("missing")
        if least_text and least_text(markup) > self._limit:
            raise Refusal("oversized", Message("{limit:,} characters", limit=self._limit))
        for root in self._growing(markup):
            yield from _taken(root, container, len(root) - 1)
            if len(root) and root[0].tag == container:
                yield from _taken(root[0], "", len(root[0]) - 1)
        yield from _taken(root, container, len(root))

    def _growing(self, markup: bytearray) -> Iterator[Element]:
        """The root after each chunk. A run has the byte at which it begins as its attribute "@"."""
        builder, names, depth = TreeBuilder(), _LocalNames(), 0
        top = builder.start("top", {})
        parser = expat.ParserCreate(namespace_separator=" ")

        def start(qualified: str, attributes: dict[str, str]) -> None:
            nonlocal depth
            depth += 1
            if depth > _MAX_DEPTH:
                raise Refusal("oversized", Message("{max_depth} levels of markup", max_depth=_MAX_DEPTH))
            tag = names[qualified]
            if attributes and " " in "".join(attributes):
                attributes = {names[key]: value for key, value in attributes.items()}
            if tag == "r":
                attributes["@"] = str(parser.CurrentByteIndex)
            builder.start(tag, attributes)

        def end(qualified: str) -> None:
            nonlocal depth
            depth -= 1
            builder.end(names[qualified])

        def text(characters: str) -> None:
            self._characters += len(characters)
            if self._characters > _CHARACTERS * self._limit:
                raise Refusal("oversized", Message("{limit:,} characters", limit=self._limit))
            builder.data(characters)

        parser.buffer_text = True
        parser.StartDoctypeDeclHandler = _check_doctype
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler = text
        try:
            if len(markup) > _CHECKED_FROM:
                _check(markup)
            for chunk, is_last in _chunks(markup):
                parser.Parse(chunk, is_last)
                if len(top):
                    yield top[0]
        except expat.ExpatError:
            raise Refusal("damaged", Message("the XML of one of its parts is broken")) from None
        finally:
            parser.StartElementHandler = None  # It refers to the parser, and the cycle would keep the tree alive.

    def unpacking(self, name: str) -> Iterator[bytes]:
        """A part's bytes, of which there are no more than its entry declares."""
        part = self.entries[name.lower()]
        if part.flag_bits & 1:
            raise Refusal("encrypted")
        if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # Others unpack without a bound.
            raise Refusal("damaged", Message("it is packed in a way that no office program uses"))
        try:
            with self._archive.open(part) as file:
                while chunk := file.read(_CHUNK):
                    yield chunk
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
            raise Refusal("damaged", Message("one of its parts cannot be unpacked")) from None

    def _unpack(self, name: str) -> bytearray:
        if name not in self:
            raise Refusal("damaged", Message("one of its parts is missing"))
        self._bytes += self.entries[name.lower()].file_size
        if self._bytes > _BYTES * self._limit:
            raise Refusal("oversized", Message("{bytes:,} bytes of markup", bytes=_BYTES * self._limit))
        markup = bytearray()
        for chunk in self.unpacking(name):
            markup += chunk
        tags = markup.count(b"<")
        self._elements += _PART_COST + max(tags - markup.count(b"</"), tags // 2)
        self._attributes += markup.count(b"=")
        most = _ELEMENTS * self._limit
        if self._elements > most + 10_000 or self._attributes > _ATTRIBUTES * self._limit + 10_000:
            detail = Message("{elements:,} elements of markup, or twice as many attributes", elements=most)
            raise Refusal("oversized", detail)
        return markup


def part_key(name: str) -> str:
    return name.lower().replace("\\", "/")


def _chunks(markup: bytearray) -> Iterator[tuple[bytearray, bool]]:
    """Each with whether it is the last. They end between tags, since expat scans an unfinished tag again and again."""
    start, end = -1, 0
    while start < 0 or end < len(markup):
        start, end = end, markup.find(b"<", end + _CHUNK)
        end = len(markup) if end < 0 else end
        if end - start > _MAX_TAG_BYTES:
            detail = Message("{max_tag_bytes} MiB in one piece of markup", max_tag_bytes=_MAX_TAG_BYTES // 2**20)
            raise Refusal("oversized", detail)
        yield markup[start:end], end == len(markup)


def _check(markup: bytearray) -> None:
    """A pass that builds nothing is many times faster, so damage near the end of a long part is found at once."""
    parser, unclosed = expat.ParserCreate(), 0
    parser.StartDoctypeDeclHandler = _check_doctype
    for chunk, is_last in _chunks(markup):
        unclosed += chunk.count(b"<") - 2 * chunk.count(b"</") - chunk.count(b"/>")
        if unclosed > _CHUNK:  # Each open element costs memory. Reading the part finds out whether it is too deep.
            return
        parser.Parse(chunk, is_last)


def _check_doctype(name: str, system: str | None, public: str | None, has_declarations: bool) -> None:
    if has_declarations:  # A bare DOCTYPE, as old OpenOffice wrote, is harmless: expat fetches nothing.
        raise Refusal("entities")


def _taken(parent: Element, container: str, count: int) -> Iterator[Element]:
    children = parent[:count]
    del parent[:count]
    for child in children:
        if child.tag == container:
            yield from child
        else:
            yield child


def value(element: Element | None, path: str, default: str = "") -> str:
    """The `val` of a child, which is how Office states most properties."""
    child = None if element is None else element.find(path)
    return default if child is None else child.get("val", default)


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off", "none")


def words(element: Element) -> str:
    """The bare text of the paragraphs under an element, on one line."""
    return " ".join("".join(text.text or "" for text in paragraph.iter("t")) for paragraph in element.iter("p")).strip()
