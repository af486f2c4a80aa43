"""The second stage's jobs: reviewers rule on blockers and corrections and score the opinions; runners seek evidence."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import get_args

from council.base import resources
from council.base.schema import SCORE, TEXT, array, closed, one_of
from council.engine import prompting
from council.engine.prompting import budget, fence, line, one_line, role_brief
from council.judging import duplicates, ledger, scores
from council.model import roles
from council.model.events import Answered, Events
from council.model.plan import Job, Plan, Seat
from council.model.terms import CorrectionRuling, Coverage
from council.model.verdict import Finding
from council.protocols.council import batches, entries, inspecting, jobs, members
from council.protocols.council.dockets import Candidate, Docket, batch_job

CORRECTION_RULING = one_of(*get_args(CorrectionRuling))


def waiting(plan: Plan, events: Events, docket: Docket) -> list[Job]:
    """A reviewer has a job for each batch, unless a person speaks for it in a form."""
    claims = [item for one in docket.alleged for item in one.findings if item.severity == "blocker" or item.correction]
    groups = batches.split(plan, [item for item in claims if item.id not in docket.folded])
    by_hand = {event.job for event in events.of(Answered) if event.observed.via == "form"}
    asked = [
        (seat, number)
        for seat in plan.of_kind("reviewer")
        for number in range(len(groups))
        if not events.settled(batch_job(seat.role, number)) and seat.role not in by_hand
    ]
    openings = batches.briefs(plan, groups) if asked else []
    reviews = [_review_job(plan, seat, number, openings[number], groups[number], docket) for seat, number in asked]
    runners = [seat for seat in plan.of_kind("evidence") if not events.settled(seat.role)]
    blockers = [item for group in groups for item in group if item.severity == "blocker"][: batches.MOST_RULINGS]
    return [*reviews, *(_evidence_job(plan, seat, blockers) for seat in runners)]


def _review_job(plan: Plan, seat: Seat, number: int, opening: str, batch: Sequence[Finding], docket: Docket) -> Job:
    """Only the first batch is scored."""
    reviewers, here = plan.of_kind("reviewer"), {item.id for item in batch}
    first = reviewers.index(seat) * len(docket.alleged) // len(reviewers)
    candidates = docket.alleged[first:] + docket.alleged[:first]
    shown = [item for one in docket.alleged for item in one.findings if docket.folded.get(item.id, item.id) in here]
    blockers = [item.id for item in shown if item.severity == "blocker"]
    slips = [item.id for item in shown if item.correction]
    twins = duplicates.under(shown, docket.folded)
    repeats = [name for name in blockers if name not in here]
    grades = closed(dict.fromkeys(scores.rubric(plan.request.domain).weights, SCORE))
    checks, votes = jobs.rulings(blockers, ledger.REVIEWERS_RULINGS), dict.fromkeys(slips, CORRECTION_RULING)
    answer = {
        "checks": closed({name: checks[name] for name in blockers if name in here}),
        **({"apart": array(TEXT)} if repeats else {}),
        **({"corrections": closed({name: votes[name] for name in slips if name in here})} if slips else {}),
        "findings": jobs.findings(plan),
        "scores": closed({one.label: grades for one in candidates if not number}),
    }
    opinions = "\n".join(entries.opinion(one, _listed(one, here, docket, twins, not number)) for one in candidates)
    further = [line("apart")] if repeats else []
    if blockers and members.judges_code(plan):
        further.append(resources.prompt("reviewer-code"))
    if slips:
        further.append(resources.prompt("reviewer-corrections", bar=prompting.bar(plan)))
    further += inspecting.instructions(plan, seat)
    parts = (
        opening,
        fence("opinions", opinions, plan.seed),
        jobs.instructions("reviewer", plan, seat, further="".join(f"{text}\n" for text in further)),
        role_brief(plan, seat if roles.every()[seat.role].takes_alter else seat._replace(alter=""), named=False),
    )
    size = max(budget(plan).answer_tokens, 40 * (len(blockers) - len(repeats)) + 8 * len(slips))
    asked = jobs.lean(plan, seat, answer)
    if inspecting.writes_scripts(plan, seat):
        asked, size = inspecting.with_scripts(asked), size + inspecting.SCRIPT_TOKENS * (len(blockers) - len(repeats))
    job = prompting.job(plan, seat, parts, asked, size + 30 * len(candidates), batch_job(seat.role, number))
    wider = {"checks": closed(checks, optional=repeats), "corrections": closed(votes, optional=docket.folded)}
    accepted = closed({**answer, **wider, "apart": array(TEXT)}, ["apart"] if slips else ["apart", "corrections"])
    if seat.inspects:
        accepted = inspecting.with_scripts(accepted, optional=True)
    every = [item.id for one in docket.alleged for item in one.findings if item.severity == "blocker"]
    return job._replace(accepted=accepted, check=jobs.same_as_check("checks", every))


def _listed(
    candidate: Candidate, here: set[str], docket: Docket, twins: dict[str, list[Finding]], scored: bool
) -> Iterator[str]:
    """A repeat stands under its original in its own words, so that no ruling reaches a claim that was not read."""
    for item in candidate.findings:
        if item.id in here:
            yield entries.entry(item)
            for twin in twins.get(item.id, ()):
                if twin.severity == "blocker":
                    yield f"  also {twin.id}: {one_line(twin.claim)}"
    if not scored:
        return
    yield from (entries.entry(item._replace(fix="")) for item in entries.advice(candidate.findings))
    claims = [docket.folded.get(item.id, item.id) for item in candidate.findings if item.holds or item.correction]
    if shared := [name for name in claims if name in here and not name.startswith(candidate.label)]:
        yield f"- also raised {' '.join(shared)}"
    if elsewhere := sum(name not in here for name in claims):
        yield f"- and {elsewhere} on other passages"


def _evidence_job(plan: Plan, seat: Seat, blockers: Sequence[Finding]) -> Job:
    seen = {"quote": TEXT, "saw": TEXT, "source": TEXT, "result": one_of("confirmed", "refuted", "unverified")}
    answer = {
        "observations": array(closed(seen)),
        "findings": jobs.findings(plan),
        "coverage": one_of(*get_args(Coverage)),
    }
    parts = (
        batches.whole_if_it_fits(plan, blockers),
        fence("alleged blockers", "\n".join(map(entries.entry, blockers)), plan.seed) if blockers else "",
        jobs.instructions("evidence", plan, seat),
        role_brief(plan, seat, named=False),
        line("url", url=plan.request.url) if plan.request.url and seat.role == "bob" else "",
    )
    return prompting.job(plan, seat, parts, closed(answer), 2 * budget(plan).answer_tokens)
