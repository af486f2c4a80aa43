"""The one question that a thread's user is asked: what will be read, by whom, at what cost, and for how long."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from council.base.terminal import harmless
from council.model.plan import UNNAMED, Cost, Plan
from council.reports import chairing, sitting
from council.reports.estimates import council_name, model_of, rate_dates
from council.reports.pace import minutes
from council.reports.wording import omissions

NAMED = 5
WIDTH = 160  # Of the user's own words.


def say(plan: Plan, key: str, /, **values: object) -> str:
    return plan.say(f"question.{key}", **values)


def to_start(plan: Plan) -> list[str]:
    costs = plan.estimate.costs
    cost = say(plan, "cost", tokens=plan.estimate.total, credits=_credits(plan, costs))
    return [
        say(plan, "start", council=council_name(plan)),
        *_body(plan, costs, cost, say(plan, "cap", cap=plan.estimate.cap)),
    ]


def to_go_on(plan: Plan, left: Sequence[Cost], done: int, spent: int, caps: tuple[int, int]) -> list[str]:
    """`caps` are the present one and the one that a yes sets."""
    cost = say(plan, "cost-left", spent=spent, tokens=_tokens(left), credits=_credits(plan, left))
    waiting = sum(one.kind != "thread" for one in left)
    return [
        say(plan, "resume", council=council_name(plan), done=done, all=done + waiting),
        say(plan, "raised", old=caps[0], cap=caps[1]) if caps[0] != caps[1] else "",
        *_body(plan, left, cost, say(plan, "cap", cap=caps[1])),
    ]


def close_reading(fast: Plan) -> str:
    estimate = fast.estimate
    credits = "" if estimate.credits is None else say(fast, "choice.credits", credits=estimate.credits)
    values = {"who": _who(fast, estimate.costs), "tokens": estimate.total, "minutes": minutes(estimate.costs)}
    return say(fast, "choice.fast", credits=credits, **values)


def plain(lines: Iterable[str]) -> str:
    """A file's name or a topic cannot start a line of its own, and so cannot pass for ours."""
    return "\n".join(" ".join(harmless(line).split()) for line in lines if line)


def _body(plan: Plan, costs: Sequence[Cost], cost: str, cap: str) -> list[str]:
    """A window of 24 lines shows about 12 of these with every choice, and cuts off whatever follows the 17th."""
    topic, left_out = plan.request.topic, omissions(plan)
    if more := len(left_out[NAMED:]):
        left_out[NAMED:] = [plan.say("verdict.more-omissions", count=more)]
    own = _tokens(one for one in costs if one.by_thread or one.kind == "thread")
    share = [say(plan, "share", tokens=own)] if own else []
    # "Who" names the models that sit, and the thread.
    said = [plan.say("estimate.via.tools"), *sitting.replaced((seat.route for seat in plan.seats), plan.language)]
    advice = chairing.advice(plan, plan.request.thread_model, plan.request.thread_effort)
    notes = [note for note in (*plan.estimate.notes, *left_out) if note not in said]
    return [
        topic and say(plan, "topic", topic=topic[:WIDTH] + ("…" if topic[WIDTH:] else "")),
        _reads(plan),
        say(plan, "who", who=_who(plan, costs)),
        plan.say("report.space").join([cost, *share, cap]),
        say(plan, "time", minutes=minutes(costs)),
        *sorted(notes, key=lambda note: note in advice),
    ]


def _reads(plan: Plan) -> str:
    sources, images = plan.material.sources, plan.material.images
    names = [say(plan, "text") if one.path == UNNAMED else one.path[-WIDTH:] for one in sources[:NAMED]]
    if sources[NAMED:]:
        names.append(say(plan, "more", count=len(sources) - NAMED))
    if images:
        names.append(say(plan, "images", count=len(images)))
    if not names:
        return "" if any(seat.reads for seat in plan.seats) else say(plan, "reads-nothing")
    return say(plan, "reads", names=_joined(plan, names), characters=sum(len(one.text) for one in sources))


def _who(plan: Plan, costs: Sequence[Cost]) -> str:
    asked = [cost for cost in costs if not cost.by_thread and cost.kind != "thread"]
    seats = {cost.seat if cost.kind == "worker" else cost.role: model_of(plan, cost) for cost in asked}
    who = [
        say(plan, "seat" if count == 1 else "seats", count=count, model=model)
        for model, count in Counter(seats.values()).items()
    ]
    own = {"author" if cost.kind == "author" else "chairman" for cost in costs if cost.by_thread}
    return _joined(plan, [*who, *(say(plan, f"thread.{kind}") for kind in sorted(own))])


def _credits(plan: Plan, costs: Sequence[Cost]) -> str:
    priced = [cost for cost in costs if cost.credits is not None]
    if not priced:
        return ""
    unpriced = _joined(plan, dict.fromkeys(model_of(plan, cost) for cost in costs if cost.credits is None))
    values = {"credits": sum(cost.credits or 0 for cost in priced), "models": unpriced}
    dates = _joined(plan, rate_dates(plan.estimate, priced))
    return say(plan, "some-credits" if unpriced else "credits", date=dates, **values)


def _tokens(costs: Iterable[Cost]) -> int:
    return sum(cost.input_tokens + cost.output_tokens for cost in costs)


def _joined(plan: Plan, words: Iterable[str]) -> str:
    return plan.say("report.comma").join(words)
