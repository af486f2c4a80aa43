"""A workflow: a template's phases in order, then a verifier. It is done once no finding holds it."""

from __future__ import annotations

from council.engine import caps
from council.engine.protocol import Protocol
from council.model.events import Events
from council.model.plan import DONE, Job, Plan, Step
from council.model.verdict import Verdict
from council.protocols.workflow import seating, templates, verdicts
from council.protocols.workflow.jobs import verifier_job
from council.protocols.workflow.phases import SHAPES, Stage
from council.protocols.workflow.runs import Item, Run, Work
from council.protocols.workflow.templates import VERIFIER, Phase, Template


def step(plan: Plan, events: Events) -> Step:
    template = templates.of(plan)
    run, waiting = _walk(plan, events, template)
    if waiting:
        return caps.applied(plan, events, Step("jobs", tuple(waiting)))
    if run.pending:
        return Step("paused", reason=verdicts.ask_to_write(plan, run.pending))
    if holding := [item for item in verdicts.findings(plan, events, template, run) if item.holds]:
        return Step("paused", reason=verdicts.ask_to_waive(plan, holding))
    return DONE


def verdict(plan: Plan, events: Events) -> Verdict:
    template = templates.of(plan)
    run, waiting = _walk(plan, events, template)
    return verdicts.judge(plan, events, template, run, ended=not (waiting or run.pending))


def _walk(plan: Plan, events: Events, template: Template) -> tuple[Run, list[Job]]:
    """The run as far as its answers go, and the jobs that it waits for."""
    run = Run()
    for phase in template.phases:
        run, jobs = SHAPES[phase.shape](Stage(plan, events, template, phase), run)
        waiting = [job for job in jobs if not events.settled(job.id)]
        if waiting or run.pending:
            return run, waiting
    return run, [] if events.settled(VERIFIER) else [verifier_job(plan, template, run)]


def forecast(plan: Plan) -> list[Job]:
    """The worst case: as many items and rounds as the template allows, and every pair."""
    template = templates.of(plan)
    jobs: list[Job] = []
    notes = everything = 0
    for phase in template.phases:
        _, asked = SHAPES[phase.shape](Stage(plan, Events(), template, phase), _fullest(template, phase))
        if phase.shape == "patch":
            name, size = phase.workers[0].name, asked[0].answer_tokens
            rounds = range(template.max_rounds)
            asked = [asked[0]._replace(id=f"{name}-{n + 1}", unseen_tokens=n * size) for n in rounds]
        # An item's worker and a judge read the notes, and about two answers.
        read = notes + 2 * jobs[-1].answer_tokens if phase.shape in ("each", "pairwise") else everything
        jobs += [job._replace(unseen_tokens=job.unseen_tokens + read) for job in asked]
        written = sum(job.answer_tokens for job in asked)
        everything += written
        notes += written if phase.shape == "notes" else 0
    return [*jobs, verifier_job(plan, template, Run())._replace(unseen_tokens=everything)]


def _fullest(template: Template, phase: Phase) -> Run:
    """The earlier work that gives a phase the most to do."""
    if phase.shape == "pairwise" and (writers := template.shaped("candidates")):
        return Run(candidates=tuple(Work(worker.name, "") for worker in writers.workers))
    worked = [one.name for one in template.classes if not one.end]
    if phase.shape != "each" or not worked:
        return Run()
    dearest = max(worked, key=lambda name: phase.takers(name)[0].shell)
    return Run(items=tuple(Item(number + 1, "", "", dearest) for number in range(template.max_items)))


PROTOCOL = Protocol(seating.cast, step, forecast, verdict, seating.prepare, title="a workflow", takes=seating.TAKES)
