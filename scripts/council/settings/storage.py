"""The three settings files: model routing, alters and the consumer profile.

Keys that we do not know are kept as they are, so a file from the upstream project survives our writes.
"""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from council.base import files, places, schema
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.messages import Message
from council.base.records import NamedTuple
from council.model import roles

VERSION = 1


class Settings(NamedTuple):
    """One of the files."""

    name: str
    section: str  # The key that holds its content.
    shape: Json  # The schema of that content.
    reset: str  # The command that starts it afresh.

    def path(self, config_root: str) -> Path:
        return places.config_root(config_root) / self.name


def _open_object(**properties: Json) -> Json:
    return {"type": "object", "properties": properties}


_TEXT = schema.nullable(schema.TEXT)
_LIMIT: Json = {"type": ["number", "null"], "minimum": 0, "maximum": 10**15}
_ALTER = _open_object(
    enabled=schema.FLAG,
    compiled_instruction=_TEXT,
    dimensions=_open_object(
        **dict.fromkeys(("domain_focus", "strictness", "tone", "risk_posture", "evidence_preference"), _TEXT),
        extra_checks=schema.nullable(schema.array(schema.TEXT)),
        instruction=_TEXT,
    ),
)
_PROFILE = _open_object(
    **dict.fromkeys(("plan", "typical_model", "reasoning"), _TEXT),
    **dict.fromkeys(("five_hour_limit_tokens", "weekly_limit_tokens", "credit_budget"), _LIMIT),
    storage_consent=schema.nullable(schema.FLAG),
)
_ROUTE = _open_object(model=_TEXT, reasoning_effort=_TEXT, provider=_TEXT)

ROUTING = Settings("model-routing-overrides.json", "roles", schema.mapping(_ROUTE), "models reset --all")
ALTERS = Settings("alter-overrides.json", "alters", schema.mapping(_ALTER), "alters reset --all")
PROFILE = Settings("consumer-profile.json", "profile", _PROFILE, "profile --reset")


def read(kind: Settings, config_root: str = "") -> Json:
    """The whole document, or an empty one where there is no file. Writes nothing."""
    path = kind.path(config_root)
    if not path.exists():
        return {"version": VERSION, kind.section: {}}
    shape = {**_open_object(**{kind.section: kind.shape}), "required": [kind.section]}
    hint = Message("Repair it, or run `{reset}`, which sets it aside.", reset=kind.reset)
    try:
        document = files.read_json(path)
        if isinstance(document, dict) and document.get("version", VERSION) not in (VERSION, str(VERSION)):
            hint = Message("Update Codex Council, or run `{reset}`, which sets it aside.", reset=kind.reset)
            raise CouncilError(
                Message(
                    "{path} has version {version!r:.20}; this release reads version {other_version}.",
                    path=path,
                    version=document["version"],
                    other_version=VERSION,
                )
            )
        return {"version": VERSION, **schema.check(document, shape, str(path))}
    except CouncilError as error:
        raise CouncilError(error.cause, hint) from None


def read_by_role(kind: Settings, config_root: str) -> dict[str, Json]:
    return by_role(read(kind, config_root)[kind.section])


@contextmanager
def updating(kind: Settings, config_root: str = "") -> Iterator[Json]:
    """Lends the document under the file's lock, and stores it unless the block raises."""
    with _locked(kind, config_root) as path:
        document = read(kind, config_root)
        yield document
        files.write_json(path, document)


def reset(kind: Settings, config_root: str = "", role_id: str = "") -> str:
    """Removes one role's entry, or else the whole file. A damaged file is set aside, and its new path returned."""
    if not kind.path(config_root).exists():
        return ""
    with _locked(kind, config_root) as path:
        try:
            document = read(kind, config_root)
        except CouncilError:
            aside = path.with_name(f"{path.name}.damaged-{os.urandom(4).hex()}")
            path.rename(aside)
            return str(aside)
        if role_id:
            remove(document[kind.section], role_id)
            files.write_json(path, document)
        else:
            path.unlink(missing_ok=True)
    return ""


def by_role(entries: Json) -> dict[str, Json]:
    """The entries under our own role ids. Where two keys mean one role, the exact id wins."""
    found: dict[str, Json] = {}
    for key, entry in entries.items():
        if (role_id := _role_id(key)) and (key == role_id or role_id not in found):
            found[role_id] = entry
    return found


def unmatched(entries: Json) -> list[str]:
    """The keys that name no role. They stay in the file and have no effect."""
    return [key for key in entries if not _role_id(key)]


def remove(entries: Json, role_id: str) -> Json:
    """Takes a role's entry out, under whichever keys it stands, and returns it."""
    entry = by_role(entries).get(role_id, {})
    for key in [key for key in entries if _role_id(key) == role_id]:
        del entries[key]
    return entry


def _role_id(key: str) -> str:
    """Also reads longer ids, such as "01-ada-principal-architect", and titles, such as "principal_architect"."""
    if key in roles.every():
        return key
    words = re.findall(r"[^\W\d_]+", key[:100].lower())
    for end in range(len(words), 0, -1):
        with suppress(CouncilError):
            return roles.find(" ".join(words[:end])).id
    for role in roles.every().values():
        if any(role.title(domain).lower().split() == words for domain in role.briefs):
            return role.id
    return ""


@contextmanager
def _locked(kind: Settings, config_root: str) -> Iterator[Path]:
    path = kind.path(config_root)
    with places.writing(path.parent), files.lock(path.with_name(f".{path.name}.lock")):
        yield path
