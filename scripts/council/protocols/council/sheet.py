"""reviews.json: the source of the scores where some reviewer is a person, and a view of them otherwise."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial

from council.base import jsondata
from council.engine.protocol import Sheet
from council.judging import reviews, scores
from council.model.events import Answered, Events, ReviewsFilled
from council.model.plan import Plan
from council.protocols.council.assignments import MEMBER_LABELS, assigned, labels


def of(plan: Plan) -> Sheet | None:
    members, domain = len(plan.of_kind("member")), plan.request.domain
    if not members or not plan.of_kind("reviewer"):
        return None
    dimensions = ", ".join(scores.rubric(domain).weights)
    blank = {
        "domain": domain,
        "notes": f"A review is {{reviewer, scores: {{A: {{dimension: 1-10}}}}}}, over: {dimensions}.",
        "candidates": [{"id": label} for label in MEMBER_LABELS[:members]],
        "reviews": [],
    }
    return Sheet("reviews.json", jsondata.dumps(blank) + "\n", partial(_read, plan), partial(_show, plan))


def _read(plan: Plan, text: str, source: str, prompted: Collection[str]) -> ReviewsFilled | None:
    document = jsondata.parse(text, source)
    if isinstance(document, dict) and document.get("reviews") == []:
        return None
    named = set(reviews.read(document, source).candidates)
    handed_out = any(one.id in prompted for one in assigned(plan, "reviewer"))
    return ReviewsFilled(document, labelled=handed_out and named <= set(labels(plan).values()))


def _show(plan: Plan, events: Events) -> str:
    jobs = [one.id for one in assigned(plan, "reviewer")]
    given = [answer for job in jobs if (answer := events.last(Answered, job))]
    if not all(map(events.settled, jobs)) or any(answer.observed.via == "form" for answer in given):
        return ""
    scored = [{"reviewer": answer.job, "scores": answer.data["scores"]} for answer in given]
    candidates = [{"id": label} for label in sorted({label for answer in given for label in answer.data["scores"]})]
    return jsondata.dumps({"domain": plan.request.domain, "candidates": candidates, "reviews": scored}) + "\n"
