"""Runs the scripts that a protocol asks for. Each result is an event, so nothing runs twice and no model reports it."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from council.base import files, places, resources
from council.base.errors import CouncilError
from council.base.jsondata import encode
from council.base.resources import say
from council.engine.protocol import Protocol
from council.engine.sessions import Session
from council.judging import proofs
from council.model.events import Answered, Consented, Events, Tried
from council.model.plan import Plan
from council.model.proofs import NOT_SERVED, Proving

LOCK_SECONDS = 3600


def planned(plan: Plan, protocol: Protocol) -> Plan:
    """Settles whether scripts can run, and tells the user before they consent."""
    language, request = plan.language, plan.request
    writes = any(seat.inspects for seat in plan.seats)
    if not (writes or protocol.scripts(plan, Events())):
        return plan
    from council.engine import requests, trials

    try:
        versions = trials.runnable(plan)
    except CouncilError as error:
        note = say(language, "proof.none", why=error.cause)
        if request.diff is None:  # The workspace may be at any version, or be another project.
            seats = (seat._replace(tools=(), inspects=False) if seat.inspects else seat for seat in plan.seats)
            plan = plan._replace(seats=tuple(seats))
        elif writes:  # The reviewer still reads.
            plan = plan._replace(proving=Proving(checksum=trials.checksum(plan), folder=trials.folder(plan)))
        return requests.with_notes(plan._replace(proving=plan.proving._replace(obstacle=note)), [note])
    note = say(
        language,
        "proof.will-run" if writes else "proof.will-rerun",
        folder=versions.folder,
        before=versions.before[:7],
        after=versions.after[:7] or say(language, "proof.working-tree"),
        seconds=resources.table("sandbox")["limits"]["seconds"],
    )
    proving = Proving(versions, trials.checksum(plan), folder=versions.folder if writes else "")
    return requests.with_notes(plan._replace(proving=proving), [note])


def catch_up(session: Session, stopped: Callable[[], bool] = lambda: False) -> None:
    """Runs each script that is waiting. Other writers go on meanwhile, since a script can take minutes."""
    versions = session.plan.proving.versions
    if not (versions and session.events.last(Consented) and _waiting(session)):
        return
    from council.engine import trials

    with places.writing(session.path), files.lock(session.path / ".proof.lock", LOCK_SECONDS):
        session.reload()
        for script in _waiting(session):
            try:
                if trials.checksum(session.plan) != session.plan.proving.checksum:
                    raise CouncilError(session.plan.say("proof.edited"))
                event = Tried(proofs.digest(script), encode(trials.run(session.plan, versions, script, stopped)))
            except CouncilError as error:
                event = Tried(proofs.digest(script), None, error.cause)
            if stopped():
                return
            with session.changing():
                session.add(event)


def _waiting(session: Session) -> list[str]:
    return proofs.untried(session.protocol.scripts(session.plan, session.events), session.events)


def notes(plan: Plan, events: Events) -> Iterator[str]:
    """Why a verdict lacks proofs."""
    yield from filter(None, [plan.proving.obstacle])
    if any(NOT_SERVED in one.observed.reads for one in events.of(Answered)):
        yield plan.say("proof.not-served")
    for problem in dict.fromkeys(one.problem for one in events.of(Tried) if one.problem):
        yield plan.say("proof.not-run", why=problem)
