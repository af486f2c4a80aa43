"""The tokens that Codex puts before our prompt in each request of a lean seat."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

from council.base import files, jsondata, places, resources, tokens
from council.base.errors import CouncilError
from council.model.plan import INHERIT, Job, Seat

# Counted in o200k_base on Codex 0.177.4, with Playwright's server as the browser. "any" comes with the first tool.
SCRIPTED_TOOLS = {"any": 2235, "search": 1865, "browser": 15}  # Called from JavaScript, and looked up.
GPT_5_5_TOOLS = {"any": 260, "search": 15, "browser": 530}
THIRD_PARTY_TOOLS = {"any": 0, "search": 15, "browser": 4195}  # Each is described in full.
REPOSITORY_TOOLS = 335  # Ours, which need no JavaScript, and Codex's own for any server's resources.
RESOURCES_IN_FULL = 280  # More for those, where our catalogue does not shorten them.
INSPECTION_TOOLS = 175  # Try and batch.
AGENTS_FRAME_TOKENS = 14


def overhead_tokens(seat: Seat) -> int:
    sizes = _tool_sizes(seat.route.model)
    hosted = [sizes[tool] for tool in seat.tools if tool in sizes]
    tools = sizes["any"] + sum(hosted) if hosted else 0
    if seat.reads:
        tools += REPOSITORY_TOOLS + (INSPECTION_TOOLS if seat.inspects else 0)
        tools += RESOURCES_IN_FULL if hosted or sizes is THIRD_PARTY_TOOLS else 0
    return tools + _instructions(places.codex_home())


def first_request(job: Job, prompt: str) -> int:
    return overhead_tokens(job.seat) + tokens.count(prompt) + tokens.count(jsondata.dumps(job.schema, compact=True))


def _tool_sizes(model: str) -> dict[str, int]:
    if model == "gpt-5.5":
        return GPT_5_5_TOOLS
    return SCRIPTED_TOOLS if model == INHERIT or re.match(r"gpt-\d", model) else THIRD_PARTY_TOOLS


@cache
def _instructions(home: Path) -> int:
    """Ours, and the user's own AGENTS.md, which Codex always sends."""
    own = ""
    for name in ("AGENTS.override.md", "AGENTS.md"):
        try:
            own = own or files.read_text(home / name).strip()
        except CouncilError:
            continue
    return tokens.count(resources.prompt("seat")) + (AGENTS_FRAME_TOKENS + tokens.count(own) if own else 0)
