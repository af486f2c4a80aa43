"""The tools as a client lists them. Their words are in data/tools.json."""

from __future__ import annotations

from functools import cache

from council.base import resources
from council.base.jsondata import Json
from council.base.schema import FLAG, TEXT, array, closed, one_of
from council.engine import requests
from council.model.plan import Request

# Where things are read and written, and who is asking, come from the client and the environment.
NOT_ARGUMENTS = ("root", "confined", "config_root", "session_root", "via", "thread_id", "continues")
ALTER_TEXTS = ("domain_focus", "strictness", "tone", "risk_posture", "evidence_preference", "instruction")
COUNT: Json = {"type": "integer", "minimum": 1, "maximum": 10**15}
OBJECT: Json = {"type": "object"}


def request_schema() -> Json:
    kinds = {bool: FLAG, int: COUNT, tuple: array(TEXT)}
    fields = {field: kinds.get(type(default), TEXT) for field, default in Request._field_defaults.items()}
    fields |= {field: one_of(*values) for field, values in requests.choices().items()}
    return {field: shape for field, shape in fields.items() if field not in NOT_ARGUMENTS}


@cache
def every() -> dict[str, Json]:
    roles = {"role": TEXT, "all": FLAG}
    arguments: dict[str, Json] = {
        "estimate": request_schema(),
        "run": {
            "accept": OBJECT,
            "confirm_expanded": FLAG,
            "session": TEXT,
            "skip": array(TEXT),
            "max_tokens": COUNT,
            "continue": FLAG,
            "timeout": {**COUNT, "maximum": 86400},
        },
        "record": {"session": TEXT, "seat": TEXT, "answer": {"type": ["object", "string"]}, "from_codex": FLAG},
        "status": {"session": TEXT},
        "report": {"session": TEXT, "page": COUNT, "format": one_of("md", "json"), "seat": TEXT},
        "models": {"action": one_of("list", "show", "set", "reset"), **roles, "model": TEXT, "reasoning": TEXT},
        "alters": {
            "action": one_of("list", "show", "preview", "configure", "reset"),
            **roles,
            **dict.fromkeys(ALTER_TEXTS, TEXT),
            "extra_checks": array(TEXT),
        },
    }
    return {name: _tool(name, shapes) for name, shapes in arguments.items()}


def _tool(name: str, shapes: Json) -> Json:
    words = resources.table("tools")["tools"][name]
    described = {key: {**shapes[key], "description": text} for key, text in words["arguments"].items()}
    optional = shapes.keys() - ({"session"} if name == "record" else set())
    return {
        "name": name,
        "title": words["title"],
        "description": words["description"],
        "inputSchema": closed({**shapes, **described}, optional),
        "annotations": {"title": words["title"], **words["hints"]},
    }
