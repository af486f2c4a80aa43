"""What only a picture of a PDF's page shows: lines through words, and drawings. To pdftotext, neither is there."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from council.base.records import NamedTuple

PIXELS = 1700  # Along the page's longer side.
_DARK = bytes(shade < 200 for shade in range(256))
_DRAWN_POINTS = 24  # Less ink than this, from top to bottom, is a rule or an underline.
# In Arabic, Korean and the Indic scripts, strokes join the letters of a word.
_UNJOINED = re.compile(r"[^\W_\u0590-\u1cff\uac00-\ud7af\ufb50-\ufeff]")


class Word(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    text: str


class Ink(NamedTuple):
    """One byte for each pixel, which is 1 where the page is dark."""

    pixels: bytes
    width: int
    scale: float  # Pixels to a point.

    def marked(self, word: Word) -> str:
        """The word, with whatever a line runs through between tildes."""
        text = word.text
        first, last = self._line_through(word)
        if last - first >= 0.9:
            return f"~~{text}~~" if _has_letters(text) else text
        if first == last or not _has_letters(text):
            return text
        if min(text) < "\u2e80":  # Only Chinese and Japanese characters are all as wide as one another.
            return text if re.search("[-_=–—―─一]{2}|—", text) else f"{text}[partly struck out]"
        start, end = round(first * len(text)), round(last * len(text))
        return f"{text[:start]}~~{text[start:end]}~~{text[end:]}" if _has_letters(text[start:end]) else text

    def _line_through(self, word: Word) -> tuple[float, float]:
        """Where it starts and ends, as shares of the word's width."""
        left, top, right, bottom = (round(edge * self.scale) for edge in word[:4])
        height, width = bottom - top, right - left
        if left < 0 or top < 0 or right > self.width or height < 8 or width < max(10, 0.6 * height):
            return 0, 0
        stroke = b"\1" * min(width - 2, round(1.3 * height))

        def row(number: int) -> bytes:
            return self.pixels[number * self.width + left : number * self.width + right]

        solid = [number for number in range(top + height * 2 // 5, top + height * 2 // 3 + 1) if stroke in row(number)]
        # Light words on a dark ground have solid rows above and below them too.
        if not solid or len(solid) > max(2, height // 6) or stroke in row(top):
            return 0, 0
        if sum(row(number).count(1) for number in range(top, bottom)) > 0.6 * width * height:  # Or it is mostly dark.
            return 0, 0
        start, end = row(solid[0]).index(stroke), row(solid[0]).rindex(stroke) + len(stroke)
        # Serifs can join up along the top or the foot of the letters. A strike has some of them on both sides.
        if min(row(number).count(1, start, end) for number in (solid[0] - 2, solid[-1] + 2)) < (end - start) / 12:
            return 0, 0
        return (0, 1) if len(stroke) == width - 2 else (start / width, end / width)

    def has_drawing(self, words: Iterable[Word]) -> bool:
        rest, rows = bytearray(self.pixels), len(self.pixels) // self.width
        for word in words:
            left, top, right, bottom = (round(edge * self.scale) for edge in word[:4])
            left, right = max(0, left - 4), min(self.width, right + 4)
            blank = bytes(max(0, right - left))
            for row in range(max(0, top - 3), min(rows, bottom + 3)) if blank else ():
                rest[row * self.width + left : row * self.width + right] = blank
        inked = sum(rest.find(1, start, start + self.width) >= 0 for start in range(0, len(rest), self.width))
        return inked > _DRAWN_POINTS * self.scale


def _has_letters(text: str) -> bool:
    """Two different ones, since a dash or the character for "one" is a line itself."""
    return len(set(_UNJOINED.findall(text))) > 1


def pages(output: bytes, sizes: Iterable[float]) -> Iterator[Ink]:
    """From pdftoppm's grey pictures, one after another. `sizes` are the pages' longer sides, in points."""
    position = 0
    for size in sizes:
        if not (header := re.compile(rb"P5\s(\d+) (\d+)\s255\s").match(output, position)):
            return
        position = header.end() + int(header[1]) * int(header[2])
        yield Ink(output[header.end() : position].translate(_DARK), int(header[1]), PIXELS / size)
