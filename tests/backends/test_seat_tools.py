"""What a seat is served of the repository, through the server that Codex starts for it."""

import json
import os
import threading
import unittest
from pathlib import Path

from council import protocols
from council.backends.seat_tools import account, desk, scope, tools
from council.backends.seat_tools.server import Meter
from council.base import tokens
from council.base.mcp_calls import Call
from council.engine import planner
from council.model.request import Request
from tests.support import CliTest, fill

PASSWORD = "Tr0ub4dor-and-3"


class ServerTest(CliTest):
    told = ""  # The last result, whole.

    def setUp(self):
        super().setUp()
        self.use_env()
        self.write("app.py", f'import os\npassword = "{PASSWORD}"\nprint("old")\n')
        self.write("docs/说明.md", "\ufeff第一行\r\n第二行\r\n")
        self.write(".gitignore", "*.log\n")
        for name in (".env", "run.log", "private/diary.md", "sessions/one/answer.md"):
            self.write(name, "withheld\n")
        (self.tmp / "notes.txt").write_text("withheld\n")

    def serve(self, calls=99, allowance=0, **request):
        given = {"topic": "Sound?", "read_repo": True, "exclude": ("private",), "root": str(self.work), **request}
        plan = planner.make(Request(session_root=str(self.work / "sessions"), **given), protocols)
        self.desk = self.tmp / "desk"
        self.desk.mkdir(exist_ok=True)
        desk.lay_out(self.desk, scope.scope_of(plan)._replace(calls=calls, prompt_tokens=5000, allowance=allowance))
        self.meter = Meter(self.desk)

    def call(self, tool, failed=False, **arguments):
        over = threading.Event()
        over.set()
        result = self.meter.answer(Call(tool, arguments, {}, over, lambda: None))
        text = self.told = result["content"][0]["text"]
        self.assertEqual(result["isError"], failed, text)
        return text.partition("\n[Calls left")[0]


