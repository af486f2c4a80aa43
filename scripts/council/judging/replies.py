"""From a reply's text to a checked answer. Each error tells a model what to change."""

import re
from collections.abc import Iterator
from typing import Any

from council.base import jsondata
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.messages import Message
from council.base.records import NamedTuple
from council.base.schema import check

_AGAIN = Message("Reply with one complete JSON object of the shape asked for.")
_OPENING = r"""\{\s*(?:["'“}]|\w+\s*:|\Z|(?=```))"""
# A JSON string holds no line break, so a fence at the start of a line ends an object that was never closed.
_TOKEN = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|[{}]|\n```'
_MATERIAL_WORDS = ("quote", "replacement")
_PLACEHOLDER = r"[.…_ ]+|<[^<>]*>|\{\{[^{}]*\}\}|\[[.…]+\]|str|string|text|todo|tbd|placeholder|your [a-z ]+ here"


class _Attempt(NamedTuple):
    start: int
    end: int
    closed: bool


def read(text: str, schema: Json, source: str) -> Json:
    """The last JSON object in the text is the answer. An earlier one never stands in for it: it may be a draft."""
    if len(text) > jsondata.MAX_BYTES:
        raise CouncilError(
            Message("{source} is longer than {max_bytes:,} characters.", source=source, max_bytes=jsondata.MAX_BYTES),
            "Give a shorter answer.",
        )
    text = text.lstrip("\ufeff").strip()
    if not text:
        raise CouncilError(Message("{source} is empty.", source=source), _AGAIN)
    answer: Json = check(jsondata.parse(_last_object(text, schema, source), source), schema, source)
    texts = list(_own_words(answer, schema, ""))
    unfilled = [(key, value) for key, value in texts if _is_placeholder(key, value)]
    if unfilled and 2 * len(unfilled) >= len(texts):
        key, value = unfilled[0]
        cause = Message(
            '{source} holds the template\'s placeholders, such as "{value}" for {key}.',
            source=source,
            value=value,
            key=key,
        )
        raise CouncilError(cause, "Replace them with your own judgement.")
    return answer


def _last_object(text: str, schema: Json, source: str) -> str:
    last = None
    for attempt in _attempts(text):
        if last is None or not _is_example(text, attempt, schema):
            last = attempt
    if last is None:
        raise CouncilError(Message("{source} is prose, with no JSON object in it.", source=source), _AGAIN)
    ends_a_list = text[: last.start].rstrip().endswith(",") and text[last.end :].lstrip().startswith("]")
    if ends_a_list or re.match(r"\[\s*\{", text):
        raise CouncilError(Message("{source} is a list, not one JSON object.", source=source), _AGAIN)
    if not last.closed:
        cause = Message("{source} is cut short: its JSON object never closes.", source=source)
        raise CouncilError(cause, Message("{again} Be briefer if need be.", again=_AGAIN))
    return text[last.start : last.end]


def _attempts(text: str) -> Iterator[_Attempt]:
    """The outermost objects, in one pass."""
    openings, tokens = re.compile(_OPENING), re.compile(_TOKEN)
    position = 0
    while opening := openings.search(text, position):
        depth, position = 0, len(text)
        for token in tokens.finditer(text, opening.start()):
            depth += {"{": 1, "}": -1}.get(token[0], 0)
            if depth == 0 or token[0] == "\n```":
                position = token.end()
                break
        yield _Attempt(opening.start(), position, depth == 0)


def _is_example(text: str, attempt: _Attempt, schema: Json) -> bool:
    """Whether an object is only mentioned: in the middle of a sentence, and with none of the answer's keys."""
    before = text[max(0, attempt.start - 80) : attempt.start].rpartition("\n")[2].rstrip()
    after = text[attempt.end : attempt.end + 80].partition("\n")[0].strip()
    if not (attempt.closed and before and after) or before.endswith((":", "：", "}", "```", "```json")):
        return False
    return set(re.findall(r"\w+", text[attempt.start : attempt.end])).isdisjoint(schema.get("properties", ()))


def _own_words(value: Any, schema: Json, key: str) -> Iterator[tuple[str, str]]:
    """Each free text, with its key. A quote is the material's wording, which may well be "..." or "<div>"."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _own_words(item, schema.get("properties", {}).get(name, {}), name)
    elif isinstance(value, list):
        for item in value:
            yield from _own_words(item, schema.get("items", {}), key)
    elif isinstance(value, str) and value.strip() and "enum" not in schema and key not in _MATERIAL_WORDS:
        yield key, value.strip()


def _is_placeholder(key: str, value: str) -> bool:
    if len(value) > 80:
        return False
    lowered = value.lower()
    return lowered.strip("[]{}").replace(" ", "_") == key.lower() or bool(re.fullmatch(_PLACEHOLDER, lowered))
