"""Which models sat, in words."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from council.base.resources import say
from council.model.plan import INHERIT, Route
from council.model.verdict import Attendance


def lines(seats: Sequence[Attendance], language: str, name: Callable[[str], str]) -> list[str]:
    """Which model answered for which seats. `name` gives a role's name."""
    sat = [seat for seat in seats if seat.via != "demo" and (seat.observed or seat.via in ("exec", "native"))]
    groups = _grouped(sat, language, name, lambda seat: _model(seat, language))
    each = [say(language, "models.seats", model=model, who=who) for model, who in groups.items()]
    summary = say(language, "models.sat", models=say(language, "models.between").join(each))
    return [summary, *fallbacks(seats, language, name)] if each else []


def fallbacks(seats: Sequence[Attendance], language: str, name: Callable[[str], str]) -> list[str]:
    groups = _grouped(seats, language, name, lambda seat: seat.refused_model)
    return [say(language, "models.fell-back", model=model, who=who) for model, who in groups.items() if model]


def _grouped(
    seats: Sequence[Attendance], language: str, name: Callable[[str], str], key: Callable[[Attendance], str]
) -> dict[str, str]:
    """The names of those who answered, by that key."""
    names: dict[str, dict[str, None]] = {}
    for seat in seats:
        if seat.status == "answered":
            names.setdefault(key(seat), {})[name(seat.role)] = None
    return {value: say(language, "report.comma").join(who) for value, who in names.items()}


def replaced(routes: Iterable[Route], language: str) -> list[str]:
    """The defaults that others stand in for, if there are any."""
    pairs = {route.replaces: model_name(route.model, language) for route in routes if route.replaces}
    changes = [say(language, "models.by", old=old, new=new) for old, new in sorted(pairs.items())]
    return [say(language, "models.legacy", changes=say(language, "report.comma").join(changes))] if changes else []


def model_name(model: str, language: str) -> str:
    return say(language, "estimate.inherited") if model == INHERIT else model


def _model(seat: Attendance, language: str) -> str:
    model = model_name(seat.model, language)
    if seat.provider:
        model = say(language, "models.on", model=model, provider=seat.provider)
    return model if seat.observed else say(language, "models.unseen", model=model)
