"""Equations on one line, as people type them: 1/2, √9, x^(n+1). Office has its own markup, and the others MathML."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element

from council.material.readers.package import is_on, value
from council.material.readers.symbols import in_font
from council.material.readers.writer import grouped


def _scripts(below: str, above: str) -> str:
    return (f"_{grouped(below)}" if below else "") + (f"^{grouped(above)}" if above else "")


def _root(degree: str, inside: str) -> str:
    return f"root({degree}, {inside})" if degree else f"√{grouped(inside)}"


def _joined(terms: list[tuple[str, str]]) -> str:
    """Joins (tag, text) so that 2 and 1/2 do not read as 21/2, nor x^2 and 3 as x^23."""
    terms = [(tag, text) for tag, text in terms if text]
    pieces = []
    for index, (tag, text) in enumerate(terms):
        before = terms[index - 1][1][-1] if index else " "
        after = terms[index + 1][1][0] if index + 1 < len(terms) else " "
        if tag in ("f", "mfrac") and (before.isalnum() or before in ")/" or after.isalnum() or after in "(√"):
            text = f"({text})"
        elif tag not in ("r", "t", "mi", "mn", "mo") and text[-1] not in ")]" and after.isalnum():
            text += " "
        pieces.append(text)
    return "".join(pieces)


def office(element: Element) -> str:
    tag = element.tag
    if tag == "t":
        return element.text or ""
    if tag == "sym":
        return in_font(chr(int(element.get("char", "FFFD"), 16)), element.get("font", ""))
    if tag.endswith("Pr") or tag in ("del", "moveFrom"):
        return ""
    terms = [(child.tag, office(child)) for child in element]
    part = dict(terms).get
    base, below, above = part("e", ""), part("sub", ""), part("sup", "")
    items = [text for name, text in terms if name in ("e", "mr", "oMath")]
    settings = element.find(f"{tag}Pr")
    if tag == "f":
        bar = " choose " if value(settings, "type") == "noBar" else "/"
        return grouped(part("num", "")) + bar + grouped(part("den", ""))
    if tag == "rad":
        return _root(part("deg", ""), base)
    if tag in ("sSub", "sSup", "sSubSup"):
        return (base if base.isalpha() or element.find("e/d") is not None else grouped(base)) + _scripts(below, above)
    if tag == "sPre":
        return f"{_scripts(below, above)} {base}"
    if tag == "d":
        return (
            value(settings, "begChr", "(") + value(settings, "sepChr", "|").join(items) + value(settings, "endChr", ")")
        )
    if tag == "nary":
        return f"{value(settings, 'chr', '∫')}{_scripts(below, above)} {base}"
    if tag == "func":
        return part("fName", "") + (base if base.startswith("(") else f"({base})")
    if tag in ("limLow", "limUpp"):
        return base + ("_" if tag == "limLow" else "^") + grouped(part("lim", ""))
    if tag in ("acc", "bar"):
        return grouped(base) + value(settings, "chr", "\u0302" if tag == "acc" else "\u0305")
    if tag == "m":
        return f"[{'; '.join(items)}]"
    if tag in ("mr", "eqArr", "oMathPara"):
        return (", " if tag == "mr" else "; ").join(items)
    if tag == "r" and element.find("rPr/strike") is not None and is_on(value(element, "rPr/strike", "1")):
        return f"~~{_joined(terms)}~~"
    return _joined(terms)


def mathml(element: Element) -> str:
    tag = element.tag
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if not len(element):
        return (element.text or "").strip()
    terms = [(child.tag, mathml(child)) for child in element]
    items = [text for _, text in terms]
    first, second, third = [*items, "", ""][:3]
    if tag == "mfrac":
        bar = " choose " if re.fullmatch("0[a-z]*", element.get("linethickness", "")) else "/"
        return grouped(first) + bar + grouped(second)
    if tag in ("msqrt", "mroot"):
        return _root(second, first) if tag == "mroot" else _root("", _joined(terms))
    if tag in ("msub", "munder", "msubsup", "munderover", "msup", "mover"):
        scripts = _scripts("", second) if tag in ("msup", "mover") else _scripts(second, third)
        return (first if first.isalpha() else grouped(first)) + scripts
    if tag == "mfenced":
        return element.get("open", "(") + ", ".join(items) + element.get("close", ")")
    if tag in ("mtable", "mtr"):
        return f"[{'; '.join(items)}]" if tag == "mtable" else ", ".join(items)
    return _joined(terms)
