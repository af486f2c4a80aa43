"""A subscription's limits: what is left before a run, and what the run took."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from council.base.resources import say
from council.engine.requests import with_notes
from council.engine.sessions import Session
from council.model.events import Gauged, Limit
from council.model.plan import Plan
from council.reports.limits import named

FIRST = 1


class Gauge(Protocol):
    def ask(self) -> int: ...

    def reading(self, number: int, share: float = 1) -> tuple[Limit, ...]: ...


def noted(plan: Plan, gauge: Gauge, share: float = 1) -> Plan:
    return with_notes(plan, left(plan.language, gauge, share))


def left(language: str, gauge: Gauge, share: float) -> list[str]:
    """The note on what is left, if Codex tells in time."""
    each = [
        say(language, "limits.each-left", limit=named(language, limit.minutes), percent=100 - limit.used)
        for limit in gauge.reading(FIRST, share)
    ]
    return [say(language, "limits.left", limits=say(language, "report.comma").join(each))] if each else []


@contextmanager
def measured(session: Session, gauge: Gauge) -> Iterator[None]:
    """Stores how far each limit moved while seats were at work."""
    first, spent = gauge.ask(), session.events.spent
    yield
    before = dict(gauge.reading(first, 0) or gauge.reading(FIRST, 0))
    if not before or session.events.spent == spent:
        return
    for minutes, used in gauge.reading(gauge.ask()):
        if used >= before.get(minutes, used + 1):  # A limit that began afresh meanwhile tells nothing.
            with session.changing():
                session.add(Gauged(minutes, before[minutes], used))
