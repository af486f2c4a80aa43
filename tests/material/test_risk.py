import json
import random
import unittest

from council.base import phrases, resources
from council.material import risk
from council.model.plan import Material, Omission, Source
from tests import ROOT

CASES = json.loads((ROOT / "tests/fixtures/phrases/risk.json").read_text(encoding="utf-8"))["cases"]
FLAGS = ("privacy", "security", "data-loss", "medical", "legal", "financial", "large-spend", "irreversible")


def named(topic, text="", constraints=(), path="notes.md"):
    return risk.named_outright(topic, constraints, Material((Source(path, text),) if text else ()))


class FlagsTest(unittest.TestCase):
    def test_the_header_of_a_deleted_file_in_a_diff_is_no_risk(self):
        diff = "diff --git a/a.py b/a.py\ndeleted file mode 100644\n--- a/a.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-a = 1\n"
        self.assertEqual(named("Is this ready?", diff), ())

    def test_plainly_risky_requests_are_flagged(self):
        for topic, flag in (
            ("删除生产数据库并迁移用户隐私数据", "privacy"),
            ("删除生产数据库并迁移用户隐私数据", "data-loss"),
            ("审查auth模块", "security"),
            ("Migrate the users table", "data-loss"),
            ("Store passwords in plaintext", "security"),
            ("Fix SQL injection", "security"),
            ("要不要停掉降压药", "medical"),
            ("Put our savings into one fund", "financial"),
        ):
            with self.subTest(topic):
                self.assertIn(flag, named(topic))

    def test_each_kind_of_risk_is_found_in_other_words(self):
        for flag in FLAGS:
            for topic in CASES[flag]:
                with self.subTest(topic):
                    self.assertIn(flag, risk.flags([topic]))

    def test_harmless_lookalikes_raise_no_flag(self):
        for text in (
            "The author wrote a syntax guide",
            "A fundamental issue with the pillow",
            "Write 5000 words in 2027",
            "Remove the comma. The table is fine.",
            "删掉这个逗号。数据没问题。",
            "删掉重复的表达",
            "写一部十万字的小说",
        ):
            with self.subTest(text):
                self.assertEqual(risk.flags([text]), ())

    def test_case_line_breaks_and_invisible_characters_hide_nothing(self):
        for text in ("DROP\r\n  TABLE users", "\ufeffdrop_table(users)", "dropTable()", "数据丢\u200b失"):
            with self.subTest(text):
                self.assertEqual(risk.flags([text]), ("data-loss",))

    def test_two_texts_do_not_join_into_a_risk(self):
        self.assertEqual(risk.flags(["What to drop", "Table manners"]), ())

    def test_every_term_of_the_table_can_match(self):
        for flag, signs in resources.table("phrases/risk")["flags"].items():
            lexicon = phrases.words(signs["alone"])
            for term in phrases.terms(signs["alone"]):
                text = term.replace("##", "9000").replace("#", "2").replace("-", " ")
                self.assertTrue(phrases.Passage(text, lexicon).has([term]), (flag, term))

    def test_noise_around_a_risk_neither_hides_it_nor_crashes(self):
        chance = random.Random(1)
        for _ in range(100):
            noise = "".join(chance.choices("aZs9,.$ \n的删。！😀\0\ud800é²٣-", k=chance.randrange(60)))
            self.assertIn("medical", risk.flags([f"{noise} insulin {noise}"]))
        self.assertEqual(risk.flags(["9" * 10_000]), ())


class RequestTest(unittest.TestCase):
    def test_a_risk_in_the_material_its_path_or_a_constraint_counts(self):
        self.assertEqual(named("Fix typos", "Double the warfarin."), ("medical",))
        self.assertEqual(named("Fix typos", "x = 1", path="src/auth/views.py"), ("security",))
        self.assertEqual(named("Fix typos", constraints=["不得违反合同"]), ("legal",))

    def test_a_masked_secret_is_a_security_risk(self):
        material = Material(omissions=(Omission("notes.md", "masked"),))
        self.assertEqual(risk.named_outright("Fix typos", (), material), ("security",))

    def test_small_work_names_no_risk(self):
        for topic in CASES["small"]:
            self.assertEqual(named(topic), (), topic)

    def test_flags_have_words_in_both_languages(self):
        for flag in FLAGS:
            self.assertNotEqual(resources.say("en", f"risk.{flag}"), resources.say("zh", f"risk.{flag}"))
