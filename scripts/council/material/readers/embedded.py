"""Base64 inside text, which costs a fortune in tokens and tells a model nothing."""

from __future__ import annotations

import re

from council.material.readers.result import Loss, Reading

_DIGIT = "[A-Za-z0-9+/]"
_BREAK = r"(?:\r?\n[ \t]*|\\n|&#10;|%0A)"
_EMBEDDED = re.compile(
    # A later line belongs to the address if it is as long as wrapped lines are, or if padding or a bracket ends it.
    r"(?i:data:(?P<type>[\w.+/-]{0,100})(?:;[\w.=-]{1,60}){0,4};base64,)"
    rf"(?P<payload>\s?[A-Za-z0-9+/=%_\\-]{{16,}}(?:{_BREAK}{_DIGIT}{{60,}}=*)*(?:{_BREAK}{_DIGIT}+(?:=+|(?=[)>\"'])))?)"
    rf"|(?<!{_DIGIT})(?:{_DIGIT}{{1000,}}|(?:{_DIGIT}{{60,100}}{_BREAK}){{14,}}(?:{_DIGIT}+(?==))?)=*"
)


def without_base64(text: str) -> Reading:
    """The text with a marker for each data URI and each long block of base64. Every line keeps its number."""
    losses: dict[Loss, int] = {}

    def marker(match: re.Match[str]) -> str:
        if not match["payload"] and not all(re.search(kind, match[0]) for kind in ("[a-z]", "[A-Z]", "[0-9]")):
            return match[0]  # Digits of a number, checksums or a gene.
        kind: Loss = "picture" if (match["type"] or "").lower().startswith("image/") else "base64"
        losses[kind] = losses.get(kind, 0) + 1
        return f"[{kind} left out]" + "\n" * match[0].count("\n")

    return Reading(_EMBEDDED.sub(marker, text), losses)
