"""The shapes that a workflow's phase can have. Each gives the phase's jobs, and the run with their answers so far."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, permutations

from council.base.errors import CouncilError
from council.base.jsondata import Json, decode
from council.base.messages import Message
from council.base.records import NamedTuple
from council.base.schema import TEXT, array, closed, one_of
from council.editing import proposals
from council.engine.prompting import bullets, fence, one_line
from council.judging.findings import read as read_findings
from council.material.quotes import Finder
from council.model import answers
from council.model.events import Answered, Events, PatchChecked
from council.model.plan import Job, Plan
from council.model.verdict import Finding
from council.protocols.workflow.jobs import JobMaker, item_text
from council.protocols.workflow.records import ItemResult, Judgement, Writing
from council.protocols.workflow.runs import Bout, Item, Proposal, Run, Work
from council.protocols.workflow.templates import ENDS, FINDING_LETTERS, Details, Phase, Shape, Template

Outcome = tuple[Run, list[Job]]


class Stage(NamedTuple):
    plan: Plan
    events: Events
    template: Template
    phase: Phase

    def maker(self, shown: Run) -> JobMaker:
        return JobMaker(self.plan, self.template, self.phase.shape, shown)

    def said(self, text_of: Callable[[Writing], str]) -> tuple[Work, ...]:
        """That text from each of the phase's workers who gave one."""
        given = {worker.name: self.events.answer_as(Writing, worker.name) for worker in self.phase.workers}
        return tuple(Work(name, text_of(one)) for name, one in given.items() if one and text_of(one).strip())


def raised(plan: Plan, events: Events, job_id: str, letter: str) -> list[Finding]:
    """A job's findings, with their quotes looked up. What it calls taste is labelled so, and never blocks."""
    given = [
        one._replace(severity="improvement", claim=plan.say("workflow.taste", claim=one.claim)) if one.taste else one
        for one in answers.raised(events.answer(job_id))
    ]
    return read_findings(plan, job_id, letter, given)


def _notes(stage: Stage, run: Run) -> Outcome:
    maker = stage.maker(run)
    jobs = [maker.job(worker, {"report": TEXT}) for worker in stage.phase.workers]
    return run._replace(notes=run.notes + stage.said(lambda one: one.report)), jobs


def _review(stage: Stage, run: Run) -> Outcome:
    maker, workers = stage.maker(run), stage.phase.workers
    jobs = [maker.job(worker, {"findings": maker.findings(), "coverage": TEXT}) for worker in workers]
    letters = dict(zip(stage.template.reviewers, FINDING_LETTERS))
    found = [item for one in workers for item in raised(stage.plan, stage.events, one.name, letters[one.name])]
    return run._replace(notes=run.notes + stage.said(lambda one: one.coverage), findings=(*run.findings, *found)), jobs


def _synthesis(stage: Stage, run: Run) -> Outcome:
    job = stage.maker(run).job(stage.phase.workers[0], {"deliverable": TEXT})
    answer = stage.events.answer_as(Writing, job.id)
    return run._replace(deliverable=answer.deliverable) if answer else run, [job]


def _revise(stage: Stage, run: Run) -> Outcome:
    response = closed({"reason": TEXT, "action": one_of("applied", "declined")})
    answer = {"deliverable": TEXT, "responses": closed({item.id: response for item in run.findings})}
    job = stage.maker(run).job(stage.phase.workers[0], answer)._replace(check=_check_responses)
    if given := stage.events.answer_as(Writing, job.id):
        run = run._replace(deliverable=given.deliverable, revision=given.deliverable, responses=given.responses)
    return run, [job]


def _check_responses(answer: Json) -> None:
    revision = decode(Writing, answer)
    for finding, response in revision.responses.items():
        if not response.reason.strip():
            raise CouncilError(
                Message("responses.{finding}.reason is empty.", finding=finding), "Say what you changed, or why not."
            )
        if response.action == "applied" and not revision.deliverable.strip():
            cause = Message("{finding} is called applied, but deliverable is empty.", finding=finding)
            raise CouncilError(cause, "Give the revised text.")


def _classify(stage: Stage, run: Run) -> Outcome:
    classes, request = {one.name: one for one in stage.template.classes}, stage.plan.request
    entry = closed({"quote": TEXT, "title": TEXT, "reason": TEXT, "class": one_of(*classes)})
    meanings = bullets(f"{one.name}: {one.meaning}" for one in classes.values())
    job = stage.maker(run).job(stage.phase.workers[0], {"items": array(entry)}, classes=meanings)
    listed: dict[tuple[str, str], Item] = {}
    for item in _listed(stage.events.answer(job.id) or {}):
        item, key = item._replace(end=classes[item.item_class].end), (item.title, item.quote)
        if key not in listed or item.end == "escalated":  # A repeat must not hide an escalation.
            listed[key] = item
    finder, most = Finder(stage.plan.material, (request.topic, *request.constraints)), stage.template.max_items
    items, taken = [], 0
    for number, item in enumerate(listed.values(), 1):
        if not item.end:
            taken += 1
            if taken > most:
                item = item._replace(end="deferred", reason=stage.plan.say("workflow.item.over", most=most))
        items.append(item._replace(number=number, grounded=finder.find(item.quote).grounded))
    return run._replace(items=tuple(items)), [job]


