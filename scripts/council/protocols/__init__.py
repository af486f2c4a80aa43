"""The registry of protocols. A folder is imported only when a session needs its PROTOCOL."""

from importlib import import_module
from typing import TYPE_CHECKING

from council.base.errors import unknown
from council.base.messages import Message
from council.base.records import NamedTuple

if TYPE_CHECKING:
    from council.engine.protocol import Protocol
    from council.model.request import Request


class Entry(NamedTuple):
    folder: str
    flag: str = "type"  # The field of a request that chooses it. With "type", that is `--type NAME`.


# By the name that plans store.
REGISTRY = {
    "council": Entry("council", flag=""),
    "workflow": Entry("workflow", flag="workflow"),
    "delta": Entry("rereview", flag="delta_from"),
    "forge": Entry("forge"),
    "mind": Entry("mind"),
    "challenge": Entry("challenge"),
}
TYPES = tuple(name for name, entry in REGISTRY.items() if entry.flag == "type")


def chosen(request: "Request") -> str:
    for name, entry in REGISTRY.items():
        if entry.flag not in ("", "type") and getattr(request, entry.flag):
            return name
    return request.type if request.type in TYPES else "council"


def named(name: str) -> "Protocol":
    if name not in REGISTRY:
        raise unknown(Message("protocol"), name, REGISTRY)
    protocol: Protocol = import_module(f"{__name__}.{REGISTRY[name].folder}").PROTOCOL
    return protocol
