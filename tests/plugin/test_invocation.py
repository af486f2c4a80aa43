import json
import random
import unittest

from council.plugin.invocation import classify
from tests import ROOT, support

CASES = json.loads((ROOT / "tests/fixtures/phrases/invocation.json").read_text(encoding="utf-8"))["cases"]


class ClassifyTest(unittest.TestCase):
    def check(self, expected, *texts, explicit=False):
        for text in texts:
            with self.subTest(text):
                result = classify(text, explicit)
                self.assertEqual(result.classification, expected, result.reason)
                self.assertEqual(result.question is not None, expected == "unclear")

    def test_a_request_invokes(self):
        self.check("invoke", "使用 Codex Council 修订这篇文章", "Use Codex Forge to design a CLI", *CASES["invoke"])

    def test_questions_refusals_and_other_councils_do_not(self):
        self.check("meta", "解释 Council 的工作方式", "Explain how to use Codex Council", "Do not use the council")
        self.check("meta", "The city council will review my permit", *CASES["meta"])

    def test_an_undecided_mention_is_unclear(self):
        self.check("unclear", "", *CASES["unclear"])

    def test_quoted_and_fenced_requests_are_not_the_users_own(self):
        self.check("meta", "Translate:\n> Use the Council", "Format this:\n```\nUse Codex Council\n```")

    def test_later_lines_do_not_undo_a_request(self):
        self.check("invoke", "\ufeffStandard Council：审查方案。\r\n硬约束：不要改 API。\r\n输出：解释为什么。")

    def test_picking_the_skill_settles_a_doubt(self):
        self.check("invoke", "Review my essay", "Council?", "比较这两个方案", "Is my plan sound?", explicit=True)

    def test_picking_the_skill_overrides_no_refusal_or_question(self):
        self.check("meta", "Do not use the council", "解释 Council 的工作方式", "How does it work?", explicit=True)

    def test_noise_never_invokes(self):
        chance = random.Random(2)
        pieces = [*"\"'`“”>\n .，。\x01\x02😀\ud800$", "```", "use ", "不", "用"]
        for _ in range(300):
            text = "".join(chance.choices(pieces, k=chance.randrange(30)))
            self.assertNotEqual(classify(text).classification, "invoke", ascii(text))


class CommandTest(support.CliTest):
    def test_it_prints_the_class_and_the_reason(self):
        self.assertEqual(self.cli("classify-invocation", "--text", "解释 Council 的工作方式").stdout.split()[0], "meta")
        result = self.json("classify-invocation", "--text", "Review this", "--explicit")
        self.assertEqual(result["classification"], "invoke")
        self.assertTrue(result["reason"])

    def test_the_question_is_in_the_language_of_the_text(self):
        self.assertTrue(self.json("classify-invocation", "--text", "Council?")["question"].isascii())
        chinese = self.json("classify-invocation", "--text", "要不要用 Council", env={"LC_ALL": "C"})
        self.assertTrue(chinese["question"].endswith("？"))
