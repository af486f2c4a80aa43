"""Each shape of phase, the verifier, waivers, receipts and the caps, on recorded answers."""

import hashlib
import json

from council import protocols
from council.base import resources
from council.base.errors import CouncilError
from council.engine import planner, runner
from council.model.events import Observed, PatchChecked
from council.model.request import Request
from council.reports import pages, verdicts
from tests import support
from tests.support.workflows import BROKEN, TICKETS, finding, items, patch, paused_command, save


def ruling(word, same_as=None):
    return {"reason": "I read it.", "same_as": same_as, "ruling": word}


class WorkflowTest(support.CliTest):
    def setUp(self):
        super().setUp()
        self.use_env()
        self.git("init")
        self.write("calc.py", BROKEN)

    def start(self, name, text=TICKETS, **fields):
        self.prompts = {}
        self.session = runner.start(
            planner.make(Request(text=text, workflow=name, root=str(self.work), **fields), protocols), protocols, True
        )

    def answer(self, answers=None, skip=()):
        """Plays until the run pauses or ends. An answer is some of its fields, or a function of the prompt."""
        while jobs := runner.step(self.session).jobs:
            for job in jobs:
                self.prompts[job.id] = job.prompt()
                given = (answers or {}).get(job.id, {})
                fields = given(job.prompt()) if callable(given) else given
                if job.id in skip:
                    runner.skip(self.session, [job.id])
                else:
                    runner.record(self.session, job.id, json.dumps(support.fill(job.schema, **fields)), Observed())
        verdict = runner.finalize(self.session)
        self.page = pages.markdown(verdicts.page(self.session.plan, verdict))
        self.envelope = verdict.envelope._asdict()
        return verdict

    def add(self, event):
        with self.session.changing():
            self.session.add(event)


class Verifying(WorkflowTest):
    def review(self, **verifier):
        self.start("code-review")
        found = [finding("return a - b", path="calc.py"), finding("invented words", claim="It leaks.", path="calc.py")]
        return self.answer({"correctness": {"findings": found}, "verifier": verifier})

    def waive(self, name, *more, **options):
        args = ("waive", "--session", self.session.path, "--finding", name, "--reason", "Behind a flag.", *more)
        return self.cli(*args, **options)

    def test_quotes_are_checked_and_workers_are_blind_to_each_other(self):
        verdict = self.review()
        self.assertEqual([(one.grounded, one.line) for one in verdict.findings], [(True, 2), (False, None)])
        self.assertIn("QUOTE NOT FOUND", self.prompts["verifier"])
        self.assertNotIn("It subtracts.", self.prompts["integration"])

    def test_a_pass_does_not_stand_over_an_upheld_blocker(self):
        verdict = self.review(status="pass")
        self.assertEqual((verdict.status, self.envelope["verifier_status"]), ("incomplete", "needs-waiver"))
        self.refused("next", "--session", self.session.path, "--continue")
        self.cli("finalize", "--session", self.session.path, "--final-state", "approved-with-risk", code=1)

    def test_blockers_that_the_verifier_closes_stay_in_the_report(self):
        verdict = self.review(status="advisory", rulings={"A1": ruling("downgraded"), "A2": ruling("dismissed")})
        self.assertEqual((verdict.status, verdict.outcome), ("completed", "advisory"))
        self.assertIn("It leaks.", self.page)

    def test_a_ruling_needs_a_reason_and_a_real_twin(self):
        for bad in ({**ruling("dismissed"), "reason": " "}, ruling("upheld", "Z9")):
            with self.assertRaisesRegex(CouncilError, "rulings.A2"):
                self.review(rulings={"A1": ruling("upheld"), "A2": bad})

    def test_the_run_completes_once_each_holding_finding_is_waived(self):
        self.review(status="blocked")
        self.assertIn("A1, A2", self.waive("Z9", code=2).stderr)
        self.assertIn("reason", self.waive("A1", "--reason", " ", code=2).stderr)
        self.waive("a1", "--owner", "Mei")
        self.waive("A1", code=2)
        self.json("report", "--session", self.session.path, code=1)
        self.waive("A2")
        result = self.json("report", "--session", self.session.path)
        self.assertEqual((result["outcome"], result["final_state"]), ("waived", "approved-with-risk"))
        self.assertEqual(result["envelope"]["verifier_status"], "blocked")
        self.assertTrue(all(waiver["owner"] for waiver in result["waivers"]))
        self.assertIn("Mei: Behind a flag.", self.session.read("final.md"))

    def test_duplicates_need_one_waiver(self):
        self.review(rulings={"A1": ruling("upheld"), "A2": ruling("dismissed", "A1")})
        self.assertEqual(json.loads(self.waive("A2", "--json").stdout)["status"], "completed")

    def test_nothing_can_be_waived_before_the_verifier_has_ruled(self):
        self.start("tournament")
        self.assertIn("not ruled", self.waive("A1", code=2).stderr)

    def test_a_verifier_that_blocks_without_a_finding_still_holds_the_run(self):
        self.start("tournament")
        self.assertEqual(self.answer({"verifier": {"status": "blocked"}}).status, "incomplete")
        self.assertIn("complete", self.waive("X3").stdout)

    def test_a_receipt_is_shown_and_verifies_nothing(self):
        self.review(status="blocked")
        point = {"claim": "Slow.", "disposition": "Rejected", "reason": "Measured."}
        receipt = save(self, {"source": "Another tool", "verdict": "pass", "findings": [point]})
        for _ in range(2):
            self.cli("receipt", "add", "--session", self.session.path, "--file", receipt)
        result = self.json("report", "--session", self.session.path, code=1)
        self.assertEqual(result["envelope"]["verifier_status"], "blocked")
        self.assertEqual([one["advisory"] for one in result["envelope"]["external_review_receipts"]], [True])
        for bad, named in (({"verified": True}, "verified"), ({"findings": [{"claim": "x", "reason": "y"}]}, "[0]")):
            receipt = save(self, {"source": "s", "verdict": "v", **bad})
            self.assertIn(named, self.refused("receipt", "add", "--session", self.session.path, "--file", receipt))

    def test_a_receipt_leaves_a_complete_run_complete(self):
        self.start("tournament")
        self.answer()
        self.cli("receipt", "add", "--session", "last", "--source", "Mei", "--verdict", "no", "--finding", "Too long.")
        self.assertIn("Too long.", self.session.read("verdict.md"))
        self.assertEqual(json.loads(self.session.read("session.json"))["status"], "completed")

    def test_no_run_is_approved_when_its_seats_are_skipped(self):
        for name in resources.tables("workflows"):
            with self.subTest(name):
                self.start(name)
                verdict = self.answer(skip=[cost.seat for cost in self.session.plan.estimate.costs])
                self.assertEqual((verdict.status, verdict.final_state), ("incomplete", "needs-revision"))
                self.assertIn("X2", verdict.paused)
        self.start("code-review")
        verdict = self.answer(skip=["integration"])
        self.assertEqual((verdict.outcome, verdict.final_state), ("partial", "needs-revision"))


