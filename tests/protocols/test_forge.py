"""Forge: its rounds, its estimate and its forms."""

import json
import random

from council.base.errors import CouncilError
from council.engine import runner
from council.model.events import Observed
from council.model.plan import DOMAINS
from council.protocols import forge
from tests.support.forge import BLOCKER, CREATORS, PROPOSAL, TOPIC, PlayedTest, answer, scores

DOUBT = {f"hedy-score{round}": scores(6) for round in ("", "-2", "-3")}
DISCORD = {f"hedy-score{round}": scores(2) for round in ("", "-2", "-3")}


class Rounds(PlayedTest):
    def test_creators_propose_alone_and_all_score_the_one_proposal(self):
        session = self.start()
        verdict = self.played(session, {"hedy": {"proposal": "As Hedy Lamarr, I say postcards."}})
        self.assertEqual((verdict.status, verdict.outcome, verdict.rounds), ("completed", "converged", 1))
        self.assertEqual((verdict.deliverable, session.read("proposal.md").strip()), (PROPOSAL, PROPOSAL))
        self.assertIn("postcards", self.prompts["synthesiser"])
        self.assertNotIn("Hedy", self.prompts["synthesiser"])
        for role in CREATORS:
            self.assertIn(PROPOSAL, self.prompts[f"{role}-score"])
            self.assertNotRegex(self.prompts[role] + self.prompts[f"{role}-score"], "CHATTER|postcards")
        self.assertRaises(CouncilError, runner.proceed, session)

    def test_each_creator_has_its_own_checklist_in_each_domain(self):
        jobs = [job for domain in DOMAINS for job in runner.step(self.start(domain=domain)).jobs]
        self.assertEqual(len({job.parts[2] for job in jobs}), 15)

    def test_mild_doubt_completes_and_each_further_round_needs_a_yes_up_to_three(self):
        session = self.start()
        verdict = self.played(session, DOUBT)
        for number in (1, 2):
            self.assertEqual((verdict.status, verdict.outcome, verdict.rounds), ("completed", "nonconverged", number))
            self.assertIn(f"{verdict.offer['tokens']:,}", verdict.notes[-1])
            verdict = self.continued(session, DOUBT)
        self.assertEqual((verdict.outcome, verdict.rounds, len(verdict.dissent)), ("nonconverged", 3, 1))
        self.assertIsNone(verdict.offer)
        self.assertRaises(CouncilError, runner.proceed, session)

    def test_strong_discord_starts_the_second_round_and_never_the_third(self):
        verdict = self.played(self.start(), DISCORD)
        self.assertEqual((verdict.rounds, verdict.offer["gate"]), (2, "round-3"))
        self.assertEqual(self.played(self.start(max_rounds=1), DISCORD).rounds, 1)

    def test_an_offer_past_the_cap_names_a_cap_with_room(self):
        offer = self.played(self.start(max_tokens=1000), DOUBT).offer
        self.assertGreater(offer["max_tokens"], offer["tokens"])

    def test_a_blocker_is_open_until_its_author_rules_it_fixed(self):
        session = self.start()
        first = self.played(session, {"margaret-score": {"findings": [BLOCKER]}}).findings[0]
        self.assertEqual((first.holds, first.path, first.line), (True, "proposal.md", 4))
        still = {"margaret-score-2": {"earlier": {first.id: {"reason": "Still there.", "ruling": "open"}}}}
        self.assertEqual(self.continued(session, still).outcome, "nonconverged")
        for seat, told in (("synthesiser-2", True), ("margaret-score-2", True), ("hedy-score-2", False)):
            self.assertEqual(BLOCKER["claim"] in self.prompts[seat], told)
        verdict = self.continued(session, {"synthesiser-3": {"deliverable": "Six private letters."}})
        self.assertEqual((verdict.outcome, verdict.deliverable), ("converged", "Six private letters."))
        self.assertEqual([(item.status, item.path) for item in verdict.findings], [("fixed", "proposal-1.md")])

    def test_a_ruling_without_a_reason_fixes_nothing(self):
        session = self.start()
        first = self.played(session, {"margaret-score": {"findings": [BLOCKER]}}).findings[0]
        bare = {"margaret-score-2": {"earlier": {first.id: {"reason": " ", "ruling": "fixed"}}}}
        verdict = self.continued(session, bare)
        self.assertEqual((verdict.outcome, verdict.findings[0].holds), ("nonconverged", True))

    def test_the_saved_scores_give_the_sessions_own_result(self):
        session = self.start()
        verdict = self.played(session, {"hedy-score": scores(6, 4, findings=[BLOCKER], dissent=["Too often."])})
        result = self.json("forge-convergence", "--input", session.path / "forge-scores-1.json")
        self.assertEqual(result, {**verdict.extra["convergence"], "second_round": "optional"})

    def test_an_empty_or_unbounded_proposal_is_refused(self):
        session = self.start()
        runner.skip(session, CREATORS)
        job = runner.step(session).jobs[0]
        for text in (" ", "word " * 5000):
            reply = json.dumps(answer(job.schema, deliverable=text))
            self.assertRaises(CouncilError, runner.record, session, job.id, reply, Observed())

    def test_a_users_own_proposal_file_is_told_apart_from_ours(self):
        self.played(self.start(files=(str(self.write("proposal.md", "My first try.")),)))
        self.assertEqual(self.prompts["hedy-score"].count(" proposal.md>"), 1)


