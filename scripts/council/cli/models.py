"""`models`: each role's model and reasoning effort."""

from __future__ import annotations

import argparse

from council.base import jsondata
from council.base.jsondata import Json
from council.base.resources import say
from council.base.terminal import columns
from council.cli import Reply, actions, options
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
    if args.action == "list":
        data = routing.list_routes(args.config_root)
        return Reply(data, "\n\n".join(filter(None, (_routes(data["routes"]), _supported(data), *file_notes(data)))))
    if args.action == "show":
        data = routing.show(args.role, args.config_root)
        return Reply(data, f"{_routes([data])}\nDefault: {' / '.join(data['default'].values())}")
    if args.action == "set":
        data = routing.set_route(args.role, args.model, args.reasoning, args.all, args.config_root, args.provider)
    else:
        data = routing.reset(args.role, args.all, args.config_root)
    return Reply(data, "\n".join((*file_notes(data), _routes(data["routes"]))))


def file_notes(data: Json) -> list[str]:
    """What the user should know about a settings file."""
    notes = [f'"{key}" in {data["path"]} names no role, and has no effect.' for key in data.get("unmatched", ())]
    if data.get("set_aside"):
        notes.append(f"The file was damaged, so nothing in it applies any more. It is kept as {data['set_aside']}.")
    return notes


def _routes(routes: list[Json]) -> str:
    keys: tuple[str, ...] = ("role", "name", "model", "reasoning_effort", "source")
    if any(route["provider"] for route in routes):
        keys += ("provider",)
    header = ("Role", "Name", "Model", "Effort", "Source", "Provider")[: len(keys)]
    table = columns([header, *([row[key] for key in keys] for row in routes)])
    replaced = sitting.replaced((jsondata.decode(Route, route) for route in routes), "en")
    return "\n".join((table, *replaced, *dict.fromkeys(filter(None, map(_note, routes)))))


def _note(route: Json) -> str:
    if route["problem"]:
        return f"{route['role']} cannot run: {route['problem']}"
    if route["source"] == "provider":
        return say("en", "models.own")
    if route["offered"] is False:
        return f"Your Codex does not list {route['model']}; it runs only if your provider serves it."
    return "In a thread the Chairman is that thread, and its route is only advice." if route["advisory"] else ""


def _supported(data: Json) -> str:
    if data["own_models"]:
        return f'Any model of the provider "{data["provider"]}" may be set. Its names are not checked.'
    rows = [("Model", "Efforts", "Credits/1M in, cached, out", "In your Codex")]
    for model in data["models"]:
        rate = model["rate"]
        price = "{input:g}, {cached:g}, {output:g} ({date})".format(**rate) if rate else "unknown"
        offered = {True: "yes", False: "no", None: "unknown"}[model["offered"]]
        upgrade = f"; it suggests {model['upgrade']}" if model["upgrade"] else ""
        rows.append((model["model"], " ".join(model["efforts"]), price, offered + upgrade))
    return f"{columns(rows)}\nAlso: {data['supported_models'][-1]}, and `inherit` for your own model or effort."
