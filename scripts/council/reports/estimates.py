"""An estimate, as the user reads it before consenting and as JSON."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import PurePath

from council.base import jsondata, resources
from council.base.jsondata import Json
from council.base.resources import say
from council.base.terminal import columns
from council.model import roles
from council.model.plan import INHERIT, UNNAMED, Cost, Estimate, Plan
from council.reports import pace, sitting
from council.reports.pages import Block
from council.reports.wording import omissions
from council.settings import rates

USUAL = ("", "general", "standard", "compact")


def totals(estimate: Estimate) -> Json:
    return {
        "estimated_total_tokens": estimate.total,
        "estimated_input_tokens": estimate.input_tokens,
        "estimated_output_tokens": estimate.output_tokens,
        "estimated_total_tokens_range": {"low": estimate.low, "high": estimate.high},
        "estimated_credits": estimate.credits,
    }


def needs_consent(plan: Plan) -> bool:
    """Whether `init` must ask for consent. For a lone Chairman it need not: nobody is dispatched until `run`."""
    return [seat.kind for seat in plan.seats] != ["chairman"] or plan.request.token_budget == "expanded"


def as_json(plan: Plan) -> Json:
    request, estimate = plan.request, plan.estimate
    return {
        **totals(estimate),
        "credit_rate_dates": rate_dates(estimate, estimate.costs),
        "max_tokens": estimate.cap,
        **{field: getattr(request, field) for field in ("domain", "type", "mode", "token_budget", "language", "via")},
        "protocol": plan.protocol,
        "role_count": len(plan.seats) - len(plan.of_kind("reviewer", "evidence", "chairman", "checker")),
        "reviewer_count": len(plan.of_kind("reviewer")),
        "evidence_runner_count": len(plan.of_kind("evidence")),
        "panel": plan.router.selected_panel,
        "router_decision": jsondata.encode(plan.router),
        "confirmation_required": needs_consent(plan),
        "expanded_confirmation_required": request.token_budget == "expanded",
        "pre_execution_estimate": totals(estimate),
        "seats": jsondata.encode(estimate.costs),
        "material": [{"path": source.path, "characters": len(source.text)} for source in plan.material.sources],
        "omissions": jsondata.encode(plan.material.omissions),
        "notes": [*estimate.notes, *omissions(plan)],
        **plan.details.get("shown", {}),
    }


def council_name(plan: Plan) -> str:
    """Who sits, with the task and any mode or budget that is not the usual one."""
    request, language = plan.request, plan.language
    name = say(language, f"estimate.name.{request.domain}")
    if plan.protocol != "council":
        name = _worded(language, "name", plan.protocol, council=name, workflow=PurePath(request.workflow).stem)
    settings = (request.type, request.mode, request.token_budget)
    words = [_worded(language, "word", word) for word in settings if word not in (*USUAL, plan.protocol)]
    joined = say(language, "report.comma").join(words)
    return say(language, "estimate.qualified", name=name, words=joined) if words else name


def _worded(language: str, kind: str, name: str, /, **values: object) -> str:
    """A protocol, a task or an effort that has no words of its own goes by its name."""
    key = f"{kind}.{name}"
    return say(language, f"estimate.{key}", **values) if key in resources.table("messages/estimate") else name


def page(plan: Plan, each_seat: bool = True) -> Iterator[Block]:
    language = plan.language
    yield Block("title", say(language, "estimate.title", shape=council_name(plan)))
    yield Block("text", _material(plan))
    if each_seat:
        header = say(language, "estimate.columns").split("|")
        yield Block("code", columns([header, *(_row(plan, cost) for cost in plan.estimate.costs)]))
    else:
        counts = Counter(model_of(plan, cost) for cost in plan.estimate.costs if cost.kind != "thread")
        seats = (say(language, "estimate.on-model", count=count, model=model) for model, count in counts.items())
        yield Block("text", say(language, "estimate.who", seats=say(language, "report.comma").join(seats)))
    time = say(language, "estimate.time", minutes=pace.minutes(plan.estimate.costs))
    yield Block("text", say(language, "report.space").join((summary(plan), time)))
    yield from (Block("item", note) for note in (*plan.estimate.notes, *omissions(plan)))


def summary(plan: Plan) -> str:
    """The cost and the cap."""
    estimate, language = plan.estimate, plan.language
    sentences = [say(language, "estimate.total", total=estimate.total, low=estimate.low, high=estimate.high)]
    priced = [cost for cost in estimate.costs if cost.credits is not None]
    if priced:
        credits, dates = sum(cost.credits or 0 for cost in priced), ", ".join(rate_dates(estimate, estimate.costs))
        sentences.append(say(language, "estimate.credits", credits=credits, date=dates))
    if unpriced := dict.fromkeys(model_of(plan, cost) for cost in estimate.costs if cost.credits is None):
        sentences.append(say(language, "estimate.no-rate", models=", ".join(unpriced)))
    cap = say(
        language, "estimate.cap-twice" if estimate.cap == 2 * estimate.total else "estimate.cap", cap=estimate.cap
    )
    return say(language, "report.space").join([*sentences, cap])


def _material(plan: Plan) -> str:
    sources = plan.material.sources
    if not sources:
        return plan.say("estimate.only-images" if plan.material.images else "estimate.no-material")
    paths = (plan.say("estimate.typed") if one.path == UNNAMED else one.path for one in sources[:5])
    names = ", ".join(paths) + (", …" if sources[5:] else "")
    size = sum(len(source.text) for source in sources)
    return plan.say("estimate.material", names=names, characters=size)


def model_of(plan: Plan, cost: Cost) -> str:
    return sitting.model_name(cost.model, plan.language)


def _row(plan: Plan, cost: Cost) -> list[object]:
    role = roles.every().get(cost.role)
    title = role.title(plan.request.domain, plan.language) if role else plan.say("estimate.thread")
    effort = "" if cost.reasoning_effort == INHERIT else f" {_worded(plan.language, 'word', cost.reasoning_effort)}"
    seat = cost.seat
    if plan.language != "en":  # An id is made of English words.
        seat = " ".join([role.name if role else "", *(word for word in seat.split("-") if word.isdigit())]).strip()
    return [seat, title, model_of(plan, cost) + effort, cost.input_tokens, cost.output_tokens]


def rate_dates(estimate: Estimate, costs: Iterable[Cost]) -> list[str]:
    models = {estimate.inherited.model if cost.model == INHERIT else cost.model for cost in costs}
    return sorted(filter(None, set(map(rates.rate_date, models))))
