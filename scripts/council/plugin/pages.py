"""A Markdown page's code, links and headings."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from council.base.records import NamedTuple
from council.plugin.tree import Tree

INLINE = "inline"

_FENCE = r"[ >]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}|~{3,})([^`]*)"
_SPAN = r"(?<!`)(`{1,3})(?!`)((?:[^\n]|\n(?!\n)){1,2000}?)(?<!`)\1(?!`)"
_LINKS = (
    r"\]\( *<([^<>\n]+)>",
    r"\]\( *((?:[^\s()<]|\([^\s()]*\))+)(?=[ )])",
    r"(?m)^ {0,3}\[(?!\^)[^\]\n]+\]: +<?([^\s>]+)",
    r"""<(?:a|img|source)\b[^<>]*?\s(?:href|src|srcset)=["']([^"'\s]+)""",
)


class Code(NamedTuple):
    line: int
    language: str  # A fence's label, or INLINE.
    text: str


class Page(NamedTuple):
    prose: str  # With blank lines in place of fenced code, so that line numbers hold.
    code: list[Code]


def parse(text: str) -> Page:
    prose: list[str] = []
    code: list[Code] = []
    body: list[str] = []
    fence = language = ""
    for number, line in enumerate(text.split("\n"), 1):
        marker = re.fullmatch(_FENCE, line)
        prose.append("" if fence or marker else line)
        if marker and not fence:
            fence, language, body = marker[1], marker[2].strip().lower().split(" ")[0], []
        elif marker and marker[1].startswith(fence) and not marker[2].strip():
            code.append(Code(number - len(body), language, "\n".join(body)))
            fence = ""
        elif fence:
            body.append(line)
    if fence:
        code.append(Code(len(prose) - len(body) + 1, language, "\n".join(body)))
    joined = "\n".join(prose)
    for line_number, span in numbered(_SPAN, joined):
        code.append(Code(line_number, INLINE, span[2].replace("\n", " ").replace("\\|", "|").strip()))
    return Page(joined, code)


def numbered(pattern: str, text: str) -> Iterator[tuple[int, re.Match[str]]]:
    """Each match, after the number of the line on which it starts."""
    line, position = 1, 0
    for found in re.finditer(pattern, text):
        line += text.count("\n", position, found.start())
        position = found.start()
        yield line, found


def links(page: Page) -> list[tuple[int, str]]:
    """The targets of relative links and images, each after its line."""
    prose = re.sub(_SPAN, lambda span: "\n" * span[0].count("\n") + " ", page.prose)
    targets = [(line, found[1]) for pattern in _LINKS for line, found in numbered(pattern, prose)]
    return sorted((line, target) for line, target in targets if not re.match(r"[A-Za-z][\w+.-]*:|//", target))


def anchors(page: Page) -> set[str]:
    """As GitHub names them."""
    names = {name.lower() for name in re.findall(r"""\b(?:id|name)=["']([^"'\n]+)""", page.prose)}
    repeats: dict[str, int] = {}
    for heading in re.findall(r"(?m)^#{1,6} +(.+)", page.prose):
        words = re.sub(r"\]\([^()]*\)", "", heading).rstrip("# ").lower()
        slug = re.sub(r"[^\w -]", "", words).replace(" ", "-")
        repeats[slug] = repeats.get(slug, -1) + 1
        names.add(f"{slug}-{repeats[slug]}" if repeats[slug] else slug)
    return names


def link_problems(tree: Tree) -> Iterator[str]:
    pages = {name: parse(tree.text(name)) for name in tree.matching("*.md")}
    headings = {name: anchors(page) for name, page in pages.items()}
    for name, page in pages.items():
        for line, link in links(page):
            address, _, anchor = link.partition("#")
            path = unquote(address.partition("?")[0])
            joined = posixpath.join(posixpath.dirname(name), path).lstrip("/")
            target = posixpath.normpath(joined) if path else name
            if not tree.holds(target):
                yield f"{name}:{line}: the link {link} leads to no file in the plugin."
            elif anchor and target in headings and unquote(anchor).lower() not in headings[target]:
                yield f"{name}:{line}: the link {link} leads to no heading in {target}."
