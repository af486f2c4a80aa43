"""The tokens that Codex puts before our prompt in each request of a lean seat."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from council import resources, tokens
from council.errors import CouncilError
from council.plan import Seat
from council.store import files, places

# With any tool, Codex also describes its own way of calling tools.
CALLING_TOKENS = 2235
TOOL_TOKENS = {"shell": 760, "search": 1950, "browser": 300}


def overhead_tokens(seat: Seat) -> int:
    tools = CALLING_TOKENS + sum(TOOL_TOKENS[tool] for tool in seat.tools) if seat.tools else 0
    return tools + _instructions(places.codex_home())


@cache
def _instructions(home: Path) -> int:
    """Ours, and the user's own AGENTS.md, which Codex always sends."""
    own = ""
    for name in ("AGENTS.override.md", "AGENTS.md"):
        try:
            own = own or files.read_text(home / name)
        except CouncilError:
            continue
    return tokens.count(resources.prompt("seat")) + tokens.count(own)
