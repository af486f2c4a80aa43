"""Errors, help and checks in Chinese."""

import json
import os
import re
import subprocess
import sys
import unittest
from string import Formatter
from unittest import mock

from council.backends.codex import outcome
from council.base import language, resources
from council.base.errors import CouncilError
from council.base.messages import Message
from tests.support import SCRIPT, CliTest, templates

HAN = "[\u4e00-\u9fff]"


def placeholders(template):
    return {tuple(field) for _, *field in Formatter().parse(template) if field[0] is not None}


class CatalogueTest(unittest.TestCase):
    def test_every_error_and_help_text_has_its_chinese(self):
        self.assertEqual([text for text in templates.every() if text not in language.catalogue()], [])

    def test_no_error_is_built_in_a_way_that_cannot_be_translated(self):
        self.assertEqual({name: lines for name, (_, lines) in templates.scanned().items() if lines}, {})

    def test_the_scan_finds_a_template_and_an_f_string(self):
        source = 'def f(x):\n    hint = "Do {so}." if x else Message("Use {x}.", x=x)\n    CouncilError(f"{x}!", hint)'
        self.assertEqual(templates.scan(source), ({"Do {{so}}.", "Use {x}."}, {3}))

    def test_both_languages_have_the_same_placeholders(self):
        for english, chinese in language.catalogue().items():
            self.assertEqual(placeholders(english), placeholders(chinese), english)

    def test_no_entry_is_left_over_or_given_twice(self):
        self.assertEqual({*resources.table("zh/errors"), *resources.table("zh/help")} - {*templates.every()}, set())
        sizes = [len(resources.table(f"zh/{name}")) for name in resources.tables("zh")]
        self.assertEqual(sum(sizes), len(language.catalogue()))

    def test_an_error_within_another_is_translated_and_a_users_words_are_not(self):
        inner = CouncilError(Message("{name} is a PDF.", name="Check the path."), "Check the path.")
        text = language.translated("zh", Message("{path}: {cause}", path="{x}", cause=inner))
        self.assertEqual(text, "{x}：Check the path. 是 PDF。请检查路径。")

    def test_a_seats_failure_has_a_chinese_remedy_after_codexs_own_words(self):
        _, message = outcome.diagnose("You've hit your usage limit {x}.")
        self.assertEqual(
            language.translated("zh", message), "Codex 的原话：You've hit your usage limit {x}.额度恢复后即可继续。"
        )


class SystemTest(unittest.TestCase):
    def test_the_first_variable_that_is_set_decides(self):
        for env, expected in (
            ({"LANG": "zh_CN.UTF-8"}, "zh"),
            ({"LANG": "zh_TW.Big5", "LC_ALL": ""}, "zh"),
            ({"LANG": "zh_CN.UTF-8", "LC_MESSAGES": "en_GB"}, "en"),
            ({"LC_MESSAGES": "zh_CN", "LC_ALL": "C"}, "en"),
            ({"LANG": "de_DE", "LC_ALL": "zh_SG"}, "zh"),
        ):
            with self.subTest(env), mock.patch.dict(os.environ, env, clear=True):
                self.assertEqual(language.of_system(), expected)

    def test_windows_is_asked_for_its_display_language(self):
        for number, expected in ((0x0804, "zh"), (0x0C04, "zh"), (0x0409, "en")):
            ctypes = mock.Mock(**{"windll.kernel32.GetUserDefaultUILanguage.return_value": number})
            windows = mock.patch.object(sys, "platform", "win32")
            with mock.patch.dict(os.environ, clear=True), mock.patch.dict(sys.modules, ctypes=ctypes), windows:
                self.assertEqual(language.of_system(), expected)


