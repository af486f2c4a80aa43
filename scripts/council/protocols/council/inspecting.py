"""The reviewer who checks a change against its repository, and the scripts that it writes."""

from __future__ import annotations

from collections.abc import Iterator

from council.base import resources
from council.base.jsondata import Json
from council.base.schema import TEXT, array, closed, nullable
from council.engine.prompting import budget, one_line
from council.model.answers import Ruling
from council.model.plan import Plan, Seat
from council.model.verdict import Finding

SCRIPT = nullable(TEXT)
SCRIPT_TOKENS = 150
SHOWN = 600  # Characters of a script, and of each output, for a seat that rules on the blocker.


def applies(plan: Plan) -> bool:
    is_change = any(source.kind == "diff" for source in plan.material.sources)
    # In a Mind the council judges a proposal, and the diff is only its background.
    return is_change and plan.protocol != "mind" and plan.request.domain == "coding" and plan.request.allows_repo


def writes_scripts(plan: Plan, seat: Seat) -> bool:
    return seat.inspects and plan.proving.versions is not None


def instructions(plan: Plan, seat: Seat) -> Iterator[str]:
    if seat.inspects and seat.reads:
        yield resources.prompt("reviewer-repository", calls=budget(plan).repository_calls)
    if writes_scripts(plan, seat):
        tool = resources.prompt("reviewer-try") if plan.request.via != "native" else ""
        seconds = resources.table("sandbox")["limits"]["seconds"]
        yield resources.prompt("reviewer-scripts", seconds=seconds, tool=tool)


def with_scripts(answer: Json, optional: bool = False) -> Json:
    """A review's schema, with a script in each check and in each finding."""

    def widened(entry: Json) -> Json:
        required = entry["required"] if optional else [*entry["required"], "script"]
        return {**closed({**entry["properties"], "script": SCRIPT}), "required": required}

    fields = answer["properties"]
    checks = {name: widened(entry) for name, entry in fields["checks"]["properties"].items()}
    changed = {
        "checks": {**fields["checks"], "properties": checks},
        "findings": array(widened(fields["findings"]["items"])),
    }
    return {**answer, "properties": {**fields, **changed}}


def script_of(ruling: Ruling) -> str:
    """Any intended change fails a script that expects the old behaviour, so one for a rejected claim proves nothing."""
    return (ruling.script or "").strip() if ruling.ruling in ("blocking", "unsure") else ""


def evidence(item: Finding) -> Iterator[str]:
    """What code saw, a line each."""
    if item.trial:
        yield f"PROOF {item.proof}. Its script, which exits 0 if all is well: {one_line(item.script)[:SHOWN]}"
        for name, run in item.trial._asdict().items():
            yield f"{name} the change: {run.ending}. {one_line(run.output)[-SHOWN:]}".strip()
