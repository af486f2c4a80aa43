"""The report's two tables: the opinions with their scores, and what each seat cost."""

from __future__ import annotations

from collections.abc import Iterable

from council.base.jsondata import Json
from council.model.verdict import Opinion
from council.reports.html.notes import prose, say
from council.reports.html.shell import escape
from council.reports.wording import Wording

STANCE_TONES = {"approve": "good", "revise": "warn", "reject": "bad"}


def opinions(words: Wording) -> str:
    """A heat map of the reviewers' totals, best first, with what each member concluded."""
    by_seat = {one.seat: one for one in words.verdict.opinions}
    ranking = words.verdict.ranking or {"ranking": [], "totals": {}, "authors": {}}
    reviewers = list(ranking["totals"])
    rows = []
    for row in ranking["ranking"]:
        label = row["candidate_id"]
        author = ranking["authors"].get(label, "")
        scores = [ranking["totals"][reviewer].get(label) for reviewer in reviewers]
        cells = "".join(map(_heat, [*scores, row["raw_mean"] if row["review_count"] else None]))
        rows.append(_opinion(words, label, author, by_seat.pop(author, None), cells, row["blocking_issues"]))
    unscored = _heat(None) * (len(reviewers) + 1) if reviewers else ""
    rows += [_opinion(words, one.label, one.seat, one, unscored, []) for one in by_seat.values()]
    if not rows:
        return ""
    names = [*(escape(words.name(reviewer)) for reviewer in reviewers), say(words, "mean")] if reviewers else []
    head = f'<th scope="col">{say(words, "opinion")}</th>' + "".join(
        f'<th scope="col" class="heat">{name}</th>' for name in names
    )
    return f'<div class="card scores">{_table(head, rows)}{_caveats(words, ranking) if reviewers else ""}</div>'


def _opinion(words: Wording, label: str, seat: str, opinion: Opinion | None, cells: str, issues: list[str]) -> str:
    stance = ""
    if opinion and opinion.stance:
        stance = f'<span class="badge {STANCE_TONES[opinion.stance]}">{say(words, f"stance.{opinion.stance}")}</span>'
    said = "".join(f"<p>{prose(text)}</p>" for text in (opinion.recommendation if opinion else "", *issues) if text)
    name = f'<span class="muted">{escape(label)}</span> {escape(words.name(seat))}'
    return f'<th scope="row" class="opinion">{name} {stance}{said}</th>{cells}'


def _heat(score: float | None) -> str:
    if score is None:
        return '<td class="heat">–</td>'
    # Few scores fall under 4, so the colours are spent on the rest of the scale.
    return f'<td class="heat" style="--heat:{min(1.0, max(0.0, (score - 4) / 6)):.2f}">{score:.1f}</td>'


def _caveats(words: Wording, ranking: Json) -> str:
    scale = say(words, "scores", confidence=words.say(f"confidence.{ranking['confidence']}"))
    return "".join(f'<p class="muted">{line}</p>' for line in (scale, *map(escape, words.warnings(ranking))))


def cost(words: Wording) -> str:
    estimated = {one.seat: one.input_tokens + one.output_tokens for one in words.plan.estimate.costs}
    seats = [(seat, estimated.get(seat.seat), seat.usage.total if seat.usage else None) for seat in words.verdict.seats]
    longest = max((tokens or 0 for _, *pair in seats for tokens in pair), default=0)
    rows = []
    for seat, expected, used in seats:
        bars = "".join(
            f'<span class="bar {tone}"><span style="width:{tokens / longest:.0%}"></span></span>'
            for tone, tokens in (("expected", expected), ("used", used))
            if tokens
        )
        name = f'<th scope="row">{escape(words.name(seat.seat))} <span class="muted">{escape(seat.model)}</span></th>'
        rows.append(f'{name}{_tokens(expected)}{_tokens(used)}<td class="bars" aria-hidden="true">{bars}</td>')
    head = (
        f'<th scope="col">{say(words, "seat")}</th>'
        f'<th scope="col" class="number key expected">{say(words, "estimated")}</th>'
        f'<th scope="col" class="number key used">{say(words, "measured")}</th><td class="bars"></td>'
    )
    return _table(head, rows) if rows else ""


def _tokens(count: int | None) -> str:
    return f'<td class="number">{count:,}</td>' if count else '<td class="number">–</td>'


def _table(head: str, rows: Iterable[str]) -> str:
    body = "".join(f"<tr>{row}</tr>\n" for row in rows)
    return f'<div class="scroll"><table><thead><tr>{head}</tr></thead>\n<tbody>{body}</tbody></table></div>'
