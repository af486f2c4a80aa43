"""What a protocol is: pure functions from a plan and its events to the next step. Resuming is calling them again."""

import typing
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Optional

from council.base.errors import CouncilError
from council.base.records import NamedTuple
from council.model.events import Events, ReviewsFilled
from council.model.plan import Form, Job, Plan, Step
from council.model.request import Request
from council.model.verdict import Verdict

if typing.TYPE_CHECKING:
    from council.material.absences import Absences
    from council.material.originals import Originals


class Wanted(NamedTuple):
    """The stored session that a request goes on from."""

    name: str  # A path, an id, or "last".
    protocols: tuple[str, ...]  # Those that "last" may mean. The first names them in an error.
    absent: Optional[CouncilError] = None  # Raised where there is no last one, in place of the usual error.
    resumable: bool = False  # If it stopped halfway, `run` resumes it, and plans nothing new.


class Earlier(NamedTuple):
    """That session, loaded by the engine."""

    path: Path
    plan: Plan
    events: Events
    verdict: Verdict
    done: bool
    history: Callable[[], Iterator[Plan]]  # Its plan, then those that it re-reviewed, as far as they are still kept.
    files: Callable[[str], tuple[str, ...]]  # Where the files that it named are now, given the workspace.


class Planning(NamedTuple):
    """What the engine hands a protocol while the plan is made."""

    earlier: Optional[Earlier]
    estimated: Callable[[Plan], Plan]  # The plan with routes and an estimate.
    absences: "Callable[[Plan, Plan], Absences]"  # What became of the files of the second plan that the first lacks.
    originals: "Originals"
    window: Callable[[Plan], int]  # The smallest context window among the models of its seats, in tokens.


class Sheet(NamedTuple):
    """A file of scores in the session, which people may fill in."""

    path: str
    blank: str
    # Given its text, its name and the prompted jobs.
    read: Callable[[str, str, Collection[str]], Optional[ReviewsFilled]]
    show: Callable[[Events], str]  # The models' scores as that file; empty while a person may still give them.


class Protocol(NamedTuple):
    # Adds the seats, and whatever else the plan must freeze: details, and notes for the estimate.
    cast: Callable[[Plan, Planning], Plan]
    # The jobs that can be answered now, a pause, or the end.
    step: Callable[[Plan, Events], Step]
    # Every job that the estimate must allow for, with its real prompt as far as that is known.
    forecast: Callable[[Plan], Sequence[Job]]
    # What is known so far. It is asked of unfinished sessions too.
    verdict: Callable[[Plan, Events], Verdict]
    # Refuses flags that make no sense together and fills in what others imply, before material is read.
    prepare: Callable[[Request, Planning], Request] = lambda request, planning: request
    # The Markdown files that a person may fill in.
    forms: Callable[[Plan], Sequence[Form]] = lambda plan: ()
    follows: Callable[[Request], Optional[Wanted]] = lambda request: None
    sheet: Callable[[Plan], Optional[Sheet]] = lambda plan: None
    # The blockers' scripts so far. The engine runs each before it asks for the next step.
    scripts: Callable[[Plan, Events], Sequence[str]] = lambda plan, events: ()
    title: str = "this protocol"  # As an error names it.
    # Those of the special flags in data/flags.json that it uses. The others are refused.
    takes: tuple[str, ...] = ("type", "diff")
    # Its findings are several seats' own lists, which a page may sort by urgency and fold.
    pooled: bool = False
    # Whether a folder in the material brings its images along.
    sees_images: bool = False


class Registry(typing.Protocol):
    """What a door hands the engine, which imports no protocol."""

    TYPES: tuple[str, ...]

    def chosen(self, request: Request) -> str: ...

    def named(self, name: str) -> Protocol: ...
