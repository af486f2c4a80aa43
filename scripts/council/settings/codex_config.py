"""What the user's own Codex is set to use: its provider, its model, and the other providers that it defines."""

import re
from pathlib import Path
from typing import Optional

from council.base import codex, files, places, toml
from council.base.errors import CouncilError, suggest
from council.base.messages import Message
from council.base.records import NamedTuple

OPENAI = "openai"
LOCAL = ("ollama", "lmstudio")
BUILT_IN = (OPENAI, *LOCAL)


class Provider(NamedTuple):
    """Where a seat goes unless its route says otherwise."""

    name: str = OPENAI
    model: str = ""  # The user's own model there; empty where Codex chooses.
    profile: str = ""  # The profile that defines it, where config.toml does not.


class Config(NamedTuple):
    values: dict[toml.Key, str]

    def get(self, *key: str) -> str:
        return self.values.get(key, "")

    def of_provider(self, name: str, field: str) -> str:
        return self.get("model_providers", name, field)

    @property
    def usual(self) -> Provider:
        return Provider(self.get("model_provider") or OPENAI, self.get("model"))

    @property
    def defined(self) -> set[str]:
        """The providers whose address this file may set."""
        names = {key[1] for key in self.values if key[2:] and key[0] == "model_providers"}
        return names | {OPENAI} if self.get("openai_base_url") else names

    def is_openai(self, provider: str) -> bool:
        """Whether requests go to OpenAI itself, whose models and prices we know."""
        return provider == OPENAI and OPENAI not in self.defined

    def needs_login(self, provider: str) -> bool:
        has_key = self.of_provider(provider, "env_key") or self.of_provider(provider, "experimental_bearer_token")
        return not has_key and (
            self.is_openai(provider) or self.of_provider(provider, "requires_openai_auth") == "true"
        )


def read(path: Optional[Path] = None) -> Config:
    path = path or places.codex_home() / "config.toml"
    return Config(toml.values(files.read_text(path)) if path.is_file() else {})


def check_provider(name: str, config: Config) -> None:
    """Codex may have more built in, or from a system-wide file, so it is asked about a name that is new to us."""
    known = sorted({*BUILT_IN, *config.defined})
    if name in known:
        return
    path = codex.find()
    if path and re.fullmatch(r"[\w-]+", name) and codex.query(path, "features", "list", f"-cmodel_provider={name}").ok:
        return
    define = Message(
        "Providers are defined under [model_providers] in {path}.", path=places.codex_home() / "config.toml"
    )
    cause = Message('Codex has no provider "{name}".', name=name[:100])
    raise CouncilError(cause, Message("{near} {define}", near=suggest(name, known), define=define))


def is_openai_model(name: str) -> bool:
    """By its name. The open-weight gpt-oss models run on other providers."""
    return bool(re.match(r"gpt-(?!oss)|o\d(?:-|$)|codex-", name.lower()))
