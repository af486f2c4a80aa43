"""Reads and writes the Markdown files that people fill in, forgiving the ways they really type them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from council.base import resources
from council.base.jsondata import Json
from council.judging.reviews import is_nothing
from council.model.plan import Form

Parts = Mapping[str, str]  # Text by heading.
OTHER = "other"
FINDINGS = ("blockers", "improvements")
FIELDS = ("stance", "confidence", "state", "coverage")  # Each holds one word, often on its label's line.
STAND_INS = ("", "todo", "tbd", "tba", "pending", "placeholder", "fillin", "tobefilledin", "待填写", "待补充", "待定")
_GAP = r"(?:\s+|$|(?=[\u4e00-\u9fff]))"  # Chinese needs no space after a list's mark.
_MARKER = rf"(\s*)(?:[-*+•]{_GAP}|#+\s+|\d+[.)]{_GAP}|（?\d+[、）])(?:\[[ xX]\]\s*)?"


def form(
    job: str, path: str, title: str, headings: Parts, read: Callable[[Parts], Json], show: Callable[[Json], Parts]
) -> Form:
    """A form with these headings, each with its hint as a comment. `read` and `show` turn sections to and from JSON."""
    hints = {heading: f"<!-- {hint} -->" if hint else "" for heading, hint in headings.items()}

    def answer(text: str) -> Json | None:
        return read(parts) if (parts := sections(text)) else None

    return Form(job, path, filled(title, hints), answer, lambda given: filled(title, show(given)))


def filled(title: str, parts: Parts) -> str:
    return f"# {title}\n" + "".join(f"\n## {name}\n" + (f"\n{text}\n" if text else "") for name, text in parts.items())


def sections(text: str) -> dict[str, str]:
    """The text under each heading, by its key in data/headings.json. Empty if nothing has been filled in.

    What stands under no heading of ours is kept under OTHER.
    """
    found: dict[str, list[str]] = {}
    current, level = OTHER, 6
    for line, fenced in _lines(_unwrapped(_without_comments(text))):
        depth = 0 if fenced else len(line.lstrip()) - len(line.lstrip().lstrip("#"))
        key, rest = ("", "") if fenced else _heading(line, depth, in_findings=current in FINDINGS and depth > level)
        ends_section = 0 < depth <= level
        if current == "blockers" and _among_blockers(key, rest, line, ends_section, found[current], level):
            key, ends_section = "", False
        if key in FIELDS and rest and not depth:
            found.setdefault(key, []).append(rest)
            continue
        if key:
            current, level, line = key, depth or level, rest
        elif ends_section and line.lstrip()[depth:][:1] in (" ", ""):
            current, line = OTHER, ""
        found.setdefault(current, []).append(line)
    parts = {key: body for key, lines in found.items() if (body := "\n".join(lines).strip())}
    return {} if all(letters(body) in STAND_INS for body in parts.values()) else parts


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower().lstrip("0123456789")))


def _among_blockers(key: str, rest: str, line: str, ends_section: bool, so_far: list[str], level: int) -> bool:
    """Whether what looks like a heading or a label is really one of the blockers, or part of one."""
    if not key:  # "## 1. The figure is invented"
        is_sentence = len(re.findall(r"[A-Za-z]+|[\u4e00-\u9fff]{2}", line)) > 3
        return bool(re.match(r"\s*#+\s*\d", line)) or (is_sentence and not "".join(so_far).strip())
    if key in FIELDS:  # "Coverage: no test covers the rollback"
        return not ends_section and bool(rest) and not word(rest, key)
    return key not in FINDINGS and level < 6 and not ends_section  # "Risks:", "### Evidence"


def _lines(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is in a code fence. A fence that never closes hides nothing."""
    lines = text.split("\n")
    marks = [number for number, line in enumerate(lines) if re.match(r"\s*(?:`{3,}[^`]*$|~~~)", line)]
    fenced = {number for start, end in zip(marks[::2], marks[1::2]) for number in range(start, end + 1)}
    return ((line, number in fenced) for number, line in enumerate(lines))


