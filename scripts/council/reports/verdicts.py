"""A verdict as a page and as JSON. What the reader must act on comes first, and the ranking last."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from council.base import jsondata, resources
from council.base.jsondata import Json
from council.judging.ledger import by_passage
from council.model.plan import Plan
from council.model.verdict import Finding, Verdict
from council.reports import changes, estimates, handover, ordering, places, proofs
from council.reports.pages import Block
from council.reports.wording import Wording, altered_seats

LEADING_PASSAGES = 4


def as_json(plan: Plan, verdict: Verdict) -> Json:
    words = Wording(plan, verdict)
    result: Json = jsondata.encode(verdict._replace(files={}))
    _add_places(words, verdict.findings, result["findings"])
    del result["files"], result["product"], result["revised"], result["pooled"]
    extra = _present(result, "overturn", "envelope") | result.pop("extra") | _present(result, "offer", "deep_arguments")
    context = {"protocol": plan.protocol, "language": plan.language, "omissions": plan.material.omissions}
    context |= {"altered_seats": altered_seats(plan), "caveats": words.caveats()}
    front = {key: result[key] for key in ("session", "status")}
    return {**front, **result, **jsondata.encode(context), "estimate": estimates.totals(plan.estimate), **extra}


def _add_places(words: Wording, findings: Iterable[Finding], encoded: Iterable[Json]) -> None:
    for item, entry in zip(findings, encoded):
        if place := places.of(words.plan, item, item.path or "", item.line):
            entry["place"] = {**place._asdict(), "text": words.place(item)}
        _add_places(words, item.duplicates, entry["duplicates"])


def _present(result: Json, *keys: str) -> Json:
    """Takes these keys out of the result, and returns those that have a value."""
    return {key: value for key in keys if (value := result.pop(key)) is not None}


def page(plan: Plan, verdict: Verdict, folds: bool = True) -> Iterator[Block]:
    """A terminal has no `folds`, so it is given only the leading advice, and told where the rest is."""
    words = Wording(plan, verdict)
    groups = ordering.grouped(verdict)
    holding = groups.holding
    yield Block("title", words.decision())
    yield from (Block("item", line) for line in (*words.missing(), *words.caveats()))
    paused, _, command = verdict.paused.partition("\n")
    yield from (*_paragraphs(paused), *_code(command))
    for text in words.opening():
        yield from _paragraphs(text)
    for key, text in (("choice", verdict.choice), ("next-step", verdict.next_step)):
        if text.strip():
            yield Block("text", text, words.say(key))
    scripts = proofs.manner((*holding, *groups.closed), folds)
    blockers = (block for one in holding for block in in_full(words, one, scripts))
    yield from _under(words.say("blockers", count=len(holding)), blockers)
    if scripts == "left out":
        yield Block("text", plan.say("proof.elsewhere"))
        yield Block("code", resources.command("report", "--session", words.session_argument))
    slips = (in_a_line(words, one) for one in groups.corrections)
    yield from _under(words.say("corrections", count=len(groups.corrections)), slips)
    if apply := changes.command(plan, verdict):
        yield from (Block("text", plan.say("apply.offer")), Block("code", apply))
    if verdict.deliverable.strip():
        yield from (Block("heading", words.say("deliverable")), Block("code", verdict.deliverable))
    for section in verdict.sections:
        items = (Block("item", item) for item in section.items)
        yield from _under(section.title, (*_paragraphs(section.text), *items, *_code(section.code)))
    closed = [block for one in groups.closed for block in in_full(words, one, scripts)]
    # Where seats list all that they see, the lesser findings would bury the rest.
    crowded = verdict.pooled or bool(groups.corrections)
    if not crowded:
        yield from (*_under(words.say("closed"), closed), *_improvements(words, groups.advice))
    yield from _under(words.say("dissent"), (Block("item", line) for line in verdict.dissent))
    yield from _under(words.say("verification"), (Block("item", line) for line in verdict.verification))
    if crowded:
        yield from _under(words.say("closed"), _folded(words, len(groups.closed), closed))
        yield from _lesser(words, groups, folds)
    yield from _under(words.say("about"), _about(words))
    yield Block("text", words.say("limits"))
    yield from handover.blocks(plan, verdict)


def _paragraphs(text: str) -> list[Block]:
    return [Block("text", paragraph) for paragraph in text.split("\n") if paragraph.strip()]


def _code(text: str) -> list[Block]:
    return [Block("code", text)] if text else []


def _under(heading: str, blocks: Iterable[Block]) -> list[Block]:
    content = list(blocks)
    return [Block("heading", heading), *content] if content else []


def _folded(words: Wording, count: int, blocks: Iterable[Block]) -> list[Block]:
    return [Block("fold", words.say("show", count=count)), *blocks, Block("end", "")] if count else []


def _lesser(words: Wording, groups: ordering.Groups, folds: bool) -> Iterator[Block]:
    """The advice, and the corrections that reviewers struck."""
    advice = groups.advice if folds else [passage[0] for passage in by_passage(groups.advice)[:LEADING_PASSAGES]]
    yield from _under(words.say("improvements"), _folded(words, len(advice), (in_a_line(words, one) for one in advice)))
    if folds:
        struck = (in_a_line(words, one) for one in groups.struck)
        yield from _under(words.say("struck"), _folded(words, len(groups.struck), struck))
    elif left := len(groups.advice) - len(advice) + len(groups.struck):
        yield Block("text", words.say("rest", count=left))


def in_a_line(words: Wording, item: Finding) -> Block:
    """A finding on one line: its change or else its quote, then why."""
    change = changes.line(item)
    said = [item.claim if change else _brief(words, item), item.note]
    said += (f"{words.say('also')} {twin.claim}" for twin in words.also(item))
    quote = item.quote if item.grounded is not False else ""
    return Block("item", " ".join(filter(None, said)), words.label(item), change or quote)


def in_full(words: Wording, item: Finding, scripts: proofs.Scripts = "shown") -> Iterator[Block]:
    yield Block("item", item.claim, words.label(item))
    yield from _details(words, item)
    for twin in words.also(item):
        yield Block("detail", words.claim(twin), words.say("also"))
        yield from _details(words, twin)
    if item.severity == "blocker" or len(item.authors) > 1:
        yield Block("detail", words.history(item))
    yield from proofs.blocks(words, item, scripts)


def _details(words: Wording, item: Finding) -> Iterator[Block]:
    if item.quote:
        yield Block("quote", item.quote, words.say("ungrounded" if item.grounded is False else "quote"))
    if item.status in ("open", "accepted-risk"):
        if item.fix:
            yield Block("detail", item.fix, words.say("fix"))
        if item.replacement is not None and not (item.replacement and item.replacement in item.fix):
            yield Block("quote", changes.line(item), words.say("change"))
    if reason := words.closing_reason(item):
        yield Block("detail", reason, words.say("why"))


def _improvements(words: Wording, improvements: list[Finding]) -> Iterator[Block]:
    """The passages that matter most in full, and a line for each of the rest."""
    passages = by_passage(improvements)
    if passages:
        yield Block("heading", words.say("improvements"))
    for lead, *others in passages[:LEADING_PASSAGES]:
        yield from in_full(words, lead)
        yield from (Block("detail", _brief(words, item), words.say("also")) for item in others)
    rest = (item for passage in passages[LEADING_PASSAGES:] for item in passage)
    yield from _under(words.say("more"), (Block("item", _brief(words, item), words.where(item)) for item in rest))


def _brief(words: Wording, item: Finding) -> str:
    doubt = f"{words.say('ungrounded')} “{item.quote}”" if item.grounded is False else ""
    return " ".join(filter(None, (item.claim, f"{words.say('fix')} {item.fix}" if item.fix else "", doubt)))


def _about(words: Wording) -> Iterator[Block]:
    verdict = words.verdict
    ranking = words.ranking(verdict.ranking) if verdict.ranking else []
    yield from (Block("item", line) for line in (*words.about(), *ranking))
    if verdict.status != "completed":
        yield Block("text", words.say("resume"))
        flags = ["--continue"] if verdict.offer else []
        if cap := verdict.next_cap or (verdict.offer or {}).get("max_tokens"):
            flags += ["--max-tokens", str(cap)]
        yield Block("code", resources.command("run", "--session", words.session_argument, *flags))
    elif verdict.deep_arguments:
        yield Block("text", words.say("deeper"))
        yield Block("code", resources.command(*verdict.deep_arguments))
