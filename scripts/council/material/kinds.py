"""What a file's name and first lines say about it: a secret, a lock file, generated, or binary."""

from __future__ import annotations

import re
from functools import cache

from council.base import resources
from council.material import globs

_COMMENT = r"(?m)^[ \t]{0,8}(?:#|//|/?\*|<!--|--|;)[ \t#/*!=-]{0,9}"
# The marks that generators write, which open their comment. Prose about generated files matches none of them.
_MARK = (
    r"(?:@generated\b|(?:This file (?:is|was) automatically )@generated\b"
    r"|(?i:(?:this (?:file|code) (?:is|was|has been) |code )?(?:auto-?|automatically )?generated"
    r"(?: (?:by|from|with|file|code)\b.{0,120}|\W{1,4})do not (?:edit|modify)))"
)
_PRIVATE_KEY = r"-{4,5} ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}(?s:.{0,200}?)[A-Za-z0-9+/]{40}"
_MINIFIED_LINE = 500


def is_named_like(kind: str, name: str, is_folder: bool = False) -> bool:
    patterns, names = _names()[kind], name.lower().split("/")
    if kind == "secret":
        return globs.covers(patterns, name.lower(), is_folder)
    # A folder called x.lock is no lock file, and must not hide what is in it.
    folders = [pattern for pattern in patterns if pattern.is_for_folders]
    return globs.covers(folders, name.lower(), is_folder) or (
        not is_folder and bool(globs.ruling(patterns, names, False))
    )


def is_secret(name: str, is_folder: bool = False) -> bool:
    """Whether a path, with forward slashes, is that of a file that holds secrets."""
    return is_named_like("secret", name, is_folder)


def of_entry(name: str, is_folder: bool) -> str:
    """Why one entry of a folder is left out, going by its own name. A user who names dist/ means what is in it."""
    for kind in ("secret", "lock", "generated", "image"):
        patterns = _names().get(kind, [])
        if is_folder and kind != "secret":
            patterns = [pattern for pattern in patterns if pattern.is_for_folders]
        if globs.ruling(patterns, name.lower().split("/"), is_folder):
            return kind
    return ""


def is_generated(name: str, text: str) -> bool:
    """Whether a generator's comment at the top says so. In Markdown, # and * begin headings and lists."""
    if "generated" not in text[:500].lower():
        return False
    opening = r"(?m)^<!--\s{0,9}" if is_named_like("prose", name) else _COMMENT
    return bool(re.search(opening + _MARK, text[:500]))


def is_minified(text: str) -> bool:
    return len(text) > _MINIFIED_LINE * (text.count("\n") + 1)


def is_binary(start: bytes) -> bool:
    """Git calls a file binary for a single NUL, which source code can hold too."""
    if b"\0" not in start:
        return False
    text = start.decode("utf-8", "replace")
    return 4 * len(re.findall("[\0-\b\x0e-\x1f\ufffd]", text)) > len(text)


def holds_private_key(text: str) -> bool:
    return "PRIVATE KEY" in text and bool(re.search(_PRIVATE_KEY, text))


@cache
def _names() -> dict[str, list[globs.Glob]]:
    return {kind: globs.parse(patterns) for kind, patterns in resources.table("files")["names"].items()}
