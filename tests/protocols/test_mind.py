"""Mind: Forge, then the Council, in one session."""

from council.base.errors import CouncilError
from council.engine import runner
from tests.support.forge import BLOCKER, PROPOSAL, TOPIC, PlayedTest, scores


class Mind(PlayedTest):
    def test_the_outcome_fits_the_domain_and_the_verdict(self):
        cases = (
            ("writing", "approved", "publish"),
            ("daily", "approved", "execute"),
            ("coding", "approved-with-risk", "build"),
            ("coding", "needs-revision", "revise"),
            ("daily", "rejected", "stop"),
        )
        for domain, state, outcome in cases:
            with self.subTest(outcome=outcome):
                verdict = self.played(self.start("mind", domain=domain), {"chairman": {"final_state": state}})
                self.assertEqual((verdict.status, verdict.outcome, verdict.rounds), ("completed", outcome, 1))
                self.assertEqual(verdict.deliverable, PROPOSAL)

    def test_the_council_gets_the_proposal_the_request_and_the_users_facts_and_nothing_of_forge(self):
        session = self.start("mind", constraints=("Two hours a week",), text="The hall seats 40.", mode="deep")
        self.played(session, {"hedy-score": {"findings": [{**BLOCKER, "claim": "CHATTER", "severity": "improvement"}]}})
        seats = session.plan.of_kind("member", "reviewer", "chairman")
        self.assertEqual(len(seats), 12)
        for seat in seats:
            self.assertNotRegex(self.prompts[seat.role], "CHATTER|Hedy|alignment")
            for words in (PROPOSAL, TOPIC, "Two hours a week", "The hall seats 40."):
                self.assertIn(words, self.prompts[seat.role])

    def test_the_users_file_is_a_reference_which_the_estimate_counts(self):
        def members_read(session):
            return sum(cost.input_tokens for cost in session.plan.estimate.costs if cost.kind == "member")

        session = self.start("mind", files=(str(self.write("facts.md", "The hall seats 40.\n" * 100)),))
        self.assertGreater(members_read(session), members_read(self.start("mind")) + 6 * 500)
        self.played(session)
        self.assertIn("reference: facts.md>", self.prompts["ada"])

    def test_without_a_topic_the_material_is_the_request(self):
        self.played(self.start("mind", topic="", text="Letters about repairs."))
        self.assertIn("Letters about repairs.", self.prompts["ada"])

    def test_nothing_goes_ahead_on_material_that_was_not_read(self):
        self.write("notes/a.md", "Letters about repairs.")
        self.write("notes/b.md", "Café".encode("latin-1"))
        for topic in (TOPIC, ""):
            verdict = self.played(self.start("mind", topic=topic, files=(str(self.work / "notes"),)))
            self.assertEqual((verdict.outcome, verdict.objections), ("revise", ("unread",)))

    def test_a_blocker_ends_it_and_trips_the_gate(self):
        session = self.start("mind")
        verdict = self.played(session, {"ada": {"findings": [BLOCKER]}})
        self.assertEqual(
            (verdict.outcome, verdict.findings[0].path, verdict.findings[0].line), ("revise", "proposal.md", 4)
        )
        self.assertRaises(CouncilError, runner.proceed, session)
        self.cli("finalize", "--session", session.path, "--fail-on", "blocker", code=3)
        self.assertTrue(self.json("validate-session", "--session", session.path)["ok"])

    def test_a_nonconverged_forge_pauses_it_until_the_user_says_so(self):
        session = self.start("mind")
        verdict = self.played(session, {"hedy-score": scores(2), "hedy-score-2": scores(2)})
        self.assertEqual((verdict.status, verdict.outcome, verdict.rounds), ("incomplete", None, 2))
        self.assertIn(f"{verdict.offer['tokens']:,}", verdict.paused)
        self.assertNotIn("ada", self.prompts)
        verdict = self.continued(session)
        self.assertEqual((verdict.outcome, verdict.confidence, len(verdict.dissent)), ("publish", "medium", 1))

    def test_a_creators_blocker_outlasts_the_councils_approval_until_the_user_accepts_it(self):
        session = self.start("mind")
        self.played(session, {"margaret-score": {"findings": [BLOCKER]}})
        verdict = self.continued(session)
        self.assertEqual((verdict.outcome, verdict.confidence, verdict.findings[0].holds), ("revise", "blocked", True))
        self.assertRaises(CouncilError, runner.finalize, session, "approved")
        verdict = runner.finalize(session, "approved-with-risk")
        self.assertEqual((verdict.outcome, verdict.confidence), ("publish", "low"))
        self.assertEqual(verdict.findings[0].status, "accepted-risk")

    def test_risks_that_only_the_proposal_shows_are_reported(self):
        verdict = self.played(self.start("mind"), {"synthesiser": {"deliverable": "Store passwords in plaintext."}})
        self.assertTrue(verdict.extra["proposal_risk_flags"])
        self.assertEqual(len(verdict.notes), 1)

    def test_with_no_proposal_it_stops_and_asks_no_council(self):
        session = self.start("mind")
        runner.skip(session, ["synthesiser"])
        self.assertEqual(self.played(session).outcome, "stop")
        self.assertNotIn("ada", self.prompts)

    def test_with_no_idea_it_asks_for_one(self):
        self.assertIn("create or decide", self.refused("run", "--type", "mind"))
        self.assertIn("创造或决定", self.refused("estimate", "--type", "mind", "--language", "zh"))

    def test_a_smaller_panel_is_refused(self):
        for fields in ({"mode": "fast"}, {"panel": "triad"}, {"router": "auto"}, {"max_agents": 2}, {"max_rounds": 3}):
            with self.subTest(fields=fields):
                self.assertRaises(CouncilError, self.start, "mind", **fields)

    def test_one_estimate_lists_every_seat_and_only_the_chairman_is_the_threads(self):
        session = self.start("mind", via="tools")
        costs = session.plan.estimate.costs
        self.assertEqual([cost.seat for cost in costs if cost.model == "inherit"], ["chairman", "thread"])
        self.played(session)
        self.assertEqual([cost.seat for cost in costs[:-1]], list(self.prompts))
