"""`models`: each role's model and reasoning effort."""

from __future__ import annotations

import argparse

from council.base import jsondata
from council.base.jsondata import Json
from council.base.language import translated
from council.base.resources import say
from council.base.terminal import columns
from council.cli import Reply, actions, options
from council.model import roles
from council.model.plan import Route
from council.reports import sitting
from council.settings import routing


def models_flags(parser: argparse.ArgumentParser) -> None:
    add = actions(parser)
    listing = add("list", "show every role's route, and the values that may be set")
    show = add("show", "show one role's route")
    change = add("set", "override a role's model, reasoning effort or provider")
    reset = add("reset", "go back to the defaults")
    show.add_argument("--role", required=True, help="a role's id or name")
    add_role_or_all(change)
    add_role_or_all(reset)
    change.add_argument("--model", default="", help="a model from `models list`, or `inherit`")
    change.add_argument("--reasoning", default="", metavar="EFFORT", help="low to ultra, or `inherit`")
    change.add_argument(
        "--provider", default="", metavar="NAME", help="a provider in Codex's config.toml, or `inherit` for your usual"
    )
    for action in (listing, show, change, reset):
        options.add_flags(action, "config_root")


def add_role_or_all(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--role", default="", help="a role's id or name")
    parser.add_argument("--all", action="store_true", help="every role")


def models(args: argparse.Namespace) -> Reply:
    language = options.spoken(args)
    if args.action == "list":
        data = routing.list_routes(args.config_root)
        parts = (_routes(data["routes"], language), _supported(data, language), *file_notes(data, language))
        return Reply(data, "\n\n".join(parts))
    if args.action == "show":
        data = routing.show(args.role, args.config_root)
        default = say(language, "models.default", route=" / ".join(data["default"].values()))
        return Reply(data, f"{_routes([data], language)}\n{default}")
    if args.action == "set":
        data = routing.set_route(args.role, args.model, args.reasoning, args.all, args.config_root, args.provider)
    else:
        data = routing.reset(args.role, args.all, args.config_root)
    return Reply(data, "\n".join((*file_notes(data, language), _routes(data["routes"], language))))


def file_notes(data: Json, language: str = "en") -> list[str]:
    """What the user should know about a settings file."""
    notes = [say(language, "models.unmatched", name=key, path=data["path"]) for key in data.get("unmatched", ())]
    if data.get("set_aside"):
        notes.append(say(language, "models.set-aside", path=data["set_aside"]))
    return notes


def _routes(routes: list[Json], language: str) -> str:
    rows = [say(language, "models.routes").split("|")]
    for route in routes:
        role = roles.every()[route["role"]]
        name, source = role.label(next(iter(role.briefs)), language), say(language, f"models.source.{route['source']}")
        rows.append([role.id, name, route["model"], route["reasoning_effort"], source, route["provider"]])
    table = columns(rows if any(route["provider"] for route in routes) else [row[:-1] for row in rows])
    replaced = sitting.replaced((jsondata.decode(Route, route) for route in routes), language)
    notes = dict.fromkeys(_note(route, language) for route in routes)
    return "\n".join((table, *replaced, *filter(None, notes)))


def _note(route: Json, language: str) -> str:
    if route["problem"]:
        return say(language, "models.problem", role=route["role"], problem=translated(language, route["problem"]))
    if route["source"] == "provider":
        return say(language, "models.own")
    if route["offered"] is False:
        return say(language, "models.unlisted", model=route["model"])
    return say(language, "models.advisory") if route["advisory"] else ""


def _supported(data: Json, language: str) -> str:
    if data["own_models"]:
        return say(language, "models.any", provider=data["provider"])
    rows = [say(language, "models.supported").split("|")]
    for model in data["models"]:
        rate = model["rate"]
        price = "{input:g}, {cached:g}, {output:g} ({date})".format(**rate) if rate else say(language, "models.unknown")
        offered = say(language, {True: "models.yes", False: "models.no", None: "models.unknown"}[model["offered"]])
        if model["upgrade"]:
            offered = say(language, "models.upgrade", offered=offered, model=model["upgrade"])
        rows.append([model["model"], " ".join(model["efforts"]), price, offered])
    return f"{columns(rows)}\n{say(language, 'models.also', pattern=data['supported_models'][-1])}"
