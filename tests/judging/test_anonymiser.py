import random
import unittest

from council.judging.anonymiser import Anonymiser
from council.model import roles

MEMBERS = [role for role in roles.every().values() if role.kind == "member"]
NAMES = [name for role in MEMBERS for name in (role.name, *role.aliases) if name]
TITLES = [title for role in MEMBERS for brief in role.briefs.values() for title in brief["title"].values()]
SIGNED = [
    ("As Grace Hopper, I doubt the sum.", "I doubt the sum."),
    ("As Grace Hopper I doubt it.", "I doubt it."),
    ("As the structure editor, the ending worries me.", "The ending worries me."),
    ("It is long. Speaking as Ada Lovelace (Structure editor), cut it.", "It is long. Cut it."),
    ("I am Ada. As the structure editor, I object.", "I object."),
    ("I'm Grace Hopper, the reliability engineer, and this leaks.", "This leaks."),
    ("Grace here: fix it.", "Fix it."),
    ("I, as Grace Hopper, object.", "I object."),
    ("However, as the performance engineer, I object.", "However, I object."),
    ("Cut it. — Ada", "Cut it."),
    ("Cut it.\n\nRegards,\nGrace Hopper", "Cut it."),
    ("Cut it. (Grace Hopper)", "Cut it."),
    ("**Alan Turing:** Cut it.", "Cut it."),
    ("作为图灵，我认为论证不足。", "我认为论证不足。"),
    ("我是艾伦·图灵。论证不足。", "论证不足。"),
    ("我作为结构编辑认为太长。", "我认为太长。"),
    ("从受众代表的角度来看，太长。——南丁格尔", "太长。"),
    ("作为 Grace Hopper，我反对。", "我反对。"),
]


def clean(text, material=""):
    return Anonymiser(NAMES, TITLES, [material]).clean(text)


class AnonymiserTest(unittest.TestCase):
    def test_signatures_go_even_when_the_material_has_the_name(self):
        for material in ("", "A life of Grace Hopper."):
            for text, expected in SIGNED:
                with self.subTest(text):
                    self.assertEqual(clean(text, material), expected)

    def test_other_mentions_are_replaced(self):
        cases = [
            ("Hopper would test it.", "The reviewer would test it."),
            ("That is grace hopper's rule.", "That is the reviewer's rule."),
            ("Overall Ada thinks so.", "Overall the reviewer thinks so."),
            ("图灵认为不行。", "评审者认为不行。"),
        ]
        for text, expected in cases:
            self.assertEqual(clean(text, "Turing-complete, 图灵测试, a grace period"), expected)

    def test_names_that_the_material_uses_stay(self):
        for text in (
            "Grace Hopper was born in 1906.",
            "As Hopper said, ask later.",
            "霍珀生于1906年。",
            "Ada: book it.",
        ):
            self.assertEqual(clean(text, "Grace Hopper met Ada."), text)

    def test_ordinary_words_stay(self):
        english = ["Grace period: ten days, a grace period.", "It is Turing-complete.", "Adam adapts to the ADA."]
        others = ["Cite Alan Kay.", "Stay in Florence.", "Ask a performance engineer.", "See docs/Ada.md."]
        for text in (*english, *others, "作为图灵测试的一部分，它不够。", "约翰斯·霍普金斯大学"):
            self.assertEqual(clean(text), text)

    def test_no_full_name_survives_any_mix(self):
        chance = random.Random(5)
        anonymiser = Anonymiser(NAMES, TITLES, [])
        parts = ["As ", "I am ", "作为", "— ", ", ", ". ", "\n", "**", " Grace Hopper ", " Ada Lovelace, ", "so "]
        for _ in range(300):
            cleaned = anonymiser.clean("".join(chance.choices(parts, k=8)))
            self.assertNotRegex(cleaned, "Grace|Hopper|Ada|Lovelace")
