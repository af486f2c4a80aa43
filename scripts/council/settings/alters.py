"""Alters: small, local changes to a role's focus and tone."""

from __future__ import annotations

import re
from collections.abc import Iterable

from council.base import schema
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.messages import Message, fixed
from council.model import roles
from council.settings import alter_guard, storage
from council.settings.routing import choose_roles
from council.settings.storage import ALTERS

# Field: the most characters that it holds. `extra_checks` is a list, and its limit is for each check.
LIMITS = {
    "domain_focus": 180,
    "strictness": 180,
    "tone": 180,
    "risk_posture": 180,
    "evidence_preference": 180,
    "extra_checks": 120,
    "instruction": 280,
}
MAX_CHECKS = 12
MAX_STORED = 4000  # For one text. An imported instruction carries the upstream's own wording, so it may pass LIMITS.
_FIELDS = schema.closed({**dict.fromkeys(LIMITS, schema.TEXT), "extra_checks": schema.array(schema.TEXT)}, LIMITS)


def instructions(role_ids: Iterable[str], config_root: str = "") -> dict[str, str]:
    """One line for the prompt of each role that is tuned. A stored alter passes the guard again here."""
    entries = storage.read_by_role(ALTERS, config_root)
    lines = {}
    for role_id in role_ids:
        if role_id not in entries or not roles.every()[role_id].takes_alter:
            continue
        alter = _describe(roles.find(role_id), entries[role_id])
        if problem := alter["problem"]:
            path = ALTERS.path(config_root)
            cause = Message("{path}, role {role_id}: {problem}", path=path, role_id=role_id, problem=problem)
            hint = Message(
                "Use `alters configure --role {role_id}` or `alters reset --role {role_id}`.", role_id=role_id
            )
            raise CouncilError(cause, hint)
        if alter["enabled"]:
            lines[role_id] = alter["compiled_instruction"]
    return lines


def list_alters(config_root: str = "") -> Json:
    entries = storage.read(ALTERS, config_root)["alters"]
    stored = storage.by_role(entries)
    return {
        "alters": [_describe(role, stored[role.id]) for role in roles.every().values() if role.id in stored],
        "tunable_roles": [role.id for role in roles.every().values() if _tunable(role)],
        "unmatched": storage.unmatched(entries),
        "path": str(ALTERS.path(config_root)),
    }


def show(role: str, config_root: str = "") -> Json:
    found = _find_tunable(role)
    return _describe(found, storage.read_by_role(ALTERS, config_root).get(found.id, {}))


def preview(role: str, fields: Json, config_root: str = "") -> Json:
    """What `configure` would store. `fields` has keys of LIMITS; an empty value clears its field."""
    found = _find_tunable(role)
    entry = _merge(storage.read_by_role(ALTERS, config_root).get(found.id, {}), _checked(fields))
    return {**_describe(found, entry), "saved": False}


def configure(role: str, fields: Json, config_root: str = "") -> Json:
    found, change = _find_tunable(role), _checked(fields)
    with storage.updating(ALTERS, config_root) as document:
        entry = _merge(storage.remove(document["alters"], found.id), change)
        if entry["enabled"]:
            document["alters"][found.id] = entry
    return {**_describe(found, entry), "saved": True, "path": str(ALTERS.path(config_root))}


def reset(role: str = "", every: bool = False, config_root: str = "") -> Json:
    chosen = choose_roles(role, every)
    aside = storage.reset(ALTERS, config_root, "" if every else chosen[0].id)
    return {"reset": "all" if every else chosen[0].id, "set_aside": aside or None}


def _tunable(role: roles.Role) -> bool:
    return role.takes_alter and role.kind not in ("evidence", "team")


def _find_tunable(name: str) -> roles.Role:
    role = roles.find(name)
    if not _tunable(role):
        raise CouncilError(_not_tunable(role), "Tune a member or a reviewer; `alters list` names them.")
    return role


def _not_tunable(role: roles.Role) -> str:
    if not role.takes_alter:
        return Message("{id} looks for what the other seats missed, and takes no alter.", id=role.id)
    what = Message("a team agent") if role.kind == "team" else Message("an evidence runner")
    return Message("{name} is {what}, and takes no alter.", name=role.name or role.id, what=what)


