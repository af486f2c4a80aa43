"""`doctor`: what is wrong with the installation or with a session. It writes nothing."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from council import protocols
from council.backends.codex import readiness
from council.base import codex, places
from council.base.errors import FAILED, CouncilError
from council.base.language import translated
from council.base.messages import Message, fixed, joined
from council.base.records import NamedTuple
from council.base.terminal import columns
from council.cli import Reply, options
from council.engine import runner, sessions, upstream, validation
from council.model import roles
from council.settings import alters, catalogue, codex_config, profile, routing


class Finding(NamedTuple):
    name: str
    status: str  # "ok", "note" or "problem".
    detail: str


def doctor_flags(parser: argparse.ArgumentParser) -> None:
    options.add_session(parser, required=False)
    options.add_flags(parser, "config_root")


def doctor(args: argparse.Namespace) -> Reply:
    checks = list(_session(sessions.find(args.session, args.session_root)) if args.session else _installation(args))
    say = partial(translated, options.spoken(args))
    checks = [check._replace(detail=say(Message("{detail}", detail=check.detail))) for check in checks]
    problems = [check.detail for check in checks if check.status == "problem"]
    text = columns([(say(check.status), say(check.name), check.detail) for check in checks])
    return Reply({"ok": not problems, "problems": problems, "checks": checks}, text, FAILED if problems else 0)


def _installation(args: argparse.Namespace) -> Iterator[Finding]:
    yield Finding(
        "python", "ok", Message("{version} at {executable}", version=sys.version.split()[0], executable=sys.executable)
    )
    catalogue.leave_cache_alone()
    yield from _codex()
    seated = list(roles.every())
    try:
        routes = routing.resolve(seated, args.config_root).values()
        for provider in sorted({route.provider for route in routes if route.provider}):
            readiness.check_provider(provider, codex_config.read())
        replaced = sorted(
            {
                Message("{replaces} is replaced by {model}", replaces=route.replaces, model=route.model)
                for route in routes
                if route.replaces
            }
        )
        yield Finding(
            "routing", "note" if replaced else "ok", joined("; ", replaced) or Message("Every role has a model.")
        )
    except CouncilError as error:
        yield Finding("routing", "problem", str(error))
    try:
        tuned, user = alters.instructions(seated, args.config_root), profile.load(args.config_root)
        yield Finding(
            "settings",
            "ok",
            Message(
                "Alters: {alters}. Profile: {profile}.",
                alters=", ".join(tuned) or fixed("none"),
                profile=fixed("stored" if user else "none"),
            ),
        )
    except CouncilError as error:
        yield Finding("settings", "problem", str(error))
    state = places.state_root()
    yield _writable("state", state)
    for name, folder in (
        ("sessions", places.session_root(args.session_root)),
        ("config", places.config_root(args.config_root)),
    ):
        if state not in (folder, folder.parent):
            yield _writable(name, folder)


def _codex() -> Iterator[Finding]:
    try:
        path = codex.require()
    except CouncilError as error:
        yield Finding("codex", "problem", str(error))
        return
    version, offered = codex.version(), catalogue.offered()
    yield Finding(
        "codex",
        "ok" if version else "problem",
        Message("{version} at {path}", version=version or Message("It does not start; reinstall it"), path=path),
    )
    yield _login()
    if offered:
        yield Finding("models", "ok", ", ".join(offered))
    else:
        yield Finding(
            "models", "note", Message("`codex debug models` listed none, so only the fixed list can be chosen.")
        )


def _login() -> Finding:
    try:
        config = codex_config.read()
        readiness.check_provider(config.usual.name, config)
    except CouncilError as error:
        return Finding("login", "problem", str(error))
    if codex.signed_in():
        return Finding("login", "ok", Message("Signed in."))
    return Finding("login", "note", Message("Not known; a provider of your own may need none."))


def _writable(name: str, folder: Path) -> Finding:
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))
    if nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK):
        return Finding(name, "ok", str(folder))
    return Finding(
        name,
        "problem",
        Message("{folder} cannot be written. Name another folder in CODEX_COUNCIL_STATE_ROOT.", folder=folder),
    )


def _session(path: Path) -> Iterator[Finding]:
    if upstream.is_upstream(path):
        found = upstream.read(path)
        status, gaps = "completed" if found.finished else "incomplete", upstream.gaps(found)
    else:
        checked = validation.check(path, protocols)
        yield from (Finding("files", "problem", problem) for problem in checked["problems"])
        if checked["status"] == "unreadable":
            return
        session = sessions.load(path, protocols)
        status = "running" if session.running else checked["status"]
        gaps = validation.unfinished(session, runner.result(session))
    yield Finding(
        "status",
        "ok" if status == "completed" else "note",
        Message("{name} is {state}.", name=path.name, state=fixed(status)),
    )
    yield from (Finding("seats", "note", gap) for gap in gaps)
    if (path / "decision-runtime").is_dir():
        yield Finding("sidecar", "note", Message("It has a sidecar; `cells doctor` checks that, and its retention."))
