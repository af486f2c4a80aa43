"""The one schema check, for the part of JSON Schema that we write, and the builders of closed schemas."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import Any

from council.base.errors import CouncilError, suggest
from council.base.jsondata import Json
from council.base.messages import Message, joined

TEXT: Json = {"type": "string"}
FLAG: Json = {"type": "boolean"}
SCORE: Json = {"type": "number", "minimum": 1, "maximum": 10}

_TYPES: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
}


def closed(properties: Json, optional: Iterable[str] = ()) -> Json:
    """An object with these keys and no others. A schema for a model must have no optional keys."""
    spared = set(optional)
    required = [key for key in properties if key not in spared]
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def mapping(values: Json) -> Json:
    return {"type": "object", "additionalProperties": values}


def array(items: Json) -> Json:
    return {"type": "array", "items": items}


def one_of(*values: str) -> Json:
    return {"type": "string", "enum": list(values)}


def nullable(schema: Json) -> Json:
    widened = {**schema, "type": [schema["type"], "null"]}
    return {**widened, "enum": [*schema["enum"], None]} if "enum" in schema else widened


def fault_at(source: str, place: str, problem: str, hint: str = "") -> CouncilError:
    where = place or Message("the top level")
    cause = Message("{source}: {place} {problem}.", source=source, place=where, problem=problem)
    return CouncilError(cause, hint or "Correct it and try again.")


def check(value: Any, schema: Json, source: str, place: str = "") -> Any:
    """Returns the value, with each enum in the schema's own letter case, or raises an error that names the place."""

    def fault(problem: str, hint: str = "") -> CouncilError:
        return fault_at(source, place, problem, hint)

    kinds = schema.get("type", [])
    kinds = [kinds] if isinstance(kinds, str) else kinds
    if "integer" in kinds and type(value) is float and value.is_integer():
        value = int(value)  # JSON Schema counts 5.0 as one, and spreadsheets and scripts write it so.
    if kinds and not any(type(value) in _TYPES[kind] for kind in kinds):
        raise fault(Message("must be of type {kinds}, not {value}", kinds=joined(" or ", kinds), value=_brief(value)))
    if "enum" in schema and value not in schema["enum"]:
        spelt = {str(option).lower(): option for option in schema["enum"]}
        if not isinstance(value, str) or value.strip().lower() not in spelt:
            raise fault(Message("cannot be {value}", value=_brief(value)), suggest(str(value), spelt))
        return spelt[value.strip().lower()]
    if isinstance(value, dict):
        known, others = schema.get("properties", {}), schema.get("additionalProperties", {})
        if others is False and (strays := [key for key in value if key not in known]):
            raise fault(Message("has the unknown key {strays}", strays=_brief(strays[0])), suggest(strays[0], known))
        if missing := [key for key in schema.get("required", ()) if key not in value]:
            raise fault(Message("lacks {names}", names=", ".join(missing)))
        inside = f"{place}." if place else ""
        return {key: check(item, known.get(key, others), source, inside + key) for key, item in value.items()}
    if isinstance(value, list):
        if problem := _outside(len(value), schema.get("minItems"), schema.get("maxItems")):
            raise fault(Message("must have {problem} items, not {count}", problem=problem, count=len(value)))
        return [check(item, schema.get("items", {}), source, f"{place}[{n}]") for n, item in enumerate(value)]
    if isinstance(value, str):
        if problem := _outside(len(value), schema.get("minLength"), schema.get("maxLength")):
            raise fault(Message("must have {problem} characters, not {count}", problem=problem, count=len(value)))
        if "pattern" in schema and not re.search(schema["pattern"], value):
            form = schema.get("description") or Message("text that matches {pattern}", pattern=schema["pattern"])
            raise fault(Message("must be {form}, and {value} is not", form=form, value=_brief(value)))
    elif type(value) in (int, float) and (problem := _outside(value, schema.get("minimum"), schema.get("maximum"))):
        raise fault(Message("must be {problem}, not {value}", problem=problem, value=_brief(value)))
    return value


def matching(pattern: str, description: str) -> Json:
    """Text of a certain form. An error gives the description, since few people read a pattern."""
    return {"type": "string", "pattern": pattern, "description": description}


WORDS = matching(r"\S", Message("more than white space"))


def _outside(size: float, low: float | None, high: float | None) -> str:
    if low is not None and size < low:
        return Message("at least {low}", low=low)
    return Message("at most {high}", high=high) if high is not None and size > high else ""


def _brief(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 60 else f"{text[:59]}…"


def outline(schema: Json) -> str:
    """The shape in a few tokens, for a prompt: some providers ignore the schema that comes with the request."""
    if "enum" in schema:
        return "|".join("null" if option is None else str(option) for option in schema["enum"])
    if "items" in schema:
        return f"[{outline(schema['items'])}]"
    if "properties" in schema:
        keys, shapes = list(schema["properties"]), [outline(item) for item in schema["properties"].values()]
        if len(keys) > 1 and len(set(shapes)) == 1 and shapes[0]:
            return f"{{each of {' '.join(keys)}:{shapes[0]}}}"
        return "{" + ",".join(f"{key}:{shape}" if shape else key for key, shape in zip(keys, shapes)) + "}"
    if "maximum" in schema:
        return f"{schema.get('minimum', 0)}-{schema['maximum']}"
    kind = schema.get("type", "string")
    return "" if kind == "string" else kind if isinstance(kind, str) else "|".join(kind)
