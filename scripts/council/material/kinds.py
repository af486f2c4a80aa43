"""What a file's name and first lines say about it: a secret, a lock file, generated, or binary."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from typing import Literal

from council.base import resources
from council.material import globs
from council.model.plan import Source
from council.model.terms import Reason

Kind = Literal["settings", "lock", "generated", "built", "image", "binary", "source", "prose"]

_COMMENT = r"(?m)^[ \t]{0,8}(?:#|//|/?\*|<!--|--|;)[ \t#/*!=-]{0,9}"
# The marks that generators write, which open their comment. Prose about generated files matches none of them.
_MARK = (
    r"(?:@generated\b|(?:This file (?:is|was) automatically )@generated\b"
    r"|(?i:(?:this (?:file|code) (?:is|was|has been) |code )?(?:auto-?|automatically )?generated"
    r"(?: (?:by|from|with|file|code)\b.{0,120}|\W{1,4})do not (?:edit|modify)))"
)
_PRIVATE_KEY = r"-{4,5} ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}(?s:.{0,200}?)[A-Za-z0-9+/]{40}"
_PUBLIC_KEY = r"-----BEGIN (CERTIFICATE|(?:RSA )?PUBLIC KEY)-----[A-Za-z0-9+/=\s]*-----END \1-----"
_MINIFIED_LINE = 500
_OMITTED: tuple[Reason, ...] = ("secret", "lock", "generated", "image")


def is_named_like(kind: Kind, name: str, is_folder: bool = False) -> bool:
    name = name.lower()
    in_folder = globs.covers(_patterns(kind, for_folders=True), name, is_folder)
    return in_folder or (not is_folder and bool(globs.ruling(_patterns(kind), name.split("/"), False)))


def is_secret(name: str, is_folder: bool = False) -> bool:
    """Whether a path, with forward slashes, is that of a file that holds secrets."""
    return globs.covers(_patterns("secret"), name.lower(), is_folder)


def is_secret_entry(name: str, is_folder: bool) -> bool:
    """As `is_secret`, for a caller that has already asked about the folders above it."""
    return bool(globs.ruling(_patterns("secret"), name.lower().split("/"), is_folder))


def of_entry(name: str, is_folder: bool) -> Reason | None:
    """Why one entry of a folder is left out, going by its own name. A user who names dist/ means what is in it."""
    for kind in _OMITTED:
        if globs.ruling(_patterns(kind, is_folder), name.lower().split("/"), is_folder):
            return kind
    return None


def is_code(sources: Iterable[Source]) -> bool:
    """Whether the material is a diff or mostly source code. HTML may be either, and has no say."""
    suffixes = resources.table("domains")["coding"]["suffixes"].split()
    voting = [one for one in sources if one.kind == "diff" or not one.path.lower().endswith((".html", ".htm"))]
    code = sum(one.path.rpartition(".")[2].lower() in suffixes for one in voting)
    return any(one.kind == "diff" for one in voting) or 2 * code > len(voting)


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


def holds_only_public_keys(text: str) -> bool:
    """Certificates count too, and a bundle of them has a comment above each."""
    rest, count = re.subn(_PUBLIC_KEY, "", text)
    return count > 0 and "PRIVATE" not in rest and not re.sub(r"(?m)^#.*", "", rest).strip()


@cache
def _patterns(kind: str, for_folders: bool = False) -> list[globs.Glob]:
    """A folder called x.lock is no lock file, and must not hide what is in it. One with a secret's name does."""
    patterns = globs.parse(resources.table("files")["names"][kind])
    return [one for one in patterns if one.is_for_folders] if for_folders and kind != "secret" else patterns
