"""`team install`, `team status` and `team uninstall`."""

from __future__ import annotations

import argparse

from council.base.jsondata import Json
from council.cli import Reply, actions, options
from council.team import agent_files
from council.team import agents as crew

STATES = {
    "absent": "not installed",
    "current": "up to date",
    "outdated": "out of date; `team install` updates it",
    "edited": "edited by you, so left alone: {path}",
    "yours": "your own file, so left alone: {path}",
}
ACTIONS = {
    "install": ("write or update the agent files", "also replace Codex's default agent with one that refuses work"),
    "status": ("show each agent file's state, changing nothing", "list the sentinel even if it is not installed"),
    "uninstall": ("remove the agent files that you have not edited", "remove only the sentinel"),
}


def team_flags(parser: argparse.ArgumentParser) -> None:
    add = actions(parser)
    for name, (summary, sentinel) in ACTIONS.items():
        action = add(name, summary)
        action.add_argument("--project", metavar="DIR", help="in DIR/.codex/agents, for that project alone")
        action.add_argument("--sentinel", action="store_true", help=sentinel)
        if name != "uninstall":
            options.add_flags(action, "config_root")


def team(args: argparse.Namespace) -> Reply:
    folder = agent_files.folder(args.project)
    if args.action == "uninstall":
        found = crew.uninstall(folder, args.sentinel)
    else:
        found = (crew.install if args.action == "install" else crew.status)(folder, args.sentinel, args.config_root)
    routed = args.action != "uninstall"
    lines = [f"Agents in {folder}:" if found else f"There is nothing to remove in {folder}."]
    lines += [_line(agent, routed) for agent in found]
    if any(agent.action in ("installed", "updated") for agent in found):
        lines.append("Start a new Codex thread to use them." + " Codex must trust the project." * bool(args.project))
    if any(agent.role == crew.SENTINEL and agent.action == "installed" for agent in found):
        lines.append("The sentinel refuses any subagent with no role; `team uninstall --sentinel` removes it.")
    return Reply({"folder": str(folder), "agents": [_describe(agent, routed) for agent in found]}, "\n".join(lines))


def _describe(agent: crew.Agent, routed: bool) -> Json:
    """The route of a file that the user owns is not ours to state."""
    shown = {key: getattr(agent, key) or None for key in ("name", "role", "path", "state", "action")}
    if not routed or agent.state in ("edited", "yours"):
        return shown
    return {**shown, **agent.route._asdict()}


def _line(agent: crew.Agent, routed: bool) -> str:
    what = agent.action if agent.action not in ("", "kept") else STATES[agent.state].format(path=agent.path)
    if routed and agent.state not in ("edited", "yours"):
        route = ", ".join(agent.route.spawn_override.values()) or "model chosen at each spawn"
        what += f" ({route}{f'; it replaces {agent.route.replaces}' * bool(agent.route.replaces)})"
    return f"  {agent.name:<14} {what}"
