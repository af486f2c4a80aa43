"""Markdown for GitHub, in which no text of a model's notifies anyone, becomes a link or grows without limit."""

from __future__ import annotations

import re
from collections.abc import Iterable

from council.reports import pages
from council.reports.pages import Block

LONGEST_TEXT = 4_000
# GitHub looks for mentions and references after it has undone escapes, so only an invisible break stops them. A bare
# address is broken too: as a link it would swallow the backtick that opens a code span, and let the code out.
_ACTIVE = re.compile(r"@|#(?=\d)|\bgh-(?=\d)|:(?=//)|\bwww(?=\.)", re.IGNORECASE)


def render(blocks: Iterable[Block]) -> str:
    return pages.markdown(map(_clipped, blocks), lambda prose: _ACTIVE.sub("\\g<0>\u200b", prose).replace("$", r"\$"))


def suggestion(lines: str) -> str:
    fence = pages.ticks(lines, 3)
    return f"\n{fence}suggestion\n{lines}{fence}\n"


def _clipped(block: Block) -> Block:
    texts = (block.text, block.lead, block.verbatim)
    return Block(block.kind, *(text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}…" for text in texts))