class Shapes(WorkflowTest):
    def test_each_item_ends_once_and_none_is_dropped(self):
        self.start("classify-and-act", max_items=2)
        listed = items("question", "problem", "sensitive", "request")["items"]
        verdict = self.answer({"classifier": {"items": [*listed, listed[0]]}}, skip=["act-2"])
        self.assertEqual([one["end"] for one in verdict.extra["items"]], ["done", "deferred", "escalated", "deferred"])
        self.assertEqual(list(self.prompts), ["classifier", "act-1", "act-2", "verifier"])
        self.assertIn("triage note", self.prompts["act-2"])
        self.assertEqual([one["id"] for one in self.envelope["deferred_items"]], [2, 3, 4])
        self.assertIn("Add dark mode", self.page)

    def test_an_item_that_fails_a_stage_goes_no_further(self):
        self.start("pipeline")
        answers = {"process-1": {"result": "Comment exporter ?"}, "process-2": {"end": "escalated"}}
        verdict = self.answer({"classifier": items("routine", "routine"), **answers})
        self.assertIn("Comment exporter ?", self.prompts["check-1"])
        self.assertNotIn("check-2", self.prompts)
        self.assertEqual(verdict.outcome, "partial")

    def tournament(self, prefer):
        self.start("tournament", topic="Name it")
        answers = {seat: {"candidate": f"<<{n}>>"} for n, seat in enumerate(("simple", "robust", "bold"), 1)}
        pairs = [(one, other) for one in (1, 2, 3) for other in (1, 2, 3)]
        return self.answer({**answers, **{f"judge-{a}-{b}": {"better": prefer(a, b)} for a, b in pairs}})

    def test_a_tournament_is_judged_blind_in_both_orders(self):
        verdict = self.tournament(lambda first, second: "first" if first > second else "second")
        self.assertEqual((verdict.choice, verdict.deliverable, verdict.outcome), ("bold", "<<3>>", "passed"))
        self.assertRegex(self.prompts["judge-3-1"], "(?s)<<3>>.*<<1>>")
        self.assertNotRegex(self.prompts["judge-3-1"], "simple|robust|bold|<<2>>")

    def test_a_favoured_position_or_a_circle_gives_no_winner(self):
        for prefer in (lambda a, b: "first", lambda a, b: "neither", lambda a, b: ("first", "second")[(a - b) % 3 - 1]):
            verdict = self.tournament(prefer)
            self.assertEqual((verdict.status, verdict.outcome, verdict.choice), ("completed", "no-winner", ""))

    def test_taste_is_labelled_and_never_blocks(self):
        self.start("ui-copy-review")
        verdict = self.answer({"copy": {"findings": [finding("dark mode", taste=True)]}})
        self.assertEqual((verdict.status, verdict.findings[0].claim), ("completed", "(Taste) It subtracts."))

    def test_a_challenge_is_applied_or_needs_a_waiver(self):
        self.start("adversarial-verify")
        responses = {name: {"reason": "So.", "action": act} for name, act in (("A1", "applied"), ("C1", "declined"))}
        verdict = self.answer(
            {
                "counterexamples": {"findings": [finding("Export crashes")]},
                "evidence": {"findings": [finding("Refund my card")]},
                "reviser": {"responses": responses},
                "verifier": {"rulings": {"A1": ruling("fixed"), "C1": ruling("upheld")}},
            }
        )
        self.assertEqual({one.id: one.status for one in verdict.findings}, {"A1": "fixed", "C1": "open"})
        self.assertEqual(verdict.status, "incomplete")

    def test_nothing_is_fixed_that_the_reviser_declined_or_left_in(self):
        for action, text in (("declined", "All is well."), ("applied", "2. Export\ncrashes.")):
            self.start("adversarial-verify")
            verdict = self.answer(
                {
                    "counterexamples": {"findings": [finding("Export crashes")]},
                    "reviser": {"deliverable": text, "responses": {"A1": {"reason": "So.", "action": action}}},
                    "verifier": {"rulings": {"A1": ruling("fixed")}},
                }
            )
            self.assertEqual((verdict.final_state, verdict.findings[0].status), ("needs-revision", "open"))

    def test_a_run_that_listed_no_items_approves_nothing(self):
        self.start("pipeline")
        verdict = self.answer({"classifier": {"items": []}})
        self.assertEqual((verdict.outcome, verdict.final_state), ("partial", None))

    def test_an_item_listed_twice_keeps_its_escalation(self):
        self.start("classify-and-act")
        verdict = self.answer({"classifier": {"items": items("question")["items"] + items("sensitive")["items"]}})
        self.assertEqual([one["end"] for one in verdict.extra["items"]], ["escalated"])

    def check(self, seat, status):
        digest = hashlib.sha256((self.session.path / f"patches/{seat}.patch").read_bytes()).hexdigest()
        result = {"status": status, "command": "make test", "output": "6 != 5", "evidence": "e.json"}
        self.add(PatchChecked(digest, **result))

    def test_the_fix_loop_stops_at_its_cap_and_no_model_can_pass_it(self):
        self.start("safe-fix-loop", max_rounds=2)
        answers = {"fixer-1": patch("a * b"), "fixer-2": patch("a * b")}
        self.assertIn("--allowed calc.py", self.answer(answers).paused)
        self.add(PatchChecked("another patch", "verified"))
        self.assertEqual(self.answer().extra["patches"][0]["status"], "proposed")
        self.check("fixer-1", "failed")
        self.assertIn("fixer-2.patch", self.answer(answers).paused)
        self.assertIn("6 != 5", self.prompts["fixer-2"])
        self.check("fixer-2", "refused")
        verdict = self.answer()
        self.assertEqual(
            (verdict.status, verdict.rounds, self.envelope["verifier_status"]), ("incomplete", 2, "blocked")
        )
        self.assertEqual((self.work / "calc.py").read_text(), BROKEN)

    def test_applying_a_verified_patch_again_does_not_reopen_the_loop(self):
        self.start("safe-fix-loop")
        self.answer({"fixer-1": patch("a + b")})
        self.check("fixer-1", "verified")
        self.check("fixer-1", "refused")
        self.assertEqual(self.answer().outcome, "passed")

    def test_the_command_of_a_pause_applies_its_patch_whatever_the_files_are_called(self):
        for name in ("app/[id] 页.py", "-x.py"):
            path = self.write(name, BROKEN)
            self.start("safe-fix-loop")
            verdict = self.answer({"fixer-1": patch("a + b", path=name, verify="git --version")})
            self.cli(*paused_command(verdict._asdict()))
            self.assertIn("a + b", path.read_text())

    def test_a_proposal_that_could_not_be_used_is_refused_at_the_gate(self):
        for answer in (patch("a + b", old="a-b"), patch("a + b", verify="make\nmake install"), patch("+", verify="")):
            self.start("safe-fix-loop")
            with self.assertRaisesRegex(CouncilError, "occurs 0 times|verify must"):
                self.answer({"fixer-1": answer})

    def test_the_worker_cap_pauses_a_run_until_the_user_allows_more(self):
        self.start("code-review", max_agents=3)
        for asked in (3, 3):
            self.assertIn("cap on workers", self.answer().paused)
            self.assertEqual(len(self.prompts), asked)
        runner.proceed(self.session)
        self.answer()
        self.assertEqual(len(self.prompts), 6)
