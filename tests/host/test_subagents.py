"""Councils answered by Codex's own subagents, on the real Codex CLI with its default three slots.

`codex exec` rejects every request for escalation. The tests stand in for the user's approval with `--add-dir`, which
makes the one folder that the refusal names writable. The rest of the sandbox stays as it is.
"""

import json
import re
import shlex
import sys
from pathlib import Path

from tests import ROOT, support
from tests.host.harness import HostTest
from tests.host.server import Delay, function, in_turn, js, mcp, shell, spawn_agent, web_search

PIECE = "Our library should open late on Fridays.\n\nA survey of forty readers found that most would come.\n"


class Orchestrator:
    """A thread that follows references/native-subagents.md, and its children, who read their prompts' files."""

    def __init__(self, test, *flags, older=False):
        self.test, self.older = test, older
        self.steps = self.convene(flags)
        self.id = ""
        self.requests = []
        self.outputs = []  # Of each command.
        self.scripts = {}  # Seat: what its child does between reading the prompt and answering.
        self.rerouted = {}
        self.jobs = {}
        self.seat_of = {}

    def __call__(self, request):
        self.id = self.id or request.thread_id
        if request.thread_id == self.id:
            self.requests.append(request)
            return next(self.steps)
        if request.thread_id not in self.seat_of:
            self.seat_of[request.thread_id] = re.search(r"prompts/([\w-]+)\.md", request.prompt)[1]
        job = self.jobs[self.seat_of[request.thread_id]]
        reading = self.shell(shlex.join(["cat", job["prompt_file"]]), request.model == "gpt-5.5")
        return in_turn(reading, *self.scripts.get(job["seat"], ()), Delay(0.1, self.answer(job)))(request)

    @staticmethod
    def answer(job):
        schema = json.loads(Path(job["schema_file"]).read_text(encoding="utf-8"))
        answer = support.fill(schema)
        if "observations" in answer:
            answer["observations"] = [support.fill(schema["properties"]["observations"]["items"])]
        return answer

    @staticmethod
    def shell(command, direct):
        if direct:
            return function("exec_command", cmd=command, login=False)
        return js(f"text((await tools.exec_command({json.dumps({'cmd': command, 'login': False})})).output)")

    def command(self, *args, stdin=""):
        line = shlex.join(self.test.command(*args, "--json"))
        yield self.shell(f"{line} <<'ANSWER'\n{stdin}\nANSWER", self.older)
        output = self.requests[-1].outputs[-1]
        self.outputs.append(json.loads(output[output.index("{") :]))
        return self.outputs[-1]

    def convene(self, flags):
        yield from self.command("estimate", *flags)
        session = (yield from self.command("init", *flags, "--confirm-estimate"))["session"]
        step = yield from self.command("next", "--session", session)
        while step["state"] == "jobs":
            self.jobs |= {job["seat"]: job for job in step["jobs"]}
            again = {seat["seat"]: seat for seat in step.get("pending", ()) if seat["action"] == "ask"}
            spawned = [job for job in step["jobs"] if job["task_name"]]
            slots = 6 if self.older else 3
            for start in range(0, len(spawned), slots):
                yield from (self.older_wave if self.older else self.wave)(spawned[start : start + slots], again)
            if spawned:
                step = yield from self.command("record", "--session", session, "--from-codex")
                continue
            job = step["jobs"][0]
            yield self.shell(shlex.join(["cat", job["prompt_file"]]), self.older)
            own = ("--seat", job["seat"], "--file", "-")
            step = yield from self.command("record", "--session", session, *own, stdin=json.dumps(self.answer(job)))
        yield from self.command("finalize", "--session", session)
        yield "Here is the verdict."

    def wave(self, jobs, again):
        expected = self.requests[-1].text.count("FINAL_ANSWER") + len(jobs)
        yield [self.start(job, again.get(job["seat"])) for job in jobs]
        while self.requests[-1].text.count("FINAL_ANSWER") < expected:
            assert len(self.requests) < 80, self.requests[-1].outputs[-3:]
            yield function("wait_agent", "collaboration", timeout_ms=10000)

    def start(self, job, again):
        if again:
            return function("followup_task", "collaboration", target=again["target"], message=again["message"])
        route = {**job["spawn_override"], **self.rerouted.get(job["seat"], {})}
        return spawn_agent(job["task_name"], job["message"], **route)

    def older_wave(self, jobs, again):
        tools = "multi_agent_v1"
        yield [function("spawn_agent", tools, message=job["message"], **job["spawn_override"]) for job in jobs]
        agents = [json.loads(output)["agent_id"] for output in self.requests[-1].outputs[-len(jobs) :]]
        yield [function("wait_agent", tools, targets=[agent], timeout_ms=60000) for agent in agents]
        yield [function("close_agent", tools, target=agent) for agent in agents]


