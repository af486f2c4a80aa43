"""The prompt and the answer's schema for each seat of a council."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import get_args

from council.base import resources
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.schema import FLAG, SCORE, TEXT, array, closed, nullable, one_of
from council.engine import prompting
from council.engine.prompting import brief, budget, bullets, fence, line, one_line, role_brief
from council.judging import ledger, scores
from council.material import quotes
from council.model import answers, roles
from council.model.plan import Job, Plan, Seat
from council.model.terms import Coverage
from council.model.verdict import FINAL_STATES, Finding
from council.protocols.council import members
from council.protocols.council.assignments import Assignment, task_of
from council.protocols.council.dockets import Candidate, Docket
from council.protocols.council.rulings import locked, locked_repeats

CONFIDENCE = one_of("high", "medium", "low")
# A thread rereads its prompt with each later request, so past this size it gets only the quoted passages.
LONG_MATERIAL = 4000
PASSAGE_RADIUS = 300


def second_job(plan: Plan, work: Assignment, docket: Docket) -> Job:
    return _review_job(plan, work, docket) if work.seat.kind == "reviewer" else _evidence_job(plan, work, docket)


def _review_job(plan: Plan, work: Assignment, docket: Docket) -> Job:
    seat, reviewers = work.seat, plan.of_kind("reviewer")
    first = reviewers.index(seat) * len(docket.candidates) // len(reviewers)
    candidates = docket.candidates[first:] + docket.candidates[:first]
    ids = [item.id for candidate in docket.candidates for item in candidate.findings if item.severity == "blocker"]
    grades = closed(dict.fromkeys(scores.rubric(plan.request.domain).weights, SCORE))
    answer = {
        "checks": closed(_rulings(ids, ledger.REVIEWERS_RULINGS)),
        "findings": _findings(plan),
        "scores": closed({candidate.label: grades for candidate in candidates}),
    }
    images = plan.material.images if seat.role == "leonardo" else ()
    parts = (
        fence("opinions", "\n".join(_opinion(candidate, _entry) for candidate in candidates), plan.seed),
        _instructions("reviewer", plan, seat),
        role_brief(plan, seat if roles.every()[seat.role].takes_alter else seat._replace(alter=""), named=False),
        line("images", paths=", ".join(images)) if images else "",
    )
    review = _job(plan, work, parts, closed(answer), budget(plan)["answer_tokens"] + 30 * len(candidates))
    return review._replace(images=images, check=_same_as_check("checks", ids))


def _evidence_job(plan: Plan, work: Assignment, docket: Docket) -> Job:
    seen = {"quote": TEXT, "saw": TEXT, "source": TEXT, "result": one_of("confirmed", "refuted", "unverified")}
    answer = {
        "observations": array(closed(seen)),
        "findings": _findings(plan),
        "coverage": one_of(*get_args(Coverage)),
    }
    blockers = [item for candidate in docket.candidates for item in candidate.findings if item.severity == "blocker"]
    parts = (
        fence("alleged blockers", "\n".join(map(_entry, blockers)), plan.seed) if blockers else "",
        _instructions("evidence", plan, work.seat),
        role_brief(plan, work.seat, named=False),
        line("url", url=plan.request.url) if plan.request.url and work.seat.role == "bob" else "",
    )
    return _job(plan, work, parts, closed(answer), 2 * budget(plan)["answer_tokens"])


def checker_job(plan: Plan, work: Assignment, blockers: Sequence[Finding], deliverable: str) -> Job:
    parts = (
        fence("blockers", "\n".join(_entry(item) for item in blockers), plan.seed),
        fence("deliverable", deliverable, plan.seed),
        role_brief(plan, work.seat),
    )
    return prompting.open_or_fixed_job(plan, work.seat, (brief(plan, work.sources), *parts), blockers)


def chairman_job(plan: Plan, work: Assignment, docket: Docket) -> Job:
    task, options = task_of(plan), docket.options
    ids = [item.id for item in docket.findings if item.severity == "blocker"]
    # Whether a blocker still applies depends on the choice or the deliverable, so those come before the rulings.
    choice = one_of(*options.names) if options.names else TEXT
    first = {"choose": {"choice": choice}, "produce": {"deliverable": TEXT}}.get(task.shape, {})
    flag = {"against_choice": FLAG} if task.shape == "choose" else {}
    if plan.of_kind("checker"):
        flag = {"answered": FLAG}
    # `against_choice` and `answered` can lift even a locked blocker, so then the Chairman is asked about each.
    repeats = {} if flag else locked_repeats(docket.findings, docket.checks)
    rulings = _rulings(ids, ("upheld", "downgraded", "dismissed"), **flag)
    answer = {
        **first,
        "rulings": closed({one: rulings[one] for one in ids if one not in repeats}),
        "findings": _findings(plan),
        "summary": TEXT,
        "deliverable": TEXT,
        **({"overturn": array(TEXT)} if task.overturn else {}),
        "dissent": array(TEXT),
        "verification": array(TEXT),
        "next_step": TEXT,
        "final_state": one_of(*FINAL_STATES),
        "confidence": CONFIDENCE,
    }
    record = _record(docket, repeats, every_fix=bool(task.deliverable))
    parts = (
        fence("opinions, best ranked first", record, plan.seed) if record else "",
        fence("options", bullets(map(": ".join, options.names.items())), plan.seed) if options.names else "",
        _chairman_instructions(plan, work.seat, bool(ids)),
        role_brief(plan, work.seat),
    )
    size = budget(plan)["answer_tokens"] * 3 // 2 + (task.deliverable_tokens if task.deliverable else 0)
    full = _job(plan, work, parts, closed(answer), size + members.alone_tokens(plan))
    accepted = closed({**answer, "rulings": closed(rulings, optional=repeats)})
    full = full._replace(for_caller=True, accepted=accepted, check=_same_as_check("rulings", ids))
    length = sum(len(source.text) for source in work.sources)
    if length <= LONG_MATERIAL or not docket.candidates or task.shape == "produce":
        return full
    places = [quotes.Place(True, item.path, None, item.span) for item in docket.findings if item.span]
    opening = quotes.Place(True, plan.material.sources[0].path, 1, (0, 1))
    excerpts = brief(plan, quotes.passages(plan.material, [opening, *places], PASSAGE_RADIUS))
    return full._replace(caller_parts=(excerpts, line("passages"), *full.parts[1:]))


def unseen(plan: Plan, seat: Seat) -> int:
    """The tokens of earlier answers that this seat's prompt can be expected to hold."""
    size = int(budget(plan)["answer_tokens"])
    opinions = members.answer_tokens(plan) * 2 // 3
    later = len(plan.of_kind("reviewer")) * size // 3 + len(plan.of_kind("evidence")) * size
    if seat.kind == "checker":
        return opinions // 3 + task_of(plan).deliverable_tokens
    return {"reviewer": opinions, "evidence": opinions // 3, "chairman": opinions + later}.get(seat.kind, 0)


def _job(plan: Plan, work: Assignment, parts: Iterable[str], answer: Json, size: int, terse: bool = True) -> Job:
    return prompting.job(plan, work.seat, (brief(plan, work.sources), *parts), answer, size, work.id, terse)


def _instructions(template: str, plan: Plan, seat: Seat, extras: Iterable[str] = (), **more: str) -> str:
    task, limits = task_of(plan), budget(plan)
    option = line("option") if task.shape == "choose" else ""
    lines = [option, prompting.shell_line(plan, seat), limits["depth"], *extras]
    return resources.prompt(
        template,
        task=task.task,
        bar=prompting.bar(plan),
        improvements=limits["improvements"],
        extras=" ".join(filter(None, lines)),
        **more,
    ).replace(" \n", "\n")


def _chairman_instructions(plan: Plan, seat: Seat, has_blockers: bool) -> str:
    task = task_of(plan)
    extras = [line(task.shape) if task.shape != "judge" else "", line("overturn") if task.overturn else ""]
    deliverable = task.deliverable or ("empty" if plan.material.sources else line("advice"))
    closing = _instructions("chairman-closing", plan, seat, extras, deliverable=deliverable)
    if plan.of_kind("member"):
        return _instructions("chairman", plan, seat, closing=closing)
    rulings = line("rulings") if has_blockers else ""
    return f"{members.alone(plan)}\n{rulings}{closing}"


def _findings(plan: Plan) -> Json:
    return prompting.finding_schema(True, **({"option": TEXT} if task_of(plan).shape == "choose" else {}))


def _rulings(ids: Sequence[str], words: Sequence[str], **more: Json) -> Json:
    ruling = closed({"reason": TEXT, "same_as": nullable(TEXT), **more, "ruling": one_of(*words)})
    return dict.fromkeys(ids, ruling)


def _same_as_check(key: str, ids: Sequence[str]) -> Callable[[Json], None]:
    def check(answer: Json) -> None:
        for blocker, ruling in answers.rulings(answer, key).items():
            if (other := ruling.original) and other not in ids:
                cause = f'{key}.{blocker}.same_as is "{other[:40]}", which is no blocker.'
                raise CouncilError(cause, f"Give null, or one of {', '.join(ids)}.")

    return check


def _entry(item: Finding) -> str:
    words = [f"{item.id} BLOCKER" if item.severity == "blocker" else "improvement"]
    if item.option:
        words.append(f"(against {item.option})")
    if item.quote:
        words.append(f'"{item.quote}"')
    if item.grounded is False:
        words.append("[QUOTE NOT IN THE MATERIAL]")
    elif item.path and not item.span:
        words.append(f"[found in the repository, {item.path}:{item.line}]")
    entry = f"- {' '.join(words)}: {item.claim}" + (f" Fix: {item.fix}" if item.fix else "")
    if item.severity == "blocker" and item.span and item.line:  # The same words in two places are two claims.
        entry += " [in several places]" if item.ambiguous else f" [{item.path}:{item.line}]"
    return one_line(entry)


def _opinion(candidate: Candidate, entry: Callable[[Finding], str]) -> str:
    opinion = candidate.opinion
    stance = f"{opinion.stance or 'no stance'}, confidence {opinion.confidence or 'unknown'}"
    lines = [f"Candidate {candidate.label} ({stance}): {one_line(opinion.recommendation)}"]
    lines += map(entry, candidate.findings)
    if opinion.verification:
        lines.append(f"- verify: {one_line('; '.join(opinion.verification))}")
    return "\n".join(lines)


def _record(docket: Docket, repeats: Mapping[str, str], every_fix: bool) -> str:
    """All that the Chairman is told of the other seats, none by name. Only a deliverable needs `every_fix`."""

    def entry(item: Finding) -> str:
        if item.severity != "blocker":
            return _entry(item if every_fix else item._replace(fix=""))
        named = [docket.reviews[check.seat].checks[item.id].original for check in item.checks]
        shown = [repeats.get(twin, twin) for twin in named]
        twins = ["" if twin == item.id else twin for twin in shown]
        rulings = [
            f"{check.ruling}, same as {twin}" if twin else check.ruling for check, twin in zip(item.checks, twins)
        ]
        if twins and all(twins) and len(set(rulings)) == 1:  # An agreed duplicate: its reasons stand with the original.
            lines = [_entry(item._replace(fix="")), rulings[0]]
        else:
            reasons = (
                one_line(f"{said}: {check.reason}").removesuffix(":") for said, check in zip(rulings, item.checks)
            )
            lines = [_entry(item), *reasons]
        return "\n  > ".join(lines) + (" LOCKED" if locked(item, len(docket.reviews)) else "")

    order = [row["candidate_id"] for row in docket.ranking["ranking"]] if docket.ranking else []
    ranked = sorted(docket.candidates, key=lambda one: order.index(one.label) if one.label in order else len(order))
    lines = []
    for candidate in ranked:
        own = tuple(item for item in candidate.findings if item.id not in repeats)
        lines.append(_opinion(candidate._replace(findings=own), entry))
        if shared := [repeats[item.id] for item in candidate.findings if item.id in repeats]:
            lines.append(f"- also raised {' '.join(shared)}")
    if notes := [one_line(review.notes) for review in docket.reviews.values() if review.notes]:
        lines += ["Reviewers' notes:", bullets(notes)]
    for evidence in docket.evidence:
        lines.append(f"{roles.every()[evidence.role].title('any')} (coverage {evidence.coverage}):")
        lines += [f"- {one_line(observation)}" for observation in evidence.observations]
    if docket.later_findings:
        lines += ["Raised in review:", *map(entry, docket.later_findings)]
    return "\n".join(lines)
