"""What the jobs of reviewers and of the Chairman share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from council.base import resources
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.messages import Message
from council.base.schema import TEXT, array, closed, nullable, one_of
from council.engine import prompting
from council.model import answers
from council.model.plan import Plan, Seat
from council.protocols.council.assignments import task_of

SHORT = 2000  # Tokens.


def instructions(template: str, plan: Plan, seat: Seat, extras: Iterable[str] = (), **more: str) -> str:
    task = task_of(plan)
    option = prompting.line("option") if task.shape == "choose" else ""
    lines = [option, prompting.shell_line(plan, seat), prompting.budget(plan).depth, *extras]
    text = resources.prompt(
        template, task=task.task, bar=prompting.bar(plan), extras=" ".join(filter(None, lines)), **more
    )
    return text.replace(" \n", "\n")


def findings(plan: Plan) -> Json:
    return prompting.finding_schema(True, **({"option": TEXT} if task_of(plan).shape == "choose" else {}))


def lean(plan: Plan, seat: Seat, answer: Json) -> Json:
    """The answer's schema. In a short text a quote says where it is, and the few that later seats add need no more."""
    sources = plan.material.sources
    short = len(sources) == 1 and sources[0].kind != "diff" and 0 < plan.division.tokens <= SHORT
    if not short or seat.reads or not plan.of_kind("member"):
        return closed(answer)
    fields = answer["findings"]["items"]["properties"]
    return closed(
        {**answer, "findings": array(closed({key: fields[key] for key in fields if key not in prompting.LOCATORS}))}
    )


def rulings(ids: Sequence[str], words: Sequence[str], **more: Json) -> Json:
    ruling = closed({"reason": TEXT, "same_as": nullable(TEXT), **more, "ruling": one_of(*words)})
    return dict.fromkeys(ids, ruling)


def same_as_check(key: str, ids: Sequence[str]) -> Callable[[Json], None]:
    def check(answer: Json) -> None:
        for blocker, ruling in answers.rulings(answer, key).items():
            if (other := ruling.original) and other not in ids:
                cause = Message(
                    '{key}.{blocker}.same_as is "{other}", which is no blocker.',
                    key=key,
                    blocker=blocker,
                    other=other[:40],
                )
                raise CouncilError(cause, Message("Give null, or one of {names}.", names=", ".join(ids)))

    return check
