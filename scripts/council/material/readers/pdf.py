"""A PDF's text page by page, through Poppler's pdftotext."""

from __future__ import annotations

import html
import re
import shutil
import subprocess
import tempfile
import textwrap
import threading
from collections.abc import Iterator
from itertools import chain, islice, repeat
from pathlib import Path

from council.base.messages import Message
from council.material.readers import ink
from council.material.readers.ink import Ink, Word
from council.material.readers.result import Reading, Refusal
from council.material.readers.writer import UNMARKED, Writer, grouped

_SECONDS = 30
_PAGES_DRAWN = 60  # Drawing a page takes far longer than reading it.
_PAGES_AT_ONCE = 6
_SCAN_INCHES = 30
_MOST_PIECES = 40  # Of one word.
_SIZE = re.compile(r'width="([^"]*)" height="([^"]*)"')
_BULLET = re.compile(r"(?m)((?:^|\f) *)[\uf0b7\uf0a7](?= )")  # Word's, which are letters of a font of symbols.
_GUTTER = re.compile(r" {3,}")
_WORD = re.compile(r'<word xMin="([^"]*)" yMin="([^"]*)" xMax="([^"]*)" yMax="([^"]*)">([^<]*)</word>')


def read(data: bytes, limit: int) -> Reading:
    program = shutil.which("pdftotext")
    if not program:
        raise Refusal("no-program")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "material.pdf")
        path.write_bytes(data)
        options = ["-enc", "UTF-8", "-eol", "unix", str(path), "-"]
        pages = _BULLET.sub(r"\1•", _run([program, "-layout", *options], path, limit, 8)).split("\f")[:-1]
        if not any(page.strip() for page in pages):
            raise Refusal("scan")
        if sum(len(page) - page.count(" ") for page in pages) > limit:
            raise Refusal("oversized", Message("{limit:,} characters", limit=limit))
        try:
            boxes = _run([program, "-bbox-layout", *options], path, limit, 60).split("<page ")[1:]
        except Refusal as refusal:  # Xpdf has a program of the same name, without this option.
            raise Refusal("no-program") if refusal.reason == "damaged" else refusal from None
        pictures = _pictures(path, limit)
        out = Writer(limit)
        raws = _run([program, "-raw", *options], path, limit, 8).split("\f")
        views = zip(pages, chain(boxes, repeat("")), chain(raws, repeat("")), _inks(path, boxes))
        for number, (page, markup, raw, drawn) in enumerate(views, 1):
            out.landmark("page", str(number))
            page, lines = _rejoined(page, [_boxes(line) for line in markup.split("</line>")], raw)
            _write_page(page, lines, drawn, pictures.get(str(number), []), out)
    return out.finish()


def _rejoined(page: str, lines: list[list[Word]], raw: str) -> tuple[str, list[list[Word]]]:
    """The layout splits words whose letters are spaced out. The raw order does not, so it says which pieces are one."""
    whole, spaced = set(raw.split()), f" {' '.join(raw.split())} "
    for line in lines:
        for first, word in enumerate(line):
            pieces = [word.text]
            for last in range(first + 1, min(len(line), first + _MOST_PIECES)):
                if line[last].top != word.top or line[last].left - line[last - 1].right > (word.bottom - word.top) / 4:
                    break
                pieces.append(line[last].text)
            while len(pieces) > 1 and ("".join(pieces) not in whole or f" {' '.join(pieces)} " in spaced):
                pieces.pop()
            if len(pieces) > 1:
                end = first + len(pieces)
                line[first:end] = [word._replace(right=line[end - 1].right, text="".join(pieces))]
                split = rf"(?<!\S){' +'.join(map(re.escape, pieces))}(?!\S)"
                page = re.sub(split, lambda found: found[0].replace(" ", ""), page)
    return page, lines


def _write_page(page: str, boxes: list[list[Word]], drawn: Ink | None, pictures: list[float], out: Writer) -> None:
    half_page = len(drawn.pixels) / (72 * drawn.scale) ** 2 / 2 if drawn else 0
    is_scan = max(pictures, default=0) > min(_SCAN_INCHES, half_page)  # Its letters run together, and look struck.
    shown = {word: drawn.marked(word) for word in chain(*boxes)} if drawn and not is_scan else {}
    struck = {word: text for word, text in shown.items() if text != word.text}
    lines = [_words(line, struck) for line in boxes]
    # The layout keeps a table's rows together, but would splice the sentences of two columns. Nor can it tell a struck
    # word from the same word elsewhere.
    if _has_columns(page) or {word.text for word in struck} & {one.text for one in chain(*boxes) if one not in struck}:
        out.line("\n".join(" ".join(marked for _, marked in line) for line in lines if line).replace("~~ ~~", " "))
    else:
        _write_layout(re.sub(r"\n{3,}", "\n\n", textwrap.dedent(page)).strip("\n"), lines, out)
    if not page.strip() and (pictures or not drawn or 1 in drawn.pixels):
        out.lose("unreadable", "this page has no text, and may be a scan")
    elif pictures:
        out.lose("picture", f"{len(pictures)} on this page")
    elif not drawn:
        out.lose("drawing", "not looked for")
    elif drawn.has_drawing(chain(*boxes)):
        out.lose("drawing", "lines or shapes on this page")
    out.end_line()


