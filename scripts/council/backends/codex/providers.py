"""Which provider receives the material. A thread may have been started on another than config.toml's."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from council.backends.codex import logs
from council.base import files, places
from council.base.errors import CouncilError

DEFAULT = "openai"
BUILT_IN = (DEFAULT, "ollama", "lmstudio")
PROFILE = ".config.toml"
REMEDY = "Ask for native subagents, which use the thread's provider, or run the council from a terminal."


class Provider(NamedTuple):
    name: str
    profile: str = ""  # The profile that defines it, where config.toml does not.


def of_thread(thread_id: str, model: str = "") -> Provider:
    """Without a thread, config.toml's. Raises where a seat might go somewhere that the thread does not."""
    home = places.codex_home()
    config = _text(home / "config.toml")
    usual = _chosen(config) or DEFAULT
    if not thread_id:
        return Provider(usual)
    profiles = {path.name.removesuffix(PROFILE): _text(path) for path in sorted(home.glob(f"*{PROFILE}"))}
    log = logs.find(thread_id)
    name = log.provider if log else ""
    if not name:
        others = {*_defined(config), *filter(None, map(_chosen, profiles.values()))} - {usual}
        if others or (usual == DEFAULT and model and not re.match(r"gpt-\d", model)):
            raise CouncilError("This thread keeps no log, so its provider is unknown. Nothing was sent.", REMEDY)
        name = usual
    defining = [profile for profile, text in profiles.items() if name in _defined(text)]
    if not defining:
        return Provider(name)  # Codex itself refuses a provider that it does not know.
    if len(defining) == 1 and name not in (*BUILT_IN, *_defined(config)):
        return Provider(name, defining[0])
    cause = f'This thread\'s provider, "{name}", is defined in more than one place, such as {defining[0]}{PROFILE}.'
    raise CouncilError(f"{cause} Nothing was sent.", f"Give each definition a name of its own. {REMEDY}")


def check_resume(planned_in: str, thread_id: str) -> None:
    """A session keeps the provider that its estimate named, so a thread on another one cannot go on with it."""
    if thread_id in ("", planned_in):
        return
    planned, own = of_thread(planned_in).name, of_thread(thread_id).name
    if planned != own:
        cause = f'This session\'s seats use the provider "{planned}", and this thread uses "{own}". Nothing was sent.'
        raise CouncilError(cause, "Start a new council here, or resume that one from a terminal.")


def _text(path: Path) -> str:
    return files.read_text(path) if path.is_file() else ""


def _chosen(config: str) -> str:
    """Python 3.9 reads no TOML. A key before the first table is at the top level."""
    top = re.split(r"(?m)^[ \t]*\[[\w\[\"' ][^\n,]*\][ \t]*(?:#.*)?\r?$", config, maxsplit=1)[0]
    found = re.search(r"""(?m)^[ \t]*["']?model_provider["']?[ \t]*=[ \t]*["']+([^"'\n]+)""", top)
    return found[1] if found else ""


def _defined(config: str) -> set[str]:
    """The providers whose address this file may set."""
    names = set(re.findall(r"""(?m)^[ \t]*\[?[ \t]*model_providers\.["']?([\w-]+)""", config))
    names.update(re.findall(r"""([\w-]+)["']?[ \t]*(?:=[ \t]*\{[^{}\n]*\b|\.)base_url\b""", config))
    if re.search(r"(?m)^[ \t]*openai_base_url\b", config):
        names.add(DEFAULT)
    return names
