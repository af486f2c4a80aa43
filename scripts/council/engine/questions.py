"""`ask`, for both doors: one seat answers from the record. The answer is kept, and is no part of the verdict."""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress

from council.backends import Attempt, Backend, Failure
from council.base import resources, schema
from council.base.errors import FAILED, CouncilError
from council.base.jsondata import Json
from council.base.messages import Message
from council.base.records import NamedTuple
from council.engine import costs, gate, prompting, runner, scheduler, views, waivers
from council.engine.sessions import Session
from council.judging import ledger
from council.material import quotes, secrets
from council.model import roles
from council.model.events import Asked, Observed, Usage
from council.model.plan import Cost, Job, Plan, Seat
from council.model.verdict import Finding, Verdict
from council.reports import changes

MOST_CHARACTERS = 4000
WHOLE_UP_TO = 120_000  # Characters. Of longer material, the seat gets the passages in question.
PASSAGE_RADIUS = 1500
MOST_FINDINGS = 60
ANSWER_TOKENS = 400


class Question(NamedTuple):
    words: str
    finding: str
    job: Job
    cost: Cost
    plan: Plan  # The session's, with only the seat that answers.


def prepare(session: Session, words: str, name: str | None) -> Question:
    """Spends nothing."""
    if not words.strip():
        raise CouncilError("The question is empty.", "Say what you want to know.")
    if len(words) > MOST_CHARACTERS:
        raise CouncilError(
            Message("The question is over {most_characters:,} characters.", most_characters=MOST_CHARACTERS),
            "Ask a shorter one.",
        )
    if runner.step(session).jobs:
        raise CouncilError("Some seats have yet to answer.", "Go on with `run --session`, and ask afterwards.")
    words, verdict = secrets.mask(words.strip())[0], runner.result(session)
    item = None if name is None else waivers.find(verdict, name)
    seat = _seat(session.plan, item)
    # It is asked as from a terminal, even where a thread answered for this seat before.
    plan = session.plan._replace(seats=(seat,), request=session.plan.request._replace(via="terminal"))
    findings = [item] if item else verdict.findings[:MOST_FINDINGS]
    whole = sum(len(source.text) for source in plan.material.sources) <= WHOLE_UP_TO
    places = [quotes.Place(True, one.path, None, one.span) for one in findings if one.span]
    passages = None if whole else quotes.passages(plan.material, places, PASSAGE_RADIUS // (1 if item else 5))
    record = [*_verdict_lines(verdict), *(line for one in findings for line in _finding_lines(one))]
    record += [f"Earlier question: {one.question} Answer: {one.answer}" for one in answered(session)[-5:]]
    parts = (
        prompting.brief(plan, passages),
        prompting.fence("the council's record", "\n".join(map(prompting.one_line, record)), plan.seed),
        prompting.role_brief(plan, seat),
        resources.prompt("ask", subject=f"finding {item.id}" if item else "the verdict"),
        prompting.fence("the user's question", words, plan.seed),
    )
    job = prompting.job(plan, seat, parts, schema.closed({"answer": schema.TEXT}), ANSWER_TOKENS, "question", False)
    job = job._replace(images=plan.material.images, check=_check)
    return Question(words, item.id if item else "", job, costs.expected(plan, job, "terminal"), plan)


def _seat(plan: Plan, item: Finding | None) -> Seat:
    """A finding's author, or else whoever had the last word."""
    authors = [seat for author in (item.authors if item else ()) for seat in plan.seats if seat.role == author]
    return (*authors, *plan.of_kind("chairman"), *reversed(plan.seats))[0]._replace(tools=())


def _verdict_lines(verdict: Verdict) -> Iterator[str]:
    yield f"Verdict: {verdict.final_state or verdict.outcome}, confidence {verdict.confidence}. {verdict.summary}"
    said = {"Choice": verdict.choice, "Next step": verdict.next_step, "Deliverable": verdict.deliverable}
    yield from (f"{name}: {text}" for name, text in said.items() if text)
    yield from (f"Note: {line}" for line in verdict.notes)
    yield from (f"Dissent: {line}" for line in verdict.dissent)
    yield from (f"Opinion of {one.seat}: {one.stance}. {one.recommendation}" for one in verdict.opinions)


def _finding_lines(item: Finding) -> Iterator[str]:
    for one in ledger.claims(item):
        grade = "correction" if one.correction else one.severity
        yield f'{one.id} ({grade}, {one.status}, by {", ".join(one.authors)}) "{one.quote}": {one.claim}'
        yield f"Fix for {one.id}: {one.fix} {changes.line(one)} {one.note}"
        yield from (f"{check.seat} ruled {one.id} {check.ruling}: {check.reason}" for check in one.checks)
    for one in {one.script: one for one in reversed(ledger.claims(item))}.values():
        if one.trial:
            yield f"Code ran a script for {one.id}, and the result is {one.proof}: {one.script}"
            yield f"Its output after the change: {one.trial.after.output}"


def _check(answer: Json) -> None:
    if not answer["answer"].strip():
        raise CouncilError("answer is empty.", "Answer the question.")


def answered(session: Session) -> list[Asked]:
    return [one for one in session.events.of(Asked) if one.answer]


def cost_line(question: Question) -> str:
    plan, cost = question.plan, question.cost
    priced = plan.say("ask.credits", credits=cost.credits) if cost.credits else ""
    total = cost.input_tokens + cost.output_tokens
    return plan.say("ask.cost", who=roles.label(plan, cost.role), model=cost.model, total=total, credits=priced)


def ask(
    session: Session,
    question: Question,
    connect: Callable[[Plan], AbstractContextManager[Backend]],
    stop: threading.Event,
) -> Asked:
    """Only with the user's consent."""
    job, failures = question.job, list[Failure]()
    with session.changing():  # Shows that the answer can be kept, before it is paid for.
        pass
    with connect(question.plan) as backend:
        while True:
            attempt, answer = _attempt(backend, job, stop), ""
            if not attempt.failure:
                try:
                    answer = gate.read_reply(session, job, attempt.reply)["answer"].strip()
                except CouncilError as error:
                    attempt = attempt._replace(failure="invalid", message=error.cause)
            if answer or (attempt.observed.usage or Usage()).total:
                with session.changing():
                    session.add(Asked(question.words, question.finding, answer, attempt.observed, job.seat.role))
                    views.write_state(session, runner.result(session))
            if answer:
                return answered(session)[-1]
            failures.append(attempt.failure)
            wait = backend.pause_before_retry(job, attempt.failure, failures.count(attempt.failure))
            if wait is None or stop.wait(wait):
                raise CouncilError(
                    Message("The question was not answered. {message}", message=attempt.message),
                    "Ask it again.",
                    FAILED,
                )


def _attempt(backend: Backend, job: Job, stop: threading.Event) -> Attempt:
    results: queue.Queue[Attempt] = queue.Queue()

    def work() -> None:
        try:
            results.put(backend.ask(job, job.prompt(), scheduler.Options().timeout))
        except Exception as error:  # We would otherwise wait for ever.
            results.put(Attempt("", Observed("exec"), "rejected", str(error)))

    threading.Thread(target=work, daemon=True).start()
    while True:
        if stop.is_set():
            backend.stop()
        with suppress(queue.Empty):
            return results.get(timeout=scheduler.TICK)


def as_json(session: Session, asked: Asked) -> Json:
    return {
        "session": str(session.path),
        "finding": asked.finding or None,
        "question": asked.question,
        "seat": asked.role,
        "answer": asked.answer,
        "usage": (asked.observed.usage or Usage())._asdict(),
    }
