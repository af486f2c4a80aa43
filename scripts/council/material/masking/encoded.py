"""Secrets inside base64, quoted-printable or percent-encoded text."""

from __future__ import annotations

import binascii
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

from council.material.masking import Span

Finder = Callable[[str], list[list[Span]]]

NEAR = 300  # Characters: how far a name and its value can be from an escape.
_BASE64 = r"[A-Za-z0-9+/]{20,}(?:(?:(?<=[A-Za-z0-9+/]{40})\r?\n[-+ >]?[ \t]{0,20}[A-Za-z0-9+/]+(?=[=\r\n]|\Z)))*={0,2}"
_URL_SAFE = r"[A-Za-z0-9][A-Za-z0-9_-]{19,}={0,2}"
_QUOTED_PRINTABLE = r"=([0-9A-F]{2})|=\r?\n"
_PERCENT = r"%([0-9A-Fa-f]{2})"


def in_base64(text: str, find: Finder) -> Iterator[list[Span]]:
    """Each line of a block that holds a secret."""
    for block in re.finditer(_BASE64, text):
        # In a diff of added lines the first character is a marker, though base64 has a + too.
        starts_line = text[block.start() - 1 : block.start()] in ("", "\n")
        is_added = block[0].count("\n+") == block[0].count("\n") and (starts_line or "\n" in block[0])
        lines = list(re.finditer(r"(?m)(?!^\+)[A-Za-z0-9+/=]+" if is_added else r"[A-Za-z0-9+/=]+", block[0]))
        if _holds_secret("".join(line[0] for line in lines), text, block.start(), find):
            yield [(block.start() + line.start(), block.start() + line.end()) for line in lines]
    for block in re.finditer(_URL_SAFE, text):
        digits = block[0].replace("-", "+").replace("_", "/")
        if digits != block[0] and _holds_secret(digits, text, block.start(), find):
            yield [block.span()]


def _holds_secret(digits: str, text: str, position: int, find: Finder) -> bool:
    digits = digits.rstrip("=")
    content = binascii.a2b_base64(digits[: len(digits) - (len(digits) % 4 == 1)] + "==")
    if re.search(rb"[\x00-\x08\x0e-\x1a]", content[:2000]):
        return False
    decoded = content.decode(_charset(text, position), "replace")
    return decoded.count("\ufffd") <= 2 + len(decoded) // 20 and bool(find(decoded))


def _charset(text: str, position: int) -> str:
    """A mail's part declares it just above its body."""
    declared = re.search(r'(?i)charset="?(gb|big5)', text[max(0, position - 400) : position])
    return {"gb": "gb18030", "big5": "big5"}[declared[1].lower()] if declared else "utf-8"


def in_escapes(text: str, find: Finder) -> Iterator[list[Span]]:
    soft_break = r"|\r?\n" if "uoted-printable" in text or "uoted-Printable" in text or "=3D" in text else ""
    signs = {_QUOTED_PRINTABLE: rf"=(?:3D|[C-E][0-9A-F]=[89AB]{soft_break})", _PERCENT: r"%(?:3[ADad]|E[4-9]%)"}
    for escape, sign in signs.items():
        for start, end in _surroundings(text, sign):
            for secret in _unescaped(text[start:end], escape, find):
                yield [(start + first, start + last) for first, last in secret]


def _surroundings(text: str, sign: str) -> list[Span]:
    """Whole lines around each sign of an encoding, so that the rest of a long text is not searched twice."""
    found: list[Span] = []
    for place in (match.start() for match in re.finditer(sign, text)):
        covered = found[-1][1] if found else 0
        if covered < min(place + NEAR, len(text)):
            start = text.rfind("\n", covered, max(0, place - NEAR)) + 1
            end = text.find("\n", place + NEAR) + 1 or len(text)
            found.append((found.pop()[0] if found and not start else start, end))
    return found


def _unescaped(text: str, escape: str, find: Finder) -> Iterator[list[Span]]:
    pieces: list[str] = []
    # Where each stretch begins, once decoded and in the text. Inside a stretch the two advance together.
    starts, origins = [0], [0]
    for run in re.finditer(rf"(?:{escape})+", text):
        decoded = bytes.fromhex("".join(re.findall(escape, run[0]))).decode("utf-8", "replace")
        pieces.append(text[origins[-1] : run.start()])
        starts.append(starts[-1] + len(pieces[-1]) + len(decoded))
        origins.append(run.end())
        pieces.append(decoded)

    def origin(position: int) -> int:
        stretch = bisect_right(starts, position) - 1
        return origins[stretch] + position - starts[stretch]

    for secret in find("".join(pieces) + text[origins[-1] :]):
        lines = re.compile(r"(?:(?!=\r?\n)[^\r\n])+")
        spans = [line.span() for start, end in secret for line in lines.finditer(text, origin(start), origin(end))]
        if spans:
            yield spans
