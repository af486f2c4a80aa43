"""`record --from-codex`, on logs that the tests write. tests/host/test_subagents.py has real ones."""

import json
import subprocess
import unittest
from pathlib import Path

from council.backends.codex import logs, turns
from tests import support
from tests.support import rollouts
from tests.support.rollouts import answered, asked, context, count, event, item, ran


class FromCodex(support.CliTest):
    def setUp(self):
        super().setUp()
        self.env["CODEX_THREAD_ID"] = "thread"
        self.session, self.jobs = self.start()
        self.answer = support.fill(json.loads(Path(self.jobs["ada"]["schema_file"]).read_text(encoding="utf-8")))
        self.good = (context(), count(100, 100), answered(self.answer))

    def start(self):
        session = self.init("--topic", "Should the library open late?")
        return session, {job["seat"]: job for job in self.json("next", "--session", session)["jobs"]}

    def child(self, name, *lines, parent="thread", **fields):
        name = self.jobs[name]["task_name"] if name in self.jobs else name
        rollouts.write(self.home, name, *lines, parent_thread_id=parent, agent_path=f"/root/{name}", **fields)

    def record(self):
        return self.json("record", "--session", self.session, "--from-codex")

    def spent(self):
        return json.loads((self.session / "telemetry.json").read_text(encoding="utf-8"))["measured"]["input_tokens"]

    def test_a_bad_or_unfinished_child_does_not_stop_the_others_and_no_log_counts_twice(self):
        self.child("ada", context(), count(100, 100), answered("Fine by me."))
        self.child("grace", context(), count(100, 100))
        self.child("hypatia", context(), count(100, 100), event("turn_aborted", reason="interrupted"))
        self.child("florence", *self.good, forked_from_id="thread")
        self.child("turing", "{", *self.good, ran("sleep 9"))
        for recorded in (["turing"], []):
            step = self.record()
            self.assertEqual((step["recorded"], self.spent()), (recorded, 400))
            actions = {seat["seat"]: seat["action"] for seat in step["pending"]}
            self.assertEqual(actions, {"ada": "ask", "grace": "wait", "hypatia": "spawn", "florence": "spawn"})
        fresh = [job["seat"] for job in step["jobs"] if job["task_name"] != self.jobs[job["seat"]]["task_name"]]
        self.assertEqual(fresh, ["ada", "grace", "hypatia", "florence"])
        text = self.cli("record", "--session", self.session, "--from-codex").stdout
        for words in ("Ask ada again", "Wait for grace", "Spawn hypatia again", "seymour (member)"):
            self.assertIn(words, text)

    def test_a_repair_and_a_second_subagent_are_found_and_every_attempt_is_counted(self):
        bad = (context(), count(100, 100), answered("Fine."))
        self.child("ada", *bad)
        self.child("grace", *bad, context(), count(10, 110), answered("Still fine."))
        step = self.record()
        self.assertEqual([seat["action"] for seat in step["pending"]], ["ask", "spawn"])
        self.child("ada", *bad, context(), count(10, 110), answered(self.answer))
        self.child(step["jobs"][1]["task_name"], *self.good)
        self.assertEqual((sorted(self.record()["recorded"]), self.spent()), (["ada", "grace"], 320))

    def test_a_subagent_that_had_to_read_and_opened_only_its_prompt_has_failed(self):
        self.session = self.init("--topic", "Is this sound?", "--read-repo")
        self.jobs = {job["seat"]: job for job in self.json("next", "--session", self.session)["jobs"]}
        for seat, more in (("ada", ()), ("grace", (ran("cat app.py"),))):
            self.child(seat, context(), ran(f"cat {self.jobs[seat]['prompt_file']}"), *more, answered(self.answer))
        step = self.record()
        self.assertEqual(step["recorded"], ["grace"])
        self.assertIn("read nothing", step["pending"][0]["problem"])

    def test_a_childs_last_answer_is_the_one_kept(self):
        self.child("ada", *self.good, context(), answered({**self.answer, "recommendation": "On second thought."}))
        self.record()
        kept = json.loads(max((self.session / "events").iterdir()).read_text(encoding="utf-8"))
        self.assertEqual((kept["kind"], kept["data"]["recommendation"]), ("answer", "On second thought."))

    def test_children_of_another_session_or_thread_are_not_taken(self):
        _, others = self.start()
        self.child(others["ada"]["task_name"], *self.good)
        self.child("grace", asked(others["grace"]["message"]), *self.good)
        self.child("hypatia", *self.good, parent="another-thread")
        self.child("both", asked(self.jobs["turing"]["message"] + self.jobs["seymour"]["message"]), *self.good)
        self.assertEqual((self.record()["recorded"], self.spent()), ([], 0))

    def test_a_child_under_any_name_is_known_by_its_prompt_and_holds_one_seat(self):
        second = (context(), asked(self.jobs["turing"]["message"]), answered(self.answer))
        self.child("first", asked(f"Do {self.jobs['ada']['prompt_file']}."), *self.good, *second)
        self.child("second", asked("gAAAAencrypted"), ran(f"cat {self.jobs['grace']['prompt_file']}"), *self.good)
        self.assertEqual(sorted(self.record()["recorded"]), ["ada", "grace"])

    def test_a_late_answer_to_a_skipped_seat_is_counted_but_not_used(self):
        self.cli("next", "--session", self.session, "--skip", "ada")
        self.child("ada", *self.good)
        step = self.record()
        self.assertEqual((step["recorded"], step["pending"], self.spent()), ([], [], 100))

    def test_calls_at_the_same_time_count_a_log_once(self):
        for seat in self.jobs:
            self.child(seat, *self.good)
        command = self.command("record", "--session", self.session, "--from-codex")
        calls = [subprocess.Popen(command, env=self.env, stdout=subprocess.DEVNULL) for _ in range(3)]
        self.assertEqual([call.wait() for call in calls], [0, 0, 0])
        self.assertEqual({job["kind"] for job in self.record()["jobs"]}, {"reviewer"})
        self.assertEqual(self.spent(), 600)

    def test_outside_a_thread_the_plan_names_it(self):
        self.child("ada", *self.good)
        del self.env["CODEX_THREAD_ID"]
        self.assertEqual(self.record()["recorded"], ["ada"])
        self.assertIn("CODEX_THREAD_ID", self.refused("record", "--session", self.start()[0], "--from-codex"))
        self.assertIn("Leave --seat", self.refused("record", "--session", "last", "--from-codex", "--seat", "ada"))


