"""The check of a deliverable by a seat that did not write it: the blockers that it lifts, and its own faults."""

from __future__ import annotations

from collections.abc import Sequence

from council.base import resources
from council.base.schema import TEXT, array, closed, one_of
from council.engine import prompting
from council.engine.prompting import budget, fence, role_brief
from council.judging import findings
from council.model import answers
from council.model.events import Answered, Events
from council.model.plan import Job, Material, Plan, Source
from council.model.verdict import Finding
from council.protocols.council.assignments import labels
from council.protocols.council.records import Checking
from council.protocols.council.rulings import CHECKER


def seeks_faults(plan: Plan, events: Events) -> bool:
    """A person who fills in the Chairman's form has written the deliverable, and needs no model to finish."""
    chaired = events.last(Answered, "chairman")
    return plan.details_as(Checking).seeks_faults and not (chaired and chaired.observed.via == "form")


def job(plan: Plan, blockers: Sequence[Finding], deliverable: str) -> Job:
    from council.protocols.council import batches, entries

    seat, seeks = plan.seat(CHECKER), plan.details_as(Checking).seeks_faults
    improvements = budget(plan).improvements
    parts = (
        batches.whole_if_it_fits(plan, blockers),
        fence("blockers", "\n".join(map(entries.entry, blockers)), plan.seed) if blockers else "",
        fence("deliverable", deliverable, plan.seed),
        role_brief(plan, seat) if blockers else "",
        resources.prompt("checker", bar=prompting.bar(plan), improvements=improvements) if seeks else "",
    )
    ruled = prompting.open_or_fixed_job(plan, seat, parts, blockers)
    if not seeks:
        return ruled
    fault = closed({"quote": TEXT, "claim": TEXT, "fix": TEXT, "severity": one_of("blocker", "improvement")})
    answer = closed({**ruled.schema["properties"], "findings": array(fault)})
    return prompting.job(plan, seat, parts, answer, ruled.answer_tokens + budget(plan).answer_tokens // 2)


def faults(plan: Plan, events: Events, deliverable: str) -> list[Finding]:
    """Their quotes are looked up in the deliverable, and they get no place, since none is in the user's files."""
    if not (raised := answers.raised(events.answer(CHECKER))):
        return []
    written = plan._replace(material=Material((Source("deliverable", deliverable),)))
    return [
        Finding(
            item.id,
            item.severity,
            plan.say("council.in-deliverable", claim=item.claim),
            quote=item.quote,
            fix=item.fix,
            authors=item.authors,
            grounded=item.grounded,
        )
        for item in findings.read(written, CHECKER, labels(plan)[CHECKER], raised)
    ]
