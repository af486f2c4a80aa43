"""Answers a session's jobs through a back end: several at once, within the caps, and again after a failure."""

from __future__ import annotations

import queue
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress

from council.backends import Attempt, Backend, Failure
from council.base import files, places, resources
from council.base.errors import FAILED, CouncilError, from_os
from council.base.language import translated
from council.base.messages import Message
from council.base.records import NamedTuple
from council.engine import caps, proving, runner, unsaved
from council.engine.sessions import Session
from council.material import secrets
from council.model.events import Clocked, Observed, Started, Usage
from council.model.plan import Job, Plan
from council.reports.progress import Progress, seat_name

FATAL = ("auth", "quota")
REMINDERS = {"invalid": "repair", "unread": "unread"}  # What the next prompt gains after such a failure.
TICK = 0.2


class Options(NamedTuple):
    timeout: float = 600
    jobs: int = 6
    in_thread: bool = False  # Leave to the calling thread the jobs that are its own.


class Turn(NamedTuple):
    """A job in the queue, with how it has failed so far."""

    job: Job
    prompt: str
    reserved: int
    failures: tuple[Failure, ...] = ()
    not_before: float = 0


def left_to_thread(session: Session, job: Job) -> bool:
    """The thread's own jobs, and those that need its browser."""
    return job.for_caller or ("browser" in job.seat.tools and not session.plan.request.browser_server)


def drive(
    session: Session,
    connect: Callable[[Plan], AbstractContextManager[Backend]],
    options: Options,
    progress: Progress,
    stop: threading.Event,
) -> None:
    """Goes on until the session is done or paused, a seat has failed, only the thread can answer, or `stop` is set."""
    request = session.plan.request
    with ExitStack() as stack:
        try:
            with places.writing(session.path):
                stack.enter_context(files.lock(session.driver_lock, wait=0.5))
        except files.Busy:
            hint = "Wait for it, or end it with `cancel`."
            raise CouncilError(Message("Session {id} is already running.", id=session.id), hint, FAILED) from None
        stack.callback(_refresh, session)
        unsaved.take_in(session)
        backend: Backend | None = None
        at_once, news = caps.at_once(session.plan, options.jobs), ""
        session.cancel_flag.unlink(missing_ok=True)
        while _proved(session, stop):
            step = runner.advance(session, "tools" if options.in_thread else "terminal")
            if step.news not in ("", news):
                news = step.news
                progress.tell(resources.say(request.language, "progress.news", news=news, id=session.id))
            jobs = tuple(job for job in step.jobs if not (options.in_thread and left_to_thread(session, job)))
            if not jobs:
                return
            unsaved.check_room(session, len(jobs))
            if backend is None:
                backend = stack.enter_context(connect(session.plan))
            stage = _Stage(session, backend, options._replace(jobs=at_once), progress, stop)
            stage.run(jobs)
            at_once = stage.at_once
            if not all(session.events.settled(job.id) for job in jobs):
                return


def _proved(session: Session, stop: threading.Event) -> bool:
    """Runs the scripts that are waiting, and says whether to go on."""

    def stopped() -> bool:
        if session.cancel_flag.exists():
            stop.set()
        return stop.is_set()

    proving.catch_up(session, stopped)
    return not stop.is_set()


def _refresh(session: Session) -> None:
    with suppress(CouncilError):  # Views can be rebuilt, and this must not hide the error that ended the run.
        runner.refresh(session)


