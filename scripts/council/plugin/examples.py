"""Finds the command lines that the docs and skills show, and gives each to the CLI's own parser. Nothing is run."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout

from council.base.errors import CouncilError
from council.base.records import NamedTuple
from council.plugin import pages
from council.plugin.tree import Tree

Parse = Callable[[Sequence[str]], object]

_SHELLS = ("", pages.INLINE, "sh", "bash", "zsh", "shell", "console", "powershell", "yaml", "yml")
_SCRIPT = r"""(?:\b(?:python[\d.]*|py)(?: +-[\w.]+)* +(?:"[^"\n]*|(?:<[^<>\n]*>|[^\s"<])*)|\./\S*)codex_council\.py"?"""
_INSTALLED = r"""(?:^|[|;&(]|\brun:|\$ ) *["']?(?:\w+=\S* +)*(?P<program>(?:\S*/bin/)?codex-council)"""
_PLACEHOLDER = r"<[^<>\s](?:[^<>\n]*[^<>\s])?>|\$\{\{[^{}\n]*\}\}|\$\([^()\n]*\)"
_WORD = rf"""(?:{_PLACEHOLDER}|'[^']*'|"(?:\\[\s\S]|[^"\\])*"|\\.|[^\s|&;<>()'"\\`])+"""
_TOKEN = rf"(?:[ \t]|[\\`]\n)+|(?!{_PLACEHOLDER})[\d&]?[<>]+[&-]? *{_WORD}|(?!#)(?P<word>{_WORD})"
_QUOTING = r"""'([^']*)'|"((?:\\[\s\S]|[^"\\])*)"|\\(.)"""
_STANDS_IN = r"<.+>|\$[\w{(]|^[A-Z][A-Z_]*$|…|\.\.\."
_ELLIPSES = ("…", "...")


class Example(NamedTuple):
    line: int
    argv: list[str]
    fragment: bool = False  # Prose that names a command and some flags, as in `run --session S`.
    unclosed: bool = False


def problems(tree: Tree, parse: Parse) -> Iterator[str]:
    for name in tree.names:
        if name.startswith(("tests/", "scripts/")):
            continue
        if name.endswith(".md"):
            blocks = pages.parse(tree.text(name)).code
        elif name.endswith((".yml", ".yaml")):
            blocks = [pages.Code(1, "yaml", tree.text(name))]
        else:
            continue
        for example in sorted(example for block in blocks for example in find(block)):
            if fault := objection(example, parse):
                yield f"{name}:{example.line}: `{' '.join(example.argv)}` does not parse. {fault}"


def find(code: pages.Code) -> Iterator[Example]:
    text = _unfold(code.text) if code.language in ("yaml", "yml") else code.text
    transcript = text.lstrip().startswith("$ ")
    program = f"{_SCRIPT}|{_INSTALLED}" if code.language in _SHELLS or transcript else _SCRIPT
    for line, found in pages.numbered(rf"(?m)(?:{program})(?=[ \t])", text):
        start = max(found.start(), found.start(found.lastgroup or 0))
        before = text[text.rfind("\n", 0, start) + 1 : start]
        is_output = transcript and found.lastgroup and not before.strip()
        if is_output or re.search(r"(?:^|\s)#", before):
            continue
        argv, unclosed = _words(_inside_string(text, found.end(), before[-1:]))
        if argv or unclosed:
            yield Example(code.line + line - 1, argv, unclosed=unclosed)
    if code.language == pages.INLINE and re.match(r"(?:[a-z][a-z-]* ){1,2}--[a-z]", text):
        yield Example(code.line, _words(text)[0], fragment=True)


def _unfold(text: str) -> str:
    """Joins the lines of each folded YAML block with backslashes, so that they read as one shell command."""
    lines = text.split("\n")
    depth = None
    for number, line in enumerate(lines):
        indent = len(line) - len(line.lstrip())
        if depth is not None and indent > depth:
            lines[number - 1] += " \\"
        elif folded := re.fullmatch(r"([ -]*)[\w-]+: +>[+-]? *", line):
            depth = len(folded[1])
        else:
            depth = None
    return "\n".join(lines)


def _inside_string(text: str, start: int, quote: str) -> str:
    """What follows a program's name: up to the closing quote, where the command is a string in YAML or in code."""
    if quote in ('"', "'", "`") and (rest := re.compile(rf"(?:\\.|[^\\{quote}])*").match(text, start)):
        return rest[0].replace(f"\\{quote}", quote)
    return text[start:]


def _words(text: str) -> tuple[list[str], bool]:
    """The arguments up to the end of the command, without redirections, and whether a quote was left open."""
    words: list[str] = []
    position = 0
    while token := re.compile(_TOKEN).match(text, position):
        position = token.end()
        if token["word"]:
            # A synopsis has brackets around what is optional.
            words.append(re.sub(_QUOTING, _unquoted, token["word"].strip("[]")))
    return words, text[position : position + 1] in ("'", '"')


def _unquoted(found: re.Match[str]) -> str:
    return re.sub(r'\\(["\\])', r"\1", found[2]) if found[2] else found[1] or found[3] or ""


def objection(example: Example, parse: Parse) -> str:
    """Why the parser refuses an example, or nothing. A placeholder may stand for any value."""
    if example.unclosed:
        return "A quotation mark is never closed."
    argv = [word for word in example.argv if word not in _ELLIPSES]
    if not argv or re.search(_STANDS_IN, argv[0]):
        return ""
    partial = example.fragment or argv != example.argv
    while fault := _refusal(argv, parse):
        if example.fragment and fault.startswith("There is no command"):
            return ""  # Another program's.
        if partial and re.search("required|expected (one|at least)", fault):
            return ""
        blamed = [place for place, word in enumerate(argv) if re.search(_STANDS_IN, word) and _blames(fault, word)]
        if not blamed:
            return fault
        for sample in (*re.findall(r"choose from '?([^',)]+)", fault), "1", "owner/name"):
            argv[blamed[0]] = sample
            if not _blames(_refusal(argv, parse), sample):
                break
    return ""


def _blames(fault: str, word: str) -> bool:
    complaint = fault.partition("(choose from")[0]
    return fault.startswith("Argument") and (f'"{word}"' in complaint or repr(word) in complaint)


def _refusal(argv: list[str], parse: Parse) -> str:
    try:
        with redirect_stdout(io.StringIO()):
            parse(argv)
    except SystemExit:
        pass  # --help and --version
    except CouncilError as error:
        return error.cause
    except ImportError as error:
        return f"The command cannot be loaded: {error}."
    return ""
