"""Shapes, pictures, charts and diagrams, which Word, Excel and PowerPoint store alike."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from council.material.readers import equations
from council.material.readers.number_formats import displayed
from council.material.readers.package import Package, is_on, words
from council.material.readers.symbols import count, in_font, numeral
from council.material.readers.writer import MERGED_LEFT, MERGED_UP, Style, Writer

_SERIES = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I", "circleN": "①", "ea1ChsP": "一"}


class Drawings:
    def __init__(self, package: Package, part: str, out: Writer) -> None:
        self._package, self._part, self._out = package, part, out
        self.text_boxes: list[Element] = []  # They hold Word's paragraphs, so Word's reader writes them.

    def write(self, element: Element, description: str = "") -> None:
        tag, out = element.tag, self._out
        names = element.find("docPr") if tag in ("inline", "anchor") else element.find("*/cNvPr")
        if names is not None:
            if is_on(names.get("hidden")):
                out.lose("hidden")
                return
            description = names.get("descr") or names.get("title") or description
        if tag == "txbxContent":
            self.text_boxes.append(element)
        elif tag == "txBody":
            self._paragraphs(element)
        elif tag == "tbl":
            self._table(element)
        elif tag in ("pic", "imagedata", "blipFill"):
            out.lose("picture", description)
        elif tag in ("oleObj", "object", "contentPart", "videoFile", "audioFile"):
            out.lose("object", description)
        elif tag == "chart":
            self._chart(self._package.optional(self._package.target(self._part, element.get("r:id"))))
        elif tag == "relIds":
            points = self._package.optional(self._package.target(self._part, element.get("dm"))).iter("pt")
            out.lose("chart", "; ".join(filter(None, map(words, points))))
        elif tag == "textpath":
            out.write(element.get("string", ""))
        else:
            for child in element[:1] if tag == "AlternateContent" else element:
                self.write(child, element.get("alt", description))

    def _paragraphs(self, body: Element) -> None:
        out = self._out
        counters: dict[int, int] = {}
        out.end_line()
        for paragraph in body.findall("p"):
            settings = paragraph.find("pPr")
            level = 0 if settings is None else min(int(settings.get("lvl", "0")), 8)
            numbering = paragraph.find("pPr/buAutoNum")
            if words(paragraph):
                out.write("  " * level)
                count(counters, level, 1 if numbering is None else int(numbering.get("startAt", "1")))
                if numbering is None:
                    del counters[level]
                else:
                    kind = numbering.get("type", "")
                    number = numeral(counters[level], _SERIES.get(kind[:7], "1"))
                    out.write(f"({number}) " if "Both" in kind else f"{number}) " if "Paren" in kind else f"{number}. ")
            for child in paragraph:
                self._run(child)
            out.end_line()

    def _run(self, run: Element) -> None:
        out = self._out
        if run.tag == "br":
            out.end_line()
        elif run.tag in ("r", "fld"):
            settings = next(run.iter("rPr"), run)
            raised = float(settings.get("baseline", "0").rstrip("%"))
            style = Style(
                settings.get("strike", "noStrike") != "noStrike", "^" if raised > 0 else "_" if raised else ""
            )
            fonts = {font.tag: font.get("typeface", "") for font in settings}
            text = in_font(run.findtext("t", ""), fonts.get("latin", ""))
            text = "".join(in_font(each, fonts.get("sym", "")) if each >= "\uf000" else each for each in text)
            link = settings.find("hlinkClick")
            start = 0 if link is None else out.position()
            out.write(text, style)
            if link is not None and not link.get("action"):
                out.link(start, self._package.target(self._part, link.get("r:id")))
        elif run.tag == "m":
            out.write("".join(map(equations.office, run)))
        elif run.tag == "AlternateContent":
            for child in run.findall("Choice[1]/*"):
                self._run(child)

    def _table(self, table: Element) -> None:
        self._out.end_line()
        for row in table.findall("tr"):
            for column, cell in enumerate(row.findall("tc")):
                if is_on(cell.get("vMerge")) or is_on(cell.get("hMerge")):
                    self._out.skip_cell(column, MERGED_UP if is_on(cell.get("vMerge")) else MERGED_LEFT)
                else:
                    with self._out.cell(column):
                        self.write(cell)
            self._out.end_row()

    def _chart(self, chart: Element) -> None:
        """Its look is lost, but its titles and the figures that it plots are stored with it."""
        facts = [words(title) for title in chart.iter("title")]
        for series in chart.iter("ser"):
            labels = _points(series.find("cat")) or _points(series.find("xVal"))
            figures = _points(series.find("val")) or _points(series.find("yVal"))
            pairs = (f"{labels[key]} = {figure}" if key in labels else figure for key, figure in figures.items())
            facts.append(f"{series.findtext('tx//v', '')} ({', '.join(pairs)})")
        self._out.lose("chart", "; ".join(filter(None, facts)))


def _points(data: Element | None) -> dict[str, str]:
    if data is None:
        return {}
    code = data.findtext(".//formatCode")
    points: dict[str, list[str]] = {}
    for point in data.iter("pt"):
        text = point.findtext("v", "")
        points.setdefault(point.get("idx", ""), []).append(displayed(text, code) if code else text)
    return {key: " ".join(levels) for key, levels in points.items()}
