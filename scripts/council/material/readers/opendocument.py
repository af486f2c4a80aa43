"""An OpenDocument text with its tracked changes accepted: the body, then the notes, the headers and the footers."""

from __future__ import annotations

import posixpath
import re
from contextlib import nullcontext
from xml.etree.ElementTree import Element

from council.base.messages import Message
from council.material.readers import equations
from council.material.readers.package import Package
from council.material.readers.result import Reading, Refusal
from council.material.readers.symbols import count, in_font, numeral
from council.material.readers.writer import MERGED_LEFT, MERGED_UP, PLAIN, SCRIPTS, Style, Writer

_SKIPPED = {"tracked-changes", "deletion", "forms", "ruby-text", "number", "binary-data", "desc"}
_SPACES = re.compile(r"[ \t\r\n]{2,}|[\t\r\n]")


def read(data: bytes, limit: int) -> Reading:
    package = Package(data, limit)
    if package.optional("META-INF/manifest.xml").find(".//encryption-data") is not None:
        raise Refusal("encrypted")
    return _Document(package, Writer(limit)).read()


class _Document:
    def __init__(self, package: Package, out: Writer) -> None:
        self._package, self._out = package, out
        self._content, self._shared = package.tree("content.xml"), package.optional("styles.xml")
        definitions = self._shared.findall("*/*") + self._content.findall("automatic-styles/*")
        self._styles = {each.get("name", ""): each for each in definitions if each.tag == "style"}
        self._resolved: dict[str, dict[str, str]] = {}
        self._lists = {
            each.get("name", "") if each.tag == "list-style" else "outline": {
                int(level.get("level", "1")): level for level in each
            }
            for each in definitions
            if each.tag in ("list-style", "outline-style")
        }
        self._counters: dict[str, dict[int, int]] = {}  # By a list's id, and by its style for the latest list.
        self._list: tuple[str, int, dict[int, int]] = ("", 0, {})  # The open list's style, depth and counters.
        self._label: str | None = None
        self._notes: list[Element] = []
        self._boxes: list[Element] = []

    def read(self) -> Reading:
        out, body = self._out, self._content.find("body/text")
        if body is None:
            raise Refusal("damaged", Message("it holds no text document"))
        self._children(body, {})
        self._write_boxes()
        for number, note in enumerate(self._notes, 1):
            out.write(f"[^{number}]: ")
            self._children(note, {})
            out.end_line()
        seen = {""}
        for margin in self._shared.findall("master-styles/master-page/*"):
            shown = "".join(margin.itertext()).strip()
            if margin.tag.startswith(("header", "footer")) and shown not in seen and margin.get("display") != "false":
                seen.add(shown)
                out.write(f"[{margin.tag[:6]}] ")
                self._children(margin, {})
        return out.finish()

    def _settings(self, name: str) -> dict[str, str]:
        if name not in self._resolved:
            self._resolved[name] = {}  # Ends a circle of styles that are based on each other.
            if (style := self._styles.get(name)) is not None:
                found = dict(self._settings(style.get("parent-style-name", "")))
                for properties in style.findall("text-properties"):
                    for key in ("display", "text-position", "text-line-through-style", "font-name"):
                        if key in properties.attrib:
                            found[key] = properties.attrib[key]
                self._resolved[name] = found
        return self._resolved[name]

    def _children(self, parent: Element, settings: dict[str, str], inline: bool = False) -> None:
        if inline:
            self._text(parent.text, settings)
        for child in parent:
            self._element(child, settings, inline)
            if inline:
                self._text(child.tail, settings)

    def _text(self, text: str | None, settings: dict[str, str]) -> None:
        if not text:
            return
        if settings.get("display") == "none":
            self._out.lose("hidden")
            return
        style = PLAIN
        if settings:
            position = settings.get("text-position", "0").partition(" ")[0].rstrip("%")
            script = SCRIPTS.get(position) or ("^" if float(position) > 0 else "_" if float(position) else "")
            style = Style(settings.get("text-line-through-style", "none") != "none", script)
        self._out.write(in_font(_SPACES.sub(" ", text), settings.get("font-name", "")), style)

    def _element(self, element: Element, settings: dict[str, str], inline: bool) -> None:
        out, tag = self._out, element.tag
        if tag in ("p", "h", "span"):
            settings = {**settings, **self._settings(element.get("style-name", ""))}
        if tag in ("p", "h"):
            self._paragraph(element, settings)
        elif tag in ("s", "tab"):
            out.write("\t" if tag == "tab" else " " * min(int(element.get("c", "1")), 80))
        elif tag == "line-break":
            out.end_line(keep_empty=True)
        elif tag == "a":
            start, address = out.position(), element.get("href", "")
            self._children(element, settings, inline and element.find("frame") is None)
            out.link(start, "" if address.startswith("#") else address)
        elif tag == "list":
            self._write_list(element)
        elif tag == "table":
            out.end_line()
            self._children(element, {})
        elif tag == "table-row":
            self._row(element)
        elif tag == "note":
            self._notes += element.findall("note-body")
            out.write(f"[^{len(self._notes)}]")
        elif tag == "annotation":
            author = f" by {element.findtext('creator')}" if element.findtext("creator") else ""
            self._out = out.apart()
            self._children(element, {})
            comment, self._out = self._out.finish().text, out
            out.aside(f"comment{author}: {comment.strip()}")
        elif tag == "frame":
            self._frame(element)
        elif tag in ("custom-shape", "rect", "ellipse"):
            self._boxes.append(element)
        elif (tag == "section" and element.get("display") == "none") or element.get("is-hidden") == "true":
            out.lose("hidden")
        elif tag not in _SKIPPED and not tag.endswith("-source"):
            self._children(element, settings, inline and tag != "g")

    def _paragraph(self, paragraph: Element, settings: dict[str, str]) -> None:
        out, label, self._label = self._out, self._label, None
        level = max(1, min(int(paragraph.get("outline-level", "1")), 10)) if paragraph.tag == "h" else 0
        if level and label is None and paragraph.get("is-list-header") != "true":
            label = self._numbered("outline", level, self._counters.setdefault("outline", {}), paragraph)
        with out.heading(level) if level else nullcontext():
            out.write(label.lstrip() if label and level else label or "")
            self._children(paragraph, settings, inline=True)
        out.end_line(keep_empty=True)
        self._write_boxes()

    def _write_boxes(self) -> None:
        boxes, self._boxes = self._boxes, []
        for box in boxes:
            if box.find(".//p") is not None:
                self._out.write("[text box] ")
                self._children(box, {})

    def _write_list(self, element: Element) -> None:
        outer = style, depth, counters = self._list
        style = element.get("style-name", style)
        if not depth:
            continued = element.get("continue-list") or (style if element.get("continue-numbering") == "true" else None)
            counters = self._counters.get(continued, {}) if continued else {}
            self._counters[style] = self._counters[element.get("id", style)] = counters
        self._list = style, depth + 1, counters
        for item in element:
            if item.tag == "list-item" and len(item) and item[0].tag != "list":
                self._label = self._numbered(style, depth + 1, counters, item)
            self._children(item, {})
        self._list = outer

    def _numbered(self, style: str, depth: int, counters: dict[int, int], item: Element) -> str:
        levels = self._lists.get(style, {})
        level, indent = levels.get(depth), "  " * (depth - 1)
        if level is None or "num-format" not in level.attrib:
            return "" if style == "outline" else f"{indent}- "
        count(counters, depth, int(level.get("start-value", "1")))
        for outer in range(1, depth):
            counters.setdefault(outer, 1)
        counters[depth] = int(item.get("start-value", counters[depth]))
        shown = range(max(1, depth + 1 - int(level.get("display-levels", "1"))), depth + 1)
        series = {each: levels.get(each, level).get("num-format", "")[:1] for each in shown}
        number = ".".join(numeral(counters[each], first) for each, first in series.items() if first)
        label = (level.get("num-prefix", "") + number + level.get("num-suffix", "")).strip()
        return f"{indent}{label} " if label else ""

    def _row(self, row: Element) -> None:
        column = spanned = 0
        for cell in row:
            repeats = int(cell.get("number-columns-repeated", "1"))
            self._out.charge(max(0, repeats - 1) * sum(1 for _ in cell.iter()) if repeats > 1 else 0)
            for _ in range(repeats):
                if cell.tag == "covered-table-cell":
                    self._out.skip_cell(column, MERGED_LEFT if column < spanned else MERGED_UP)
                else:
                    spanned = column + int(cell.get("number-columns-spanned", "1"))
                    with self._out.cell(column):
                        self._children(cell, {})
                column += 1
        self._out.end_row()

    def _frame(self, frame: Element) -> None:
        description = frame.findtext("desc") or frame.findtext("title") or ""
        if (box := frame.find("text-box")) is not None:
            self._boxes.append(box)
        elif (embedded := frame.find("object")) is not None:
            content = self._package.optional(posixpath.normpath(f"{embedded.get('href')}/content.xml"))
            if content.tag == "math":
                self._out.write(equations.mathml(content))
            else:
                self._out.lose("object" if content.find("body/chart") is None else "chart", description)
        else:
            self._out.lose("object" if frame.find("image") is None else "picture", description)
