"""The pieces that every protocol's prompts are made of."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import get_args

from council.base import resources, schema
from council.base.errors import CouncilError, suggest
from council.base.jsondata import Json
from council.base.messages import Message
from council.model import answers, budgets, roles
from council.model.plan import Job, Omission, Plan, Seat, Source
from council.model.terms import Grade, Severity
from council.model.verdict import Finding

# What tells one occurrence of a quote from another. Models copy words more reliably than they count lines.
LOCATORS = {
    "path": schema.nullable(schema.TEXT),
    "line": schema.nullable({"type": "integer"}),
    "preceded_by": schema.nullable(schema.TEXT),
}
_OMISSIONS_NAMED = 40


def line(name: str, **values: object) -> str:
    """A sentence from data/lines.json."""
    return str(resources.table("lines")[name]).format(**values)


def budget(plan: Plan) -> budgets.Budget:
    return budgets.named(plan.request.token_budget)


def bar(plan: Plan) -> str:
    """What makes a fault a blocker in the plan's domain."""
    return str(resources.table("domains")[plan.request.domain]["blocker"])


def one_line(text: str) -> str:
    """A model's words on one line, so that they cannot pose as another entry of a list."""
    return " ".join(text.split())


def fence(title: str, text: str, seed: int) -> str:
    """Text as data, between marks that do not occur in it, so that it cannot close its own fence."""
    number = seed
    while (mark := f"data{100 + seed % 900 if number == seed else number}") in text:
        number = (number * 6364136223846793005 + 1442695040888963407) % 2**64
    return f"<{mark} {one_line(title).replace('>', '')}>\n{text.rstrip()}\n</{mark}>"


def brief(plan: Plan, sources: Sequence[Source] | None = None) -> str:
    """The request and the material (or those `sources` in its place). Every prompt of a session opens with it."""
    shown = plan.material.sources if sources is None else tuple(sources)
    request = plan.request
    text = _brief(request.topic, request.constraints, plan.guidance, shown, plan.material.omissions, plan.seed)
    return f"{text}\n{resources.prompt('notation')}" if any(one.rendered for one in plan.material.sources) else text


@lru_cache(maxsize=4)
def _brief(
    topic: str,
    constraints: tuple[str, ...],
    guidance: tuple[Source, ...],
    sources: tuple[Source, ...],
    omissions: tuple[Omission, ...],
    seed: int,
) -> str:
    lines = [line("data")]
    if topic:
        lines.append(f"The user's request: {one_line(topic)}")
    lines += [f"Hard constraint: {one_line(constraint)}" for constraint in constraints]
    for one in guidance:
        lines += [line(f"guidance-{one.kind}"), fence(f"{one.kind}: {one.path}", one.text, seed)]
    if guidance and sources:
        lines.append("The material:")
    lines += [fence(source.path, source.text, seed) for source in sources]
    if any(omission.reason == "masked" for omission in omissions):
        lines.append(line("masked"))
    if withheld := [omission for omission in omissions if omission.reason != "masked"]:
        lines += [line("withheld"), fence("withheld", _withheld(withheld), seed)]
    return "\n".join(lines)


def _withheld(omissions: list[Omission]) -> str:
    """What matters most comes first, in case the list is too long to give whole."""
    ordered = sorted(omissions, key=lambda omission: omission.standing == "excused")
    lines = [omission.worded("en") for omission in ordered[:_OMISSIONS_NAMED]]
    if len(ordered) > len(lines):
        lines.append(line("withheld-more", count=len(ordered) - len(lines)))
    return "\n".join(lines)


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def role_brief(plan: Plan, seat: Seat, named: bool = True) -> str:
    """Who the seat is and what it checks, with the user's alter."""
    role, domain = roles.every()[seat.role], plan.request.domain
    who = ", ".join(filter(None, (role.name if named else "", role.title(domain))))
    checks = role.brief(domain)["checks"]
    lines = [f"Your role: {who}.\n{bullets(checks)}" if checks else ""]
    if seat.alter:
        lines.append(line("alter", alter=seat.alter))
    return "\n".join(filter(None, lines))


def finding_schema(corrects: bool = False, /, **more: Json) -> Json:
    """A list of findings. The gate checks the quotes of a seat with a shell against the file that `path` names."""
    fields = {"quote": schema.TEXT, **LOCATORS, **more}
    edit = {"replacement": schema.nullable(schema.TEXT)} if corrects else {}
    severity = schema.one_of(*get_args(Grade if corrects else Severity))
    judged = {"claim": schema.TEXT, "fix": schema.TEXT, **edit, "severity": severity}
    return schema.array(schema.closed({**fields, **judged}))


def shell_line(plan: Plan, seat: Seat) -> str:
    if seat.reads:
        return line("shell", root=plan.request.root)
    return line("unseen") if seat.kind == "member" and any(one.kind == "diff" for one in plan.material.sources) else ""


def job(
    plan: Plan, seat: Seat, parts: Iterable[str], answer: Json, size: int, name: str = "", terse: bool = True
) -> Job:
    """A job whose prompt ends with the answer's language and shape. `size` is the answer's expected tokens.

    A `terse` answer keeps each field within the budget's words; a deliverable, where there is one, is exempt.
    """
    length = f", each field under {budget(plan).words} words" if terse else ""
    if terse and "deliverable" in answer["properties"]:
        length += " except deliverable"
    language = resources.table("lines")["language"][plan.language]
    closing = resources.prompt("answer", language=language, length=length, shape=schema.outline(answer))
    if "preceded_by" in answer["properties"].get("findings", {}).get("items", {}).get("properties", ()):
        closing = f"{line('where')}\n{closing}"
    if plan.today:
        closing = f"{resources.prompt('today', today=plan.today)}\n{closing}"
    if plan.material.images:  # Whoever checks a finding about an image must see it too.
        listed = ", ".join(f"{image} ({path})" for image, path in plan.material.named_images.items())
        closing = f"{resources.prompt('images', images=listed)}\n{closing}"
    return Job(name or seat.role, seat, (*parts, closing), answer, size, images=plan.material.images)


def open_or_fixed_job(plan: Plan, seat: Seat, parts: Iterable[str], blockers: Sequence[Finding]) -> Job:
    ruling = schema.closed({"reason": schema.TEXT, "ruling": schema.one_of("open", "fixed")})
    answer = schema.closed({"rulings": schema.closed({item.id: ruling for item in blockers})})
    return job(plan, seat, parts, answer, 60 * len(blockers))


def check_rulings(answer: Json) -> None:
    rulings = answers.rulings(answer)
    for blocker, ruling in rulings.items():
        if not ruling.reason.strip():
            raise CouncilError(
                Message("rulings.{blocker}.reason is empty.", blocker=blocker), "Every ruling needs its reason."
            )
        if ruling.original and ruling.original not in rulings:
            raise CouncilError(
                Message("rulings.{blocker}.same_as names no blocker.", blocker=blocker), suggest("", [*rulings, "null"])
            )
