"""Retries, scheduling and the cap, on the scripted back end."""

import json
import signal
import threading
import time
import unittest
from collections import Counter
from contextlib import nullcontext

from council.backends import Attempt
from council.backends.scripted import Scripted
from council.base import files
from council.base.errors import CouncilError
from council.engine import runner, scheduler
from council.model.events import Failed, Observed, Usage
from council.reports.progress import Progress
from tests.support import fill
from tests.support.councils import MEMBERS, REVIEWERS, CouncilTest

SEEN = Observed("exec", usage=Usage(100, 0, 10))
EVERYONE = (*MEMBERS, *REVIEWERS, "chairman")
PATIENCE = 20


def answer(job, observed=SEEN):
    return Attempt(json.dumps(fill(job.schema)), observed)


def failure(kind):
    return Attempt("", Observed("exec", usage=Usage()), kind, f"It failed: {kind}.")


class SchedulerTest(CouncilTest):
    def drive(self, session, first=(), then=answer, backend=Scripted, **options):
        """`first` maps a job to the attempts that come before `then` answers it. Returns how often each was asked."""
        first, self.asked, self.stop = {key: list(value) for key, value in dict(first).items()}, [], threading.Event()

        def script(job, prompt):
            self.asked.append((job.id, prompt))
            return first[job.id].pop(0) if first.get(job.id) else then(job)

        options = scheduler.Options(**options)
        scheduler.drive(session, lambda plan: nullcontext(backend(script)), options, Progress(None, "en"), self.stop)
        return Counter(job for job, _ in self.asked)


class Scheduling(SchedulerTest):
    def test_each_job_is_asked_once_and_each_step_waits_for_the_one_before(self):
        session = self.start()
        self.drive(session)
        order = [job for job, _ in self.asked]
        self.assertEqual((set(order[:6]), set(order[6:8]), order[8:]), (set(MEMBERS), set(REVIEWERS), ["chairman"]))
        verdict = runner.finalize(session)
        self.assertEqual((verdict.status, verdict.usage), ("completed", Usage(900, 0, 90)))

    def test_as_many_run_at_once_as_were_asked_for_and_no_more(self):
        together = threading.Barrier(3, timeout=PATIENCE)

        def meet(job):
            if job.seat.kind == "member":
                together.wait()
            return answer(job)

        session = self.start()
        self.drive(session, then=meet, jobs=3)
        self.assertEqual((runner.step(session).state, max(self.running(session))), ("done", 3))

    def test_the_back_end_can_allow_fewer(self):
        class OneAtATime(Scripted):
            def has_room(self, job, running):
                return not running

        session = self.start()
        self.drive(session, backend=OneAtATime)
        self.assertEqual((runner.step(session).state, max(self.running(session))), ("done", 1))

    def test_after_a_rate_limit_fewer_run_at_once(self):
        session = self.start()
        self.drive(session, {"ada": [failure("rate-limit")]}, jobs=2)
        running = self.running(session)
        self.assertEqual((runner.step(session).state, max(running), max(running[-6:])), ("done", 2, 1))

    def test_a_stop_starts_nothing_more_and_keeps_the_answer_on_its_way(self):
        session = self.start()
        self.assertEqual(self.drive(session, then=lambda job: self.stop.set() or answer(job), jobs=1), {"ada": 1})
        self.assertEqual(self.drive(session), dict.fromkeys(EVERYONE[1:], 1))

    @unittest.skipUnless(hasattr(signal, "pthread_kill"), "needs POSIX signals")
    def test_a_signal_is_heeded_also_where_a_busy_computer_delays_its_handler(self):
        ended, heeded = threading.Event(), []

        class Stoppable(Scripted):
            def stop(self):
                ended.set()

        def late(*_):
            time.sleep(scheduler.TICK)
            self.stop.set()

        def interrupted(job):
            time.sleep(scheduler.TICK / 2)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            heeded.append(ended.wait(PATIENCE))
            return answer(job)

        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, late))
        self.drive(self.start(), then=interrupted, backend=Stoppable, jobs=1)
        self.assertEqual(heeded, [True])

    def test_a_second_driver_is_turned_away(self):
        session = self.start()
        with files.lock(session.driver_lock), self.assertRaisesRegex(CouncilError, "already running"):
            self.drive(session)
        self.assertEqual(self.asked, [])

    def running(self, session):
        """How many attempts were under way after each start or ending."""
        counts = [0]
        for event in session.events.of_jobs:
            counts.append(counts[-1] + (1 if event.kind == "start" else -1))
        return counts


class Retries(SchedulerTest):
    def test_an_unusable_reply_is_repaired_and_both_attempts_are_counted(self):
        session = self.start(mode="fast")
        self.drive(session, {"chairman": [Attempt("Looks fine.", SEEN)]})
        (refused,) = session.events.of(Failed)
        (_, first), (_, second) = self.asked
        self.assertEqual((refused.failure, refused.reply, session.events.spent), ("invalid", "Looks fine.", 220))
        self.assertTrue(second.startswith(first))
        self.assertIn(refused.message, second)
        self.assertEqual(session.events.status("chairman"), "answered")

    def test_each_kind_of_failure_has_retries_of_its_own(self):
        session = self.start(mode="fast")
        asked = self.drive(session, {"chairman": [failure("transient"), failure("rate-limit")]})
        self.assertEqual((asked, runner.step(session).state), ({"chairman": 3}, "done"))

    def test_a_job_that_the_back_end_gives_up_ends_the_run_and_resuming_pays_for_it_alone(self):
        session = self.start()
        self.assertEqual(self.drive(session, {"ada": [failure("transient")] * 2}), Counter([*MEMBERS, "ada"]))
        self.assertEqual(runner.result(session).seats[0].problem, "It failed: transient.")
        self.assertEqual(self.drive(session), Counter(["ada", *REVIEWERS, "chairman"]))

    def test_a_refused_login_or_a_spent_quota_starts_nothing_more(self):
        for kind in ("auth", "quota"):
            self.assertEqual(self.drive(self.start(), {"grace": [failure(kind)]}, jobs=1), {"ada": 1, "grace": 1})

    def test_a_back_end_that_raises_fails_the_job(self):
        session = self.start(mode="fast")
        self.drive(session, then=lambda job: 1 / 0)
        self.assertIn("division by zero", runner.result(session).seats[0].problem)
        self.assertEqual(session.events.spent, 0)


class Cap(SchedulerTest):
    def test_it_pauses_the_run_and_lasts_until_it_is_raised(self):
        session = self.start()
        dear = Observed("exec", usage=Usage(runner.cap(session), 0, 0))
        self.assertEqual(self.drive(session, then=lambda job: answer(job, dear), jobs=1), {"ada": 1})
        self.assertIn("--max-tokens", runner.result(session).paused)
        self.assertEqual(self.drive(session), {})
        runner.consent(session, 3 * runner.cap(session))
        self.assertEqual(self.drive(session), dict.fromkeys(EVERYONE[1:], 1))

    def test_attempts_that_report_no_use_count_as_their_reservations(self):
        session = self.start()
        needs = [runner.reservation(session, job, "terminal") for job in session.waiting()]
        runner.consent(session, sum(needs[:2]))
        self.assertEqual(self.drive(session, then=lambda job: answer(job, Observed("exec"))), Counter(MEMBERS[:2]))
        self.assertEqual(session.events.spent, sum(needs[:2]))
