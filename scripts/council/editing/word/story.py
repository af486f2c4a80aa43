"""One part with text in it, such as the body or the footnotes: takes edits, and writes anew only what they touch."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Literal

from council.base.records import NamedTuple
from council.editing.word.markup import Node, Tags, Tree, text_element, typed
from council.material.readers.word import CHARACTERS

INSERTIONS = ("ins", "moveTo")
_CHANGES = (*INSERTIONS, "del", "moveFrom", "rPrChange", "pPrChange")
_TYPED_FIELDS = ("HYPERLINK", "FORMTEXT")  # Word works out the result of any other anew.
_TRAILING, _COMMENT_END, _COMMENT_START, _LEADING = range(4)  # The order of what is added at one offset.


class Piece(NamedTuple):
    """What is "ours" stands outside an earlier insertion, so that rejecting that one does not take it along."""

    kind: Literal["theirs", "ours", "break"]
    markup: str = ""


class Story:
    def __init__(self, part: str, markup: bytes, tags: Tags) -> None:
        self.part, self.tree, self._tags = part, Tree(markup), tags
        self.fields = dict(_in_fields(self.tree.nodes.values()))
        self._touched: set[Node] = set()
        self._deleted: defaultdict[Node, list[tuple[int, int]]] = defaultdict(list)
        self._added: defaultdict[Node, list[tuple[int, int, Piece]]] = defaultdict(list)  # Offset, rank, piece.
        self._before: defaultdict[Node, list[Piece]] = defaultdict(list)
        self._after: defaultdict[Node, list[Piece]] = defaultdict(list)
        self._opening: defaultdict[Node, list[Piece]] = defaultdict(list)
        self._joined: set[Node] = set()

    def delete(self, run: Node, start: int, end: int) -> None:
        deleted = self._deleted[self._touch(run)]
        if deleted and deleted[-1][1] == start:
            start = deleted.pop()[0]
        deleted.append((start, end))

    def join(self, paragraph: Node) -> None:
        self._joined.add(self._touch(paragraph))

    def insert(self, run: Node, offset: int, text: str, like: Node, leads: bool) -> None:
        """Text that `leads` belongs to the character after the offset, and other text to the one before it."""
        rank = _LEADING if leads else _TRAILING
        look = like.find("rPr")
        properties = f"<w:rPr>{self._settings(look, _CHANGES)}</w:rPr>" if look else ""
        added = self._added[self._touch(run)]
        for number, line in enumerate(text.split("\n")):
            if number:
                added.append((offset, rank, Piece("break")))
            if line:
                content = f"{self.tree.opening(like)}{properties}{typed(line)}</{like.name}>"
                added.append((offset, rank, Piece("ours", self._signed("ins", content))))

    def comment_edge(self, node: Node, offset: int | None, key: int, is_end: bool) -> None:
        """Opens or closes a comment at an offset of a run, or else just outside the node."""
        piece = self._edge(key, is_end)
        if offset is not None:
            self._added[self._touch(node)].append((offset, _COMMENT_END if is_end else _COMMENT_START, piece))
        else:
            (self._after if is_end else self._before)[self._touch(node)].append(piece)

    def comment_at_start(self, paragraph: Node, key: int) -> None:
        self._opening[self._touch(paragraph)] += [self._edge(key, False), self._edge(key, True)]

    def written(self) -> bytes:
        return self.tree.with_root(_joined(self._pieces(self.tree.root)))

    def _edge(self, key: int, is_end: bool) -> Piece:
        declaration = self.tree.declaration
        if not is_end:
            return Piece("ours", f'<w:commentRangeStart{declaration} w:id="{key}"/>')
        reference = f'<w:r{declaration}><w:commentReference w:id="{key}"/></w:r>'
        return Piece("ours", f'<w:commentRangeEnd{declaration} w:id="{key}"/>{reference}')

    def _touch(self, node: Node) -> Node:
        self._touched.update((node, *node.ancestors()))
        return node

    def _signed(self, tag: str, content: str = "") -> str:
        return self._tags.signed(tag, self.tree.declaration, content)

    def _settings(self, properties: Node | None, without: Iterable[str] = ()) -> str:
        children = properties.children if properties else []
        return "".join(self.tree.whole(child) for child in children if child.tag not in without)

    def _pieces(self, node: Node) -> list[Piece]:
        if node not in self._touched:
            return [Piece("theirs", self.tree.whole(node))]
        if node in self._deleted or node in self._added:
            pieces = list(self._run(node))
        elif node.tag == "p":
            pieces = [Piece("theirs", "".join(self._paragraphs(node)))]
        elif node.tag in INSERTIONS:
            pieces = list(self._earlier_insertion(node))
        else:
            pieces = [Piece("theirs", f"{self.tree.opening(node)}{_joined(self._content(node))}</{node.name}>")]
        return self._before.get(node, []) + pieces + self._after.get(node, [])

    def _content(self, node: Node, after: Node | None = None) -> Iterator[Piece]:
        if not node.children:
            return
        position = self.tree.end(after) if after else self.tree.inside(node)
        for child in node.children:
            if child in self._touched:
                if position < child.start:
                    yield Piece("theirs", self.tree.between(position, child.start))
                yield from self._pieces(child)
                position = self.tree.end(child)
        if position < node.closing:
            yield Piece("theirs", self.tree.between(position, node.closing))

    def _earlier_insertion(self, node: Node) -> Iterator[Piece]:
        opening = self.tree.opening(node)
        for is_theirs, pieces in groupby(self._content(node), lambda piece: piece.kind == "theirs"):
            if not is_theirs:
                yield from pieces
            elif (content := _joined(pieces)).strip():
                yield Piece("theirs", f"{opening}{content}</{node.name}>")
                opening = self._tags.renumbered(opening)

    def _paragraphs(self, node: Node) -> Iterator[str]:
        """A paragraph's settings belong to the mark that ends it, so the last of its parts keeps the original ones."""
        properties, mark = node.find("pPr"), node.find("pPr", "rPr")
        if properties is not (node.children[0] if node.children else None):
            properties = mark = None
        content = list(self._opening.get(node, []))
        for piece in self._content(node, properties):
            if piece.kind != "break":
                content.append(piece)
                continue
            look = f"<w:rPr>{self._signed('ins')}{self._settings(mark, _CHANGES)}</w:rPr>"
            settings = self._settings(properties, ("rPr", "sectPr", "pPrChange"))
            yield f"<w:p{self.tree.declaration}><w:pPr>{settings}{look}</w:pPr>{_joined(content)}</w:p>"
            content = []
        original = self.tree.whole(properties) if properties else ""
        if node in self._joined:  # Word insists on this order.
            inserted = mark.find("ins") if mark else None
            look = (self.tree.whole(inserted) if inserted else "") + self._signed("del") + self._settings(mark, ["ins"])
            earlier = node.find("pPr", "pPrChange")
            settings = f"{self._settings(properties, ('rPr', 'pPrChange'))}<w:rPr>{look}</w:rPr>"
            original = f"<w:pPr{self.tree.declaration}>{settings}{self.tree.whole(earlier) if earlier else ''}</w:pPr>"
        yield f"{self.tree.opening(node)}{original}{_joined(content)}</{node.name}>"

    def _run(self, run: Node) -> Iterator[Piece]:
        look = run.find("rPr")
        properties = self.tree.whole(look) if look else ""
        for state, group in groupby(self._cut(run), lambda each: each[0]):
            pieces = [piece for _, piece in group]
            if state == "added":
                yield from pieces
                continue
            markup = f"{self.tree.opening(run)}{properties}{_joined(pieces)}</{run.name}>"
            yield Piece("theirs", self._signed("del", markup) if state == "deleted" else markup)
            properties = self._tags.renumbered(properties)

    def _cut(self, run: Node) -> Iterator[tuple[Literal["kept", "deleted", "added"], Piece]]:
        """The run's content, cut wherever a deletion begins or ends and wherever something is added."""
        added = sorted(self._added[run], key=lambda each: each[:2])[::-1]
        deleted = sorted(self._deleted[run], reverse=True)
        cuts = sorted({each[0] for each in added}.union(*deleted), reverse=True)
        offset = 0
        for child in run.children:
            length = len(child.text) if child.tag == "t" else int(child.tag in CHARACTERS)
            if not length and child.tag != "rPr":
                # Nobody sees a soft hyphen, but one that outlived its word would break the new one in a wrong place.
                goes = child.tag == "softHyphen" and any(start < offset < end for start, end in deleted[-2:])
                yield "deleted" if goes else "kept", Piece("theirs", _joined(self._pieces(child)))
            first = offset
            while offset < first + length:
                # What belongs to the next character waits for it, past any picture or note's mark in between.
                while added and added[-1][0] <= offset:
                    yield "added", added.pop()[2]
                while cuts and cuts[-1] <= offset:
                    cuts.pop()
                while deleted and deleted[-1][1] <= offset:
                    deleted.pop()
                end = min([first + length, *cuts[-1:]])
                is_deleted = bool(deleted) and deleted[-1][0] <= offset
                if child.tag == "t":
                    text = child.text[offset - first : end - first]
                    markup = text_element(text, self.tree.declaration, "delText" if is_deleted else "t")
                else:
                    markup = self.tree.whole(child)
                yield "deleted" if is_deleted else "kept", Piece("theirs", markup)
                offset = end
                while added and added[-1][:2] < (offset, _COMMENT_START):
                    yield "added", added.pop()[2]


def _joined(pieces: Iterable[Piece]) -> str:
    return "".join(piece.markup for piece in pieces)


def _in_fields(nodes: Iterable[Node]) -> Iterator[tuple[Node, bool]]:
    """Each run that shows a field's result, with whether Word would overwrite it."""
    instructions: list[str] = []
    for node in nodes:
        if node.tag == "fldChar":
            if node.get("fldCharType") == "begin":
                instructions.append("")
            elif node.get("fldCharType") == "end" and instructions:
                instructions.pop()
        elif instructions and node.tag == "instrText":
            instructions[-1] = (instructions[-1] + node.text).lstrip()[:20]
        elif instructions and node.parent and (node.tag == "t" or node.tag in CHARACTERS):
            yield node.parent, any(map(is_computed, instructions[-10:]))


def is_computed(instruction: str) -> bool:
    return not instruction.lstrip().upper().startswith(_TYPED_FIELDS)
