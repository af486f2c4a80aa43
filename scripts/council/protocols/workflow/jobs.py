"""The prompt of a workflow's job, and the job of its verifier. A template's words are only ever values here."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import get_args

from council.base import resources
from council.base.jsondata import Json
from council.base.schema import FLAG, TEXT, array, closed, nullable, one_of
from council.engine import prompting
from council.engine.prompting import fence, one_line
from council.model.plan import Job, Plan
from council.model.verdict import Finding
from council.protocols.workflow import templates
from council.protocols.workflow.records import Response, Status
from council.protocols.workflow.runs import Item, Run
from council.protocols.workflow.templates import VERIFIER, Template, Worker

ROLES: dict[str, str] = {
    **dict.fromkeys(templates.SHAPES, "workflow-worker"),
    "pairwise": "workflow-judge",
    VERIFIER: "workflow-verifier",
}
# Shapes whose answer is the work itself, which the budget's words do not limit, with its size in usual answers.
LONG_ANSWERS = {"notes": 2, "synthesis": 3, "revise": 5, "classify": 4, "each": 2, "candidates": 3, "patch": 4}


class JobMaker:
    """All jobs of one phase are shown the same earlier work."""

    def __init__(self, plan: Plan, template: Template, shape: str, shown: Run) -> None:
        self.plan = plan
        self.template = template
        self.shape = shape
        earlier = "\n".join(_record(shown))
        scope = resources.prompt(
            "workflow-scope", scope=template.scope, exclusions=" ".join(template.exclusions) or "Nothing more."
        )
        self.opening = (
            prompting.brief(plan),
            scope,
            fence("earlier workers' results, which may be wrong", earlier, plan.seed) if earlier else "",
        )

    def findings(self) -> Json:
        return prompting.finding_schema(**({"taste": FLAG} if self.template.taste else {}))

    def job(self, worker: Worker, answer: Json, name: str = "", given: Sequence[str] = (), **values: object) -> Job:
        """`given` is what this job alone is shown, and `values` fill in its shape's prompt."""
        plan, seat, budget = self.plan, self.plan.seat(ROLES[self.shape]), prompting.budget(self.plan)
        if not worker.shell:
            seat = seat._replace(tools=())
        rules = [resources.prompt(f"workflow-{self.shape}", **values)]
        if "findings" in answer:
            rules.append(resources.prompt("workflow-findings", bar=prompting.bar(plan), most=budget.improvements))
            if self.template.taste:
                rules.append(resources.prompt("workflow-taste"))
            rules += filter(None, (prompting.shell_line(plan, seat), budget.depth))
        elif seat.reads:
            rules.append(resources.prompt("workflow-shell", root=plan.request.root))
        parts = (*self.opening, *given, f"Your task: {worker.task}", "\n".join(rules), prompting.role_brief(plan, seat))
        size = budget.answer_tokens * LONG_ANSWERS.get(self.shape, 1)
        return prompting.job(
            plan, seat, parts, closed(answer), size, name or worker.name, self.shape not in LONG_ANSWERS
        )


def verifier_job(plan: Plan, template: Template, run: Run) -> Job:
    maker = JobMaker(plan, template, VERIFIER, run)
    ids = [item.id for item in run.findings if item.severity == "blocker"]
    words, rulings = ["upheld", "downgraded", "dismissed"], [resources.prompt("workflow-rulings")]
    if run.mended or run.responses:
        words.append("fixed")
        rulings.append(resources.prompt("workflow-fixed"))
    ruling = closed({"reason": TEXT, "same_as": nullable(TEXT), "ruling": one_of(*words)})
    answer = {
        "rulings": closed(dict.fromkeys(ids, ruling)),
        "findings": maker.findings(),
        "summary": TEXT,
        "verification": array(TEXT),
        "next_step": TEXT,
        "status": one_of(*get_args(Status)),
    }
    job = maker.job(template.verifier, answer, rulings=" ".join(rulings) if ids else "rulings: empty.")
    return job._replace(answer_tokens=2 * job.answer_tokens, check=prompting.check_rulings)


def item_text(item: Item) -> str:
    lines = [f"Item {item.number}, {item.item_class}: {one_line(item.title)}"]
    if item.quote:
        lines.append(f"  {'Quote' if item.grounded else 'QUOTE NOT IN THE MATERIAL'}: {one_line(item.quote)}")
    lines += [_indented(f"  Result of {result.author}:", result.text) for result in item.results]
    return "\n".join(lines)


def _indented(title: str, text: str) -> str:
    """A model's text under its title, where none of its lines can pose as another entry."""
    return "\n    ".join((title, *text.strip().splitlines()))


def _finding_text(item: Finding, response: Response | None) -> str:
    found = f"found at {item.path}:{item.line}" if item.path else "found in the request"
    if not item.grounded:  # A quote is neither found nor missing where it is of an image.
        found = f"in the image {item.path}" if item.grounded is None and item.path else "QUOTE NOT FOUND"
    quote = f' "{item.quote}" [{found}]' if item.quote else ""
    answered = f" The reviser {response.action} it: {response.reason}" if response else ""
    return one_line(f"{item.id} {item.severity}{quote}: {item.claim} Fix: {item.fix}{answered}")


def _record(run: Run) -> Iterator[str]:
    yield from (_indented(f"From {note.author}:", note.text) for note in run.notes)
    yield from (_finding_text(item, run.responses.get(item.id)) for item in run.findings)
    for item in run.items:
        yield item_text(item) + (f"\n  Ended {item.end}: {one_line(item.reason)}" if item.end else "")
    yield from (_indented(f"Candidate {candidate.author}:", candidate.text) for candidate in run.candidates)
    for bout in run.bouts:
        reasons = "\n".join(f"With {reason.author} first: {one_line(reason.text)}" for reason in bout.reasons)
        yield _indented(f"{bout.one} against {bout.other}, won by {bout.winner or 'neither'}:", reasons)
    if run.bouts:
        yield f"Winner: {run.winner or 'none'}"
    for proposal in run.proposals:
        yield _indented(f"Patch of {proposal.job}:", f"{proposal.explanation}\n{proposal.shown}")
        if check := proposal.check:
            tree = "applied" if proposal.status == "verified" else "not applied now"
            title = f"safe-write says {proposal.status} ({tree}), with the command: {one_line(check.command)}"
            yield _indented(title, check.output)
    if run.deliverable and not run.winner:
        yield _indented("The deliverable:", run.deliverable)
