"""`mcp`: serves the tools until the client leaves."""

from __future__ import annotations

import argparse
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from council.base import resources
from council.base.jsondata import Json
from council.base.mcp_calls import Call
from council.base.mcp_server import Server, Service
from council.cli import Reply


def mcp_flags(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Codex starts this itself. It speaks JSON-RPC on standard input and output."


def mcp(args: argparse.Namespace) -> Reply:
    sys.argv[0] = os.path.abspath(sys.argv[0])  # The commands that we suggest are run in the thread's folder, not ours.
    incoming, outgoing = _private_streams()
    server = Server(outgoing, _service(args.shadow))
    heeded = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    with suppress(KeyboardInterrupt):
        for number in heeded:
            signal.signal(number, signal.default_int_handler)
        server.read(incoming)
    for number in heeded:  # Codex closes the input and then signals, which must not cut the ending short.
        signal.signal(number, lambda *_: None)
    server.close()
    return Reply(None, "")


def _service(shadow: Callable[[Path], None]) -> Service:
    """The server starts with every thread, so the tools are imported only once they are wanted."""

    def definitions() -> dict[str, Json]:
        from council.mcp.definitions import every

        return every()

    def answer(call: Call) -> Json:
        from council.mcp import tools

        return tools.answer(call._replace(shadow=shadow))

    return Service("council", definitions, answer, "Codex Council", resources.table("tools")["instructions"])


def _private_streams() -> tuple[BinaryIO, BinaryIO]:
    """Moves the protocol to descriptors that no child inherits and no stray `print` reaches."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return incoming, outgoing
