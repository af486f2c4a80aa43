import random
import unittest

from council.base import tokens

# Model-written samples, with their o200k_base counts from npm's gpt-tokenizer.
SAMPLES = [
    (
        "The council reads the draft twice. Its second paragraph claims that sales doubled last year, "
        "but gives no source, and a careful reader will stop there.\n",
        30,
    ),
    (
        "这篇文章的论点很清楚，但是第三段的数据没有来源，结尾也没有回答开头提出的问题。建议补充出处，再删去重复的例子。\n",
        38,
    ),
    (
        'def total(orders):\n    result = 0\n    for order in orders:\n        if order.status != "cancelled":\n'
        "            result += order.price * order.quantity\n    return result\n",
        39,
    ),
    (
        '{"type":"object","properties":{"quote":{"type":"string"},"fix":{"type":"string"}},'
        '"required":["quote","fix"],"additionalProperties":false}',
        33,
    ),
    ("Совет читает черновик дважды и проверяет каждое утверждение автора.\n", 18),
    ("評議会は下書きを二度読み、すべての主張を確認します。\n", 21),
]


class CountTest(unittest.TestCase):
    def test_even_a_short_text_is_within_a_fifth_of_its_true_count(self):
        for text, true_count in SAMPLES:
            with self.subTest(text):
                self.assertAlmostEqual(tokens.count(text), true_count, delta=true_count / 5)

    def test_only_the_empty_text_is_free(self):
        self.assertEqual(tokens.count(""), 0)
        chance = random.Random(1)
        for _ in range(200):
            text = "".join(chance.choices('aA0 \n."-的é😀\ud800\0', k=chance.randint(1, 3))) * chance.randint(1, 200)
            self.assertTrue(0 < tokens.count(text) <= 4 * len(text), repr(text))


class LanguageTest(unittest.TestCase):
    def check(self, language, *texts):
        for text in texts:
            with self.subTest(text):
                self.assertEqual(tokens.language_of(text), language)

    def test_a_chinese_request_may_hold_english_names(self):
        self.check(
            "zh",
            "审查auth模块",
            "使用 Codex Council 修订这篇文章",
            "帮我 review 一下这个 PR",
            "React Server Components vs Next.js App Router 哪个好",
            '翻译 "The quick brown fox is in the garden"',
            "重构 src/the/user_service.py",
            "這篇文章寫得如何？",
            "《红楼梦》",
        )

    def test_an_english_request_may_quote_chinese(self):
        self.check(
            "en",
            "Review my essay about 鲁迅",
            "Is 北京大学 better than 清华大学?",
            'Translate "这是我的第一篇文章，请多指教"',
            "Review 红楼梦读后感.md",
            "Should I take the job?",
        )

    def test_other_languages_are_not_chinese(self):
        self.check(
            "en", "この記事をレビューしてください", "認証機能の設計書を確認", "이 글을 검토해 주세요", "Проверь статью"
        )

    def test_a_text_without_words_has_no_language(self):
        self.check("", "", " \n", "12 + 34?", "🎉")
