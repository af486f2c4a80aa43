from tests.support import CliTest


class Demo(CliTest):
    def test_it_needs_no_codex_says_that_it_is_recorded_and_goes_through_the_real_checks(self):
        for language, word in (("en", "recordings"), ("zh", "录制")):
            result = self.json("demo", "--language", language, "--fail-on", "blocker", code=3)
            self.assertEqual((result["final_state"], result["usage"]["input_tokens"]), ("needs-revision", 0))
            self.assertTrue(all(item["line"] for item in result["findings"] if item["quote"]))
            self.assertIn(word, "\n".join(self.cli("demo", "--language", language).stdout.split("\n")[:8]))
            self.cli("validate-session", "--session", "last")
