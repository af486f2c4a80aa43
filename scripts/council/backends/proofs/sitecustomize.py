"""Makes a script's Python import the copy's code, wherever the project is installed from.

It is copied into the sandbox, where the user's own Python loads it at start-up. So it imports nothing of ours.
"""

from __future__ import annotations

import os
import socket
import sys
from contextlib import suppress
from typing import Any
from urllib.parse import unquote


def in_copy(path: str) -> str:
    for root in os.environ["COUNCIL_WORKSPACE"].split(os.pathsep):
        if f"{path}/".startswith(f"{root}/"):
            return os.environ["COUNCIL_COPY"] + path[len(root) :]
    return path


def import_roots(project: str) -> list[str]:
    source = os.path.join(project, "src")
    is_layout = os.path.isdir(source) and not os.path.exists(os.path.join(source, "__init__.py"))
    return [source, project] if is_layout else [project]


def installed_from(site: str) -> list[str]:
    """The copy's folders that stand for those which .pth files name, or which pip installed a package from."""
    found = []
    for name in sorted(os.listdir(site)):
        with suppress(OSError, ValueError):
            if name.endswith(".pth"):
                with open(os.path.join(site, name), encoding="utf-8") as file:
                    named = [os.path.normpath(os.path.join(site, line.strip())) for line in file]
                found += [in_copy(path) for path in named if in_copy(path) != path and not path.startswith(site)]
            elif name.endswith(".dist-info"):
                with open(os.path.join(site, name, "direct_url.json"), encoding="utf-8") as file:
                    origin = unquote(file.read().partition('"file://')[2].partition('"')[0])
                if in_copy(origin) != origin:
                    found += import_roots(in_copy(origin))
    return found


def redirect_imports() -> None:
    sites = [path for path in sys.path if path.endswith(("site-packages", "dist-packages")) and os.path.isdir(path)]
    roots = [root for site in sites for root in installed_from(os.path.realpath(site))]
    first = sys.path.index(sites[0]) if sites else len(sys.path)
    sys.path[first:first] = dict.fromkeys([*roots, *import_roots(os.environ["COUNCIL_COPY"])])
    # The import hooks of setuptools, and of the backends that use `editables`.
    hooks = [module for name, module in sys.modules.items() if name.startswith("__editable__")]
    tables = [getattr(hook, name, {}) for hook in hooks for name in ("MAPPING", "NAMESPACES")]
    for table in (*tables, *(getattr(finder, "_redirections", {}) for finder in sys.meta_path)):
        for name, place in table.items():
            table[name] = in_copy(place) if isinstance(place, str) else [in_copy(one) for one in place]


def watch_network() -> None:
    """The sandbox does the refusing. This only tells a refusal from a fault of the code, even where it is caught."""
    note = os.environ["COUNCIL_NETWORK_NOTE"]

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        # IPv6 is left out, since libraries open such a socket on import to see whether they can.
        opens = event == "socket.__new__" and arguments[1] == socket.AF_INET
        if opens or (event in ("socket.getaddrinfo", "socket.gethostbyname") and arguments[0]):
            open(note, "w").close()

    sys.addaudithook(hear)


def let_event_loops_wake() -> None:
    """An event loop wakes itself over a socket pair. The sandbox allows `write` on one, and not `send`."""
    send = socket.socket.send

    def write(self: socket.socket, data: Any, flags: int = 0) -> int:
        is_pair = self.family == socket.AF_UNIX and not flags
        return os.write(self.fileno(), data) if is_pair else send(self, data, flags)

    socket.socket.send = write  # type: ignore[method-assign, assignment]


if __name__ == "sitecustomize":
    redirect_imports()
    watch_network()
    let_event_loops_wake()
