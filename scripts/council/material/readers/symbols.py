"""Characters that depend on a font or a counter: Symbol and Wingdings, and the numbers of lists."""

from __future__ import annotations

_SYMBOL_LOW = " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"
_SYMBOL_HIGH = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪\ufffd〉∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"
_FONTS = {
    "symbol": {**dict(enumerate(_SYMBOL_LOW, 0x20)), **dict(enumerate(_SYMBOL_HIGH, 0xA0))},
    "wingdings": dict(zip(b' "(*CDJKLlnoquvx\x9f\xa7\xa8\xab\xd8\xdf\xe0\xe1\xe2\xe7\xe8\xf0\xfb\xfc\xfd\xfe',
                          " ✂☎✉👍👎☺😐☹●■□❑◆❖☒•▪☐★➢←→↑↓←→⇨✗✓☒☑")),
    "wingdings 2": dict(zip(b" OPQRST\xa3", " ✗✓☒☑☒☒☐")),
    "wingdings 3": {0x20: " "},
    "webdings": dict(zip(b" ar", " ✓✗")),
}  # fmt: skip
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40,
          "x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}  # fmt: skip
_SERIES = {"①": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳", "甲": "甲乙丙丁戊己庚辛壬癸"}


def in_font(text: str, font: str) -> str:
    """What a font of symbols draws for the text. The writer marks U+FFFD, which stands for an unknown one."""
    table = _FONTS.get(font.lower())
    if table is None:
        return text
    return "".join(table.get(ord(each) & 0xFF, "\ufffd") if ord(each) >> 8 in (0, 0xF0) else each for each in text)


def numeral(number: int, first: str) -> str:
    """The number in the series that begins with `first`: a, A, i, I, 01, 1st, 一, ① or 甲. Any other gives digits."""
    if not 0 < number < 4000:
        return str(number)
    if first in ("A", "I"):
        return numeral(number, first.lower()).upper()
    if first == "a":
        return chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    if first == "i":
        letters = ""
        for sign, worth in _ROMAN.items():
            count, number = divmod(number, worth)
            letters += sign * count
        return letters
    if first == "1st":
        return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
    if first == "一" and number < 100:
        digits = ["", *"一二三四五六七八九"]
        tens, ones = divmod(number, 10)
        return (digits[tens] if tens > 1 else "") + ("十" if tens else "") + digits[ones]
    if number <= len(_SERIES.get(first, "")):
        return _SERIES[first][number - 1]
    return f"{number:02}" if first == "01" else str(number)


def count(counters: dict[int, int], level: int, start: int) -> None:
    """Counts one more item of a list, after which the deeper levels begin again."""
    counters[level] = counters.get(level, start - 1) + 1
    for deeper in [each for each in counters if each > level]:
        del counters[deeper]
