"""From an offset in the reading of a Word document to the run that stores it."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence

from council.material.readers.result import Source, Span


def source_of(spans: Sequence[Span], offset: int) -> Source | None:
    """Where a Word document stores the character, unless the reader added it."""
    index = bisect_left(spans, (offset + 1,)) - 1
    if index < 0 or offset >= spans[index].end:
        return None
    start, _, source = spans[index]
    return source._replace(offset=source.offset + offset - start)
