"""Secrets inside base64, quoted-printable or percent-encoded text."""

from __future__ import annotations

import binascii
import re
from collections.abc import Callable, Iterator

from council.planning.masking.shapes import Span

Finder = Callable[[str], list[list[Span]]]

_BASE64 = r"[A-Za-z0-9+/]{20,}(?:(?:(?<=[A-Za-z0-9+/]{40})\r?\n[-+ >]?[ \t]{0,20}[A-Za-z0-9+/]+(?=[=\r\n]|\Z)))*={0,2}"
_QUOTED_PRINTABLE = r"=([0-9A-F]{2})|=\r?\n"
_PERCENT = r"%([0-9A-Fa-f]{2})"


def in_base64(text: str, find: Finder) -> Iterator[list[Span]]:
    """Each line of a block that holds a secret."""
    for block in re.finditer(_BASE64, text):
        # In a diff of added lines the first character is a marker, though base64 has a + too.
        is_added = block[0].count("\n+") == block[0].count("\n") > 0
        lines = list(re.finditer(r"(?m)(?!^\+)[A-Za-z0-9+/=]+" if is_added else r"[A-Za-z0-9+/=]+", block[0]))
        digits = "".join(line[0] for line in lines).rstrip("=")
        content = binascii.a2b_base64(digits[: len(digits) - (len(digits) % 4 == 1)] + "==")
        if re.search(rb"[\x00-\x08\x0e-\x1a]", content[:2000]):
            continue
        decoded = content.decode(_charset(text, block.start()), "replace")
        if decoded.count("\ufffd") <= 2 + len(decoded) // 20 and find(decoded):
            yield [(block.start() + line.start(), block.start() + line.end()) for line in lines]


def _charset(text: str, position: int) -> str:
    """A mail's part declares it just above its body."""
    declared = re.search(r'(?i)charset="?(gb|big5)', text[max(0, position - 400) : position])
    return {"gb": "gb18030", "big5": "big5"}[declared[1].lower()] if declared else "utf-8"


def in_escapes(text: str, find: Finder) -> Iterator[list[Span]]:
    if re.search(r"=3D|=[C-E][0-9A-F]=[89AB][0-9A-F]|uoted-[Pp]rintable", text):
        yield from _unescaped(text, _QUOTED_PRINTABLE, find)
    if re.search(r"%3[ADad]|%E[4-9]%", text):
        yield from _unescaped(text, _PERCENT, find)


def _unescaped(text: str, escape: str, find: Finder) -> Iterator[list[Span]]:
    from bisect import bisect_right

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
