import random
import sys
import unittest

from council.base.errors import CouncilError
from council.plugin import skills
from tests import support
from tests.support import plugin_copy


class SkillsTest(support.CliTest):
    real_processes = True  # It runs a copy of the plugin.

    def setUp(self):
        super().setUp()
        plugin_copy.make(self)
        plugin_copy.copy(["scripts"], self.work)

    def command(self, *args):
        return [sys.executable, "scripts/codex_council.py", "skills", *args]

    def test_whatever_is_listed_can_be_read(self):
        pages = ["sample/SKILL.md", "sample/references/more.md"]
        self.assertEqual(
            self.json("list")["skills"], [{"name": "sample", "description": "Shows the way.", "pages": pages}]
        )
        self.assertIn(pages[1], self.cli("list", "sample").stdout)
        self.assertEqual(self.cli("read", "sample").stdout, plugin_copy.SKILL)
        self.assertEqual(self.json("read", pages[1]), {"page": pages[1], "text": "更多。\n"})

    def test_nothing_outside_the_skills_can_be_read(self):
        self.write("skills/sample/scripts/notes.md", "Not a reference.")
        (self.work / "skills/sample/references/link.md").symlink_to(self.work / "README.md")
        inside = ("sample/../../README.md", "sample/scripts/notes.md", "sample/references/link.md")
        for name in ("../README.md", str(self.work / "README.md"), *inside):
            with self.subTest(name):
                self.assertIn("There is no", self.refused("read", name))

    def test_a_near_miss_gets_a_suggestion(self):
        self.assertIn('Did you mean "sample"?', self.refused("list", "Sampel"))


class FrontMatterTest(unittest.TestCase):
    def test_each_style_of_text_reads_alike(self):
        for written in (
            "It's one",
            '"It\'s one"',
            "'It''s one'",
            ">-\n  It's\n  one",
            "It's\n  one\nmetadata:\n  a: b",
        ):
            with self.subTest(written):
                fields = skills.front_matter(f"---\nname: a\ndescription: {written}\n---\n", "SKILL.md")
                self.assertEqual(fields["description"], "It's one")

    def test_any_header_is_read_or_refused(self):
        chance = random.Random(5)
        for _ in range(1000):
            written = "".join(chance.choices("ab :\n'\"#>|-", k=8))
            try:
                fields = skills.front_matter(f"---\nname: a\ndescription: {written}\n---\n", "SKILL.md")
            except CouncilError as error:
                self.assertIn("SKILL.md", error.cause)
            else:
                self.assertTrue(fields["description"])
