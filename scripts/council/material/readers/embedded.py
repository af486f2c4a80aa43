"""Base64 inside text, which costs a fortune in tokens and tells a model nothing."""

import re
import zlib
from collections.abc import Iterator

from council.base.records import NamedTuple
from council.material import secrets
from council.material.readers.result import Reading
from council.model.terms import Loss

_DIGIT = "[A-Za-z0-9+/_-]"  # Of the standard alphabet, or of the one for URLs.
_BREAK = r"(?:(?:\r\n?|\n)[ \t]*|\\n|&#10;|%0A)"
_LONGEST_KEY = 20_000
_EMBEDDED = (
    # A later line belongs to the address if it is as long as wrapped lines are, or if padding or a bracket ends it.
    r"(?i:data:(?P<type>[\w.+/-]{0,100})(?:;[\w.=-]{1,60}){0,4};base64,)"
    rf"(?P<payload>\s?[A-Za-z0-9+/=%_\\-]{{16,}}(?:{_BREAK}{_DIGIT}{{60,}}=*)*(?:{_BREAK}{_DIGIT}+(?:=+|(?=[)>\"'])))?)"
    rf"|(?<!{_DIGIT})(?:{_DIGIT}{{1000,}}|(?:{_DIGIT}{{60,100}}{_BREAK}){{14,}}(?:{_DIGIT}+(?==))?)=*"
)


class Block(NamedTuple):
    start: int
    end: int
    kind: Loss
    marker: str  # With a checksum, so that a change shows and each can be put back; then the block's line ends.


def blocks(text: str) -> Iterator[Block]:
    """Each data URI and each long block of base64."""
    if ";base64," not in text.casefold() and not re.search(f"{_DIGIT}{{60}}", text):
        return  # The whole pattern is slow to compile.
    for match in re.finditer(_EMBEDDED, text):
        if match["payload"] or not _is_something_else(text, *match.span()):
            kind: Loss = "picture" if (match["type"] or "").lower().startswith("image/") else "base64"
            checksum = zlib.crc32("".join(match[0].split()).encode()) % 16**6
            ends = "".join(re.findall("[\r\n]", match[0]))
            yield Block(*match.span(), kind, f"[{kind} {checksum:06x} left out]{ends}")


def without_base64(text: str) -> Reading:
    """The text with a marker for each block. Every line keeps its number."""
    losses: dict[Loss, int] = {}
    pieces, done = [], 0
    for start, end, kind, marker in blocks(text):
        losses[kind] = losses.get(kind, 0) + 1
        pieces += [text[done:start], marker]
        done = end
    return Reading("".join(pieces) + text[done:], losses)


def _is_something_else(text: str, start: int, end: int) -> bool:
    """Digits of a number, checksums, a gene or long names; or a key, which is to be masked and reported as a secret."""
    block = text[start:end]
    if not all(re.search(kind, block) for kind in ("[a-z]", "[A-Z]", "[0-9]")):
        return True
    # One character in 32 of base64 is a sign. Between the words of names and paths there are far more.
    if re.search("[_-]", block) and 16 * len(re.findall("[+/_-]+", block)) > len(block):
        return True
    hidden = secrets.spans(text[max(0, start - 200) : end + 200]) if end - start < _LONGEST_KEY else []
    return sum(last - first for first, last in hidden) > (end - start) / 2
