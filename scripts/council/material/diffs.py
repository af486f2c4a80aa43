"""Reads unified diffs, and counts lines and differences as they do."""

import operator
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, takewhile
from typing import Literal, Optional

from council.base.records import NamedTuple

Marker = Literal["+", "-", " ", ""]  # Empty for what is not a line of the file.
SUFFIXES = (".diff", ".patch")

_HUNK = r"@{2,33}((?: -\d{1,9}(?:,\d{1,9})?){1,32} \+\d{1,9}(?:,\d{1,9})?) @@"  # A merge has a "-" for each parent.
_STARTS = ("diff --git ", "diff --cc ", "diff --combined ")
_HEADERS = ("index ", "--- ", "+++ ", "old mode ", "new mode ", "new file", "deleted file ", "rename ", "copy ")
_NOTES = ("mode ", "similarity ", "dissimilarity ", "Binary files ", "GIT binary patch")
_QUOTED_PATH = r'"(?:[^"\\]|\\.)*"'


class FileDiff(NamedTuple):
    path: str  # The new path, or the old one of a deleted file.
    old_path: str
    header: str
    hunks: str

    @property
    def is_binary(self) -> bool:
        return "\nBinary files " in self.header or "\nGIT binary patch" in self.header

    @property
    def is_addition(self) -> bool:
        return "\nnew file" in self.header or "--- /dev/null" in self.header

    @property
    def is_deletion(self) -> bool:
        return "\ndeleted file " in self.header or "\n+++ /dev/null" in self.header


class Row(NamedTuple):
    """One line of a diff."""

    kind: Literal["start", "header", "data", "prose", "hunk"]
    marker: Marker = ""
    width: int = 0  # The columns that its markers take: more than one in a merge.
    old: int = 0
    new: int = 0  # A removed line has that of the line which follows it.


class Numbering:
    """Where each line of one file's diff is in the file. In a series of commits, that is after the last of them."""

    def __init__(self, text: str) -> None:
        self.rows = list(_classify(_lines(text)))
        self._starts = [index for index, row in enumerate(self.rows) if row.kind == "start"]
        ends = [*self._starts[1:], len(self.rows)]
        self._commits = [
            [row for row in self.rows[start:end] if row.marker] for start, end in zip(self._starts[1:], ends[1:])
        ]
        # An added line sorts before the old line that it precedes.
        self._olds = [[2 * row.old - (row.marker == "+") for row in rows] for rows in self._commits]

    def at(self, index: int) -> tuple[int, bool]:
        """The line's number, and whether it is removed. A removed line has its old number."""
        row = self.rows[index]
        if row.marker == "-":
            return row.old, True
        number = row.new
        for later in range(max(0, bisect_right(self._starts, index) - 1), len(self._commits)):
            if place := bisect_right(self._olds[later], 2 * number):
                near = self._commits[later][place - 1]
                if near.marker == "-" and near.old == number:
                    return number, True
                number += near.new - near.old + {"+": 1, "-": -1, " ": 0}[near.marker]
        return number, False

    def in_file(self) -> dict[int, tuple[int, bool]]:
        """What `at` says of each line that is one of the file's."""
        return {index: self.at(index) for index, row in enumerate(self.rows) if row.marker}


def new_lines(text: str) -> list[Optional[int]]:
    """The new-side number of each line of one file's diff. A removed line has that of the line which follows it."""
    return [row.new if row.marker else None for row in _classify(_lines(text))]


def side(hunks: str, marker: str) -> str:
    """The added ("+"), removed ("-") or unchanged (" ") lines, without their markers."""
    lines = _lines(hunks)
    return "".join(f"{line[row.width :]}\n" for line, row in zip(lines, _classify(lines)) if row.marker == marker)


def in_order(commits: str, another: str) -> str:
    """One file's changes, oldest first: `git log` lists them the other way round from `git format-patch`."""
    known, new = (re.findall(r"(?m)^index (\w+)\.\.(\w+)", text) for text in (commits, another))
    is_earlier = known and new and new[0][1] == known[0][0] and new[0][0] != known[-1][1]
    return another + commits if is_earlier else commits + another


def split(text: str) -> tuple[list[FileDiff], str]:
    """The files that a diff changes, and the text around them, such as a commit message."""
    lines = _lines(text)
    sections: list[tuple[list[str], list[str]]] = []
    prose = []
    for line, (kind, *_) in zip(lines, _classify(lines)):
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
    return re.sub(_QUOTED_PATH, lambda quoted: printable(unquote(quoted[0])), header)


def printable(path: str) -> str:
    return "".join(character if character.isprintable() or character == "\u3000" else "\ufffd" for character in path)


def addition(path: str, text: str) -> FileDiff:
    """The diff that adds a file."""
    lines = _lines(text)
    header = f"diff --git a/{path} b/{path}\nnew file\n--- /dev/null\n+++ b/{path}\n"
    hunks = (f"@@ -0,0 +1,{len(lines)} @@\n" if lines else "") + "".join(f"+{line}\n" for line in lines)
    return FileDiff(path, path, header, hunks)


