"""`estimate`, and the `accept` object that ties a run to the cost and the material that the user was shown.

An estimate is not stored, so its plan waits in memory. A server that has started since (a resumed thread gets a new
one) plans again from the request inside `accept`, and goes on only if that gives the very same object.
"""

from __future__ import annotations

import hashlib
import re
import tempfile
import threading
from pathlib import Path

from council import protocols
from council.backends.codex import providers, readiness
from council.backends.codex.limits import Probe
from council.base import codex, files, jsondata, places, schema
from council.base.errors import FAILED, CouncilError
from council.base.jsondata import Json
from council.base.mcp_calls import TURN, Call
from council.base.messages import Message
from council.base.resources import say
from council.engine import affording, allowance, flags, gauging, planner, requests, runner, steering
from council.engine.sessions import Session
from council.mcp import definitions, permissions, reporting
from council.mcp.wording import advice, fitted, for_thread, present
from council.model.plan import Plan
from council.model.request import Request
from council.reports import estimates

ACCEPT_KEYS = ("cost", "tokens", "request", "id")
NEED_WORKSPACE = ("files", "references", "diff", "read_repo", "workflow", "delta_from")
MAX_ECHOED = 1000  # The thread retypes `accept`, so a request of more characters stays out of it.
MAX_HELD = 16
MAX_NAMED = 8
AGAIN = "Call estimate again, show the user any change in cost, and pass its accept to run unchanged."

_held: dict[str, tuple[Plan, Json]] = {}
_holding = threading.Lock()


def estimate(call: Call) -> Json:
    with Probe(call.thread_id) as gauge:
        return offer(call, gauge)


def offer(call: Call, gauge: gauging.Gauge) -> Json:
    """The estimate, with the `accept` that `run` takes."""
    plan = _plan(call, call.arguments)
    if codex.find():  # A cost can be told without Codex, but nobody should agree to a run that is known to fail.
        readiness.check(plan)
    accept = _accept(plan, call.arguments)
    with _holding:
        _held[accept["id"]] = (plan, call.arguments)
        for old in list(_held)[:-MAX_HELD]:
            del _held[old]
    full = estimates.as_json(gauging.noted(plan, gauge))
    sources = [source.path for source in plan.material.sources]
    # The notes say in words what a protocol's larger details hold.
    figures = {key: value for key, value in plan.details.get("shown", {}).items() if not isinstance(value, dict)}
    if len(sources) > MAX_NAMED:
        sources[MAX_NAMED:] = [f"+{len(sources) - MAX_NAMED}"]
    shown, too_long = fitted(
        {
            **estimates.totals(plan.estimate),
            "thread_tokens": allowance.tokens(c for c in plan.estimate.costs if c.kind == "thread"),
            **{key: full[key] for key in ("protocol", "domain", "type", "mode")},
            "seats": _seats_by_route(plan),
            "material": sources,
            "cost": estimates.summary(plan),
            "notes": [for_thread(note) for note in full["notes"]],
            **figures,
            "accept": accept,
        }
    )
    is_expanded = plan.request.token_budget == "expanded"
    steps = advice("ask", "expanded" if is_expanded else "", "exec" if call.from_codex else "")
    return {**shown, **present(too_long_to_show=too_long), "next": steps}


def accepted(call: Call) -> Session:
    """The session of this `accept`, which the first call creates and every later one finds."""
    accept = call.arguments["accept"]
    if not re.fullmatch(r"[0-9a-f]{1,16}-[0-9a-f]{12}", str(accept.get("id"))):
        raise _altered()
    receipt = places.state_root() / "accepted" / f"{accept['id']}.json"
    plan = None if receipt.exists() else _consented_plan(call)
    with places.writing(receipt.parent):
        files.make_folder(receipt.parent)
        with files.lock(receipt.parent / ".lock"):
            if plan and not receipt.exists():
                session = runner.start(plan, protocols, consented=True)
                files.write_json(receipt, {"format": 1, "session": session.id, "accept": accept})
    shape = {"type": "object", "required": ["session", "accept"], "properties": {"session": schema.TEXT}}
    stored = schema.check(files.read_json(receipt), shape, str(receipt))
    if stored["accept"] != accept:
        raise _altered()
    return reporting.open_session(call, stored["session"])


