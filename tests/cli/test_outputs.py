"""--output and standard output."""

import os
import stat
import subprocess
import unittest

from tests.support.councils import ARTICLE, CouncilTest

REPORT = ("report", "--session", "last")


class Outputs(CouncilTest):
    def setUp(self):
        super().setUp()
        self.judge(mode="fast")
        self.draft = self.work / "draft.md"

    def test_no_command_replaces_reviewed_material(self):
        self.judge(name="later.md", mode="fast")
        for command in (REPORT, ("dashboard",), ("cells", "export", "--session", "last")):
            for name in ("draft.md", "later.md"):
                self.assertIn("would overwrite", self.refused(*command, "--output", name))
                self.assertEqual((self.work / name).read_text(), ARTICLE)

    @unittest.skipIf(os.name == "nt", "needs links")
    def test_nor_under_another_name(self):
        (self.work / "soft.md").symlink_to("draft.md")
        (self.tmp / "door").symlink_to(self.work)
        os.link(self.draft, self.tmp / "hard.md")
        for name in ("soft.md", "../hard.md", "../door/draft.md", "absent/../draft.md", self.draft, "~/draft.md"):
            error = self.refused(*REPORT, "--output", name, env={"HOME": str(self.work)})
            self.assertIn("would overwrite", error, name)
        self.assertEqual(self.draft.read_text(), ARTICLE)

    def test_nor_a_file_of_a_folder_a_diff_or_a_pipe_nor_the_sessions_records(self):
        self.git("init")
        self.git("add", ".")
        self.git("commit", "-m", "Start")
        self.write("code.py", "x = 1\n")
        self.git("add", ".")
        self.init("--diff")
        self.write("notes/a.md", "A note.\n")
        self.init("notes")
        self.write("piped.md", "A piped text.\r\n")
        self.cli("init", "-", "--confirm-estimate", stdin="A piped text.\n")
        records = (self.session.path / "plan.json", self.session.path / "events" / "00001.json")
        for name in ("code.py", "notes/a.md", "piped.md", *records):
            self.assertIn("would overwrite", self.refused("report", "--session", self.session.id, "--output", name))

    def test_only_an_empty_file_or_our_unedited_output_is_replaced(self):
        for command in (REPORT, ("dashboard",), ("cells", "export", "--session", "last")):
            other = self.write("other.md", "Another draft.\n")
            self.assertIn("delete that file", self.refused(*command, "--output", "other.md"))
            self.assertEqual(other.read_text(), "Another draft.\n")
            self.write("other.md", "\ufeff\r\n")
            self.cli(*command, "--output", "other.md")
        self.cli(*REPORT, "--output", "other.md")
        annotated = other.read_bytes() + b"My notes.\n"
        other.write_bytes(annotated)
        self.assertIn("edited since", self.refused(*REPORT, "--output", "other.md"))
        self.assertEqual(other.read_bytes(), annotated)

    def test_the_name_implies_the_format_and_the_flag_overrules_it(self):
        for command, name, start in (
            (REPORT, "v.HTML", "<!doctype"),
            (REPORT, "v.sarif.json", "$schema"),
            (REPORT, "v.json", '"final_state"'),
            (REPORT, "v.txt", "# "),
            ((*REPORT, "--format", "md"), "v.HTML", "# "),
            (("dashboard",), "d.html", "<!doctype"),
            (("dashboard",), "d.json", '"session_count"'),
            (("cells", "export", "--session", "last"), "g.mmd", "flowchart"),
        ):
            self.cli(*command, "--output", name)
            self.assertIn(start, (self.work / name).read_text(encoding="utf-8").lower(), name)
        self.assertTrue((self.work / "v.HTML").read_text(encoding="utf-8").startswith("# "))

    @unittest.skipIf(os.name == "nt", "needs modes")
    def test_an_earlier_report_is_replaced_and_stays_private(self):
        self.cli(*REPORT, "--output", "v.md", "--format", "json")
        path = self.work / "v.md"
        path.chmod(0o600)
        self.cli(*REPORT, "--output", "v.md")
        self.assertEqual((path.read_text(), stat.S_IMODE(path.stat().st_mode)), (self.cli(*REPORT).stdout, 0o600))

    @unittest.skipUnless(os.path.exists("/dev/full"), "needs /dev/full")
    def test_a_full_standard_output_gives_one_message(self):
        for args in (REPORT, (*REPORT, "--format", "html"), (*REPORT, "--output", "/dev/full", "--json"), ("--help",)):
            with open("/dev/full", "w") as full:
                options = {"cwd": self.work, "env": self.env, "stdout": full, "stderr": subprocess.PIPE, "text": True}
                options["env"].pop("PYTHONUNBUFFERED", None)
                done = subprocess.run(self.command(*args), **options)
            self.assertRegex(done.stderr, r"\Aerror: [^\n]*No space left[^\n]*\n\Z")
            self.assertEqual(done.returncode, 2)
