"""The data that ships with the product: tables, prompts and messages.

Shared data is in data/. A protocol keeps its own in protocols/NAME/data/, laid out in the same way.
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator
from functools import cache
from typing import Any

from council.base.messages import Message

DATA = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "data")
LANGUAGES = ("en", "zh")


def _folders() -> Iterator[str]:
    yield DATA  # Most files are here, and the others are then not listed.
    protocols = os.path.join(os.path.dirname(DATA), "protocols")
    yield from (os.path.join(protocols, one, "data") for one in os.listdir(protocols))


def _copies(name: str) -> Iterator[str]:
    return filter(os.path.exists, (os.path.join(folder, name) for folder in _folders()))


@cache
def text(name: str) -> str:
    with open(next(_copies(name), os.path.join(DATA, name)), encoding="utf-8") as file:
        return file.read()


@cache
def table(name: str) -> Any:
    """data/NAME.json. The value is shared between callers, who must not change it."""
    return json.loads(text(f"{name}.json"))


def tables(folder: str) -> list[str]:
    """The names of the tables in a folder of data/."""
    return sorted(name[:-5] for path in _copies(folder) for name in os.listdir(path) if name.endswith(".json"))


def prompt(template: str, /, **values: object) -> str:
    """data/prompts/TEMPLATE.md, filled in. An unfilled placeholder is an error, and values are never expanded."""
    return text(f"prompts/{template}.md").format(**values).strip()


def say(language: str, key: str, /, **values: object) -> str:
    """The message AREA.NAME: data/messages/AREA.json maps NAME to its text in each language."""
    area, name = key.split(".", 1)
    templates = table(f"messages/{area}")[name]
    message = Message(templates[language], **values)
    message.chinese = templates["zh"]
    return message


def command(*arguments: str, anywhere: bool = False) -> str:
    """One of our command lines, as the user can paste it here or, if asked, in any folder."""
    script = os.path.abspath(sys.argv[0]) if anywhere else sys.argv[0]
    program = ["python" if os.name == "nt" else "python3", script] if sys.argv[0].endswith(".py") else []
    return quoted(*(program or ["codex-council"]), *arguments)


def quoted(*words: str) -> str:
    import shlex

    if os.name == "nt":
        from subprocess import list2cmdline

        return list2cmdline(words)
    return shlex.join(words)
