"""What a plan will cost: its real prompts, the back end's overhead, and allowances for reasoning and tools."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from council import backends
from council.backends.seat_tools import scope
from council.base import resources, tokens
from council.base.messages import Message
from council.base.resources import say
from council.engine import allowance, costs, routes
from council.engine.protocol import Protocol
from council.material import gathering
from council.model import roles
from council.model.plan import INHERIT, Cost, Estimate, Job, Material, Plan, Route
from council.reports import chairing
from council.settings import profile, routing

# The input is counted, and the output guessed: reasoning varies severalfold.
INPUT_RANGE = (0.85, 1.25)
OUTPUT_RANGE = (0.3, 2.0)


def make(plan: Plan, protocol: Protocol) -> Estimate:
    request = plan.request
    user = profile.load(request.config_root)
    inherited = Route(user.typical_model or INHERIT, user.reasoning or INHERIT) if user else Route()
    if any(not (seat.route.uses_credits or seat.route.provider) for seat in plan.seats):
        inherited = Route(uses_credits=False)
    estimate = plan.estimate._replace(calibration=profile.calibration(user), inherited=inherited)
    plan = plan._replace(estimate=estimate)
    jobs = protocol.forecast(plan)
    _refuse_overflow(plan, jobs)
    each = [costs.expected(plan, job, request.via) for job in jobs]
    estimate = estimate._replace(costs=(*each, *_thread_share(plan, jobs)))
    low, high = (
        round(estimate.input_tokens * reads + estimate.output_tokens * writes)
        for reads, writes in zip(INPUT_RANGE, OUTPUT_RANGE)
    )
    if request.via != "native":
        high += sum(max(0, _most_input(plan, estimate, job) - usual.input_tokens) for job, usual in zip(jobs, each))
    estimate = estimate._replace(low=low, high=high, cap=request.max_tokens or 2 * estimate.total)
    limits = profile.compare(user, estimate.total, estimate.credits, plan.language) if user else []
    own, general = estimate.notes, tuple(_notes(plan, estimate))
    # A small window cuts the end off a question, which must not hide where the material goes.
    return estimate._replace(notes=(*(general + own if request.one_call else own + general), *limits))


def _most_input(plan: Plan, estimate: Estimate, job: Job) -> int:
    """What a job reads if it makes every look-up that it may, each in a turn of its own."""
    request = plan.request
    most = costs.expected(plan, job, request.via, scope.most_calls(request)).input_tokens
    if not job.seat.inspects:
        return most
    prompt = costs.prompt_tokens(plan, job, False) + backends.overhead(request.via, job.seat).each_request
    return min(most, scope.allowance(request, estimate, job.seat, prompt))


def _thread_share(plan: Plan, jobs: Sequence[Job]) -> list[Cost]:
    """The requests of the thread that convenes the council, as if it were a fresh one."""
    if plan.request.via == "terminal":
        return []
    thread = resources.table("budgets")["thread"]["convene" if plan.request.one_call else plan.request.via]
    requests = thread["requests"] + round(sum(1 if job.for_caller else thread["per_seat"] for job in jobs))
    reads = requests * (thread["tokens"] + thread["growth"] * requests)  # Each one resends those before it.
    writes = requests * thread["output_tokens"]
    return [costs.priced(plan, Cost("thread", "thread", "thread", *costs.thread_route(plan)[:2], reads, writes))]


def _refuse_overflow(plan: Plan, jobs: Sequence[Job]) -> None:
    windows = {model: routing.context_window(model) for model in {job.seat.route.model for job in jobs}}
    for job in jobs:
        model = job.seat.route.model
        needed = (
            costs.prompt_tokens(plan, job, False)
            + backends.overhead("terminal", job.seat).each_request
            + job.answer_tokens
        )
        if needed > (window := windows[model]):
            limit = Message(
                "the {window:,} tokens that {seat}'s model, {model}, can read (it needs {needed:,})",
                window=window,
                seat=job.id,
                model=model,
                needed=needed,
            )
            raise gathering.too_large(_all_sent(plan), limit)
        if sum(map(len, job.parts)) > tokens.MAX_PROMPT:
            limit = Message("the {count:,} characters that Codex takes at once", count=tokens.MAX_PROMPT)
            raise gathering.too_large(_all_sent(plan), limit)


def _all_sent(plan: Plan) -> Material:
    return Material((*plan.material.sources, *plan.guidance))


def _notes(plan: Plan, estimate: Estimate) -> Iterable[str]:
    language = plan.language
    for tool in dict.fromkeys(tool for seat in plan.seats for tool in seat.tools):
        name = "native-shell" if (tool, plan.request.via) == ("shell", "native") else tool
        root = (name == "shell" and plan.proving.folder) or plan.request.root
        yield say(language, f"estimate.tool.{name}", root=root, calls=scope.most_calls(plan.request))
    if tuned := [roles.find(seat.role).label(plan.request.domain, language) for seat in plan.seats if seat.alter]:
        yield say(language, "estimate.alters", roles=", ".join(tuned))
    if plan.request.via != "terminal":
        yield say(language, f"estimate.via.{plan.request.via}")
    asked = " ".join((plan.request.topic, *plan.request.constraints))
    if not plan.request.url and re.search(r"(?ai)https?://\S|\bwww\.\w|\w\.(?:com|org|net|cn)/", asked):
        yield say(language, "estimate.address")
    yield from routes.notes(plan)
    if any(cost.by_thread and cost.kind == "chairman" for cost in estimate.costs):
        yield from chairing.advice(plan, plan.request.thread_model, plan.request.thread_effort)
    if estimate.cap < (needs := allowance.metered(estimate.costs)):
        yield say(language, "caps.will-refuse", least=allowance.rounded_up(needs))
