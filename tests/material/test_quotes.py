import random
import unittest

from council.material import folding
from council.material.quotes import Finder, Place, passages
from council.model.plan import Material, Source

PROSE = """# Report
Sales rose **15%** to $1,200.50, and it’s “not able” to
fall — see [the study](https://example.com/a). It was -5 degrees.
> We can't ship
> before May.
预算为３０００元，包括
交通和住宿。
Use a * b when x <= 10.
"""
DIFF = """--- a/pay.py
+++ b/pay.py
@@ -10,4 +10,5 @@
 check(user)
 def pay(total):
-    fee = total - 1
+    fee = total + 2
+    check(user)
     return fee
"""
MATERIAL = Material((Source("draft.md", PROSE), Source("pay.py", DIFF, "diff")))


def find(quote, path=""):
    return Finder(MATERIAL, ["Keep it under 500 words"]).find(quote, path)


class FindTest(unittest.TestCase):
    def test_how_a_quote_is_typed_is_forgiven(self):
        cases = [
            ("15%", 2, "15%"),
            ('"sales  rose 15%"', 2, "Sales rose **15%"),
            ('it\'s "not able" to fall -- see the study', 2, "it’s “not able” to\nfall — see [the study"),
            ("We can’t ship before May.", 4, "We can't ship\n> before May."),
            ("预算为 3000 元,包括交通", 6, "预算为３０００元，包括\n交通"),
            ("> we can't ship\n> before", 4, "We can't ship\n> before"),
            ("rose 15%**", 2, "rose **15%"),
            ("## report", 1, "Report"),
            ("**before May**", 5, "before May"),
            ("预算为……住宿。", 6, "预算为３０００元，包括\n交通和住宿。"),
            ("It was [...] degrees", 3, "It was -5 degrees"),
        ]
        for quote, line, text in cases:
            with self.subTest(quote):
                place = find(quote)
                self.assertEqual(place[:3], (True, "draft.md", line))
                self.assertEqual(PROSE[slice(*place.span)], text)

    def test_a_changed_number_sign_operator_or_word_is_not(self):
        numbers = ["rose 16%", "5% to $1,200.50", "to $1,200", "$120050", "was 5 degrees", "5 degrees", "预算为300元"]
        operators = ["Use a b", "a ** b", "x < 10", "> 10.", "when x <", "fee = total - 2", "-total + 2"]
        words = ["notable", "We can", "degrees ... Sales rose", "[the study](https://example.com/b)"]
        for quote in (*numbers, *operators, *words):
            with self.subTest(quote):
                self.assertEqual(find(quote), Place(False))

    def test_a_quote_may_lack_a_soft_hyphen_or_a_zero_width_space(self):
        finder = Finder(Material((Source("a.md", "The com\xadmittee met in Sep\u200btember, not able to vote."),)), [])
        self.assertEqual(finder.find("committee met in September").span, (4, 32))
        self.assertIs(finder.find("September, notable").grounded, False)

    def test_punctuation_and_scraps_are_not_grounded(self):
        for quote in (",", "...", "。", "a", "the", "和", "**"):
            self.assertIs(find(quote).grounded, False, quote)

    def test_a_short_number_is_grounded_where_it_is_unique(self):
        finder = Finder(Material((Source("a.xlsx", "A1: 45 | B1: 450 | C1: 12 | D1: 12\n"),)), [])
        self.assertEqual([finder.find(quote).grounded for quote in ("45", "12", "50")], [True, False, False])

    def test_signs_without_a_word_are_grounded_where_they_are_exact_and_unique(self):
        finder = Finder(Material((Source("a.js", "f(() => {\n  } // ...\n});\ng({});\nh(a, b)\n"),)), [])
        for quote, line in {" } // ...": 2, "=> {": 1, "}  //": None, "});": None, ",": None, "...": None}.items():
            place = finder.find(quote)
            self.assertEqual((place.grounded, place.line), (bool(line), line), quote)

    def test_an_empty_quote_is_unknown_and_a_constraint_has_no_path(self):
        self.assertEqual(find(" "), Place(None))
        self.assertEqual(find("Under 500 words"), Place(True))

    def test_a_diff_gives_the_line_on_the_new_side(self):
        cases = [
            ("check(user)", 13),
            ("+ fee = total + 2", 12),
            ("def pay(total):\n    fee = total + 2", 11),
            ("+    check(user)\nreturn fee", 13),
            ("def pay(total): fee = total - 1 return fee", 11),
        ]
        for quote, line in cases:
            self.assertEqual(find(quote)[:3], (True, "pay.py", line), quote)
        self.assertEqual(find("fee = total - 1")[:2], (True, "pay.py"))

    def test_the_hinted_source_comes_first_and_then_an_exact_match(self):
        finder = Finder(Material((Source("a.md", "Same Words"), Source("docs/b.md", "same words"))), [])
        for hint, path in (("", "docs/b.md"), ("./a.md:1", "a.md"), ("absent.md", "docs/b.md")):
            self.assertEqual(finder.find("same words", hint).path, path)

    def test_an_ellipsis_does_not_join_distant_pieces(self):
        finder = Finder(Material((Source("a", "The start. " + "filler " * 500 + "The end."),)), [])
        self.assertFalse(finder.find("The start ... The end").grounded)

    def test_any_retyped_run_of_words_maps_back_to_itself(self):
        chance = random.Random(6)
        words = [chance.choice(["word", "İş", "预算", "Straße"]) + str(number) for number in range(600)]
        text = "".join(chance.choice(["{} ", "**{}** ", "“{}”\n", "_{}_  ", "[{}](u) "]).format(word) for word in words)
        finder = Finder(Material((Source("a", text),)), [])
        for _ in range(200):
            run = words[(first := chance.randrange(590)) : first + chance.randint(2, 9)]
            start, end = finder.find("\t".join(run)).span
            self.assertEqual((text[start:].startswith(run[0]), text[:end].endswith(run[-1])), (True, True))
            self.assertFalse(finder.find(" ".join(run) + "7").grounded)

    def test_any_quote_gets_an_answer(self):
        chance = random.Random(7)
        for _ in range(500):
            text, quote = ("".join(chance.choices("ab1 \n*_[]()+-.…“İ预>#`~", k=size)) for size in (80, 6))
            material = Material((Source("a", text + quote, chance.choice(["text", "diff"])),))
            place = Finder(material, []).find(quote.upper())
            self.assertEqual(len(passages(material, [place], 5)), bool(place.grounded))


