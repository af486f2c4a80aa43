"""Secrets in a column of a Markdown, CSV or tab-separated table."""

from __future__ import annotations

import re

from council.material.masking import Span, names
from council.material.masking.names import Name
from council.material.masking.values import MAX_JUDGED, PLAIN, STRONG, grade


def columns(text: str, name: Name) -> tuple[int, list[Span]]:
    """If the name heads a column of a table: where the table ends, and the secrets in all its columns."""
    start = text.rfind("\n", max(0, name.start - 400), name.start) + 1
    end = text.find("\n", name.end, name.end + 400)
    if end < 0 or name.start - start > 400:
        return 0, []
    header = text[start:end]
    bar = max("|\t,;", key=header.count)
    titles = [title.strip(' \r"*`+-') for title in header.split(bar)]
    if len(titles) < 2 or not all(re.fullmatch(r"(?:[^\W\d][\w /()-]{0,30})?", title) for title in titles):
        return end, []
    least = {}
    for column, title in enumerate(titles):
        for found in names.find(title, title.lower()) if len(title.split()) <= 3 else ():
            if found.end == len(title) and found.kind != "login":
                is_sure = found.kind == "password" and (bar == "|" or ", " not in header) and all(titles[1:-1])
                least[column] = PLAIN if is_sure and (bar == "|" or titles[-1]) else STRONG
    spans: list[Span] = []
    while least and end < len(text):
        start, end = end + 1, text.find("\n", end + 1)
        end = len(text) if end < 0 else end
        cells = text[start:end].split(bar)
        if len(cells) != len(titles):
            return start, spans
        for column, cell in enumerate(cells):
            value = cell.strip(" \r\"'`")
            is_prose = " " in value or (value.istitle() and value.isalpha())
            if column in least and not is_prose and grade(value[:MAX_JUDGED], False) >= least[column]:
                spans.append((start + cell.index(value), start + cell.index(value) + len(value)))
            start += len(cell) + 1
    return end, spans
