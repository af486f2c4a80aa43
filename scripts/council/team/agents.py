"""Team mode's agents: their files are made from our roles and routing."""

from __future__ import annotations

import os
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Literal

from council.base import files, places, resources
from council.base.records import NamedTuple
from council.model import roles
from council.model.plan import Route
from council.settings import routing
from council.team import agent_files

SENTINEL = "team-sentinel"
OURS = ("current", "outdated")


class Agent(NamedTuple):
    name: str  # Codex's `agent_type`.
    role: str
    path: str
    state: agent_files.State
    route: Route  # What `install` would write.
    text: str
    action: Literal["installed", "updated", "removed", "kept", ""] = ""  # Empty if there was nothing to do.


def status(folder: Path, sentinel: bool, config_root: str = "") -> list[Agent]:
    """The four workers, and the sentinel if it is asked for or we installed it."""
    found = [_agent(folder, *pair) for pair in routing.resolve(resources.table("team"), config_root).items()]
    return [agent for agent in found if agent.role != SENTINEL or sentinel or agent.state in (*OURS, "edited")]


def install(folder: Path, sentinel: bool, config_root: str = "") -> list[Agent]:
    done = []
    for agent in status(folder, sentinel, config_root):
        if agent.state in ("absent", "outdated"):
            with _writing(folder):
                folder.mkdir(parents=True, exist_ok=True)  # A project's folder is not private, as our state is.
                files.write(Path(agent.path), agent.text, mode=0o666)
            done.append(agent._replace(state="current", action="installed" if agent.state == "absent" else "updated"))
        else:
            done.append(agent._replace(action="" if agent.state == "current" else "kept"))
    return done


def uninstall(folder: Path, only_sentinel: bool) -> list[Agent]:
    """Reads no routing, so that it works when that is damaged."""
    done = []
    for role in [SENTINEL] if only_sentinel else resources.table("team"):
        agent = _agent(folder, role, Route())
        if agent.state in OURS:
            with _writing(folder):
                Path(agent.path).unlink()
            done.append(agent._replace(state="absent", action="removed"))
        elif agent.state != "absent":
            done.append(agent._replace(action="kept"))
    return done


def _writing(folder: Path) -> AbstractContextManager[None]:
    """In a thread, a failure names what to approve. The advice given elsewhere is about our state, not this folder."""
    return places.writing(folder) if os.environ.get("CODEX_THREAD_ID") else nullcontext()


def _agent(folder: Path, role: str, route: Route) -> Agent:
    fields = resources.table("team")[role]
    chosen = route.spawn_override
    duties = "\n".join(f"- {check}" for check in roles.every()[role].brief("any")["checks"])
    instructions = resources.prompt(role if role == SENTINEL else "team-agent", name=fields["name"], duties=duties)
    routed = {"model": chosen.get("model", ""), "model_reasoning_effort": chosen.get("reasoning_effort", "")}
    text = agent_files.render({**fields, **routed, "developer_instructions": instructions})
    path = folder / f"{fields['name']}.toml"
    state = agent_files.state(path, text)
    if state == "absent" and (other := agent_files.namesake(path)):
        path, state = other, "yours"
    return Agent(fields["name"], role, str(path), state, route, text)
