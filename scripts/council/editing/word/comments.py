"""The part that holds the comments' text, and the entries by which Word finds it."""

from __future__ import annotations

import posixpath

from council.base.messages import Message
from council.editing.text import plain
from council.editing.word.archive import Archive
from council.editing.word.markup import Tags, Tree, escaped, typed
from council.material.readers.result import Refusal

_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.comments+xml"
_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/comments"
_STRICT = "http://purl.oclc.org/ooxml/"


class Comments:
    def __init__(self, archive: Archive, tags: Tags) -> None:
        self._archive, self._tags = archive, tags
        self._texts: dict[int, str] = {}

    def add(self, key: int, text: str) -> None:
        self._texts[key] = text

    def save(self, namespace: str, commented: set[str]) -> None:
        if not self._texts:
            return
        archive = self._archive
        name = archive.package.companion(archive.main, "comments")
        tree = self._tree(name, f'<w:comments xmlns:w="{escaped(namespace)}"/>')
        comments = (
            self._tags.signed("comment", tree.declaration, _paragraphs(text), key) for key, text in self._texts.items()
        )
        archive.put(name, tree.appended("".join(comments)))
        # LibreOffice refuses a file with a comment in a note unless the notes' own part leads to the comments.
        for source in sorted({archive.main, *commented}):
            if not archive.package.related(source, "comments"):
                self._relate(source, name, namespace)
        if "[Content_Types].xml" not in archive:
            raise Refusal("damaged", Message("one of its parts is missing"))
        types = self._tree("[Content_Types].xml")
        if all(entry.get("PartName").lower() != f"/{name.lower()}" for entry in types.root.children):
            tag = types.root.name.removesuffix("Types") + "Override"
            entry = f'<{tag} PartName="/{escaped(name)}" ContentType="{_CONTENT_TYPE}"/>'
            archive.put("[Content_Types].xml", types.appended(entry))

    def _relate(self, source: str, name: str, namespace: str) -> None:
        folder, file = posixpath.split(source)
        part = posixpath.join(folder, "_rels", f"{file}.rels")
        tree = self._tree(part, f'<Relationships xmlns="{_PACKAGE}/relationships"/>')
        used = {entry.get("Id") for entry in tree.root.children}
        key = next(f"rId{number}" for number in range(1, len(used) + 2) if f"rId{number}" not in used)
        kind = f"{_STRICT}officeDocument/relationships/comments" if namespace.startswith(_STRICT) else _RELATION
        target = escaped(posixpath.relpath(f"/{name}", f"/{folder}"))
        entry = f'<{tree.root.name.removesuffix("s")} Id="{key}" Type="{kind}" Target="{target}"/>'
        self._archive.put(part, tree.appended(entry))

    def _tree(self, name: str, empty: str = "") -> Tree:
        if name not in self._archive:
            return Tree(f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n{empty}'.encode())
        self._archive.package.tree(name)  # It refuses entities, and markup past the limits.
        return Tree(self._archive.get(name))


def _paragraphs(text: str) -> str:
    runs = [f"<w:r>{typed(line)}</w:r>" for line in plain(text).split("\n")]
    runs[0] = "<w:r><w:annotationRef/></w:r>" + runs[0]
    return "".join(f"<w:p>{run}</w:p>" for run in runs)
