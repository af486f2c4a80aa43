"""Text on its way to a terminal."""

from __future__ import annotations

import re
from collections.abc import Sequence

_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"


def harmless(text: str) -> str:
    """Spells out control characters, so that no material or answer can move the cursor or reorder a line.

    The spelling is JSON's, so a JSON document means the same afterwards.
    """
    if text.replace("\n", "").isprintable():  # As most text is, and the pattern is slow to compile.
        return text
    return re.sub(_CONTROLS, lambda found: f"\\u{ord(found[0]):04x}", text)


def columns(rows: Sequence[Sequence[object]], indent: str = "") -> str:
    """Aligns a table: numbers to the right, and Chinese at its true width."""
    cells = [[f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in rows]
    widths = [max(map(width, column)) for column in zip(*cells)]
    numeric = [any(isinstance(cell, (int, float)) for cell in column) for column in zip(*rows)]

    def pad(cell: str, size: int, right: bool) -> str:
        gap = " " * (size - width(cell))
        return gap + cell if right else cell + gap

    return "\n".join(indent + "  ".join(map(pad, row, widths, numeric)).rstrip() for row in cells)


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    from unicodedata import east_asian_width

    return sum(2 if east_asian_width(char) in "WF" else 1 for char in text)
