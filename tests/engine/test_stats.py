"""`stats`, `dashboard` and `doctor`, on our sessions and on a copied `.codex-council/` of the upstream's."""

import json
import shutil

from council.model.events import Observed, Usage
from tests.support.councils import MEMBERS, CouncilTest

UPSTREAM = {
    "consumer-profile.json": {"version": 1, "profile": {"plan": "Plus", "storage_consent": True}, "history": []},
    "alter-overrides.json": {
        "version": 1,
        "alters": {"ada": {"enabled": True, "compiled_instruction": "Tone: blunt.", "dimensions": {"tone": "blunt"}}},
    },
    "sessions/20260301-queue/session.json": {"topic": "Queue", "status": "scaffolded", "created_at": "2026-03-01"},
    "sessions/20260301-queue/preflight-estimate.json": {"estimated_total_tokens": 8900},
    "sessions/20260301-queue/prompts/01-ada-principal-architect.md": "Judge the queue.",
    "sessions/20260301-queue/members/01-ada-principal-architect.md": "## Recommendation\nKeep one queue.\n",
    "sessions/20260301-queue/members/02-grace-reliability.md": "## Recommendation\n\n## Rationale\n",
    "sessions/20260301-queue/final.md": "## Recommendation\nKeep one queue.\n",
    "sessions/20260302-cache/session.json": {"topic": "Cache", "status": "scaffolded"},
    "sessions/20260302-cache/final.md": "# Final\n\n## Recommendation\n\n## Council Result\n",
}


class Figures(CouncilTest):
    def snapshot(self):
        return {path: path.is_file() and path.read_bytes() for path in self.tmp.rglob("*")}

    def measured(self, **request):
        used = Observed("exec", "gpt-5.6-sol", usage=Usage(1000, 200, 500))
        return self.judge(observed=dict.fromkeys(MEMBERS, used), **request)

    def test_estimates_and_measured_use_stand_apart_and_so_do_bob_and_sam(self):
        self.measured(type="frontend", source_evidence=True)
        stats = self.json("stats", "--session", "last", "--write", "--raw-bundle")
        counts = {"input_tokens": 6000, "cached_input_tokens": 1200, "output_tokens": 3000}
        self.assertEqual(stats["measured"], {**counts, "cache_write_input_tokens": 0})
        self.assertEqual(stats["pre_execution_estimate"]["estimated_total_tokens"], self.session.plan.estimate.total)
        self.assertLess(stats["artifact_only_tokens"], stats["post_execution_estimate"]["estimated_total_tokens"])
        self.assertEqual((stats["browser_evidence"]["seat"], stats["source_evidence"]["seat"]), ("bob", "sam"))
        self.assertEqual((stats["coverage"], len(stats["gaps"])), ("partial", 2))
        self.assertEqual(json.loads(self.session.read("stats.json")), stats)
        self.assertEqual(len(json.loads(self.session.read("raw-bundle.json"))["answers"]), 12)

    def test_coverage_is_complete_only_for_a_whole_finalized_session(self):
        self.judge()
        self.assertEqual(self.json("stats", "--session", "last")["coverage"], "complete")
        (self.session.path / "prompts" / "ada.md").unlink()
        self.assertEqual(self.json("stats", "--session", "last")["gaps"], ["ada has no saved prompt."])
        self.answer(self.start())
        self.assertIn("not been finalized", self.cli("stats", "--session", "last").stdout)

    def test_history_needs_a_profile_counts_a_session_once_and_calibrates_the_next_estimate(self):
        self.measured()
        record = ("stats", "--session", "last", "--record-history")
        before = self.json("estimate", "draft.md")["estimated_output_tokens"]
        self.assertFalse(self.json(*record)["history_recorded"])
        self.cli("profile", "--plan", "Plus")
        self.assertEqual([self.json(*record)["history_recorded"] for _ in range(2)], [True, False])
        self.assertLess(self.json("estimate", "draft.md")["estimated_output_tokens"], before)

    def test_the_dashboard_lists_verdicts_and_spending_and_survives_a_damaged_session(self):
        (self.start().path / "session.json").write_text("[")
        self.start()
        self.measured(topic="<script>alert(1)</script>\x1b[2J")
        data = self.json("dashboard")
        self.assertEqual([row["verdict"] for row in data["sessions"]], ["approved", "incomplete", "damaged"])
        self.assertEqual((data["measured_tokens"], data["days"][-1]["measured_tokens"]), (9000, 9000))
        self.cli("dashboard", "--html", "--language", "zh", "--output", "all.html")
        page = (self.work / "all.html").read_text(encoding="utf-8")
        self.assertIn("&lt;script&gt;alert(1)", page)
        self.assertNotRegex(page + self.cli("dashboard").stdout, "\x1b|<script>.*</td>")

    def test_doctor_names_each_problem_and_writes_nothing(self):
        session = self.start()
        (self.state / "alter-overrides.json").write_text("{")
        before = self.snapshot()
        self.assertRegex(" ".join(self.json("doctor", code=1)["problems"]), "npm install.*alter-overrides.json")
        self.assertIn("ada is waiting", self.cli("doctor", "--session", "last").stdout)
        self.assertEqual(self.snapshot(), before)
        (session.path / "plan.json").write_text("{")
        self.assertIn("plan.json", self.json("doctor", "--session", "last", code=1)["problems"][0])

    def test_a_copied_upstream_folder_brings_its_profile_alters_and_sessions(self):
        for name, content in UPSTREAM.items():
            self.write(f".codex-council/{name}", content if isinstance(content, str) else json.dumps(content))
        self.assertEqual(self.json("dashboard", "--state-root", ".codex-council")["session_count"], 2)
        shutil.copytree(self.work / ".codex-council", self.state)
        self.assertEqual(self.json("profile", "--show")["profile"]["plan"], "Plus")
        self.assertEqual([row["status"] for row in self.json("dashboard")["sessions"]], ["incomplete", "completed"])
        stats = self.json("stats", "--session", "20260301")
        self.assertEqual(stats["gaps"], ["members/02-grace-reliability.md is blank."])
        self.assertIn("8,900", self.cli("stats", "--session", "20260301").stdout)
        self.assertIn("is completed", self.cli("doctor", "--session", "20260301").stdout)
        self.assertGreater(self.json("cells", "project", "--session", "20260301")["cell_count"], 0)
        self.judge()
        self.assertIn("blunt", self.jobs["ada"].prompt())
        self.assertEqual(self.json("report", "--session", "last")["session"], str(self.session.path))
