"""A workflow's template: what it holds, and how one is read and checked. It is data, and nothing in it is run."""

from collections.abc import Iterator
from typing import Any, Literal, Optional

from council.base import jsondata, resources, schema
from council.base.errors import CouncilError, suggest
from council.base.jsondata import Json
from council.base.messages import Message
from council.base.records import NamedTuple
from council.material.originals import Originals
from council.model.plan import DOMAINS, Plan
from council.model.terms import Domain
from council.protocols.workflow.records import End

LIMITS = {"max_items": 200, "max_rounds": 10}
VERIFIER = "verifier"
ENDS = ("done", "escalated", "deferred")
Shape = Literal["notes", "review", "synthesis", "revise", "classify", "each", "candidates", "pairwise", "patch"]
# Each shape of phase, with the fewest and the most workers that it takes.
SHAPES: dict[Shape, tuple[int, int]] = {
    "notes": (1, 10),
    "review": (1, 10),
    "synthesis": (1, 1),
    "revise": (1, 1),
    "classify": (1, 1),
    "each": (1, 10),
    "candidates": (2, 6),
    "pairwise": (1, 1),
    "patch": (1, 1),
}
_REPEATABLE = ("notes", "review", "each")
_FOLLOWS = {"each": "classify", "pairwise": "candidates", "revise": "review"}
_BOUNDED_BY = {"classify": "max_items", "patch": "max_rounds"}
FINDING_LETTERS = "ABCDEFGHJKLMNPQRSTUW"  # One for each worker that raises findings.


class Worker(NamedTuple):
    task: str
    name: str = VERIFIER
    shell: bool = False
    classes: tuple[str, ...] = ()  # The items that it takes; all of them, if empty.


class ItemClass(NamedTuple):
    name: str
    meaning: str
    end: End = ""  # How its items end without any worker.


class Phase(NamedTuple):
    name: str
    shape: Shape
    workers: tuple[Worker, ...]

    def takers(self, item_class: str) -> list[Worker]:
        return [worker for worker in self.workers if item_class in (worker.classes or (item_class,))]


class Budget(NamedTuple):
    tokens: int
    workers: int
    seconds: int
    at_once: int = 6


class Template(NamedTuple):
    name: str
    description: str
    scope: str
    stop_rules: tuple[str, ...]
    budget: Budget
    phases: tuple[Phase, ...]
    verifier: Worker
    exclusions: tuple[str, ...] = ()
    domain: Literal[Domain, ""] = ""
    needs: Literal["input", "material", "nothing"] = "input"  # "input" is a topic or material.
    images: bool = False
    taste: bool = False  # Each finding says whether it is only taste.
    classes: tuple[ItemClass, ...] = ()
    max_items: int = 0
    max_rounds: int = 0

    def shaped(self, shape: Shape) -> Optional[Phase]:
        return next((phase for phase in self.phases if phase.shape == shape), None)

    @property
    def reviewers(self) -> list[str]:
        return [worker.name for phase in self.phases if phase.shape == "review" for worker in phase.workers]


class Details(NamedTuple):
    template: Template
    repository: str = ""  # Its root, if the workflow proposes patches.
    shown: Json = {}  # noqa: RUF012 - further keys of the estimate's JSON.


def of(plan: Plan) -> Template:
    """The copy that was frozen with the plan."""
    return plan.details_as(Details).template


def load(name: str, originals: Originals) -> Json:
    """The checked document of a built-in template, or of a file."""
    known = resources.tables("workflows")
    if name.strip().lower() in known:
        return checked(resources.table(f"workflows/{name.strip().lower()}"), name)
    if name.lower().endswith((".js", ".mjs")):
        raise CouncilError(
            Message("{name} is a script, and a template is JSON.", name=name), "`workflow show NAME --json` prints one."
        )
    missing = CouncilError(Message('There is no workflow or template file "{name}".', name=name), suggest(name, known))
    return checked(originals.template(name, missing), name)


def checked(document: object, source: str) -> Json:
    result: Json = schema.check(document, _schema(), source)
    if fault := next(_faults(read(result, "en")), ""):
        raise CouncilError(Message("{source}: {fault}.", source=source, fault=fault), "Correct it and try again.")
    return result


def read(document: Json, language: str) -> Template:
    """A checked document, with its words in one language."""

    def words(value: Any) -> str:
        return str(value if isinstance(value, str) else value.get(language, value["en"]))

    single = {key: words(document[key]) for key in ("description", "scope")}
    lists = {key: [words(value) for value in document.get(key, ())] for key in ("exclusions", "stop_rules")}
    return jsondata.decode(Template, {**document, **single, **lists})