class DoorsTest(CliTest):
    def use_chinese_locale(self):
        self.env["LC_MESSAGES"] = "zh_CN.UTF-8"

    def test_errors_follow_the_locale(self):
        self.use_chinese_locale()
        self.write("bad.json", "[]")
        for args, expected in (
            (["estimate", "{role} %s.md"], "找不到文件 {role} %s.md。请检查路径。如果是想提问，请使用 --topic。"),
            (["statu"], "找不到命令“statu”。你是指“status”吗？"),
            (["status", "--wait"], "参数 --wait：需要一个值。详见 `codex_council.py status --help`。"),
            (["status", "--wait", "{0}"], "参数 --wait：“{0}”不是正整数。"),
            (["status", "%s{x}"], "无法识别的参数：%s{x}。"),
            (["report"], "缺少必需的参数：--session。"),
            (["status", "--language", "fr"], "参数 --language：不能是 'fr'（可选："),
            (["score", "--input", "bad.json"], "bad.json：顶层 的类型应为 object，实际却是 []。请改正后重试。"),
            (["score", "--input", "gone.json"], "无法读取 gone.json：没有该文件或文件夹。"),
        ):
            with self.subTest(args):
                self.assertIn(f"错误：{expected}", self.cli(*args, code=2).stderr)

    def test_the_refusal_of_material_that_no_model_can_hold_is_all_chinese(self):
        for text in ("字" * 800_000, "word " * 220_000):
            self.write("long.md", text)
            error = self.refused("estimate", "long.md", "--type", "forge", "--language", "zh")
            self.assertIn("材料太大", error)
            self.assertNotRegex(error, r"[a-z]+ [a-z]+")

    def test_the_flag_works_anywhere_and_beats_the_locale(self):
        for args in (
            ["--language", "zh", "status"],
            ["status", "--language=ZH"],
            ["models", "get", "--language", "zh"],
        ):
            self.assertTrue(self.cli(*args, code=2).stderr.startswith("错误："), args)
        self.use_chinese_locale()
        self.assertNotRegex(self.cli("status", "--language", "en", code=2).stderr, HAN)

    def test_models_usage_and_the_dashboard_are_in_chinese_and_their_json_is_not(self):
        self.use_chinese_locale()
        self.init("--topic", "Tea?")
        change = ["models", "set", "--role", "sam", "--reasoning", "low"]
        for args in (["models", "list"], change, ["usage"], ["dashboard"]):
            with self.subTest(args):
                printed = self.cli(*args).stdout
                self.assertRegex(printed.splitlines()[0], HAN)
                self.assertNotRegex(printed, r"\b(the|is|your|default|override|unknown|incomplete|Chairman|tokens)\b")
                self.assertNotRegex(json.dumps(self.json(*args), ensure_ascii=False), HAN)

    def test_stats_and_alters_are_in_chinese_and_their_json_is_not(self):
        self.use_chinese_locale()
        self.init("--topic", "Tea?")
        tone = ["--role", "ada", "--tone", "terse"]
        for args in (
            ["stats", "--session", "last", "--write", "--record-history"],
            ["alters", "list"],
            ["alters", "preview", *tone],
            ["alters", "configure", *tone],
            ["alters", "show", "--role", "grace"],
            ["alters", "reset", "--all"],
        ):
            with self.subTest(args):
                lines = [line for line in self.cli(*args).stdout.splitlines() if line and "terse" not in line]
                self.assertEqual([line for line in lines if not re.search(HAN, line)], [])
                self.assertNotRegex("\n".join(lines), r"\b(is|has|waiting|partial|none)\b")
                self.assertNotRegex(json.dumps(self.json(*args), ensure_ascii=False), HAN)

    def test_json_keeps_its_keys_and_its_exit_code(self):
        self.write("a.md", "A short draft.")
        english, chinese = (self.json("init", "a.md", "--language", name, code=1) for name in ("en", "zh"))
        self.assertRegex(chinese["error"], HAN)
        self.assertEqual(list(chinese), list(english))

    def test_a_chinese_session_has_chinese_errors_status_and_checks(self):
        self.cli("demo", "--language", "zh")
        self.assertIn("找不到意见“Z9”", self.cli("apply", "--session", "last", "--only", "Z9", code=2).stderr)
        status = self.cli("status").stdout
        self.assertIn("最终状态：需要修订，置信度：受阻", status)
        self.assertIn("主席（chairman）", status)
        self.assertRegex(self.cli("doctor", "--session", "last").stdout, r"正常 +状态 +\S+ 已完成。")

    def test_no_help_page_keeps_a_line_of_english(self):
        for command in ("--help", *resources.table("commands")):
            with self.subTest(command), mock.patch("tests.support.COMMANDS_WITH_A_PROCESS", ()):
                usage, _, rest = self.cli(command, "--help", "--language", "zh").stdout.partition("\n\n")
                self.assertTrue(usage.startswith("用法："))
                prose = [line for line in rest.splitlines() if re.search(r"[a-z]+ [a-z]+ [a-z]+|^\w+:", line)]
                self.assertEqual([line for line in prose if not re.search(HAN, line)], [])

    def test_a_tool_answers_in_the_language_of_its_call(self):
        params = {"name": "estimate", "arguments": {"topic": "x", "language": "zh", "mdoe": "fast"}}
        line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        server = subprocess.Popen(
            [sys.executable, str(SCRIPT), "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=self.env
        )
        with server:
            server.stdin.write(f"{line}\n".encode())
            server.stdin.flush()
            result = json.loads(json.loads(server.stdout.readline())["result"]["content"][0]["text"])
        self.assertIn('含有未知的键 "mdoe"', result["error"])
        self.assertEqual(result["hint"], "你是指“mode”吗？")

    def test_english_never_reads_the_catalogue(self):
        with mock.patch.object(language, "catalogue", side_effect=AssertionError):
            self.assertIn("error: No session", self.cli("status", code=2).stderr)
            self.assertIn("usage:", self.cli("status", "--help").stdout)
