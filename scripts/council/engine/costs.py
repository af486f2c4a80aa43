"""What one job is expected to cost."""

from __future__ import annotations

from functools import lru_cache

from council import backends
from council.base import jsondata, resources, tokens
from council.model.events import Usage
from council.model.plan import INHERIT, Cost, Job, Plan, Route
from council.model.terms import Door
from council.settings import rates

IMAGE_TOKENS = 1500
SCRIPT_CALLS = 1

# The material, or each of its parts, is in several prompts, and is counted once.
_count = lru_cache(maxsize=4096)(tokens.count)


def expected(plan: Plan, job: Job, via: Door, repository_calls: int = 0) -> Cost:
    """One job, answered in that way. Without `repository_calls`, it reads the repository as often as is usual."""
    table = resources.table("budgets")
    by_thread = job.for_caller and via != "terminal"
    prompt = prompt_tokens(plan, job, by_thread)
    if by_thread:
        request, reads = 0, 2 * prompt  # The thread reads it to answer, and again to report.
    else:
        overhead = backends.overhead(via, job.seat)
        request = overhead.each_request + prompt
        reads = overhead.once + request
    for tool in () if by_thread else job.seat.tools:
        calls, result = table["tools"][tool]["calls"], table["tools"][tool]["tokens"]
        if tool == "shell":
            calls = repository_calls or calls + (SCRIPT_CALLS if job.seat.inspects and plan.proving.versions else 0)
        reads += calls * request + result * calls * (calls + 1) // 2
    route = thread_route(plan) if by_thread else job.seat.route
    effort = _or_inherited(route.reasoning_effort, plan.estimate.inherited.reasoning_effort)
    reasoning = table["reasoning_tokens"].get(effort, table["reasoning_tokens"]["medium"])
    writes = round((job.answer_tokens + reasoning) * plan.estimate.calibration)
    return priced(plan, Cost(job.id, job.seat.role, job.seat.kind, *route[:2], reads, writes, by_thread=by_thread))


def thread_route(plan: Plan) -> Route:
    return Route(plan.request.thread_model or INHERIT, plan.request.thread_effort or INHERIT)


def prompt_tokens(plan: Plan, job: Job, by_thread: bool) -> int:
    parts = (*((by_thread and job.caller_parts) or job.parts), jsondata.dumps(job.schema, compact=True))
    extras = job.unseen_tokens + plan.request.context_tokens + IMAGE_TOKENS * len(job.images)
    return sum(map(_count, parts)) + extras


def _or_inherited(value: str, inherited: str) -> str:
    return inherited if value == INHERIT else value


def priced(plan: Plan, item: Cost) -> Cost:
    routes = (seat.route for seat in plan.seats if seat.role == item.role and not item.by_thread)
    if not next(routes, plan.estimate.inherited).uses_credits:
        return item
    model = _or_inherited(item.model, plan.estimate.inherited.model)
    return item._replace(credits=rates.credits(model, Usage(item.input_tokens, 0, item.output_tokens)))
