"""Background runs, kept threads and `safe-write` in a sandbox, on the real Codex CLI."""

import json
import shlex
import stat
import subprocess
from pathlib import Path

from tests.host.harness import HostTest
from tests.host.server import HANG, HttpError, in_turn, shell
from tests.support.patches import editing

RUN = ("run", "post.md", "--mode", "fast", "--confirm-estimate")


class Background(HostTest):
    def setUp(self):
        super().setUp()
        self.write("post.md", "A short post about walking.\n")
        self.addCleanup(self.cli, "cancel", "--session", "last", code=None)

    def collect(self):
        return self.json("status", "--wait", 120)

    def test_a_run_is_cancelled_and_resumed_without_asking_anyone_twice(self):
        in_thread = {"CODEX_THREAD_ID": self.thread("Hello").id}
        self.server.requests.clear()
        self.server.script = lambda request: None if request is self.server.requests[0] else HANG
        started = self.json("run", "post.md", "--confirm-estimate", "--background", "--jobs", 1, env=in_thread)
        self.assertEqual(started["run_status"], "running")
        self.assertEqual(stat.S_IMODE(Path(started["log_path"]).stat().st_mode), 0o600)
        self.server.wait_for(2)
        stopped = self.json("cancel", "--session", started["run_id"])
        self.assertEqual((stopped["run_status"], stopped["delivery"]), ("cancelled", {"status": "none"}))
        self.assertEqual([seat["status"] for seat in stopped["seats"][:3]], ["answered", "stopped", "waiting"])

        self.server.script = lambda request: None
        self.cli("run", "--session", "last", "--background")
        done = self.collect()
        self.assertEqual((done["run_status"], done["final_state"]), ("completed", "approved"))
        self.assertEqual(len(self.server.requests), 1 + len(done["seats"]))
        self.assertEqual({seat["thread_id"] for seat in done["seats"]}, {None})
        self.cli("validate-session", "--session", "last")

    def test_a_run_in_the_foreground_is_cancelled_too(self):
        self.server.script = lambda request: HANG
        with subprocess.Popen(self.command(*RUN), cwd=self.work, env=self.env, stderr=subprocess.DEVNULL) as run:
            self.server.wait_for(1)
            self.assertEqual(self.json("cancel", "--session", "last")["run_status"], "cancelled")
        self.assertEqual(run.returncode, 130)

    def test_a_run_outlives_its_thread_whose_notice_is_delivered_when_it_resumes(self):
        self.env["CODEX_COUNCIL_CODEX"] = self.codex.binary  # The thread's login shell may reset PATH.
        talk = in_turn(shell(shlex.join(self.command(*RUN, "--background"))), "Started.")
        self.server.script = lambda request: None if request.schema else talk(request)
        thread = self.thread("Review it in the background.", "--sandbox", "danger-full-access")
        done = self.collect()
        self.assertEqual((done["run_status"], done["delivery"]["status"]), ("completed", "queued"))
        self.codex.run("exec", "resume", "--skip-git-repo-check", thread.id, "Any news?")
        delivery = self.json("status")["delivery"]
        self.assertEqual((delivery["status"], delivery["thread_id"]), ("delivered", thread.id))
        self.assertIn(done["run_id"], self.server.requests[-1].text.rpartition("Started.")[2])

    def test_a_failed_run_and_a_thread_that_is_gone_are_both_reported(self):
        self.server.script = lambda request: HttpError(400, "No such model.")
        self.cli(*RUN, "--background", env={"CODEX_THREAD_ID": "01900000-0000-7000-8000-000000000000"}, code=None)
        done = self.collect()
        self.assertEqual((done["run_status"], done["delivery"]["status"]), ("failed", "failed"))
        self.assertIn("No such model.", self.cli("status").stdout)

    def test_a_kept_thread_can_be_questioned(self):
        self.cli("run", "post.md", "--confirm-estimate", "--keep-threads")
        seats = self.json("status")["seats"]
        self.assertEqual({seat["thread_id"] for seat in seats}, {request.thread_id for request in self.server.requests})
        seat = seats[0]
        self.assertIn(seat["thread_id"], self.cli("status").stdout)
        asked = self.codex.run(
            "exec", "resume", "--skip-git-repo-check", "--model", seat["model"], seat["thread_id"], "Why?"
        )
        self.assertEqual(asked.returncode, 0, asked.stderr)
        request = self.server.requests[-1]
        self.assertEqual((request.thread_id, request.model, request.prompt), (seat["thread_id"], seat["model"], "Why?"))
        self.assertIn("A short post about walking.", request.text)


class SafeWriteInASandbox(HostTest):
    def in_sandbox(self, *flags):
        words = ("safe-write", "--patch", "fix.patch", "--allowed", "a.md", "--approval", "approve-write", "--json")
        self.server.script = in_turn(shell(shlex.join(self.command(*words, *flags)) + " > result.json"), "Done.")
        self.thread("Apply it.", "--sandbox", "workspace-write")
        return json.loads((self.work / "result.json").read_text())

    def test_it_works_alone_and_with_a_session_first_says_what_to_approve(self):
        target = self.write("a.md", "one\nend\n")
        self.write("fix.patch", editing("a.md"))
        self.git("init", "-q")
        (self.tmp / "temp").mkdir()
        self.env["TMPDIR"] = str(self.tmp / "temp")
        refused = self.in_sandbox("--verify", "true", "--session", self.init("a.md"))
        self.assertIn("require_escalated", refused["hint"])
        self.assertTrue(self.in_sandbox("--verify", "false")["rolled_back"])
        self.assertEqual(target.read_text(), "one\nend\n")
        result = self.in_sandbox("--verify", "grep two a.md")
        self.assertEqual((result["status"], target.read_text()), ("verified", "two\nend\n"))
        self.assertTrue(Path(result["evidence"], "evidence.json").is_file())
        self.assertFalse(Path(result["evidence"]).is_relative_to(self.home))
