"""A saved web page as a browser shows it. No script is run, and nothing is fetched."""

from __future__ import annotations

import codecs
import json
import re
from contextlib import nullcontext
from html.parser import HTMLParser
from xml.etree.ElementTree import Element, TreeBuilder

from council.base.messages import Message
from council.material.readers import equations
from council.material.readers.result import Reading, Refusal
from council.material.readers.style_sheets import Styles
from council.material.readers.symbols import numeral
from council.material.readers.writer import MERGED_UP, PLAIN, SCRIPTS, Style, Writer


def _tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


_HEADINGS = _tags("h1 h2 h3 h4 h5 h6")
_BLOCKS = _HEADINGS | _tags(
    "address article aside blockquote caption center dd details div dl dt fieldset figcaption figure footer form "
    "header hr legend li main nav ol option p pre section summary table td th title tr ul"
)
_VOID = _tags("area base br col embed hr img input link meta param source track wbr")
_UNSEEN = _tags("script style template noscript datalist rp rt")
_OBJECTS = _tags("audio canvas embed iframe object video")
# Start tags that end an open element, and the elements beyond which they do not look for it.
_ENDS = {
    **dict.fromkeys(_BLOCKS, (_tags("p"), _tags("table td th button"))),
    "li": (_tags("li"), _tags("ol ul table")),
    "a": (_tags("a"), _BLOCKS),
    "option": (_tags("option"), _tags("select")),
    "tr": (_tags("tr"), _tags("table")),
    **dict.fromkeys(("dd", "dt"), (_tags("dd dt"), _tags("dl table"))),
    **dict.fromkeys(("td", "th"), (_tags("td th"), _tags("tr table"))),
}
_MAX_DEPTH = 150
_CHARSET = re.compile(rb"""<meta[^<>]{0,200}charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_SPACES = re.compile(r"[ \t\r\n\f]{2,}|[\t\r\n\f]")
# Browsers and mail programs read these labels as the wider encodings that people meant.
_WIDER = {"iso8859-1": "cp1252", "ascii": "utf-8", "gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932"}


def codec(label: str) -> str:
    try:
        name = codecs.lookup(label).name
    except LookupError:
        return "utf-8"
    return _WIDER.get(name, name)


def read(data: bytes, limit: int) -> Reading:
    encoding: str = json.detect_encoding(data)
    if encoding == "utf-8" and (declared := _CHARSET.search(data, 0, 2**16)) and b"16" not in declared[1]:
        encoding = codec(declared[1].decode())
    try:
        markup = data.decode(encoding)
    except UnicodeError:
        raise Refusal("encoding", encoding) from None
    out = Writer(limit)
    write(markup, out)
    return out.finish()


def write(markup: str, out: Writer) -> None:
    if markup.count("<") > out.limit // 4:
        raise Refusal("oversized", Message("{limit:,} tags", limit=out.limit // 4))
    parser = _Parser()
    # Closing the parser can take quadratic time on an unfinished tag, so a last tag pushes the text out instead.
    parser.feed(markup + "<wbr>")
    page = parser.finish()
    _Page(out, Styles(page, _UNSEEN, out.limit)).children(page, PLAIN)
    if parser.rawdata:
        out.lose("unreadable", "the rest of the page, after a tag that never ends")
    out.end_line()


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self._builder = TreeBuilder()
        self._builder.start("page", {})
        self._open: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _ENDS:
            self._end(*_ENDS[tag])
        if len(self._open) >= _MAX_DEPTH:  # Tags that are never closed pile up. They become siblings.
            self._builder.end(self._open.pop())
        self._builder.start(tag, {name: text or "" for name, text in attrs})
        if tag in _VOID:
            self._builder.end(tag)
        else:
            self._open.append(tag)

    def handle_endtag(self, tag: str) -> None:
        self._end(frozenset([tag]), _tags("table"))

    def handle_data(self, data: str) -> None:
        self._builder.data(data)

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """Browsers take <![if …]> for a comment, where the standard library may raise an error."""
        end = self.rawdata.find(">", i)
        return end + 1 if end >= 0 else -1

    def finish(self) -> Element:
        for tag in reversed(["page", *self._open]):
            self._builder.end(tag)
        return self._builder.close()

    def _end(self, tags: frozenset[str], bounds: frozenset[str]) -> None:
        if tags.isdisjoint(self._open):
            return
        for depth in range(len(self._open) - 1, -1, -1):
            if self._open[depth] in tags:
                while len(self._open) > depth:
                    self._builder.end(self._open.pop())
                return
            if self._open[depth] in bounds:
                return


class _Page:
    def __init__(self, out: Writer, styles: Styles) -> None:
        self._out, self._styles = out, styles
        self._preformatted = 0
        self._lists: list[tuple[str, int, int]] = []  # Each open list's series (none: bullets), next number and step.
        self._labelled = -1  # Where a list's label ended, so that the item's first paragraph stays beside it.

    def children(self, parent: Element, style: Style) -> None:
        self._text(parent.text, style)
        for child in parent:
            if self._shows(child):
                self._element(child, style)
            self._text(child.tail, style)

    def _shows(self, element: Element) -> bool:
        if element.tag in _UNSEEN:
            return False
        hidden = "hidden" in element.attrib or self._styles.of(element).hidden
        if hidden and any(text.strip() for text in element.itertext()):
            self._out.lose("hidden")
        return not hidden

    def _text(self, text: str | None, style: Style) -> None:
        if text and self._preformatted:
            self._out.write(text, style)
        elif text:
            text = _SPACES.sub(" ", text)
            if text[0] == " ":
                self._out.space()
            self._out.write(text.strip(" "), style)
            if text[-1] == " ":
                self._out.space()

    def _element(self, element: Element, style: Style) -> None:
        out, tag, look = self._out, element.tag, self._styles.of(element)
        struck = style.struck or tag in ("s", "strike", "del") or look.struck
        style = Style(struck, SCRIPTS.get(look.aligned) or SCRIPTS.get(tag, style.script))
        if tag in _BLOCKS and out.length != self._labelled:
            out.end_line()
        if tag == "br":
            out.end_line()
        elif tag in ("img", "svg"):
            out.lose("picture", element.get("alt") or element.findtext("title", ""))
        elif tag in _OBJECTS:
            out.lose("object", element.get("title", tag))
        elif tag == "math":
            out.write(equations.mathml(element))
        elif tag == "input":
            self._input(element)
        elif tag == "table" and _holds_data(element):
            self._table(element, style)
        elif tag in ("ol", "ul"):
            first, step = (len(element.findall("li")), -1) if "reversed" in element.attrib else (1, 1)
            self._lists.append(
                (element.get("type", "1") if tag == "ol" else "", _number(element, "start", first), step)
            )
            self.children(element, style)
            self._lists.pop()
        elif tag == "a" and re.match(r"(?i)https?:|mailto:|tel:", element.get("href", "")):
            start = out.position()
            self.children(element, style)
            out.link(start, element.attrib["href"])
        else:
            if tag == "li":
                self._label(element)
            self._preformatted += tag == "pre"
            with out.heading(int(tag[1])) if tag in _HEADINGS else nullcontext():
                self.children(element, style)
            self._preformatted -= tag == "pre"
        if tag in _BLOCKS:
            out.end_line()
        elif tag == "button":
            out.space()

    def _label(self, item: Element) -> None:
        label = "-"
        if self._lists and (series := self._lists[-1][0]):
            _, expected, step = self._lists[-1]
            number = _number(item, "value", expected)
            self._lists[-1] = series, number + step, step
            label = f"{numeral(number, series)}."
        self._out.write(f"{'  ' * (len(self._lists) - 1)}{label} ")
        self._labelled = self._out.length

    def _input(self, field: Element) -> None:
        kind = field.get("type", "").lower()
        if kind in ("checkbox", "radio"):
            self._out.write("☒" if "checked" in field.attrib else "☐")
        elif kind not in ("hidden", "password"):
            self._out.space()
            self._out.write(field.get("value", ""))

    def _table(self, table: Element, style: Style) -> None:
        out = self._out
        for caption in table.findall("caption"):
            self._element(caption, style)
        merged_until: dict[int, int] = {}
        for number, row in enumerate(filter(self._shows, table.iter("tr"))):
            column = 0
            for cell in filter(self._shows, row):
                while merged_until.get(column, 0) > number:
                    out.skip_cell(column, MERGED_UP)
                    column += 1
                width = max(1, min(_number(cell, "colspan", 1), 1000))
                with out.cell(column, width):
                    self._element(cell, style)
                merged_until.update(dict.fromkeys(range(column, column + width), number + _number(cell, "rowspan", 1)))
                column += width
            while merged_until.get(column, 0) > number:
                out.skip_cell(column, MERGED_UP)
                column += 1
            out.end_row()


def _holds_data(table: Element) -> bool:
    """False for a table that only lays out the page, as those in emails do, or that has text outside its cells."""
    if any(inner is not table for inner in table.iter("table")) or not any(len(row) > 1 for row in table.iter("tr")):
        return False
    cells = table.findall("caption") + table.findall(".//tr/*")
    return _length(table) == sum(map(_length, cells))


def _length(element: Element) -> int:
    return sum(len(text.strip()) for text in element.itertext())


def _number(element: Element, attribute: str, default: int) -> int:
    digits = re.match(r"\s*(-?\d{1,9})", element.get(attribute, ""))
    return int(digits[1]) if digits else default
