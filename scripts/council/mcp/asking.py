"""Asks the user through the client. The model sees neither the question nor the answer, and so cannot give it."""

from __future__ import annotations

import time
from collections.abc import Iterable
from typing import Literal

from council.base.jsondata import Json
from council.base.mcp_calls import TURN, Call
from council.engine import affording, allowance, gauging, rerouting, runner, steering
from council.engine.sessions import Session
from council.mcp.wording import for_thread
from council.model.events import Answered, Events, Proceeded, Skipped
from council.model.plan import Cost, Plan
from council.reports import question

Decision = Literal["run", "fast", "cancel", "unasked"]
READING_SECONDS = 1  # Nobody reads the question in less.


def is_possible(call: Call) -> bool:
    return call.offers_forms and call.told(TURN, "turn_trigger") != "exec"


def to_start(call: Call, plan: Plan, fast: Plan | None, more: list[str]) -> Decision:
    choices: dict[Decision, str] = {"run": question.say(plan, "choice.run")}
    if fast:
        choices["fast"] = question.close_reading(fast)
    decision = ask(call, plan, [*question.to_start(plan), *more], choices)
    if decision in choices and plan.request.token_budget == "expanded":
        again = ask(call, plan, [question.say(plan, "expanded")], {decision: choices[decision]})
        return "cancel" if again == "unasked" else again
    return decision


def to_go_on(call: Call, session: Session, given: Json, gauge: gauging.Gauge) -> tuple[Decision, Json, str]:
    """The decision, the arguments that a yes stands for, and the question. Where nothing is at stake, none is asked."""
    plan, events, wanted = session.plan, session.events, runner.step(session)
    steps: Json = {key: given[key] for key in ("skip", "continue", "max_tokens", "model") if key in given}
    if wanted.pause and wanted.state == "paused":
        steps["continue"] = True
    runner.check_skips(plan, steering.skipped(steps), wanted.jobs)
    left = _left(session, steps)
    if not (allowance.metered(left) or steps) or (steps.get("continue") and not wanted.pause):
        return "run", steps, ""  # Steering refuses a `continue` that has no pause to lift.
    if "max_tokens" in steps:
        affording.check_session(session, steps["max_tokens"], "tools", steering.skipped(steps))
    elif events.spent + allowance.metered(left) > runner.cap(session) or runner.at_cap(session, "tools"):
        steps["max_tokens"] = allowance.rounded_up(events.spent + 2 * allowance.metered(left))
    caps = (runner.cap(session), steps.get("max_tokens", runner.cap(session)))
    left += [cost for cost in plan.estimate.costs if cost.kind == "thread"]
    lines = [
        *question.to_go_on(plan, left, len(events.of(Answered)), events.spent, caps),
        for_thread(wanted.reason).partition("\n")[0] if steps.get("continue") else "",
        question.say(plan, "skip", who=", ".join(steering.skipped(steps))) if steps.get("skip") else "",
        question.say(plan, "model", model=steps["model"]) if "model" in steps else "",
        *gauging.left(plan.language, gauge, 0.5),
    ]
    return ask(call, plan, lines, {"run": question.say(plan, "choice.resume")}), steps, question.plain(lines)


def _left(session: Session, steps: Json) -> list[Cost]:
    """What would remain after those steps, at the pace at which these seats have been spending."""
    plan, pause = session.plan, runner.step(session).pause if steps.get("continue") else ""
    lifted = [Proceeded(pause)] if pause else []
    events = Events([*session.events.log, *(Skipped(job) for job in steering.skipped(steps)), *lifted])
    left = allowance.remaining(plan, events, session.protocol.step(plan, events).jobs, "tools")
    left = rerouting.repriced(session, left, steps.get("model", ""))
    offer = (runner.result(session, "tools").offer or {}) if pause else {}  # It prices a round that was not planned.
    times = max(allowance.overrun(plan, events), offer.get("tokens", 0) / max(1, allowance.tokens(left)))
    return [cost if cost.by_thread else allowance.scaled(cost, times) for cost in left]


def ask(call: Call, plan: Plan, lines: Iterable[str], choices: dict[Decision, str]) -> Decision:
    if not is_possible(call):
        return "unasked"
    choices = {**choices, "cancel": question.say(plan, "choice.cancel")}
    field = {
        "type": "string",
        "title": question.say(plan, "field"),
        "enum": [*choices],
        "enumNames": [*choices.values()],
    }
    # The field is required, since a thread with full access accepts an empty form by itself.
    form = {"type": "object", "properties": {"decision": field}, "required": ["decision"]}
    asked_at = time.monotonic()
    reply = call.elicit({"message": question.plain(map(for_thread, lines)), "requestedSchema": form})
    if call.stop.is_set():
        return "cancel"
    # Under the policy `never` Codex declines by itself, and only its speed tells that from a user who declines.
    automatic = call.from_codex and time.monotonic() - asked_at < READING_SECONDS
    if not isinstance(reply, dict) or (automatic and reply.get("action") == "decline"):
        return "unasked"
    content = reply.get("content") if reply.get("action") == "accept" else None
    chosen = content.get("decision") if isinstance(content, dict) else None
    return next((name for name in choices if name == chosen), "cancel")
