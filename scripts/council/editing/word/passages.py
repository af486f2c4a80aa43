"""From spans of the reader's text to places in the document, and whether a change there can be tracked."""

from __future__ import annotations

import re
from bisect import bisect_left
from typing import Literal

from council.base.messages import Message
from council.base.records import NamedTuple
from council.editing.word.archive import Archive
from council.editing.word.differences import Difference, differences
from council.editing.word.markup import Node, Tags
from council.editing.word.story import INSERTIONS, Story, is_computed
from council.material.readers.result import Reading, Refusal

Obstacle = Literal["notation", "field", "structure", "characters", "overlap", "no-passage"]
_NOTATION = re.compile(
    r"\^|~~|_(?:[\d(]|[^\W_]\b)|(?:^|\s)[|¦](?:\s|$)|(?:^|\n)#+ "
    r"|\[(?:picture|chart|object|symbol|merged|hidden text|link[ :]|comment (?:by|on)|text box|header\]|footer\])"
)
_FILLED = ("dataBinding", "showingPlcHdr", "dropDownList", "checkbox")  # Word supplies the text of such a control.
_COMMENTED = ("document", "footnotes", "endnotes")  # Word allows no comment in a header or a footer.


class Untrackable(Exception):
    def __init__(self, obstacle: Obstacle) -> None:
        super().__init__(obstacle)
        self.obstacle = obstacle


class Stretch(NamedTuple):
    """Characters of one run."""

    story: Story
    run: Node
    start: int
    end: int
    styled: bool

    @property
    def paragraph(self) -> Node | None:
        return next((node for node in self.run.ancestors() if node.tag == "p"), None)

    @property
    def wrappers(self) -> list[Node]:
        """What stands between the run and its paragraph, such as a link. An insertion right around it is left out."""
        nodes = list(self.run.ancestors())
        nodes = nodes[: next((depth for depth, node in enumerate(nodes) if node.tag == "p"), 0)]
        return nodes[1:] if nodes and nodes[0].tag in INSERTIONS else nodes

    @property
    def is_enclosed(self) -> bool:
        return bool(self.wrappers) or self.run in self.story.fields


class _Insertion(NamedTuple):
    beside: Stretch
    like: Stretch
    leads: bool = False


