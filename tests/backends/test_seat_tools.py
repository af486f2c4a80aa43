"""What a seat is served of the repository, through the server that Codex starts for it."""

import json
import os
import threading
import unittest
from pathlib import Path

from council import protocols
from council.backends.seat_tools import desk, scope, tools
from council.backends.seat_tools.server import Meter
from council.base.mcp_calls import Call
from council.engine import planner
from council.model.request import Request
from tests.support import CliTest, fill

PASSWORD = "Tr0ub4dor-and-3"


class Served(CliTest):
    def setUp(self):
        super().setUp()
        self.use_env()
        self.write("app.py", f'import os\npassword = "{PASSWORD}"\nprint("old")\n')
        self.write("docs/说明.md", "\ufeff第一行\r\n第二行\r\n")
        self.write(".gitignore", "*.log\n")
        for name in (".env", "run.log", "private/diary.md", "sessions/one/answer.md"):
            self.write(name, "withheld\n")
        (self.tmp / "notes.txt").write_text("withheld\n")

    def serve(self, calls=99, **request):
        given = {"topic": "Sound?", "read_repo": True, "exclude": ("private",), **request}
        plan = planner.make(Request(root=str(self.work), session_root=str(self.work / "sessions"), **given), protocols)
        self.desk = self.tmp / "desk"
        self.desk.mkdir()
        desk.lay_out(self.desk, scope.scope_of(plan)._replace(calls=calls))
        self.meter = Meter(self.desk)

    def call(self, tool, failed=False, **arguments):
        result = self.meter.answer(Call(tool, arguments, {}, threading.Event(), lambda: None))
        text = result["content"][0]["text"]
        self.assertEqual(result["isError"], failed, text)
        return text.partition("\n[Calls left")[0]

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
