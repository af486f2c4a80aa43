"""Shares the material out among the seats, and says what was left unread."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from council.base.tokens import MAX_PROMPT
from council.material import parts, risk
from council.model import roles
from council.model.division import Aspect, Division, Part, Stretch
from council.model.events import Events
from council.model.plan import Plan
from council.protocols.council.assignments import assigned, task_of

# In tokens. docs/measurements.md says what each size costs.
SHORT = 1500
LARGEST_PART = 9000
LARGEST_FAST_PART = 15_000
LONG = 30_000
WINDOW_SHARE = 0.85  # The rest is for the instructions, the reasoning and the answer.
# Who is given each aspect of a decision: the first of these that sits.
ASPECTS: dict[Aspect, tuple[str, ...]] = {
    "options": ("turing", "hypatia", "ada"),
    "sums": ("seymour", "ada"),
    "dates": ("grace", "ada"),
}
# The first to sit owns a short text. Those whose default routes reason hardest come first.
OWNERS = ("grace", "turing", "hypatia", "seymour", "ada", "florence")


def outgrows_a_prompt(scale: parts.Scale, window: int) -> bool:
    return scale.tokens > min(LONG, window // 2)


def room(scale: parts.Scale, window: int) -> int:
    """The tokens of this material that fit in one prompt."""
    return round(WINDOW_SHARE * min(window, MAX_PROMPT * (scale.tokens + 1) / (scale.characters + 1)))


def make(plan: Plan, scale: parts.Scale, window: int) -> Division:
    """The members who sit from the start own every part, so that none waits for a member who may never sit."""
    members = [seat.role for seat in plan.of_kind("member")]
    division = Division(tokens=scale.tokens, window=room(scale, window))
    if outgrows_a_prompt(scale, window):
        return _long(plan, scale, division, members)
    if not members or task_of(plan).shape == "produce":  # Notes for a draft are not the work that is judged.
        return division
    if is_decision(plan):
        owners = {aspect: next((one for one in ASPECTS[aspect] if one in members), members[0]) for aspect in ASPECTS}
        shared = (Part(owner, tokens=scale.tokens // len(ASPECTS), aspect=aspect) for aspect, owner in owners.items())
        return division._replace(parts=tuple(shared))
    if not scale.tokens:
        return division
    stretches = scale.divide(len(members) if scale.weight > SHORT else 1)
    return division._replace(parts=_owned(scale, stretches, sorted(members, key=OWNERS.index)))


def is_decision(plan: Plan) -> bool:
    return plan.request.domain == "daily" or task_of(plan).shape == "choose"


def _long(plan: Plan, scale: parts.Scale, division: Division, members: Sequence[str]) -> Division:
    from council.material import mentions

    fast = plan.request.mode == "fast"
    largest = min(LARGEST_FAST_PART if fast else LARGEST_PART, division.window // 8)
    stretches = scale.divide(max(len(members), math.ceil(scale.weight / largest)))
    around = mentions.contexts(plan.material.sources, stretches, code=plan.request.domain == "coding")
    owned = tuple(part._replace(context=one) for part, one in zip(_owned(scale, stretches, members), around))
    division = division._replace(parts=owned, long=True)
    if fast:
        return division
    volumes = _owned(scale, _volumes(scale, division.window, 1), members[:1])
    if reserves := [seat.role for seat in plan.widened().of_kind("member") if seat.role not in members]:
        volumes += _owned(scale, _volumes(scale, division.window, len(reserves)), reserves)
    return division._replace(volumes=volumes)


def _volumes(scale: parts.Scale, most_tokens: int, fewest: int) -> list[Stretch]:
    count = max(fewest, math.ceil(scale.tokens / most_tokens))
    while True:
        stretches = scale.divide(count, by_weight=False, reach=0.05)
        tokens, characters = max(map(scale.tokens_in, stretches)), max(map(scale.characters_in, stretches))
        if tokens <= most_tokens and characters <= WINDOW_SHARE * MAX_PROMPT:
            return stretches
        count += 1


def _owned(scale: parts.Scale, stretches: Sequence[Stretch], owners: Sequence[str]) -> tuple[Part, ...]:
    return tuple(Part(owners[n % len(owners)], one, scale.tokens_in(one)) for n, one in enumerate(stretches))


def planned_notes(plan: Plan) -> Iterator[str]:
    """For the estimate."""
    if plan.division.long:
        yield plan.say("parts.long", parts=len(plan.division.parts))
        yield from _reach(plan)


def notes(plan: Plan, events: Events) -> Iterator[str]:
    """For the verdict: who was called in, and each part whose owner was skipped or has failed."""
    if plan.router.forced_full and not plan.router.reasons:
        yield plan.say("parts.widened", risks=risk.named(plan.router.risk_flags, plan.language))
    for work in assigned(plan, "member"):
        if (status := events.status(work.id)) not in ("skipped", "failed"):
            continue
        who = roles.label(plan, work.seat.role)
        why = plan.say(f"parts.{status}", who=who)
        for number in work.parts:
            part = plan.division.parts[number - 1]
            if part.aspect:
                yield plan.say(f"parts.unread.{part.aspect}", why=why)
            else:
                values = {"number": number, "count": len(plan.division.parts), "where": _where(plan, part.stretch)}
                yield plan.say("parts.unread", why=why, **values)
        if work.volume:
            yield plan.say("parts.unread.whole", why=why, where=_where(plan, work.volume.stretch))
    if plan.division.long:
        yield from _reach(plan)


def is_read_whole(plan: Plan) -> bool:
    """Whether any one seat is given all of the material."""
    return not plan.division.long or not any(_reach(plan))


def _reach(plan: Plan) -> Iterator[str]:
    volumes = plan.division.volumes
    if not volumes:
        yield plan.say("parts.no-whole")
    elif (count := sum(one.owner == volumes[0].owner for one in volumes)) > 1:
        yield plan.say("parts.volumes", count=count)


def _where(plan: Plan, stretch: Stretch) -> str:
    first, last = plan.material.sources[stretch.first], plan.material.sources[stretch.last]
    end = len(last.text[: stretch.end].rstrip("\n"))
    if first is last:
        return f"{first.path}:{stretch.line}-{parts.line_at(last, end, stretch.start, stretch.line)}"
    return f"{first.path}:{stretch.line} - {last.path}:{parts.line_at(last, end)}"
