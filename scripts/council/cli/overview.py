"""The help that lists the commands, and what to say of a word that is none of them."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import partial

from council.base import resources
from council.base.errors import CouncilError, unknown
from council.base.language import translated
from council.base.messages import Message
from council.base.terminal import columns


def text(language: str) -> str:
    """The first things to try, then every command under its group."""
    table, commands = resources.table("help"), resources.table("commands")
    width = max(map(len, commands))
    say = partial(translated, language)
    examples = columns([(line, say(meaning)) for line, meaning in table["examples"]])
    sections = [say(table["heading"]), f"{say(table['start'])}:\n{_indented(examples.splitlines())}"]
    for group, title in table["groups"].items():
        members = [(name, one) for name, one in commands.items() if one.get("group", "more") == group]
        sections.append(
            f"{say(title)}:\n" + _indented(f"{name:{width}}  {say(one['summary'])}" for name, one in members)
        )
    return "\n\n".join((*sections, say(table["end"])))


def no_command(word: str, rest: Iterable[str]) -> CouncilError:
    """People try a kind of run, their file or their question as the command."""
    tasks = {task: {"flags": ["--type", task], "example": ["FILE"]} for task in resources.table("tasks")}
    del tasks["skill"], tasks["plan"]  # These are as likely to mean `skills` and `cells plan`.
    if way := {**tasks, **resources.table("help")["ways"]}.get(word.lower().removeprefix("codex-")):
        given = [one for one in rest if one not in ("-h", "--help")]
        if len(given) == 1 and " " in given[0] and not os.path.exists(given[0]):
            given.insert(0, "--topic")
        line = resources.command("run", *way["flags"], *(given or way["example"]))
        return CouncilError(
            Message('"{word}" is a kind of run, not a command.', word=word), Message("Use: {line}", line=line)
        )
    if os.path.isfile(word):
        return CouncilError(
            Message('"{word}" is a file, not a command.', word=word),
            Message("Use: {command}", command=resources.command("run", word, *rest)),
        )
    error = unknown(Message("command"), word, resources.table("commands"))
    if word == "help" or " " in word or not word.isascii():
        meant = (*rest, "--help") if word == "help" else ("run", "--topic", word, *rest)
        return CouncilError(error.cause, Message("Use: {line}", line=resources.command(*meant)))
    return error


def _indented(lines: Iterable[str]) -> str:
    return "\n".join(f"  {line}" for line in lines)
