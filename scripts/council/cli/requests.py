"""The flags that `estimate`, `init` and `run` share, and the Request that they make."""

from __future__ import annotations

import argparse
import os
import sys

from council.base import jsondata
from council.base.errors import CouncilError
from council.cli import add_config_root, add_session_root, positive
from council.engine import requests
from council.material import gathering
from council.model.plan import Request


def add_flags(parser: argparse.ArgumentParser) -> None:
    known = requests.choices()

    def choice(group: argparse._ArgumentGroup, field: str, summary: str) -> None:
        group.add_argument(requests.flag(field), metavar="NAME", help=f"{summary}: {', '.join(known[field])}")

    what = parser.add_argument_group("what to judge")
    what.add_argument("files", nargs="*", default=[], metavar="FILE", help="files or folders; - for standard input")
    what.add_argument("--topic", help="the question; optional when there is material")
    what.add_argument("--constraint", dest="constraints", action="append", metavar="TEXT", help="a hard limit")
    what.add_argument("--diff", nargs="?", const="", metavar="REF", help="uncommitted changes, or all since REF")
    what.add_argument("--exclude", action="append", metavar="GLOB", help="leave out these files")
    what.add_argument("--encoding", help="of the files, if not UTF-8: gbk, utf-16, ...")
    what.add_argument("--root", metavar="DIR", help="the workspace (default: this folder)")
    what.add_argument("--delta-from", metavar="SESSION", help="re-review only what changed since that session")

    how = parser.add_argument_group("how to judge it")
    choice(how, "domain", "writing, unless the type or the material says otherwise")
    choice(how, "type", "the task")
    choice(how, "mode", "how many seats (default standard)")
    choice(how, "language", "of the answers (default: that of the request)")
    choice(how, "router", "auto seats fewer members for small, reversible work")
    choice(how, "panel", "how many members; a hard risk restores all six")
    how.add_argument("--max-agents", type=positive, metavar="N", help="at most N members, unless there is a hard risk")
    how.add_argument("--read-repo", action="store_true", help="let members read the workspace")
    how.add_argument("--source-evidence", action="store_true", help="add Sam, who checks claims by web search")
    how.add_argument("--frontend-review", action="store_true", help="add Leonardo (UX) and Bob (browser evidence)")
    how.add_argument("--browser-server", metavar="NAME", help="the browser MCP server in your Codex config, for Bob")
    how.add_argument("--url", help="the page that Bob opens")
    how.add_argument("--skill-review", action="store_true", help="three members judge a skill or plugin")
    how.add_argument("--workflow", metavar="NAME", help="run a workflow: a name from `workflow list`, or a JSON file")
    how.add_argument("--max-items", type=positive, metavar="N", help="the most items that a workflow takes")
    how.add_argument("--max-rounds", type=positive, metavar="N", help="the most rounds of a loop")

    cost = parser.add_argument_group("cost and storage")
    choice(cost, "token_budget", "how much is asked for (default compact)")
    cost.add_argument("--model", help="one model for every seat, or `inherit` for your Codex default")
    cost.add_argument("--max-tokens", type=positive, metavar="N", help="the cap (default: twice the estimate)")
    cost.add_argument("--context-tokens", type=positive, metavar="N", help="allow each seat N more tokens of input")
    cost.add_argument("--keep-threads", action="store_true", help="keep each seat as a Codex thread that you can open")
    choice(cost, "decision_runtime", "shadow also commits a sidecar")
    add_config_root(cost)
    add_session_root(cost)


def given(args: argparse.Namespace) -> jsondata.Json:
    """The fields of a Request that the command line sets."""
    values = {field: getattr(args, field, None) for field in Request._fields}
    values = {field: value for field, value in values.items() if value or (field == "diff" and value is not None)}
    return {field: tuple(value) if isinstance(value, list) else value for field, value in values.items()}


def read(args: argparse.Namespace, dispatching: bool = False) -> Request:
    """Unless we are `dispatching` the seats ourselves, a thread's shell is asking on behalf of its subagents."""
    request = Request(**given(args), thread_id=os.environ.get("CODEX_THREAD_ID", ""))
    if request.thread_id and not dispatching:
        request = request._replace(via="native")
    if "-" not in request.files:
        return request
    text = gathering.decode(sys.stdin.buffer.read(gathering.MAX_BYTES + 1), "Standard input", request.encoding)
    if not text.strip():
        raise CouncilError("Standard input is empty.", "Pipe the material in, or name a file.")
    return request._replace(files=tuple(name for name in request.files if name != "-"), text=text)
