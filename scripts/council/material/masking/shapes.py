"""Secrets that their own shape or place gives away: private keys, vendors' tokens, and logins in URLs and commands."""

from __future__ import annotations

import re
from collections.abc import Iterator

from council.base import resources
from council.material.masking import Span, values

_ARMOUR = r"-{4,5} ?(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_KEY_LINE = (
    r"""[-+ \t>#*"'`]{0,80}(?![-+ \t>#*"'`])(?://[ ])?"""
    r"""(?:([A-Za-z0-9+/=]+)|(?:Proc-Type|DEK-Info|Version|Comment): .{0,200})?(?:\\r|[\s"'`,;\\]|[ ]\+){0,12}"""
)


def places(text: str, word: str) -> Iterator[int]:
    place = text.find(word)
    while place >= 0:
        yield place
        place = text.find(word, place + len(word))


def private_keys(text: str) -> Iterator[list[Span]]:
    """The spans of each key. A diff's hunk may show only its beginning or only its end."""
    if "PRIVATE KEY" not in text:
        return
    marks = list(re.finditer(_ARMOUR, text))
    for index, mark in enumerate(marks):
        if mark[1] == "BEGIN":
            end = marks[index + 1].start() if index + 1 < len(marks) else len(text)
            lines = _split(text, mark.end(), end)
        elif index == 0 or marks[index - 1][1] == "END":
            lines = _split(text, marks[index - 1].end() if index else 0, mark.start())[::-1]
        else:
            continue
        if spans := _key_body(text, lines):
            yield sorted(spans)


def key_middles(text: str) -> Iterator[list[Span]]:
    """A hunk that opens on full lines of base64 may be the middle of a key whose armour it does not show."""
    if "@@ -" in text:
        for hunk in re.finditer(r"(?m)^@@ -.{0,200}\n((?:[-+ ][ \t]{0,20}[A-Za-z0-9+/]{64}\r?$\n?){3,})", text):
            lines = re.compile(r"(?m)[A-Za-z0-9+/]{64}(?=\r?$)").finditer(text, *hunk.span(1))
            if spans := [line.span() for line in lines if not re.fullmatch(r"[0-9a-f]+", line[0])]:
                yield spans


def _split(text: str, start: int, end: int) -> list[Span]:
    spans = []
    for line_break in re.compile(r"\n|\\n").finditer(text, start, end):
        spans.append((start, line_break.start()))
        start = line_break.end()
    return [*spans, (start, end)]


def _key_body(text: str, lines: list[Span]) -> list[Span]:
    """The base64 in `lines`, which lead away from an armour line, as far as the first line of anything else."""
    spans = []
    for index, (start, end) in enumerate(lines):
        line = text[start:end]
        if index == 0:  # A key that was pasted onto one line.
            run = re.search(r"[A-Za-z0-9+/=]{32,}(?: [A-Za-z0-9+/=]+)*", line)
            if run and not line[: run.start()].strip("+- "):
                spans.append((start + run.start(), start + run.end()))
        elif run := re.fullmatch(_KEY_LINE, line):
            if run[1]:
                spans.append((start + run.start(1), start + run.end(1)))
        else:
            break
    return spans if any(end - start >= 16 for start, end in spans) else []


def tokens(text: str) -> Iterator[Span]:
    for prefix, pattern in resources.table("masking")["tokens"].items():
        if prefix in text:
            shape = re.compile(rf"(?:(?<![A-Za-z0-9])|(?<=\\n)){pattern}", re.ASCII)
            end = 0
            for place in places(text, prefix):
                if place >= end and (found := shape.match(text, place)):
                    end = found.end()
                    yield found.span(found.lastindex or 0)


def logins(text: str, lowered: str) -> Iterator[Span]:
    for keywords, pattern in resources.table("masking")["logins"].items():
        if any(keyword in lowered for keyword in keywords.split("\t")):
            yield from (found.span(1) for found in re.finditer(pattern, text) if not values.is_stand_in(found[1]))


def flags(text: str) -> Iterator[Span]:
    """A one-letter flag means a password only to some commands."""
    for command, flag in resources.table("masking")["commands"].items():
        if command in text and f" {flag}" in text:
            space = "" if command in ("mysql", "mariadb") else " ?"  # After a space, these read a database's name.
            value = r"""(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|([^\s"'`-][^\s"'`]{3,200}))"""
            for found in re.finditer(rf"{command}(?:[^\n|;]|(?<=\\)\n){{0,160}}? {flag}{space}{value}", text):
                group = found.lastindex or 0
                if not values.is_stand_in(found[group]) and not re.fullmatch(r"[\d:]{1,5}|\d+:\d+", found[group]):
                    yield found.span(group)
