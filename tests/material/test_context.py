import random
import unittest

from council.material.context import compile_context, unique
from tests import support

CODE = (
    "def f():\n    x += 1\n    x += 1\n\n\n    return X\n    return x",
    "    indented()\n    indented()",
    "make clean\nmake clean\necho Done now.\necho Done now.",
    "```\nSay it again.\nSay it again.\n```",
    "````md\n```\nSay it again.\nSay it again.\n```\n````",
    "~~~\n再说一遍这句话。\n再说一遍这句话。",
    'TEXT = """\nSay it again.\nSay it again.\n"""',
    "cat <<END\nSay it again.\nSay it again.\nEND",
    "const a = `\nSay it again.\nSay it again.\n`",
    "@@ -1,2 +1 @@\n- Say it again.\n- Say it again.\n+ Once.",
    "打印结果(甲)\n打印结果(甲)",
    "}\n}\n\tend\n\tend  ",
)


def context(*texts):
    return compile_context("Topic", (), texts)["context"]


class UniqueTest(unittest.TestCase):
    def test_the_first_wording_of_a_repeat_stays(self):
        given = ["No public links", " no  public links. ", "", "不得使用 API，除非必要", "不得使用API,除非必要。"]
        self.assertEqual(unique(given), (given[0], given[3]))

    def test_different_constraints_all_stay(self):
        given = (
            "不得使用公开链接",
            "不得使用内部链接",
            "x > 1",
            "x < 1",
            "Keep userId",
            "Keep userid",
            "1.5",
            "15",
            "😀",
            "😢",
        )
        self.assertEqual(unique(given), given)


class CompileTest(unittest.TestCase):
    def test_repeats_go_and_are_counted(self):
        texts = [
            "预算不能增加。\n周五之前完成。\n预算不能增加。",
            "周五之前完成",
            "Keep it short.\nReaders are new here.",
        ]
        result = compile_context("审查", ["Keep it short", "keep it short"], texts)
        self.assertEqual(result["context"], ["预算不能增加。\n周五之前完成。", "Readers are new here."])
        self.assertEqual(result["duplicates_removed"], 4)
        self.assertLess(result["estimated_tokens"]["after"], result["estimated_tokens"]["before"])

    def test_code_is_never_changed(self):
        for code in CODE:
            with self.subTest(code):
                self.assertEqual(context("Say it again.", code), ["Say it again.", code])

    def test_code_given_twice_is_kept_once_unless_it_differs(self):
        self.assertEqual(context(CODE[0], CODE[0].replace("\n", "\r\n")), [CODE[0]])
        self.assertEqual(context("x = 1", "X = 1", "  x = 1"), ["x = 1", "X = 1", "  x = 1"])

    def test_a_sentence_about_something_else_is_no_repeat(self):
        for text in (
            "## Flat A\n\nThere is no lift.\n\n## Flat B\n\nThere is no lift.",
            "Flat A is near.\nIt has no lift.\nFlat B is far.\nIt has no lift.",
            "方案一：\n房间没有电梯。\n方案二：\n房间没有电梯。",
        ):
            self.assertEqual(context(text), [text])

    def test_secrets_are_masked_everywhere(self):
        token = "ghp_" + "a1B2c3" * 6
        result = compile_context(f"Use {token}", [f"Hide {token}"], [f"token: {token}"])
        self.assertNotIn(token, str(result))
        self.assertEqual(result["secrets_masked"], 3)

    def test_no_distinct_line_is_lost_and_fences_stay_whole(self):
        chance = random.Random(3)
        pool = [
            "Say it again.",
            "第一句话在这里。",
            "第二句话在这里。",
            "  x = 1",
            "",
            "# Title",
            "- One more item",
            "}",
        ]
        for _ in range(300):
            block = "\n".join(["```", *chance.choices(pool, k=6), "```"])
            text = "\n".join([*chance.choices(pool, k=5), block, *chance.choices(pool, k=5)])
            (kept,) = context(text)
            self.assertIn(block, kept)
            self.assertEqual(set(kept.split("\n")) - {""}, set(text.split("\n")) - {""})


class CommandTest(support.CliTest):
    def test_it_compiles_a_topic_and_a_constraint(self):
        result = self.json("compile-context", "--topic", "审查交接报告", "--constraint", "不得使用公开链接")
        self.assertEqual((result["topic"], result["constraints"]), ("审查交接报告", ["不得使用公开链接"]))

    def test_the_text_form_keeps_code(self):
        self.assertIn(CODE[0], self.cli("compile-context", "--topic", "Review", "--context", CODE[0]).stdout)

    def test_a_blank_topic_is_refused(self):
        self.assertIn("--topic", self.refused("compile-context", "--topic", " "))
