"""What a Forge came to, as a Verdict."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from council.base import jsondata
from council.base.jsondata import Json
from council.judging import ledger, rules
from council.model import roles
from council.model.events import Consented, Decided, Events
from council.model.plan import Plan
from council.model.verdict import Section, Verdict
from council.protocols.forge import convergence
from council.protocols.forge import rounds as forge_rounds
from council.protocols.forge.records import Details, Price
from council.protocols.forge.rounds import Round


def verdict(plan: Plan, events: Events, finished: bool) -> Verdict:
    rounds = forge_rounds.read(plan, events)
    if not rounds:
        ideas = forge_rounds.ideas(plan, events).items()
        lines = (plan.say("forge.dissent", who=roles.label(plan, role), why=idea.proposal) for role, idea in ideas)
        return Verdict(
            findings=ledger.ordered(ledger.merge_by_severity(forge_rounds.unscored(plan, events))),
            notes=(plan.say("forge.no-proposal"),) if finished else (),
            sections=(Section(plan.say("forge.ideas"), items=tuple(lines)),),
            outcome="nonconverged" if finished else None,
            rounds=0,
        )
    last = rounds[-1]
    return Verdict(
        summary=last.synthesis.summary,
        findings=ledger.ordered(ledger.merge_by_severity(last.findings)),
        dissent=last.dissent,
        verification=last.synthesis.verification,
        next_step=last.synthesis.next_step,
        deliverable=last.proposal,
        notes=(_note(plan, last),) if finished else (),
        sections=tuple(_sections(plan, rounds)),
        outcome=last.result.status if finished else None,
        rounds=last.number,
        extra={"convergence": _measured(last)},
        files={path: text for one in rounds for path, text in _files(one)},
    )


def concluded(plan: Plan, events: Events, found: Verdict) -> Verdict:
    """Forge approves nothing itself, so it has a state only where its caller has put a decision on record."""
    found = rules.conclude(plan, events, found, reviewed=False)
    return found._replace(final_state=found.final_state if events.of(Decided) else None, confidence=None)


def news(plan: Plan, one: Round) -> str:
    result = one.result
    if result.converged:
        return plan.say("forge.news.converged", round=one.number)
    key = "forge.news.discord" if result.strong_discord else "forge.news.nonconverged"
    return plan.say(key, round=one.number, why=_unmet(plan, one))


def with_offer(plan: Plan, events: Events, found: Verdict, pause: str) -> Verdict:
    """Adds what the user's `--continue` would start, and its cost."""
    costs = plan.details_as(Details).costs
    what, cost = ("scoring", costs.scoring) if pause == "scoring" else ("round", costs.round)
    offer = {"gate": pause, **cost._asdict()}
    sentences = [plan.say(f"forge.offer.{what}", cost=price(plan, cost))]
    consent, needed = events.last(Consented), events.spent + cost.tokens
    if needed > (consent.cap if consent else plan.estimate.cap):
        offer["max_tokens"] = cap = needed + cost.tokens  # The same margin that the first cap had.
        sentences.append(plan.say("forge.offer.cap", cap=cap))
    note = plan.say("report.space").join(sentences)
    return found._replace(notes=(*found.notes, note), offer=offer)


def price(plan: Plan, cost: Price) -> str:
    return plan.say("forge.tokens" if cost.credits is None else "forge.credits", **cost._asdict())


def _unmet(plan: Plan, one: Round) -> str:
    result = one.result
    values = {
        "voters": len(one.ballots),
        "quorum": convergence.QUORUM,
        "alignment": result.min_alignment,
        "aligned": convergence.ALIGNED,
        "stdev": result.score_stdev,
        "close": convergence.CLOSE_TOTALS,
        "mean": result.mean_score,
        "floor": convergence.QUALITY_FLOOR,
        "weak": plan.say("report.comma").join(_dimension(plan, key) for key in result.weak_dimensions),
        "low": convergence.DIMENSION_FLOOR,
    }
    reasons = (plan.say(f"forge.unmet.{key}", **values) for key in result.unmet)
    return plan.say("report.semicolon").join(reasons)


def _dimension(plan: Plan, key: str) -> str:
    return plan.say(f"forge.dimension.{key}")


def _note(plan: Plan, last: Round) -> str:
    if not last.proposal:
        return plan.say("forge.no-proposal")
    return plan.say("forge.unreviewed", voters=len(last.ballots)) if last.result.converged else news(plan, last)


def _sections(plan: Plan, rounds: Sequence[Round]) -> Iterator[Section]:
    last = rounds[-1]
    yield Section(plan.say("forge.set-aside"), items=last.synthesis.set_aside)
    yield Section(plan.say("forge.declared"), last.synthesis.declared)
    lines = [news(plan, one) for one in rounds[:-1]]
    for role, ballot in last.ballots.items():
        scores = (f"{_dimension(plan, key)} {ballot.scores[key]:g}" for key in convergence.QUALITY.weights)
        line = plan.say(
            "forge.ballot" if role in last.scorings else "forge.old-ballot",
            who=roles.label(plan, role),
            alignment=ballot.scores["alignment"],
            total=convergence.QUALITY.total(ballot.scores),
            scores=plan.say("report.comma").join(scores),
        )
        lines.append(line)
    yield Section(plan.say("forge.scores"), items=tuple(lines))


def _measured(last: Round) -> Json:
    """Without `second_round`, which does not know of the rounds already taken: `offer` says what can follow."""
    return {key: value for key, value in last.result.as_json().items() if key != "second_round"}


def _files(one: Round) -> Iterator[tuple[str, str]]:
    yield one.path, f"{one.proposal}\n"
    if one.ballots:
        yield f"forge-scores-{one.number}.json", jsondata.dumps(convergence.document(one.ballots, one.dissent)) + "\n"
