"""Each role's model and reasoning effort: the run's flag, else the stored override, else the role's default."""

from __future__ import annotations

from collections.abc import Iterable

from council.base import resources
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.messages import Message
from council.model import roles
from council.model.plan import INHERIT, Route
from council.settings import models, rates, storage
from council.settings.storage import ROUTING


def resolve(role_ids: Iterable[str], config_root: str = "", model: str = "") -> dict[str, Route]:
    """`model` is the run's own choice, for every role."""
    available = models.installed()
    flag = available.find(model) if model else ""
    overrides = storage.read_by_role(ROUTING, config_root)
    routes = {}
    for role_id in role_ids:
        role = roles.find(role_id)
        try:
            routes[role_id] = _route(role, overrides.get(role.id, {}), available, flag)
        except CouncilError as error:
            cause = f"{ROUTING.path(config_root)}, role {role.id}: {error.cause}"
            mend = f"Use `models set --role {role.id}` or `models reset --role {role.id}`."
            raise CouncilError(cause, f"{error.hint} {mend}") from None
    return routes


def context_window(model: str) -> int:
    """In tokens. An inherited or unlisted model gets a cautious figure."""
    offered = (models.installed().offered or {}).get(model)
    return int((offered and offered.context_window) or resources.table("models")["cautious_context_window"])


def list_routes(config_root: str = "") -> Json:
    """Every role's route, and the values that may be set."""
    available = models.installed()
    entries = storage.read(ROUTING, config_root)["roles"]
    overrides = storage.by_role(entries)
    return {
        "routes": [_describe(role, overrides.get(role.id, {}), available) for role in roles.every().values()],
        "supported_models": [*available.names(), resources.table("models")["free_prefix"] + "*"],
        "supported_reasoning_efforts": list(available.efforts(INHERIT)),
        "models": [_describe_model(name, available) for name in available.names()],
        "unmatched": storage.unmatched(entries),
        "path": str(ROUTING.path(config_root)),
    }


def show(role: str, config_root: str = "") -> Json:
    found = roles.find(role)
    overrides = storage.read_by_role(ROUTING, config_root)
    return _describe(found, overrides.get(found.id, {}), models.installed())


def set_route(role: str = "", model: str = "", reasoning: str = "", every: bool = False, config_root: str = "") -> Json:
    """Stores the fields that are given, for one role or for all. If one role cannot take them, none does."""
    chosen = choose_roles(role, every)
    if not model and not reasoning:
        raise CouncilError("There is nothing to set.", Message("Give {--model}, {--reasoning} or both."))
    available = models.installed()
    change = {"model": available.find(model)} if model else {}
    if reasoning:
        change["reasoning_effort"] = reasoning.strip().lower()
    with storage.updating(ROUTING, config_root) as document:
        entries = document["roles"]
        for each in chosen:
            entries[each.id] = {**storage.remove(entries, each.id), **change}
            try:
                _route(each, entries[each.id], available)
            except CouncilError as error:
                mend = "" if model and reasoning else " The other field is kept unless you give it too."
                raise CouncilError(f"{each.id}: {error.cause}", error.hint + mend) from None
    routes = [_describe(each, entries[each.id], available) for each in chosen]
    return {"routes": routes, "path": str(ROUTING.path(config_root))}


def reset(role: str = "", every: bool = False, config_root: str = "") -> Json:
    chosen = choose_roles(role, every)
    aside = storage.reset(ROUTING, config_root, "" if every else chosen[0].id)
    available = models.installed()
    routes = [_describe(each, {}, available) for each in chosen]
    return {"routes": routes, "set_aside": aside or None, "path": str(ROUTING.path(config_root))}


def choose_roles(role: str, every: bool) -> list[roles.Role]:
    """The roles that `--role` or `--all` names."""
    if bool(role) == every:
        raise CouncilError("Name one role, or all of them.", Message("Give either {--role} ROLE or {--all}."))
    return list(roles.every().values()) if every else [roles.find(role)]


def _route(role: roles.Role, override: Json, available: models.Models, flag: str = "") -> Route:
    _refuse_misspelt_fields(override)
    stored_effort = override.get("reasoning_effort")
    if flag:
        route = Route(flag, source="flag")
    elif override.get("model"):
        route = Route(available.find(override["model"]), source="override")
    elif available.lacks(role.model):
        route = Route(available.successor(role.model), source="replaced", replaces=role.model)
    else:
        route = Route(role.model, source="override" if stored_effort else "default")
    if stored_effort:
        return route._replace(reasoning_effort=available.find_effort(stored_effort, route.model))
    return route._replace(reasoning_effort=available.fit_effort(role.reasoning_effort, route.model))


def _refuse_misspelt_fields(override: Json) -> None:
    """Other keys are passed over, but a near miss would leave a role on its default unseen."""
    fields = ("model", "reasoning_effort")
    for key in [key for key in override if key not in fields]:
        import difflib

        if near := difflib.get_close_matches(key[:100].lower(), fields, n=1, cutoff=0.7):
            raise CouncilError(f'A route has no field "{key[:100]}".', f'Rename it to "{near[0]}".')


def _describe(role: roles.Role, override: Json, available: models.Models) -> Json:
    """An override that no longer works is shown with its problem, so that it can be found and mended."""
    problem = None
    try:
        route = _route(role, override, available)
    except CouncilError as error:
        problem = str(error)
        effort = override.get("reasoning_effort") or role.reasoning_effort
        route = Route(override.get("model") or role.model, effort, "override")
    advisory = role.kind == "chairman"
    return {
        "role": role.id,
        "name": role.name or role.title(next(iter(role.briefs))),
        "kind": role.kind,
        **route._asdict(),
        "default": {"model": role.model, "reasoning_effort": role.reasoning_effort},
        "spawn_override": None if advisory or problem else route.spawn_override,
        "advisory": advisory,
        "offered": None if available.offered is None else not available.lacks(route.model),
        "problem": problem,
    }


def _describe_model(name: str, available: models.Models) -> Json:
    offered = (available.offered or {}).get(name)
    return {
        "model": name,
        "efforts": list(available.efforts(name)),
        "offered": None if available.offered is None else offered is not None,
        "upgrade": (offered and offered.upgrade) or None,
        "rate": rates.of(name),
    }
