"""Each seat's progress on standard error: redrawn in place on a terminal, and as plain lines elsewhere."""

from __future__ import annotations

import os
import time
from typing import TextIO

from council.base.resources import say
from council.base.terminal import harmless, width
from council.model import roles
from council.model.plan import Plan


def seat_name(plan: Plan, job: str) -> str:
    """An id is English, so Chinese puts the role's title first. The id stays, since --skip takes it."""
    seated = [seat.role for seat in plan.seats if job.startswith(seat.role) and seat.role in roles.every()]
    if plan.language == "en" or not seated:
        return job
    title = roles.every()[max(seated, key=len)].title(plan.request.domain, plan.language)
    return f"{title}（{job}）"


class Progress:
    def __init__(self, stream: TextIO | None, language: str) -> None:
        """Without a stream it shows nothing."""
        self._stream = stream
        self._language = language
        knows_escapes = os.environ.get("TERM") != "dumb" and (os.name != "nt" or "WT_SESSION" in os.environ)
        self._live = bool(stream and stream.isatty() and knows_escapes)
        self._working: dict[str, tuple[str, float]] = {}
        self._drawn = 0

    def started(self, seat: str, model: str) -> None:
        self._working[seat] = (model, time.monotonic())
        self.tell("" if self._live else say(self._language, "progress.started", seat=seat, model=model))

    def ended(self, seat: str, how: str, **values: object) -> None:
        """`how` names a message of data/messages/progress.json."""
        seconds = time.monotonic() - self._working.pop(seat)[1]
        self.tell(say(self._language, f"progress.{how}", seat=seat, seconds=seconds, **values))

    def tick(self) -> None:
        self.tell("")

    def tell(self, line: str) -> None:
        if not self._stream:
            return
        text = f"{harmless(' '.join(line.split()))}\n" if line else ""
        if self._live:
            # A row that wrapped would not be erased.
            room = (os.get_terminal_size(self._stream.fileno()).columns or 80) - 1
            rows = [
                say(self._language, "progress.working", seat=seat, model=model, seconds=time.monotonic() - since)
                for seat, (model, since) in self._working.items()
            ]
            erase = f"\x1b[{self._drawn}A\x1b[J" if self._drawn else ""
            text = erase + text + "".join(f"{row[: max(1, room - width(row) + len(row))]}\n" for row in rows)
            self._drawn = len(rows)
        self._stream.write(text)
        self._stream.flush()
