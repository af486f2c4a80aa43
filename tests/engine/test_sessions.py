import errno
import itertools
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from council import protocols
from council.base import files, resources
from council.base.errors import CouncilError
from council.engine import planner, runner, validation
from council.model.plan import DOMAINS
from council.model.request import Request
from tests.support import CliTest, fill
from tests.support.councils import ARTICLE, MEMBERS, CouncilTest, blocker

SPECIFIED_FILES = ["context-capsule.json", "run-manifest.json", "decision-ledger.json", "findings.jsonl"]
SPECIFIED_FILES += [
    "telemetry.json",
    "router-decision.json",
    "compiled-context.json",
    "model-routing.json",
    "aggregate.json",
]


class Lifecycle(CliTest):
    def setUp(self):
        super().setUp()
        self.write("draft.md", ARTICLE)

    def test_next_and_record_take_a_session_to_a_verdict_with_every_file_filled(self):
        session = self.init("draft.md", "--constraint", "No jargon")
        jobs = self.json("next", "--session", session)["jobs"]
        self.assertEqual([job["seat"] for job in jobs], list(MEMBERS))
        self.assertEqual(jobs[1]["spawn_override"], {"model": "gpt-5.6-sol", "reasoning_effort": "high"})
        seen = {}

        def answer(job, schema):
            seen[job["seat"]] = job
            return fill(schema, findings=[blocker()]) if job["seat"] == "grace" else None

        self.assertEqual(self.play(session, answer)["state"], "done")
        self.assertIsNone(seen["chairman"]["spawn_override"])
        self.assertEqual(json.loads((session / "session.json").read_bytes())["status"], "incomplete")
        result = self.json("finalize", "--session", session.name[:18])
        self.assertEqual((result["status"], result["final_state"]), ("completed", "needs-revision"))
        self.assertEqual(json.loads((session / "session.json").read_bytes())["status"], "completed")
        for name in SPECIFIED_FILES:
            self.assertTrue(json.loads((session / name).read_bytes()), name)
        for name in ("final.md", "verdict.md", "members/02-grace-hopper.md"):
            self.assertIn("From 500 to 600 is 20%.", (session / name).read_text(encoding="utf-8"))
        scored = self.json("score", "--input", session / "reviews.json")
        self.assertEqual(scored["ranking"], result["ranking"]["ranking"])
        self.assertTrue(self.json("validate-session", "--session", "last")["ok"])
        self.assertEqual(json.loads(self.cli("report", "--session", "last", "--format", "json").stdout), result)

    def test_an_untouched_scaffold_is_incomplete(self):
        session = self.cli("init", "--topic", "A plan", "--confirm-estimate", "--banner").stdout.splitlines()[-1]
        self.assertEqual(self.json("validate-session", "--session", session)["status"], "incomplete")
        result = self.json("finalize", "--session", session, "--final-state", "approved-with-risk", code=1)
        self.assertEqual((result["status"], result["final_state"]), ("incomplete", None))

    def test_nothing_is_made_without_consent_and_expanded_needs_its_own(self):
        self.assertIn("--confirm-estimate", self.refused("init", "draft.md", code=1))
        expanded = ("init", "draft.md", "--token-budget", "expanded", "--confirm-estimate")
        self.assertIn("--confirm-expanded", self.refused(*expanded, code=1))
        self.assertFalse((self.state / "sessions").exists())
        self.cli(*expanded, "--confirm-expanded")

    def test_the_gate_refuses_wrong_early_and_second_answers(self):
        session = self.init("draft.md")
        good = json.dumps(fill(json.loads((session / "prompts/ada.schema.json").read_bytes())))
        record = ("record", "--session", session, "--file", "-", "--seat")
        for seat, reply, cause in (
            ("ada", good[:-9], "ada's answer"),
            ("ada", good.replace("approve", "maybe"), "stance"),
            ("adda", good, '"ada"'),
            ("chairman", good, "not being asked"),
        ):
            self.assertIn(cause, self.refused(*record, seat, stdin=reply))
        self.cli(*record, "Ada", stdin=f"\ufeffHere it is:\r\n```json\r\n{good}\r\n```")
        self.assertIn("already answered", self.refused(*record, "ada", stdin=good))

    def test_bad_requests_get_one_message_and_no_session(self):
        self.write("empty.md", "")
        self.write("blob.bin", b"\x00\x01\x02" * 99)
        self.write("huge.md", "word " * 1_000_001)
        self.write("wide.md", "字" * 800_000)
        for flags, cause in (
            ("", "nothing to judge"),
            ("missing.md", "missing.md"),
            ("empty.md", "empty"),
            ("blob.bin", "blob.bin"),
            ("huge.md", "huge.md"),
            ("wide.md --type forge", "can read"),
            ("-", "empty"),
            ("draft.md --domain writting", '"writing"'),
            ("draft.md --type outline --domain coding", "writing domain"),
            ("draft.md --frontend-review --domain daily", "coding domain"),
            ("draft.md --mode fast --panel triad", "--panel"),
            ("draft.md --skill-review --mode deep", "--skill-review"),
            ("draft.md --url http://127.0.0.1:1", "--frontend-review"),
            ("draft.md --max-tokens 0", "above zero"),
            ("draft.md --model gpt-5.6-soll", "gpt-5.6-sol"),
            ("draft.md --root nowhere", "not a folder"),
        ):
            with self.subTest(flags):
                message = self.refused("init", *flags.split(), "--confirm-estimate")
                self.assertIn(cause, message)
                self.assertEqual(len(message.splitlines()), 1)
        self.assertFalse((self.state / "sessions").exists())
        self.assertFalse(self.json("next", "--session", "last", code=2)["ok"])

    def test_an_unwritable_state_folder_is_named_and_in_a_thread_so_is_the_approval(self):
        env = {"CODEX_COUNCIL_STATE_ROOT": str(self.work / "draft.md" / "state")}
        self.assertIn("CODEX_COUNCIL_STATE_ROOT", self.refused("init", "draft.md", "--confirm-estimate", env=env))
        env["CODEX_THREAD_ID"] = "t"
        self.assertIn("require_escalated", self.refused("init", "draft.md", "--confirm-estimate", env=env))

    def test_without_codex_run_says_how_to_get_it_and_points_to_demo(self):
        self.assertRegex(self.refused("run", "draft.md", "--confirm-estimate"), "npm install.*demo")

    def test_material_is_frozen_and_secrets_and_topics_stay_out_of_what_is_kept(self):
        token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
        self.write("draft.md", f"{ARTICLE}Use {token} to log in.\n")
        session = self.init("draft.md", "--topic", f"Zebra {token}")
        self.write("draft.md", "Changed afterwards.")
        self.play(session)
        self.assertIn("asked", self.cli("finalize", "--session", session).stdout)
        kept = "".join(path.read_text(encoding="utf-8") for path in self.state.rglob("*") if path.is_file())
        self.assertNotIn(token, kept)
        self.assertNotIn("Changed afterwards", kept)
        log = (self.state / "invocations.jsonl").read_text(encoding="utf-8")
        self.assertEqual(len(log.splitlines()), 2)
        self.assertNotRegex(log, "Zebra|draft|Visits|work")
        if os.name == "posix":
            self.assertEqual({path.stat().st_mode & 0o77 for path in self.state.rglob("*")}, {0})

    def test_twenty_chinese_topics_at_once_are_twenty_sessions(self):
        commands = [self.command("init", "--topic", f"审查第{n}篇", "--confirm-estimate") for n in range(20)]
        processes = [subprocess.Popen(command, env=self.env, stdout=subprocess.DEVNULL) for command in commands]
        self.assertEqual([process.wait() for process in processes], [0] * 20)
        topics = {json.loads(path.read_bytes())["topic"] for path in self.state.glob("sessions/*/session.json")}
        self.assertEqual(len(topics), 20)

    def test_a_chinese_request_about_english_code_is_answered_in_chinese_in_any_locale(self):
        self.write("app.py", "def total(items):\n    return len(items)  # 🙂\n")
        self.env.update(LC_ALL="C")
        self.real_processes = True
        session = self.init("app.py", "--topic", "审查auth模块")
        self.assertIn("Simplified Chinese", (session / "prompts/ada.md").read_text(encoding="utf-8"))
        finding = blocker("return len(items)  # 🙂", "返回的是个数\x1b[2J，不是总和")
        self.play(session, lambda job, schema: fill(schema, findings=[finding]) if job["seat"] == "ada" else None)
        text = self.cli("finalize", "--session", session).stdout
        self.assertRegex(text, "(?s)^需要修订.*阻断项.*app.py:2.*🙂")
        self.assertNotIn("\x1b", text)

    def test_a_manifest_marks_routes_as_observed_and_a_mismatch_is_reported(self):
        session = self.init("draft.md")
        self.play(session)
        self.cli("finalize", "--session", session)
        self.assertEqual(json.loads((session / "model-routing.json").read_bytes())["status"], "planned")
        manifest = self.write("ran.json", json.dumps({"seats": [{"seat": "ada", "model": "gpt-5.6-sol"}]}))
        text = self.cli("finalize", "--session", session, "--execution-manifest", manifest).stdout
        self.assertIn("planned on gpt-5.6-terra but ran on gpt-5.6-sol", text)
        self.assertEqual(json.loads((session / "model-routing.json").read_bytes())["status"], "observed")

    def test_lost_views_are_reported_and_rebuilt_and_damaged_truth_is_named(self):
        session = self.init("draft.md")
        (session / "telemetry.json").unlink()
        (session / "findings.jsonl").write_text("{")
        self.assertEqual(len(self.json("validate-session", "--session", session, code=1)["problems"]), 2)
        self.cli("finalize", "--session", session, code=1)
        self.cli("validate-session", "--session", session)
        (session / "events" / "00001.json").write_text('{"kind": 3}')
        self.assertIn("00001.json", self.refused("next", "--session", session))


