import json

from council.base.errors import CouncilError
from council.engine import runner
from tests.support import fill
from tests.support.challenges import PLAN, TOKEN, answers, challenge
from tests.support.councils import CouncilTest, chaired


class Challenge(CouncilTest):
    def debate(self, script, decision="accept", text=PLAN, **request):
        script = {"author": lambda job: answers(decision, job.schema), "critic": {"lgtm": True}, **script}
        return self.judge(script, text=text, name="plan.md", type="challenge", **request)

    def test_an_accepted_challenge_is_fixed_once_the_critic_has_seen_both_lists(self):
        verdict = self.debate({"critic-1": {"findings": [challenge("Nothing checks the copy; not LGTM yet.")]}})
        self.assertEqual((verdict.outcome, verdict.rounds, verdict.final_state), ("lgtm", 2, "approved"))
        self.assertEqual([(item.id, item.status, item.line) for item in verdict.findings], [("C1", "fixed", 4)])
        self.assertRegex(self.jobs["critic-2"].prompt(), "(?s)Check for C1.*C1 high.*accepted: I weighed it")
        self.assertIn("+Check for C1.", verdict.extra["diff"])
        self.assertEqual(self.session.read("versions/plan-1.md"), PLAN)
        self.assertEqual((self.work / "plan.md").read_text(), PLAN)

    def test_a_critic_with_always_one_more_nit_stops_at_the_cap(self):
        nits = {"critic": lambda job: {"findings": [challenge(job.id, "low")], "lgtm": True}}
        verdict = self.debate(nits, max_rounds=3)
        self.assertEqual((verdict.outcome, verdict.rounds), ("round-cap", 3))
        self.assertEqual([item.id for item in verdict.findings if item.status == "open"], ["C3"])
        self.assertIn("critic-3", self.cli("report", "--session", "last").stdout)

    def test_two_rounds_of_rejections_are_a_deadlock_with_the_disputes_listed(self):
        verdict = self.debate({"critic": lambda job: {"findings": [challenge(job.id)]}}, "reject")
        self.assertEqual((verdict.outcome, len(verdict.dissent), verdict.confidence), ("deadlock", 2, "blocked"))

    def test_a_repeat_in_the_same_words_is_nothing_new_and_stays_open(self):
        for repeat in (challenge("No check."), challenge("no  check.", "low", repeats="c1")):
            script = {"critic-1": {"findings": [challenge("No check.")]}, "critic-2": {"findings": [repeat]}}
            verdict = self.debate(script)
            self.assertEqual((verdict.outcome, [item.holds for item in verdict.findings]), ("nothing-new", [True]))

    def test_a_medium_challenge_repeated_as_high_reaches_the_author_and_holds_the_plan(self):
        worse = challenge("The edit drops the only copy.", "high", repeats="C1")
        critic = {"critic-1": [challenge("No check.", "medium")], "critic-2": [worse], "critic-3": [worse]}

        def answer(job, schema):
            if job["seat"] in critic:
                return fill(schema, findings=critic[job["seat"]])
            return answers("accept" if job["seat"] == "author-1" else "reject", schema)

        session = self.init(self.write("plan.md", PLAN), "--type", "challenge")
        self.play(session, answer)
        (prompt,) = session.rglob("*author-2*.md")
        self.assertRegex(prompt.read_text(encoding="utf-8"), "(?s)C1 high[^\n]*drops the only copy.*No check")
        result = self.json("finalize", "--session", session, "--write", "--fail-on", "blocker", code=3)
        self.assertIn(
            "objects to the edit for C1", self.cli("finalize", "--session", session, "--write", code=1).stdout
        )
        self.assertEqual((self.work / "plan.md").read_text(), PLAN)
        (item,) = result["findings"]
        self.assertEqual((item["claim"], item["severity"], item["status"]), (worse["claim"], "blocker", "open"))
        self.assertIn("No check.", json.dumps(item["duplicates"]))
        self.assertEqual(result["final_state"], "needs-revision")
        self.cli("waive", "--session", session, "--finding", "c1", "--reason", "We keep a backup.")
        result = self.json("finalize", "--session", session, "--write", "--fail-on", "blocker")
        self.assertEqual(result["final_state"], "approved-with-risk")
        self.assertIn("Check for C1.", (self.work / "plan.md").read_text())

    def test_nothing_is_waived_while_the_critic_can_still_change_its_claim(self):
        session = self.start(PLAN, type="challenge")
        self.answer(session, {"critic": {"findings": [challenge("No check.")]}}, until="author")
        self.assertIn("yet to answer", self.refused("waive", "--session", "last", "--finding", "C1", "--reason", "So."))

    def test_an_lgtm_closes_nothing_that_the_critic_rules_open(self):
        script = {"critic-1": {"findings": [challenge("No check.")]}, "critic": chaired("open", fields={"lgtm": True})}
        for decision, outcome in (("accept", "round-cap"), ("reject", "nothing-new")):
            verdict = self.debate(script, decision, max_rounds=2)
            self.assertEqual((verdict.outcome, verdict.final_state), (outcome, "needs-revision"))
        self.debate(script, max_rounds=2)
        self.assertIn("The critic ruled it open: I checked it.", self.jobs["author-2"].prompt())

    def test_the_critic_must_rule_on_each_challenge_with_a_reason(self):
        for fault, cause in (({"rulings": {}}, "lacks C1"), (chaired("fixed", reason=" "), "C1.reason is empty")):
            with self.assertRaisesRegex(CouncilError, cause):
                self.debate({"critic-1": {"findings": [challenge("No check.")]}, "critic-2": fault})

    def test_a_faulty_answer_is_refused_and_the_last_good_plan_stays(self):
        for fault, cause in (
            (lambda job: {"responses": {}}, "lacks C1"),
            (lambda job: answers("accept", job.schema, []), "no edits"),
            (lambda job: answers("accept", job.schema, [{"old": "Not there", "new": "x"}]), "0 times"),
            (lambda job: answers("accept", job.schema, [{"old": "the", "new": "x"}]), "3 times"),
        ):
            session = self.start(PLAN, type="challenge")
            with self.assertRaisesRegex(CouncilError, cause):
                self.answer(session, {"critic": {"findings": [challenge("No check.")]}, "author": fault})
            self.assertEqual(list(runner.result(session).files.values()), [PLAN])

    def test_a_topic_is_drafted_first_in_its_language_and_can_be_continued(self):
        verdict = self.debate({"author-draft": {"plan": "1. 复制数据。"}}, text="", topic="迁移订单表")
        self.assertEqual((verdict.outcome, verdict.deliverable), ("lgtm", "1. 复制数据。\n"))
        self.assertIn("质疑者已无异议", self.cli("report", "--session", "last").stdout)
        self.debate({}, text="")
        self.assertRegex(self.jobs["critic-1"].prompt(), "(?s)迁移订单表.*复制数据")

    def test_write_keeps_secrets_line_ends_and_the_byte_order_mark(self):
        original = "\ufeff" + f"{PLAN}Log in with {TOKEN}.\n".replace("\n", "\r\n")
        self.debate({"critic-1": {"findings": [challenge("No check.")]}}, text=original)
        self.assertNotIn(TOKEN, self.jobs["critic-2"].prompt())
        for _ in range(2):
            self.cli("finalize", "--session", "last", "--write")
            self.assertEqual((self.work / "plan.md").read_bytes().decode(), f"{original}\r\nCheck for C1.\r\n")

    def test_a_continued_challenge_keeps_its_file_and_its_disputes(self):
        self.debate({"critic-1": {"findings": [challenge("No check.")]}})
        self.debate({"critic": lambda job: {"findings": [challenge(f"Zebra {job.id}")]}}, "reject", text="")
        verdict = self.debate({}, text="")
        self.assertEqual((verdict.final_state, len(verdict.dissent)), ("needs-revision", 2))
        verdict = self.debate({"critic": chaired("dismissed", fields={"lgtm": True})}, text="")
        self.assertEqual((verdict.final_state, verdict.dissent), ("approved", ()))
        self.assertRegex(self.jobs["critic-1"].prompt(), "(?s)Check for C1.*Zebra critic-2")
        self.cli("finalize", "--session", "last", "--write")
        self.assertEqual((self.work / "plan.md").read_text(), f"{PLAN}\nCheck for C1.\n")

    def test_write_leaves_alone_a_file_that_changed_meanwhile(self):
        self.debate({"critic-1": {"findings": [challenge("No check.")]}})
        self.write("plan.md", "My own edit.")
        self.assertIn("plan-2.md", self.refused("finalize", "--session", "last", "--write", code=1))
        self.assertEqual((self.work / "plan.md").read_text(), "My own edit.")

    def test_flags_that_would_do_nothing_are_refused_before_spending(self):
        self.write("plan.md", PLAN)
        for flags, cause in (
            ("--type challenge", "no challenge to continue"),
            ("plan.md --type challenge --mode deep", "--mode"),
            ("--topic T --type challenge --write", "--write"),
            ("plan.md --write", "--write"),
            ("plan.md --as-author", "--as-author"),
        ):
            self.assertIn(cause, self.refused("run", *flags.split(), "--confirm-estimate"))

    def test_a_skipped_critic_approves_nothing(self):
        session = self.start(PLAN, type="challenge")
        runner.skip(session, ["critic-1"])
        verdict = runner.finalize(session)
        self.assertEqual((verdict.outcome, verdict.final_state), (None, "needs-revision"))
