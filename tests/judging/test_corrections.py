import random
import unittest
from itertools import permutations
from unicodedata import normalize

from council.judging import corrections, findings
from council.model.answers import Raised
from council.model.plan import Material, Plan, Source
from council.model.request import Request

PROSE = """\
Visits rose by 40% when Northgate’s **main** branch
tried it, in the the spring. We recieve letters. We recieve calls.
她说“读书会每周三举行”，共有十二人参加。
"""
DIFF = """\
--- a/pay.py
+++ b/pay.py
@@ -1,4 +1,4 @@
 def pay(total):
-    fee = total * 0.02
+    fee = total * 0.2
+    return total - fee
-    return total + fee
 # The end
@@ -9 +9 @@
+rate = 5
"""


def read(quote, replacement, text=PROSE, **more):
    source = Source("pay.py", text, "diff") if text is DIFF else Source("draft.md", text)
    raised = Raised("correction", "It is wrong.", quote, replacement=replacement, **more)
    return findings.read(Plan("council", Request(), Material((source,))), "ada", "A", [raised])[0]


class Fitting(unittest.TestCase):
    def assert_corrected(self, *cases):
        for text, quote, replacement, corrected in cases:
            with self.subTest(quote=quote, replacement=replacement):
                item = read(quote, replacement, text)
                self.assertTrue(item.editable)
                self.assertEqual(text[: item.span[0]] + item.replacement + text[item.span[1] :], corrected)

    def test_a_short_word_is_corrected_where_it_occurs_once(self):
        self.assert_corrected(
            ("I saw teh dog.", "teh", "the", "I saw the dog."), ("再接再励。", "励", "厉", "再接再厉。")
        )
        self.assertTrue(read("it", "its", "It said it wags it tail.").ambiguous)
        self.assertEqual(read("it", "its", "It said it wags it tail.", preceded_by="wags").span, (16, 18))

    def test_words_that_a_replacement_retypes_beside_its_quote_are_not_doubled(self):
        text, corrected = "The cat sat on teh mat today.", "The cat sat on the mat today."
        self.assert_corrected(
            (text, "on teh", "on the mat", corrected),
            (text, "teh mat", corrected, corrected),
            (text, "teh mat today", "the mat today.", corrected),
            ("同事们再接再励，取得了成绩。", "再接再励", "同事们再接再厉，", "同事们再接再厉，取得了成绩。"),
        )

    def test_what_is_needed_twice_stays(self):
        self.assert_corrected(
            ("print(total)", "total", "str(total)", "print(str(total))"),
            ("达到目标的方法", "目标", "目的", "达到目的的方法"),
            ("He said that that was so.", "said that", "knew that", "He knew that that was so."),
        )

    def test_a_replacement_takes_the_case_that_its_quote_got_wrong(self):
        self.assert_corrected(
            ("The the board meets.", "the the board", "the board", "The board meets."),
            ("Its late now.", "its late", "it's late", "It's late now."),
            ("We saw less people.", "Less people", "Fewer people", "We saw fewer people."),
            ("Then me went home.", "Me went", "I went", "Then I went home."),
            ("We saw less people.", "Less people", "Less folk", "We saw less folk."),
        )

    def test_a_name_keeps_its_capital_and_a_word_that_may_be_one_is_no_edit(self):
        self.assert_corrected(
            ("In pairs it rains. Go to Paris.", "Pairs it", "Paris it", "In Paris it rains. Go to Paris."),
            ("We recieve it. They receive.", "Recieve it", "Receive it", "We receive it. They receive."),
        )
        item = read("The city is", "Paris is", "We know the city is big.", fix="Name it as Paris.")
        self.assertEqual(item.replacement, "Paris is")
        for text in ("We know the city is big.", "We know the city is big, like Nice. How nice."):
            self.assertFalse(read("The city is", "Nice is", text).editable)

    def test_a_deleted_word_takes_one_space_with_it(self):
        self.assert_corrected(
            ("It is very good.", "very", "", "It is good."),
            ("It is very good.", " very ", "", "It is good."),
            ("It is very good.", "very ", "", "It is good."),
            ("It is good indeed.", "indeed", "", "It is good."),
            ("It is very\ngood.", "very", "", "It is\ngood."),
            ("It is (very good).", "very", "", "It is (good)."),
            ("if x:\n    await run()", "await", "", "if x:\n    run()"),
            ("这非常好。", "非常", "", "这好。"),
        )

    def test_a_word_for_null_is_no_replacement_unless_it_is_plainly_meant(self):
        for word in ("null", "None", "N/A", " none. ", "无"):
            for quote, text in (("rose by 40%", PROSE), ("fee = total * 0.2", DIFF), ("0.2", DIFF)):
                with self.subTest(word=word, quote=quote):
                    item = read(quote, word, text, fix=word)
                    self.assertEqual((item.replacement, item.fix, item.grounded), (None, word, True))
        self.assertFalse(read("user", "null", "send(user)", fix="Check it for null first.").editable)
        self.assertTrue(read("undefined", "null", "return undefined;", fix="Return null.").editable)
        self.assertTrue(read("-1", "None", "return -1", fix="Return None.").editable)
        self.assert_corrected(("Nnoe came.", "Nnoe", "None", "None came."), ("x = NULL", "NULL", "null", "x = null"))

    def test_accents_may_be_composed_in_the_quote_or_in_the_file(self):
        for text, quote, new in (
            ("Déjà, l’été au café est finit. Voilà.", "l'été au café est finit", "l'été au café est passé"),
            ("Déjà vu. Un résumé écrit à Noël.", "résumé écrit à", "résumé rédigé à"),
            ("오늘은 날씨가 조아요 정말", "날씨가 조아요", "날씨가 좋아요"),
        ):
            corrected = text.replace(quote.replace("'", "’"), new.replace("'", "’"))
            for saved, typed in permutations(("NFC", "NFD")):
                forms = zip((saved, typed, typed, saved), (text, quote, new, corrected))
                self.assert_corrected([normalize(form, words) for form, words in forms])
        self.assert_corrected(
            ("Un cafe\u0301 très chaut.", "café très chaut", "café très chaud", "Un cafe\u0301 très chaud.")
        )
        self.assertFalse(read("cafe", "café", "Un cafe\u0301 noir.").grounded)

    def test_a_replacement_stands_exactly_in_the_place_of_what_was_found(self):
        for quote, replacement, old, new in (
            ("rose by 40%", "rose by 20%", "40%", "20%"),
            ("visits rose by 40%", "visits fell by 40%", "rose", "fell"),
            ("Northgate's main branch tried it", "Northgate's main branch tested it", "tried", "tested"),
            ("branch tried it", "branch has tried it", "branch\n", "branch has\n"),
            ("Visits rose ... in the the spring", "Visits rose ... in the spring", "the the", "the"),
            ("the spring.", "the autumn.", "spring", "autumn"),
            (" letters", "", " letters", ""),
            ('她说"读书会每周三举行"', '她说"读书会每周四举行"', "三", "四"),
        ):
            with self.subTest(quote):
                item = read(quote, replacement)
                self.assertTrue(item.editable)
                self.assertEqual(PROSE[slice(*item.span)], item.quote)
                edited = PROSE[: item.span[0]] + item.replacement + PROSE[item.span[1] :]
                self.assertEqual(edited, PROSE.replace(old, new))

    def test_however_a_quote_is_typed_only_the_named_word_changes(self):
        dice, edits = random.Random(7), 0
        for _ in range(300):
            words = [f"{dice.choice(['Mill', 'lane', 'shop’s'])}{chr(97 + n)}" for n in range(12)]
            text = "".join(dice.choice(["{} ", "{} ", "{}\n", "**{}** ", "“{}” "]).format(word) for word in words)
            first, last = dice.randrange(5), dice.randrange(7, 13)
            typed = [dice.choice([word, word.replace("’", "'")]) for word in words]
            at = dice.randrange(first, last)
            item = read(" ".join(typed[first:last]), " ".join([*typed[first:at], "new", *typed[at + 1 : last]]), text)
            if item.editable:
                edits += 1
                edited = text[: item.span[0]] + item.replacement + text[item.span[1] :]
                self.assertEqual(edited, text.replace(words[at], "new"))
        self.assertGreater(edits, 250)

    def test_in_a_diff_both_are_the_new_file_s_text(self):
        two, mended = "fee = total * 0.2\n    return total - fee", "fee = total * 0.02\n    return total + fee"
        for quote, replacement, old, new in (
            ("+    fee = total * 0.2", "+    fee = total * 0.02", "fee = total * 0.2", "fee = total * 0.02"),
            ("+    fee = total * 0.2", "    fee = total * 0.02", "fee = total * 0.2", "fee = total * 0.02"),
            (two, mended, two, mended),
            (two.replace("\n", "\n+"), mended.replace("\n", "\n+"), two, mended),
            ("+    " + two.replace("\n", "\n+"), "    " + mended, two, mended),
        ):
            with self.subTest(quote):
                item = read(quote, replacement, DIFF)
                self.assertEqual((item.editable, item.line, item.quote, item.replacement), (True, 2, old, new))

    def test_what_cannot_be_placed_is_a_finding_and_no_edit(self):
        for quote, replacement, text in (
            ("rose by 40%", "rose by 40%", PROSE),
            ("visits rose", "Visits rose", PROSE),
            ("fell by 40%", "fell by 20%", PROSE),
            ("recieve", "receive", PROSE),
            ("", "A new sentence.", PROSE),
            ("Visits rose ... tried it", "Visits fell once they tried it", PROSE),
            ("tried it, in the the spring", "tested ... spring", PROSE),
            ("return total + fee", "return total", DIFF),
            ("# The end\n@@ -9 +9 @@\n+rate = 5", "rate = 6", DIFF),
        ):
            with self.subTest(quote):
                item = read(quote, replacement, text)
                self.assertEqual((item.correction, item.severity), (True, "improvement"))
                self.assertEqual((item.editable, item.replacement, item.quote), (False, None, quote))
        self.assertIn("receive", read("recieve", "receive").fix)
        self.assertTrue(read("recieve", "receive", preceded_by="letters. We").editable)

    def test_a_difference_is_whole_words_with_a_little_context(self):
        item = read(
            "tried it, in the the spring. We recieve letters.", "tried it, in the the spring. We receive letters."
        )
        self.assertEqual(corrections.difference(item), (" spring. We ", "recieve", "receive", " letters."))
        self.assertEqual(corrections.change(item), corrections.change(read("recieve letters", "receive letters")))
