"""Argparse, with its errors as ours and its help in the user's language."""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any, NoReturn

from council.base import language
from council.base.errors import CouncilError
from council.base.messages import Message, fixed


class _Phrase(str):
    """One of argparse's own texts. Filling it in makes a message, in which what the user typed is a value."""

    def __mod__(self, values: Any) -> str:
        template = re.sub(r"%(?:\((\w+)\))?([sr])", _placeholder, self)
        if "%" in template or isinstance(values, tuple):
            return super().__mod__(values)
        return Message(template, **(values if isinstance(values, dict) else {"value": values}))


def _placeholder(found: re.Match[str]) -> str:
    return "{" + (found[1] or "value") + ("!r}" if found[2] == "r" else "}")


def _phrase(text: str | None) -> str | None:
    return text and (_Phrase(text) if "%" in text else fixed(text))


# Argparse passes each of its texts through this name, which is otherwise gettext's search for a system catalogue.
vars(argparse)["_"] = _phrase


def stated_language(argv: Sequence[str]) -> str:
    """What --language says, on a command line that may not parse."""
    words = [part for word in argv for part in (word.split("=", 1) if word.startswith("--language=") else [word])]
    return next((value for flag, value in reversed([*zip(words, words[1:])]) if flag == "--language"), "")


class _ChineseFormatter(argparse.RawTextHelpFormatter):
    """Argparse breaks lines at spaces and counts characters, and neither suits Chinese."""

    def add_usage(self, usage: Any, actions: Any, groups: Any, prefix: str | None = None) -> None:
        super().add_usage(usage, actions, groups, language.translated("zh", "usage: "))

    def start_section(self, heading: str | None) -> None:
        super().start_section(heading and language.translated("zh", heading))

    def add_text(self, text: str | None) -> None:
        super().add_text(text and language.translated("zh", text))

    def _get_help_string(self, action: argparse.Action) -> str:
        return language.translated("zh", action.help or "")


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # With a fixed width, argparse does not import shutil to measure the terminal on every run.
        formatter = partial(argparse.HelpFormatter, width=100)
        # A command's own --language takes the place of the one that every command has.
        super().__init__(**options, formatter_class=formatter, conflict_handler="resolve")

    def error(self, message: str) -> NoReturn:
        parts, raised = fixed(message), sys.exc_info()[1]
        if isinstance(raised, argparse.ArgumentError) and raised.argument_name:  # Python 3.9 joins these two itself.
            cause = Message("Argument {name}: {problem}.", name=raised.argument_name, problem=raised.message)
        else:
            cause = Message(f"{parts.template[0].upper()}{parts.template[1:]}.", **parts.values)
        raise CouncilError(cause, Message("See `{prog} --help`.", prog=self.prog))

    def format_help(self) -> str:
        if language.chosen(stated_language(sys.argv[1:])) == "zh":
            self.formatter_class = partial(_ChineseFormatter, width=100)
        return super().format_help()
