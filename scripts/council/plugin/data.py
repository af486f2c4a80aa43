"""Checks the roles, messages and prompts, so that a slip in one shows before a run pays for it."""

from __future__ import annotations

from collections.abc import Iterator
from string import Formatter

from council.base import files, resources, schema
from council.base.errors import CouncilError
from council.base.messages import Message
from council.engine import flags
from council.plugin.tree import Tree

FOLDERS = "scripts/council/*data"  # The shared one, and each protocol's.

_FILLED = {"type": "string", "minLength": 1}
_TRANSLATED = schema.closed(dict.fromkeys(resources.LANGUAGES, schema.TEXT))  # Chinese has "" for a space.
_BRIEF = {
    "type": "object",
    "properties": {"title": _TRANSLATED, "checks": schema.array(_FILLED)},
    "required": ["title", "checks"],
}
_ROLE = schema.closed(
    {
        **dict.fromkeys(("kind", "model", "reasoning_effort"), _FILLED),
        "name": schema.TEXT,
        "aliases": schema.array(_FILLED),
        "takes_alter": schema.FLAG,
        "briefs": schema.mapping(_BRIEF),
    },
    optional=("name", "aliases", "takes_alter"),
)


def problems(tree: Tree) -> Iterator[str]:
    homes: dict[str, str] = {}
    for name in tree.matching(f"{FOLDERS}/*"):
        try:
            if "/data/prompts/" in name and name.endswith(".md"):
                _placeholders(tree.text(name), name)
            elif name.endswith(".json"):
                table = files.read_json(tree.root / name)
                if "/data/messages/" in name:
                    yield from _message_problems(table, name)
                elif "/data/roles/" in name:
                    yield from _role_problems(table, name, homes)
        except CouncilError as error:
            yield error.cause
    if not tree.matching(f"{FOLDERS}/roles/*.json"):
        yield "scripts/council/data/roles: holds no roles."


def _message_problems(table: object, name: str) -> Iterator[str]:
    for key, message in schema.check(table, schema.mapping(_TRANSLATED), name).items():
        english, chinese = (_placeholders(message[language], f"{name}: {key}") for language in resources.LANGUAGES)
        if english != chinese:
            yield f"{name}: {key} has {', '.join(sorted(english ^ chinese))} in one language only."


def _role_problems(table: object, name: str, homes: dict[str, str]) -> Iterator[str]:
    for key, role in schema.check(table, schema.mapping(_ROLE), name).items():
        if not role["briefs"]:
            yield f"{name}: {key} has no brief."
        if homes.setdefault(key, name) != name:
            yield f"{name}: {key} is already a role in {homes[key]}."


def _placeholders(template: str, source: str) -> set[str]:
    try:
        fields = {field for _, field, _, _ in Formatter().parse(template) if field is not None}
    except ValueError as error:
        raise CouncilError(
            Message("{source}: {error}. Double a brace that is meant as text.", source=source, error=error)
        ) from None
    for field in sorted(fields):
        is_flag = any(field == flag.option for flag in flags.every().values())
        if not (is_flag or field.split(".")[0].split("[")[0].isidentifier()):
            raise CouncilError(
                Message(
                    "{source}: {{{field}}} is not a named placeholder. Double a brace that is meant as text.",
                    source=source,
                    field=field,
                )
            )
    return {f"{{{field}}}" for field in fields}
