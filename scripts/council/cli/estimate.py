"""`estimate`, and the request that a command line makes."""

from __future__ import annotations

import argparse
import os
import sys

from council import protocols
from council.backends.codex.limits import Probe
from council.base.errors import CouncilError
from council.base.messages import Message
from council.cli import Reply, for_terminal, options
from council.engine import flags, gauging, planner, requests
from council.material import gathering
from council.model.request import Request
from council.reports import estimates


def read_request(args: argparse.Namespace, dispatching: bool = False) -> Request:
    """Unless we are `dispatching` the seats ourselves, a thread's shell is asking on behalf of its subagents."""
    request = requests.read(options.given(args, *flags.REQUEST))
    request = request._replace(thread_id=os.environ.get("CODEX_THREAD_ID", ""))
    if request.thread_id and not dispatching:
        request = request._replace(via="native")
    if "-" not in request.files:
        return request
    text = gathering.decode(sys.stdin.buffer.read(gathering.MAX_BYTES + 1), Message("Standard input"), request.encoding)
    if not text.strip():
        raise CouncilError("Standard input is empty.", "Pipe the material in, or name a file.")
    return request._replace(files=tuple(name for name in request.files if name != "-"), text=text)


def estimate_flags(parser: argparse.ArgumentParser) -> None:
    options.add_groups(parser, *flags.REQUEST)
    options.add_flags(parser, "seats")


def estimate(args: argparse.Namespace) -> Reply:
    request = read_request(args)
    with Probe(request.thread_id) as gauge:
        plan = gauging.noted(planner.make(request, protocols), gauge)
    return Reply(estimates.as_json(plan), for_terminal(estimates.page(plan, bool(args.seats))))
