"""`models` and `alters`."""

from __future__ import annotations

from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.mcp_calls import Call
from council.base.messages import Message, joined
from council.settings import alters as tuning
from council.settings import routing

ROUTE_KEYS = ("role", "model", "reasoning_effort", "provider", "source", "replaces", "advisory", "problem")


def models(call: Call) -> Json:
    given = call.arguments
    one, some = ("role",), ("role", "all")
    action = _action(given, {"list": (), "show": one, "set": (*some, "model", "reasoning", "provider"), "reset": some})
    role, every = given.get("role", ""), given.get("all", False)
    if action == "show":
        return routing.show(role)
    if action == "set":
        model, reasoning, provider = (given.get(key, "") for key in ("model", "reasoning", "provider"))
        data = routing.set_route(role, model, reasoning, every, provider=provider)
    else:
        data = routing.list_routes() if action == "list" else routing.reset(role, every)
    routes = [{key: route[key] for key in ROUTE_KEYS if route[key]} for route in data["routes"]]
    return {**{key: value for key, value in data.items() if value and key != "models"}, "routes": routes}


def alters(call: Call) -> Json:
    given = call.arguments
    change = ("role", *tuning.LIMITS)
    takes = {"list": (), "show": ("role",), "preview": change, "configure": change, "reset": ("role", "all")}
    action, role = _action(given, takes), given.get("role", "")
    if action == "list":
        return tuning.list_alters()
    if action == "show":
        return tuning.show(role)
    if action == "reset":
        return tuning.reset(role, given.get("all", False))
    fields = {field: given[field] for field in tuning.LIMITS if field in given}
    return tuning.preview(role, fields) if action == "preview" else tuning.configure(role, fields)


def _action(given: Json, takes: dict[str, tuple[str, ...]]) -> str:
    """The action, once it is known to use every argument that came with it."""
    action: str = given.get("action", "list")
    for key in given:
        if key not in ("action", *takes[action]):
            fitting = joined(" or ", (name for name, keys in takes.items() if key in keys))
            cause = Message("The action {action} does not take `{key}`.", action=action, key=key)
            raise CouncilError(cause, Message("Leave it out, or use {fitting}.", fitting=fitting))
    if "role" in takes[action] and "all" not in takes[action] and "role" not in given:
        cause = Message("The action {action} needs `role`.", action=action)
        raise CouncilError(cause, "The action list names the roles.")
    return action
