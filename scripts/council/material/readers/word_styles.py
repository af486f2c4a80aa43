"""What a Word document's styles and lists make of a paragraph or a run."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element

from council.base.records import NamedTuple
from council.material.readers.package import value
from council.material.readers.symbols import count, in_font, numeral

_SETTINGS = {"strike", "dstrike", "vanish", "vertAlign", "outlineLvl", "numId", "ilvl", "rStyle", "pStyle"}
_SERIES = {
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
    "decimalZero": "01",
    "ordinal": "1st",
    "chineseCounting": "一",
    "chineseCountingThousand": "一",
    "japaneseCounting": "一",
    "taiwaneseCountingThousand": "一",
    "ideographDigital": "一",
    "ideographTraditional": "甲",
    "decimalEnclosedCircle": "①",
    "decimalEnclosedCircleChinese": "①",
}


def _offset(distance: str) -> str:
    """The script that text raised or lowered by hand looks like. Less than two points only aligns it."""
    if not (match := re.fullmatch(r"(-?\d{1,9}(?:\.\d+)?)(pt)?", distance)):
        return ""
    points = float(match[1]) / (1 if match[2] else 2)
    return "superscript" if points >= 2 else "subscript" if points <= -2 else ""


def _stated(properties: Element | None) -> dict[str, str]:
    found = {}
    for setting in () if properties is None else properties:
        if setting.tag in _SETTINGS:
            found[setting.tag] = setting.get("val", "1")
        elif setting.tag == "position":
            found["offset"] = _offset(setting.get("val", ""))
        elif setting.tag == "numPr":
            found.update(_stated(setting))
        elif setting.tag == "rFonts" and "ascii" in setting.attrib:
            found["font"] = setting.attrib["ascii"]
        elif setting.tag == "framePr":
            found["dropCap"] = setting.get("dropCap", "none")
    return found


class Styles:
    def __init__(self, styles: Element) -> None:
        self._styles = {style.get("styleId", ""): style for style in styles.findall("style")}
        self._resolved: dict[str, dict[str, str]] = {}

    def settings(self, properties: Element | None) -> dict[str, str]:
        """The settings of a <w:pPr> or a <w:rPr>, laid over those of the style that it names."""
        stated = _stated(properties)
        name = stated.get("rStyle") or stated.get("pStyle")
        return {**self.named(name), **stated} if name else stated

    def named(self, name: str) -> dict[str, str]:
        if name not in self._resolved:
            self._resolved[name] = {}  # Ends a circle of styles that are based on each other.
            if (style := self._styles.get(name)) is not None:
                found = {**self.named(value(style, "basedOn")), **_stated(style.find("pPr"))}
                if heading := re.fullmatch(r"heading ([1-9])|title", value(style, "name").lower()):
                    found["outlineLvl"] = str(int(heading[1] or 1) - 1)
                self._resolved[name] = {**found, **_stated(style.find("rPr"))}
        return self._resolved[name]


class _Level(NamedTuple):
    start: int = 1
    series: str = "decimal"
    pattern: str = ""
    legal: bool = False  # Shows every level in digits.
    style: str = ""
    restarts: bool = True


def _levels(parent: Element) -> dict[int, _Level]:
    return {
        int(level.get("ilvl", "0")): _Level(
            int(value(level, "start", "0")),
            value(level, ".//numFmt", "decimal"),
            in_font(value(level, "lvlText")[:200], _stated(level.find("rPr")).get("font", "")),
            level.find("isLgl") is not None,
            value(level, "pStyle"),
            value(level, "lvlRestart") != "0",
        )
        for level in parent.findall(".//lvl")[:9]
    }


class Lists:
    """Word stores no list numbers. Lists with one definition share their counters, unless one says where to start."""

    def __init__(self, numbering: Element) -> None:
        definitions = {each.get("abstractNumId", ""): each for each in numbering.findall("abstractNum")}
        by_style = {value(each, "styleLink"): key for key, each in definitions.items()}
        aliases = {key: by_style.get(value(each, "numStyleLink", "\0"), key) for key, each in definitions.items()}
        levels = {key: _levels(each) for key, each in definitions.items()}
        self._lists: dict[str, tuple[dict[int, _Level], dict[int, int]]] = {}
        self._starts: dict[tuple[str, int], int] = {}
        counters: dict[str, dict[int, int]] = {}
        for each in numbering.findall("num"):
            key, definition = each.get("numId", ""), aliases.get(value(each, "abstractNumId"), "")
            own = {**levels.get(definition, {}), **_levels(each)}
            for override in each.findall("lvlOverride"):
                level = int(override.get("ilvl", "0"))
                if (start := value(override, "startOverride")) and level in own:
                    self._starts[key, level] = int(start)
                    own[level] = own[level]._replace(start=int(start))
            self._lists[key] = own, counters.setdefault(definition, {})

    def label(self, settings: dict[str, str]) -> str:
        """Counts the paragraph, and gives what stands in front of it."""
        key = settings.get("numId", "")
        if key not in self._lists:
            return ""
        levels, counters = self._lists[key]
        styled = (index for index, each in levels.items() if each.style == settings.get("pStyle"))
        depth = int(settings.get("ilvl") or next(styled, 0))
        if depth not in levels or not 0 <= depth < 9:
            return ""
        level = levels[depth]
        if (start := self._starts.pop((key, depth), None)) is not None:
            counters[depth] = start - 1
        kept = {index: n for index, n in counters.items() if index > depth and not levels.get(index, level).restarts}
        count(counters, depth, level.start)
        counters.update(kept)
        for index in range(depth):
            counters.setdefault(index, levels.get(index, level).start)

        def number(match: re.Match[str]) -> str:
            index = int(match[1]) - 1
            shown = levels.get(index, level)
            series = "1" if level.legal else _SERIES.get(shown.series, "1")
            return "" if shown.series == "none" else numeral(counters.get(index, shown.start), series)

        label = re.sub(r"%([1-9])", number, level.pattern).strip()
        if level.series == "bullet" and label not in "☐☒☑✓✗":
            label = "-"
        indent = "" if "outlineLvl" in settings else "  " * depth
        return f"{indent}{label} " if label else ""
