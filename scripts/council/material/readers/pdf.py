"""A PDF's text page by page, through Poppler's pdftotext."""

from __future__ import annotations

import html
import re
import shutil
import subprocess
import tempfile
import textwrap
import threading
from collections import Counter
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from council.material.readers.result import Reading, Refusal
from council.material.readers.writer import UNMARKED, Writer, grouped

_SECONDS = 30
_GUTTER = re.compile(r" {3,}")
_WORD = re.compile(r'<word xMin="([^"]*)" yMin="([^"]*)" xMax="([^"]*)" yMax="([^"]*)">([^<]*)</word>')


class _Word(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    text: str


def read(data: bytes, limit: int) -> Reading:
    program = shutil.which("pdftotext")
    if not program:
        raise Refusal("no-program")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "material.pdf")
        path.write_bytes(data)
        options = ["-enc", "UTF-8", "-eol", "unix", str(path), "-"]
        pages = _run([program, "-layout", *options], path, limit, 8).split("\f")[:-1]
        if not any(page.strip() for page in pages):
            raise Refusal("scan")
        if sum(len(page) - page.count(" ") for page in pages) > limit:
            raise Refusal("oversized", f"{limit:,} characters")
        try:
            boxes = _run([program, "-bbox-layout", *options], path, limit, 60).split("<page ")[1:]
        except Refusal as refusal:  # Xpdf has a program of the same name, without this option.
            raise Refusal("no-program") if refusal.reason == "damaged" else refusal from None
        pictures = _pictures(path, limit)
    out = Writer(limit)
    for number, (page, markup) in enumerate(zip_longest(pages, boxes, fillvalue=""), 1):
        out.landmark("page", str(number))
        lines = [_words(line) for line in markup.split("</line>")]
        # The layout keeps a table's rows together, but would splice the sentences of two columns.
        if _has_columns(page):
            out.line("\n".join(" ".join(marked for _, marked in line) for line in lines if line))
        else:
            _write_layout(re.sub(r"\n{3,}", "\n\n", textwrap.dedent(page)).strip("\n"), lines, out)
        if not page.strip():
            out.lose("unreadable", "this page has no text, and may be a scan")
        elif count := pictures[str(number)]:
            out.lose("picture", f"{count} on this page")
        out.end_line()
    return out.finish()


def _words(line: str) -> list[tuple[str, str]]:
    """Each word as the layout has it, and with its scripts marked: 106 and 10^6. Small type beside large is one."""
    words: list[tuple[str, str]] = []
    base = last = None
    for *box, text in _WORD.findall(line):
        left, top, right, bottom = map(float, box)
        word = _Word(left, top, right, bottom, html.unescape(text))
        plain = marked = ""
        if base and last and abs(left - last.right) < 0.1 * (height := base.bottom - base.top):
            plain, marked = words.pop()
            shift = (base.top + base.bottom - top - bottom) / 2
            if bottom - top < 0.85 * height and not -0.17 * height < shift < 0.05 * height:
                sign = "^" if shift > 0 else "_"
                shown = word.text if word.text in UNMARKED else sign + grouped(word.text)
                words.append((plain + word.text, marked + shown))
                last = word
                continue
        gap = " " if last is not base and marked and word.text[:1].isalnum() else ""
        words.append((plain + word.text, marked + gap + word.text))
        base = last = word
    return words


def _write_layout(page: str, lines: list[list[tuple[str, str]]], out: Writer) -> None:
    """The layout shows no scripts. They are put back, or listed where the page has the word both ways."""
    forms: dict[str, set[str]] = {}
    for plain, marked in chain.from_iterable(lines):
        forms.setdefault(plain, set()).add(marked)
    present = set(page.split())
    certain = {plain: min(marked) for plain, marked in forms.items() if len(marked) == 1 and plain in present}
    out.line(re.sub(r"\S+", lambda word: certain.get(word[0], word[0]), page))
    for plain in forms:
        if plain not in certain and (scripts := sorted(forms[plain] - {plain})):
            out.lose("symbol", f"{plain} on this page may be {' or '.join(scripts)}")
            out.end_line()


def _has_columns(page: str) -> bool:
    """Whether many lines hold two stretches of prose side by side."""
    lines = [_GUTTER.split(line.strip()) for line in page.split("\n") if line.strip()]
    paired = sum(sum(_is_prose(stretch) for stretch in line) > 1 for line in lines)
    return paired >= max(5, len(lines) // 5)


def _is_prose(stretch: str) -> bool:
    return len(stretch) >= 25 or (len(stretch) >= 14 and not stretch.isascii() and " " not in stretch)


def _pictures(path: Path, limit: int) -> Counter[str]:
    """Pictures by page. The program that lists them comes with pdftotext."""
    program = shutil.which("pdfimages")
    rows = _run([program, "-list", str(path)], path, limit, 8).splitlines() if program else []
    return Counter(row.split()[0] for row in rows if row.split()[2:3] == ["image"])


def _run(command: list[str], path: Path, limit: int, padding: int) -> str:
    """`padding` is the bytes of output that are allowed for each character of the limit."""
    with path.with_suffix(".log").open("w+b") as log:
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log) as process:
            timer = threading.Timer(_SECONDS, process.kill)
            timer.start()
            try:
                output = process.stdout.read(padding * limit + 1) if process.stdout else b""
                if len(output) > padding * limit:
                    raise Refusal("oversized", f"{limit:,} characters")
                failed = process.wait()
            finally:
                timer.cancel()
                process.kill()
        log.seek(0)
        if failed and re.search(rb"password|Permission", log.read(2**16)):
            raise Refusal("encrypted")
    if failed:
        raise Refusal("damaged", f"pdftotext failed on it, or took more than {_SECONDS} seconds")
    return output.decode("utf-8", "replace")
