"""When the Codex back end tries again, and how many it runs at once. No Codex is started."""

import unittest

from council.backends.codex.exec import Host
from council.model.plan import Job, Material, Plan, Route, Seat
from council.model.request import Request

HOST = Host(Plan("council", Request(), Material()))
PAID, FREE = (
    Job("ada", Seat("ada", "member", route=Route(model)), (), {}, 0) for model in ("gpt-5.5", "opencode-free/small")
)


class Retries(unittest.TestCase):
    def test_how_often_each_failure_is_tried_again(self):
        expected = {"rate-limit": 4, "transient": 2, "invalid": 1, "unread": 1}
        for failure in (*expected, "timeout", "auth", "quota", "context", "rejected", "stopped"):
            waits = [HOST.pause_before_retry(PAID, failure, times) for times in range(1, 7)]
            self.assertEqual(waits.index(None), expected.get(failure, 0), failure)

    def test_the_wait_grows_and_a_free_model_waits_half_a_minute(self):
        waits = [HOST.pause_before_retry(PAID, "rate-limit", times) for times in range(1, 5)]
        self.assertEqual(waits, sorted(set(waits)))
        self.assertGreaterEqual(HOST.pause_before_retry(FREE, "rate-limit", 1), 30)

    def test_free_models_run_three_at_a_time(self):
        self.assertTrue(HOST.has_room(FREE, [FREE, FREE, PAID]))
        self.assertFalse(HOST.has_room(FREE, [FREE] * 3))
        self.assertTrue(HOST.has_room(PAID, [FREE] * 3))
