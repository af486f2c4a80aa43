"""An Excel workbook, a row to a line. Each cell has its address, its displayed value and its formula."""

from __future__ import annotations

import re
from functools import lru_cache
from xml.etree.ElementTree import Element

from council.material.readers.drawings import Drawings
from council.material.readers.number_formats import BUILT_IN, displayed
from council.material.readers.package import Package, is_on, value
from council.material.readers.result import Reading
from council.material.readers.symbols import in_font
from council.material.readers.writer import PLAIN, SCRIPTS, Style, Writer, one_line

_Text = list[tuple[str, "Style | None"]]  # Without a style of its own, text has its cell's.
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_COORDINATE = re.compile(r"\$?(?:[A-Z]+|\d+)")
_COLUMNS = 16384
_MARGIN_CODE = re.compile(r'&(?:"[^"]{0,100}"|K[0-9A-Fa-f+-]{6}|\d+|.)')
_MARGIN_FIELDS = {"P": "page", "N": "pages", "D": "date", "T": "time", "F": "file", "A": "sheet", "G": "picture"}
# Strings, sheet names and table columns are matched so that nothing inside them is taken for a reference.
_REFERENCE = re.compile(
    r"""\"[^"]*"|'[^']*'|\[[^\[\]]*\]|(?<![\w.$])"""
    r"(\$?[A-Z]{1,3}\$?\d+|\$?[A-Z]{1,3}:\$?[A-Z]{1,3}|\$?\d+:\$?\d+)(?![\w.(!\[])"
)


def read(data: bytes, limit: int) -> Reading:
    return _Workbook(Package(data, limit), Writer(limit)).read()


class _Workbook:
    def __init__(self, package: Package, out: Writer) -> None:
        self._package, self._out = package, out
        self._main = package.main("xl/workbook.xml")
        self._book = package.tree(self._main)
        self._from_1904 = any(is_on(each.get("date1904")) for each in self._book.findall("workbookPr"))
        styles = package.optional(package.companion(self._main, "styles"))
        codes = {int(each.attrib["numFmtId"]): each.get("formatCode", "") for each in styles.findall("numFmts/numFmt")}
        codes = {**BUILT_IN, **codes}
        fonts = {
            str(index): (_style(font), value(font, "name")) for index, font in enumerate(styles.findall("fonts/*"))
        }
        self._formats = {
            str(index): (
                codes.get(int(each.get("numFmtId", "0"))) or "General",
                *fonts.get(each.get("fontId", ""), (PLAIN, "")),
            )
            for index, each in enumerate(styles.findall("cellXfs/xf"))
        }
        strings = package.companion(self._main, "sharedStrings")
        self._strings = [_text(each) for each in package.stream(strings)] if strings in package else []
        self._shared: dict[str | None, tuple[str, int, int]] = {}

    def read(self) -> Reading:
        out = self._out
        for sheet in self._book.findall("sheets/sheet"):
            out.landmark("sheet", sheet.get("name", ""))
            if sheet.get("state", "visible") == "visible":
                self._sheet(self._package.target(self._main, sheet.get("r:id")))
            else:
                out.lose("hidden", "the whole sheet")
            out.end_line()
        for name in self._book.findall("definedNames/definedName"):
            if not name.get("name", "").startswith("_xl") and not is_on(name.get("hidden")):
                out.line(f"[name {name.get('name')}: {one_line(name.text or '')}]")
        return out.finish()

    def _sheet(self, part: str) -> None:
        package, out = self._package, self._out
        hidden = bytearray(_COLUMNS + 1)
        row = 0
        for element in package.stream(part, "sheetData", self._least_text):
            if element.tag == "row":
                row = int(element.get("r", row + 1))
                self._row(element, row, hidden)
            elif element.tag == "cols":
                for columns in element:
                    first, last = (min(max(int(columns.get(end, "0")), 0), _COLUMNS) for end in ("min", "max"))
                    if is_on(columns.get("hidden")):
                        hidden[first : last + 1] = b"\1" * (last + 1 - first)
            elif element.tag == "mergeCells" and len(element):
                out.line(f"[merged cells: {', '.join(each.get('ref', '') for each in element)}]")
            elif element.tag == "hyperlinks":
                for link in element:
                    if address := package.target(part, link.get("r:id")):
                        out.line(f"{link.get('ref')}: [link: {one_line(address)}]")
            elif element.tag == "headerFooter":
                for margin in element:
                    if shown := one_line(_MARGIN_CODE.sub(_margin_text, margin.text or "")):
                        out.line(f"[{'header' if margin.tag.endswith('Header') else 'footer'}] {shown}")
            elif element.tag == "oleObjects":
                out.lose("object")
        out.end_line()
        for comments in package.related(part, "comments"):
            for comment in package.optional(comments).iter("comment"):
                text = "".join(piece for each in comment.findall("text") for piece, _ in _text(each))
                out.line(f"{comment.get('ref')}: [comment: {text.strip()}]")
        for drawing in package.related(part, "drawing"):
            Drawings(package, drawing, out).write(package.optional(drawing))

    def _least_text(self, sheet: bytearray) -> int:
        """A number that shows takes as much as "A1: 0 | ", or more. A row, a column or a format can hide it."""
        may_hide = re.search(rb"hidden=.[1t]", sheet) or any(";;" in code for code, _, _ in self._formats.values())
        return 0 if may_hide else 8 * (sheet.count(b"</v>") - sheet.count(b't="s"') - sheet.count(b"<v></v>"))

    def _row(self, cells: Element, row: int, hidden_columns: bytearray) -> None:
        out, hidden_row = self._out, is_on(cells.get("hidden"))
        column, bar, left_out = 0, "", False
        for cell in cells:
            address = cell.get("r")
            column = _column(address.rstrip("0123456789")) if address else column + 1
            if not len(cell):
                continue
            code, style, font = self._formats.get(cell.get("s", "0"), ("General", PLAIN, ""))
            text, formula = self._value(cell, code), self._formula(cell.find("f"), row, column)
            if not formula and not any(piece.strip() for piece, _ in text):
                out.charge(sum(len(piece) + 1 for piece, _ in text))
                continue
            if hidden_row or hidden_columns[column] or code == ";;;":
                out.charge(len(formula) + len(text))
                left_out = True
                continue
            out.label(f"{bar}{_letters(column)}{row}: ")
            bar = " | "
            for piece, own in text:
                out.write(piece if own else in_font(piece, font), own or style)
            if formula:
                stored, kind = cell.findtext("v"), cell.get("t")
                if not stored and kind != "inlineStr" and (stored is None or kind != "str"):  # Text may be empty.
                    out.lose("uncalculated")
                out.write(f" (={one_line(formula)})")
        if left_out:
            out.space()
            out.lose("hidden", f"in row {row}")
        out.end_line()

    def _value(self, cell: Element, code: str) -> _Text:
        kind, stored = cell.get("t", "n"), cell.findtext("v")
        if (inline := cell.find("is")) is not None:
            return _text(inline)
        if not stored:
            return []
        if kind == "s":
            return self._strings[int(stored)]
        if kind == "b":
            return [("TRUE" if is_on(stored) else "FALSE", None)]
        return [(displayed(stored, code, self._from_1904) if kind == "n" else _unescaped(stored), None)]

    def _formula(self, formula: Element | None, row: int, column: int) -> str:
        if formula is None:
            return ""
        if formula.text:
            if formula.get("t") == "shared":
                self._shared[formula.get("si")] = formula.text, row, column
            return formula.text.replace("_xlfn.", "")
        if formula.get("si") not in self._shared:
            return ""
        text, first_row, first_column = self._shared[formula.get("si")]
        return _moved(text, row - first_row, column - first_column).replace("_xlfn.", "")


