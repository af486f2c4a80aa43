"""Which models and efforts may be chosen: a fixed list, and whatever the installed Codex offers."""

from __future__ import annotations

import re
from typing import NamedTuple

from council.base import resources
from council.base.errors import CouncilError, suggest
from council.model.plan import INHERIT
from council.settings import catalogue, rates


class Models(NamedTuple):
    offered: dict[str, catalogue.Offered] | None  # None without Codex.

    def names(self) -> list[str]:
        return list(dict.fromkeys([*resources.table("models")["listed"], *(self.offered or ())]))

    def find(self, name: str) -> str:
        """The model's own spelling. A near miss is an error, never a guess."""
        name = name.strip()
        spelt = {known.lower(): known for known in (*self.names(), INHERIT)}
        if name.lower() in spelt:
            return spelt[name.lower()]
        if rates.is_free(name) and re.fullmatch(r"[\w-]+/\w[\w.:/-]{0,99}", name, re.ASCII):
            return name.lower()
        hint = f"{suggest(name, spelt)} See `models list`."
        if self.offered is None:
            hint += " Codex's own models could not be listed; `doctor` says why."
        raise CouncilError(f'The model "{name[:100]}" is not supported.', hint)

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
            raise CouncilError(f'{model} has no reasoning effort "{effort}".', f"Choose from: {', '.join(efforts)}.")
        raise CouncilError(f'There is no reasoning effort "{name[:100]}".', suggest(effort, efforts))

    def fit_effort(self, effort: str, model: str) -> str:
        """A default effort, lowered to the highest below it that the model has."""
        ladder, efforts = self.efforts(INHERIT), self.efforts(model)
        if effort in (*efforts, INHERIT):
            return effort
        return next((lower for lower in reversed(ladder[: ladder.index(effort)]) if lower in efforts), INHERIT)

    def lacks(self, model: str) -> bool:
        """Whether the installed Codex is known not to offer the model."""
        return self.offered is not None and model not in (*self.offered, INHERIT)

    def successor(self, model: str) -> str:
        """The newest offered model of the same family (sol, terra, luna), or else the user's own model."""
        family = model.rpartition("-")[2]
        kin = [slug for slug in self.offered or () if slug.startswith("gpt-") and slug.endswith(f"-{family}")]
        return max(kin, key=_version, default=INHERIT)


def installed() -> Models:
    return Models(catalogue.offered() or None)


def _version(slug: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", slug)]
