"""The operations on a session, which both doors share. `scheduler` adds the one that asks a back end."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from council.backends import Attempt
from council.base.errors import FAILED, CouncilError, unknown
from council.base.jsondata import Json
from council.base.messages import Message, fixed
from council.base.resources import quoted
from council.engine import allowance, attendance, costs, gate, invocations, proving, rerouting, sessions, views
from council.engine.protocol import Registry
from council.engine.sessions import Session
from council.judging.rules import check_decision
from council.model import roles
from council.model.events import (
    Answered,
    Asked,
    Consented,
    Decided,
    Events,
    Failed,
    Finalized,
    Gauged,
    Observed,
    Proceeded,
    Skipped,
    add_up,
)
from council.model.plan import SESSION, Cost, Job, Plan, Step
from council.model.terms import Door, FinalState
from council.model.verdict import Section, Verdict

MAX_KEPT_REPLY = 100_000


def start(plan: Plan, protocols: Registry, consented: bool) -> Session:
    def furnish(draft: Session) -> None:
        if consented:
            draft.add(Consented(plan.estimate.cap))
        views.write_plan(draft)
        views.write_state(draft, result(draft))

    session = sessions.create(plan, protocols, furnish)
    views.write_prompts(session, step(session).jobs, caller=True)
    invocations.note(session, "init")
    return session


def consent(session: Session, cap: int = 0) -> None:
    """Records that the user accepts the estimate, or sets another cap on the whole session."""
    with session.changing():
        if not session.events.last(Consented) or cap:
            session.add(Consented(cap or session.plan.estimate.cap))


def cap(session: Session) -> int:
    given = session.events.last(Consented)
    return given.cap if given else session.plan.estimate.cap


def step(session: Session) -> Step:
    wanted = session.step()
    jobs = (job._replace(seat=rerouting.seated(session.events, job.id, job.seat)) for job in wanted.jobs)
    wanted = wanted._replace(jobs=tuple(jobs))
    if SESSION in wanted.reason:
        return wanted._replace(reason=wanted.reason.replace(SESSION, quoted(str(session.path))))
    return wanted


def reservation(session: Session, job: Job, via: Door) -> int:
    expected = costs.expected(session.plan, job, via)
    return expected.input_tokens + expected.output_tokens


def within_cap(session: Session, wanted: Step, via: Door) -> Step:
    """Pauses a step none of whose jobs the cap has room for. A thread's own answer is not ours to meter."""
    spent, limit = session.events.spent, cap(session)
    if not wanted.jobs or (not spent and limit >= session.plan.estimate.total):
        return wanted
    needs = [0 if job.for_caller and via != "terminal" else reservation(session, job, via) for job in wanted.jobs]
    if min(needs) == 0 or spent + min(needs) <= limit:
        return wanted
    figures = {"spent": spent, "cap": limit, "needs": sum(needs), "enough": next_cap(session, via)}
    return Step("paused", reason=session.plan.say("verdict.cap", **figures))


def at_cap(session: Session, via: Door) -> bool:
    wanted = step(session)
    return bool(wanted.jobs) and not within_cap(session, wanted, via).jobs


def remaining(session: Session, via: Door) -> list[Cost]:
    return allowance.remaining(session.plan, session.events, step(session).jobs, via)


def next_cap(session: Session, via: Door) -> int:
    return allowance.next_cap(session.plan, session.events, remaining(session, via))


def advance(session: Session, via: Door | None = None) -> Step:
    """Takes in filled forms, writes the next prompts, and says what the session is waiting for.

    `via` is how those jobs will be answered, where that is not as planned.
    """
    proving.catch_up(session)
    with session.changing():
        if gate.take_forms(session):
            views.write_state(session, result(session))
        wanted = within_cap(session, step(session), via or session.plan.request.via)
        views.write_prompts(session, wanted.jobs, caller=via != "terminal")
    return wanted


def record(session: Session, job_id: str, reply: str, observed: Observed) -> None:
    """Stores an answer that a person or a thread hands in. One that the gate refuses is an error, and is not kept."""
    with session.changing():
        gate.take_forms(session)
        session.add(_checked(session, job_id, reply, observed))
    proving.catch_up(session)


def take(session: Session, job_id: str, role: str, attempt: Attempt) -> Attempt:
    """Stores a back end's attempt, whatever came of it. Where the gate refuses its reply, it comes back as failed.

    Forms are not read first: a fault in one must not cost an answer that was paid for.
    """
    with session.changing():
        if not attempt.failure:
            try:
                answered = _checked(session, job_id, attempt.reply, attempt.observed)
            except CouncilError as error:
                attempt = attempt._replace(failure="invalid", message=error.cause)
            else:
                session.add(answered)
                return attempt
        reply = attempt.reply[:MAX_KEPT_REPLY]
        session.add(Failed(job_id, attempt.failure, attempt.message, reply, attempt.observed, role))
    return attempt


def _waiting_job(session: Session, job_id: str) -> Job:
    job_id = job_id.strip().lower()
    jobs = {job.id.lower(): job for job in step(session).jobs}
    if job_id in jobs:
        return jobs[job_id]
    if session.events.settled(job_id):
        raise CouncilError(
            Message("{job_id} is already {state}.", job_id=job_id, state=fixed(session.events.status(job_id))),
            "`next` lists the waiting seats.",
        )
    if any(job_id == planned.role for planned in session.plan.seats):
        raise CouncilError(
            Message("{job_id} is not being asked now.", job_id=job_id),
            Message("Waiting: {names}.", names=", ".join(jobs) or Message("nobody")),
        )
    raise unknown(Message("waiting seat"), job_id, jobs)


