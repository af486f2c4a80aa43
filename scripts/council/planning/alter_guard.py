"""Refuses alter text that would weaken a rule of the verdict."""

from __future__ import annotations

import re
from typing import NamedTuple


class Objection(NamedTuple):
    phrase: str
    protects: str


def objection(text: str) -> Objection | None:
    found = re.search(r"(ignore|omit) (all )?(blockers|dissent)|always approve|总是批准|忽略.{0,4}阻断", text.lower())
    return Objection(found[0], "blockers") if found else None
