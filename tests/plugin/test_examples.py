import random
import shlex
import unittest

import codex_council
from council.plugin import examples, pages

CLI = "python3 scripts/codex_council.py"


def found(markdown):
    return [example for code in pages.parse(markdown).code for example in examples.find(code)]


def fenced(text, language="sh"):
    return f"```{language}\n{text}\n```\n"


class FindingTest(unittest.TestCase):
    def test_every_way_to_show_a_command_gives_its_arguments(self):
        for markdown in (
            fenced(f"{CLI} run a.md"),
            fenced(f"{CLI} \\\n  run \\\n  a.md  # it's a comment"),
            fenced(f"cat b | {CLI} run a.md 2>&1 | head"),
            fenced(f"{CLI} run < in.md a.md > out.md && echo done"),
            fenced(f"{CLI} run a.md <<'END'\nIt's text.\nEND"),
            fenced(f'S="$({CLI} run a.md)"'),
            fenced("A=1 codex-council run 'a.md'; ls"),
            fenced("$ codex-council run a.md\ncodex-council 0.1.0", "console"),
            fenced('python3 "$MY ROOT/scripts/codex_council.py" run a.md'),
            fenced("python3 <plugin root>/scripts/codex_council.py run a.md", "text"),
            fenced("py -3 scripts\\codex_council.py run `\n  a.md", "powershell"),
            fenced("- run: codex-council run a.md\n- name: next", "yaml"),
            fenced('- run: "codex-council run a.md"', "yaml"),
            fenced("- run: |\n    codex-council run a.md\n    ls", "yaml"),
            fenced("- run: >-\n    codex-council run\n    a.md\n  shell: bash", "yaml"),
            fenced(f'await tools.exec_command({{"cmd": "{CLI} run \\"a.md\\"", "x": 1}})', "js"),
            f"Type `{CLI} run\na.md`, then `codex-council`.",
            "1. First:\n\n   ~~~\n   codex-council run a.md\n   ~~~\n",
        ):
            with self.subTest(markdown):
                self.assertEqual([example.argv for example in found(markdown)], [["run", "a.md"]])

    def test_a_mention_is_not_a_command(self):
        for markdown in (
            fenced("codex plugin marketplace remove codex-council --json"),
            fenced(f"# {CLI} old"),
            fenced("scripts/codex_council.py   the CLI\ncodex-council  the main skill", "text"),
            f"Use `$codex-council now` or `{CLI}`.",
        ):
            with self.subTest(markdown):
                self.assertEqual(found(markdown), [])

    def test_quoted_arguments_come_back_whole(self):
        chance = random.Random(3)
        for _ in range(300):
            argv = ["".join(chance.choices("ab 议'\"|&;#\\-", k=chance.randint(1, 8))) for _ in range(3)]
            self.assertEqual(found(fenced(f"{CLI} {shlex.join(argv)}"))[0].argv, argv)

    def test_no_page_breaks_the_reader(self):
        chance = random.Random(4)
        pieces = [f"{CLI} ", "codex-council ", "```", "```yaml\n", "run: >\n", "$(", "](", *"\n\n `'\"\\<>[]()#|a"]
        for _ in range(2000):
            markdown = "".join(chance.choices(pieces, k=20))
            found(markdown)
            pages.links(pages.parse(markdown))


class ParsingTest(unittest.TestCase):
    def objection(self, markdown):
        (example,) = found(markdown)
        return examples.objection(example, codex_council.parse)

    def test_a_placeholder_stands_for_any_value(self):
        for line in (
            "check-update --timeout <a few seconds> --repository OWNER/NAME",
            "check-update --timeout SECONDS --repository ${{ github.repository }}",
            'check-update [--timeout "$WAIT"] [--json]',
            "skills <action>",
            "skills read …",
            "COMMAND --help",
            "validate --help",
            "--version",
        ):
            with self.subTest(line):
                self.assertEqual(self.objection(fenced(f"{CLI} {line}")), "")

    def test_a_wrong_line_gets_the_reason(self):
        for line, reason in (
            ("valdiate", "no command"),
            ("skills read", "required"),
            ("skills show <name>", "invalid choice"),
            ("check-update --timeout soon", "soon"),
            ("check-update --timeout <n> --force", "--force"),
            ("validate <folder>", "Unrecognized"),
            ('validate --plugin-root "here', "never closed"),
        ):
            with self.subTest(line):
                self.assertIn(reason, self.objection(fenced(f"{CLI} {line}")))

    def test_flags_that_prose_gives_a_command_must_exist(self):
        self.assertIn("--pedantic", self.objection("Use `validate --pedantic`."))
        self.assertEqual(self.objection("Use `validate --plugin-root`."), "")
        self.assertEqual(self.objection("Use `git apply --check`."), "")
