"""Which models and efforts may be chosen: a fixed list, what the installed Codex offers, or a provider's own."""

import re
from typing import Optional

from council.base import resources
from council.base.errors import CouncilError, suggest
from council.base.messages import Message
from council.base.records import NamedTuple
from council.model.plan import INHERIT
from council.settings import catalogue, codex_config, rates


class Models(NamedTuple):
    offered: Optional[dict[str, catalogue.Offered]]  # None without Codex, and on a provider with models of its own.
    provider: str = codex_config.OPENAI
    whole_list: bool = True  # Whether we know every model that the provider has.
    own_models: bool = False  # It has others than OpenAI's, so our defaults and Codex's credits mean nothing there.

    def names(self) -> list[str]:
        return list(dict.fromkeys([*resources.table("models")["listed"], *(self.offered or ())]))

    def find(self, name: str) -> str:
        """The model's own spelling. A near miss is an error, never a guess."""
        name = name.strip()
        spelt = {known.lower(): known for known in (*self.names(), INHERIT)}
        if name.lower() == INHERIT or (name.lower() in spelt and not self.own_models):
            return spelt[name.lower()]
        if rates.is_free(name) and re.fullmatch(r"[\w-]+/\w[\w.:/-]{0,99}", name, re.ASCII):
            return name.lower()
        unchecked = self.own_models or not (self.whole_list or codex_config.is_openai_model(name))
        if unchecked and re.fullmatch(r"\w[\w.:/@+-]{0,199}", name, re.ASCII):
            return name
        hint = Message(
            "{near} See `models list`; another provider's model needs `models set --provider`.",
            near=suggest(name, spelt),
        )
        if self.offered is None:
            hint = Message("{hint} Codex's own models could not be listed; `doctor` says why.", hint=hint)
        raise CouncilError(Message('The model "{name}" is not supported.', name=name[:100]), hint)

    def efforts(self, model: str) -> tuple[str, ...]:
        """From lowest to highest. A model of which nothing is known is given them all."""
        if self.offered and model in self.offered:
            return tuple(self.offered[model].efforts)
        table = resources.table("models")
        ladder = table["efforts"]
        return tuple(ladder[: ladder.index(table["highest_effort"].get(model, ladder[-1])) + 1])

    def find_effort(self, name: str, model: str) -> str:
        effort, efforts = name.strip().lower(), (*self.efforts(model), INHERIT)
        if effort in efforts:
            return effort
        if effort in self.efforts(INHERIT):
            cause = Message('{model} has no reasoning effort "{effort}".', model=model, effort=effort)
            raise CouncilError(cause, Message("Choose from: {names}.", names=", ".join(efforts)))
        raise CouncilError(Message('There is no reasoning effort "{name}".', name=name[:100]), suggest(effort, efforts))

    def fit_effort(self, effort: str, model: str) -> str:
        """A default effort, lowered to the highest below it that the model has."""
        ladder, efforts = self.efforts(INHERIT), self.efforts(model)
        if effort in (*efforts, INHERIT):
            return effort
        if effort not in ladder:
            return INHERIT
        return next((lower for lower in reversed(ladder[: ladder.index(effort)]) if lower in efforts), INHERIT)

    def current(self, model: str) -> str:
        """A default itself, unless it is legacy or absent: then the newest of its tier, or the user's own model."""
        if not self.offered or model == INHERIT or (model in self.offered and not self.offered[model].legacy):
            return model
        family = model.rpartition("-")[2]
        kin = [slug for slug in self.offered if slug.startswith("gpt-") and slug.endswith(f"-{family}")]
        return max(kin, key=_version, default=INHERIT)

    def on(self, provider: str) -> "Models":
        """The models of a provider that a route names."""
        if provider in ("", self.provider):
            return self
        if provider == codex_config.OPENAI:
            return installed(codex_config.Provider())
        return Models(None, provider, whole_list=False, own_models=True)


def installed(usual: Optional[codex_config.Provider] = None) -> Models:
    """The user's own model tells a gateway to OpenAI's models from a provider with models of its own."""
    config, offered = codex_config.read(), catalogue.offered()
    name, model, _ = usual or config.usual
    is_known = not model or codex_config.is_openai_model(model) or model in (offered or ())
    if name in codex_config.LOCAL or not is_known:
        return Models(None, name, whole_list=False, own_models=True)
    return Models(offered, name, whole_list=config.is_openai(name))


def _version(slug: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", slug)]
