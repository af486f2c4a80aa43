"""The compact invocation log. It holds only words of our own and numbers: no prompt, output, topic or path."""

from __future__ import annotations

import os
from contextlib import suppress

from council.base import files, jsondata, places
from council.engine.sessions import Session


def note(session: Session, event: str, final_state: str | None = None) -> None:
    plan = session.plan
    entry = {
        "version": 1,
        "at": files.now(),
        "event": event,
        "session_id": session.id,
        "protocol": plan.protocol,
        **{field: getattr(plan.request, field) for field in ("domain", "type", "mode", "token_budget", "via")},
        "seats": len(plan.seats),
        "estimated_tokens": plan.estimate.total,
        "measured_tokens": session.events.usage.total,
        "final_state": final_state,
    }
    path = places.state_root() / "invocations.jsonl"
    with suppress(OSError):  # Sessions may be kept elsewhere, and a verdict must not fail for want of its log line.
        files.make_folder(path.parent)
        with open(path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as log:
            log.write(f"{jsondata.dumps(entry, compact=True)}\n".encode())