class HaystackTest(unittest.TestCase):
    def test_a_text_that_is_searched_often_gives_what_a_scan_gives(self):
        chance = random.Random(1)
        for words in (["ab", "a", " "], [f"{n:x} " for n in range(50)], [chr(0x4E00 + n) for n in range(900)]):
            text = "".join(chance.choices(words, k=20_000))
            text += text[:5000]
            haystack = folding.Haystack(text)
            for _ in range(1000):
                length = chance.randint(1, 60)
                start = chance.choice([0, len(text) - length, *chance.sample(range(len(text) - length), 8)])
                needle = text[start : start + length] + chance.choice(["", "", "a"])
                self.assertEqual(list(haystack.occurrences(needle)), list(folding.occurrences(text, needle)), needle)


class PassagesTest(unittest.TestCase):
    def test_near_places_merge_and_excerpts_are_whole_lines(self):
        material = Material((Source("draft.md", "".join(f"This is line {n}\n" for n in range(1, 60))),))
        places = [Finder(material, []).find(f"line {n}") for n in (40, 12, 13, 99)]
        self.assertEqual(
            [excerpt[:2] for excerpt in passages(material, places, 1)],
            [("draft.md:12", "This is line 12\nThis is line 13"), ("draft.md:40", "This is line 40")],
        )

    def test_a_long_line_is_cut_at_sentence_ends(self):
        material = Material((Source("a", "开头。" * 200 + "这里的预算超支了。" + "结尾。" * 200),))
        (excerpt,) = passages(material, [Finder(material, []).find("预算超支")], 4)
        self.assertEqual(excerpt.text, "开头。这里的预算超支了。结尾。")
