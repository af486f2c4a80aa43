"""The JSON edge: one strict reader, one writer, and records to and from plain values."""

from __future__ import annotations

import json
from typing import Any, Literal, TypeVar, Union, cast

from council.base.errors import CouncilError
from council.base.messages import Message

Json = dict[str, Any]
Record = TypeVar("Record")

MAX_BYTES = 16 * 1024 * 1024
MAX_DEPTH = 64


def parse(text: str, source: str) -> Any:
    """Refuses what `json.loads` lets through: repeated keys, NaN and unbounded nesting."""
    too_deep = CouncilError(
        Message("{source} is nested more than {max_depth} levels deep.", source=source, max_depth=MAX_DEPTH),
        "Flatten it.",
    )
    try:
        value = json.loads(text, object_pairs_hook=_unique, parse_constant=_finite, parse_float=_finite)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        if not text.strip():
            raise CouncilError(
                Message("{source} is empty.", source=source), "It should hold one JSON document."
            ) from None
        if any(line.lstrip().startswith(("```", "~~~")) for line in text.split("\n")):
            cause = Message("{source} is not valid JSON: it has a Markdown code fence.", source=source)
            raise CouncilError(cause, "Keep only the JSON between the fence's lines.") from None
        raise CouncilError(
            Message("{source} is not valid JSON: {error}.", source=source, error=error), "Correct it and try again."
        ) from None
    level = [(value, "")]
    for _ in range(MAX_DEPTH + 1):
        for item, place in level:
            if item is _NOT_FINITE:
                raise CouncilError(
                    Message(
                        "{source}: {place} is not a finite number.",
                        source=source,
                        place=place[1:] or Message("the value"),
                    ),
                    "Give a number.",
                )
        level = [
            (child, f"{place}.{key}")
            for item, place in level
            if isinstance(item, (dict, list))
            for key, child in (item.items() if isinstance(item, dict) else enumerate(item))
            if isinstance(child, (dict, list)) or child is _NOT_FINITE
        ]
        if not level:
            return value
    raise too_deep


_NOT_FINITE = object()


def _finite(text: str) -> object:
    number = float(text)
    return number if abs(number) < float("inf") else _NOT_FINITE


def _unique(pairs: list[tuple[str, Any]]) -> Json:
    result: Json = {}
    for key, value in pairs:
        if key in result:
            raise ValueError(f'the key "{key}" appears twice')
        result[key] = value
    return result


def dumps(value: object, compact: bool = False) -> str:
    if compact:
        return json.dumps(encode(value), ensure_ascii=False, separators=(",", ":"))
    return json.dumps(encode(value), ensure_ascii=False, indent=2)


def encode(value: Any) -> Any:
    """Turns records into dictionaries, at any depth."""
    if isinstance(value, str):  # Most values are.
        return value
    if isinstance(value, (tuple, list)):
        fields = getattr(value, "_fields", None)
        return dict(zip(fields, map(encode, value))) if fields else [encode(item) for item in value]
    if isinstance(value, dict):
        return {key: encode(item) for key, item in value.items()}
    return value


def decode(kind: type[Record], value: Json) -> Record:
    """The inverse of `encode`. A field that a stored record lacks takes its default, so old records still open.

    The record's module must not postpone its annotations.
    """
    return cast(Record, _decode(kind, value))


def _decode(kind: Any, value: Any, owner: Any = None) -> Any:
    if type(value) is kind and kind in (str, int, bool):  # Most values are.
        return value
    origin = getattr(kind, "__origin__", None)
    if isinstance(kind, str):  # A record that holds others of its kind has to name itself in quotes.
        return _decode(owner, value)
    if origin is Union:
        return None if value is None else _decode(kind.__args__[0], value)
    if origin is tuple:
        return tuple(_decode(kind.__args__[0], item, owner) for item in value)
    if origin is dict and kind.__args__[1] is not Any:
        return {key: _decode(kind.__args__[1], item) for key, item in _decode(dict, value).items()}
    if hasattr(kind, "_fields"):
        hints = kind.__annotations__
        return kind(**{key: _decode(hints[key], value[key], kind) for key in hints if key in value})
    if not isinstance(value, (int, float) if kind is float else str if origin is Literal else origin or kind):
        raise TypeError(f"{value!r:.40} has the wrong type")
    return value
