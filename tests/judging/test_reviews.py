import json
import random
import unittest

from council.base.errors import CouncilError
from council.judging import reviews, scores
from tests.support import CliTest


def marks(level, domain="coding", **others):
    return {**dict.fromkeys(scores.rubric(domain).weights, level), **others}


def document(domain="coding", **fields):
    given = [{"reviewer": name, "scores": {"A": marks(9, domain), "B": marks(7, domain)}} for name in ("one", "two")]
    given[0].update(fields)
    return {"candidates": [{"id": "A", "summary": "Ship it."}, {"id": "B"}], "reviews": given}


def first_review(**fields):
    return reviews.read(document(**fields), "reviews.json").reviews[0]


class ReadTest(unittest.TestCase):
    def test_any_spelling_of_a_label_blocks_its_candidate(self):
        for key in ("A", "a", "Candidate A", " candidate_a ", "候选 A", "Ａ"):
            for issue in ("Wrong sum.", ["Wrong sum.", "None."]):
                self.assertEqual(first_review(blocking_issues={key: issue}).blocking_issues, {"A": ("Wrong sum.",)})

    def test_a_word_for_nothing_blocks_nobody(self):
        for issues in ({"A": "None."}, {"A": ["n/a"], "B": "无"}, {"A": None}, [], "none", None):
            self.assertEqual(first_review(blocking_issues=issues).blocking_issues, {})

    def test_the_dimensions_choose_the_rubric(self):
        for domain, rubric in scores.rubrics().items():
            self.assertEqual(reviews.read({**document(domain), "Topic": "x"}, "f").rubric, rubric)

    def test_letter_case_and_a_ranking_in_one_string_are_forgiven(self):
        shouted = json.loads(json.dumps(document(ranking="b > a")).upper())
        self.assertEqual(reviews.read(shouted, "f").reviews[0].stated_ranking, ("B", "A"))

    def test_an_excluded_candidate_is_not_scored(self):
        self.assertEqual(list(first_review(excluded_candidates=["a"]).scores), ["B"])

    def test_an_error_names_the_place(self):
        cases = [
            (document(blocking_issues={"Z": ["x"]}), 'reviews[0].blocking_issues names "Z"'),
            (document(blocking_issues={"A": ["x"], "a": []}), "names A twice"),
            (document(blocking_issues=["Wrong."]), "which candidate"),
            (document(blocking_issue={"A": ["x"]}), 'Did you mean "blocking_issues"'),
            ({**document(), "blocking_issues": {"A": ["x"]}}, "the top level has the unknown key"),
            (document(scores={"A": marks(9, accuracy=True), "B": marks(7)}), "reviews[0].scores.A.accuracy"),
            (document(scores={"A": marks(9), "B": marks(7, clarity=11)}), "reviews[0].scores.B.clarity"),
            (document(scores={"A": marks(9)}), "reviews[0].scores lacks B"),
            (document(reviewer="Two"), "reviews[1].reviewer repeats"),
            ({**document(), "candidates": ["A", "B", "a"]}, "candidates[2] repeats"),
            ({**document(), "domain": "daily"}, "dimensions of the coding rubric"),
            ({**document(), "reviews": []}, "reviews has 0 items"),
            *((document(reviewer=name), "evidence runner") for name in ("Bob", "sam", "Bob (browser)", "山姆")),
        ]
        for given, expected in cases:
            with self.subTest(expected), self.assertRaises(CouncilError) as caught:
                reviews.read(given, "f")
            self.assertIn(expected, str(caught.exception))

    def test_a_damaged_document_is_ranked_or_refused(self):
        chance = random.Random(3)
        for _ in range(500):
            given = node = document(blocking_issues={"A": ["x"]}, ranking=["A", "B"], excluded_candidates=[])
            while True:
                key = chance.choice(list(node) if isinstance(node, dict) else range(len(node)))
                if not (node[key] and isinstance(node[key], (dict, list))) or chance.random() < 0.3:
                    break
                node = node[key]
            node[key] = chance.choice([None, True, 0, 5, 10**400, "", "A", [], [[]], ["B"], {}, {"A": {}}])
            try:
                found = reviews.read(given, "f")
            except CouncilError:
                continue
            self.assertIsNotNone(scores.rank(*found)["winner"])


class NothingTest(unittest.TestCase):
    def test_phrases_that_list_nothing(self):
        english = ["", "-", "None.", "**N/A**", "N.A.", "No blockers.", "1. Nothing to report", "(none found so far)"]
        for text in (*english, "There are no blocking issues.", "无", "暂无", "- 无阻断项。", "未发现明显的阻断问题"):
            self.assertTrue(reviews.is_nothing(text), text)

    def test_faults_that_begin_alike(self):
        english = ["None of the totals add up", "No tests.", "No rollback", "No, there are major issues", "Blocker"]
        for text in (*english, "No blockers, except the date", "无法回滚", "没有备份", "无阻断项，但预算超支"):
            self.assertFalse(reviews.is_nothing(text), text)


class ScoreCommandTest(CliTest):
    def test_it_prints_and_writes_the_same_json(self):
        self.write("r.json", "\ufeff" + json.dumps(document(), indent=1).replace("\n", "\r\n"))
        printed = self.cli("score", "--input", "r.json", "--output", "out.json", "--compact", "--json").stdout
        self.assertEqual(printed, (self.work / "out.json").read_text(encoding="utf-8"))
        self.assertEqual((printed.count("\n"), json.loads(printed)["confidence"]), (1, "high"))

    def test_nan_is_refused_with_its_place(self):
        text = json.dumps(document(scores={"A": marks(9, clarity=float("nan")), "B": marks(7)}))
        self.assertIn("scores.A.clarity", self.refused("score", "--input", "-", stdin=text))

    def test_another_domain_or_overwriting_the_input_is_refused(self):
        self.write("r.json", json.dumps(document()))
        self.assertIn("practicality", self.refused("score", "--input", "r.json", "--domain", "daily"))
        self.assertIn("overwrite", self.refused("score", "--input", "r.json", "--output", "./r.json"))
