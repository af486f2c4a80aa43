"""Reads a session in the layout of ercoledevs/codex-council: session.json, and a Markdown file for each seat."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from council import schema
from council.jsondata import Json
from council.judging import markdown_forms as md
from council.store import files

FOLDERS = ("members", "reviews", "evidence-runners")
STAND_INS = ("", "todo", "tbd", "tba", "pending", "placeholder", "fillin", "tobefilledin", "待填写", "待补充", "待定")
BRACKETS = ("<>", "[]", "{}", "()", "（）", "【】")


class SeatFile(NamedTuple):
    folder: str
    name: str  # The file's name, without ".md".
    sections: dict[str, str]  # Empty while the file is a blank form.


class Upstream(NamedTuple):
    summary: Json  # session.json, whose `status` stays "scaffolded" for ever.
    finished: bool
    final: dict[str, str]
    seats: tuple[SeatFile, ...]


def is_upstream(path: Path) -> bool:
    return os.path.isfile(path / "session.json") and not os.path.isfile(path / "plan.json")


def read(path: Path) -> Upstream:
    summary = schema.check(files.read_json(path / "session.json"), {"type": "object"}, str(path / "session.json"))
    final = _sections(path / "final.md")
    seats = tuple(
        SeatFile(folder, file.stem, _sections(file))
        for folder in FOLDERS
        for file in sorted((path / folder).glob("*.[mM][dD]"))
        if not file.name.startswith(".")
    )
    return Upstream(summary, bool(final), final, seats)


def _sections(path: Path) -> dict[str, str]:
    """The sections that somebody has filled in."""
    text = files.read_text(path) if path.is_file() else ""
    written = {key: body for key, body in md.sections(text).items() if not all(map(_is_blank, body.split("\n")))}
    if list(written) == [md.OTHER] and _has_headings(text):
        return {}  # A form's own preamble, above headings that are all empty.
    return written


def _has_headings(text: str) -> bool:
    with_bodies = "".join(f"{line}\n.\n" for line in text.split("\n") if line.startswith("#"))
    return any(key != md.OTHER for key in md.sections(with_bodies))


def _is_blank(line: str) -> bool:
    """Whether a line is a heading, a label without a value, a list of choices or a stand-in such as "TODO"."""
    label, colon, value = line.replace("：", ":").strip("-*_`> \t").partition(":")
    value = (value if colon else label).strip("*_` .")
    if label.startswith("#") or value[:1] + value[-1:] in BRACKETS:
        return True
    choices = value.replace("|", "/").split("/")
    if len(choices) > 2 and all(len(choice.split()) == 1 for choice in choices):
        return True
    return _letters(value) in STAND_INS or _letters(label) in STAND_INS[1:]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower().lstrip("0123456789")))
