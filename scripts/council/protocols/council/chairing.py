"""The Chairman's jobs."""

from collections.abc import Iterator, Mapping, Sequence

from council.base.jsondata import Json
from council.base.records import NamedTuple
from council.base.schema import FLAG, TEXT, array, closed, one_of
from council.engine import prompting
from council.engine.prompting import budget, bullets, fence, line, one_line, role_brief
from council.judging import duplicates
from council.model import roles
from council.model.events import Events
from council.model.plan import Job, Plan, Seat
from council.model.verdict import FINAL_STATES, Finding
from council.protocols.council import batches, entries, inspecting, jobs, members
from council.protocols.council.assignments import task_of
from council.protocols.council.dockets import Docket, batch_job
from council.protocols.council.rulings import locked, locked_repeats

WORDS = ("upheld", "downgraded", "dismissed")
# A thread rereads its prompt with each later request, so past this many characters it gets only the quoted passages.
LONG_FOR_A_THREAD = 4000


class _Agenda(NamedTuple):
    docket: Docket
    blockers: list[str]
    repeats: dict[str, str]  # The blockers that need no ruling of their own, each with the one that stands for it.
    twins: dict[str, list[Finding]]
    lifts: bool  # Whether a choice or a deliverable can lift even a locked blocker.


def waiting(plan: Plan, events: Events, docket: Docket) -> list[Job]:
    """The blockers that do not fit beside the verdict are ruled on first, in jobs of their own."""
    seat, blockers = plan.seat("chairman"), [item for item in docket.findings if item.severity == "blocker"]
    # `against_choice` and `answered` can lift even a locked blocker, so then the Chairman is asked about each.
    repeats = {**docket.joined, **({} if _flag(plan) else locked_repeats(docket.findings, docket.checks))}
    agenda = _Agenda(
        docket, [item.id for item in blockers], repeats, duplicates.under(blockers, docket.joined), bool(_flag(plan))
    )
    groups = batches.split(plan, [item for item in blockers if item.id not in repeats])
    openings = batches.briefs(plan, groups)
    first = [
        _rulings_job(plan, seat, batch_job(seat.role, number), openings[number], groups[number], agenda)
        for number in range(1, len(groups))
        if not events.settled(batch_job(seat.role, number))
    ]
    return first or [_verdict_job(plan, seat, openings[0], groups[0], agenda)]


def _flag(plan: Plan) -> Json:
    if plan.of_kind("checker"):
        return {"answered": FLAG}
    return {"against_choice": FLAG} if task_of(plan).shape == "choose" else {}


def _rulings_job(plan: Plan, seat: Seat, name: str, opening: str, batch: Sequence[Finding], agenda: _Agenda) -> Job:
    listed = fence("blockers", "\n".join(_blocker(item, agenda) for item in batch), plan.seed)
    parts = (opening, listed, jobs.instructions("chairman", plan, seat, closing=""), role_brief(plan, seat))
    answer = closed({"rulings": closed(jobs.rulings([item.id for item in batch], WORDS))})
    job = prompting.job(plan, seat, parts, answer, 30 * len(batch), name)
    return job._replace(check=jobs.same_as_check("rulings", agenda.blockers))


def _verdict_job(plan: Plan, seat: Seat, opening: str, batch: Sequence[Finding], agenda: _Agenda) -> Job:
    task, docket, here = task_of(plan), agenda.docket, {item.id for item in batch}
    options = docket.options
    # Whether a blocker still applies depends on the choice or the deliverable, so those come before the rulings.
    choice = one_of(*options.names) if options.names else TEXT
    first = {"choose": {"choice": choice}, "produce": {"deliverable": TEXT}}.get(task.shape, {})
    rulings = jobs.rulings(
        [one for one in agenda.blockers if one in here or one in agenda.repeats], WORDS, **_flag(plan)
    )
    answer = {
        **first,
        "rulings": closed({one: ruling for one, ruling in rulings.items() if one in here}),
        "findings": jobs.findings(plan),
        "summary": TEXT,
        "deliverable": TEXT,
        **({"overturn": array(TEXT)} if task.overturn else {}),
        "dissent": array(TEXT),
        "verification": array(TEXT),
        "next_step": TEXT,
        "final_state": one_of(*FINAL_STATES),
        "confidence": one_of("high", "medium", "low"),
    }
    record = "\n".join(_record(plan, here, agenda))
    rest = (
        fence("opinions, best ranked first", record, plan.seed) if record else "",
        fence("options", bullets(map(": ".join, options.names.items())), plan.seed) if options.names else "",
        _instructions(plan, seat, docket),
        role_brief(plan, seat),
    )
    if task.shape == "produce":
        opening = batches.whole_if_it_fits(plan, batch)
    size = budget(plan).answer_tokens * 3 // 2 + (task.deliverable_tokens if task.deliverable else 0)
    size += members.alone_tokens(plan)
    job = prompting.job(plan, seat, (opening, *rest), jobs.lean(plan, seat, answer), max(size, 30 * len(batch)))
    accepted = closed({**answer, "rulings": closed(rulings, optional=agenda.repeats)})
    job = job._replace(for_caller=True, accepted=accepted, check=jobs.same_as_check("rulings", agenda.blockers))
    length = sum(len(source.text) for source in plan.material.sources)
    if length <= LONG_FOR_A_THREAD or not docket.candidates or task.shape == "produce":
        return job
    return job._replace(caller_parts=(batches.excerpt(plan, batch), *job.parts[1:]))