def _checked(fields: Json) -> Json:
    """The fields that a user gave, cleaned, within their limits and past the guard."""
    if not fields:
        cause = "There is nothing to change."
        raise CouncilError(cause, Message("Give a field, such as {--tone} or {--domain-focus}."))
    change = _cleaned(schema.check(fields, _FIELDS, Message("The alter")))
    if len(change.get("extra_checks", ())) > MAX_CHECKS:
        cause = Message("An alter holds at most {max_checks} extra checks.", max_checks=MAX_CHECKS)
        raise CouncilError(cause, "Keep the ones that matter most.")
    for field, text in texts(change):
        if len(text) > LIMITS[field]:
            cause = Message(
                "{flag} has {count} characters; the limit is {limits}.",
                flag=flag(field),
                count=len(text),
                limits=LIMITS[field],
            )
            raise CouncilError(cause, "Shorten it.")
    _guard(change)
    return change


def _merge(entry: Json, change: Json) -> Json:
    dimensions = {**_dimensions(entry), **change}
    _guard(dimensions)
    text = _compile(dimensions)
    kept = {**entry.get("dimensions", {}), **dimensions}
    return {**entry, "enabled": bool(text), "compiled_instruction": text, "dimensions": kept}


def _describe(role: roles.Role, entry: Json) -> Json:
    dimensions = _dimensions(entry)
    text = _compile(dimensions)
    enabled = bool(text) and entry.get("enabled", True)
    problem = None
    if enabled and not _tunable(role):
        problem = _not_tunable(role)
    elif enabled:
        try:
            _guard(dimensions)
        except CouncilError as error:
            problem = error.cause
    return {
        "role": role.id,
        "enabled": enabled and not problem,
        "dimensions": dimensions,
        "compiled_instruction": text,
        "problem": problem,
    }


def _dimensions(entry: Json) -> Json:
    stored = entry.get("dimensions", {})
    dimensions = _cleaned({field: stored.get(field) or "" for field in LIMITS})
    if "instruction" not in stored:
        dimensions["instruction"] = _free_text(entry.get("compiled_instruction") or "", dimensions)
    return dimensions


def _free_text(compiled: str, dimensions: Json) -> str:
    """The upstream keeps an instruction only inside its compiled text: it is whatever restates no dimension."""
    if len(compiled) > MAX_STORED:
        return _one_line(compiled)
    values = {_bare(part) for _, text in texts(dimensions) for part in _sentences(text)}
    kept = [part for part in _sentences(compiled) if not {_bare(part), _bare(part.partition(":")[2])} & values]
    return " ".join(kept)


def _sentences(text: str) -> list[str]:
    return [line for line in map(_one_line, re.split(r"\n|(?<=[.;] )|(?<=[。；])", text)) if _bare(line)]


def _bare(text: str) -> str:
    return text.strip(" -*.;。；").lower()


def _cleaned(fields: Json) -> Json:
    cleaned: Json = {field: _one_line(text) for field, text in fields.items() if field != "extra_checks"}
    if "extra_checks" in fields:
        cleaned["extra_checks"] = list(dict.fromkeys(filter(None, map(_one_line, fields["extra_checks"]))))
    return cleaned


def _one_line(text: str) -> str:
    """Line breaks become spaces, and invisible characters go: they could hide a word from the guard."""
    return " ".join("".join(char for char in text if char.isprintable() or char.isspace()).split())


def texts(dimensions: Json) -> list[tuple[str, str]]:
    """Each text that is set, with its field."""
    pairs = []
    for field in LIMITS:
        value = dimensions.get(field, "")
        pairs += [(field, text) for text in (value if isinstance(value, list) else [value]) if text]
    return pairs


def _guard(dimensions: Json) -> None:
    if sum(len(text) for _, text in texts(dimensions)) > MAX_STORED:
        cause = Message("The alter is longer than {max_stored:,} characters.", max_stored=MAX_STORED)
        raise CouncilError(cause, "Shorten it.")
    for field, text in texts(dimensions):
        if objection := alter_guard.objection(text):
            raise CouncilError(
                Message(
                    '{flag} is refused: "{phrase}" would weaken {protects}.',
                    flag=flag(field),
                    phrase=objection.phrase,
                    protects=fixed(objection.protects),
                ),
                "An alter changes focus and tone only. Say what the role should look at, or how it should write.",
            )


def _compile(dimensions: Json) -> str:
    """Each value is quoted, so that it cannot pass for a heading or a rule of the prompt."""
    inner_marks = str.maketrans("“”", "‘’")
    labelled = ((flag(field)[2:].replace("-", " "), text.translate(inner_marks)) for field, text in texts(dimensions))
    return "; ".join(f"{label}: “{text}”" for label, text in labelled)


def flag(field: str) -> str:
    """The command-line flag that sets a field."""
    return "--extra-check" if field == "extra_checks" else f"--{field.replace('_', '-')}"
