"""One notation for every format: scripts, struck words, tables, links and the markers of what is lost."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from council.base.messages import Message
from council.base.records import NamedTuple
from council.material.readers.embedded import without_base64
from council.material.readers.result import Origin, Reading, Refusal, Span
from council.model.plan import Landmark
from council.model.terms import LandmarkKind, Loss

Script = Literal["", "^", "_"]
SCRIPTS: dict[str, Script] = {"superscript": "^", "subscript": "_", "super": "^", "sub": "_", "sup": "^"}
UNMARKED = ("st", "nd", "rd", "th", "®", "™")  # These mean the same on the line as above it.
MERGED_UP = "[merged up]"
MERGED_LEFT = "[merged left]"
_LABELS: dict[Loss, str] = {"hidden": "hidden text left out", "uncalculated": "not calculated"}
# Whatever else would end a line, steer a terminal, or fail to be saved as UTF-8.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_PRIVATE = re.compile("[\ue000-\uf8ff\ufffd]+")


class Style(NamedTuple):
    struck: bool = False
    script: Script = ""


PLAIN = Style()


def one_line(text: str) -> str:
    return " ".join(text.split())


def grouped(text: str) -> str:
    """In brackets, unless it is one number or one character."""
    return text if len(text) == 1 or re.fullmatch(r"\d+(\.\d+)?", text) else f"({text})"


class Writer:
    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.length = 0
        self._pieces: list[str] = []
        self._losses: Counter[Loss] = Counter()
        self._landmarks: list[tuple[int, LandmarkKind, str]] = []  # Each with its offset in the text.
        self._spans: list[Span] = []
        self._style = PLAIN
        self._held: list[tuple[str, Origin | None]] = []  # Styled text, whose marks depend on where it ends.
        self._asides: list[str] = []
        self._cell_depth = 0
        self._gap = ""  # Written only if more text follows in the same cell.
        self._charged = 0

    def write(self, text: str, style: Style = PLAIN, origin: Origin | None = None) -> None:
        if not text:
            return
        if len(text) >= 800 or not text.isprintable() or "64," in text or "\ufffd" in text:
            cleaned = self._cleaned(text)
            if cleaned != text:
                text, origin = cleaned, None
        if style != self._style:
            self._release(text[0])
            self._style = style
        if style == PLAIN:
            self._append(text, origin)
            return
        self.charge(len(text))
        start, end = len(text) - len(text.lstrip()), len(text.rstrip())
        for first, last in ((0, start), (start, end), (max(start, end), len(text))):
            if first < last:
                self._held.append((text[first:last], origin and origin._replace(offset=origin.offset + first)))

    def label(self, text: str) -> None:
        """Plain text of the reader's own making, which needs no cleaning."""
        self._release()
        self._append(text)

    def charge(self, amount: int) -> None:
        """Counts what is not yet text, so that a small file cannot ask for endless work by repeating it."""
        self._charged += amount
        if self._charged > 2 * self.limit:
            raise Refusal("oversized", Message("{limit:,} characters", limit=self.limit))

    def lose(self, kind: Loss, detail: str = "") -> None:
        label = _LABELS.get(kind, kind)
        marker = f"[{label}: {one_line(detail)}]" if detail.strip() else f"[{label}]"
        self._release()
        if kind != "hidden" or self._pieces[-1:] != [marker]:  # One hidden passage is often many runs.
            self._losses[kind] += 1
            self.write(marker)

    def aside(self, text: str) -> None:
        """Waits for the paragraph's end, so that a sentence can be quoted as the reader saw it."""
        self.charge(len(text))
        self._asides.append(f"[{one_line(text)}]")

    def apart(self) -> Writer:
        """A writer for text that is placed later, such as a comment. What it loses is counted here."""
        other = Writer(self.limit)
        other._losses = self._losses
        return other

    def position(self) -> int:
        self._release()
        return len(self._pieces)

    def since(self, position: int) -> str:
        self._release()
        return one_line("".join(piece[:500] for piece in self._pieces[position : position + 50]))

    def link(self, position: int, address: str) -> None:
        """Gives the address of the text that was written since `position`."""
        words = self.since(position)
        if address and words.rstrip("/") not in (address.rstrip("/"), address.removeprefix("mailto:")):
            self.aside(f'link "{words[:40]}": {address}' if words else f"link: {address}")

    def landmark(self, kind: LandmarkKind, name: str, title: str = "") -> None:
        """Opens a page, a slide, a sheet or a notebook's cell with a line of its own."""
        self._landmarks.append((self.length, kind, one_line(_CONTROLS.sub(" ", name))))
        self.line(f"[{kind} {one_line(f'{name} {title}')}]")

    @contextmanager
    def heading(self, level: int) -> Iterator[None]:
        self._release()
        start = self.length
        if not self._cell_depth:
            self._gap = "#" * min(level, 6) + " "
        position = self.position()
        yield
        if name := self.since(position).lstrip("# "):
            self._landmarks.append((start, "heading", name[:100]))

    def line(self, text: str) -> None:
        self.write(text)
        self.end_line()

    def end_line(self, keep_empty: bool = False) -> None:
        self._release()
        asides, self._asides = self._asides, []
        for aside in asides:
            self.space()
            self.write(aside)
        if self._cell_depth:
            self.space()
            return
        self._gap = ""
        if keep_empty or (self._pieces and self._pieces[-1][-1] != "\n"):
            self._append("\n")

    def space(self) -> None:
        """A space, if there is text on both sides of it."""
        if self._held:
            if self._held[-1][0] != " ":
                self._held.append((" ", None))
        elif self._pieces and self._pieces[-1][-1] not in " \n" and not self._gap:
            self._gap = " "

    @contextmanager
    def cell(self, column: int, width: int = 1) -> Iterator[None]:
        """Holds its paragraphs on the row's line, and fills the columns that it spans. Columns count from 0."""
        self.charge(max(1, width))
        # A table inside a cell has another bar, so the outer columns can still be counted.
        bar = " ¦ " if self._cell_depth else " | "
        if column:
            self.write(bar)
        start = self.length
        self._cell_depth += 1
        yield
        self.end_line()
        self._cell_depth -= 1
        self._gap = ""
        self.write((bar + MERGED_LEFT if self.length > start else bar) * (width - 1))

    def skip_cell(self, column: int, marker: str = "") -> None:
        with self.cell(column):
            self.write(marker)

    def end_row(self) -> None:
        if self._cell_depth:
            self.write(";")
        self.end_line()

    def finish(self) -> Reading:
        self.end_line()
        text = "".join(self._pieces)
        landmarks = []  # By line, since masking moves the text and keeps its lines.
        line, done = 1, 0
        for offset, kind, name in sorted(self._landmarks):
            line += text.count("\n", done, offset)
            done = offset
            landmarks.append(Landmark(line, kind, name))
        return Reading(text, dict(self._losses), tuple(landmarks), tuple(self._spans))

    def _cleaned(self, text: str) -> str:
        reading = without_base64(_CONTROLS.sub(" ", text.replace("\r\n", "\n")))
        self._losses.update(reading.losses)
        text, symbols = _PRIVATE.subn("[symbol]", reading.text)
        if symbols:
            self._losses["symbol"] += symbols
        return text

    def _release(self, following: str = "") -> None:
        if not self._held:
            return
        held, self._held = self._held, []
        whole = "".join(text for text, _ in held)
        words = whole.strip()
        opening = closing = ""
        if self._style.script and not (self._style.script == "^" and words in UNMARKED):
            runs_on = following.isalnum() and following.isascii() and not whole[-1].isspace()
            bare = grouped(words) == words and not runs_on
            opening, closing = (self._style.script, "") if bare else (f"{self._style.script}(", ")")
        if self._style.struck:
            opening, closing = f"~~{opening}", f"{closing}~~"
        visible = [index for index, (text, _) in enumerate(held) if not text.isspace()]
        if visible:
            held.insert(visible[-1] + 1, (closing, None))
            held.insert(visible[0], (opening, None))
        for text, origin in held:
            if text:
                self._append(text, origin)

    def _append(self, text: str, origin: Origin | None = None) -> None:
        if self._gap:
            self._pieces.append(self._gap)
            self.length += len(self._gap)
            self._gap = ""
        start = self.length
        self.length += len(text)
        if self.length > self.limit:
            raise Refusal("oversized", Message("{limit:,} characters", limit=self.limit))
        self._pieces.append(text)
        if origin:
            self._spans.append(Span(start, self.length, origin))
