"""The tools as a client lists them. Their words are in data/tools.json."""

from __future__ import annotations

from functools import cache

from council import protocols
from council.base import resources
from council.base.jsondata import Json
from council.base.schema import FLAG, TEXT, array, closed, one_of
from council.engine import flags

ALTER_TEXTS = ("domain_focus", "strictness", "tone", "risk_posture", "evidence_preference", "instruction")
REQUIRED = {"record": ("session",), "waive": ("finding", "reason"), "ask": ("question",)}
COUNT: Json = {"type": "integer", "minimum": 1, "maximum": 10**15}
OBJECT: Json = {"type": "object"}
KINDS = {"switch": FLAG, "count": COUNT, "list": array(TEXT), "files": array(TEXT)}


def _arguments(*groups: flags.Group) -> Json:
    shapes = {}
    for flag in flags.of("thread", *groups):
        shape = one_of(*flags.choices(flag, protocols.TYPES)) if flag.kind == "choice" else KINDS.get(flag.kind, TEXT)
        if flag.maximum:
            shape = {**shape, "maximum": flag.maximum}
        shapes[flag.name] = {**shape, "description": flag.tool_help} if flag.tool_help else shape
    return shapes


@cache
def every() -> dict[str, Json]:
    roles = {"role": TEXT, "all": FLAG}
    arguments: dict[str, Json] = {
        "convene": _arguments(*flags.REQUEST, "running"),
        "estimate": _arguments(*flags.REQUEST),
        "run": {"accept": OBJECT, **_arguments("consent", "running"), "max_tokens": COUNT, "model": TEXT},
        "record": {"session": TEXT, "seat": TEXT, "answer": {"type": ["object", "string"]}, "from_codex": FLAG},
        "status": {"session": TEXT},
        "report": {"session": TEXT, "page": COUNT, "format": one_of("md", "json", "html"), "seat": TEXT},
        "waive": {"session": TEXT, "finding": TEXT, "reason": TEXT},
        "ask": {"session": TEXT, "finding": TEXT, "question": TEXT},
        "models": {
            "action": one_of("list", "show", "set", "reset"),
            **roles,
            "model": TEXT,
            "reasoning": TEXT,
            "provider": TEXT,
        },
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
    optional = shapes.keys() - set(REQUIRED.get(name, ()))
    return {
        "name": name,
        "title": words["title"],
        "description": words["description"],
        "inputSchema": closed({**shapes, **described}, optional),
        "annotations": {"title": words["title"], **words["hints"]},
    }