class NativeCouncil(HostTest):
    def setUp(self):
        super().setUp()
        self.write("piece.md", PIECE)

    def convene(self, script, *flags):
        self.state.mkdir(exist_ok=True)
        self.server.script = script
        thread = self.thread("Use Codex Council.", "-s", "workspace-write", "--add-dir", self.state, *flags)
        self.assertEqual(thread.code, 0, thread.stderr)
        result = script.outputs[-1]
        self.assertEqual(result["status"], "completed")
        children = [request for request in self.server.requests if request.thread_id != script.id]
        self.assertEqual(result["usage"]["input_tokens"], sum(request.input_tokens for request in children))
        return result

    def test_a_whole_council_runs_in_three_slots_and_reports_what_the_logs_say(self):
        self.cli("models", "set", "--role", "ada", "--model", "gpt-5.6-terra")
        script = Orchestrator(self, "piece.md")
        script.rerouted["ada"] = {"model": "gpt-5.6-sol"}
        script.scripts["grace"] = ["It looks fine to me."]
        result = self.convene(script)

        self.assertEqual({seat["via"] for seat in result["seats"] if seat["kind"] != "chairman"}, {"native"})
        repaired = [(seat["seat"], seat["action"]) for output in script.outputs for seat in output.get("pending", ())]
        self.assertEqual(repaired, [("grace", "ask")])
        ada = next(seat for seat in result["seats"] if seat["seat"] == "ada")
        self.assertEqual((ada["planned_model"], ada["model"]), ("gpt-5.6-terra", "gpt-5.6-sol"))
        as_sol = (ada["usage"]["input_tokens"] * 125 + ada["usage"]["output_tokens"] * 750) / 1e6
        self.assertAlmostEqual(ada["credits"], as_sol, places=3)
        self.assertEqual(result["seats"][-1]["model"], script.requests[-1].model)
        report = self.cli("report", "--session", "last").stdout
        self.assertRegex(report, r"Ada.*gpt-5\.6-terra.*gpt-5\.6-sol")
        self.assertIn("was not blind", report)
        self.assertNotIn(script.requests[-1].model, "".join(re.findall(r".*gpt-5\.6-terra.*", report)))
        self.assertIn(f"{script.requests[-1].model} for Chairman", report)
        total = self.json("usage", "--task-id", script.id)["totals"]
        self.assertEqual(total["total_tokens"], self.server.input_tokens + self.server.output_tokens)

    def test_evidence_counts_when_the_calls_are_in_the_log(self):
        server = [str(ROOT / "tests" / "host" / "tiny_mcp.py"), str(self.tmp / "started")]
        table = f"command = {json.dumps(sys.executable)}\nargs = {json.dumps(server)}\nrequired = true"
        self.codex.configure(tables=f'[mcp_servers.playwright]\n{table}\ndefault_tools_approval_mode = "approve"')
        flags = ("--frontend-review", "--source-evidence", "--url", "http://127.0.0.1/", "--model", "gpt-6.2-sol")
        script = Orchestrator(self, "piece.md", *flags)
        script.scripts = {"bob": [mcp("playwright", "visit")], "sam": [[web_search("late hours"), shell("true")]]}
        self.assertEqual(self.convene(script)["evidence"], {"bob": "complete", "sam": "complete"})

    def test_the_older_tools_have_no_task_names_and_opening_the_prompt_is_no_evidence(self):
        script = Orchestrator(self, "piece.md", "--source-evidence", "--model", "gpt-5.5", older=True)
        self.assertEqual(self.convene(script, "-m", "gpt-5.5")["evidence"], {"sam": "not-verified"})

    def test_another_protocol_takes_the_same_steps(self):
        result = self.convene(Orchestrator(self, "--type", "forge", "--topic", "Design a newsletter"))
        self.assertTrue(result["outcome"])

    def test_the_default_sandbox_stops_init_with_what_to_approve(self):
        command = shlex.join(self.command("init", "piece.md", "--confirm-estimate"))
        self.server.script = in_turn(shell(command, login=False), "Stopped.")
        self.thread("Use Codex Council.")
        refusal = self.server.requests[-1].outputs[-1]
        self.assertIn("require_escalated", refusal)
        self.assertIn(str(self.state), refusal)
        self.assertFalse(self.state.exists())