class Served(ServerTest):
    def check_nothing_withheld_is_served(self):
        self.assertEqual(self.call("list").split(), [".gitignore", "app.py", "docs/说明.md"])
        self.assertEqual(self.call("search", text="withheld"), "No line holds that text.")
        paths = (".env", "run.log", "private/diary.md", "sessions/one/answer.md", ".git/config", "link.txt", "a\0b")
        for path in (*paths, "../notes.txt", "docs/../../notes.txt", str(self.tmp / "notes.txt"), "up/notes.txt"):
            for tool in ("read", "list"):
                self.assertIn("There is no", self.call(tool, failed=True, path=path))

    def test_withheld_files_are_not_listed_searched_or_read(self):
        self.serve()
        self.check_nothing_withheld_is_served()

    @unittest.skipUnless(os.name == "posix", "needs symbolic links")
    def test_no_link_is_followed_even_one_made_after_the_listing(self):
        (self.work / "link.txt").symlink_to(self.work / ".env")
        (self.work / "up").symlink_to(self.tmp)
        self.serve()
        self.check_nothing_withheld_is_served()
        (self.work / "app.py").unlink()
        (self.work / "app.py").symlink_to(self.tmp / "notes.txt")
        self.call("read", failed=True, path="app.py")

    def test_a_range_is_read_at_its_last_commit(self):
        self.git("init")
        self.git("commit", "--allow-empty", "-m", "Start")
        self.git("add", "--force", ".")
        self.git("commit", "-m", "Add")
        self.serve(diff="HEAD~1..HEAD")
        self.write("app.py", "new\n")
        self.write("later.py", "new\n")
        self.git("add", ".")
        self.git("commit", "-m", "Later")
        self.check_nothing_withheld_is_served()
        self.assertEqual(self.call("search", text='("OLD'), 'app.py:3:print("old")')
        self.assertIn('2:password = "[masked]"', self.call("read", path="app.py"))

    def test_from_a_subfolder_a_change_s_reviewer_reads_the_whole_repository(self):
        self.git("init")
        self.git("add", "--force", ".")
        self.git("commit", "-m", "Start")
        self.write("docs/new.py", "print(1)\n")
        self.git("add", "docs")
        self.git("commit", "-m", "Add")
        inside = {"root": str(self.work / "docs"), "domain": "coding", "read_repo": False}
        for diff in ("HEAD~1", "HEAD~1..HEAD"):
            self.serve(diff=diff, **inside)
            for path in ("", ".."):
                self.assertEqual(
                    self.call("list", path=path).split(), ["../.gitignore", "../app.py", "new.py", "说明.md"]
                )
            self.assertEqual(self.call("search", text="print"), '../app.py:3:print("old")\nnew.py:1:print(1)')
            for path in ("../app.py", str(self.work / "app.py")):
                self.assertIn('2:password = "[masked]"', self.call("read", path=path))
            for path in ("../.env", "../run.log", "../private", "../sessions", "../..", "../../notes.txt"):
                self.assertIn("There is no", self.call("list", failed=True, path=path))
        for narrower in ({"confined": True}, {"mode": "fast", "read_repo": True}):
            self.serve(diff="HEAD~1", **{**inside, **narrower})
            self.assertEqual(self.call("list").split(), ["new.py", "说明.md"])

    def test_a_quote_is_looked_up_in_the_version_that_the_seat_read(self):
        self.git("init")
        self.git("commit", "--allow-empty", "-m", "Start")
        self.git("add", "app.py")
        self.git("commit", "-m", "Add")
        self.write("later.txt", "A change.\n")
        self.git("add", "later.txt")
        self.git("commit", "-m", "Change")
        session = self.init("--diff", "HEAD~1..HEAD", "--read-repo", "--mode", "fast")
        self.write("app.py", 'print("old")\n')
        (job,) = self.json("next", "--session", session)["jobs"]
        found = {"quote": 'print("old")', "path": "app.py", "claim": "Stale.", "fix": "Go.", "severity": "blocker"}
        answer = fill(json.loads(Path(job["schema_file"]).read_bytes()), findings=[found])
        self.cli("record", "--session", session, "--seat", job["seat"], "--file", "-", stdin=json.dumps(answer))
        (item,) = self.json("finalize", "--session", session)["findings"]
        self.assertEqual((item["path"], item["line"]), ("app.py", 3))

    def test_a_secret_is_masked_and_a_search_confirms_no_guess_at_it(self):
        self.serve()
        self.assertEqual(self.call("search", text="password"), 'app.py:2:password = "[masked]"')
        self.assertNotIn(PASSWORD, self.call("read", path="app.py", line=2, lines=1))
        for guess in (PASSWORD, 'password = "T', 'password = "x'):
            self.assertEqual(self.call("search", text=guess), "No line holds that text.")

    def test_paths_and_files_are_taken_as_people_write_them(self):
        self.serve()
        for path in ("docs/说明.md", "./docs//说明.md", str(self.work / "docs" / "说明.md")):
            self.assertEqual(self.call("read", path=path, line=None), "1:第一行\n2:第二行")
        for arguments in ({}, {"path": "docs"}, {"path": "app.py", "line": 9}, {"path": "app.py", "line": 0}):
            self.call("read", failed=True, **arguments)

    def test_a_long_result_is_cut_and_says_so(self):
        self.write("long.txt", "a line of words\n" * 5000)
        for number in range(300):
            self.write(f"many/{number}{'-x' * 25}.txt", "x")
        self.serve()
        for text, notice in (
            (self.call("read", path="long.txt"), "has 5000 lines"),
            (self.call("search", text="words"), "There are more"),
            (self.call("list"), "many/ (300 files)"),
            (self.call("list", path="many"), "more entries"),
        ):
            self.assertIn(notice, text)
            self.assertLess(len(text), tools.MAX_CHARACTERS + 100)

    def test_calls_are_logged_and_limited(self):
        self.serve(calls=2)
        self.call("read", path="app.py")
        self.call("read", failed=True, path=".env")
        self.assertIn("No calls are left", self.call("read", failed=True, path="app.py"))
        logged = [call.summary for call in desk.log(self.desk)]
        self.assertEqual(logged, ["read app.py:1-3", "read failed: There is no .env to read."])