def _consented_plan(call: Call) -> Plan:
    accept = call.arguments["accept"]
    if held := _held.get(accept["id"]):
        plan, arguments = held
    elif "request" in accept:
        arguments = schema.check(accept["request"], definitions.every()["estimate"]["inputSchema"], "accept.request")
        plan = _plan(call, arguments)._replace(seed=int(accept["id"].partition("-")[0], 16))
    else:
        raise CouncilError("Nothing was started: this server does not hold that estimate.", AGAIN, FAILED)
    expected = _accept(plan, arguments)
    if expected["id"] != accept["id"]:
        cause = "Nothing was started: the request, its material or the settings have changed since the estimate."
        raise CouncilError(cause, AGAIN, FAILED)
    if expected != accept:
        raise _altered()
    if plan.request.token_budget == "expanded" and not call.arguments.get("confirm_expanded"):
        hint = "Ask the user about it. If they agree, add confirm_expanded: true."
        raise CouncilError("Nothing was started: the expanded budget needs a consent of its own.", hint, FAILED)
    runner.check_skips(plan, steering.skipped(call.arguments))
    permissions.check_session(call, plan)
    readiness.check(plan)
    return plan


def _altered() -> CouncilError:
    return CouncilError("Nothing was started: accept differs from the estimate's, in its cost or elsewhere.", AGAIN)


def _plan(call: Call, arguments: Json) -> Plan:
    return planned(call, read_request(call, arguments))


def planned(call: Call, request: Request) -> Plan:
    plan = planner.make(request, protocols)
    for earlier in filter(None, (plan.request.delta_from, plan.request.continues)):
        reporting.open_session(call, earlier)  # Seats are shown its material, so the thread must be allowed to read it.
    affording.check_plan(request, plan, protocols)
    return plan


def read_request(call: Call, arguments: Json) -> Request:
    root = call.workspace()
    request = requests.read(arguments)
    if not root and (needy := flags.stated(request, *NEED_WORKSPACE)):
        cause = Message("This client names no workspace, so `{name}` cannot be used.", name=next(iter(needy)))
        raise CouncilError(cause, "Pass the material as `text`, or have the client offer its folder as a root.")
    if request.delta_from.lower() not in ("", "last"):
        request = request._replace(delta_from=str(reporting.locate(call, request.delta_from)))
    model, effort = call.told(TURN, "model"), call.told(TURN, "reasoning_effort")
    providers.of_thread(call.thread_id, model)  # Only here is the thread's model known.
    place = root or tempfile.gettempdir()
    request = request._replace(root=place, confined=True, via="tools", forbidden=permissions.forbidden(call, root))
    permissions.check_request(request)
    return request._replace(thread_id=call.thread_id, thread_model=model, thread_effort=effort)


def fingerprint(plan: Plan) -> str:
    """A digest of everything that the user agrees to."""
    frozen = (plan.request._replace(thread_id=""), plan.material, plan.seats, plan.details, plan.estimate.costs)
    digest = hashlib.sha256(jsondata.dumps(frozen, compact=True).encode("utf-8", "replace"))
    digest.update(ascii((plan.reviewed_commit, plan.guidance)).encode())
    for image in plan.material.images:  # A plan holds only their paths.
        digest.update(Path(image).read_bytes())
    return digest.hexdigest()[:12]


def _accept(plan: Plan, arguments: Json) -> Json:
    """Codex shows this to the user when it asks whether `run` may go ahead."""
    echoed = {"request": arguments} if len(jsondata.dumps(arguments, compact=True)) <= MAX_ECHOED else {}
    name = f"{plan.seed:x}-{fingerprint(plan)}"
    return {"cost": _cost(plan), "tokens": plan.estimate.total, **echoed, "id": name}


def _cost(plan: Plan) -> str:
    estimate, language = plan.estimate, plan.language
    priced = sum(cost.credits or 0 for cost in estimate.costs)
    credits = say(language, "mcp.credits" if estimate.credits is None else "mcp.all-credits", credits=priced)
    words = [say(language, "mcp.cost", total=estimate.total, credits=credits if priced else "", cap=estimate.cap)]
    if plan.request.token_budget == "expanded":
        words.append(say(language, "mcp.expanded"))
    words += [say(language, f"mcp.tool.{tool}") for tool in sorted({t for seat in plan.seats for t in seat.tools})]
    return "".join(words)


def _seats_by_route(plan: Plan) -> dict[str, str]:
    roles: dict[str, dict[str, None]] = {}
    for cost in plan.estimate.costs:
        if cost.kind != "thread":
            roles.setdefault(f"{cost.model}/{cost.reasoning_effort}", {})[cost.role] = None
    return {route: " ".join(names) for route, names in roles.items()}
