"""The plan challenge through the real Codex CLI."""

import json
import subprocess
from pathlib import Path

from tests.host.harness import HostTest
from tests.host.server import HANG, repo
from tests.host.thread_script import convene, install
from tests.support import fill
from tests.support.challenges import PLAN, answers, challenge

RUN = ("run", "plan.md", "--type", "challenge", "--confirm-estimate")


def debaters(claims, decision="accept"):
    """A critic that raises these claims, one each round, and then agrees."""
    left = list(claims)

    def script(request):
        if "responses" in request.schema["properties"]:
            return answers(decision, request.schema)
        return fill(request.schema, findings=[challenge(left.pop(0))]) if left else fill(request.schema, lgtm=True)

    return script


class FromATerminal(HostTest):
    def setUp(self):
        super().setUp()
        self.write("plan.md", PLAN)

    def test_each_outcome_is_reached_and_each_round_is_announced(self):
        for outcome, claims, decision in (
            ("lgtm", "a", "accept"),
            ("nothing-new", "aa", "accept"),
            ("deadlock", "ab", "reject"),
            ("round-cap", "ab", "accept"),
        ):
            self.server.script = debaters(claims, decision)
            done = self.cli(*RUN, "--max-rounds", "2", "--json")
            result = json.loads(done.stdout)
            self.assertEqual((result["outcome"], result["rounds"]), (outcome, 2))
            self.assertRegex(done.stderr, f"(?s)Round 1: 1 raised.*Round 2.*{Path(result['session']).name}")

    def test_the_critic_reads_the_repository_and_its_quote_is_checked_there(self):
        self.write("orders.py", "# Nightly.\nreport(old_orders)\n")
        found = {**challenge("The report still reads it."), "quote": "report(old_orders)", "path": "orders.py"}

        def script(request):
            if "responses" in request.schema["properties"]:
                return answers("reject", request.schema)
            return fill(request.schema, findings=[found]) if request.outputs else repo("read", path="orders.py")

        self.server.script = script
        (item,) = self.json(*RUN, "--max-rounds", "1")["findings"]
        self.assertIn("report(old_orders)", self.server.requests[1].outputs[0])
        self.assertEqual((item["grounded"], item["path"], item["line"]), (True, "orders.py", 2))

    def test_given_nothing_it_resumes_where_it_was_interrupted(self):
        script = debaters("a")
        self.server.script = lambda request: HANG if len(self.server.requests) == 3 else script(request)
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(self.command(*RUN), cwd=self.work, env=self.env, **quiet) as process:
            self.server.wait_for(3)
            process.terminate()
        self.assertEqual(self.json("run", "--type", "challenge", "--write")["outcome"], "lgtm")
        self.assertEqual(len(self.server.requests), 4)
        self.assertIn("Check for C1.", (self.work / "plan.md").read_text())

    def test_another_agent_can_be_the_author(self):
        self.server.script = debaters("a")
        (job,) = self.json(*RUN, "--as-author")["jobs"]
        answer = answers("accept", json.loads(Path(job["schema_file"]).read_bytes()))
        self.cli("record", "--session", "last", "--seat", job["seat"], "--file", "-", stdin=json.dumps(answer))
        self.assertEqual(self.json("run", "--session", "last", "--as-author")["outcome"], "lgtm")
        self.assertEqual(len(self.server.requests), 2)


class FromAThread(HostTest):
    plugins = True

    def test_the_thread_is_the_author(self):
        install(self.codex)
        self.write("plan.md", PLAN)
        edit = [{"old": "2. Drop", "new": "2. Compare the counts.\n3. Drop"}]
        reply = {"responses": {"C1": {"reason": "It is right.", "decision": "accept"}}, "edits": edit}
        request = {"type": "challenge", "files": ["plan.md"]}
        result = convene(self.codex, self.work, request, seats=debaters("a"), answer=lambda job: reply)
        self.assertEqual(result["outcome"], "lgtm")
        self.assertIn("+2. Compare the counts.", json.dumps(result))
