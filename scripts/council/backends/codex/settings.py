"""The configuration that makes a `codex exec` process a lean seat."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from council.base.jsondata import Json
from council.model.plan import INHERIT, Seat
from council.settings import catalogue

INSTRUCTIONS = "model_instructions_file"
CATALOGUE = "model_catalog_json"
MOST_SKILLS = 60  # cmd.exe takes 8,191 characters.
SWITCHED_OFF = (
    "include_permissions_instructions",
    "include_environment_context",
    "include_apps_instructions",
    "include_collaboration_mode_instructions",
    "skills.include_instructions",
    "skills.bundled.enabled",
    "agents.enabled",
    "tools.experimental_request_user_input.enabled",
    "features.shell_tool",
    "features.view_image",
    "features.goals",
    "features.sleep_tool",
    "features.image_generation",
    "features.tool_suggest",
    "features.apps",
    "features.plugins",
    "features.hooks",
    "features.memories",
    "features.shell_snapshot",
    "features.incremental_tools",
    "features.unbounded_connection_retries",
    # Off unless the user turns them on. Each then offers tools, whatever the settings above.
    "features.multi_agent_v2",
    "features.current_time_reminder",
    "features.deferred_executor",
    "features.executor_capability_discovery_v2",
    "features.multi_env_copy_file",
    "features.request_permissions_tool",
    "features.send_message_to_user_async",
    "features.token_budget",
)
LEAN: Json = {
    **dict.fromkeys(SWITCHED_OFF, False),
    "approval_policy": "never",
    "web_search": "disabled",
    "developer_instructions": "",
    "notify": [],
    "service_tier": "default",
    "project_doc_max_bytes": 0,
}
# A seat does not run without these, whatever Codex says of them.
ESSENTIAL = (
    *("approval_policy", "mcp_servers", "projects", "notify"),
    *("model_reasoning_effort", "model_provider", "features.shell_tool"),
)
# Codex offers these beside any MCP server, with no switch. Ours has no resources.
RESOURCE_TOOLS = ("list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource")
UNUSED = {"description": "Unused.", "parameters": '{"type":"object","properties":{}}'}


def lean(folder: Path) -> Json:
    """Codex reads a project's own configuration only if it trusts the project, which may begin at any parent."""
    return {**LEAN, "projects": {str(path): {"trust_level": "untrusted"} for path in (folder, *folder.parents)}}


def for_seat(seat: Seat, folder: Path, servers: Iterable[str], browser_server: str) -> Json:
    switches: Json = {name: {"enabled": False} for name in servers}
    chosen = {**lean(folder), "mcp_servers": switches}
    if seat.route.reasoning_effort != INHERIT:
        chosen["model_reasoning_effort"] = seat.route.reasoning_effort
    if "search" in seat.tools:
        chosen["web_search"] = "live"
    if "browser" in seat.tools and browser_server:
        switches[browser_server] = {"enabled": True, "required": True, "default_tools_approval_mode": "approve"}
    return chosen


def bare(model: Json) -> Json:
    """A model's entry in the catalogue, with Codex's own tools left out, or as short as they can be made."""
    entry = {**model, **catalogue.WITHOUT_TOOLS}
    if isinstance(messages := model.get("model_messages"), dict):
        entry["model_messages"] = {**messages, "tools": {"mcp_resources": dict.fromkeys(RESOURCE_TOOLS, UNUSED)}}
    return entry


def without_skills(prompt: str) -> Json:
    """Codex loads any skill that a prompt names as $NAME, even inside the material."""
    names = dict.fromkeys(re.findall(r"\$([a-z][a-z0-9-]{0,63})(?![\w-])", prompt, re.ASCII))
    likeliest = sorted(names, key=lambda name: "-" not in name)[:MOST_SKILLS]  # Variables have no hyphen.
    return {"skills.config": [{"name": name, "enabled": False} for name in likeliest]} if names else {}


def flags(chosen: Json) -> list[str]:
    return [word for key, value in chosen.items() for word in ("-c", f"{key}={toml(value)}")]


def toml(value: object) -> str:
    """A TOML value with no space in it, and no character that a shell would act on but its quotes."""
    if isinstance(value, str):
        return '"' + re.sub(r"[^\w./:-]", lambda odd: f"\\U{ord(odd[0]):08X}", value, flags=re.ASCII) + '"'
    if isinstance(value, dict):
        return "{" + ",".join(f"{toml(key)}={toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(toml, value)) + "]"
    return str(value).lower()


def refused(complaint: str, chosen: Json, started: bool) -> set[str]:
    """The settings that an error blames, among those that a seat can do without."""
    if started:  # Codex took its configuration, so these are the provider's words, which may switch nothing on.
        return {INSTRUCTIONS} & chosen.keys() if "Instructions are not valid" in complaint else set()
    blamed = re.findall(r"(?:unknown configuration field|\bin) `([\w.]+)`", complaint)
    if CATALOGUE in complaint:
        blamed.append(CATALOGUE)
    return {key for key in chosen for name in blamed if f"{key}.".startswith(f"{name}.")} - set(ESSENTIAL)
