"""A message that names flags keeps its parts, since a terminal says `--max-tokens` where a tool says `max_tokens`."""

from __future__ import annotations

from collections.abc import Callable, Mapping


class Message(str):
    """A sentence in the terminal's words. Its template has `{--max-tokens}` for a flag, and `{name}` for a value."""

    template: str
    values: Mapping[str, object]

    def __new__(cls, template: str, /, **values: object) -> Message:
        message = super().__new__(cls, template.format_map(_Fields(values, str)))
        message.template, message.values = template, values
        return message


class _Fields(dict[str, object]):
    def __init__(self, values: Mapping[str, object], spell: Callable[[str], str]) -> None:
        super().__init__({key: worded(one, spell) if isinstance(one, str) else one for key, one in values.items()})
        self.spell = spell

    def __missing__(self, key: str) -> str:
        if not key.startswith("--"):
            raise KeyError(key)
        return self.spell(key)


def worded(text: str, spell: Callable[[str], str]) -> str:
    """The text with each flag as a door spells it. Values, such as a user's own words, stay as they are."""
    return text.template.format_map(_Fields(text.values, spell)) if isinstance(text, Message) else text