def line_starts(text: str) -> list[int]:
    """The offset of each line, and of the one that would follow the last."""
    return [0, *accumulate(len(line) + 1 for line in text.split("\n"))]


def ended(lines: Iterable[str]) -> list[str]:
    """A hunk's lines, with git's remark after one that has no end."""
    return [line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines]


def shared(one: Iterable[str], other: Iterable[str]) -> int:
    """How many characters, or words, the two begin with alike."""
    return sum(takewhile(bool, map(operator.eq, one, other)))


def lines_with_ends(text: str) -> list[str]:
    """Not splitlines(): to git, a form feed or U+2028 does not end a line."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _classify(lines: list[str]) -> Iterator[Row]:
    """A hunk's counts settle only doubtful lines: pasted ones are often wrong."""
    row = Row("prose")
    numbers: list[int] = []  # The next line of each old side, and last of the new side.
    left: list[int] = []
    for index, line in enumerate(lines):
        kind = "header" if row.kind == "start" else row.kind
        is_counted = kind == "hunk" and max(left) > 0
        ends_hunk = is_counted and left == [1, 1]  # "-- a" replaced by "++ b" looks just like a header.
        width = len(numbers) - 1
        markers = line[:width].ljust(width)
        if line.startswith(_STARTS) or (kind != "header" and not ends_hunk and _names_files(lines, index)):
            row = Row("start")
        elif line[:1] == "@" and (hunk := re.match(_HUNK, line)):
            ranges = [(int(first), int(count or 1)) for first, count in re.findall(r"(\d+),?(\d*)", hunk[1])]
            numbers = [first + (count == 0) for first, count in ranges]  # An empty side names the line before it.
            left = [count for _, count in ranges]
            row = Row("hunk")
        elif kind == "hunk" and line[:1] == "\\":
            row = Row("hunk")
        elif kind == "hunk" and not markers.strip("+- ") and (is_counted or line not in ("", "-- ", "--")):
            marker: Marker = "-" if "-" in markers else "+" if "+" in markers else " "
            row = Row("hunk", marker, width, numbers[max(0, markers.find("-"))], numbers[-1])
            for column, mark in enumerate(f"{markers} "):
                if mark == ("-" if marker == "-" else " "):
                    numbers[column] += 1
                    left[column] -= 1
        elif kind == "header" and line.startswith(_HEADERS + _NOTES):
            row = Row("header")
        elif (kind == "data" or (kind == "header" and lines[index - 1].startswith("GIT binary patch"))) and (
            " " not in line or line.startswith(("literal ", "delta "))
        ):
            row = Row("data")
        else:
            row = Row("prose")
        yield row


def _names_files(lines: list[str], index: int) -> bool:
    if not lines[index].startswith("--- ") or index + 2 >= len(lines):
        return False
    return lines[index + 1].startswith("+++ ") and lines[index + 2].startswith(("@@ -", "@@@ -"))


def _paths(header: list[str]) -> tuple[str, str]:
    """The new path and the old one."""
    said: dict[str, str] = {}
    for line in header:
        if found := re.match(r"(diff --\w+|---|\+\+\+|(?:rename|copy) (?:from|to)) (.*)", line):
            said[found[1].replace("copy", "rename")] = found[2]
    if "rename from" in said and "rename to" in said:
        return unquote(said["rename to"]), unquote(said["rename from"])
    if merged := said.get("diff --cc") or said.get("diff --combined"):
        return unquote(merged), unquote(merged)
    old, new = (unquote(said.get(key, "/dev/null").split("\t")[0]) for key in ("---", "+++"))
    if "/dev/null" in (old, new) and (both := said.get("diff --git")):
        old, new = unquote(both[: len(both) // 2]), unquote(both[len(both) // 2 + 1 :])
    if old != new:  # Otherwise there are no prefixes, and "a/" is a folder.
        old, new = _without_prefix(old), _without_prefix(new)
    old, new = ("" if name == "/dev/null" else name for name in (old, new))
    return new or old, old or new


def _without_prefix(name: str) -> str:
    return name[2:] if name.startswith(("a/", "b/", "c/", "i/", "o/", "w/", "1/", "2/")) else name


def unquote(name: str) -> str:
    if not re.fullmatch(_QUOTED_PATH, name):
        return name
    letters = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v"))

    def unescape(escape: re.Match[bytes]) -> bytes:
        code = escape[1]
        return bytes([int(code, 8) if len(code) == 3 else letters.get(code[0], code[0])])

    raw = re.sub(rb"\\([0-3][0-7]{2}|.)", unescape, name[1:-1].encode("utf-8", "surrogateescape"))
    return raw.decode("utf-8", "surrogateescape")
