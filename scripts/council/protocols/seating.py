"""For each protocol, the module of its name says who sits, and what else its plan must freeze."""

from __future__ import annotations

from importlib import import_module
from typing import Protocol, cast

from council.model.plan import Plan, Request
from council.protocols import FOLDERS

# The values of --type that name a protocol, and not one of the Council's tasks.
PROTOCOL_TYPES = ("forge", "mind", "challenge")


class Cast(Protocol):
    def prepare(self, request: Request) -> Request:
        """Refuses flags that make no sense together and fills in what others imply, before material is read."""

    def cast(self, plan: Plan) -> Plan:
        """Adds seats (without routes), the router's decision, details, and notes for the estimate."""


def protocol_of(request: Request) -> str:
    if request.workflow:
        return "workflow"
    if request.delta_from:
        return "delta"
    return request.type if request.type in PROTOCOL_TYPES else "council"


def of(protocol: str) -> Cast:
    return cast(Cast, import_module(f"council.protocols.{FOLDERS.get(protocol, protocol)}.seating"))
