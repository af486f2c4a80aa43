"""Masks private keys, tokens and passwords. No line break or diff marker is touched."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from council.material.masking import Span

MASK = "[masked]"
STAND_IN = r"\[masked\]|\[\w+ [0-9a-f]{6} left out\]"  # What seats get for a secret, or for embedded data.


def mask(text: str) -> tuple[str, int]:
    """The text with its secrets masked, and their number."""
    hidden, times = _merged(text)
    pieces = []
    position = 0
    for start, end in hidden:
        pieces += [text[position:start], MASK]
        position = end
    return "".join(pieces) + text[position:], times


def spans(text: str) -> list[Span]:
    """What `mask` replaces, in order: each span of the text becomes one MASK."""
    return _merged(text)[0]


def mask_json(value: Any, sent: Sequence[str] = ()) -> Any:
    """A copy with every string masked. A passage of a text that was `sent` stays, so that a quote is still found."""
    if isinstance(value, dict):
        return {key: mask_json(item, sent) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [mask_json(item, sent) for item in value]
    if not isinstance(value, str) or len(value) < 8:
        return value
    masked, times = mask(value)
    return masked if times and not any(value in text for text in sent) else value


def _merged(text: str) -> tuple[list[Span], int]:
    # Compiling their patterns is slow, and a light command, such as `status`, masks nothing.
    from council.material.masking import encoded, names, shapes

    def in_clear(text: str) -> list[list[Span]]:
        # Lower-casing bytes touches ASCII alone, so every character keeps its place.
        lower = text.encode("utf-8", "surrogatepass").lower().decode("utf-8", "surrogatepass")
        single = [*shapes.tokens(text), *shapes.logins(text, lower), *shapes.flags(text)]
        if named := list(names.find(text, lower)):
            from council.material.masking import labelled

            single += labelled.find(text, named)
        return [*shapes.private_keys(text), *shapes.key_middles(text), *([span] for span in single)]

    secrets = [*in_clear(text), *encoded.in_base64(text, in_clear), *encoded.in_escapes(text, in_clear)]
    firsts = {secret[0] for secret in secrets}
    later = {span for secret in secrets for span in secret[1:]}  # A secret of several lines counts once.
    merged: list[Span] = []
    times = 0
    for start, end in sorted(firsts | later, key=lambda span: (span[0], -span[1])):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
            times += (start, end) not in later
    return merged, times
