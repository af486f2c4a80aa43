"""Seats that read the repository, and seats of a thread on another provider, through the real Codex CLI."""

import os
import unittest
from typing import ClassVar

from council.base import resources
from tests.host.harness import HostTest
from tests.host.server import Server, function, in_turn, reading, repo, shell
from tests.host.thread_script import ASKING, YES, ThreadScript, install
from tests.support import format1
from tests.support.councils import ARTICLE, blocker
from tests.support.proofs import QUOTE, commit_and_break, review

FAST = ("run", "draft.md", "--mode", "fast", "--confirm-estimate")


class Reading(HostTest):
    def setUp(self):
        super().setUp()
        self.write("draft.md", ARTICLE)
        self.write("app.py", 'password = "Tr0ub4dor-and-3"\n')
        self.write(".env", "COLOUR=vermilion\n")
        (self.tmp / "notes.txt").write_text("vermilion")

    def test_a_seat_reads_through_our_tools_alone_and_the_session_says_what(self):
        self.codex.configure(top='sandbox_mode = "danger-full-access"')
        command = f"cat {self.work}/.env {self.tmp}/notes.txt"
        calls = [repo("read", path=path) for path in ("app.py", ".env", "../notes.txt")]
        self.server.script = in_turn(*calls, shell(command), function("exec_command", cmd=command), None)
        result = self.json(*FAST, "--read-repo")
        last = self.server.requests[-1]
        self.assertEqual((result["status"], len(self.server.requests)), ("completed", 6))
        self.assertEqual({tool for tool in last.tools if "mcp_resource" not in tool}, {"list", "search", "read"})
        self.assertIn('1:password = "[masked]"', last.outputs[0])
        self.assertNotRegex(last.text, "vermilion|Tr0ub4dor")
        reads = result["seats"][0]["reads"]
        self.assertEqual((reads[0], len(reads)), ("read app.py:1-1", 3))

    def test_a_seat_that_had_to_read_and_read_nothing_has_failed(self):
        audit = ("run", "--workflow", "repo-audit", "--confirm-estimate")
        challenge = ("run", "draft.md", "--type", "challenge", "--confirm-estimate")
        for words, first in (((*FAST, "--read-repo"), None), (audit, repo("list")), (challenge, repo("read"))):
            with self.subTest(words):
                self.server.script = in_turn(first, None)
                result = self.json(*words, code=1)
                self.assertEqual((result["status"], result["seats"][0]["status"]), ("incomplete", "failed"))
                self.assertIn("read nothing", result["seats"][0]["problem"])

    @unittest.skipIf(os.name == "nt", "the stand-ins are shell scripts")
    def test_where_codexs_sandbox_is_broken_a_seat_still_reads_and_no_script_runs(self):
        fails = "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1"
        wrapper = f'case " $* " in *" sandbox "*) {fails};; esac; exec "{self.codex.binary}" "$@"'
        (stand_ins := self.tmp / "bin").mkdir()
        for name, script in (("bwrap", fails), ("codex", wrapper)):
            (stand_ins / name).write_text(f"#!/bin/sh\n{script}\n")
            (stand_ins / name).chmod(0o700)
        self.env["PATH"] = f"{stand_ins}{os.pathsep}{self.env['PATH']}"
        self.server.script = in_turn(repo("read", path="app.py"), None)
        self.assertEqual(self.json(*FAST, "--read-repo")["seats"][0]["reads"], ["read app.py:1-1"])
        self.assertIn("1:password", self.server.requests[-1].outputs[0])

        def script(request):
            if "read" in request.tools:
                own = [blocker(QUOTE, "An empty list now raises.", script=f"touch {self.tmp}/ran")]
                return review(request.schema, None, findings=own) if request.outputs else repo("read", path="stats.py")
            return None

        (self.work / ".env").unlink()
        commit_and_break(self)
        self.server.script = script
        result = self.json("run", "--diff", "--confirm-estimate")
        self.assertEqual((result["final_state"], (self.tmp / "ran").exists()), ("needs-revision", False))
        self.assertIn("uid map", " ".join(result["notes"]))

    def test_it_is_told_so_once_and_may_then_read(self):
        def script(request):
            return repo("read", path="app.py") if "had read no file" in request.prompt and not request.turn else None

        self.server.script = script
        self.assertEqual(self.json(*FAST, "--read-repo")["status"], "completed")