def _listed(answer: Json) -> Iterator[Item]:
    """A classifier's items, not yet numbered. `decode` cannot read them, since no field may be named `class`."""
    for one in answer.get("items", ()):
        yield Item(0, one_line(one["title"]), one_line(one["quote"]), one["class"], reason=one["reason"])


def _each(stage: Stage, run: Run) -> Outcome:
    maker, items, jobs = stage.maker(Run(notes=run.notes)), [], []
    for item in run.items:
        if item.end in ("", "done"):
            job_id, worker = f"{stage.phase.name}-{item.number}", stage.phase.takers(item.item_class)[0]
            given = [fence("your item", item_text(item), stage.plan.seed)]
            jobs.append(maker.job(worker, {"result": TEXT, "reason": TEXT, "end": one_of(*ENDS)}, job_id, given))
            if answer := stage.events.answer_as(ItemResult, job_id):
                result = [Work(stage.phase.name, answer.result)] if answer.result.strip() else []
                item = item._replace(end=answer.end, reason=answer.reason, results=(*item.results, *result))
            elif stage.events.settled(job_id):
                item = item._replace(end="deferred", reason=stage.plan.say("workflow.item.skipped", seat=job_id))
            else:
                item = item._replace(end="")
        items.append(item)
    return run._replace(items=tuple(items)), jobs


def _candidates(stage: Stage, run: Run) -> Outcome:
    maker = stage.maker(run)
    jobs = [maker.job(worker, {"candidate": TEXT}) for worker in stage.phase.workers]
    return run._replace(candidates=stage.said(lambda one: one.candidate)), jobs


def _pairwise(stage: Stage, run: Run) -> Outcome:
    """Judges favour a position, so each pair is judged in both orders, and no judge learns who wrote what."""
    maker, judge, seed = stage.maker(Run(notes=run.notes)), stage.phase.workers[0], stage.plan.seed
    texts, jobs = dict(run.candidates), []
    votes: dict[tuple[str, str], str] = {}
    reasons: dict[tuple[str, str], Work] = {}
    for (one, first), (other, second) in permutations(enumerate(texts, 1), 2):
        job_id = f"{judge.name}-{one}-{other}"
        given = [fence("first candidate", texts[first], seed), fence("second candidate", texts[second], seed)]
        jobs.append(maker.job(judge, {"reason": TEXT, "better": one_of("first", "second", "neither")}, job_id, given))
        if answer := stage.events.answer_as(Judgement, job_id):
            votes[first, second] = {"first": first, "second": second}.get(answer.better, "")
            reasons[first, second] = Work(first, answer.reason)
    if not all(stage.events.settled(job.id) for job in jobs):
        return run, jobs
    bouts = []
    for first, second in combinations(texts, 2):
        orders = ((first, second), (second, first))
        chosen = {votes.get(order, "") for order in orders}
        why = tuple(reasons[order] for order in orders if order in reasons)
        bouts.append(Bout(first, second, chosen.pop() if len(chosen) == 1 else "", why))
    winner = champion(bouts)
    return run._replace(bouts=tuple(bouts), winner=winner, deliverable=texts.get(winner, "")), jobs


def champion(bouts: Sequence[Bout]) -> str:
    """The candidate that won more bouts than any other and lost none, if there is one."""
    wins = Counter(bout.winner for bout in bouts if bout.winner)
    leaders = [name for name, count in wins.items() if count == max(wins.values())]
    beaten = {name for bout in bouts if bout.winner for name in (bout.one, bout.other) if name != bout.winner}
    return leaders[0] if len(leaders) == 1 and leaders[0] not in beaten else ""


def _patch(stage: Stage, run: Run) -> Outcome:
    worker, jobs = stage.phase.workers[0], []
    edit = closed({"path": TEXT, "old": TEXT, "new": TEXT})
    shape = {"explanation": TEXT, "edits": array(edit), "verify": TEXT}
    checks = _checks(stage.events)
    attach = partial(proposals.attach_patch, stage.plan.request.root, stage.plan.details_as(Details).repository)
    for number in range(1, stage.template.max_rounds + 1):
        job_id = f"{worker.name}-{number}"
        job = stage.maker(run).job(worker, shape, job_id, round=number, rounds=stage.template.max_rounds)
        jobs.append(job._replace(check=attach))
        if not (proposal := stage.events.answer_as(Proposal, job_id)):
            break
        proposal = proposal._replace(job=job_id, check=checks.get(job_id))
        run = run._replace(proposals=(*run.proposals, proposal))
        if proposal.status not in ("failed", "refused"):
            break
    return run, jobs


def _checks(events: Events) -> dict[str, PatchChecked]:
    """Each proposal's latest result. One counts only for the very bytes that were proposed, and a pass is final."""
    proposer: dict[str, str] = {}
    checks: dict[str, PatchChecked] = {}
    for event in events.log:
        if isinstance(event, Answered) and "patch_sha256" in event.data:
            proposer[event.data["patch_sha256"]] = event.job
        elif isinstance(event, PatchChecked) and event.patch_sha256 in proposer:
            job = proposer[event.patch_sha256]
            if job not in checks or checks[job].status != "verified":
                checks[job] = event
    return checks


SHAPES: dict[Shape, Callable[[Stage, Run], Outcome]] = {
    "notes": _notes,
    "review": _review,
    "synthesis": _synthesis,
    "revise": _revise,
    "classify": _classify,
    "each": _each,
    "candidates": _candidates,
    "pairwise": _pairwise,
    "patch": _patch,
}
