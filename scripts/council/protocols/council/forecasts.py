"""Every job that a council's estimate must allow for, with the answers that later seats will have to read."""

from __future__ import annotations

import math

from council.engine.prompting import budget
from council.model.events import Events
from council.model.plan import Job, Plan, Seat
from council.protocols.council import batches, chairing, checking, dockets, members, reviewing
from council.protocols.council.assignments import assigned, task_of

RULING_READS = 70  # The tokens of one finding, as a reviewer reads it,
RULING_SCHEMA = 30  # and of its place in the answer's schema.


def forecast(plan: Plan) -> list[Job]:
    docket, events = dockets.expected(plan), Events()
    later = reviewing.waiting(plan, events, docket)
    if plan.of_kind("chairman"):
        later += chairing.waiting(plan, events, docket)
    if plan.of_kind("checker"):
        later.append(checking.job(plan, docket.findings, ""))
    first = [members.job(plan, one) for one in assigned(plan, "member")]
    opinions = members.answer_tokens(plan) * 2 // 3
    return first + [batch for job in later for batch in _batched(plan, job, opinions)]


def _batched(plan: Plan, job: Job, opinions: int) -> list[Job]:
    unseen, kind = _unseen(plan, job.seat, opinions), job.seat.kind
    if not plan.division.long:
        return [job._replace(unseen_tokens=unseen)]
    if kind == "reviewer":
        unseen, rulings = opinions + batches.allowance(plan), opinions // RULING_READS
    else:  # Most of the findings are corrections, which these seats do not read.
        unseen, rulings = (unseen + batches.allowance(plan)) // 3, opinions // RULING_READS // 4
    unseen += RULING_SCHEMA * rulings
    count = max(1, math.ceil(rulings / batches.MOST_RULINGS), math.ceil(2 * unseen / plan.division.window))
    job = job._replace(unseen_tokens=unseen // count, answer_tokens=job.answer_tokens + 15 * rulings // count)
    if kind not in ("reviewer", "chairman"):
        return [job]
    return [job, *(job._replace(id=dockets.batch_job(job.id, n), for_caller=False) for n in range(1, count))]


def _unseen(plan: Plan, seat: Seat, opinions: int) -> int:
    size = budget(plan).answer_tokens
    later = len(plan.of_kind("reviewer")) * size // 3 + len(plan.of_kind("evidence")) * size
    if seat.kind == "checker":
        return opinions // 3 + task_of(plan).deliverable_tokens
    return {"reviewer": opinions, "evidence": opinions // 3, "chairman": opinions * 2 // 3 + later}[seat.kind]
