"""The manual way: `init`, fill in the Markdown files and reviews.json, `finalize`."""

import json
import random

from council.base.errors import CouncilError
from council.engine import runner
from council.judging import markdown_forms, scores
from council.protocols import council
from tests.support.councils import RISE, CouncilTest, blocker
from tests.support.samples import MEMBER


class Forms(CouncilTest):
    def fill_in(self, changes=(), **request):
        self.session = self.start(**request)
        for form in council.forms(self.session.plan):
            text = dict(changes).get(form.job) or form.blank.replace("\n## ", "\nIt reads well.\n## ", 1)
            (self.session.path / form.path).write_bytes(text.encode())
        return self.session

    def reviews(self, **more):
        grades = {label: dict.fromkeys(scores.rubric("writing").weights, 9 - n) for n, label in enumerate("AB")}
        document = {"candidates": [{"id": "A"}, {"id": "B"}], "reviews": [{"scores": grades, **more}]}
        (self.session.path / "reviews.json").write_text(json.dumps(document))

    def test_filled_files_finalize_and_are_never_overwritten(self):
        session = self.fill_in(
            {"grace": MEMBER, "chairman": "## Recommendation\nShip it.\n## Council Result\nApproved."}
        )
        self.reviews(blocking_issues={"a": "It invents a source."})
        paths = [session.path / "reviews.json", *(session.path / form.path for form in council.forms(session.plan))]
        written = {path: path.read_bytes() for path in paths}
        result = self.json("finalize", "--session", session.path)
        self.assertEqual((result["status"], result["final_state"]), ("completed", "needs-revision"))
        (found,) = result["findings"]
        self.assertEqual((found["quote"], found["line"], found["fix"]), (RISE, 3, "Say 20%."))
        self.assertEqual((result["ranking"]["winner"], result["ranking"]["authors"]), ("B", {}))
        self.assertIn("It invents a source.", session.read("verdict.md"))
        self.assertEqual(json.loads(session.read("aggregate.json"))["winner"], "B")
        self.assertEqual(written, {path: path.read_bytes() for path in written})
        self.assertIn("Ship it.\n## Council Result", session.read("final.md"))

    def test_a_file_as_people_type_it_gives_the_same_blocker(self):
        for text in (
            "\ufeff" + MEMBER.replace("\n", "\r\n"),
            MEMBER.replace("## Blocking Issues", "### BLOCKING ISSUES:"),
            MEMBER.replace("## Blocking Issues", "**Blockers**"),
            MEMBER.replace("## Blocking Issues", "## Blocking Isues"),
            MEMBER.replace("## Blocking Issues", "## 阻断项"),
            MEMBER.replace("## Blocking Issues", "### 阻断项 Blocking Issues"),
            MEMBER.replace("## Blocking Issues", "## Non-negotiable blockers"),
            MEMBER.replace("## Blocking Issues", "## Must fix"),
            MEMBER.replace("## Blocking Issues", "# Blocking Isues").replace("# Grace", "# Blockchain notes"),
            MEMBER.replace("## Blocking Issues", "- Blocking Issues:"),
            MEMBER.replace("- The rise", "## 1. The rise").replace("## 1. ", "### "),
            MEMBER.replace("Correct the figure.", "```x = 1``` is wrong\n```"),
            MEMBER.replace("None.", "None, but see below.").replace("- The", "Confidence: high\n- The"),
            f"Here it is:\n```markdown\n{MEMBER}```\n",
            MEMBER.replace("## Blocking Issues\n- ", "Blocking issues: "),
            MEMBER.replace("\n", "\n\n").replace("- The", "1. The"),
            "My notes\n========\n" + MEMBER.replace("  Fix", "  - Fix"),
        ):
            with self.subTest(text):
                (item,) = runner.finalize(self.fill_in({"grace": text})).findings
                self.assertEqual((item.severity, item.claim, item.quote), ("blocker", "The rise is 20%.", RISE))

    def test_a_label_among_the_blockers_does_not_end_them_and_no_section_is_dropped(self):
        text = "## Risks\nThe board may object.\n## Blocking Issues\n- One\n\nRisks:\n- Two\n### Evidence\n- Three\n"
        verdict = runner.finalize(self.fill_in({"grace": text}))
        self.assertLessEqual({"One", "Two", "Three"}, {item.claim for item in verdict.findings if item.holds})
        self.assertIn("The board may object.", [opinion.recommendation for opinion in verdict.opinions])

    def test_typed_fields_are_read_in_the_words_that_people_use(self):
        for stance in ("Rejected", "不通过", "反对", "I reject this", "Do not publish"):
            self.assertEqual(markdown_forms.word(stance, "stance"), "reject", stance)
        for text, expected in (
            ("- **Final state:** rejected", ("rejected", "medium")),
            ("最终状态：需要修改", ("needs-revision", "medium")),
            ("approved with risks", ("approved-with-risk", "medium")),
            ("Final state: approved; Confidence: low", ("approved", "low")),
        ):
            self.assertEqual(runner.finalize(self.fill_in({"chairman": f"## Council Result\n{text}"}))[:2], expected)
        reviewer = council.forms(self.session.plan)[6]
        for words in ("A1: blocker, no source", "A1 is blocking", "A1：阻断，没有来源", "a1: blocking因为没来源"):
            self.assertEqual(reviewer.read(f"## Rulings\n- {words}")["checks"]["A1"]["ruling"], "blocking")
        self.assertEqual(
            markdown_forms.items("1.数据无来源\n2.以偏概全\n（3）标题夸大"), ["数据无来源", "以偏概全", "标题夸大"]
        )

    def test_what_would_be_misread_is_an_error_that_names_the_file_and_todo_is_no_answer(self):
        for seat, text, name in (
            ("ada", '{"findings": [{"severity": "blocker"}]}', "01-ada"),
            ("domain-reviewer", "## Rulings\n- A1: a showstopper", "domain-reviewer"),
        ):
            self.assertIn(name, self.refused("finalize", "--session", self.fill_in({seat: text}).path))
        self.assertEqual(runner.finalize(self.fill_in({"ada": "## Recommendation\nTODO"})).status, "incomplete")

    def test_a_blocker_that_only_looks_like_a_ruling_is_kept(self):
        verdict = runner.finalize(
            self.fill_in({"chairman": "## Blocking Issues\n- S3 blocks us\n- H2 blocks the menu"})
        )
        self.assertEqual([item.claim for item in verdict.findings if item.holds], ["S3 blocks us", "H2: the menu"])

    def test_what_a_file_lacks_is_unknown(self):
        verdict = runner.finalize(self.fill_in({"chairman": "## Council Result\nNot approved yet."}))
        self.assertEqual((verdict.status, verdict.final_state, verdict.ranking), ("completed", None, None))
        self.assertEqual(runner.finalize(self.session, "approved").final_state, "approved")

    def test_one_blank_file_or_broken_reviews_keep_the_session_open(self):
        session = self.fill_in({"turing": "# Turing\n\n## Recommendation\n<!-- to do -->\n"})
        self.assertIn("5 of 6", self.cli("finalize", "--session", session.path, code=1).stdout.split("\n")[0])
        self.fill_in()
        self.reviews(blocking_issues={"Q": "Who?"})
        self.assertIn("reviews.json", self.refused("finalize", "--session", self.session.path))
        self.assertEqual(json.loads(self.session.read("session.json"))["status"], "incomplete")

    def test_a_blocker_added_later_is_taken_in_and_outlives_an_earlier_decision(self):
        session = self.fill_in()
        self.assertEqual(runner.finalize(session, "approved-with-risk").final_state, "approved-with-risk")
        (session.path / "members/02-grace-hopper.md").write_text(MEMBER)
        self.assertEqual(runner.finalize(session)[:2], ("needs-revision", "blocked"))

    def test_forms_mix_with_recorded_answers_until_someone_has_ruled_on_them(self):
        session = self.start()
        form = session.path / "members/02-grace-hopper.md"
        form.write_text(MEMBER)
        self.answer(session, until="chairman")
        self.assertIn("The rise is 20%.", self.jobs["domain-reviewer"].prompt())
        form.write_text(MEMBER.replace("20%", "25%"))
        with self.assertRaisesRegex(CouncilError, "was changed after"):
            runner.advance(session)

    def test_a_person_in_the_chair_closes_a_blocker_by_its_id(self):
        session = self.answer(self.start(mode="standard"), {"ada": {"findings": [blocker()]}}, until="reviewer")
        id = runner.result(session).findings[0].id
        for name in ("domain-reviewer", "coverage-integrator"):
            (session.path / f"reviews/{name}.md").write_text(f"## Rulings\n- {id}: minor, it is rounding\n")
        text = f"## Council Result\nFinal state: approved\n## Blocking Issues\n- {id}: downgraded, as rounding\n"
        (session.path / "final.md").write_text(text)
        verdict = runner.finalize(session)
        self.assertEqual(
            (verdict.final_state, [item.status for item in verdict.findings]), ("approved", ["downgraded"])
        )

    def test_coverage_in_a_file_is_declared(self):
        for line, coverage in (
            ("Coverage: complete", "complete"),
            ("- **coverage:** Partial", "partial"),
            ("", "not-verified"),
        ):
            session = self.fill_in({"sam": f"## Source Evidence\n{line}\n- I read the report.\n"}, source_evidence=True)
            verdict = runner.finalize(session)
            self.assertEqual(verdict.evidence, {"sam": coverage})
            self.assertIn("declared", verdict.notes[0])

    def test_any_text_is_read_without_error_and_a_listed_blocker_survives_what_follows_it(self):
        rng = random.Random(3)
        pieces = [
            "## ",
            "# ",
            "- ",
            "1. ",
            "\n",
            "\n\n",
            "```",
            "<!--",
            "-->",
            "Quote:",
            "None",
            "阻断项",
            ":",
            "  ",
            "A1 ",
            "x",
        ]
        forms = council.forms(self.start(source_evidence=True).plan)
        for _ in range(300):
            noise = "".join(rng.choices(pieces, k=rng.randint(0, 30)))
            for form in forms[5:]:
                answer = form.read(f"## Blocking Issues\n- Zebra is wrong\n\n{noise}")
                self.assertIn("Zebra", answer["findings"][0]["claim"])
            self.assertIsInstance(markdown_forms.sections(noise), dict)
