"""Reads and writes the Markdown files that people fill in, forgiving the ways they really type them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence

from council import resources
from council.jsondata import Json

OTHER = "other"
AFTER_BLOCKERS = ("blockers", "improvements", "stance", "confidence", "state", "coverage")


def blank(title: str, headings: Mapping[str, str]) -> str:
    """A form with these headings, each with its hint as a comment."""
    return filled(title, {heading: f"<!-- {hint} -->" if hint else "" for heading, hint in headings.items()})


def filled(title: str, sections: Mapping[str, str]) -> str:
    return f"# {title}\n" + "".join(
        f"\n## {name}\n" + (f"\n{text}\n" if text else "") for name, text in sections.items()
    )


def sections(text: str) -> dict[str, str]:
    """The text under each heading, by its key in data/headings.json. Empty if nothing has been filled in.

    What stands under no heading of ours is kept under OTHER.
    """
    found: dict[str, list[str]] = {}
    current, level, fenced = OTHER, 6, False
    for line in _without_comments(text).split("\n"):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        depth = 0 if fenced else len(line.lstrip()) - len(line.lstrip().lstrip("#"))
        key, rest = ("", "") if fenced else _heading(line, depth, nested=depth > level)
        if key and current == "blockers" and key not in AFTER_BLOCKERS and level < 6 and not 0 < depth <= level:
            key = ""  # "Risks:" or "### Evidence" among the blockers is part of them.
        if key:
            current, level = key, depth or level
            line = rest
        elif 0 < depth <= level and line.lstrip()[depth:][:1] in (" ", ""):
            current, line = OTHER, ""
        found.setdefault(current, []).append(line)
    return {key: body for key, lines in found.items() if (body := "\n".join(lines).strip())}


def _without_comments(text: str) -> str:
    first, *pieces = text.split("<!--")
    return first + "".join(piece.partition("-->")[2] if "-->" in piece else f"<!--{piece}" for piece in pieces)


def _heading(line: str, depth: int, nested: bool) -> tuple[str, str]:
    """The key of a line that is one of our headings, and any text after its colon."""
    if line.startswith((" " * 2, "\t", "- ", "* ")) and not depth:
        return "", ""
    name, _, rest = line.replace("：", ":").partition(":")
    name = "".join(filter(str.isalpha, name.lower()))
    for key, spellings in resources.table("headings").items():
        if name in spellings:
            return key, line[len(line) - len(rest) :].strip("* ")
    if depth > 1 and not nested and ("block" in name or "阻" in name):  # A misspelt heading must not lose a blocker.
        return "improvements" if name.startswith(("non", "非")) else "blockers", ""
    return "", ""


def items(text: str) -> list[str]:
    """The entries of a list, or the paragraphs of prose, without those that only say "none"."""
    from council.judging.reviews import is_nothing

    entries: list[list[str]] = []
    gap, fenced, indent = True, False, None
    for line in text.split("\n"):
        marker = (
            None if fenced else re.match(r"(\s*)(?:[-*+•](?:\s+|$)|#+\s+|\d+[.)]\s+|\d+[、）])(?:\[[ xX]\]\s*)?", line)
        )
        if marker and (indent is None or len(marker[1]) <= indent):
            indent = len(marker[1])
            entries.append([line[marker.end() :]])
        elif line.strip().strip("-*_") and (not entries or (gap and not fenced and not line[0].isspace())):
            entries.append([line])
        elif line.strip().strip("-*_"):
            entries[-1].append(line[marker.end() :] if marker else line.strip())
        gap = not line.strip()
        fenced ^= line.lstrip().startswith("```")
    texts = ("\n".join(entry).strip() for entry in entries)
    return [entry for entry in texts if entry and not is_nothing(entry)]


def word(text: str, words: Mapping[str, str]) -> str | None:
    """The value of the word that the text opens with. Only the opening counts, so "not approved" is no approval."""
    opening = re.sub(r"[\s_]+", "-", text.strip("-*`> \n").lower()[:80])
    for spelling in sorted(words, key=len, reverse=True):
        following = opening[len(spelling) : len(spelling) + 1]
        if opening.startswith(spelling) and not (following.isascii() and following.isalpha()):
            return words[spelling]
    return None


def findings(parts: Mapping[str, str]) -> list[Json]:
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


def finding_list(raised: Sequence[Json], severity: str) -> str:
    """The inverse of `findings`, for one heading."""
    entries = []
    for item in raised:
        if item["severity"] == severity:
            details = [f"{key.title()}: {' '.join(item[key].split())}" for key in ("quote", "fix") if item[key]]
            entries.append("\n  ".join([" ".join(item["claim"].split()), *details]))
    return listed(entries)


def listed(entries: Iterable[str]) -> str:
    return "\n".join(f"- {entry}" for entry in entries) or "None."
