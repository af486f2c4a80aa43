"""`waive` and `ask`, once there is a verdict."""

import threading
from contextlib import nullcontext

from council.backends import Attempt
from council.backends.scripted import Scripted
from council.base.errors import CouncilError
from council.engine import questions, runner
from council.model.events import Observed, Usage
from tests.support.corrections import CORRECTED, DRAFT, SLIPS, CorrectingTest
from tests.support.councils import chaired
from tests.support.mcp_client import Client

REVISE = {"chairman": chaired("upheld", fields={"final_state": "needs-revision"})}
LONG = DRAFT + "".join(f"\nShelf {number} holds the atlases of region {number}.\n" for number in range(40))


class Waiving(CorrectingTest):
    def waive(self, name, **options):
        return self.json("waive", "--session", self.session.path, "--finding", name, "--reason", "Our way.", **options)

    def test_a_waived_correction_is_not_applied_and_the_verdict_keeps_its_state(self):
        before = self.review(SLIPS[1:])
        said = self.waive(self.ids[0])
        self.assertEqual(said["final_state"], before.final_state)
        self.assertEqual(said["brief_line"], '- Our way. (For example: "We recieve many")')
        self.assertIn("already waived", self.waive(self.ids[0], code=2)["error"])
        self.apply("--write")
        self.assertEqual(self.read(), CORRECTED.replace("receive", "recieve").replace("20%", "40%"))
        self.assertIn("Our way.", self.cli("report", "--session", "last").stdout)

    def test_waiving_the_last_blocker_from_a_thread_approves_with_risk(self):
        self.assertEqual(self.review(script=REVISE).final_state, "needs-revision")
        self.assertEqual(self.waive(self.ids[1])["final_state"], "needs-revision")
        said = Client(self, self.work).call("waive", finding=self.ids[0], reason="The board knows.")
        self.assertEqual((said["final_state"], said["holding"]), ("approved-with-risk", []))
        self.assertEqual(sorted(self.apply()["edits"]), self.ids[2:])

    def test_a_rereview_does_not_raise_it_again(self):
        for name, text in {"two seats": LONG + "\nThe end.\n", "a whole council": DRAFT + "\nAll new.\n" * 300}.items():
            with self.subTest(name):
                self.review(SLIPS[:2], REVISE, text=LONG)
                for one in self.ids:
                    self.waive(one)
                again = {"findings": SLIPS[:3]}
                script = {"fresh-reader": again, "ada": again, "verifier": chaired("open")}
                verdict = self.judge(script, text=text, delta_from=str(self.session.path))
                self.assertEqual([one.quote for one in verdict.findings if one.status == "open"], ["the the board"])
        self.assertIn("Our way.", self.jobs["ada"].prompt())

    def test_a_waived_blocker_that_a_whole_council_repeats_does_not_hold_the_verdict(self):
        for name, chairman in {"approves": {}, "asks for a revision": REVISE}.items():
            with self.subTest(name):
                self.review(SLIPS[:1], REVISE, text=LONG)
                self.waive(self.ids[0])
                script = {"ada": {"findings": SLIPS[:1]}, "verifier": chaired("open"), **chairman}
                verdict = self.judge(script, text=DRAFT + "\nAll new.\n" * 300, delta_from=str(self.session.path))
                self.assertEqual((verdict.final_state, verdict.confidence), ("approved-with-risk", "low"))
                self.assertNotIn("a blocker is open", " ".join(verdict.notes))

    def test_an_open_blocker_that_a_whole_council_repeats_is_waived_once(self):
        self.review(SLIPS[:1], REVISE, text=LONG)
        other = {**SLIPS[1], "severity": "blocker"}
        script = {"ada": {"findings": [SLIPS[0], other]}, "verifier": chaired("open"), **REVISE}
        verdict = self.judge(script, text=DRAFT + "\nAll new.\n" * 300, delta_from=str(self.session.path))
        repeated, new = verdict.findings
        self.assertEqual([one.id for one in repeated.duplicates], [f"P{self.ids[0]}"])
        self.assertEqual(len(self.waive(repeated.id)["holding"]), 1)
        self.assertEqual(self.waive(new.id)["final_state"], "approved-with-risk")


class Asking(CorrectingTest):
    def ask(self, finding, *replies):
        left = list(replies)
        backend = Scripted(lambda job, prompt: Attempt(left.pop(0), Observed("exec", usage=Usage(100, 0, 10))))
        question = questions.prepare(self.session, "Why is it <b>wrong</b>?", finding)
        questions.ask(self.session, question, lambda plan: nullcontext(backend), threading.Event())
        return question

    def test_the_answer_is_kept_and_the_verdict_stays(self):
        before = self.review(script=REVISE)
        question = self.ask(self.ids[0].lower(), "No JSON.", '{"answer": "It is a fifth."}')
        self.assertEqual(question.job.seat.role, "ada")
        self.assertIn("Wrong: rose by 40%", question.job.prompt())
        after = runner.result(self.session)
        self.assertEqual(after._replace(sections=before.sections, usage=before.usage), before)
        self.assertEqual((after.usage.total, self.session.events.finalized), (220, True))
        for form in ("md", "html", "json"):
            self.assertIn("It is a fifth.", self.cli("report", "--session", "last", "--format", form).stdout)
        self.assertNotIn("<b>wrong", self.session.read("report.html"))
        self.cli("validate-session", "--session", "last")
        following = questions.prepare(self.session, "And so?", None)
        self.assertEqual(following.job.seat.role, "chairman")
        self.assertIn("It is a fifth.", following.job.prompt())

    def test_bad_questions_and_a_failed_answer(self):
        self.review()
        self.assertIn("empty", self.refused("ask", "--session", "last", " "))
        self.assertIn('no finding "Q7"', self.refused("ask", "--session", "last", "--finding", "Q7", "Why?"))
        with self.assertRaisesRegex(CouncilError, "not answered"):
            self.ask(None, '{"answer": " "}', "{}")
        self.assertEqual(runner.result(self.session).sections, ())
