"""The flags of a request and of its run. data/flags.json declares each once, for both doors."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Literal, get_args

from council.base import resources
from council.base.messages import Message
from council.base.records import NamedTuple
from council.model.plan import DOMAINS
from council.model.request import Request
from council.model.terms import Mode

Group = Literal["material", "judging", "cost", "consent", "running"]
Door = Literal["terminal", "thread"]
REQUEST: tuple[Group, ...] = ("material", "judging", "cost")


class Flag(NamedTuple):
    name: str  # The tool's argument, and for a request's flag the field of `Request`.
    option: str
    group: Group
    kind: Literal[
        "text", "optional", "choice", "count", "switch", "list", "lines", "files"
    ]  # "lines": a list, as text.
    help: str
    tool_help: str = ""
    metavar: str = ""
    choices: Iterable[str] = ()
    maximum: int = 0  # Of a count in a tool's call.
    special: bool = False  # Refused, except by the protocols that say they take it.
    door: Literal[Door, "both"] = "both"


@cache
def every() -> dict[str, Flag]:
    rows = resources.table("flags").items()
    return {name: Flag(name, **{"option": "--" + name.replace("_", "-"), **row}) for name, row in rows}


def of(door: Door, *groups: Group) -> list[Flag]:
    return [flag for flag in every().values() if flag.group in groups and flag.door in (door, "both")]


def choices(flag: Flag, protocol_types: Iterable[str]) -> tuple[str, ...]:
    """A flag's fixed values. Those that another table or the registry already lists are not repeated in ours."""
    listed_elsewhere: dict[str, Iterable[str]] = {
        "domain": DOMAINS,
        "mode": get_args(Mode),
        "type": (*resources.table("tasks"), *protocol_types),
        "token_budget": resources.table("budgets")["budgets"],
        "language": resources.LANGUAGES,
    }
    return tuple(listed_elsewhere.get(flag.name, flag.choices))


def named(name: str) -> Message:
    """A flag, as a value in a message."""
    return Message(f"{{{every()[name].option}}}")


def stated(request: Request, *names: str) -> dict[str, object]:
    """Those of these fields that differ from their defaults."""
    return {name: getattr(request, name) for name in names if getattr(request, name) != Request._field_defaults[name]}


def command_line(values: Mapping[str, object]) -> list[str]:
    """The words that the terminal's parser reads back as these values."""
    words: list[str] = []
    for name, value in values.items():
        flag = every()[name]
        value = str(value).split("\n") if flag.kind == "lines" else value
        for one in value if isinstance(value, (tuple, list)) else [value]:
            if flag.kind == "switch":
                words.append(flag.option if one else f"--no-{flag.option[2:]}")
            elif flag.kind == "files":
                words.append(f"./{one}" if one != "-" and str(one).startswith("-") else str(one))
            elif flag.kind == "optional" and not one:
                words.append(flag.option)
            else:
                words += [f"{flag.option}={one}"] if str(one).startswith("-") else [flag.option, str(one)]
    return words
