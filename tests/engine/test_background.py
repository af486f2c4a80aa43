import json
import os
import shlex

from council import protocols
from council.base import files
from council.engine import background, sessions
from council.model.events import Failed, Notified, Started
from tests import support

THREAD = "01900000-0000-7000-8000-000000000001"


class StatusTest(support.CliTest):
    def setUp(self):
        super().setUp()
        self.write("post.md", "A short post about walking.\n")
        self.path = self.init("post.md", "--mode", "fast")
        self.use_env()
        self.session = sessions.load(self.path, protocols)

    def add(self, *events):
        with self.session.changing():
            for event in events:
                self.session.add(event)

    def test_each_next_command_leads_on_to_the_verdict(self):
        found = self.json("status")
        self.assertEqual((found["run_id"], found["run_status"], found["completed"]), (self.path.name, "waiting", []))
        self.assertEqual((found["workflow"], found["final_summary_path"]), (None, None))
        self.play(self.path)
        found = self.json("status")
        self.assertEqual((found["run_status"], found["completion_status"]), ("answered", "incomplete"))
        self.cli(*shlex.split(found["next_command"])[2:])
        found = self.json("status", "--wait", 600)
        self.assertEqual((found["run_status"], found["final_state"]), ("completed", "approved"))
        self.assertEqual(found["completed"], [seat["seat"] for seat in found["seats"]])
        self.assertTrue(os.path.isfile(found["final_summary_path"]))
        self.cli(*shlex.split(found["next_command"])[2:])

    def test_status_and_an_idle_cancel_write_nothing(self):
        before = {path: path.stat().st_mtime_ns for path in self.state.rglob("*")}
        self.cli("status")
        self.assertIn("not running", self.cli("cancel", "--session", "last").stdout)
        self.assertFalse(self.json("cancel", "--session", "last")["was_running"])
        self.assertEqual({path: path.stat().st_mtime_ns for path in self.state.rglob("*")}, before)

    def test_only_a_held_lock_means_running(self):
        seat = self.session.plan.seats[0].role
        self.add(Started(seat, 1, seat))
        with files.lock(self.session.driver_lock):
            found = self.json("status", "--wait", 1)
            self.assertIn("already running", self.refused("run", "--session", "last", "--background", code=1))
        self.assertEqual((found["run_status"], found["seats"][0]["status"]), ("running", "running"))
        self.assertEqual(self.json("status")["run_status"], "interrupted")
        self.add(Failed(seat, "auth", "Sign in.", role=seat))
        self.assertEqual(self.json("status")["run_status"], "failed")
        self.assertIn("Sign in.", self.cli("status").stdout)

    def test_a_pause_gives_its_reason(self):
        reason = self.json("next", "--session", "last", "--max-tokens", 1)["reason"]
        found = self.json("status")
        self.assertEqual(found["run_status"], "paused")
        self.assertIn(reason, found["next_step"])

    def test_a_workflow_adds_its_own_keys(self):
        self.play(self.init("post.md", "--workflow", "ui-copy-review", "--language", "zh"))
        self.cli("finalize", "--session", "last")
        found = self.json("status")
        self.assertEqual((found["workflow"], found["verifier_status"]), ("ui-copy-review", "pass"))
        self.assertIn("已完成", self.cli("status").stdout)

    def test_a_workers_error_stands_until_the_session_moves_on(self):
        background.note_error(self.session, "The disk is full.")
        found = self.json("status")
        self.assertEqual((found["run_status"], found["error"]), ("failed", "The disk is full."))
        self.cli("next", "--session", "last", "--skip", found["seats"][0]["seat"])
        self.assertIsNone(self.json("status")["error"])

    def test_a_background_run_that_cannot_work_is_refused(self):
        self.assertIn("--fail-on", self.refused("run", "--session", "last", "--background", "--fail-on", "blocker"))
        self.assertIn("not found", self.refused("run", "--session", "last", "--background"))

    def test_a_delivery_is_claimed_only_for_this_notice_as_the_users_message(self):
        sent = {"thread_id": THREAD, "message": "Collect it.", "sent_at": "2027-01-02T10:00:00Z", "status": "queued"}
        self.add(Notified(**sent))
        log = self.home / "sessions" / f"rollout-2027-{THREAD}.jsonl"
        for second, role, text, status in (
            ("09:59:59.900", "user", "Collect it.", "queued"),
            ("10:00:01.000", "assistant", "Collect it.", "queued"),
            ("10:00:01.000", "user", "Something else.", "queued"),
            ("10:00:00.100", "user", "Collect it.", "delivered"),
        ):
            payload = {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}
            line = {"timestamp": f"2027-01-02T{second}Z", "type": "response_item", "payload": payload}
            files.write(log, f"not JSON\n{json.dumps(line)}\n")
            self.assertEqual(background.delivery(self.session)["status"], status)
