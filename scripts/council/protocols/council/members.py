"""What a member is asked: to read their own part closely, and to judge the whole in their role."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import get_args

from council.base import resources, tokens
from council.base.schema import TEXT, array, closed, one_of
from council.engine import prompting
from council.engine.prompting import brief, budget, bullets, fence, line, role_brief
from council.material import parts
from council.model import roles
from council.model.division import Part
from council.model.plan import Job, Plan, Source
from council.model.terms import Risk, Stance
from council.protocols.council.assignments import Assignment, assigned, task_of
from council.protocols.council.division import ASPECTS, is_decision

FINDINGS_SHARE = 0.1  # The tokens of findings that a close reading is expected to write, for each token read.
OUTLINE = 1200  # In characters.


def job(plan: Plan, work: Assignment) -> Job:
    task, seat = task_of(plan), work.seat
    chooses, proposes = task.shape == "choose", task.shape == "produce"
    answer = {
        **({"options": array(TEXT)} if chooses else {}),
        "findings": prompting.finding_schema(True, **({"option": TEXT} if chooses else {})),
        "recommendation": TEXT,
        "verification": array(TEXT),
        "risk": one_of(*get_args(Risk)),
        "stance": one_of(*get_args(Stance)),
        "confidence": one_of("high", "medium", "low"),
    }
    # A member who was asked for the risk may answer after another's has filled the panel.
    accepted = closed(dict(answer), optional=answer.keys() & {"options", "risk"})
    if not plan.on_risk:
        del answer["risk"]
    extras = (
        f"{line('option')} {line('options')}" if chooses else "",
        prompting.shell_line(plan, seat),
        budget(plan).depth,
        resources.prompt("member-risk") if plan.on_risk else "",
    )
    closing = " ".join(filter(None, extras))
    graded = grades(plan, closely=bool(work.parts))
    asked = resources.prompt("member", task=task.task, jobs=_jobs(plan, work), grades=graded, extras=closing)
    prompt = (*_material(plan, work), re.sub(r" *\n+", "\n", asked), role_brief(plan, seat))
    made = prompting.job(plan, seat, prompt, closed(answer), _answer_tokens(plan, work), work.id, terse=not proposes)
    return made._replace(accepted=accepted)


def answer_tokens(plan: Plan) -> int:
    """What all the members are expected to write."""
    return sum(_answer_tokens(plan, work) for work in assigned(plan, "member"))


def _answer_tokens(plan: Plan, work: Assignment) -> int:
    usual = budget(plan).answer_tokens * (2 if task_of(plan).shape == "produce" else 1)
    return usual + findings_tokens(sum(plan.division.parts[number - 1].tokens for number in work.parts))


def findings_tokens(read: int) -> int:
    return round(FINDINGS_SHARE * read)


def alone_tokens(plan: Plan) -> int:
    """What the Chairman is expected to write as fast mode's close reader."""
    return 0 if plan.of_kind("member") else findings_tokens(plan.division.tokens)


def alone(plan: Plan) -> str:
    """Fast mode's instruction: one close reading of everything, and each role's first question."""
    domain, task = plan.request.domain, task_of(plan)
    members = resources.table("domains")[domain]["priority"]
    checks = bullets(roles.every()[role].brief(domain)["checks"][0] for role in members)
    reads = task.shape != "produce" and (plan.material.sources or is_decision(plan))
    close = resources.prompt("close-all", method=method(plan, plan.material.sources)) if reads else ""
    return resources.prompt("chairman-alone", task=task.task, close=close, checks=checks, grades=grades(plan))


def method(plan: Plan, sources: Sequence[Source]) -> str:
    """How to read these sources closely."""
    if is_decision(plan):
        return " ".join(resources.prompt(f"close-{aspect}") for aspect in ASPECTS)
    if _is_code(plan, sources):
        return resources.prompt("close-change" if any(one.kind == "diff" for one in sources) else "close-code")
    chinese = any(tokens.language_of(one.text[:2000]) == "zh" for one in sources)
    return " ".join(map(resources.prompt, ("close-prose", "close-chinese") if chinese else ("close-prose",)))


def grades(plan: Plan, closely: bool = True) -> str:
    """What each severity means. Close reading invites pedantry, so it is told more of what is no error."""
    kind = "code" if judges_code(plan) else "prose" if closely else "whole"
    severities = resources.prompt(f"grades-{kind}", bar=prompting.bar(plan))
    return resources.prompt("grades", severities=severities, improvements=budget(plan).improvements)


def judges_code(plan: Plan) -> bool:
    return _is_code(plan, plan.material.sources) and not is_decision(plan)


def _is_code(plan: Plan, sources: Iterable[Source]) -> bool:
    return plan.request.domain == "coding" and not all(map(parts.is_prose, sources))


def _jobs(plan: Plan, work: Assignment) -> str:
    division = plan.division
    own = [division.parts[number - 1] for number in work.parts]
    if work.volume:
        return resources.prompt("member-volume")
    if not own:
        return resources.prompt("member-whole" if division.parts else "member-undivided")
    if task_of(plan).shape == "produce":
        return resources.prompt("member-notes")
    if own[0].aspect:
        aspects = " ".join(resources.prompt(f"close-{part.aspect}") for part in own)
        return resources.prompt("member-aspect", yours=" and the ".join(part.aspect for part in own), method=aspects)
    sources = plan.material.sources[own[0].stretch.first : own[0].stretch.last + 1]
    if len(division.parts) == 1:
        return resources.prompt("member-only", method=method(plan, sources))
    template = "member-long" if division.long else "member-part"
    return resources.prompt(template, number=work.parts[0], method=method(plan, sources))


def _material(plan: Plan, work: Assignment) -> list[str]:
    division, sources = plan.division, plan.material.sources
    if work.volume:
        shown = parts.excerpts(sources, work.volume.stretch)
        return [brief(plan, shown), "" if tuple(shown) == sources else _outline(plan)]
    if division.long:
        part = division.parts[work.parts[0] - 1]
        return [brief(plan, _numbered(plan, work.parts[0])), _outline(plan), _context(plan, part)]
    if len(division.parts) < 2 or division.parts[0].aspect:
        return [brief(plan)]
    # All members are sent the same text, so that it is cached once.
    return [brief(plan, [one for number in range(1, len(division.parts) + 1) for one in _numbered(plan, number)])]


def _numbered(plan: Plan, number: int) -> list[Source]:
    division = plan.division
    title = f"part {number} of {len(division.parts)}" if division.long else f"part {number}"
    shown = parts.excerpts(plan.material.sources, division.parts[number - 1].stretch)
    return [one._replace(path=f"{one.path} ({title})") for one in shown]


def _context(plan: Plan, part: Part) -> str:
    sources = plan.material.sources
    passages = (f"[{sources[one.first].path}] …{sources[one.first].text[one.start : one.end]}…" for one in part.context)
    return fence("scraps of other parts, for reference", "\n".join(passages), plan.seed) if part.context else ""


def _outline(plan: Plan) -> str:
    text = parts.outline(plan.material.sources, OUTLINE)
    return fence("outline of the whole", text, plan.seed) if text else ""
