"""A page of blocks, written out as Markdown or for a terminal. In both, users' and models' words stay text."""

import re
from collections.abc import Callable, Iterable
from typing import Literal

from council.base.records import NamedTuple
from council.base.terminal import harmless, width


class Block(NamedTuple):
    """An item has details and quotes. Markdown hides all between a "fold" and its "end" behind the fold's text."""

    kind: Literal["title", "heading", "text", "item", "detail", "quote", "code", "fold", "end"]
    text: str
    lead: str = ""  # A few words in front, which Markdown makes bold.
    verbatim: str = ""  # Words of the material, between the lead and the text.


def markdown(blocks: Iterable[Block], prose: Callable[[str], str] = str) -> str:
    """`prose` does what more a site needs done to the escaped text outside code."""
    lines: list[str] = []
    previous = ""
    for kind, text, lead, verbatim in blocks:
        if not (kind in ("item", "detail", "quote") and previous in ("item", "detail", "quote")):
            lines.append("")
        previous = kind
        words = " ".join(
            filter(None, (lead and f"**{_escaped(lead, prose)}**", verbatim and _span(verbatim), _escaped(text, prose)))
        )
        if kind == "code":
            marks = ticks(text, 3)
            lines.append(f"{marks}text\n{text.rstrip()}\n{marks}")
        elif kind == "quote":
            lines.append(f"  - {lead} {_span(text)}")
        elif kind in ("fold", "end"):
            lines.append(f"<details><summary>{words}</summary>" if kind == "fold" else "</details>")
        else:
            lines.append({"title": "# ", "heading": "## ", "item": "- ", "detail": "  - "}.get(kind, "") + words)
    return harmless("\n".join(lines[1:])) + "\n"


def _span(text: str) -> str:
    marks = ticks(text, 1)
    gap = " " if len(marks) > 1 else ""
    return f"{marks}{gap}{' '.join(text.split())}{gap}{marks}"


def ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _escaped(text: str, prose: Callable[[str], str]) -> str:
    """One line in which only plain code spans are still markup."""
    pieces = re.split(r"(?<![`\\])(`[^`]{1,200}`)(?!`)", " ".join(text.split()))
    pieces[::2] = [re.sub(r"[\\`*<\[\]~]|&(?=#?\w+;)|(?<!\w)_|_(?!\w)", r"\\\g<0>", piece) for piece in pieces[::2]]
    pieces[::2] = map(prose, pieces[::2])
    return re.sub(r"^(\d*)([#>+|=-]|(?<=\d)[.)](?= ))", r"\1\\\2", "".join(pieces))


def plain(blocks: Iterable[Block], columns: int = 0) -> str:
    """Wraps at `columns`, if given. Only our own headings start at the margin."""
    lines: list[str] = []
    previous = ""
    for kind, text, lead, verbatim in blocks:
        if kind in ("fold", "end"):
            continue
        if verbatim:
            text = f"“{verbatim}” {text}"
        spaced = kind == "item" and previous in ("detail", "quote")
        if kind in ("title", "heading") or spaced or (kind in ("text", "code") and previous != "heading"):
            lines.append("")
        previous = kind
        words = " ".join(f"{lead} “{text}”".split() if kind == "quote" else f"{lead} {text}".split())
        if kind == "code":
            lines += [f"    {line}".rstrip() for line in text.rstrip().split("\n")]
        elif kind in ("title", "heading"):
            lines += [words, ("=" if kind == "title" else "-") * min(width(words), columns or 100)]
        else:
            first, rest = {"text": ("  ", "  "), "item": ("  - ", "    ")}.get(kind, ("    ", "    "))
            lines += _wrapped(harmless(words), first, rest, columns)
    return "\n".join(lines).removeprefix("\n") + "\n"


def _wrapped(text: str, first: str, rest: str, columns: int) -> list[str]:
    """Breaks at spaces and between Chinese characters, and never before a closing mark."""
    if not columns:
        return [first + text]
    lines, used = [first], len(first)
    for piece in re.findall(r" ?(?:[^ \u2e80-\uffef]+|[（《「]*[\u2e80-\uffef])[，。、；：！？）》」”]*", text):
        if used + width(piece) > columns and used > len(rest):
            lines.append(rest)
            piece, used = piece.lstrip(), len(rest)
        lines[-1] += piece
        used += width(piece)
    return lines
