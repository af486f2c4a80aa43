"""`waive` and `ask`: what a user may say to a verdict. No tool changes their files; the thread runs `apply` itself."""

from __future__ import annotations

from council.backends.codex import providers, readiness
from council.backends.codex.exec import Host
from council.base import codex, schema
from council.base.errors import FAILED, CouncilError
from council.base.jsondata import Json
from council.base.mcp_calls import Call
from council.engine import questions, steering, waivers
from council.engine.sessions import Session
from council.mcp import asking, reporting
from council.mcp.wording import advice, for_thread, paged, present


def waive(call: Call) -> Json:
    given = call.arguments
    session = reporting.open_session(call, given.get("session", "last"))
    waiver = waivers.waive(session, given["finding"], given["reason"], None)
    data, text = waivers.outcome(session, waiver, steering.close(session, call.shadow, "tools"))
    return {**data, "text": for_thread(text), "next": advice("waived")}


def ask(call: Call) -> Json:
    """Codex asks the user nothing before this tool, so it spends only on the answer to our own question."""
    session, question, accept = _prepared(call, call.arguments)
    yes = session.plan.say("ask.choice")
    decision = asking.ask(call, session.plan, [question.words, accept["cost"]], {"run": yes})
    if decision == "run":
        return _answered(call, session, question)
    if decision == "cancel":
        return {"asked": False, "next": advice("cancelled")}
    return {"asked": False, "cost": accept["cost"], "accept": accept, "next": advice("ask-question")}


def accepted(call: Call) -> Json:
    """`run` with a question's `accept`, which the client's own approval has shown to the user."""
    given = call.arguments["accept"]
    shape = schema.closed(dict.fromkeys(("cost", "session", "question", "finding"), schema.TEXT), {"finding"})
    session, question, accept = _prepared(call, schema.check(given, shape, "accept"))
    if given != accept:
        raise CouncilError("Nothing was asked: accept differs from what ask gave.", "Call ask again.", FAILED)
    return _answered(call, session, question)


def _prepared(call: Call, given: Json) -> tuple[Session, questions.Question, Json]:
    codex.refuse_nesting()
    session = reporting.open_session(call, given.get("session", "last"))
    question = questions.prepare(session, given["question"], given.get("finding") or None)
    providers.check_resume(session.plan.request.thread_id, call.thread_id)
    readiness.check(question.plan)
    accept = {"cost": questions.cost_line(question), "session": session.id, "question": question.words}
    return session, question, {**accept, **present(finding=question.finding)}


def _answered(call: Call, session: Session, question: questions.Question) -> Json:
    result = questions.as_json(session, questions.ask(session, question, Host, call.stop))
    first, *rest = paged(result["answer"])
    return {**result, "answer": first, "next": advice("read" if rest else "", "answered")}
