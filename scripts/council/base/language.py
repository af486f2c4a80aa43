"""The language of errors and help. data/zh/ gives the Chinese for each English template, and is read only for it."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from functools import cache

from council.base import messages, resources

_WINDOWS_CHINESE = 0x04


def of_system() -> str:
    for variable in ("LC_ALL", "LC_MESSAGES", "LANG"):
        if name := os.environ.get(variable):
            return "zh" if name.lower().startswith("zh") else "en"
    if sys.platform == "win32":
        import ctypes

        # The low ten bits name the language, and the others its region.
        if ctypes.windll.kernel32.GetUserDefaultUILanguage() & 0x3FF == _WINDOWS_CHINESE:
            return "zh"
    return "en"


def chosen(stated: object, of_session: str = "") -> str:
    """An English session says little: its language may be only that of the material."""
    if (name := str(stated).strip().lower()) in resources.LANGUAGES:
        return name
    return "zh" if of_session == "zh" else of_system()


@cache
def catalogue() -> dict[str, str]:
    return {key: text for name in resources.tables("zh") for key, text in resources.table(f"zh/{name}").items()}


def translated(language: str, text: str, spell: Callable[[str], str] = str) -> str:
    """One of our own texts. Never pass a user's words, except as a value in a message."""
    return messages.worded(messages.fixed(text), spell, catalogue() if language == "zh" else None)
