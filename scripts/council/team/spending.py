"""Adds up tokens from Codex's logs, and from our own seats, which leave no log."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping

from council import protocols
from council.backends.codex import logs
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.messages import Message
from council.base.records import NamedTuple
from council.engine import sessions
from council.model.events import Ending, Usage, add_up
from council.model.plan import INHERIT, Plan
from council.settings import rates

UNKNOWN = "unknown"


class Share(NamedTuple):
    """What one agent used of one model."""

    session: str  # A Codex thread's id, or a council session's.
    agent: str
    model: str
    reasoning_effort: str
    usage: Usage


class Spending(NamedTuple):
    shares: list[Share]
    logs_read: int
    damaged_lines: int
    unread: list[str]  # Compressed logs and damaged sessions.


def gather(days: int = 0, task_id: str = "", session_root: str = "") -> Spending:
    """Over the last days, or for one thread with all that it started, or else for all time."""
    since = max(0, time.time() - days * 86400) if days else 0
    cutoff = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(since)) if days else ""
    known = logs.index()
    threads = _family(known, task_id) if task_id else set(known)
    shares, unread = [], [str(path) for path in logs.paths() if path.suffix == ".zst" and path.stat().st_mtime >= since]
    seat_of = {}
    for name, plan, event in _attempts(session_root, since, unread):
        if task_id and plan.request.thread_id not in threads and event.observed.thread_id not in threads:
            continue
        agent = f"council:{event.role or event.job}"
        if event.observed.thread_id in known:  # A subagent, or a seat under --keep-threads: its log has the count.
            seat_of[event.observed.thread_id] = (name, agent)
        elif event.observed.via == "exec" and event.observed.usage and event.at >= cutoff:
            shares.append(Share(name, agent, *_route(plan, event), event.observed.usage))
    chosen = [log for log in known.values() if (log.id in threads or log.id in seat_of) and log.modified >= since]
    damaged = 0
    for log in chosen:
        name, agent = seat_of.get(log.id) or (log.id, log.role or ("subagent" if log.parent else "main"))
        used: dict[tuple[str, str], Usage] = {}
        for entry in logs.read(log, known=known):
            damaged += entry.kind == logs.DAMAGED
            if entry.usage and (entry.at or cutoff) >= cutoff:
                route = (entry.model or UNKNOWN, entry.effort)
                used[route] = add_up((used.get(route), entry.usage))
        shares += [Share(name, agent, *route, usage) for route, usage in used.items()]
    return Spending([share for share in shares if share.usage.total], len(chosen), damaged, unread)


def _family(known: Mapping[str, logs.Log], task_id: str) -> set[str]:
    """The thread that an id or a unique prefix names, and its subagents at any depth."""
    children = defaultdict(list)
    for log in known.values():
        children[log.parent].append(log.id)
    threads = {*known, *filter(None, children)}
    waiting = [task_id] if task_id in threads else [one for one in threads if one.startswith(task_id.lower())]
    if len(waiting) != 1:
        cause = (
            Message('"{task_id}" fits {count} threads.', task_id=task_id, count=len(waiting))
            if waiting
            else Message('Codex has no log of a thread "{task_id}".', task_id=task_id)
        )
        raise CouncilError(cause, "`usage --all --by-session` lists the ids. Check CODEX_HOME too.")
    family = set()
    while waiting:
        family.add(thread := waiting.pop())
        waiting += children.pop(thread, ())
    return family


def _attempts(root: str, since: float, unread: list[str]) -> Iterable[tuple[str, Plan, Ending]]:
    for path in sessions.every(root):
        try:
            if (path / "events").is_dir() and (path / "events").stat().st_mtime >= since:
                session = sessions.load(path, protocols)
                asked = [event for event in session.events.endings if event.observed.via in ("exec", "native")]
                yield from ((session.id, session.plan, event) for event in asked)
        except (CouncilError, OSError):
            unread.append(str(path))


def _route(plan: Plan, event: Ending) -> tuple[str, str]:
    """What Codex said that it used, or else what we passed to it."""
    passed = next((seat.route.spawn_override for seat in plan.seats if seat.role == event.role), {})
    seen = event.observed
    model = seen.model if seen.model not in ("", INHERIT) else passed.get("model", UNKNOWN)
    return model, seen.reasoning_effort or passed.get("reasoning_effort", "")


def total(shares: Iterable[Share]) -> Json:
    """Credits are null if a model has no rate; `priced_credits` then covers the others."""
    by_model = _grouped(shares, "model")
    used = {model: add_up(share.usage for share in group) for (model,), group in by_model.items()}
    prices = {model: rates.credits(model, usage) for model, usage in used.items()}
    usage, priced = add_up(used.values()), round(sum(filter(None, prices.values())), 4)
    return {
        **usage._asdict(),
        "total_tokens": usage.total,
        "credits": None if None in prices.values() else priced,
        "priced_credits": priced,
        "rate_date": min(filter(None, map(rates.rate_date, used)), default=None),
    }


def rows(shares: Iterable[Share], *fields: str) -> list[Json]:
    """A total for each value of those fields of a Share, largest first."""
    found = [{**dict(zip(fields, key)), **total(group)} for key, group in sorted(_grouped(shares, *fields).items())]
    return sorted(found, key=lambda row: -row["total_tokens"])


def _grouped(shares: Iterable[Share], *fields: str) -> dict[tuple[str, ...], list[Share]]:
    groups = defaultdict(list)
    for share in shares:
        groups[tuple(getattr(share, field) for field in fields)].append(share)
    return groups
