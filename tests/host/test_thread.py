"""The tools on the real Codex CLI: from a scripted thread with the installed plugin, and from a bare client."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

from tests import ROOT, support
from tests.host.harness import HostTest
from tests.host.server import HANG, Delay, HttpError, spawn_agent, wait_agent
from tests.host.thread_script import ASKING, YES, ThreadScript, call, convene, install, results
from tests.host.tokenizer import true_count
from tests.support.mcp_client import Client

# A council of the same shape that is run from prose, with native subagents, reads 390,000 tokens.
MOST_TOKENS = 390_000 / 4.5
# Past Codex's 30 s yield, a call that was polled would show as further requests. Set this to 31 or more to see that.
SEAT_SECONDS = float(os.environ.get("COUNCIL_TESTS_SEAT_SECONDS", "0"))
ARTICLE = (ROOT / "tests" / "bench" / "pieces" / "four-day-week.md").read_text(encoding="utf-8")
SENTENCES = [line[:60] for line in ARTICLE.split("\n") if len(line) > 100]
CLAIM = "The figure in this passage does not follow from the numbers given earlier, and a careful reader will notice."
FIX = "Work the figure out again from the source, and state the period that it covers."


def is_member(request):
    return "stance" in request.schema["properties"]


def finding(number, severity):
    return {"quote": SENTENCES[number % len(SENTENCES)], "claim": CLAIM, "fix": FIX, "severity": severity}


def rulings(schema, ruling):
    return {id: {"reason": CLAIM, "same_as": None, "ruling": ruling} for id in schema["properties"]}


def processes():
    """Each living process, with its parent."""
    command = [support.require(shutil.which("ps"), "ps"), "-A", "-o", "pid=,ppid=,stat="]
    rows = map(str.split, subprocess.run(command, capture_output=True, text=True).stdout.splitlines())
    return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith("Z")}


def descendants(pid):
    parents, found = processes(), [pid]
    for parent in found:
        found += [child for child in parents if parents[child] == parent]
    return found[1:]


def living(pids):
    return processes().keys() & pids


def wait_until(holds):
    for _ in range(600):
        if holds():
            return
        time.sleep(0.05)
    raise AssertionError("The awaited state never came.")


class InAThread(HostTest):
    plugins = True

    def setUp(self):
        super().setUp()
        self.write("draft.md", ARTICLE)

    def test_a_council_takes_five_requests_and_few_tokens_and_hides_no_blocker(self):
        def seats(request):
            if not is_member(request):
                checks = rulings(request.schema["properties"]["checks"], "blocking")
                return Delay(SEAT_SECONDS, support.fill(request.schema, checks=checks))
            number = self.server.requests.index(request)
            findings = [finding(number, "blocker"), finding(number + 6, "improvement")]
            answer = {"findings": findings, "recommendation": f"{CLAIM} {FIX}", "verification": [FIX]}
            return Delay(
                SEAT_SECONDS, {**answer, "stance": "revise" if number % 2 else "approve", "confidence": "high"}
            )

        def chair(job):
            ruled = rulings(job["schema"]["properties"]["rulings"], "dismissed")
            return support.fill(job["schema"], rulings=ruled, summary=CLAIM * 3)

        install(self.codex)
        script = ThreadScript({"files": ["draft.md"], "topic": "Can I publish this?"}, seats, chair)
        result = script.play(self.codex, self.work)
        self.assertEqual((len(script.requests), len(self.server.requests)), (5, 13))
        self.assertEqual((result["final_state"], result["open_blockers"]), ("needs-revision", 6))
        full = self.json("report", "--session", result["session"])
        self.assertEqual(result["dissent"], full["dissent"])
        self.assertEqual(result["seats"][-1]["model"], script.requests[0].model)
        self.assertEqual(full["seats"][-1]["via"], "thread")
        self.assertNotRegex(script.results[1]["jobs"][0]["prompt"], "(?i)lovelace|hopper|hypatia|turing|seymour")
        self.assertLess(true_count("\n".join(request.text for request in self.server.requests)), MOST_TOKENS)
        self.assertEqual([path.name for path in self.work.iterdir()], ["draft.md"])

    def test_nothing_runs_unless_the_user_approves_the_tool(self):
        install(self.codex, approve=())
        script = ThreadScript({"files": ["draft.md"]})
        self.assertIs(script.play(self.codex, self.work)["ok"], False)
        self.assertEqual(script.requests, self.server.requests)
        self.assertFalse((self.state / "sessions").exists())

    def test_files_are_those_of_the_threads_workspace_alone(self):
        install(self.codex)
        (self.tmp / "private.md").write_text("Private.")
        for name, cause in (("../private.md", "outside the workspace"), ("LICENSE", "no file")):
            self.assertIn(cause, convene(self.codex, self.work, {"files": [name]})["error"])

    def test_a_repositorys_settings_run_no_program(self):
        self.git("init")
        self.write(".gitattributes", "*.md diff=own filter=own\n")
        self.git("add", ".")
        self.git("commit", "-m", "First")
        self.write("draft.md", ARTICLE + "One more line.\n")
        marker, program = self.tmp / "ran", self.tmp / "program"
        program.write_text(f'#!/bin/sh\ntouch "{marker}"\n')
        program.chmod(0o755)
        for key in ("diff.external", "diff.own.textconv", "diff.own.command", "filter.own.clean", "core.fsmonitor"):
            self.git("config", key, program)
        install(self.codex)
        script = ThreadScript({"diff": "", "mode": "fast"})
        self.assertEqual(script.play(self.codex, self.work)["status"], "completed")
        self.assertIn("+One more line.", script.results[1]["jobs"][0]["prompt"])
        self.assertFalse(marker.exists())

    def test_bob_answers_as_the_threads_subagent_and_nothing_is_retyped(self):
        def seats(request):
            return None if request.schema else {"observations": [], "findings": [], "coverage": "complete"}

        def thread(request):
            if request.thread_id != script.thread_id or request.turn not in (3, 4, 5):
                return script(request)
            waiting = results(request)[1]
            bob = waiting["jobs"][0]
            spawn = spawn_agent(bob["task_name"], bob["message"], **bob["spawn_override"])
            record = call("record", {"session": waiting["session"], "from_codex": True})
            return (spawn, wait_agent(), record)[request.turn - 3]

        install(self.codex)
        script = ThreadScript({"files": ["draft.md"], "frontend_review": True}, seats)
        self.server.script = thread
        self.thread(YES, "resume", self.thread(ASKING).id)
        seats = {seat["seat"]: seat for seat in self.json("report", "--session", "last")["seats"]}
        self.assertEqual((seats["bob"]["via"], script.results[-1]["status"]), ("native", "completed"))
        self.assertEqual(script.results[-1]["evidence"], {"bob": "not-verified"})

    def test_interrupting_codex_ends_the_seats_and_leaves_the_session_resumable(self):
        install(self.codex)
        self.server.script = ThreadScript({"files": ["draft.md"]}, seats=lambda request: HANG)
        command = [self.codex.binary, "exec", "--skip-git-repo-check", "resume", self.thread(ASKING).id, YES]
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        with subprocess.Popen(command, cwd=self.work, env=self.env, **quiet) as codex:
            try:
                self.server.wait_for(3 + 6)
                children = descendants(codex.pid)
            finally:
                codex.send_signal(signal.SIGINT)
        wait_until(lambda: not living(children))
        self.server.script = lambda request: None
        self.assertEqual(Client(self, self.work).call("run", session="last")["jobs"][0]["seat"], "chairman")


class Seats(HostTest):
    def setUp(self):
        super().setUp()
        self.write("draft.md", "We open late on Thursdays.")
        self.client = Client(self, self.work)

    def accept(self, **more):
        return self.client.call("estimate", files=["draft.md"], **{"max_agents": 2, **more})["accept"]

    def test_cancelling_leaving_and_a_signal_each_end_the_seats_and_the_session_resumes(self):
        accept = self.accept()
        self.server.script = lambda request: None if request is self.server.requests[0] else HANG
        for asked, way in enumerate(("cancel", "leave", "signal"), 2):
            client = Client(self, self.work)
            number = client.begin("run", accept=accept)
            self.server.wait_for(asked)
            wait_until(lambda: self.client.call("status").get("answered"))
            self.assertEqual(client.request("ping")["result"], {})
            children = descendants(client.process.pid)
            self.assertTrue(children)
            if way == "cancel":
                client.write({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": number}})
                wait_until(lambda children=children: not living(children))
                self.assertEqual(client.request("ping")["result"], {})
            elif way == "signal":
                client.process.send_signal(signal.SIGTERM)
                self.assertEqual(client.process.wait(30), 0)
            self.assertEqual(client.close(), 0)
            self.assertFalse(living(children), way)
            self.assertFalse(self.client.call("status")["running"])
        self.server.script = lambda request: None
        self.assertEqual(self.client.call("run", session="last")["jobs"][0]["seat"], "chairman")
        self.assertEqual(len(self.server.requests), 4 + 2)

    def test_two_calls_at_once_pay_for_each_seat_once(self):
        accept = self.accept()
        for _ in range(2):
            self.client.begin("run", accept=accept)
        first, second = (self.client.receive()["result"] for _ in range(2))
        self.assertEqual((first, first["isError"], len(self.server.requests)), (second, False, 3))

    def test_a_failed_seat_comes_first_and_can_be_skipped(self):
        self.server.script = lambda request: HttpError(400) if request is self.server.requests[0] else None
        result = self.client.call("run", accept=self.accept())
        self.assertEqual(result["status"], "incomplete")
        self.assertIn("Scripted refusal", result["missing"][0])
        failed = self.client.call("status")["failed"]
        waiting = self.client.call("run", session=result["session"], skip=failed)
        answer = json.dumps(support.fill(waiting["jobs"][0]["schema"]))
        result = self.client.call("record", session=result["session"], seat="chairman", answer=answer)
        self.assertEqual((result["final_state"], result["confidence"]), ("needs-revision", "low"))

    def test_only_run_raises_the_cap(self):
        self.assertIn("cannot suffice", self.client.refused("estimate", files=["draft.md"], max_tokens=100))
        self.json("next", "--session", self.init("draft.md"), "--max-tokens", 100)
        result = self.client.call("run", session="last")
        self.assertIn("`max_tokens`", result["paused"])
        self.assertIn("unknown key", self.client.refused("record", session="last", max_tokens=10**6))
        self.assertEqual(self.server.requests, [])
        self.assertTrue(self.client.call("run", session="last", max_tokens=10**6)["jobs"])

    def test_bob_is_left_to_the_thread_and_its_own_word_verifies_nothing(self):
        waiting = self.client.call("run", accept=self.accept(max_agents=1, frontend_review=True))
        (bob,) = waiting["jobs"]
        self.assertEqual((bob["seat"], set(bob["spawn_override"])), ("bob", {"model", "reasoning_effort"}))
        self.assertTrue(Path(bob["prompt_file"]).is_file())
        self.assertIn("subagent", self.client.refused("record", session="last", from_codex=True))
        answer = support.fill(json.loads(Path(bob["schema_file"]).read_text(encoding="utf-8")))
        (chairman,) = self.client.call("record", session="last", seat="bob", answer=answer)["jobs"]
        result = self.client.call("record", session="last", seat="chairman", answer=support.fill(chairman["schema"]))
        self.assertEqual(result["evidence"], {"bob": "not-verified"})
