"""`usage` and `current-model`: what Codex's own logs say."""

from __future__ import annotations

import argparse
import os

from council.backends.codex import logs
from council.base.errors import FAILED, CouncilError
from council.base.jsondata import Json
from council.base.messages import Message
from council.base.resources import say
from council.base.terminal import width
from council.cli import Reply, options, positive

DEFAULT_DAYS = 7
ROUTE = ("model", "reasoning_effort")
COUNTS = ("input_tokens", "cached_input_tokens", "output_tokens")


def usage_flags(parser: argparse.ArgumentParser) -> None:
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument(
        "--days",
        type=positive,
        metavar="N",
        help=Message("the last N days (default {default_days})", default_days=DEFAULT_DAYS),
    )
    scope.add_argument("--all", action="store_true", help="every log that is kept")
    scope.add_argument("--task-id", metavar="ID", help="one thread, or `current`, with its subagents and councils")
    parser.add_argument("--by-agent", action="store_true", help="add a table by agent role")
    parser.add_argument("--by-session", action="store_true", help="add a table by thread or council session")
    options.add_flags(parser, "session_root")


def usage(args: argparse.Namespace) -> Reply:
    from council.team import spending

    task_id = (args.task_id or "").strip()
    if args.task_id is not None and not task_id:
        raise CouncilError("--task-id is empty.", "Give a thread's id, or `current`.")
    if task_id.lower() == "current":
        task_id = _this_thread()
    days = 0 if args.all or task_id else args.days or DEFAULT_DAYS
    found = spending.gather(days, task_id, args.session_root)
    groups = {"models": ROUTE, "agents": ("agent", *ROUTE), "sessions": ("session", "agent", *ROUTE)}
    wanted = {"models": True, "agents": args.by_agent, "sessions": args.by_session}
    tables = {name: spending.rows(found.shares, *fields) for name, fields in groups.items() if wanted[name]}
    data = {
        "scope": {"days": days or None, "task_id": task_id or None},
        "totals": spending.total(found.shares),
        **tables,
        "logs_read": found.logs_read,
        "damaged_lines": found.damaged_lines,
        "unread": found.unread,
        "note": say("en", "usage.caveat"),
    }
    language = options.spoken(args)
    shown = [_table(rows, groups[name], language) for name, rows in tables.items() if rows]
    return Reply(data, "\n\n".join([*shown, "\n".join(_summary(data, language))]))


def _table(rows: list[Json], fields: tuple[str, ...], language: str) -> str:
    lines = [[*(say(language, f"usage.{field}") for field in fields), *say(language, "usage.figures").split("|")]]
    for row in rows:
        names = [" ".join(row[field].split()) or "-" for field in fields]
        credits = say(language, "usage.no-rate") if row["credits"] is None else f"{row['credits']:,.2f}"
        lines.append([*names, *(f"{row[key]:,}" for key in COUNTS), credits, row["rate_date"] or "-"])
    sizes = [max(map(width, column)) for column in zip(*lines)]

    def padded(number: int, cell: str) -> str:
        gap = " " * (sizes[number] - width(cell))
        return cell + gap if number < len(fields) else gap + cell

    return "\n".join("  ".join(padded(number, cell) for number, cell in enumerate(line)) for line in lines)


def _summary(data: Json, language: str) -> list[str]:
    totals, (days, task_id) = data["totals"], data["scope"].values()
    span = "thread" if task_id else "all" if not days else "day" if days == 1 else "days"
    scope, credits = say(language, f"usage.{span}", id=task_id, days=days), ""
    if totals["rate_date"]:
        key = "usage.some-credits" if totals["credits"] is None else "usage.credits"
        credits = say(language, key, credits=totals["priced_credits"])
    lines = [
        say(
            language, "usage.total", scope=scope, tokens=totals["total_tokens"], credits=credits, logs=data["logs_read"]
        )
    ]
    if data["damaged_lines"]:
        lines.append(say(language, "usage.damaged", count=data["damaged_lines"]))
    if data["unread"]:
        lines.append(say(language, "usage.unread", count=len(data["unread"])))
    return [*lines, say(language, "usage.caveat")]


def _this_thread() -> str:
    if thread_id := os.environ.get("CODEX_THREAD_ID"):
        return thread_id
    raise CouncilError("CODEX_THREAD_ID is not set.", "Run this in a Codex thread, or give --task-id with an id.")


def current_model_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--task-id", metavar="ID", help="another thread than this one")


def current_model(args: argparse.Namespace) -> Reply:
    thread_id = args.task_id if args.task_id and args.task_id != "current" else _this_thread()
    log = logs.find(thread_id)
    if log is None:
        hint = "An ephemeral thread keeps none. Check CODEX_HOME too."
        raise CouncilError(Message('Codex has no log of a thread "{thread_id}".', thread_id=thread_id), hint, FAILED)
    model, effort = logs.current(log)
    if not model:
        raise CouncilError(
            Message("{path} names no model yet.", path=log.path), "Try again once the thread has begun a turn.", FAILED
        )
    data = {"thread_id": thread_id, "model": model, "reasoning_effort": effort or None, "log": str(log.path)}
    return Reply(data, f"{model} {effort}".strip())
