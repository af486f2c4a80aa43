"""A Word document with its tracked changes accepted: the body, then the notes, the headers and the footers."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from copy import copy
from xml.etree.ElementTree import Element

from council.material.readers import equations
from council.material.readers.drawings import Drawings
from council.material.readers.package import Package, is_on, value, words
from council.material.readers.result import Origin, Reading
from council.material.readers.symbols import in_font
from council.material.readers.word_styles import Lists, Styles
from council.material.readers.writer import MERGED_LEFT, MERGED_UP, PLAIN, SCRIPTS, Script, Style, Writer

OUR_NAME = "Codex Council"  # The author of the changes and comments in a corrected copy.
# Removed text, a pronunciation guide, and a drawing's second copy.
_SKIPPED = {"del", "moveFrom", "rt", "Fallback", "pPr", "sdtPr", "sdtEndPr", "tcPr"}
CHARACTERS = {"tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}
# Fields that Word draws anew each time, and stores no result for.
_DRAWN = re.compile(r"\s*(EQ|SYMBOL|MACROBUTTON|LISTNUM|AUTONUM)", re.IGNORECASE)
_HYPERLINK = re.compile(r'\s*HYPERLINK\s+(?:"([^"]*)"|([^\s\\]\S*))(?:\s+\\l\s+"([^"]*)")?', re.IGNORECASE)


def read(data: bytes, limit: int) -> Reading:
    return _Document(Package(data, limit), Writer(limit)).read()


class _Field:
    """A field is an instruction, which nobody sees, and then its result."""

    def __init__(self) -> None:
        self.instruction: list[str] = []
        self.result_from: int | None = None


class _Document:
    def __init__(self, package: Package, out: Writer) -> None:
        self._package, self._out = package, out
        self._main = self._part = package.main("word/document.xml")
        self._styles = Styles(package.optional(package.companion(self._main, "styles")))
        self._lists = Lists(package.optional(package.companion(self._main, "numbering")))
        self._comments = {each.get("id"): each for each in package.optional(package.companion(self._main, "comments"))}
        self._commented_from: dict[str | None, int] = {}
        self._notes: dict[tuple[str, str | None], int] = {}
        self._fields: list[_Field] = []
        self._instructions = 0  # How many of the open fields have not reached their result.
        self._joined = False  # The last paragraph runs on into the next.
        self._note_opens = False
        self._drawings = Drawings(package, self._part, out)

    def read(self) -> Reading:
        package, out = self._package, self._out
        self._write_part(self._main, package.stream(self._main, "body"))
        parts = {kind: package.companion(self._main, f"{kind}s") for kind in ("footnote", "endnote")}
        notes = {(note.tag, note.get("id")): note for part in parts.values() for note in package.optional(part)}
        for key, number in list(self._notes.items()):
            out.write(f"[^{number}]: ")
            self._note_opens = True
            self._write_part(parts[key[0]], notes.get(key, ()))
        seen = {""}
        for kind in ("header", "footer"):
            for part in package.related(self._main, kind):
                content = package.optional(part)
                shown = words(content) or "".join(picture.tag for picture in content.iter("pic"))
                if shown not in seen:
                    seen.add(shown)
                    out.write(f"[{kind}] ")
                    self._write_part(part, content)
        return out.finish()

    def _write_part(self, part: str, blocks: Iterable[Element]) -> None:
        self._part, self._drawings = part, Drawings(self._package, part, self._out)
        self._content(blocks, {})
        self._out.end_line()
        self._joined = self._note_opens = False
        if self._instructions:
            self._out.lose("unreadable", "a field that never ends")
        self._fields, self._instructions = [], 0

    def _content(self, elements: Iterable[Element], inherited: dict[str, str]) -> None:
        out = self._out
        for element in elements:
            tag = element.tag
            if tag == "r":
                self._run(element, inherited)
            elif tag == "p":
                self._paragraph(element)
            elif tag == "tbl":
                self._table(element)
            elif tag in ("oMath", "oMathPara"):
                out.write(equations.office(element))
            elif tag in ("hyperlink", "fldSimple"):
                start = out.position()
                self._content(element, inherited)
                address = self._package.target(self._part, element.get("r:id"))
                if address and element.get("anchor"):
                    address += f"#{element.get('anchor')}"
                out.link(start, address or _address(element.get("instr", "")))
            elif tag == "commentRangeStart":
                self._commented_from[element.get("id")] = out.position()
            elif tag in ("altChunk", "subDoc"):
                out.lose("object", "an inserted document")
            elif tag not in _SKIPPED:
                self._content(element, inherited)

    def _paragraph(self, paragraph: Element) -> None:
        out, properties = self._out, paragraph.find("pPr")
        settings = self._styles.settings(properties)
        mark = None if properties is None else properties.find("rPr")
        removed = mark is not None and any(each.tag in ("del", "moveFrom") for each in mark)
        runs_on = removed or self._is_hidden(mark, settings)
        if runs_on and all(self._is_hidden(run.find("rPr"), settings) for run in _within(paragraph, "r")):
            self._content(paragraph, settings)  # Nothing of it shows, so it takes no number and no line.
            if not self._joined:
                out.end_line()
            return
        level = 9 if self._joined else int(settings.get("outlineLvl", "9"))
        with out.heading(level + 1) if 0 <= level < 9 else nullcontext():
            if not self._joined:
                out.write(self._lists.label(settings))
            self._content(paragraph, settings)
        self._joined = runs_on or is_on(settings.get("dropCap"))
        if not self._joined:
            out.end_line(keep_empty=True)
        boxes, self._drawings.text_boxes = self._drawings.text_boxes, []
        for box in boxes:
            out.end_line()
            out.write("[text box] ")
            self._content(box, {})

    def _is_hidden(self, properties: Element | None, inherited: dict[str, str]) -> bool:
        return is_on(self._styles.settings(properties).get("vanish", inherited.get("vanish")))

    def _run(self, run: Element, inherited: dict[str, str]) -> None:
        out, properties = self._out, run.find("rPr")
        settings = inherited if properties is None else {**inherited, **self._styles.settings(properties)}
        style, hidden, font = PLAIN, False, ""
        if settings:
            struck = is_on(settings.get("strike")) or is_on(settings.get("dstrike"))
            style = Style(struck, SCRIPTS.get(settings.get("vertAlign", "")) or _moved(run, settings, inherited))
            hidden, font = is_on(settings.get("vanish")), settings.get("font", "")
        offset, styled = 0, style != PLAIN or in_font("a", font) != "a"
        for child in run:
            tag, text = child.tag, child.text or ""
            if tag == "fldChar":
                self._field(child)
            elif tag == "instrText" and self._fields:
                self._fields[-1].instruction.append(text)
            elif tag == "rPr" or self._instructions:
                pass
            elif hidden and tag != "commentReference":
                if text.strip() or len(child) or tag in ("sym", "footnoteReference", "endnoteReference"):
                    out.lose("hidden")
            elif tag == "t":
                shown = in_font(text, font).replace("\n", " ").replace("\r", " ")
                if self._note_opens:
                    shown = shown.lstrip()
                    self._note_opens = not shown
                origin = Origin(self._part, int(run.attrib["@"]), offset + len(text) - len(shown), styled)
                out.write(shown, style, origin if text.endswith(shown) else None)
            elif tag in CHARACTERS and not self._note_opens:
                out.write(CHARACTERS[tag], style, Origin(self._part, int(run.attrib["@"]), offset, styled))
            else:
                self._special(child, style, settings)
            if tag == "t":
                offset += len(text)
            elif tag in CHARACTERS:
                offset += 1

    def _special(self, element: Element, style: Style, settings: dict[str, str]) -> None:
        """Whatever a run holds besides text."""
        out, tag = self._out, element.tag
        if tag in CHARACTERS:
            out.write("" if self._note_opens else CHARACTERS[tag], style)
        elif tag in ("br", "cr"):
            out.end_line(keep_empty=True)
        elif tag in ("sym", "symEx"):
            out.write(in_font(chr(int(element.get("char", "FFFD"), 16)), element.get("font", "")), style)
        elif tag in ("footnoteReference", "endnoteReference"):
            note = (tag.removesuffix("Reference"), element.get("id"))
            out.write(f"[^{self._notes.setdefault(note, len(self._notes) + 1)}]")
        elif tag == "commentReference":
            self._comment(element.get("id"))
        elif tag == "ruby":
            self._content(element, settings)
        elif tag == "AlternateContent":
            for child in element.findall("Choice[1]/*"):
                self._special(child, style, settings)
        elif tag in ("drawing", "pict", "object", "contentPart"):
            self._drawings.write(element)

    def _comment(self, key: str | None) -> None:
        # Our own are an earlier verdict and not the author's text. Read back, they would sway the next council.
        if (comment := self._comments.pop(key, None)) is None or comment.get("author") == OUR_NAME:
            return
        about = self._out.since(self._commented_from[key])[:40] if key in self._commented_from else ""
        inside = copy(self)
        inside._out, inside._fields, inside._joined = self._out.apart(), [], False
        inside._write_part(self._package.companion(self._main, "comments"), comment)
        author = f" by {comment.get('author')}" if comment.get("author") else ""
        subject = f' on "{about}"' if about else ""
        self._out.aside(f"comment{author}{subject}: {inside._out.finish().text.strip()}")

    def _field(self, boundary: Element) -> None:
        kind = boundary.get("fldCharType")
        if kind == "begin":
            self._fields.append(_Field())
            self._instructions += 1
            if (box := boundary.find("ffData/checkBox")) is not None:
                ticked = value(box, "default", "0") if box.find("checked") is None else value(box, "checked", "1")
                self._out.write("☒" if is_on(ticked) else "☐")
            if choices := boundary.findall("ffData/ddList/listEntry"):
                self._out.write(choices[int(value(boundary, "ffData/ddList/result", "0"))].get("val", ""))
        elif self._fields:
            field = self._fields[-1]
            if field.result_from is None:
                field.result_from = self._out.position()
                self._instructions -= 1
            if kind == "end":
                instruction = "".join(self._fields.pop().instruction)
                if _DRAWN.match(instruction) and self._out.position() == field.result_from:
                    self._out.lose("object", instruction)
                self._out.link(field.result_from, _address(instruction))

    def _table(self, table: Element) -> None:
        out = self._out
        out.end_line()
        for row in _within(table, "tr"):
            if row.find("trPr/del") is not None:
                continue
            before = int(value(row.find("trPr"), "gridBefore", "0"))
            for column in range(before):
                out.skip_cell(column)
            for column, cell in enumerate(_within(row, "tc"), before):
                merges = {each.tag: each.get("val", "continue") for each in cell.findall("tcPr/*")}
                with out.cell(column, int(merges.get("gridSpan", "1"))):
                    if merges.get("vMerge") == "continue":
                        out.write(MERGED_UP)
                    elif merges.get("hMerge") == "continue" and not words(cell):
                        out.write(MERGED_LEFT)
                    elif "cellDel" not in merges:
                        self._content(cell, {})
                self._joined = False
            out.end_row()


def _moved(run: Element, settings: dict[str, str], inherited: dict[str, str]) -> Script:
    """The script of a run that is off its line. A drop cap, a whole paragraph or a phrase is moved only for layout."""
    offset = settings.get("offset", "")
    if not offset or offset == inherited.get("offset") or is_on(settings.get("dropCap")):
        return ""
    return SCRIPTS[offset] if len("".join(run.itertext()).split()) == 1 else ""


def _within(parent: Element, tag: str) -> Iterator[Element]:
    """Children with the tag, also where a content control or a tracked insertion wraps them."""
    for child in parent:
        if child.tag == tag:
            yield child
        elif child.tag not in _SKIPPED:
            yield from _within(child, tag)


def _address(instruction: str) -> str:
    link = _HYPERLINK.match(instruction)
    return (link[1] or link[2] or "") + (f"#{link[3]}" if link[3] else "") if link else ""
