"""A spreadsheet's number as its format shows it: 0.125 as 12.5%, and 45000 as 15 Mar 2023."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache, partial

# Formats that a file names by number. The short date follows the reader's country, so it is given in ISO order.
BUILT_IN = {
    **dict(enumerate(["General", "0", "0.00", "#,##0", "#,##0.00"])),
    **dict(enumerate(["0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??", "yyyy-mm-dd", "d-mmm-yy", "d-mmm", "mmm-yy"], 9)),
    **dict(enumerate(["h:mm AM/PM", "h:mm:ss AM/PM", "h:mm", "h:mm:ss", "yyyy-mm-dd h:mm"], 18)),
    **dict(enumerate(["mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0", "@"], 45)),
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00;(#,##0.00)"),
    **dict.fromkeys((27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58), "yyyy-mm-dd"),
    **dict.fromkeys((32, 33, 34, 35, 55, 56), "h:mm:ss"),
}
_TOKEN = re.compile(
    r'(?i)"[^"]*"|[\\_*].|!\.|\[[^\[\]]*\]|general|am/pm|a/p|上午/下午|e[+-]|y+|m+|d+|h+|s+|a{3,4}|.', re.DOTALL
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+\.?\d*)\]")
# Reversed, because the bound is given first and the number second.
_TESTS = {"<=": operator.ge, ">=": operator.le, "<>": operator.ne, "<": operator.gt, ">": operator.lt, "=": operator.eq}
_TIME = re.compile(r"(?i)y+|m+|d+|h+|s+|a{3,4}|\[(?:h+|m+|s+)\]")
_FRACTION = re.compile(r"([#0?,]+ +)?[#0?]+/([#0?]+|\d+)(.*)")
_HALVES = {"am/pm": ("AM", "PM"), "a/p": ("A", "P"), "上午/下午": ("上午", "下午")}
_PLACES = ("0", "#", "?")
_EXACT = Context(prec=1200, rounding=ROUND_HALF_UP)


_Show = Callable[[float], str]


def displayed(stored: str, code: str, from_1904: bool = False) -> str:
    """A value that is no number, or that its format cannot show, is given as it is stored."""
    try:
        number = float(stored)
        if code != "General" and math.isfinite(number):
            for applies, show, signed in _sections(code[:255], from_1904):
                if applies(number):
                    text = show(number).strip()
                    return f"-{text}" if signed and number < 0 and text.strip("0.,%") else text
        return _general(number)
    except (ValueError, OverflowError):
        return stored


def _general(number: float) -> str:
    return f"{number:.15g}".upper()


@lru_cache(maxsize=256)
def _sections(code: str, from_1904: bool) -> list[tuple[Callable[[float], bool], _Show, bool]]:
    """For each section of a format: when it applies, how it shows a number, and whether it needs a minus sign."""
    groups: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        token = "\\." if token == "!." else token  # As typed in Chinese Excel. Some programs store it so.
        if token == ";":
            groups.append([])
        else:
            groups[-1].append(token)
    numeric = [tokens for tokens in groups[:3] if "@" not in tokens]
    usual = {2: ["[>=0]"], 3: ["[>0]", "[<0]"]}.get(len(numeric), [])
    sections: list[tuple[Callable[[float], bool], _Show, bool]] = []
    for index, tokens in enumerate(numeric):
        condition = _CONDITION.search("".join(tokens + usual[index : index + 1]))
        applies = partial(_TESTS[condition[1]], float(condition[2])) if condition else math.isfinite
        first = next((token for token in tokens if token in _PLACES or _TIME.fullmatch(token)), "0")
        if {"e", "g", "b"} & {token.lower() for token in tokens} and _TIME.fullmatch(first):  # An era's year.
            tokens = _TOKEN.findall("yyyy-mm-dd h:mm" if ":" in tokens else "yyyy-mm-dd")
        show = _figure(tokens) if first in _PLACES else _moment(tokens, from_1904)
        own_sign = any(_literal(token) in ("-", "(") for token in tokens[:4])
        sections.append((applies, show, not own_sign if _CONDITION.search(code) else index == 0))
    return sections


def _literal(token: str) -> str:
    if token[0] == "[":  # A colour, a condition or a language shows nothing. [$€-407] shows its currency.
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    return {'"': token[1:-1], "\\": token[1:], "_": "", "*": ""}.get(token[0], token)


def _unknown(number: float) -> str:
    raise ValueError("a format that might be shown as another number")


def _is_doubtful(tokens: list[str]) -> bool:
    """Whether it scales or splits the digits in a way that `_figure` does not follow."""
    shape = "".join(
        "0" if t in _PLACES else t if t in (",", ".", "%", "!") else "x" * bool(_literal(t)) for t in tokens
    )
    if "general" in map(str.lower, tokens):
        return "," in shape or "%" in shape
    is_grouped_and_split = "0,0" in shape and re.search("0x+0", shape.partition(".")[0]) and "/" not in tokens
    return bool(is_grouped_and_split or re.search(r"%.*%|0[x%]+,|0x*!.*0|\.0*,+0|0,+[.x]+0", shape))


def _figure(tokens: list[str]) -> _Show:
    if _is_doubtful(tokens):
        return _unknown
    places = [index for index, token in enumerate(tokens) if token in _PLACES]
    if not places:
        return lambda number: "".join(_general(abs(number)) if t.lower() == "general" else _literal(t) for t in tokens)
    if "/" in tokens and (shape := _FRACTION.match("".join(map(_literal, tokens[places[0] :])))):
        return partial(_fraction, "".join(map(_literal, tokens[: places[0]])), shape)
    scale = 2 * tokens.count("%")
    split = next((index for index, token in enumerate(tokens) if token.lower() in ("e+", "e-")), len(tokens))
    tokens, mark, exponent = tokens[:split], "".join(tokens[split : split + 1]), _filler(tokens[split + 1 :], False)
    last = max((index for index in places if index < split), default=0)
    thousands = "," in tokens[places[0] : last]
    while tokens[last + 1 : last + 2] == [","]:  # A comma after the digits divides by a thousand.
        scale, last = scale - 3, last + 1
    tokens = [token for index, token in enumerate(tokens) if token != "," or not places[0] < index <= last]
    point = [*tokens, "."].index(".")
    before = _filler(tokens[:point], thousands)
    after = [(each in _PLACES, each.strip("#?") if each in _PLACES else _literal(each)) for each in tokens[point:]]
    precision = Decimal(1).scaleb(-sum(is_place for is_place, _ in after))
    step = max(1, sum(token in _PLACES for token in tokens[:point]))

    def show(number: float) -> str:
        exact, ending = Decimal(f"{abs(number):.15g}").scaleb(scale), ""
        if mark:
            power = exact.adjusted() // step * step if exact else 0
            exact = exact.scaleb(-power)
            ending = mark[0] + ("-" if power < 0 else mark[1].strip("-")) + exponent(str(abs(power)))
        whole, _, part = f"{_EXACT.quantize(exact, precision):f}".partition(".")
        digits = iter(part.rstrip("0"))
        decimals = "".join([next(digits, text) if is_place else text for is_place, text in after])
        return before(whole.lstrip("0")) + decimals + ending

    return show


def _filler(tokens: list[str], thousands: bool) -> Callable[[str], str]:
    """Puts digits into the places from the right. The first place takes all that are left."""
    tokens = tokens if set(tokens) & set(_PLACES) else [*tokens, "#"]
    first, *others = (index for index, token in enumerate(tokens) if token in _PLACES)
    literals = ["" if token in _PLACES else _literal(token) for token in tokens]
    zeros = tokens.count("0")

    def fill(digits: str) -> str:
        shown, digits = literals.copy(), digits.zfill(zeros)
        if thousands and digits:
            digits = f"{int(digits):,}"
        else:
            for index in reversed(others):
                digits, shown[index] = digits[:-1], digits[-1:]
        shown[first] = digits
        return "".join(shown)

    return fill


def _fraction(prefix: str, shape: re.Match[str], number: float) -> str:
    whole = int(abs(number)) if shape[1] else 0
    rest = abs(number) - whole
    if shape[2][0] in _PLACES:
        above, below = Fraction(rest).limit_denominator(10 ** len(shape[2]) - 1).as_integer_ratio()
    else:
        above, below = round(rest * int(shape[2])), int(shape[2])
    if shape[1] and above in (0, below):
        whole, above = whole + above // below, 0
    return prefix + (f"{whole or ''} {above}/{below}".strip() if above else str(whole)) + shape[3]


def _moment(tokens: list[str], from_1904: bool) -> _Show:
    codes = [token.lower() for token in tokens]
    units = [(index, code.strip("[")[0]) for index, code in enumerate(codes) if _TIME.fullmatch(code)]
    letters = " " + "".join(unit for _, unit in units) + " "
    fields = [_literal(token).replace("{", "{{").replace("}", "}}") for token in tokens]
    for position, (index, unit) in enumerate(units):
        width = len(codes[index].strip("[]"))
        if codes[index][0] == "[":
            fields[index] = f"{{elapsed[{'hms'.index(unit)}]:0{width}}}"
        elif unit == "y":
            fields[index] = "{at.year}" if width > 2 else "{at:%y}"
        elif unit == "a":
            fields[index] = "星期{chinese}" if width > 3 else "{chinese}"
        elif width > 2 and unit == "m":
            fields[index] = "{at:%B}" if width > 3 else "{at:%b}"
        elif width > 2 and unit == "d":
            fields[index] = "{at:%A}" if width > 3 else "{at:%a}"
        else:  # "m" is the minute after an hour or before a second, and otherwise the month.
            minutes = letters[position] == "h" or letters[position + 2] == "s"
            names = {"m": "at.minute" if minutes else "at.month", "d": "at.day", "h": "hour", "s": "at.second"}
            fields[index] = f"{{{names[unit]}:0{min(width, 2)}}}"
    decimals = [index for index, code in enumerate(codes) if code == "0"][:3]
    for place, index in enumerate(decimals):
        fields[index] = f"{{fraction[{place}]}}"
    halves = next((_HALVES[code] for code in codes if code in _HALVES), None)
    template = "".join("{half}" if code in _HALVES else field for code, field in zip(codes, fields))

    def show(number: float) -> str:
        if number < 0 and "{elapsed" not in template:
            raise ValueError("a date before the calendar begins")
        seconds = round(abs(number) * 86400, len(decimals))
        # Excel counts a 29 February 1900, which never was.
        epoch = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 31 if number < 60 else 30)
        at = epoch + timedelta(seconds=seconds)
        return template.format(
            at=at,
            hour=(at.hour % 12 or 12) if halves else at.hour,
            half=halves and halves[at.hour // 12],
            chinese="一二三四五六日"[at.weekday()],
            elapsed=(int(seconds) // 3600, int(seconds) // 60, int(seconds)),
            fraction=f"{at.microsecond:06}",
        )

    return show