def _margin_text(code: re.Match[str]) -> str:
    """In a printed header, & opens a field, a change of font, or the left, centre or right section."""
    letter = code[0][1]
    if letter in _MARGIN_FIELDS:
        return f"[{_MARGIN_FIELDS[letter]}]"
    return "&" if letter == "&" else " " if letter in "LCR" else ""


def _moved(formula: str, rows: int, columns: int) -> str:
    """A formula that was filled down or across is stored once. Each copy moves the references that have no $."""

    return "".join(
        (str(int(text) + rows) if text.isdigit() else _letters(_column(text) + columns)) if moves else text
        for text, moves in _coordinates(formula)
    )


@lru_cache(maxsize=64)
def _coordinates(formula: str) -> list[tuple[str, bool]]:
    """The formula in pieces, each with whether it is a row or a column that moves."""
    pieces, done = [], 0
    for reference in _REFERENCE.finditer(formula):
        for each in _COORDINATE.finditer(formula, *reference.span(1)) if reference[1] else ():
            pieces += [(formula[done : each.start()], False), (each[0], each[0][0] != "$")]
            done = each.end()
    return [*pieces, (formula[done:], False)]


@lru_cache(maxsize=_COLUMNS)
def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters[:3].upper())))


@lru_cache(maxsize=_COLUMNS)
def _letters(column: int) -> str:
    return _letters((column - 1) // 26) + chr(65 + (column - 1) % 26) if column > 0 else ""


def _style(font: Element) -> Style:
    struck = any(is_on(each.get("val", "1")) for each in font.findall("strike"))
    return Style(struck, SCRIPTS.get(value(font, "vertAlign"), ""))


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text).replace("\r", "").replace("\n", " ")


def _text(string: Element) -> _Text:
    pieces: _Text = []
    for child in string:
        if child.tag == "t":
            pieces.append((_unescaped(child.text or ""), None))
        elif child.tag == "r":
            font, text = child.find("rPr"), _unescaped(child.findtext("t", ""))
            pieces.append((text, None) if font is None else (in_font(text, value(font, "rFont")), _style(font)))
    return [piece for piece in pieces if piece[0]]
