"""Results as a thread reads them: what to do next, arguments in place of flags, and pages that Codex will not cut."""

from __future__ import annotations

from council.base import jsondata, resources
from council.base.jsondata import Json
from council.base.language import translated
from council.engine import flags

# In bytes, after both rounds of escaping. Codex drops the middle of a result of about 36,000.
RESULT_BYTES = 32_000
PAGE_BYTES = 24_000
PIECE = 1000


def advice(*names: str) -> str:
    """What the thread should do next. Empty names are left out."""
    return " ".join(resources.table("tools")["next"][name] for name in names if name)


def for_thread(message: str, language: str = "en") -> str:
    """A message with the tools' arguments where a terminal would show flags."""
    names = {flag.option: flag.name for flag in flags.every().values()}
    return translated(language, message, lambda option: f"`{names.get(option, option[2:].replace('-', '_'))}`")


def present(**values: object) -> Json:
    """Those that are not empty."""
    return {key: value for key, value in values.items() if value}


def weight(value: object) -> int:
    """The bytes of a value in a thread that prints the whole MCP result, which escapes our JSON once more."""
    return len(jsondata.dumps(jsondata.dumps(value, compact=True)).encode("utf-8", "replace"))


def paged(text: str) -> list[str]:
    """Pages that join up to the text again. They break at the end of a line, unless the line is long."""
    pages: list[list[str]] = [[]]
    used, quotes = 0, weight("")
    for line in text.splitlines(keepends=True):
        for start in range(0, len(line), PIECE):
            piece = line[start : start + PIECE]
            size = weight(piece) - quotes
            if used + size > PAGE_BYTES:
                pages.append([])
                used = 0
            pages[-1].append(piece)
            used += size
    return ["".join(page) for page in pages]


def fitted(result: Json) -> tuple[Json, list[str]]:
    """The result without its largest keys, as far as that is needed, and the names of those."""
    weights = {key: weight({key: value}) for key, value in result.items()}
    dropped = []
    while sum(weights.values()) > RESULT_BYTES - PIECE:
        dropped.append(max(weights, key=weights.__getitem__))
        del weights[dropped[-1]]
    return {key: result[key] for key in weights}, dropped
