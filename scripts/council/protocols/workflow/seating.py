"""Who works in a workflow, and the run plan that the user accepts. The template is frozen here."""

from __future__ import annotations

from collections.abc import Iterator

from council.base import jsondata
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.messages import Message
from council.base.resources import say
from council.engine import caps, flags
from council.engine.protocol import Planning
from council.engine.requests import imply_domain, refuse_flags, with_notes
from council.model import roles
from council.model.plan import Plan, RouterDecision, Seat
from council.model.request import Request
from council.protocols import workflow
from council.protocols.workflow import templates
from council.protocols.workflow.jobs import ROLES
from council.protocols.workflow.templates import VERIFIER, Details, Template

TAKES = ("workflow", "diff", "read_repo", "max_agents", "max_items", "max_rounds")


def prepare(request: Request, planning: Planning) -> Request:
    template = _template(request, planning)
    return imply_domain(request, template.domain, Message("The workflow {name}", name=template.name))


def cast(plan: Plan, planning: Planning) -> Plan:
    template = _template(plan.request, planning)
    _check_input(plan, template)
    budget = template.budget
    details = Details(template, planning.originals.repository() if template.shaped("patch") else "")
    if template.shaped("patch") and not details.repository:
        cause = Message(
            "This workflow proposes patches, and {root} is not in a git repository.", root=plan.request.root
        )
        raise CouncilError(cause, "Run it from one, or name one with --root.")
    limits = caps.Caps(budget.workers, budget.at_once, budget.seconds)
    plan = plan.with_details(details).with_details(caps.Details(limits))
    workers = [(ROLES[phase.shape], worker) for phase in template.phases for worker in phase.workers]
    reads: dict[str, bool] = {}
    for role, worker in (*workers, (ROLES[VERIFIER], template.verifier)):
        reads[role] = reads.get(role, False) or worker.shell
    seats = (Seat(role, roles.every()[role].kind, ("shell",) if shell else ()) for role, shell in reads.items())
    plan = plan._replace(seats=tuple(seats), router=RouterDecision("workflow"))
    # A template can only lower the usual cap. The seed is fixed so that the same request always gets the same cap.
    tokens = plan.request.max_tokens or min(budget.tokens, planning.estimated(plan._replace(seed=0)).estimate.cap)
    plan = plan._replace(request=plan.request._replace(max_tokens=tokens))
    template = template._replace(budget=template.budget._replace(tokens=tokens))
    most = len(workflow.forecast(plan))
    shown = {**run_plan(template, plan.language), "worst_case_workers": most}
    notes = [*describe(template, plan.language), plan.say("workflow.plan.worst", workers=most)]
    if most > template.budget.workers:
        notes.append(plan.say("workflow.plan.cap-too-low"))
    return with_notes(plan.with_details(details._replace(shown={"run_plan": shown})), notes)


def _template(request: Request, planning: Planning) -> Template:
    """The template, with the request's own limits in place of its defaults."""
    template = templates.read(templates.load(request.workflow, planning.originals), request.language)
    for field, most in templates.LIMITS.items():
        if not getattr(template, field):
            refuse_flags(request, Message("the workflow {name}", name=template.name), field)
        if getattr(request, field) > most:
            cause = Message("{flag} is at most {most}.", flag=flags.named(field), most=most)
            raise CouncilError(cause, "Split the work into several runs.")
    # Whoever asks for more items or rounds asks for their workers too.
    stages = sum(phase.shape == "each" for phase in template.phases)
    more = stages * max(0, request.max_items - template.max_items) + max(0, request.max_rounds - template.max_rounds)
    budget = template.budget._replace(workers=request.max_agents or template.budget.workers + more)
    if request.read_repo:
        phases = [
            phase._replace(workers=tuple(worker._replace(shell=True) for worker in phase.workers))
            for phase in template.phases
        ]
        template = template._replace(phases=tuple(phases), verifier=template.verifier._replace(shell=True))
    return template._replace(
        budget=budget,
        max_items=request.max_items or template.max_items,
        max_rounds=request.max_rounds or template.max_rounds,
    )


def _check_input(plan: Plan, template: Template) -> None:
    if plan.material.images and not template.images:
        raise CouncilError(
            Message("The workflow {name} does not look at images.", name=template.name), "Leave them out."
        )
    if plan.material.sources or plan.material.images:
        return
    if template.needs == "material":
        cause = Message("The workflow {name} needs material.", name=template.name)
        raise CouncilError(cause, Message("Name a file, or give {--diff} or -."))
    if template.needs == "input" and not plan.request.topic:
        cause = Message("The workflow {name} has nothing to work on.", name=template.name)
        raise CouncilError(cause, Message("Give {--topic}, or name a file."))


def run_plan(template: Template, language: str) -> Json:
    """What a run may do, and where it stops."""
    limits = {field: getattr(template, field) for field in templates.LIMITS if getattr(template, field)}
    rules = [say(language, f"workflow.stop.{field}", most=most) for field, most in limits.items()]
    return {
        "workflow": template.name,
        "scope": template.scope,
        "exclusions": list(template.exclusions),
        "phases": [
            {"name": phase.name, "shape": phase.shape, "workers": [worker.name for worker in phase.workers]}
            for phase in template.phases
        ],
        "workers": [
            {**jsondata.encode(one), "phase": phase.name} for phase in template.phases for one in phase.workers
        ],
        "verifier": jsondata.encode(template.verifier),
        "write_scope": say(language, "workflow.writes.patch" if template.shaped("patch") else "workflow.writes.none"),
        "quarantine": say(language, "workflow.quarantine"),
        "budget": {**template.budget._asdict(), **limits},
        "stop_rules": [*template.stop_rules, *rules, say(language, "workflow.stop.caps")],
    }


def describe(template: Template, language: str) -> Iterator[str]:
    """The run plan as lines for a person."""
    shown = run_plan(template, language)
    space, comma = say(language, "report.space"), say(language, "report.comma")
    yield say(language, "workflow.plan.scope", text=template.scope)
    if template.exclusions:
        yield say(language, "workflow.plan.exclusions", text=space.join(template.exclusions))
    for number, phase in enumerate(template.phases, 1):
        workers = comma.join(worker.name for worker in phase.workers)
        how = say(language, f"workflow.shape.{phase.shape}")
        yield say(language, "workflow.plan.phase", number=number, name=phase.name, how=how, workers=workers)
    yield say(language, "workflow.plan.verifier")
    yield say(language, "workflow.plan.writes", text=shown["write_scope"])
    yield say(language, "workflow.plan.quarantine", text=shown["quarantine"])
    yield say(language, "workflow.plan.budget", **template.budget._asdict())
    yield say(language, "workflow.plan.stop", text=space.join(shown["stop_rules"]))
