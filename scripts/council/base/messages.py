"""A message keeps its parts, so that a door can word it: with its own names for flags, in the user's language."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping


class Message(str):
    """A sentence in the terminal's words. Its template has `{--max-tokens}` for a flag, and `{name}` for a value."""

    template: str
    values: Mapping[str, object]
    chinese: str | None = None  # Set for those of data/messages/. The others are looked up in data/zh/.

    def __new__(cls, template: str, /, **values: object) -> Message:
        message = super().__new__(cls, template.format_map(_Fields(values, str)))
        message.template, message.values = template, values
        return message

    def __str__(self) -> str:
        return self  # So that `str(error)` keeps the parts.


class _Fields(dict[str, object]):
    def __init__(self, values: Mapping[str, object], spell: Callable[[str], str]) -> None:
        super().__init__(values)
        self.spell = spell

    def __missing__(self, key: str) -> str:
        if not key.startswith("--"):
            raise KeyError(key)
        return self.spell(key)


def fixed(text: str) -> Message:
    """Words of our own that have no placeholders."""
    return text if isinstance(text, Message) else Message(text.replace("{", "{{").replace("}", "}}"))


def joined(separator: str, parts: Iterable[str]) -> Message:
    """Like `str.join`, without the empty parts."""
    named = {f"part{number}": part for number, part in enumerate(parts) if part}
    return Message("{separator}".join(f"{{{name}}}" for name in named), separator=fixed(separator), **named)


def worded(text: str, spell: Callable[[str], str] = str, chinese: Mapping[str, str] | None = None) -> str:
    """The text with each flag as a door spells it. Values, such as a user's own words, stay as they are."""
    if not isinstance(text, Message):
        return text
    template = text.template
    if chinese:
        template = chinese.get(template, template) if text.chinese is None else text.chinese
    values = dict(text.values)
    for key, value in text.values.items():
        if isinstance(inner := str(value), Message):  # A message, or an error that holds one.
            values[key] = worded(inner, spell, chinese)
    return template.format_map(_Fields(values, spell))