def _instructions(plan: Plan, seat: Seat, docket: Docket) -> str:
    task = task_of(plan)
    extras = [line(task.shape) if task.shape != "judge" else "", line("overturn") if task.overturn else ""]
    if count := len(_standing(docket)):
        extras.append(line("corrections", count=count))
    deliverable = task.deliverable or ("empty" if plan.material.sources else line("advice"))
    closing = jobs.instructions("chairman-closing", plan, seat, extras, deliverable=deliverable)
    if plan.of_kind("member"):
        return jobs.instructions("chairman", plan, seat, closing=f"{line('missed')} {closing}")
    rulings = line("rulings") if any(item.holds for item in docket.findings) else ""
    return f"{members.alone(plan)}\n{rulings}{closing}"


def _standing(docket: Docket) -> list[Finding]:
    return [
        item for item in docket.findings if item.correction and item.status == "open" and item.id not in docket.joined
    ]


def _record(plan: Plan, here: set[str], agenda: _Agenda) -> Iterator[str]:
    """All that the Chairman is told of the other seats, none by name."""
    docket, writes = agenda.docket, bool(task_of(plan).deliverable)
    # A deliverable must take the corrections in. Where no reviewer read them, one may be a blocker in disguise.
    reads_corrections = (writes or not docket.reviews) and not plan.division.long
    corrections = {item.id for item in _standing(docket)} if reads_corrections else set()
    # Advice has no bearing on a plain verdict, once reviewers have searched it for blockers.
    reads_advice = writes or not docket.reviews or task_of(plan).shape != "judge"

    def listed(findings: Sequence[Finding]) -> Iterator[str]:
        yield from (_blocker(item, agenda) for item in findings if item.id in here)
        yield from (entries.entry(item) for item in findings if item.id in corrections)
        advice = entries.advice(item for item in findings if reads_advice and not item.checks)
        yield from (entries.entry(item if writes else item._replace(fix="")) for item in advice)
        if shared := [
            _original(item.id, agenda.repeats) for item in findings if item.holds and item.id in agenda.repeats
        ]:
            yield f"- also raised {' '.join(shared)}"

    order = [row["candidate_id"] for row in docket.ranking["ranking"]] if docket.ranking else []
    for one in sorted(docket.candidates, key=lambda one: order.index(one.label) if one.label in order else len(order)):
        yield entries.opinion(one, listed(one.findings))
    if notes := [one_line(review.notes) for review in docket.reviews.values() if review.notes]:
        yield from ("Reviewers' notes:", bullets(notes))
    for evidence in docket.evidence:
        yield f"{roles.every()[evidence.role].title('any')} (coverage {evidence.coverage}):"
        yield from (f"- {one_line(observation)}" for observation in evidence.observations)
    if later := list(listed(docket.later_findings)):
        yield from ("Raised in review:", *later)
    if elsewhere := [one for one in agenda.blockers if one not in here and one not in agenda.repeats]:
        ruled = docket.chairman.rulings
        upheld = sum(one not in ruled or ruled[one].ruling == "upheld" for one in elsewhere)
        yield f"Of {len(elsewhere)} blockers on other passages, {upheld} stay open."


def _original(name: str, repeats: Mapping[str, str]) -> str:
    """A blocker that code folded may stand under one that reviewers hold to be a repeat too."""
    return repeats.get(first := repeats.get(name, name), first)


def _blocker(item: Finding, agenda: _Agenda) -> str:
    """With the words of the claims that its ruling will reach, and what each reviewer made of it."""
    reviews = agenda.docket.reviews
    given = (reviews[check.seat].checks.get(item.id) for check in item.checks)
    named = [_original(ruling.original, agenda.repeats) if ruling else "" for ruling in given]
    twins = ["" if twin == item.id else twin for twin in named]
    rulings = [f"{check.ruling}, same as {twin}" if twin else check.ruling for check, twin in zip(item.checks, twins)]
    is_locked = locked(item, len(reviews))
    if twins and all(twins) and len(set(rulings)) == 1:  # An agreed duplicate: its reasons stand with the original.
        lines = [entries.entry(item._replace(fix="")), rulings[0]]
    else:
        reasons = (one_line(f"{said}: {check.reason}").removesuffix(":") for said, check in zip(rulings, item.checks))
        lines = [entries.entry(item), *reasons]
    lines[-1] += " LOCKED" if is_locked else ""
    text = "\n  > ".join((*lines, *inspecting.evidence(item)))
    others = [twin for twin in agenda.twins.get(item.id, ()) if agenda.lifts or not is_locked]
    return "\n".join([text, *(f"  also: {one_line(twin.claim)}" for twin in others)])
