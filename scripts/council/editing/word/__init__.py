"""Writes corrections into the user's own Word document, as tracked changes and comments."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, timezone
from typing import Optional

from council.base.records import NamedTuple
from council.editing.text import plain
from council.editing.word.archive import Archive
from council.editing.word.comments import Comments
from council.editing.word.markup import FORBIDDEN, Tags
from council.editing.word.passages import Obstacle, Passages, Untrackable
from council.material import readers
from council.material.readers.result import Reading
from council.material.readers.word import OUR_NAME


class Mark(NamedTuple):
    span: Optional[tuple[int, int]]  # In the reader's text of the same bytes. None for a finding with no passage.
    replacement: Optional[str] = None  # Empty to delete the passage.
    comment: str = ""


class Marked(NamedTuple):
    data: bytes
    tracked: list[int]  # Indexes of the marks whose replacements are tracked changes.
    untracked: dict[int, Obstacle]  # The marks whose replacements became comments, and why.


def mark_up(
    name: str, data: bytes, marks: Sequence[Mark], author: str = OUR_NAME, reading: Reading | None = None
) -> Marked:
    """Of two replacements that overlap, the one that begins first is tracked. `name` ends in .docx.

    A caller who has read these bytes passes the `reading`, since that is most of the work.
    """
    reading = reading or readers.read(name, data)
    for mark in marks:
        if mark.span and not 0 <= mark.span[0] <= mark.span[1] <= len(reading.text):
            raise ValueError(f"{mark.span} is not a span of the document's text")
    with readers.opening(name):
        archive = Archive(data)
        if archive.recode({span.origin.part for span in reading.spans}):
            reading = readers.read(name, archive.packed())  # A span names its run by a byte.
        now = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
        tags = Tags(author, now, archive.free_ids())
        passages, comments = Passages(reading, archive, tags), Comments(archive, tags)
        tracked: list[int] = []
        untracked: dict[int, Obstacle] = {}
        reached = 0
        for index in sorted(range(len(marks)), key=lambda index: marks[index].span or (0, 0)):
            span, new, comment = marks[index]
            old = reading.text[span[0] : span[1]] if span else ""
            if new is not None and (new := plain(new)) != old:
                try:
                    if span is None:
                        raise Untrackable("no-passage")
                    if span[0] < reached:
                        raise Untrackable("overlap")
                    if FORBIDDEN.search(new):
                        raise Untrackable("characters")
                    passages.replace(*span, new)
                    tracked.append(index)
                    reached = span[1]
                except Untrackable as refusal:
                    untracked[index] = refusal.obstacle
                    comment = f"“{old}” → “{new}”\n{comment}" if span else f"→ “{new}”\n{comment}"
            if comment.strip():
                key = tags.new_id()
                if not passages.anchor(span, key) and old.strip() and index not in untracked:
                    comment = f"“{old}”\n{comment}"
                comments.add(key, comment.strip())
        passages.save()
        comments.save(passages.story(archive.main).tree.namespace, passages.commented)
        return Marked(archive.packed(), sorted(tracked), untracked)
