"""How a report ends when the session has made a file: where that is, and the commands that go on from it."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import PurePath

from council.base import resources
from council.model.plan import Plan
from council.model.verdict import Verdict
from council.reports.pages import Block


def path(verdict: Verdict) -> str:
    return str(PurePath(verdict.session, verdict.product)) if verdict.product and verdict.status == "completed" else ""


def blocks(plan: Plan, verdict: Verdict) -> Iterator[Block]:
    if not path(verdict):
        return
    yield Block("text", plan.say(f"{plan.protocol}.saved"))
    yield Block("code", resources.command("run", path(verdict), "--domain", plan.request.domain))
    if verdict.offer:
        cap = ["--max-tokens", str(verdict.offer["max_tokens"])] if "max_tokens" in verdict.offer else []
        yield Block("text", plan.say(f"{plan.protocol}.go-on"))
        yield Block("code", resources.command("run", "--session", verdict.session, "--continue", *cap))