class Passages:
    def __init__(self, reading: Reading, archive: Archive, tags: Tags) -> None:
        self._text, self._spans = reading.text, reading.spans
        self._archive, self._tags = archive, tags
        self._ends = [span.end for span in reading.spans]
        self._stories: dict[str, Story] = {}
        self.commented: set[str] = set()  # The parts in which a comment lies on a passage.

    def story(self, part: str) -> Story:
        if part not in self._stories:
            self._stories[part] = Story(part, self._archive.get(part), self._tags)
        return self._stories[part]

    def save(self) -> None:
        for part, story in self._stories.items():
            self._archive.put(part, story.written())

    def replace(self, start: int, end: int, new: str) -> None:
        """Tracks the whole replacement, or none of it."""
        planned = []
        for difference in differences(self._text[start:end], new, start):
            deleted = self._stretches(difference.start, difference.end)
            for stretch in deleted:
                _check(stretch)
            joined = self._joined(difference, deleted)
            planned.append((deleted, joined, difference.new, self._insertion(difference, deleted)))
        for deleted, joined, text, insertion in planned:
            for stretch in deleted:
                stretch.story.delete(stretch.run, stretch.start, stretch.end)
            for story, paragraph in joined:
                story.join(paragraph)
            if insertion:
                beside, like, leads = insertion
                beside.story.insert(beside.run, beside.start if leads else beside.end, text, like.run, leads)

    def anchor(self, span: tuple[int, int] | None, key: int) -> bool:
        """Puts a comment on the passage, or else as near as Word allows. Tells whether it is on the passage."""
        own = self._stretches(*span) if span else []
        stretches = own or (self._nearest(*span) if span else [])
        if not stretches or stretches[0].story.tree.root.tag not in _COMMENTED:
            body = self.story(self._archive.main)
            paragraph = next((node for node in body.tree.nodes.values() if node.tag == "p"), None)
            if paragraph is None:
                raise Refusal("damaged", Message("it has no paragraph"))
            body.comment_at_start(paragraph, key)
            return False
        self.commented.add(stretches[0].story.part)
        home = _flow(stretches[0])
        stretches = [each for each in stretches if _flow(each) is home]
        # A text box is read after the paragraph that it is anchored in.
        first = min(stretches, key=lambda each: each.run.start)
        last = max(reversed(stretches), key=lambda each: each.run.start)
        for stretch, offset, is_end in ((first, first.start, False), (last, last.end, True)):
            closed = _closed(stretch)
            stretch.story.comment_edge(closed or stretch.run, None if closed else offset, key, is_end)
        return bool(own) and not _closed(first)

    def _stretches(self, start: int, end: int) -> list[Stretch]:
        found: list[Stretch] = []
        index = bisect_left(self._ends, start + 1)
        while start < end and index < len(self._spans) and (span := self._spans[index]).start < end:
            story, shift = self.story(span.origin.part), span.origin.offset - span.start
            first, last = max(start, span.start) + shift, min(end, span.end) + shift
            found.append(Stretch(story, story.tree.nodes[span.origin.run], first, last, span.origin.styled))
            index += 1
        return found

    def _at(self, offset: int) -> Stretch | None:
        return next(iter(self._stretches(offset, offset + 1)), None)

    def _nearest(self, start: int, end: int) -> list[Stretch]:
        """The last character before a passage that the reader made up, unless only the next one is on its line."""
        index = bisect_left(self._ends, start + 1)
        offsets = [self._ends[index - 1] - 1] if index else []
        if index < len(self._spans):
            following = self._spans[index].start
            if not offsets or ("\n" in self._text[offsets[0] : start] and "\n" not in self._text[end:following]):
                offsets = [following]
        return self._stretches(offsets[0], offsets[0] + 1) if offsets else []

    def _joined(self, difference: Difference, deleted: list[Stretch]) -> list[tuple[Story, Node]]:
        """The paragraphs whose ends are deleted. Other text that the reader added, such as a label, cannot be."""
        old = self._text[difference.start : difference.end]
        if sum(each.end - each.start for each in deleted) + old.count("\n") != len(old):
            raise Untrackable("notation")
        joined = []
        for line_end in re.finditer("\n", old):
            offset = difference.start + line_end.start()
            before, after = self._at(offset - 1), self._at(offset + 1)
            if not (before and after and (first := before.paragraph) and first.parent):
                raise Untrackable("structure")
            siblings = first.parent.children
            following = next((node for node in siblings[siblings.index(first) + 1 :] if node.children), None)
            has_box = any(node.tag == "txbxContent" for node in after.run.ancestors())
            must_stay = first.find("pPr", "sectPr") or first.find("pPr", "rPr", "del")  # A section's end, or deleted.
            if following is not after.paragraph or has_box or must_stay:
                raise Untrackable("structure")
            joined.append((before.story, first))
        return joined

    def _insertion(self, difference: Difference, deleted: list[Stretch]) -> _Insertion | None:
        start, end, new = difference
        if not new:
            return None
        found = _NOTATION.search(new + self._text[end : end + 1])
        if found and found.start() < len(new):
            raise Untrackable("notation")
        if deleted:
            like = deleted[0]
            alike = [each for each in deleted if (each.wrappers, each.is_enclosed) == (like.wrappers, like.is_enclosed)]
            insertion = _Insertion(alike[-1], like)
            # More than a figure or a word would be raised or lowered too, which the replacement does not say.
            if like.styled and self._text[start - 1 : start] not in ("(", "~", " ") and not new.isalnum():
                raise Untrackable("notation")
        else:
            insertion = self._between(start, end)
        _check(insertion.beside)
        wrappers = insertion.beside.wrappers
        if any(node.tag in INSERTIONS for node in wrappers) or ("\n" in new and insertion.beside.is_enclosed):
            raise Untrackable("structure")
        return insertion

    def _between(self, start: int, end: int) -> _Insertion:
        """New words go with the words before them, unless only those after them are ordinary text."""
        before, after = self._at(start - 1), self._at(end)
        choices = []
        inside_style = after.styled if after else self._text.startswith((")", "~~"), end)
        if before and (not before.styled or inside_style):
            choices.append(_Insertion(before, before))
        if after and (not after.styled or (not before and self._text.endswith(("(", "~~"), 0, start))):
            choices.append(_Insertion(after, after, leads=True))
        if not choices:
            raise Untrackable("notation")
        return min(choices, key=lambda choice: choice.beside.is_enclosed)


def _check(stretch: Stretch) -> None:
    if stretch.story.fields.get(stretch.run):
        raise Untrackable("field")
    for node in stretch.run.ancestors():
        if node.tag == "fldSimple" and is_computed(node.get("instr")):
            raise Untrackable("field")
        if node.tag == "sdt":
            lock = node.find("sdtPr", "lock")
            filled = any(node.find("sdtPr", tag) for tag in _FILLED)
            if filled or (lock and "contentlocked" in lock.get("val").lower()):
                raise Untrackable("field")
        frame = node.find("pPr", "framePr") if node.tag == "p" else None
        if node.tag == "ruby" or (frame and frame.get("dropCap") not in ("", "none")):
            raise Untrackable("structure")
    if stretch.paragraph is None:
        raise Untrackable("structure")


def _flow(stretch: Stretch) -> Node:
    """The body, or one note. A comment cannot reach from one into another."""
    return [stretch.run, *stretch.run.ancestors()][-2]


def _closed(stretch: Stretch) -> Node | None:
    """The outermost thing around the run that can hold no comment: a text box's run, or a control for plain text."""
    closed = None
    for node in stretch.run.ancestors():
        is_inline = node.parent is not None and node.parent.tag == "p"
        if node.tag == "r" or (node.tag == "sdt" and is_inline and node.find("sdtPr", "text")):
            closed = node
    return closed