def _schema() -> Json:
    def some(items: Json, most: int) -> Json:
        return {**schema.array(items), "minItems": 1, "maxItems": most}

    def count(most: int) -> Json:
        return {"type": "integer", "minimum": 1, "maximum": most}

    text = {**schema.WORDS, "maxLength": 4000}
    # No part starts with a digit, so a name with an item's or a round's number cannot be another name.
    form = Message('lower-case words joined by hyphens, each starting with a letter, such as "link-check"')
    name = {**schema.matching(r"^[a-z][a-z0-9]*(-[a-z][a-z0-9]*)*\Z", form), "maxLength": 30}
    words = {**schema.closed(dict.fromkeys(resources.LANGUAGES, text), ["zh"]), **text, "type": ["string", "object"]}
    duty = {"task": text, "shell": schema.FLAG}
    worker = schema.closed({"name": name, **duty, "classes": some(name, 20)}, ["shell", "classes"])
    phase = schema.closed({"name": name, "shape": schema.one_of(*SHAPES), "workers": schema.array(worker)})
    caps = {"tokens": count(10**9), "workers": count(5000), "seconds": count(86_400), "at_once": count(16)}
    optional = {
        "exclusions": {**schema.array(words), "maxItems": 20},
        "domain": schema.one_of(*DOMAINS),
        "needs": schema.one_of("input", "material", "nothing"),
        "images": schema.FLAG,
        "taste": schema.FLAG,
        "classes": some(schema.closed({"name": name, "meaning": text, "end": schema.one_of(*ENDS[1:])}, ["end"]), 20),
        **{field: count(most) for field, most in LIMITS.items()},
    }
    required = {
        "version": count(1),
        "name": name,
        "description": words,
        "scope": words,
        "stop_rules": some(words, 20),
        "budget": schema.closed(caps, ["at_once"]),
        "phases": some(phase, 12),
        "verifier": schema.closed(duty, ["shell"]),
    }
    return schema.closed({**required, **optional}, optional)


def _faults(template: Template) -> Iterator[str]:
    """What a schema cannot say."""
    shapes = [phase.shape for phase in template.phases]
    for shape, field in (*_BOUNDED_BY.items(), ("classify", "classes")):
        if (shape in shapes) != bool(getattr(template, field)):
            yield Message("{field} is needed with a {shape} phase, and only with one", field=field, shape=shape)
    for number, item_class in enumerate(template.classes):
        if item_class.name in (earlier.name for earlier in template.classes[:number]):
            yield Message('classes[{number}].name repeats "{name}"', number=number, name=item_class.name)
    taken = {VERIFIER, "thread"}
    for number, phase in enumerate(template.phases):
        yield from (
            Message("phases[{number}].{fault}", number=number, fault=fault) for fault in _phase_faults(template, number)
        )
        if phase.name in (earlier.name for earlier in template.phases[:number]):
            yield Message('phases[{number}].name repeats "{name}"', number=number, name=phase.name)
        names = {f"workers[{place}].name": worker.name for place, worker in enumerate(phase.workers)}
        for field, name in ({"name": phase.name} if phase.shape == "each" else names).items():
            if name in taken:
                yield Message(
                    'phases[{number}].{field} is "{name}", which is taken', number=number, field=field, name=name
                )
            taken.add(name)
    if len(template.reviewers) > len(FINDING_LETTERS):
        yield Message("phases has more than {count} workers that review", count=len(FINDING_LETTERS))
    if sum(shape in ("synthesis", "revise", "pairwise") for shape in shapes) > 1:
        yield Message("phases has more than one synthesis, revise or pairwise phase, and a run has one deliverable")


def _phase_faults(template: Template, number: int) -> Iterator[str]:
    phase, shapes = template.phases[number], [phase.shape for phase in template.phases]
    fewest, most = SHAPES[phase.shape]
    if not fewest <= len(phase.workers) <= most:
        yield Message(
            "workers must have {fewest} in a {shape} phase",
            fewest=fewest if fewest == most else Message("{fewest} to {most}", fewest=fewest, most=most),
            shape=phase.shape,
        )
    if phase.shape in shapes[:number] and phase.shape not in _REPEATABLE:
        yield Message("shape is a second {shape} phase", shape=phase.shape)
    for later, earlier in _FOLLOWS.items():
        if phase.shape == later and earlier not in shapes[:number]:
            yield Message('shape is "{later}", with no "{earlier}" phase before it', later=later, earlier=earlier)
        if phase.shape == earlier != "review" and later not in shapes[number:]:
            yield Message('shape is "{earlier}", with no "{later}" phase after it', earlier=earlier, later=later)
    worked = [item_class.name for item_class in template.classes if phase.shape == "each" and not item_class.end]
    for place, worker in enumerate(phase.workers):
        for name in worker.classes:
            if name not in worked:
                yield Message(
                    'workers[{place}].classes has "{name}", which is no class that this phase works on',
                    place=place,
                    name=name,
                )
    for name in worked:
        if len(phase.takers(name)) != 1:
            yield Message('workers must have exactly one that takes the class "{name}"', name=name)
