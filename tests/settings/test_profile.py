"""`profile`, and what it changes in an estimate."""

from council.model.events import Usage
from council.settings import profile
from tests import support

TOPIC = ("--topic", "Review the launch post")


class ProfileTest(support.CliTest):
    def setUp(self):
        super().setUp()
        self.use_env()

    def estimate(self, *args):
        return self.json("estimate", *TOPIC, *args)

    def test_without_a_value_it_asks_its_questions_and_stores_nothing(self):
        self.assertIn("--weekly-limit-tokens", self.cli("profile").stdout)
        self.assertIn("套餐", self.cli("profile", "--language", "zh").stdout)
        self.assertFalse(profile.remember("", "a-session", 1000, Usage(10, 0, 2000)))
        self.assertFalse(self.home.exists())

    def test_a_value_is_consent_and_reset_withdraws_it(self):
        self.cli(*"profile --plan Plus --model gpt-5.6-sol --reasoning high".split())
        stored = self.json("profile", "--credit-budget", "12.5")["profile"]
        self.assertEqual((stored["plan"], stored["credit_budget"], stored["storage_consent"]), ("Plus", 12.5, True))
        self.cli("profile", "--reset")
        self.assertIsNone(self.json("profile", "--show")["profile"])

    def test_the_typical_model_prices_inheriting_seats_and_routes_none(self):
        before = self.estimate()["seats"]
        self.assertIsNone(self.estimate("--model", "inherit")["estimated_credits"])
        self.cli("profile", "--model", "gpt-5.4")
        self.assertEqual(self.estimate()["seats"], before)
        inherited, named = (self.estimate("--model", model)["estimated_credits"] for model in ("inherit", "gpt-5.4"))
        self.assertAlmostEqual(inherited, named, delta=named / 10)

    def test_declared_limits_are_set_against_the_estimate(self):
        self.cli(*"profile --five-hour-limit-tokens 1000 --weekly-limit-tokens 9000000 --credit-budget 500".split())
        provider, five_hours, week, credits = self.estimate()["notes"]
        self.assertIn("provider", provider)
        self.assertIn("exceed", five_hours)
        self.assertIn("9,000,000", week)
        self.assertNotIn("exceed", week + credits)
        self.assertIn("no known rate", self.estimate("--model", "xai/grok-4.5")["notes"][-1])

    def test_history_calibrates_the_output_and_counts_a_session_once(self):
        before = self.estimate()["estimated_output_tokens"]
        self.cli("profile", "--plan", "Plus")
        added = [profile.remember("", "secret-topic", 1000, Usage(10, 0, 2000)) for _ in range(2)]
        self.assertEqual(added, [True, False])
        self.assertEqual(self.estimate()["estimated_output_tokens"], 2 * before)
        self.assertNotIn("secret", (self.state / "consumer-profile.json").read_text(encoding="utf-8"))

    def test_the_factor_is_a_bounded_median_of_recent_runs(self):
        for ratios, factor in (((), 1), ((1, 1.2, 90), 1.2), ((90,), 3), ((0.01,), 0.5), ((3,) * 50 + (1,) * 20, 1)):
            self.assertEqual(profile.calibration(profile.Profile(ratios=ratios)), factor)

    def test_bad_input_is_refused_and_stores_nothing(self):
        for line in (
            "--model gpt-5.6-sool",
            "--model inherit",
            "--reasoning hihg",
            "--model gpt-5.5 --reasoning ultra",
            "--credit-budget nan",
            "--weekly-limit-tokens -5",
            "--plan Plus --reset",
        ):
            self.refused("profile", *line.split())
        self.assertFalse((self.state / "consumer-profile.json").exists())

    def test_an_effort_and_a_model_must_agree_when_given_apart(self):
        self.cli("profile", "--model", "gpt-5.5")
        self.assertIn("xhigh", self.refused("profile", "--reasoning", "ultra"))
        self.cli("profile", "--model", "gpt-5.6-sol", "--reasoning", "ultra")
        self.assertIn("xhigh", self.refused("profile", "--model", "gpt-5.5"))
