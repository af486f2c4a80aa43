"""What a plan will cost: its real prompts, Codex's own overhead, and allowances for reasoning and tools."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache

from council.backends.codex import providers
from council.backends.codex.overhead import overhead_tokens
from council.backends.seat_tools.scope import most_calls
from council.base import jsondata, resources, tokens
from council.base.resources import say
from council.engine.protocol import Protocol
from council.material import gathering
from council.model.events import Usage
from council.model.plan import INHERIT, Cost, Estimate, Job, Plan, Route
from council.settings import profile, rates, routing

IMAGE_TOKENS = 1500
# The input is counted, and the output guessed: reasoning varies severalfold.
INPUT_RANGE = (0.85, 1.25)
OUTPUT_RANGE = (0.3, 2.0)

_count = lru_cache(maxsize=64)(tokens.count)  # The material is in every prompt, and is counted once.


def make(plan: Plan, protocol: Protocol) -> Estimate:
    request = plan.request
    user = profile.load(request.config_root)
    inherited = Route(user.typical_model or INHERIT, user.reasoning or INHERIT) if user else Route()
    estimate = plan.estimate._replace(calibration=profile.calibration(user), inherited=inherited)
    plan = plan._replace(estimate=estimate)
    jobs = protocol.forecast(plan)
    _refuse_overflow(plan, jobs)
    costs = [cost(plan, job, request.via) for job in jobs]
    estimate = estimate._replace(costs=(*costs, *_thread_share(plan, jobs)))
    low, high = (
        round(estimate.input_tokens * reads + estimate.output_tokens * writes)
        for reads, writes in zip(INPUT_RANGE, OUTPUT_RANGE)
    )
    if request.via != "native":
        readers = [(job, item) for job, item in zip(jobs, costs) if job.seat.reads]
        high += sum(cost(plan, job, request.via, True).input_tokens - item.input_tokens for job, item in readers)
    estimate = estimate._replace(low=low, high=high, cap=request.max_tokens or 2 * estimate.total)
    limits = profile.compare(user, estimate.total, estimate.credits, plan.language) if user else []
    return estimate._replace(notes=(*estimate.notes, *_notes(plan, estimate), *limits))


def cost(plan: Plan, job: Job, via: str, every_call: bool = False) -> Cost:
    """One job, answered in that way. With `every_call`, it reads the repository as often as it may."""
    table = resources.table("budgets")
    by_thread = job.for_caller and via != "terminal"
    prompt = _prompt_tokens(plan, job, by_thread)
    if by_thread:
        request, reads = 0, 2 * prompt  # The thread reads it to answer, and again to report.
    elif via == "native":
        request = table["child_tokens"] + prompt
        reads = table["child_tokens"] + request  # One request opens the prompt's file, and one answers.
    else:
        reads = request = overhead_tokens(job.seat) + prompt
    for tool in () if by_thread else job.seat.tools:
        calls, result = table["tools"][tool]["calls"], table["tools"][tool]["tokens"]
        if every_call and tool == "shell":
            calls = most_calls(plan.request)
        reads += calls * request + result * calls * (calls + 1) // 2
    route = Route() if by_thread else job.seat.route
    effort = _or_inherited(route.reasoning_effort, plan.estimate.inherited.reasoning_effort)
    reasoning = table["reasoning_tokens"].get(effort, table["reasoning_tokens"]["medium"])
    writes = round((job.answer_tokens + reasoning) * plan.estimate.calibration)
    return _priced(plan, Cost(job.id, job.seat.role, job.seat.kind, *route[:2], reads, writes))


def _prompt_tokens(plan: Plan, job: Job, by_thread: bool) -> int:
    parts = (*((by_thread and job.caller_parts) or job.parts), jsondata.dumps(job.schema, compact=True))
    extras = job.unseen_tokens + plan.request.context_tokens + IMAGE_TOKENS * len(job.images)
    return sum(map(_count, parts)) + extras


def _or_inherited(value: str, inherited: str) -> str:
    return inherited if value == INHERIT else value


def _priced(plan: Plan, item: Cost) -> Cost:
    model = _or_inherited(item.model, plan.estimate.inherited.model)
    return item._replace(credits=rates.credits(model, Usage(item.input_tokens, 0, item.output_tokens)))


def _thread_share(plan: Plan, jobs: Sequence[Job]) -> list[Cost]:
    """The requests of the thread that convenes the council, as if it were a fresh one."""
    if plan.request.via == "terminal":
        return []
    thread = resources.table("budgets")["thread"][plan.request.via]
    requests = thread["requests"] + round(sum(1 if job.for_caller else thread["per_seat"] for job in jobs))
    reads = requests * (thread["tokens"] + thread["growth"] * requests)  # Each one resends those before it.
    return [
        _priced(plan, Cost("thread", "thread", "thread", INHERIT, INHERIT, reads, requests * thread["output_tokens"]))
    ]


def _refuse_overflow(plan: Plan, jobs: Sequence[Job]) -> None:
    for job in jobs:
        model = job.seat.route.model
        needed = _prompt_tokens(plan, job, False) + overhead_tokens(job.seat) + job.answer_tokens
        if needed > (window := routing.context_window(model)):
            limit = f"the {window:,} tokens that {job.id}'s model, {model}, can read (it needs {needed:,})"
            raise gathering.too_large(plan.material, limit)


def _notes(plan: Plan, estimate: Estimate) -> Iterable[str]:
    language = plan.language
    for tool in dict.fromkeys(tool for seat in plan.seats for tool in seat.tools):
        name = "native-shell" if (tool, plan.request.via) == ("shell", "native") else tool
        yield say(language, f"estimate.tool.{name}", root=plan.request.root, calls=most_calls(plan.request))
    for old, new in {seat.route.replaces: seat.route.model for seat in plan.seats if seat.route.replaces}.items():
        yield say(language, "estimate.replaced", old=old, new=new)
    if tuned := [seat.role for seat in plan.seats if seat.alter]:
        yield say(language, "estimate.alters", roles=", ".join(tuned))
    if plan.request.via != "terminal":
        yield say(language, f"estimate.via.{plan.request.via}")
    if plan.request.via != "native":  # Subagents have their thread's provider, whichever it is.
        yield say(language, "estimate.provider", name=providers.of_thread(plan.request.thread_id).name)
    if estimate.cap < estimate.total:
        yield say(language, "estimate.cap-too-low")