class Planning(CouncilTest):
    def plan(self, **request):
        return planner.make(Request(root=str(self.work), **request), protocols)

    def test_every_valid_mix_has_the_same_seats_in_estimate_scaffold_and_validator(self):
        shapes = [{"mode": "fast"}, {"skill_review": True}]
        shapes += [
            {"mode": mode, "panel": panel}
            for mode in ("standard", "deep")
            for panel in ("solo", "triad", "targeted", "full", "auto")
        ]
        runners = itertools.product((False, True), repeat=2)
        mixes = itertools.product(DOMAINS, resources.table("tasks"), shapes, list(runners))
        valid = 0
        with mock.patch("os.fsync"):
            for domain, task, shape, (sam, bob) in mixes:
                try:
                    plan = self.plan(
                        topic="Fix a typo", domain=domain, type=task, source_evidence=sam, frontend_review=bob, **shape
                    )
                except CouncilError:
                    continue
                valid += 1
                session = self.answer(runner.start(plan, protocols, consented=True))
                self.assertEqual(runner.finalize(session).final_state, "approved", plan.request)
                checked, estimated = (
                    validation.check(session.path, protocols),
                    [cost.seat for cost in plan.estimate.costs],
                )
                self.assertEqual((checked["problems"], [seat["seat"] for seat in checked["seats"]]), ([], estimated))
                if resources.table("tasks")[task]["shape"] == "produce":
                    # It has no form, since it does not follow a person.
                    self.assertEqual(estimated.pop(), "deliverable-checker")
                self.assertEqual(len(list(session.path.glob("[mre]*/*.md"))) + 1, len(estimated))
        self.assertEqual(valid, 574)

    def test_each_task_and_budget_changes_what_is_asked(self):
        asked = set()
        for request in [{"type": task} for task in resources.table("tasks")] + [{"token_budget": "balanced"}]:
            self.judge(**request)
            asked.add(tuple(self.jobs[seat].parts[-3] for seat in ("ada", "chairman")))
        self.assertEqual((len(asked), len({one for one, _ in asked}), len({other for _, other in asked})), (19,) * 3)

    def test_three_members_start_unless_a_risk_is_named(self):
        for topic, text, members in (
            ("低风险文档清理", "", 3),
            ("Reduce token usage in the README", "", 3),
            ("要不要停掉降压药", "", 6),
            ("Think about the thing from Tuesday", "", 3),
            ("Fix a typo", "We store passwords in plaintext.", 6),
        ):
            plan = self.plan(topic=topic, text=text, router="auto", panel="auto")
            self.assertEqual((len(plan.of_kind("member")), plan.router.forced_full), (members, members == 6), topic)
            self.assertIn("coverage-integrator", [seat.role for seat in plan.seats])
            self.assertIn(plan.router.reasons[0], plan.estimate.notes[0])

    def test_a_hard_risk_overrides_a_chosen_panel_and_fast_mode_only_warns(self):
        for request in ({"panel": "solo"}, {"max_agents": 2}):
            self.assertEqual(len(self.plan(topic="Fix SQL injection", **request).of_kind("member")), 6)
        self.assertEqual(len(self.plan(topic="Name the newsletter", max_agents=2).of_kind("member")), 2)
        fast = self.plan(topic="Fix SQL injection", mode="fast", domain="coding")
        self.assertEqual([seat.role for seat in fast.seats], ["chairman"])
        self.assertRegex(" ".join(fast.estimate.notes), "security.*--mode standard.*--read-repo")

    def test_an_alter_reaches_its_own_role_alone(self):
        self.cli("alters", "configure", "--role", "ada", "--tone", "表达更直接")
        self.judge()
        self.assertEqual([seat for seat, job in self.jobs.items() if "表达更直接" in job.prompt()], ["ada"])

    def test_credits_are_null_where_a_rate_is_unknown_and_the_cap_is_twice_the_estimate(self):
        known = self.json("estimate", "--topic", "A plan")
        self.assertGreater(known["estimated_credits"], 0)
        self.assertEqual(known["max_tokens"], 2 * known["estimated_total_tokens"])
        self.assertIsNone(self.json("estimate", "--topic", "A plan", "--model", "xai/grok-4.5")["estimated_credits"])


class Store(unittest.TestCase):
    def test_a_full_disk_leaves_the_old_file_whole(self):

        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "kept.json"
            files.write(path, "old")
            with mock.patch("os.fsync", side_effect=OSError(errno.ENOSPC, "No space")), self.assertRaises(OSError):
                files.write(path, "new")
            self.assertEqual([(one.name, one.read_text()) for one in Path(folder).iterdir()], [("kept.json", "old")])
