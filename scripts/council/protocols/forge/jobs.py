"""The prompt and the answer's schema for each of Forge's jobs: proposing, synthesising and scoring."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from council.base import resources
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.messages import Message
from council.base.schema import SCORE, TEXT, array, closed, one_of
from council.engine.prompting import bar, brief, budget, fence, finding_schema, job, one_line, role_brief
from council.judging import anonymiser
from council.model.plan import Job, Plan, Seat
from council.model.verdict import Finding
from council.protocols.forge import rounds
from council.protocols.forge.convergence import DIMENSIONS
from council.protocols.forge.records import Idea
from council.protocols.forge.rounds import PROPOSAL, SYNTHESISER, Round

# The lengths asked for, in multiples of the budget's words for one field.
IDEA_LENGTH = 3
PROPOSAL_LENGTH = 10
# A proposal is sent back only past this many characters for each word asked for: about four times too long.
CHARACTERS_PER_WORD = 25


def idea_job(plan: Plan, seat: Seat) -> Job:
    answer = {
        "proposal": TEXT,
        "rationale": TEXT,
        **dict.fromkeys(("constraints", "risks", "verification"), array(TEXT)),
    }
    instructions = resources.prompt(
        "forge-creator",
        shape=_shape(plan),
        words=IDEA_LENGTH * budget(plan).words,
        field_words=budget(plan).words,
        shell=resources.prompt("forge-shell", root=plan.request.root) if seat.tools else "",
    )
    parts = (brief(plan), instructions, role_brief(plan, seat))
    idea = job(plan, seat, parts, closed(answer), _idea_tokens(plan), terse=False)
    return idea._replace(check=partial(_check_text, plan, "proposal"))


def synthesis_job(plan: Plan, ideas: list[Idea]) -> Job:
    """The first proposal. The ideas come unsigned, and which is first varies from session to session."""
    clean, first = anonymiser.of(plan, "creator").clean, plan.seed % len(ideas) if ideas else 0
    entries = [_idea(number, idea, clean) for number, idea in enumerate(ideas[first:] + ideas[:first], 1)]
    shown = fence("ideas", "\n".join(entries), plan.seed) if entries else ""
    return _writing_job(plan, 1, shown, resources.prompt("forge-synthesis"))


def revision_job(plan: Plan, last: Round) -> Job:
    clean = anonymiser.of(plan, "creator").clean
    entries = [_entry(item, clean) for item in last.findings if item.status == "open"]
    entries += [f"- dissent: {one_line(text)}" for text in last.synthesis.dissent]
    for answer in last.scorings.values():
        scores = ", ".join(f"{dimension} {score:g}" for dimension, score in answer.scores.items())
        entries.append(f"- {scores}: {one_line(clean(answer.reason))}")
        entries += [f"- dissent: {one_line(clean(text))}" for text in answer.objections]
    objections = fence("objections", "\n".join(entries), plan.seed)
    shown = f"{fence(PROPOSAL, last.proposal, plan.seed)}\n{objections}"
    return _writing_job(plan, last.number + 1, shown, resources.prompt("forge-revision"))


def _writing_job(plan: Plan, number: int, shown: str, task: str) -> Job:
    seat = plan.seat(SYNTHESISER)
    answer = {
        "deliverable": TEXT,
        "summary": TEXT,
        "set_aside": array(TEXT),
        "verification": array(TEXT),
        "next_step": TEXT,
    }
    bounds = resources.prompt("forge-bounds", shape=_shape(plan), words=PROPOSAL_LENGTH * budget(plan).words)
    parts = (brief(plan), shown, f"{task}\n{bounds}", role_brief(plan, seat))
    size = proposal_tokens(plan) + budget(plan).answer_tokens * 2 // 3
    written = job(plan, seat, parts, closed(answer), size, rounds.synthesis_id(number))
    return written._replace(check=partial(_check_text, plan, "deliverable"))


def score_job(plan: Plan, seat: Seat, number: int, proposal: str, earlier: Sequence[Finding] = ()) -> Job:
    """A creator sees the proposal and its own open blockers, and nobody's scores."""
    seat = seat._replace(tools=())
    ruling = closed({"reason": TEXT, "ruling": one_of("fixed", "open")})
    answer = {
        **({"earlier": closed({item.id: ruling for item in earlier})} if earlier else {}),
        "findings": finding_schema(),
        "dissent": array(TEXT),
        "reason": TEXT,
        **dict.fromkeys(DIMENSIONS, SCORE),
    }
    parts = [
        brief(plan),
        fence(PROPOSAL, proposal, plan.seed),
        resources.prompt("forge-score", bar=bar(plan), improvements=budget(plan).improvements // 2),
        role_brief(plan, seat),
    ]
    if earlier:
        parts += [fence("your blockers", "\n".join(_entry(item, str) for item in earlier), plan.seed)]
        parts += [resources.prompt("forge-earlier")]
    size = budget(plan).answer_tokens * 2 // 3
    return job(plan, seat, parts, closed(answer), size, rounds.score_id(seat.role, number))


def expected(plan: Plan, number: int) -> list[Job]:
    """That round's jobs, before any answer is known."""
    creators, size = plan.of_kind("creator"), proposal_tokens(plan)
    scoring = [score_job(plan, seat, number, "")._replace(unseen_tokens=size) for seat in creators]
    if number == 1:
        synthesis = synthesis_job(plan, [])._replace(unseen_tokens=len(creators) * _idea_tokens(plan))
        return [*(idea_job(plan, seat) for seat in creators), synthesis, *scoring]
    revision = _writing_job(plan, number, "", resources.prompt("forge-revision"))
    return [revision._replace(unseen_tokens=size + sum(one.answer_tokens for one in scoring)), *scoring]


def proposal_tokens(plan: Plan) -> int:
    return budget(plan).words * PROPOSAL_LENGTH * 3 // 2


def _idea_tokens(plan: Plan) -> int:
    return budget(plan).answer_tokens * 4 // 3


def _shape(plan: Plan) -> str:
    return resources.prompt(f"forge-{plan.request.domain}")


def _check_text(plan: Plan, key: str, answer: Json) -> None:
    length, most = len(answer[key].strip()), CHARACTERS_PER_WORD * PROPOSAL_LENGTH * budget(plan).words
    if not length:
        raise CouncilError(Message("{key} is empty.", key=key), "Write the proposal there.")
    if length > most:
        raise CouncilError(
            Message("{key} has {length:,} characters, and the limit is {most:,}.", key=key, length=length, most=most),
            "Narrow the proposal.",
        )


def _idea(number: int, idea: Idea, clean: Callable[[str], str]) -> str:
    details = {"why": (idea.rationale,), "needs": idea.constraints, "risks": idea.risks, "verify": idea.verification}
    lines = [f"- {label}: {one_line('; '.join(map(clean, texts)))}" for label, texts in details.items() if any(texts)]
    return "\n".join([f"Idea {number}: {one_line(clean(idea.proposal))}", *lines])


def _entry(item: Finding, clean: Callable[[str], str]) -> str:
    label = f"{item.id} BLOCKER" if item.holds else "improvement"
    quote = f' "{item.quote}"' if item.quote else ""
    doubt = " [QUOTE NOT FOUND]" if item.grounded is False else ""
    fix = f" Fix: {clean(item.fix)}" if item.fix else ""
    return one_line(f"- {label}{quote}{doubt}: {clean(item.claim)}{fix}")
