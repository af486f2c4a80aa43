"""The plan challenge: a critic attacks, the author answers and revises, and code says when to stop."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from council.base import resources
from council.base.errors import CouncilError
from council.base.jsondata import Json, decode
from council.base.messages import Message
from council.base.schema import FLAG, TEXT, array, closed, nullable, one_of
from council.editing import text as editing
from council.engine import prompting
from council.engine.protocol import Protocol
from council.model.answers import Raised
from council.model.events import Events
from council.model.plan import DONE, Job, Plan, Source, Step
from council.model.revised import Edit
from council.protocols.challenge import debate, seating
from council.protocols.challenge.debate import DRAFT, PRIORITIES, Challenge, Debate, Draft, Reply, Round
from council.protocols.challenge.verdicts import news, verdict

DRAFT_TOKENS = 1200


def step(plan: Plan, events: Events) -> Step:
    state = debate.replay(plan, events)
    latest = news(plan, state)
    if state.outcome or events.settled(state.waiting):  # With either side skipped there is no debate.
        return DONE._replace(news=latest)
    if state.waiting == DRAFT:
        return Step("jobs", (_draft_job(plan),))
    ask = _critic_job if state.waiting.startswith("critic") else _author_job
    return Step("jobs", (ask(plan, state),), news=latest)


def forecast(plan: Plan) -> list[Job]:
    """The worst case: every round is used."""
    drafted = not plan.material.sources
    text, draft = ("", DRAFT_TOKENS) if drafted else (plan.material.sources[0].text, 0)
    size = 2 * prompting.budget(plan).answer_tokens
    jobs = [_draft_job(plan)] if drafted else []
    for number in range(1, plan.request.max_rounds + 1):
        for ask, seat, heard in ((_critic_job, "critic", number - 1), (_author_job, "author", number)):
            job = ask(plan, Debate((text,), (Round(number, (), False),), debate.inherited(plan), f"{seat}-{number}"))
            jobs.append(job._replace(unseen_tokens=draft + size * heard))
    return jobs


def _brief(plan: Plan, state: Debate) -> str:
    """Further files are context. They come first, since they do not change from round to round."""
    return prompting.brief(plan, (*plan.material.sources[1:], Source("the plan", state.versions[-1])))


def _draft_job(plan: Plan) -> Job:
    seat = plan.seat("author")
    parts = (prompting.brief(plan), resources.prompt("challenge-draft"), prompting.role_brief(plan, seat))
    job = prompting.job(plan, seat, parts, closed({"plan": TEXT}), DRAFT_TOKENS, DRAFT, terse=False)
    return job._replace(for_caller=True, check=lambda answer: _applies("", [Edit("", decode(Draft, answer).plan)]))


def _critic_job(plan: Plan, state: Debate) -> Job:
    seat, limits = plan.seat("critic"), prompting.budget(plan)
    standing = {key: one for key, one in state.challenges.items() if one.stands}
    history = "\n".join(line for key, one in state.challenges.items() for line in _entry(key, one))
    rulings = {key: _ruling_schema(one) for key, one in standing.items()}
    fields = {"quote": TEXT, **prompting.LOCATORS, "claim": TEXT, "fix": TEXT, "repeats": nullable(TEXT)}
    findings = array(closed({**fields, "priority": one_of(*PRIORITIES)}))
    answer = closed({"rulings": closed(rulings), "findings": findings, "lgtm": FLAG})
    parts = (
        _brief(plan, state),
        prompting.fence("earlier challenges, and the author's answers", history, plan.seed) if history else "",
        resources.prompt(
            "challenge-critic",
            bar=prompting.bar(plan),
            low=limits.improvements,
            shell=prompting.shell_line(plan, seat),
        ),
        prompting.role_brief(plan, seat),
    )
    job = prompting.job(plan, seat, parts, answer, 2 * limits.answer_tokens, state.waiting)
    return job._replace(check=prompting.check_rulings)


def _ruling_schema(challenge: Challenge) -> Json:
    """What the author has accepted cannot be dismissed."""
    words = ("fixed", "open") if challenge.decision == "accept" else ("open", "dismissed", "fixed")
    return closed({"reason": TEXT, "ruling": one_of(*words)})


def _author_job(plan: Plan, state: Debate) -> Job:
    seat, asked = plan.seat("author"), state.rounds[-1].asked

    def check(answer: Json) -> None:
        reply = decode(Reply, answer)
        for key, response in reply.responses.items():
            if not response.reason.strip():
                raise CouncilError(
                    Message("responses.{key} has no reason.", key=key), "Say why you accept or reject it."
                )
            if response.decision == "accept" and not reply.edits:
                raise CouncilError(
                    Message("{key} is accepted, but there are no edits.", key=key), "Revise the plan, or reject it."
                )
        _applies(state.versions[-1], reply.edits)

    response = closed({"reason": TEXT, "decision": one_of("accept", "reject")})
    answer = {
        "responses": closed(dict.fromkeys(asked, response)),
        "edits": array(closed({"old": TEXT, "new": TEXT})),
    }
    parts = (
        _brief(plan, state),
        prompting.fence(
            "challenges", "\n".join(line for key in asked for line in _entry(key, state.challenges[key])), plan.seed
        ),
        resources.prompt("challenge-author"),
        prompting.role_brief(plan, seat),
    )
    size = 2 * prompting.budget(plan).answer_tokens
    job = prompting.job(plan, seat, parts, closed(answer), size, state.waiting, terse=False)
    return job._replace(for_caller=True, check=check)


def _applies(text: str, edits: Sequence[Edit]) -> None:
    if not editing.revised(editing.of(text), edits).shown.strip():
        raise CouncilError("The edits leave the plan empty.", "Keep the plan, and revise it.")


def _entry(key: str, challenge: Challenge) -> Iterator[str]:
    """Every claim that was made under that id, since one ruling will cover them all."""
    claims = {_claim(one.finding): None for one in reversed(challenge.wordings)}
    newest, *earlier = claims
    yield f"- {key} {challenge.priority} {newest}"
    yield from (f"  Raised before as {claim}" for claim in earlier)
    if response := challenge.response:
        yield prompting.one_line(f"> The author {response.decision}ed: {response.reason}")
    if ruling := challenge.ruling:
        yield prompting.one_line(f"> The critic ruled it {ruling.ruling}: {ruling.reason}")


def _claim(item: Raised) -> str:
    source = f" ({item.path})" if item.line and item.path else ""
    return prompting.one_line(f'"{item.quote}"{source}: {item.claim} Fix: {item.fix}')


PROTOCOL = Protocol(
    seating.cast,
    step,
    forecast,
    verdict,
    seating.prepare,
    follows=seating.follows,
    title="a plan challenge",
    takes=("type", "read_repo", "max_rounds"),
)
