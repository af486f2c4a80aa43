"""What a review says: a comment for each new finding that has a line, and the rest in its body."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from council.base.jsondata import Json
from council.judging import ledger
from council.model.plan import Plan
from council.model.verdict import Finding, Verdict
from council.reports import ordering, verdicts
from council.reports.checkout import Checkout
from council.reports.github import markup
from council.reports.github.lines import Diff, Lines
from council.reports.pages import Block
from council.reports.wording import Wording

LONGEST_BODY = 60_000  # GitHub takes 65,536 characters in a review or a comment. The rest is for our closing words.
MOST_COMMENTS = 50  # More would bury the change, and a large review may time out.


def request(plan: Plan, verdict: Verdict, earlier: Sequence[Finding] = (), inline: bool = True) -> Json:
    """`earlier` has the findings of the review before this one, at their places in the present material.

    The event is never an approval, which is a person's to give, nor a request for changes, which would outlast the fix.
    """
    words, groups = Wording(plan, verdict), ordering.grouped(verdict)
    sources = (one for one in plan.material.sources if inline and one.kind == "diff" and not one.rendered)
    files = {source.path: Diff(source.text) for source in sources}
    checkout = Checkout(plan)
    comments: list[Json] = []
    elsewhere: dict[str, str] = {}  # The findings that are not in the body in full, and where they are.
    kinds = {"blocker": groups.holding, "correction": groups.corrections, "improvement": groups.advice}
    for kind, items in kinds.items():
        for item in items:
            if _was_said(item, earlier):
                elsewhere[item.id] = "earlier"
            elif len(comments) < MOST_COMMENTS and item.path in files and (lines := files[item.path].locate(item)):
                comments.append({"path": checkout.path(item.path), **_comment(words, kind, item, lines)})
                elsewhere[item.id] = "inline"
    closing = markup.render([Block("text", words.cost()), Block("text", words.say("limits"))])
    return {
        "body": f"{_fitted(words, _body(words, groups, elsewhere))}\n{closing}",
        "event": "COMMENT",
        "comments": comments,
    }


def _say(words: Wording, key: str, /, **values: object) -> str:
    return words.plan.say(f"github.{key}", **values)


def _was_said(item: Finding, earlier: Sequence[Finding]) -> bool:
    """A new council words the same fault anew. A blocker on a passage that had only lesser remarks is news."""
    return any(
        (one.claim, one.quote, one.path) == (old.claim, old.quote, old.path) or ledger.same_passage(one, old)
        for before in earlier
        if before.severity == "blocker" or not item.holds
        for old in ledger.claims(before)
        for one in ledger.claims(item)
    )


def _comment(words: Wording, kind: str, item: Finding, lines: Lines) -> Json:
    _, *details = verdicts.in_full(words, item, "posted")
    lead = Block("text", item.claim, f"{words.plan.say(f'html.{kind}')} {item.id}")
    offer = "" if lines.suggestion is None else markup.suggestion(lines.suggestion)
    if len(offer) > LONGEST_BODY // 2:
        offer = ""
    body = _fitted(words, ([block] for block in (lead, *details)), LONGEST_BODY - len(offer))
    start = {"start_line": lines.first, "start_side": lines.side} if lines.first < lines.last else {}
    return {**start, "line": lines.last, "side": lines.side, "body": body + offer}


def _body(words: Wording, groups: ordering.Groups, elsewhere: dict[str, str]) -> Iterator[Iterable[Block]]:
    """Its entries, the gravest first."""
    verdict = words.verdict
    yield [Block("heading", f"Codex Council: {words.decision()}")]
    yield from ([Block("item", line)] for line in (*words.missing(), *words.caveats()))
    said = (verdict.paused.partition("\n")[0], *words.opening())
    yield from ([Block("text", text)] for text in said if text.strip())
    if verdict.next_step.strip():
        yield [Block("text", verdict.next_step, words.say("next-step"))]

    def brief(item: Finding) -> list[Block]:
        return [Block("item", f"{item.claim} {_say(words, elsewhere[item.id])}", words.label(item))]

    def lesser(items: list[Finding]) -> list[list[Block]]:
        return [[verdicts.in_a_line(words, item)] for item in items if item.id not in elsewhere]

    # A new blocker on an old passage gets no comment, so the body always has each open blocker's own claim.
    blockers = [
        brief(one) if one.id in elsewhere else list(verdicts.in_full(words, one, "posted")) for one in groups.holding
    ]
    parts = {
        words.say("blockers", count=len(blockers)): blockers,
        words.say("dissent"): [[Block("item", line)] for line in verdict.dissent],
        words.say("verification"): [[Block("item", line)] for line in verdict.verification],
        _say(words, "corrections"): lesser(groups.corrections),
        words.say("closed"): [
            [Block("item", f"{one.claim} {words.closing_reason(one)}", words.label(one))] for one in groups.closed
        ],
        words.say("improvements"): lesser(groups.advice),
    }
    for title, entries in parts.items():
        if entries:
            yield [Block("heading", title), *entries[0]]
            yield from entries[1:]
    if count := sum(elsewhere.get(item.id) == "earlier" for item in (*groups.corrections, *groups.advice)):
        yield [Block("text", _say(words, "unrepeated", count=count))]


def _fitted(words: Wording, entries: Iterable[Iterable[Block]], room: int = LONGEST_BODY) -> str:
    """As many whole entries as fit, and a word on the rest."""
    kept: list[Block] = []
    waiting = [list(entry) for entry in entries]
    for number, entry in enumerate(waiting):
        room -= len(markup.render(entry).encode("utf-16-le", "replace")) // 2 + 1
        if room < 0:
            return markup.render([*kept, Block("text", _say(words, "cut", count=len(waiting) - number))])
        kept += entry
    return markup.render(kept)
