"""The models that the installed Codex offers."""

import os
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Optional

from council.base import codex, files, jsondata, places
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.records import NamedTuple

FORMAT = 2
MAX_AGE_SECONDS = 6 * 3600
# Internal fields of Codex's catalogue. With these values it describes no tool to the model.
WITHOUT_TOOLS: Json = {
    "tool_mode": "direct",
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}

_may_write_cache = True


class Offered(NamedTuple):
    slug: str
    efforts: tuple[str, ...]
    context_window: int  # 0 where Codex does not say.
    upgrade: str  # The model that Codex suggests in its place, if any.
    legacy: bool


class _Cache(NamedTuple):
    key: str
    at: float
    models: tuple[Offered, ...]


def leave_cache_alone() -> None:
    """For a command that promises to write nothing: from now on, this process only reads the cache."""
    global _may_write_cache
    _may_write_cache = False


def offered() -> Optional[dict[str, Offered]]:
    """The models in Codex's own picker, in its order. None without a working Codex."""
    path = codex.find()
    if not path:
        return None
    cache = places.state_root() / "cache" / "models.json"
    models = _recall(cache, _key(path))
    if not models:
        models = _listed(entries(path))
        if models and _may_write_cache:
            with suppress(OSError):
                # Asking may have refreshed Codex's own copy, so the key is taken again.
                files.write_json(cache, _Cache(_key(path), time.time(), models), durable=False)
    return {model.slug: model for model in models} or None


def entries(path: str) -> list[Json]:
    """Codex's whole catalogue, or nothing if it will not say."""
    try:
        models = jsondata.parse(codex.query(path, "debug", "models").stdout, "Codex's catalogue")["models"]
        return [model for model in models if isinstance(model["slug"], str)]
    except (CouncilError, KeyError, TypeError):
        return []


def effort_sent(models: list[Json], slug: str, effort: str) -> str:
    """What Codex sends for an effort: the model's default for none, and its highest for "ultra"."""
    entry = next((model for model in models if model["slug"] == slug), None)
    if entry is None:
        return effort
    if effort == "ultra":
        return str(entry.get("multi_agent_reasoning_effort") or ("max" if "max" in _efforts(entry) else "xhigh"))
    return effort or str(entry.get("default_reasoning_level") or "")


def _efforts(entry: Json) -> tuple[str, ...]:
    levels = entry.get("supported_reasoning_levels") or ()
    return tuple(level["effort"] for level in levels if isinstance(level, dict) and "effort" in level)


def _listed(models: list[Json]) -> tuple[Offered, ...]:
    return tuple(
        Offered(model["slug"], _efforts(model), model.get("context_window") or 0, _upgrade(model), _is_legacy(model))
        for model in models
        if model.get("visibility", "list") == "list"
    )


def _is_legacy(entry: Json) -> bool:
    return bool(_upgrade(entry)) or str(entry.get("description")).lower().startswith("legacy")


def _upgrade(entry: Json) -> str:
    upgrade = entry.get("upgrade")
    return str(upgrade.get("model", "") if isinstance(upgrade, dict) else upgrade or "")


def _key(path: str) -> str:
    """Changes with the program, its provider, the account, and the list that Codex last fetched."""
    home = places.codex_home()
    marks = [f"format {FORMAT}"]
    for source in (path, home / "config.toml", home / "auth.json", home / "models_cache.json"):
        with suppress(OSError):
            status = os.stat(source)
            marks.append(f"{source} {status.st_size} {status.st_mtime_ns}")
    return "\n".join(marks)


@lru_cache(maxsize=1)
def _decoded(text: str) -> _Cache:
    """One plan asks several times."""
    return jsondata.decode(_Cache, jsondata.parse(text, "The cache"))


def _recall(cache: Path, key: str) -> tuple[Offered, ...]:
    try:
        stored = _decoded(files.read_text(cache))
    except (CouncilError, TypeError):
        return ()
    return stored.models if stored.key == key and 0 <= time.time() - stored.at < MAX_AGE_SECONDS else ()
