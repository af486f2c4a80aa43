"""From an offset in a reading to a place that the user can find in the file."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple, Optional

from council.material.readers.result import Landmark, Source, Span

_CELL = re.compile(r"(?:^| \| )([A-Z]{1,3}\d+): ")
# What a reader adds in front of a paragraph, and what it adds inside. Searching the file would find neither.
_LABEL = re.compile(r"\s*(?:#+ |- |\(?\w{1,4}(?:\.\d+)*[.)] |[\d.]+\.\d+ |\[[^\[\]]*\]:? ?|~~|\| )*")
_ADDED = re.compile(r"\[|~~|\^|_| \||\t")


class Place(NamedTuple):
    landmark: Optional[Landmark]
    cell: str  # In a sheet, such as B4.
    words: str  # Elsewhere, the paragraph's first words.


def locate(text: str, landmarks: Sequence[Landmark], offset: int) -> Place:
    landmark = next((mark for mark in reversed(landmarks) if mark.offset <= offset), None)
    start = text.rfind("\n", 0, offset) + 1
    end = text.find("\n", offset)
    line = text[start:end] if end >= 0 else text[start:]
    if landmark and landmark.kind == "sheet":
        cells = [label[1] for label in _CELL.finditer(line) if label.start() <= offset - start]
        return Place(landmark, cells[-1] if cells else "", "")
    opening = _ADDED.split(_LABEL.sub("", line[:500], count=1))[0]
    return Place(landmark, "", " ".join(opening.split()[:6])[:40])


def source_of(spans: Sequence[Span], offset: int) -> Source | None:
    """Where a Word document stores the character, unless the reader added it."""
    index = bisect_left(spans, (offset + 1,)) - 1
    if index < 0 or offset >= spans[index].end:
        return None
    start, _, source = spans[index]
    return source._replace(offset=source.offset + offset - start)
