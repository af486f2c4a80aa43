import random
import unittest

from council.base.errors import CouncilError
from council.judging.scores import Review, rank, rubric
from council.model.plan import DOMAINS

CODING = rubric("coding")


def review(name, blocking=None, stated="", **levels):
    scores = {label: dict.fromkeys(CODING.weights, level) for label, level in levels.items()}
    return Review(name, scores, blocking or {}, tuple(stated))


def ranked(*reviews):
    return rank(sorted(reviews[0].scores), reviews, CODING)


def random_reviews(chance, count, low, high):
    def scores():
        return {label: {name: chance.randint(low, high) for name in CODING.weights} for label in "ABCDEF"}

    return [Review(f"r{number}", scores()) for number in range(count)]


class RubricTest(unittest.TestCase):
    def test_every_domain_has_five_weights_and_the_accuracy_caps(self):
        for domain in DOMAINS:
            weights = rubric(domain).weights
            self.assertEqual(len(weights), 5)
            for accuracy, total in ((4.9, 4), (5, 7), (6.9, 7), (7, 8.95), (10, 10)):
                self.assertEqual(rubric(domain).total({**dict.fromkeys(weights, 10), "accuracy": accuracy}), total)

    def test_an_unknown_domain_gets_a_suggestion(self):
        with self.assertRaisesRegex(CouncilError, "coding"):
            rubric("codng")


class RankTest(unittest.TestCase):
    def test_confidence_follows_agreement_lead_and_level(self):
        cases = [
            ("low", [(8.01, 8)]),
            ("low", [(2, 1)]),
            ("low", [(8.1, 8), (8.1, 8), (1, 10)]),
            ("low", [(9, 7), (8, 8)]),
            ("medium", [(8.01, 8), (8.01, 8)]),
            ("medium", [(4, 1), (4, 1)]),
            ("medium", [(7.89, 7), (7.89, 7)]),
            ("high", [(7.9, 7), (7.9, 7)]),
        ]
        for expected, pairs in cases:
            with self.subTest(pairs):
                result = ranked(*(review(str(n), A=a, B=b) for n, (a, b) in enumerate(pairs)))
                self.assertEqual((result["winner"], result["confidence"]), ("A", expected))

    def test_totals_equal_but_for_rounding_are_a_tie(self):
        result = ranked(review("x", A=7.1 + 0.2, B=7.3 + 1e-12), review("y", A=7.3, B=7.3 + 1e-12))
        self.assertEqual((result["tied_with_next"], result["confidence"], result["top_margin"]), (True, "low", 0))

    def test_reviewers_who_favour_what_they_see_first_are_not_trusted(self):
        self.assertEqual(ranked(review("x", A=9, B=7, C=7), review("y", A=7, B=9, C=7))["confidence"], "low")

    def test_a_blocked_candidate_comes_last_whatever_its_scores(self):
        result = ranked(review("x", {"A": ("Invents a figure.",)}, A=10, B=7, C=5))
        self.assertEqual([row["candidate_id"] for row in result["ranking"]], ["B", "C", "A"])
        self.assertEqual(result["ranking"][-1]["blocking_issues"], ["Invents a figure."])

    def test_confidence_is_blocked_when_every_candidate_is(self):
        self.assertEqual(ranked(review("x", {"A": ("a",), "B": ("b",)}, A=9, B=7))["confidence"], "blocked")

    def test_scores_decide_against_a_stated_ranking_and_the_mismatch_is_reported(self):
        result = ranked(review("x", stated="BA", A=9, B=7), review("y", stated="AB", A=9, B=7))
        self.assertEqual(result["winner"], "A")
        self.assertEqual(len(result["warnings"]), 1)
        self.assertIn("x ranks B above A", result["warnings"][0])

    def test_one_candidate_or_no_review_is_low(self):
        alone = ranked(review("x", A=9), review("y", A=8))
        self.assertEqual((alone["winner"], alone["confidence"]), ("A", "low"))
        self.assertEqual(alone["totals"], {"x": {"A": 9}, "y": {"A": 8}})
        self.assertIsNone(rank("AB", [], CODING)["winner"])

    def test_random_scores_are_rarely_high(self):
        chance = random.Random(1)
        results = [ranked(*random_reviews(chance, 2, 7, 9))["confidence"] for _ in range(500)]
        self.assertLess(results.count("high"), 25)

    def test_the_order_of_the_input_changes_no_figure(self):
        chance = random.Random(2)
        for _ in range(100):
            reviews = random_reviews(chance, chance.randint(1, 4), 1, 10)
            one, other = rank("ABCDEF", reviews, CODING), rank("FEDCBA", reviews[::-1], CODING)
            self.assertEqual(one["confidence"], other["confidence"])
            self.assertCountEqual(one["ranking"], other["ranking"])
