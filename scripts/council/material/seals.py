"""Lets a re-review notice that a masked value changed, without keeping anything that gives the value away."""

from __future__ import annotations

from collections.abc import Iterable

ROUNDS = 200_000
BYTES = 2


def seal(texts: Iterable[tuple[str, str]]) -> str:
    """Of texts before and after masking: "which lines were masked:what they hid", or empty if none was.

    The second part is slow to work out, and so short that one wrong guess in 65,536 fits it as well.
    """
    lines = [pair for raw, shown in texts for pair in zip(raw.split("\n"), shown.split("\n")) if pair[0] != pair[1]]
    if not lines:
        return ""
    import hashlib

    hidden, shown = ("\n".join(side).encode("utf-8", "replace") for side in zip(*lines))
    salt = hashlib.sha256(shown).hexdigest()[:16]
    return f"{salt}:{hashlib.pbkdf2_hmac('sha256', hidden, salt.encode(), ROUNDS, BYTES).hex()}"
