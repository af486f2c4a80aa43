"""Reads unified diffs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

_HUNK = r"@@ -\d{1,9}(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@"
_HEADERS = ("index ", "--- ", "+++ ", "old mode ", "new mode ", "new file ", "deleted file ", "rename ", "copy ")
_NOTES = ("similarity ", "dissimilarity ", "Binary files ", "GIT binary patch")
_QUOTED_PATH = r'"(?:[^"\\]|\\.)*"'


class FileDiff(NamedTuple):
    path: str  # The new path, or the old one of a deleted file.
    old_path: str
    header: str
    hunks: str

    @property
    def is_binary(self) -> bool:
        return "\nBinary files " in self.header or "\nGIT binary patch" in self.header


def new_lines(text: str) -> list[int | None]:
    """The new-side number of each line of one file's diff. A removed line has that of the line which follows it."""
    return [number for _, number in _classify(_lines(text))]


def split(text: str) -> tuple[list[FileDiff], str]:
    """The files that a diff changes, and the text around them, such as a commit message."""
    lines = _lines(text)
    sections: list[tuple[list[str], list[str]]] = []
    prose = []
    for line, (kind, _) in zip(lines, _classify(lines)):
        if kind == "start":
            sections.append(([], []))
        if kind == "prose" or not sections:
            prose.append(line + "\n")
        elif kind != "data":
            sections[-1][kind == "hunk"].append(line + "\n")
    files = [FileDiff(*_paths(header), "".join(header), "".join(hunks)) for header, hunks in sections]
    return files, "".join(prose)


def readable(header: str) -> str:
    """A file's header without git's octal escapes, which a model could not read."""
    return re.sub(_QUOTED_PATH, lambda quoted: printable(_unquote(quoted[0])), header)


def printable(path: str) -> str:
    return "".join(character if character.isprintable() or character == "\u3000" else "\ufffd" for character in path)


def addition(path: str, text: str) -> str:
    """The diff that adds a file."""
    lines = _lines(text)
    header = f"diff --git a/{path} b/{path}\nnew file\n--- /dev/null\n+++ b/{path}\n"
    return header + (f"@@ -0,0 +1,{len(lines)} @@\n" if lines else "") + "".join(f"+{line}\n" for line in lines)


def _lines(text: str) -> list[str]:
    # Not splitlines(): to git, a form feed or U+2028 does not end a line.
    return text.removesuffix("\n").split("\n") if text else []


def _classify(lines: list[str]) -> Iterator[tuple[str, int | None]]:
    """Each line's kind and new-side number. A hunk's counts settle only doubtful lines: pasted ones are often wrong."""
    kind = "prose"
    number = old_left = new_left = 0
    for index, line in enumerate(lines):
        marker = line[:1]
        is_counted = kind == "hunk" and (old_left > 0 or new_left > 0)
        ends_hunk = is_counted and old_left == new_left == 1  # "-- a" replaced by "++ b" looks just like a header.
        if line.startswith("diff --git ") or (kind != "header" and not ends_hunk and _names_files(lines, index)):
            kind = "header"
            yield "start", None
        elif marker == "@" and (hunk := re.match(_HUNK, line)):
            kind = "hunk"
            old_left, new_left = int(hunk[1] or 1), int(hunk[3] or 1)
            number = int(hunk[2]) + (new_left == 0)  # An empty side names the line before it.
            yield kind, None
        elif kind == "hunk" and marker == "\\":
            yield kind, None
        elif kind == "hunk" and marker in ("+", "-", " ", "") and (is_counted or line not in ("", "-- ", "--")):
            yield kind, number
            old_left -= marker != "+"
            new_left -= marker != "-"
            number += marker != "-"
        elif kind == "header" and line.startswith(_HEADERS + _NOTES):
            yield kind, None
            if line.startswith("GIT binary patch"):
                kind = "data"
        elif kind == "data" and (" " not in line or line.startswith(("literal ", "delta "))):
            yield kind, None
        else:
            kind = "prose"
            yield kind, None


def _names_files(lines: list[str], index: int) -> bool:
    if not lines[index].startswith("--- ") or index + 2 >= len(lines):
        return False
    return lines[index + 1].startswith("+++ ") and lines[index + 2].startswith("@@ -")


def _paths(header: list[str]) -> tuple[str, str]:
    """The new path and the old one."""
    old = new = ""
    for line in header:
        line = line.rstrip("\n")
        if line.startswith("diff --git "):
            # Only a rename has two different names, and its later lines give them without doubt.
            names = line.removeprefix("diff --git ")
            old = new = _without_prefix(_unquote(names[len(names) // 2 + 1 :]))
        elif line.startswith(("rename from ", "copy from ")):
            old = _unquote(line.split(" ", 2)[2])
        elif line.startswith(("rename to ", "copy to ")):
            new = _unquote(line.split(" ", 2)[2])
        elif line.startswith(("--- ", "+++ ")) and (name := _unquote(line[4:].split("\t")[0])) != "/dev/null":
            if line.startswith("-"):
                old = _without_prefix(name)
            else:
                new = _without_prefix(name)
    return new or old, old or new


def _without_prefix(name: str) -> str:
    return name[2:] if name.startswith(("a/", "b/", "c/", "i/", "w/")) else name


def _unquote(name: str) -> str:
    if not re.fullmatch(_QUOTED_PATH, name):
        return name
    letters = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v"))

    def unescape(escape: re.Match[bytes]) -> bytes:
        code = escape[1]
        return bytes([int(code, 8) if len(code) == 3 else letters.get(code[0], code[0])])

    raw = re.sub(rb"\\([0-3][0-7]{2}|.)", unescape, name[1:-1].encode("utf-8", "surrogateescape"))
    return raw.decode("utf-8", "surrogateescape")