class Batches(ServerTest):
    def logged(self):
        return [call.summary for call in desk.log(self.desk)]

    def test_each_look_up_is_masked_confined_and_logged(self):
        self.serve(allowance=10**6)
        reads = [{"tool": "read", "path": path} for path in ("app.py", ".env", "../notes.txt")]
        text = self.call("batch", look_ups=[*reads, {"tool": "search", "text": "withheld"}, {"tool": "list"}])
        self.assertIn('## 1. read\n1:import os\n2:password = "[masked]"', text)
        self.assertNotRegex(text, f"{PASSWORD}|withheld")
        self.assertEqual([call.failed for call in desk.log(self.desk)], [False, True, True, False, False])

    def test_blanks_and_other_tools_arguments_are_passed_over(self):
        self.serve(allowance=10**6)
        self.call("batch", look_ups=[{"tool": "read", "path": "app.py", "text": "x", "line": 0, "script": None}])
        self.assertEqual(self.logged(), ["read app.py:1-3"])

    def test_what_is_no_look_up_fails_and_counts(self):
        self.serve(allowance=10**7)
        entries = ("list", {}, {"tool": []}, {"tool": "batch"}, {"tool": "try", "script": "true"}, {"tool": "read"})
        for look_ups in (None, [], "list", *([entry] for entry in entries)):
            self.call("batch", failed=True, look_ups=look_ups)
        self.assertEqual(len(self.logged()), 9)

    def test_the_limit_counts_look_ups(self):
        self.serve(calls=2, allowance=10**6)
        self.assertIn("other 3 were over the limit", self.call("batch", look_ups=[{"tool": "list"}] * 5))
        self.assertIn("[Calls left: 0]", self.told)
        self.assertIn("No calls are left", self.call("list", failed=True))
        self.assertEqual(self.logged(), ["list ."] * 2)

    def test_a_result_is_never_so_long_that_codex_would_cut_it(self):
        self.write("long.txt", "一行很长的文字\n" * 5000)
        self.serve(allowance=10**7)
        look_ups = [*[{"tool": "read", "path": "long.txt"}] * 3, {"tool": "search", "text": "一行"}]
        text = self.call("batch", look_ups=look_ups)
        self.assertLess(len(self.told.encode()), 36_000)
        self.assertIn("## 4. search\nThere was no room", text)  # Not "No line holds that text".
        self.assertLess(len(self.logged()), 4)

    def test_all_requests_together_stay_within_the_allowance(self):
        self.write("long.txt", "a line of words\n" * 5000)
        self.serve(allowance=60_000)
        request = spent = 5000
        for _ in range(20):
            self.call("read", failed="[Calls left: 0]" in self.told, path="long.txt")
            if desk.is_closed(self.desk):
                break
            request += tokens.count(self.told)
            spent += request
        self.assertTrue(desk.is_closed(self.desk))
        self.assertTrue(45_000 < spent + request <= 60_000, spent + request)


class Turns(ServerTest):
    REQUEST = 'event.name="codex.api_request" attempt=0 endpoint="/responses"\n'
    CALL = 'event.name="codex.tool_call_received" call_id="c1"\n'
    DONE = 'event.name="codex.sse_event" event.kind=response.completed input_token_count=9000 output_token_count=7\n'

    def account(self, log):
        (self.desk / desk.CODEX_LOG).write_text(log)
        return account.read(self.desk, desk.scope_at(self.desk))

    def test_only_a_request_that_called_a_tool_is_a_turn(self):
        self.serve(allowance=60_000)
        socket = 'event.name="codex.websocket_request" success="true"\n'
        models = self.REQUEST.replace("/responses", "/models")
        for log, turn in (
            (self.REQUEST + self.CALL * 3 + models, 1),
            (self.REQUEST * 3 + self.CALL, 1),
            ((self.REQUEST + self.CALL) * 2 + self.REQUEST, 3),
            (socket + self.DONE + (socket + self.CALL) * 2, 2),
        ):
            self.assertEqual(self.account(log), (turn, 60_000 - 5000 * turn, 5000), log)

    def test_input_that_only_codex_can_count_is_charged_too(self):
        self.serve(allowance=60_000)
        self.assertEqual(self.account(self.REQUEST + self.CALL + self.DONE + self.REQUEST), (2, 42_000, 9000))

    def test_without_a_log_each_call_is_a_turn(self):
        self.serve(allowance=60_000)
        self.call("list")
        self.call("list")
        self.assertEqual(self.account("").turn, 3)


class Subagents(CliTest):
    def setUp(self):
        super().setUp()
        self.env["CODEX_THREAD_ID"] = "a-thread"
        self.write("plan.md", "Drop the old table on Friday.\n")

    def first_job(self, *flags):
        self.cli("init", "plan.md", "--confirm-estimate", *flags)
        return self.json("next", "--session", "last")["jobs"][0]

    def test_by_default_none_is_sent_into_the_repository(self):
        for flags in (("--type", "challenge"), ("--workflow", "code-review")):
            self.assertIn("Use no other tool", self.first_job(*flags)["message"])
        self.assertIn("own shell", self.cli("estimate", "--workflow", "repo-audit", code=2).stderr)

    def test_read_repo_says_that_nothing_is_enforced(self):
        self.assertIn("Nothing confines", self.cli("estimate", "plan.md", "--read-repo").stdout)
        self.assertIn("Read the repository", self.first_job("--read-repo")["message"])
