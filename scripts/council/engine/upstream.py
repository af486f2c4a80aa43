"""Reads a session in the layout of ercoledevs/codex-council: session.json, and a Markdown file for each seat."""

from __future__ import annotations

import os
from pathlib import Path

from council.base import files, schema
from council.base.jsondata import Json
from council.base.records import NamedTuple
from council.base.resources import say
from council.judging import markdown_forms as md

FOLDERS = ("members", "reviews", "evidence-runners")
LABEL_WORDS = 3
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


def finished(path: Path) -> bool:
    return bool(_sections(path / "final.md"))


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


def gaps(found: Upstream) -> list[str]:
    blank = [f"{seat.folder}/{seat.name}.md" for seat in found.seats if not seat.sections]
    return [say("en", "stats.blank", name=name) for name in (blank if found.finished else [*blank, "final.md"])]


def prompts(path: Path) -> dict[str, str]:
    return {file.stem: files.read_text(file) for file in sorted(path.glob("prompts/**/*.md"))}


def estimate(path: Path) -> object:
    file = path / "preflight-estimate.json"
    return files.read_json(file) if file.is_file() else None


def _sections(path: Path) -> dict[str, str]:
    """The sections that somebody has filled in."""
    text = files.read_text(path) if path.is_file() else ""
    parts = md.sections(text)
    written = [key for key, body in parts.items() if not all(map(_is_blank, body.split("\n")))]
    if not written or (written == [md.OTHER] and _has_headings(text)):
        return {}  # At most a form's own preamble, above headings that are all empty.
    # In a file that was filled in, a blocker that looks like a stand-in may be real.
    return {key: body for key, body in parts.items() if key in written or key == "blockers"}


def _has_headings(text: str) -> bool:
    with_bodies = "".join(f"{line}\nx\n" for line in text.split("\n") if line.startswith("#"))
    return any(key != md.OTHER for key in md.sections(with_bodies))


def _is_blank(line: str) -> bool:
    """Whether a line is a short heading or label without a value, a list of choices or a stand-in such as "TODO"."""
    label, colon, value = line.replace("：", ":").strip("-*_` \t").partition(":")
    if md.letters(label) == "todo" or (label.startswith("#") and len(label.split()) <= 1 + LABEL_WORDS):
        return True
    value = (value if colon and len(label.split()) <= LABEL_WORDS else label + value).strip("*_` .")
    if value[:1] + value[-1:] in BRACKETS and value.count(value[0]) == 1:
        return True
    choices = value.replace("|", "/").split("/")
    return md.letters(value) in md.STAND_INS or (len(choices) > 2 and all(len(one.split()) == 1 for one in choices))