class Skips(PlayedTest):
    def test_any_seats_may_be_skipped(self):
        cases = (
            (["hedy", "fuller-score"], "converged", PROPOSAL),
            (CREATORS[1:], "nonconverged", PROPOSAL),
            (CREATORS, "nonconverged", PROPOSAL),
            (["synthesiser"], "nonconverged", ""),
        )
        for seats, outcome, proposal in cases:
            with self.subTest(seats=seats):
                session = self.start()
                runner.skip(session, seats)
                verdict = self.played(session)
                self.assertEqual((verdict.status, verdict.outcome), ("completed", outcome))
                self.assertEqual((verdict.deliverable, verdict.offer is not None), (proposal, False))

    def test_skipping_an_objector_or_the_revision_makes_no_consensus(self):
        for objection in (scores(6), {"findings": [BLOCKER]}, {"dissent": ["Too often."]}):
            session = self.start()
            self.played(session, {"hedy-score": objection})
            runner.proceed(session)
            job = runner.step(session).jobs[0]
            runner.record(session, job.id, json.dumps(answer(job.schema)), Observed())
            runner.skip(session, ["hedy-score-2"])
            self.assertEqual(self.played(session).outcome, "nonconverged")
            runner.proceed(session)
            runner.skip(session, ["synthesiser-3"])
            verdict = self.played(session)
            self.assertEqual((verdict.outcome, verdict.rounds, verdict.deliverable), ("nonconverged", 2, PROPOSAL))


class Planning(PlayedTest):
    def test_the_estimate_shows_the_worst_case_and_the_cap_covers_it(self):
        estimate = self.json("estimate", "--type", "forge", "--topic", "设计一组 Newsletter 选题", "--mode", "standard")
        usual, worst = estimate["estimated_total_tokens"], estimate["worst_case_total_tokens"]
        self.assertEqual(worst, usual + estimate["further_round_tokens"])
        self.assertTrue(usual < worst < estimate["max_tokens"])
        self.assertIn(f"{worst:,}", estimate["notes"][0])

    def test_flags_that_would_do_nothing_are_refused(self):
        cases = ({"mode": "deep"}, {"panel": "solo"}, {"source_evidence": True}, {"max_rounds": 4}, {"topic": " "})
        for fields in cases:
            with self.subTest(fields=fields):
                self.assertRaises(CouncilError, self.start, **fields)

    def test_only_proposing_reads_the_repository(self):
        jobs = forge.forecast(self.start(read_repo=True).plan)
        self.assertEqual([job.id for job in jobs if job.seat.tools], list(CREATORS))


class ByHand(PlayedTest):
    FINAL = (
        "# Forge\n\n## Unified Proposal\n\nSix letters.\n\n## Convergence Result\n\nConverged.\n\n"
        "## Persistent Dissent\n\n{}\n\n## Implementation Shape\n\nOne a week.\n\n## Next Prompt\n\nDraft one.\n"
    )

    def filled(self, dissent):
        session = self.init("--type", "forge", "--topic", TOPIC)
        self.assertEqual(self.json("finalize", "--session", session, code=1)["status"], "incomplete")
        for form in (session / "members").iterdir():
            form.write_text("## Creative Proposal\n\nLetters.\n", encoding="utf-8")
        (session / "final.md").write_bytes(self.FINAL.format(dissent).replace("\n", "\r\n").encode("utf-8-sig"))
        return session

    def test_filled_forms_complete_and_claim_no_convergence(self):
        session = self.filled("- Weekly is too often.")
        result = self.json("finalize", "--session", session)
        self.assertEqual((result["outcome"], result["convergence"]["unmet"]), ("nonconverged", ["unscored"]))
        self.assertEqual((result["dissent"], result["next_step"]), (["Weekly is too often."], "Draft one."))
        self.assertRegex(result["deliverable"], r"(?s)Six letters.*One a week")
        self.assertIn("Converged.", (session / "final.md").read_text(encoding="utf-8"))
        decided = self.json("finalize", "--session", session, "--final-state", "needs-revision")
        self.assertEqual((decided["final_state"], decided["outcome"]), ("needs-revision", "nonconverged"))
        self.assertTrue(self.json("validate-session", "--session", session)["ok"])

    def test_a_blocker_in_a_form_survives_a_skipped_synthesiser(self):
        session = self.init("--type", "forge", "--topic", TOPIC)
        first, *others = sorted((session / "members").iterdir())
        for form in (first, *others):
            blocking = "## Blocking Issues\n\n- It exposes private data.\n" if form == first else ""
            form.write_text(f"## Creative Proposal\n\nLetters.\n\n{blocking}", encoding="utf-8")
        self.cli("next", "--session", session, "--skip", "synthesiser")
        result = self.json("finalize", "--session", session)
        self.assertEqual((result["status"], result["outcome"]), ("completed", "nonconverged"))
        found = [(one["claim"], one["severity"], one["status"]) for one in result["findings"]]
        self.assertEqual(found, [("It exposes private data.", "blocker", "open")])
        self.assertIn("It exposes private data.", self.cli("report", "--session", session).stdout)

    def test_the_creators_can_then_score_it(self):
        session = self.filled("None.")
        self.cli("finalize", "--session", session)
        self.cli("next", "--session", session, "--continue")
        self.play(session)
        self.assertEqual(self.json("finalize", "--session", session)["outcome"], "converged")

    def test_no_word_in_a_form_is_dropped_for_its_heading(self):
        chance, forms = random.Random(3), forge.forms(self.start().plan)
        headings = [line for form in forms for line in form.blank.split("\n") if line.startswith("##")]
        headings += ["## Blocking Issues", "### Budget", "## 风险", "## Summary"]
        for _ in range(200):
            text = "\n".join(f"{heading}\n- word{n}x" for n, heading in enumerate(chance.sample(headings, 5)))
            read = json.dumps(chance.choice(forms[-2:]).read(text))
            self.assertEqual([n for n in range(5) if f"word{n}x" not in read], [], text)
