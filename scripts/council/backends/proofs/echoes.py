"""Masks a secret of the project's own files where a script prints it without the name that gave it away."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from council.material import secrets
from council.material.masking import values
from council.model.proofs import Trial

MAX_FILE_BYTES = 2 * 2**20
_WORD = r"""[^\s"'`,;:=/\\()\[\]{}<>]{6,}"""


def masked(trial: Trial, copies: Sequence[Path]) -> Trial:
    """Masking every file would be slow, so only those are looked at that hold an odd word of the output."""
    words = {word.strip(".") for run in trial for word in re.findall(_WORD, run.output)}
    odd = {word.encode("utf-8", "replace") for word in words if values.grade(word, True) >= values.WEAK}
    if not odd:
        return trial
    texts = {data.decode("utf-8", "replace") for data in _contents(copies) if any(word in data for word in odd)}
    hidden = {text[start:end] for text in texts for start, end in secrets.spans(text)}
    printed = [one for one in hidden if any(word in one.encode() for word in odd)]
    for secret in sorted(printed, key=len, reverse=True):
        trial = Trial(*(run._replace(output=run.output.replace(secret, secrets.MASK)) for run in trial))
    return trial


def _contents(copies: Sequence[Path]) -> Iterator[bytes]:
    for path in (Path(above, name) for copy in copies for above, _, names in os.walk(copy) for name in names):
        with suppress(OSError):  # The script may have left anything there.
            if not path.is_symlink() and path.is_file() and path.stat().st_size <= MAX_FILE_BYTES:
                yield path.read_bytes()
