"""XML that is cut and joined as bytes. A library that wrote it anew would rename prefixes that mc:Ignorable lists."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import escape
from xml.parsers import expat

from council.base.messages import Message
from council.material.readers.result import Refusal

FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TAG = re.compile(rb"""<([^\s/>]+)(?:[^>"']|"[^"]*"|'[^']*')*>""")
_ID = re.compile(r"""(<[^<>]*:id\s*=\s*["'])-?\d+""")


class Node:
    __slots__ = ("attributes", "children", "closing", "name", "parent", "start", "tag", "text")

    def __init__(self, name: str, attributes: dict[str, str], start: int, parent: Node | None) -> None:
        self.name, self.tag = name, name.rpartition(":")[2]
        self.attributes, self.parent = attributes, parent
        self.start = self.closing = start  # The bytes at which its two tags begin.
        self.children: list[Node] = []
        self.text = ""

    def get(self, attribute: str) -> str:
        return next((value for name, value in self.attributes.items() if name.rpartition(":")[2] == attribute), "")

    def find(self, tag: str, *below: str) -> Node | None:
        child = next((child for child in self.children if child.tag == tag), None)
        return child.find(*below) if child and below else child

    def ancestors(self) -> Iterator[Node]:
        node = self.parent
        while node:
            yield node
            node = node.parent


class Tree:
    def __init__(self, markup: bytes) -> None:
        self._markup = markup
        self.nodes: dict[int, Node] = {}  # By their first byte, in the order of the document.
        parser = expat.ParserCreate()
        opened: list[Node] = []

        def start(name: str, attributes: dict[str, str]) -> None:
            node = Node(name, attributes, parser.CurrentByteIndex, opened[-1] if opened else None)
            if opened:
                opened[-1].children.append(node)
            self.nodes[node.start] = node
            opened.append(node)

        def end(name: str) -> None:
            opened.pop().closing = parser.CurrentByteIndex

        def text(characters: str) -> None:
            if not opened[-1].children:
                opened[-1].text += characters

        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, text
        try:
            parser.Parse(markup, True)
        except expat.ExpatError:
            raise Refusal("damaged", Message("the XML of one of its parts is broken")) from None
        self.root = next(iter(self.nodes.values()))
        prefix = self.root.name.rpartition(":")[0]
        self.namespace = self.root.attributes.get(f"xmlns:{prefix}" if prefix else "xmlns", "")
        # What we write has the prefix w, which a few programs do not declare.
        self.declaration = "" if prefix == "w" else f' xmlns:w="{escaped(self.namespace)}"'

    def between(self, start: int, end: int | None = None) -> str:
        return self._markup[start:end].decode()

    def inside(self, node: Node) -> int:
        """The byte after the start tag."""
        tag = _TAG.match(self._markup, node.start)
        assert tag
        return tag.end()

    def end(self, node: Node) -> int:
        inside = self.inside(node)
        return inside if self._markup.endswith(b"/>", 0, inside) else self._markup.index(b">", node.closing) + 1

    def whole(self, node: Node) -> str:
        return self.between(node.start, self.end(node))

    def opening(self, node: Node) -> str:
        return self.between(node.start, self.inside(node) - 1).removesuffix("/") + ">"

    def with_root(self, markup: str) -> bytes:
        return (self.between(0, self.root.start) + markup + self.between(self.end(self.root))).encode()

    def appended(self, markup: str) -> bytes:
        """The part, with more markup at the end of its root."""
        content = self.between(self.inside(self.root), self.root.closing) if self.root.children else ""
        return self.with_root(f"{self.opening(self.root)}{content}{markup}</{self.root.name}>")


class Tags:
    """Signs and numbers what we add."""

    def __init__(self, author: str, date: str, ids: Iterator[int]) -> None:
        self._signature = f'w:author="{escaped(author)}" w:date="{date}"'
        self._ids = ids

    def new_id(self) -> int:
        return next(self._ids)

    def signed(self, tag: str, declaration: str, content: str = "", key: int | None = None) -> str:
        return f'<w:{tag}{declaration} w:id="{key or self.new_id()}" {self._signature}>{content}</w:{tag}>'

    def renumbered(self, markup: str) -> str:
        """A copy of an earlier change's tags, which must not share its number."""
        return _ID.sub(lambda match: f"{match[1]}{self.new_id()}", markup)


def escaped(text: str) -> str:
    """A character that XML cannot hold is spelled out, as in \\x1b."""
    return escape(FORBIDDEN.sub(lambda match: ascii(match[0])[1:-1], text)).replace("\r", "&#13;")


def text_element(text: str, declaration: str = "", tag: str = "t") -> str:
    return f'<w:{tag}{declaration} xml:space="preserve">{escaped(text)}</w:{tag}>'


def typed(line: str) -> str:
    """The content of a run that shows the line."""
    return "<w:tab/>".join(text_element(piece) if piece else "" for piece in line.split("\t"))
