"""Looks up plain values in a TOML file, since Python 3.9 reads none. Checking the file is left to its owner."""

from __future__ import annotations

import re

Key = tuple[str, ...]
_STRING = r'''"""(?:\\.|[^\\])*?(?:"{3,5}|\Z)|\'\'\'.*?(?:'{3,5}|\Z)|"(?:\\[^\n]|[^"\\\n])*"?|'[^'\n]*'?'''
_TOKEN = rf"{_STRING}|#[^\n]*|[\w-]+|[\n\[\]{{}}=,]"
MOST_PARTS = 64  # Of a key. Past that, a file of nothing but braces would take quadratic time.


def values(text: str) -> dict[Key, str]:
    """Each string or word by its full key, however tables and dots spell that. Arrays and escapes are not read."""
    found: dict[Key, str] = {}
    tables: list[Key] = [()]  # The last header, then the inline tables that are open.
    key: list[str] = []
    in_header = in_value = False
    arrays = 0
    for token in re.findall(_TOKEN, text, re.DOTALL):
        if token[0] == "#":
            continue
        if arrays or (in_value and token == "["):
            arrays += {"[": 1, "]": -1}.get(token, 0)
            key, in_value = [], False
        elif token == "[":
            key, in_header = [], True
        elif token == "]" and in_header:
            tables, key, in_header = [tuple(key[:MOST_PARTS])], [], False
        elif token == "=":
            in_value = True
        elif token in ("{", "}", "]", ",", "\n"):
            if token == "{":
                tables.append((*tables[-1], *key)[:MOST_PARTS])
            elif token == "}" and tables[1:]:
                tables.pop()
            key, in_value = [], False
        elif in_value:
            found[(*tables[-1], *key)] = token.strip("\"'").strip()
            key, in_value = [], False
        else:
            key.append(token.strip("\"'"))
    return found