def _checked(session: Session, job_id: str, reply: str, observed: Observed) -> Answered:
    job = _waiting_job(session, job_id)
    return Answered(job.id, gate.read_reply(session, job, reply), observed, job.seat.role)


def _with_their_parts(plan: Plan, seats: Sequence[str]) -> list[str]:
    """A member who reads long material has several jobs, and their name stands for all of them."""
    shared = [cost for cost in plan.estimate.costs if cost.kind == "member"]
    return [job for seat in seats for job in [cost.seat for cost in shared if cost.role == seat] or [seat]]


def check_skips(plan: Plan, seats: Sequence[str], waiting: Sequence[Job] = ()) -> None:
    known = [*(cost.seat for cost in plan.estimate.costs if cost.kind != "thread"), *(job.id for job in waiting)]
    for seat in _with_their_parts(plan, seats):
        if seat not in known:
            raise unknown(Message("seat"), seat, known)


def skip(session: Session, seats: Sequence[str]) -> None:
    """Goes on without these seats. A seat that has answered keeps its answer."""
    with session.changing():
        gate.take_forms(session)
        waiting = step(session).jobs
        check_skips(session.plan, seats, waiting)
        role_of = {cost.seat: cost.role for cost in session.plan.estimate.costs}
        role_of |= {job.id: job.seat.role for job in waiting}
        for seat in _with_their_parts(session.plan, seats):
            if not session.events.settled(seat):
                session.add(Skipped(seat, role=role_of[seat]))


def proceed(session: Session) -> None:
    """The user's word to go on from a protocol's pause."""
    with session.changing():
        gate.take_forms(session)
        wanted = step(session)
        if not wanted.pause:
            raise CouncilError(
                "This session is not waiting for your word.", wanted.reason or Message("Leave {--continue} out.")
            )
        session.add(Proceeded(wanted.pause))


def finalize(
    session: Session,
    final_state: FinalState | None = None,
    manifest: Json | None = None,
    via: Door | None = None,
    reason: str = "",
) -> Verdict:
    """Closes the session if its protocol is done, and rebuilds every view either way."""
    proving.catch_up(session)
    with session.changing():
        gate.take_forms(session)
        if manifest is not None:
            gate.take_manifest(session, manifest)
        done = step(session).state == "done"
        if done and final_state:
            _decide(session, final_state, reason)
        if closing := done and not session.events.finalized:
            session.add(Finalized())
        verdict = result(session, via)
        if closing:
            invocations.note(session, "finalize", verdict.final_state)
            with suppress(CouncilError):  # The next estimate names a damaged profile; a verdict does not need it.
                remember(session)
        views.write_plan(session)
        views.write_state(session, verdict)
    return verdict


def remember(session: Session) -> bool:
    """Teaches the user's profile, if they keep one, how much the seats wrote against how much we guessed."""
    estimate = session.plan.estimate
    used = {event.job: event.observed.usage for event in session.events.of(Answered) if event.observed.usage}
    measured = [cost for cost in estimate.costs if cost.seat in used]
    if not measured:
        return False
    from council.settings import profile

    guessed = round(sum(cost.output_tokens for cost in measured) / estimate.calibration)
    usage = add_up(used[cost.seat] for cost in measured)
    return profile.remember(session.plan.request.config_root, session.id, guessed, usage)


def _decide(session: Session, state: FinalState, reason: str) -> None:
    undecided = Events(event for event in session.events.log if event.kind != "decision")
    check_decision(session.plan, undecided, session.protocol.verdict(session.plan, undecided), state)
    decision = Decided(state, reason=reason)
    if session.protocol.verdict(session.plan, Events([*undecided.log, decision])).final_state != state:
        raise CouncilError("This kind of session has an outcome of its own.", "Leave --final-state out.", FAILED)
    session.add(decision)


def refresh(session: Session) -> None:
    """Brings the views up to date after answers were recorded."""
    with session.changing():
        views.write_state(session, result(session))


def result(session: Session, via: Door | None = None) -> Verdict:
    """The verdict as it stands. Reads only."""
    wanted = step(session)
    via = via or session.plan.request.via
    capped = within_cap(session, wanted, via)
    verdict = session.protocol.verdict(session.plan, session.events)
    return verdict._replace(
        session=str(session.path),
        notes=(*verdict.notes, *proving.notes(session.plan, session.events)),
        status="completed" if wanted.state == "done" else "incomplete",
        paused=capped.reason,
        next_cap=next_cap(session, via) if wanted.jobs and not capped.jobs else 0,
        limits=tuple(session.events.of(Gauged)),
        seats=attendance.of(session, wanted, via),
        usage=session.events.usage,
        pooled=session.protocol.pooled,
        sections=(*verdict.sections, *(_exchange(session.plan, one) for one in session.events.of(Asked) if one.answer)),
    )


def _exchange(plan: Plan, asked: Asked) -> Section:
    title = plan.say("ask.title-finding" if asked.finding else "ask.title", finding=asked.finding)
    who = roles.label(plan, asked.role)
    return Section(title, f"{asked.question}\n{plan.say('ask.answer', who=who, answer=asked.answer)}")
