"""Protocols: pure functions from a plan and its events to the next step. Resuming is calling them again."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from typing import Protocol, cast

from council.model.events import Events
from council.model.plan import Form, Job, Plan, Step
from council.model.verdict import Verdict

FOLDERS = {"delta": "rereview"}


class Rules(Protocol):
    """What each protocol's module provides."""

    def step(self, plan: Plan, events: Events) -> Step:
        """The jobs that can be answered now, a pause, or the end."""

    def forecast(self, plan: Plan) -> Sequence[Job]:
        """Every job that the estimate must allow for, with its real prompt as far as that is known."""

    def verdict(self, plan: Plan, events: Events) -> Verdict:
        """What is known so far. It is asked of unfinished sessions too."""

    def forms(self, plan: Plan) -> Sequence[Form]:
        """The Markdown files that a person may fill in."""


def of(plan: Plan) -> Rules:
    return cast(Rules, import_module(f"council.protocols.{FOLDERS.get(plan.protocol, plan.protocol)}"))