class _Stage:
    """One step's jobs. Only the waiting on the back end happens in other threads."""

    def __init__(
        self, session: Session, backend: Backend, options: Options, progress: Progress, stop: threading.Event
    ) -> None:
        self.session = session
        self.language = session.plan.language
        self.backend = backend
        self.timeout = options.timeout
        self.at_once = options.jobs
        self.progress = progress
        self.stop = stop
        self.queued: list[Turn] = []
        self.running: dict[str, Turn] = {}
        self.results: queue.Queue[tuple[Turn, Attempt]] = queue.Queue()
        self.in_hand: dict[str, Attempt] = {}
        self.refused: set[str] = set()
        self.halted = False
        self.clocked = time.monotonic()

    def run(self, jobs: Sequence[Job]) -> None:
        for job in jobs:
            if "browser" in job.seat.tools and not self.session.plan.request.browser_server:
                job = job._replace(seat=job.seat._replace(tools=()))
            self.queued.append(Turn(job, job.prompt(), runner.reservation(self.session, job, "terminal")))
        try:
            self._work()
        except (CouncilError, OSError) as error:
            if answers := self._paid_for():
                cause = (from_os(error) if isinstance(error, OSError) else error).cause
                raise unsaved.keep(self.session, answers, cause) from None
            raise

    def _paid_for(self) -> list[unsaved.Answer]:
        """The answers that the session lacks, once the seats that are still at work have ended."""
        while self.running:
            if self.stop.is_set() or self.session.cancel_flag.exists():
                self.backend.stop()
            with suppress(queue.Empty):
                turn, attempt = self.results.get(timeout=TICK)
                del self.running[turn.job.id]
                if not attempt.failure:
                    self.in_hand[turn.job.id] = attempt
        lacking = {seat: one for seat, one in self.in_hand.items() if not self.session.events.settled(seat)}
        return [unsaved.Answer(seat, attempt.reply, attempt.observed) for seat, attempt in lacking.items()]

    def _work(self) -> None:
        while self._launch():
            try:
                self._settle(*self.results.get(timeout=TICK))
            except queue.Empty:
                self.progress.tick()
            else:
                # Time that has run out pauses the session, which must first take in the answers on their way.
                if not self._out_of_time():
                    self._clock()
        self._clock()

    def _out_of_time(self) -> bool:
        left = caps.seconds_left(self.session.plan, self.session.events)
        return left is not None and time.monotonic() - self.clocked >= left

    def _clock(self) -> None:
        """Puts the time since the last call on record, where the plan caps it."""
        if caps.seconds_left(self.session.plan, self.session.events) is not None:
            before, self.clocked = self.clocked, time.monotonic()
            with self.session.changing():
                self.session.add(Clocked(self.clocked - before))

    def _launch(self) -> bool:
        """Starts what may start now. Returns whether there is anything left to wait for."""
        if self.session.cancel_flag.exists():
            self.stop.set()
        if self.stop.is_set() or self._out_of_time():
            self.halted = True
            self.backend.stop()
        if self.halted:
            return bool(self.running)
        for turn in list(self.queued):
            if turn.not_before <= time.monotonic() and self._has_room(turn) and self._affordable(turn):
                self.queued.remove(turn)
                self._start(turn)
        return bool(self.running) or any(map(self._affordable, self.queued))

    def _has_room(self, turn: Turn) -> bool:
        running = [one.job for one in self.running.values()]
        return len(running) < self.at_once and self.backend.has_room(turn.job, running)

    def _affordable(self, turn: Turn) -> bool:
        return self.session.events.spent + turn.reserved <= runner.cap(self.session)

    def _start(self, turn: Turn) -> None:
        job = turn.job
        with self.session.changing():
            if self.session.events.settled(job.id):  # Someone recorded it meanwhile.
                return
            self.session.add(Started(job.id, turn.reserved, job.seat.role))
        self.progress.started(seat_name(self.session.plan, job.id), job.seat.route.model)
        self.running[job.id] = turn
        threading.Thread(target=self._ask, args=(turn,), daemon=True).start()

    def _ask(self, turn: Turn) -> None:
        try:
            attempt = self.backend.ask(turn.job, turn.prompt, self.timeout)
        except Exception as error:  # The stage would otherwise wait for this seat for ever.
            cause = Message("The seat could not be run: {error}", error=error)
            attempt = Attempt("", Observed("exec", usage=Usage()), "rejected", cause)
        if attempt.failure and attempt.failure not in REMINDERS:  # Those go back to the model, in English.
            attempt = attempt._replace(message=translated(self.language, attempt.message))
        self.results.put((turn, attempt))

    def _settle(self, turn: Turn, attempt: Attempt) -> None:
        job = turn.job
        del self.running[job.id]
        if not attempt.failure:
            self.in_hand[job.id] = attempt
        attempt = runner.take(self.session, job.id, job.seat.role, attempt)
        self.in_hand.pop(job.id, None)
        if (refused := attempt.observed.refused_model) and refused not in self.refused:
            self.refused.add(refused)
            self.progress.tell(self.session.plan.say("models.falling-back", model=refused))
        if attempt.failure:
            self._retry(turn, attempt)
        else:
            self.progress.ended(
                seat_name(self.session.plan, job.id), "answered", tokens=(attempt.observed.usage or Usage()).total
            )
            self._count_parts(job)

    def _count_parts(self, job: Job) -> None:
        plan = self.session.plan
        names = [part.job(number) for number, part in enumerate(plan.division.parts, 1)]
        if job.id in names:
            done = sum(self.session.events.status(name) == "answered" for name in names)
            self.progress.tell(plan.say("progress.parts", done=done, count=len(names)))

    def _retry(self, turn: Turn, attempt: Attempt) -> None:
        job, failures = turn.job, (*turn.failures, attempt.failure)
        self.halted |= attempt.failure in FATAL
        why = secrets.mask(translated(self.language, attempt.message))[0]
        wait = self.backend.pause_before_retry(job, attempt.failure, failures.count(attempt.failure))
        if wait is None or self.halted or self.stop.is_set() or self.session.events.settled(job.id):
            self.progress.ended(seat_name(self.session.plan, job.id), "failed", why=why)
            return
        if attempt.failure == "rate-limit":
            self.at_once = max(1, min(self.at_once - 1, len(self.running)))
        elif attempt.failure in REMINDERS:
            reminder = resources.prompt(REMINDERS[attempt.failure], problem=attempt.message)
            turn = turn._replace(prompt=f"{job.prompt()}\n{reminder}\n")
        self.queued.append(turn._replace(failures=failures, not_before=time.monotonic() + wait))
        self.progress.ended(seat_name(self.session.plan, job.id), "retrying", why=why, wait=wait)
