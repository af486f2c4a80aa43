"""The bundled skills: listing them, reading them, and Codex's rules for them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from council.base import files, jsondata, schema
from council.base.errors import CouncilError, unknown
from council.base.messages import Message
from council.base.records import NamedTuple
from council.plugin import PACKAGE, ROOT
from council.plugin.tree import Tree

LINE_LIMIT = 90
SLUG = {**schema.matching("^[a-z0-9]+(-[a-z0-9]+)*$", Message("lower-case words joined by hyphens")), "maxLength": 64}

_EXTRAS = dict.fromkeys(("license", "allowed-tools", "metadata"), schema.TEXT)
_DESCRIPTION = {**schema.matching("^[^<>]*$", Message("free of angle brackets")), "minLength": 1, "maxLength": 1024}
_FRONT_MATTER = schema.closed({"name": SLUG, "description": _DESCRIPTION, **_EXTRAS}, _EXTRAS)


class Skill(NamedTuple):
    name: str
    description: str
    pages: list[str]  # What `read` takes: NAME/SKILL.md, then NAME/references/….


def folder() -> Path:
    in_wheel = PACKAGE / "bundled_skills"
    return in_wheel if in_wheel.is_dir() else ROOT / "skills"


def every() -> dict[str, Skill]:
    base = folder().resolve()
    skills = {}
    for main in sorted(base.glob("*/SKILL.md")):
        if main.resolve() == main:
            paths = [main, *sorted(main.parent.glob("references/**/*.md"))]
            # A path that resolves elsewhere goes through a link, which may lead out of the skills.
            pages = [path.relative_to(base).as_posix() for path in paths if path.resolve() == path and path.is_file()]
            fields = front_matter(files.read_text(main), pages[0])
            skills[main.parent.name] = Skill(main.parent.name, fields["description"], pages)
    return skills


def find(name: str) -> Skill:
    skills = every()
    if name not in skills:
        raise unknown(Message("skill"), name, skills)
    return skills[name]


def read(name: str) -> tuple[str, str]:
    """Returns a page's full name and its text. The name is looked up in the listing, and never used as a path."""
    skill, _, rest = name.replace("\\", "/").partition("/")
    pages = find(skill).pages
    page = f"{skill}/{rest or 'SKILL.md'}"
    if page not in pages:
        raise unknown(Message("page"), name, pages)
    return page, files.read_text(folder() / page)


def front_matter(text: str, source: str) -> dict[str, str]:
    """Reads the part of YAML that a skill's header uses: keys with plain, quoted or folded text."""
    header, closed, _ = text.removeprefix("---\n").partition("\n---")
    if not text.startswith("---\n") or not closed:
        raise CouncilError(Message("{source}: must open with front matter between two lines of ---.", source=source))
    written: dict[str, str] = {}
    key = ""
    for line in header.split("\n"):
        if not line.strip() or line.startswith("#"):
            continue
        if key and line.startswith(" "):
            written[key] += f" {line.strip()}"
        elif (found := re.fullmatch(r"([\w-]+):( .*)?", line)) and found[1] not in written:
            key = found[1]
            written[key] = found[2] or ""
        else:
            raise CouncilError(
                Message('{source}: "{line}" is not a new `key: value` line.', source=source, line=line[:60])
            )
    fields = {
        key: "" if key == "metadata" else _scalar(raw.strip(), f"{source}: {key}") for key, raw in written.items()
    }
    return dict(schema.check(fields, _FRONT_MATTER, source))


def _scalar(raw: str, source: str) -> str:
    if raw.startswith('"'):
        return str(jsondata.parse(raw, source))
    if re.fullmatch("'(?:[^']|'')*'", raw):
        return raw[1:-1].replace("''", "'")
    if block := re.match(r"[>|][+-]?(?: |$)", raw):
        return raw[block.end() :]
    if re.search(r"^[\[{'&*!@`%>|#]|:(?: |$)| #", raw):
        raise CouncilError(
            Message("{source} has characters that mean something in YAML. Put it in double quotes.", source=source)
        )
    return raw


def problems(tree: Tree) -> Iterator[str]:
    names = sorted({name.split("/")[1] for name in tree.matching("skills/*/*")})
    if not names:
        yield "skills: holds no skill."
    for name in names:
        main = f"skills/{name}/SKILL.md"
        try:
            if not tree.holds(main):
                yield f"{main}: is missing."
            elif (declared := front_matter(tree.text(main), main)["name"]) != name:
                yield f'{main}: the name "{declared}" is not that of its folder.'
            elif not (tree.root / main).read_bytes().startswith(b"---"):
                yield f"{main}: starts with a byte-order mark, which Codex's checker refuses. Save it without one."
        except CouncilError as error:
            yield error.cause


def length_problems(tree: Tree) -> Iterator[str]:
    for name in tree.matching("skills/*/SKILL.md"):
        if (count := len(tree.text(name).splitlines())) >= LINE_LIMIT:
            yield f"{name}: has {count} lines. Keep it under {LINE_LIMIT}, and move detail to references/."