def _unwrapped(text: str) -> str:
    """A model's answer is often pasted with the fence that it came in."""
    lines = text.split("\n")
    marks = [number for number, line in enumerate(lines) if line.startswith("```")]
    whole = marks and not "".join([*lines[: marks[0]], *lines[marks[-1] + 1 :]]).strip()
    start = next((n for n in marks if letters(lines[n]) in ("markdown", "md")), marks[0] if whole else None)
    return "\n".join(line for n, line in enumerate(lines) if start is None or n not in (start, marks[-1]))


def _without_comments(text: str) -> str:
    first, *pieces = text.split("<!--")
    return first + "".join(piece.partition("-->")[2] if "-->" in piece else f"<!--{piece}" for piece in pieces)


def _heading(line: str, depth: int, in_findings: bool) -> tuple[str, str]:
    """The key of a line that is one of our headings, and any text after its colon."""
    if line.startswith((" " * 2, "\t")) and not depth:
        return "", ""
    name, colon, rest = line.replace("：", ":").partition(":")
    name = "".join(filter(str.isalpha, name.lower()))
    key = next((key for key, spellings in resources.table("headings").items() if name in spellings), "")
    if line.startswith(("- ", "* ")) and not (colon and key in (*FINDINGS, *FIELDS)):
        return "", ""
    about_blockers = re.search("block(?:ing|er)|阻" if depth > 1 else "^block(?:ing|er)|^阻断", name)
    if not key and depth and not in_findings and about_blockers:  # Misspelt, or reworded.
        return "improvements" if "nonblock" in name or "非阻" in name else "blockers", ""
    return key, line[len(line) - len(rest) :].strip("* ") if key else ""


def items(text: str) -> list[str]:
    """The entries of a list, or the paragraphs of prose, without those that only say "none"."""
    entries: list[list[str]] = []
    gap, indent = True, None
    for line, fenced in _lines(text):
        marker = None if fenced else re.match(_MARKER, line)
        if marker and (indent is None or len(marker[1]) <= indent):
            indent = len(marker[1])
            entries.append([line[marker.end() :]])
        elif line.strip().strip("-*_") and (not entries or (gap and not fenced and not line[0].isspace())):
            entries.append([line])
        elif line.strip().strip("-*_"):
            entries[-1].append(line[marker.end() :] if marker else line.strip())
        gap = not line.strip()
    texts = ("\n".join(entry).strip() for entry in entries)
    return [entry for entry in texts if entry and not is_nothing(entry)]


def word(text: str, field: str) -> Any:
    """What a typed field says, by data/form-words.json. Only its opening counts, so "not approved" is no approval."""
    return opening_word(text, field)[0]


def opening_word(text: str, field: str) -> tuple[str | None, str]:
    """That value, and the text after it."""
    text = re.sub(r"(?i)^[\W_]*(?:(?:I|we|is|an?) |我们?)*", "", text)
    for value, pattern in resources.table("form-words")[field]:
        if found := re.match(pattern, text, re.IGNORECASE | re.ASCII):
            return value, text[found.end() :]
    return None, text


def findings(parts: Parts) -> list[Json]:
    return [
        _finding(entry, severity)
        for key, severity in (("blockers", "blocker"), ("improvements", "improvement"))
        for entry in items(parts.get(key, ""))
    ]


def _finding(entry: str, severity: str) -> Json:
    fields = {"claim": "", "quote": "", "fix": ""}
    current = "claim"
    for line in entry.split("\n"):
        if label := re.match(r"(?i)\**(?:(quote|引文|原文)|fix|修改|修复)\**[:：]\**", line):
            current, line = "quote" if label[1] else "fix", line[label.end() :]
        fields[current] = f"{fields[current]} {line.strip()}".strip()
    return {
        **fields,
        "claim": fields["claim"] or entry,
        "quote": fields["quote"].strip('"“”「」'),
        "severity": severity,
    }


def listed(entries: Iterable[str]) -> str:
    return "\n".join(f"- {entry}" for entry in entries) or "None."
