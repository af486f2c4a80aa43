"""The prompts of a re-review's two seats."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from council.base import resources, tokens
from council.base.schema import closed
from council.engine import prompting
from council.material import quotes
from council.model.plan import Job, Material, Plan, Seat, Source
from council.model.verdict import Finding
from council.protocols.council import batches, inspecting, members
from council.protocols.rereview.record import Carried, Change

PASSAGE_RADIUS = 600


def verifier_job(plan: Plan, seat: Seat, carried: Carried, claims: Sequence[Finding]) -> Job:
    if plan.of_kind("chairman"):
        shown = batches.whole_if_it_fits(plan, claims)
    elif carried.needs_whole:
        shown = _with_marks(plan, carried, claims)
    else:
        places = [quotes.Place(True, one.path, None, (one.start, one.end)) for one in carried.changes]
        places += [quotes.Place(True, one.path, None, one.span) for one in claims]
        shown = prompting.brief(plan, quotes.passages(plan.material, places, PASSAGE_RADIUS))
    listed = _listed(
        plan, "earlier blockers", [" ".join((_entry(item), *inspecting.evidence(item))) for item in claims]
    )
    parts = (shown, *_no_longer_there(plan, carried), listed, prompting.role_brief(plan, seat))
    return prompting.open_or_fixed_job(plan, seat, parts, claims)


def reader_job(plan: Plan, seat: Seat, carried: Carried, claims: Sequence[Finding]) -> Job:
    changed = {one.path for one in carried.changes}
    method = members.method(plan, [one for one in plan.material.sources if one.path in changed])
    size = prompting.budget(plan).answer_tokens + members.findings_tokens(changed_tokens(plan, carried))
    ended = [f"{_entry(item)} [{item.status}: {_reason(item)}]" for item in carried.closed]
    parts = (
        _with_marks(plan, carried, ()),
        *_no_longer_there(plan, carried),
        _listed(plan, "already known", [_entry(item) for item in (*claims, *carried.improvements)]),
        _listed(plan, "claims closed earlier, and why", ended),
        resources.prompt("delta-reader", mark=mark(plan), method=method, grades=members.grades(plan)),
        prompting.role_brief(plan, seat),
    )
    answer = closed({"findings": prompting.finding_schema(True)})
    return prompting.job(plan, seat, parts, answer, size)


def changed_tokens(plan: Plan, carried: Carried) -> int:
    texts = {source.path: source.text for source in plan.material.sources}
    return tokens.count(" ".join(texts.get(one.path, "")[one.start : one.end] for one in carried.changes))


def _with_marks(plan: Plan, carried: Carried, claims: Sequence[Finding]) -> str:
    """The material with its changes marked: all of it, unless no model could hold that."""
    marked = Material(tuple(_marked(plan, carried.changes)))
    if not plan.division.long:
        return prompting.brief(plan, marked.sources)
    name = mark(plan)
    places = [
        quotes.Place(True, source.path, None, found.span())
        for source in marked.sources
        for found in re.finditer(rf"(?s)<{name} \d+>.*?</{name}>", source.text)
    ]
    claimed = [quotes.Place(True, one.path, None, one.span) for one in claims]
    shown = (*quotes.passages(marked, places, PASSAGE_RADIUS), *quotes.passages(plan.material, claimed, PASSAGE_RADIUS))
    return f"{prompting.brief(plan, shown)}\n{resources.prompt('delta-passages')}"


def mark(plan: Plan) -> str:
    """A name for the marks around changes that the material does not hold, so that it cannot mark itself."""
    name = "changed"
    while any(f"<{name}" in one.text or f"</{name}" in one.text for one in plan.material.sources):
        name += f"-{plan.seed % 100_000}"
    return name


def _marked(plan: Plan, changes: Sequence[Change]) -> Iterator[Source]:
    name = mark(plan)
    numbered: dict[str, list[tuple[int, Change]]] = {}
    for number, change in enumerate(changes, 1):
        numbered.setdefault(change.path, []).append((number, change))
    for source in plan.material.sources:
        pieces, place = [], 0
        for number, one in numbered.get(source.path, ()):
            pieces += [source.text[place : one.start], f"<{name} {number}>{source.text[one.start : one.end]}</{name}>"]
            place = one.end
        yield source._replace(text="".join(pieces) + source.text[place:])


def _no_longer_there(plan: Plan, carried: Carried) -> Iterator[str]:
    present = {source.path for source in plan.material.sources}
    old = [
        f"[{number}, {one.path}{'' if one.path in present else ', the whole file'}]\n{one.before.rstrip()}"
        for number, one in enumerate(carried.changes, 1)
        if one.before.strip()
    ]
    if old:
        yield prompting.fence("the old words of each change, now gone", "\n".join(old), plan.seed)
    if carried.masked_changed:
        yield resources.prompt("delta-masked")
    yield _listed(plan, "secret files that the change no longer commits", carried.withdrawn)
    if carried.unread:
        yield f"{resources.prompt('delta-unread')}\n{_listed(plan, 'not read', carried.unread)}"


def _entry(item: Finding) -> str:
    place = ":".join(str(part) for part in (item.path, item.line) if part)
    return f'{item.id} {place} "{item.quote}": {item.claim}'


def _reason(item: Finding) -> str:
    return item.note or (item.checks[-1].reason if item.checks else "")


def _listed(plan: Plan, title: str, lines: Sequence[str]) -> str:
    return prompting.fence(title, prompting.bullets(map(prompting.one_line, lines)), plan.seed) if lines else ""