class ToolCalls(support.CliTest):
    def test_only_a_successful_call_counts(self):
        self.use_env()
        old_call = {"invocation": {"server": "playwright", "tool": "browser_navigate"}}
        cases = [
            (ran("cat prompts/bob.md"), {"shell"}),
            (ran("chromium --headless --dump-dom page.html"), {"shell", "browser"}),
            (ran("chromium --headless --dump-dom page.html", "failed"), set()),
            (item("McpToolCall", server="chrome-devtools", tool="navigate_page", status="completed"), {"browser"}),
            (item("McpToolCall", server="mine", tool="visit", status="completed"), {"browser"}),
            (item("McpToolCall", server="node_repl", tool="js", arguments={"code": "tab.goto(url)"}), {"browser"}),
            (item("McpToolCall", server="node_repl", tool="js", arguments={"code": "1 + 1"}), set()),
            (item("McpToolCall", server="playwright", tool="browser_navigate", status="failed"), set()),
            (item("McpToolCall", server="playwright", tool="browser_install", status="completed"), set()),
            (item("McpToolCall", server="playwright", tool="read_mcp_resource", status="completed"), set()),
            (item("McpToolCall", server="files", tool="search", status="completed"), set()),
            (item("WebSearch", query="hours"), {"search"}),
            (item("Extension", kind="web.search", query="hours"), {"search"}),
            (item("AgentMessage", content="I used web_search and the browser."), set()),
            (event("mcp_tool_call_end", **old_call, result={"Ok": {}}), {"browser"}),
            (event("mcp_tool_call_end", **old_call, result={"Err": "refused"}), set()),
        ]
        for line, expected in cases:
            rollouts.write(self.home, "child", context(), line, answered("Done."))
            self.assertEqual(turns.read(logs.find("child"), "mine")[0].tools, expected, line)


class BrowserCommands(unittest.TestCase):
    def test_running_a_browser_counts(self):
        for command in (
            "cd app && npx -y playwright@latest screenshot http://localhost:3000 page.png",
            "CI=1 timeout 60 pnpm exec playwright test",
            "'/Applications/Google Chrome.app/Contents/MacOS/Google Chrome' --headless --dump-dom page.html",
            "python3 -m playwright screenshot page.html page.png",
            "node -e \"const page = await open(); await page.goto('http://localhost')\"",
            "python3 - <<'END'\npage.goto('http://localhost')\nEND",
        ):
            self.assertTrue(turns.drives_browser(command), command)

    def test_naming_finding_or_installing_one_does_not(self):
        for command in (
            "which chromium firefox",
            "chromium --version",
            "npx playwright install chromium",
            "npm install playwright chromium",
            "rg 'page.goto(' tests/playwright",
            "echo 'done; chromium --headless page.html'",
            "cat > notes.md <<'END'\nchromium --headless page.html\nEND",
            "curl http://localhost:3000",
            "",
        ):
            self.assertFalse(turns.drives_browser(command), command)