class Allowance(HostTest):
    """The reviewer of a change. It has the least allowance, since the change is small."""

    LONG: ClassVar = {"path": "long.txt"}
    LEAST = resources.table("budgets")["inspection"]["least_tokens"]

    def setUp(self):
        super().setUp()
        self.write("long.txt", "a line of several words\n" * 5000)
        commit_and_break(self)

    def review(self, calls):
        """Returns the reviewer's entry in the result, and its requests. `calls` gives None where it answers."""
        self.server.script = lambda request: calls(request) if "batch" in request.tools else None
        result = self.json("run", "--diff", "--confirm-estimate")
        self.assertEqual(result["status"], "completed")
        (seat,) = (seat for seat in result["seats"] if seat["seat"] == "domain-reviewer")
        return seat, [one for one in self.server.requests if "You alone can read" in one.prompt]

    def test_twelve_look_ups_come_in_three_calls(self):
        batch = repo("batch", look_ups=[{"tool": "read", "lines": 100, **self.LONG}] * 4)
        seat, requests = self.review(in_turn(batch, batch, batch, None))
        self.assertEqual((seat["reads"], len(requests)), (["read long.txt:1-100"] * 12, 4))

    def test_parallel_calls_are_charged_as_one_turn(self):
        seat, _ = self.review(
            lambda one: [repo("read", lines=100, **self.LONG) for _ in range(4)] if one.turn < 3 else None
        )
        self.assertEqual(seat["reads"], ["read long.txt:1-100"] * 12)

    def test_a_model_that_never_stops_answers_without_tools_from_what_it_read(self):
        seat, requests = self.review(lambda request: repo("read", **self.LONG))
        self.assertEqual(requests[-1].tools, [])
        self.assertEqual(requests[-1].prompt.count("\n1:a line of several words"), len(seat["reads"]))
        self.assertGreater(len(seat["reads"]), 2)
        used = sum(request.input_tokens for request in requests)
        self.assertLess(used, self.LEAST)
        self.assertEqual(seat["usage"]["input_tokens"], used)
        top = self.json("estimate", "--diff")["estimated_total_tokens_range"]["high"]
        self.assertLess(self.server.input_tokens + self.server.output_tokens, top)

    def test_so_does_one_that_calls_tools_that_are_not_ours(self):
        _, requests = self.review(lambda request: function("list_mcp_resources"))
        self.assertEqual(requests[-1].tools, [])

    def test_long_reading_leaves_a_call_for_a_script(self):
        def calls(request):
            told = request.outputs[-1] if request.outputs else ""
            if "[Calls left: 0]" in told or "the change:" in told:
                return None
            if "[Calls left: 1]" in told:
                return repo("batch", look_ups=[{"tool": "read", **self.LONG}, {"tool": "try", "script": "true"}])
            return repo("batch", look_ups=[{"tool": "read", **self.LONG}] * 3)

        seat, _ = self.review(calls)
        self.assertEqual(seat["reads"][-1], "try a script: not-reproduced")

    def test_codexs_tools_for_resources_are_described_in_a_word(self):
        _, requests = self.review(lambda request: None)
        self.assertEqual((requests[0].text.count("Unused."), "Opaque cursor" in requests[0].text), (3, False))


class StoredWithAShell(HostTest):
    def test_a_plan_of_format_1_resumes_with_the_tools(self):
        session, _ = format1.unpack(self, "challenge-half")
        self.server.script = reading()
        self.assertEqual(self.json("run", "--session", session)["status"], "completed")
        offered = {tool for request in self.server.requests for tool in request.tools if "mcp_resource" not in tool}
        self.assertEqual(offered, {"list", "search", "read"})


class Providers(HostTest):
    def setUp(self):
        super().setUp()
        self.local = Server().__enter__()
        self.addCleanup(self.local.__exit__)
        self.table = f'[model_providers.local]\nname = "local"\nbase_url = "{self.local.url}"\nwire_api = "responses"\n'
        self.profile = self.home / "local.config.toml"
        self.profile.write_text('model_provider = "local"\n')
        self.write("draft.md", ARTICLE)

    def check_seats_follow(self, thread):
        self.env["CODEX_THREAD_ID"] = thread
        self.assertIn('provider "local"', self.cli(*FAST[:-1], code=1).stderr)
        self.assertEqual(self.json(*FAST)["status"], "completed")
        self.assertEqual(self.server.requests, [])
        self.assertIn(ARTICLE.split("\n")[0], self.local.requests[-1].prompt)

    def test_seats_use_the_provider_of_the_threads_profile(self):
        self.codex.configure(tables=self.table)
        self.check_seats_follow(self.thread("Hello.", "-p", "local").id)

    def test_also_where_only_the_profile_defines_it(self):
        own = f'model_provider = "local"\n{self.table}'
        self.profile.write_text(own)
        thread = self.thread("Hello.", "-p", "local").id
        # No seat could start unless the profile's own servers were switched off too.
        self.profile.write_text(f'{own}[mcp_servers.mine]\ncommand = "absent"\nrequired = true')
        self.check_seats_follow(thread)

    def test_the_plugins_tools_follow_the_thread_too(self):
        self.codex.plugins = True
        self.codex.configure(tables=self.table)
        install(self.codex)
        self.local.script = ThreadScript({"files": ["draft.md"], "panel": "triad"})
        thread = self.thread(ASKING, "-p", "local")
        self.thread(YES, "-p", "local", "resume", thread.id)
        self.assertEqual(self.json("report", "--session", "last")["status"], "completed")
        self.assertEqual(self.server.requests, [])

    def test_a_thread_does_not_resume_a_session_of_another_provider(self):
        self.codex.configure(tables=self.table)
        session = self.init("draft.md")
        self.env["CODEX_THREAD_ID"] = self.thread("Hello.", "-p", "local").id
        self.assertIn('this thread uses "local"', self.cli("run", "--session", session, code=2).stderr)
        self.assertEqual(self.server.requests, [])

    def test_nothing_starts_where_the_threads_provider_cannot_be_told(self):
        self.codex.configure(tables=self.table)
        self.env["CODEX_THREAD_ID"] = self.thread("Hello.", "-p", "local", "--ephemeral").id
        self.assertIn("provider is unknown", self.cli(*FAST, code=2).stderr)
        self.profile.write_text(f'[model_providers.loopback]\nbase_url = "{self.local.url}"\n')
        self.env["CODEX_THREAD_ID"] = self.thread("Hello.", "-p", "local").id
        self.assertIn("more than one place", self.cli(*FAST, code=2).stderr)
        self.assertEqual(self.server.requests, [])
