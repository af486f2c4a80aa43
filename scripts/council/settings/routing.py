"""Each role's model and reasoning effort: the run's flag, else the stored override, else the role's default."""

from __future__ import annotations

from collections.abc import Iterable

from council.base import resources
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.messages import Message, joined
from council.model import roles
from council.model.plan import INHERIT, Route
from council.settings import codex_config, models, rates, storage
from council.settings.codex_config import Provider
from council.settings.storage import ROUTING


def resolve(
    role_ids: Iterable[str], config_root: str = "", model: str = "", usual: Provider | None = None
) -> dict[str, Route]:
    """`model` is the run's own choice. `usual` is the thread's provider, where that is not config.toml's."""
    available = models.installed(usual)
    stored = storage.read_by_role(ROUTING, config_root)
    overrides = {role_id: stored.get(roles.find(role_id).id, {}) for role_id in role_ids}
    flags = _flagged({key: one.get("provider") or "" for key, one in overrides.items()}, model, available)
    routes = {}
    for role_id, override in overrides.items():
        role = roles.find(role_id)
        try:
            routes[role_id] = _route(role, override, available, flags.get(role_id, ""))
        except CouncilError as error:
            cause = Message("{path}, role {id}: {cause}", path=ROUTING.path(config_root), id=role.id, cause=error.cause)
            mend = Message("Use `models set --role {id}` or `models reset --role {id}`.", id=role.id)
            raise CouncilError(cause, Message("{hint} {mend}", hint=error.hint, mend=mend)) from None
    return routes


def with_model(planned: dict[str, Route], model: str, usual: Provider) -> dict[str, Route]:
    """The routes of a plan that change when it is resumed with that model."""
    available = models.installed(usual)
    changed = {}
    for role_id, name in _flagged({key: one.provider for key, one in planned.items()}, model, available).items():
        route = planned[role_id]
        effort = available.on(route.provider).fit_effort(route.reasoning_effort, name)
        changed[role_id] = Route(name, effort, "flag", provider=route.provider, uses_credits=route.uses_credits)
    return changed


def context_window(model: str) -> int:
    """In tokens. An inherited or unlisted model gets the figure in Codex's config.toml, or a cautious one."""
    offered = (models.installed().offered or {}).get(model)
    if offered and offered.context_window:
        return offered.context_window
    stated = codex_config.read().get("model_context_window").replace("_", "")
    return int(stated if stated.isdecimal() else resources.table("models")["cautious_context_window"])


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
        "provider": available.provider,
        "own_models": available.own_models,
        "unmatched": storage.unmatched(entries),
        "path": str(ROUTING.path(config_root)),
    }


def show(role: str, config_root: str = "") -> Json:
    found = roles.find(role)
    overrides = storage.read_by_role(ROUTING, config_root)
    return _describe(found, overrides.get(found.id, {}), models.installed())


def set_route(
    role: str = "", model: str = "", reasoning: str = "", every: bool = False, config_root: str = "", provider: str = ""
) -> Json:
    """Stores the fields that are given, for one role or for all. If one role cannot take them, none does."""
    chosen = choose_roles(role, every)
    if not (model or reasoning or provider):
        raise CouncilError("There is nothing to set.", Message("Give {--model}, {--reasoning} or {--provider}."))
    available = models.installed()
    change = {"reasoning_effort": reasoning.strip().lower()} if reasoning else {}
    if provider.strip().lower() == INHERIT:
        change["provider"] = ""
    elif provider:
        change["provider"] = provider.strip()
        codex_config.check_provider(change["provider"], codex_config.read())
        chosen = [each for each in chosen if not (every and each.kind == "team")]
    with storage.updating(ROUTING, config_root) as document:
        entries = document["roles"]
        for each in chosen:
            entry = entries[each.id] = {**storage.remove(entries, each.id), **change}
            if model:
                entry["model"] = available.on(entry.get("provider") or "").find(model)
            try:
                _route(each, entry, available)
            except CouncilError as error:
                mend = "" if model and reasoning else Message("A field is kept unless you give it too.")
                cause = Message("{id}: {cause}", id=each.id, cause=error.cause)
                raise CouncilError(cause, joined(" ", (error.hint, mend))) from None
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


def _flagged(providers: dict[str, str], model: str, available: models.Models) -> dict[str, str]:
    """The roles that a run's model is for. It moves no seat to another provider, and a mixed council stays mixed."""
    if not model:
        return {}
    usual = [role_id for role_id, provider in providers.items() if provider in ("", available.provider)]
    return {role_id: available.on(providers[role_id]).find(model) for role_id in usual or providers}


def _route(role: roles.Role, override: Json, usual: models.Models, flag: str = "") -> Route:
    _refuse_misspelt_fields(override)
    provider, stored_effort = override.get("provider") or "", override.get("reasoning_effort")
    available = usual.on(provider)
    if flag:
        route = Route(flag, source="flag")
    elif override.get("model"):
        route = Route(available.find(override["model"]), source="override")
    elif available.own_models:
        route = Route(source="provider")
    elif (current := available.current(role.model)) != role.model:
        route = Route(current, source="replaced", replaces=role.model, default_model=True)
    else:
        route = Route(role.model, source="override" if stored_effort else "default", default_model=True)
    if provider and role.kind == "team":
        raise CouncilError("A team's agent uses its thread's provider.", "Name a provider for a council's roles only.")
    if (provider and not (flag or override.get("model"))) or (available is not usual and route.model == INHERIT):
        cause = Message('A route to the provider "{provider}" needs one of its models.', provider=provider)
        raise CouncilError(cause, "Name the model too.")
    if stored_effort:
        effort = available.find_effort(stored_effort, route.model)
    else:
        effort = INHERIT if available.own_models else available.fit_effort(role.reasoning_effort, route.model)
    return route._replace(reasoning_effort=effort, provider=provider, uses_credits=not available.own_models)


def _refuse_misspelt_fields(override: Json) -> None:
    """Other keys are passed over, but a near miss would leave a role on its default unseen."""
    fields = ("model", "reasoning_effort", "provider")
    for key in [key for key in override if key not in fields]:
        import difflib

        if near := difflib.get_close_matches(key[:100].lower(), fields, n=1, cutoff=0.7):
            cause = Message('A route has no field "{key}".', key=key[:100])
            raise CouncilError(cause, Message('Rename it to "{near}".', near=near[0]))


def _describe(role: roles.Role, override: Json, available: models.Models) -> Json:
    """An override that no longer works is shown with its problem, so that it can be found and mended."""
    problem = None
    try:
        route = _route(role, override, available)
    except CouncilError as error:
        problem = str(error)
        effort = override.get("reasoning_effort") or role.reasoning_effort
        route = Route(override.get("model") or role.model, effort, "override", provider=override.get("provider") or "")
    advisory, available = role.kind == "chairman", available.on(route.provider)
    return {
        "role": role.id,
        "name": role.name or role.title(next(iter(role.briefs))),
        "kind": role.kind,
        **route._asdict(),
        "default": {"model": role.model, "reasoning_effort": role.reasoning_effort},
        "spawn_override": None if advisory or problem else route.spawn_override,
        "advisory": advisory,
        "offered": None if available.offered is None else route.model in (*available.offered, INHERIT),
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
