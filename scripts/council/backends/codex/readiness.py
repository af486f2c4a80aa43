"""What can be known to fail before the user agrees to a cost: Codex itself, the login, a provider and its key."""

from __future__ import annotations

import os
import re
import tempfile

from council.backends.codex import providers
from council.base import codex, files, places
from council.base.errors import CouncilError, reason
from council.base.messages import Message
from council.model.plan import Plan
from council.settings import codex_config
from council.settings.codex_config import Config

NOTHING_SENT = Message("Nothing was sent.")


def check(plan: Plan) -> None:
    """Raises with the remedy. A thread's own seat needs none of this."""
    in_thread = plan.request.via == "tools"
    seats = [seat for seat in plan.seats if not (in_thread and seat.kind in ("chairman", "author"))]
    if not seats:
        return
    codex.require()
    check_home()
    usual = providers.of_request(plan.request)
    for name in dict.fromkeys(seat.route.provider or usual.name for seat in seats):
        check_provider(name, providers.definition(usual, name), in_thread)


def check_provider(name: str, config: Config, in_thread: bool = False) -> None:
    codex_config.check_provider(name, config)
    if (variable := config.of_provider(name, "env_key")) and not _is_set(variable):
        where = Message(
            "Add the line {variable}=YOUR_KEY to {path}", variable=variable, path=places.codex_home() / ".env"
        )
        raise CouncilError(
            Message(
                'The provider "{name}" takes its key from {variable}, which is not set here. {nothing_sent}',
                name=name,
                variable=variable,
                nothing_sent=NOTHING_SENT,
            ),
            Message("{where}, since Codex does not pass that variable to plugins.", where=where)
            if in_thread
            else Message("{where}, or export it.", where=where),
        )
    if config.needs_login(name) and codex.signed_in() is False:
        raise CouncilError(
            Message("Codex is signed out. {nothing_sent}", nothing_sent=NOTHING_SENT),
            Message("Run `codex login`. {demo}", demo=codex.DEMO),
        )


def check_home() -> None:
    """Codex needs to write to its home. Only a write tells whether a thread's sandbox forbids that."""
    home = places.codex_home()
    try:
        files.make_folder(home)
        tempfile.TemporaryFile(dir=home).close()
    except OSError as error:
        if os.environ.get("CODEX_THREAD_ID"):
            raise CouncilError(
                "This thread's sandbox does not let the seats start.",
                Message(
                    'Run the same command again with sandbox_permissions "require_escalated", and ask the user '
                    "to approve starting `codex exec`, which writes to {home} and calls the model.",
                    home=home,
                ),
            ) from None
        raise CouncilError(
            Message("Codex cannot write to {home}: {reason}.", home=home, reason=reason(error)),
            "Check its permissions, or set CODEX_HOME.",
        ) from None


def _is_set(variable: str) -> bool:
    """Every Codex process reads .env in its home."""
    path = places.codex_home() / ".env"
    line = rf"""(?m)^[ \t]*(?:export[ \t]+)?{re.escape(variable)}[ \t]*=[ \t]*["']?[^\s"'#]"""
    return bool(os.environ.get(variable, "").strip() or (path.is_file() and re.search(line, files.read_text(path))))