def _inks(path: Path, boxes: list[str]) -> Iterator[Ink | None]:
    """A picture of each page, then None for every page that was not drawn. pdftoppm comes with pdftotext."""
    program = shutil.which("pdftoppm")
    sizes = [max(map(float, size.groups())) for markup in boxes[:_PAGES_DRAWN] if (size := _SIZE.match(markup))]
    for first in range(0, len(sizes), _PAGES_AT_ONCE) if program else ():
        batch = sizes[first : first + _PAGES_AT_ONCE]
        command = [str(program), "-gray", "-aa", "no", "-aaVector", "no", "-scale-to", str(ink.PIXELS)]
        command += ["-f", str(first + 1), "-l", str(first + len(batch)), str(path)]
        try:
            output = _output(command, path, (ink.PIXELS + 2) ** 2, len(batch))
        except Refusal:  # The text is still good, and each page says that it was not looked at.
            break
        yield from islice(chain(ink.pages(output, batch), repeat(None)), len(batch))
    yield from repeat(None)


def _boxes(line: str) -> list[Word]:
    return [
        Word(float(a), float(b), float(c), float(d), html.unescape(text)) for a, b, c, d, text in _WORD.findall(line)
    ]


def _words(line: list[Word], struck: dict[Word, str]) -> list[tuple[str, str]]:
    """Each word as the layout has it, and with its scripts marked: 106 and 10^6. Smaller type may be a script."""
    words: list[tuple[str, str]] = []
    base = last = None
    for word in line:
        left, top, _, bottom, _ = word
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
        words.append((plain + word.text, marked + gap + struck.get(word, word.text)))
        base = last = word
    return words


def _write_layout(page: str, lines: list[list[tuple[str, str]]], out: Writer) -> None:
    """The layout shows no scripts. They are put back, or listed where the page has the word both ways."""
    forms: dict[str, set[str]] = {}
    for plain, marked in chain.from_iterable(lines):
        forms.setdefault(plain, set()).add(marked)
    # The layout can also run the end of one line into the start of another.
    ends, starts = ({line[side][0] for line in lines if line} for side in (-1, 0))
    apart = {
        word: f"{word[:at]} {word[at:]}"
        for word in set(page.split()) - forms.keys()
        for at in range(1, min(len(word), _MOST_PIECES))
        if word[:at] in ends and word[at:] in starts
    }
    page = re.sub(r"\S+", lambda word: apart.get(word[0], word[0]), page) if apart else page
    present = set(page.split())
    certain = {plain: min(marked) for plain, marked in forms.items() if len(marked) == 1 and plain in present}
    out.line(re.sub(r"\S+", lambda word: certain.get(word[0], word[0]), page).replace("~~ ~~", " "))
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


def _pictures(path: Path, limit: int) -> dict[str, list[float]]:
    """The square inches of each picture, by page. The program that lists them comes with pdftotext."""
    program = shutil.which("pdfimages")
    rows = _run([program, "-list", str(path)], path, limit, 8).splitlines() if program else []
    found: dict[str, list[float]] = {}
    for row in map(str.split, rows):
        if row[2:3] == ["image"]:
            density = [int(figure) for figure in row[-4:-2] if figure.isdigit() and int(figure)]
            found.setdefault(row[0], []).append(int(row[3]) * int(row[4]) / max(density) ** 2 if density else 0)
    return found


def _run(command: list[str], path: Path, limit: int, padding: int) -> str:
    return _output(command, path, limit, padding).decode("utf-8", "replace")


def _output(command: list[str], path: Path, limit: int, padding: int) -> bytes:
    """`padding` is the bytes of output that are allowed for each character of the limit."""
    with path.with_suffix(".log").open("w+b") as log:
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log) as process:
            timer = threading.Timer(_SECONDS, process.kill)
            timer.start()
            try:
                output = process.stdout.read(padding * limit + 1) if process.stdout else b""
                if len(output) > padding * limit:
                    raise Refusal("oversized", Message("{limit:,} characters", limit=limit))
                failed = process.wait()
            finally:
                timer.cancel()
                process.kill()
        log.seek(0)
        if failed and re.search(rb"password|Permission", log.read(2**16)):
            raise Refusal("encrypted")
    if failed:
        detail = Message("pdftotext failed on it, or took more than {seconds} seconds", seconds=_SECONDS)
        raise Refusal("damaged", detail)
    return output
