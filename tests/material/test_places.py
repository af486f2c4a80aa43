"""A finding points at the place that its author meant, or says that it is ambiguous."""

import difflib
import random
import unittest

from council.material.quotes import Finder
from council.model.plan import Material, Source
from tests import ROOT
from tests.material.readers.files import paragraph, run
from tests.material.readers.samples.word import document
from tests.support import CliTest, fill
from tests.support.councils import improvement

DIFFS = ROOT / "tests" / "fixtures" / "diffs"
PROSE = "# Costs\nThe fee is due in May.\n\n# Dates\nWe repeat: the fee is\ndue in May.\nPay now. Pay now.\n"


class PlacesTest(CliTest):
    def assert_placed(self, files, cases):
        """Each case is a quote, what the seat says of its place, and the places in the result."""
        raised = [{**improvement(quote, f"Claim {n}."), **said} for n, (quote, said, _) in enumerate(cases)]
        self.session = self.init(*files, "--mode", "fast")
        self.play(self.session, lambda job, schema: fill(schema, findings=raised))
        findings = {one["claim"]: one for one in self.json("finalize", "--session", self.session)["findings"]}
        for number, (quote, said, expected) in enumerate(cases):
            with self.subTest(quote=quote, said=said):
                found = findings[f"Claim {number}."]
                words = [f"{place['path']}:{place['line']}" for place in found["places"]]
                self.assertEqual(" ".join(words + [key for key in ("removed", "ambiguous") if found[key]]), expected)
                self.assertEqual(f"{found['path']}:{found['line']}", words[0])

    def test_the_seat_says_which_file_and_otherwise_every_report_says_that_it_is_ambiguous(self):
        nothing = {"path": None, "line": None, "preceded_by": None}
        cases = [("retry = True", nothing, "a.py:2 b.py:2 ambiguous"), ("retry = True", {"path": "b/b.py"}, "b.py:2")]
        self.assert_placed([DIFFS / "same-line-two-files.diff"], cases)
        for form in ("md", "html", "sarif"):
            report = self.cli("report", "--session", self.session, "--format", form).stdout
            self.assertRegex(report, r"a\.py:2, b\.py:2 \\?\(ambiguous", form)

    def test_a_decisions_finding_need_not_name_an_option(self):
        raised = [improvement("The fee is due in May", "Say which May.")]
        raised.append({**improvement("We repeat", "Once is enough."), "option": None})
        session = self.init(self.write("flats.md", PROSE), "--type", "compare", "--mode", "fast")
        self.play(session, lambda job, schema: fill(schema, findings=raised))
        self.assertEqual(len(self.json("finalize", "--session", session)["findings"]), 2)

    def test_a_header_is_not_under_the_last_heading(self):
        heading = '<w:p><w:pPr><w:outlineLvl w:val="0"/></w:pPr><w:r><w:t>Costs</w:t></w:r></w:p>'
        data = document(heading + paragraph(run("The body")), ("a", "header", "hdr.xml"))
        raised = [improvement("The body", "Say more."), improvement("Draft", "Is it final?")]
        session = self.init(self.write("a.docx", data), "--mode", "fast")
        self.play(session, lambda job, schema: fill(schema, findings=raised))
        places = {one["quote"]: one["place"]["name"] for one in self.json("finalize", "--session", session)["findings"]}
        self.assertEqual(places, {"The body": "Costs", "Draft": ""})

    def test_the_same_line_twice(self):
        cases = [
            ("raise ValueError(", {}, "a.py:5"),
            ("raise ValueError(", {"line": 2}, "a.py:2"),
            ("status = TIMEOUT", {}, "a.py:9 a.py:12 ambiguous"),
            ("status = TIMEOUT", {"line": 12}, "a.py:12"),
            ("status = TIMEOUT", {"line": 11}, "a.py:9 a.py:12 ambiguous"),
            ("status = TIMEOUT", {"line": 400}, "a.py:9 a.py:12 ambiguous"),
            ("status = TIMEOUT", {"preceded_by": "def b():", "line": 9}, "a.py:12"),
            ("def load():", {"path": "other.py", "line": 7}, "a.py:1"),
        ]
        self.assert_placed([DIFFS / "same-line-twice.diff"], cases)

    def test_prose(self):
        cases = [
            ("fee is due in May", {}, "draft.md:2 draft.md:5 ambiguous"),
            ("fee is due in May", {"preceded_by": "We repeat"}, "draft.md:5"),
            ("Pay now", {}, "draft.md:7 ambiguous"),
        ]
        self.assert_placed([self.write("draft.md", PROSE)], cases)

    def test_each_kind_of_diff(self):
        merged = [("limit = 30", {}, "a.txt:5"), ("limit = 10", {}, "a.txt:5 removed"), ("line 7", {}, "a.txt:7")]
        for name, cases in {
            "lone-cr.diff": [("needle = 1", {}, "a.py:3")],
            "series.patch": [("limit = 30", {}, "a.txt:13"), ("top b", {}, "a.txt:2")],
            "no-prefix.diff": [("limit = 30", {}, "a/m.py:2"), ("other = 30", {}, "i/n.py:2")],
            "merge.diff": merged,
        }.items():
            self.assert_placed([DIFFS / name], cases)

    def test_a_changed_line_beats_context_and_a_removed_one_has_its_old_number(self):
        text = "--- a/x.py\n+++ b/x.py\n@@ -10,4 +20,3 @@\n check()\n close()\n-close()\n-drop()\n+check()\n"
        cases = [("check()", {}, "x.py:22"), ("close()", {}, "x.py:12 removed"), ("drop()", {}, "x.py:13 removed")]
        self.assert_placed([self.write("x.diff", text)], cases)
        self.assertRegex(self.cli("report", "--session", self.session).stdout, r"x\.py:13 \\?\(removed")


class DocumentTest(unittest.TestCase):
    def test_the_note_of_a_link_or_a_comment_does_not_make_its_words_ambiguous(self):
        text = (
            'See the reprot. [link "the reprot": https://example.com]\n'
            'We recieved it. [comment by Ed on "We recieved it.": recieved? Check the date]\n'
        )
        finder = Finder(Material((Source("a.docx", text),)), ())
        for quote in ("the reprot", "recieved", "We recieved it.", "Check the date"):
            with self.subTest(quote):
                place = finder.find(quote)
                self.assertEqual((place.span[0], place.ambiguous), (text.index(quote), False))


class SeriesTest(unittest.TestCase):
    def test_a_line_that_a_series_adds_has_its_number_in_the_last_version(self):
        chance = random.Random(3)
        for _ in range(200):
            lines, added, text = [f"old {n};" for n in range(12)], [], ""
            for commit in range(3):
                new = [line for line in lines if chance.random() > 0.15]
                for number in range(chance.randint(1, 3)):
                    added.append(f"new {commit} {number};")
                    new.insert(chance.randint(0, len(new)), added[-1])
                diff = difflib.unified_diff(lines, new, "a/x", "b/x", n=chance.randint(0, 2), lineterm="")
                text, lines = text + "diff --git a/x b/x\n" + "".join(f"{line}\n" for line in diff), new
            finder = Finder(Material((Source("x", text, "diff"),)), ())
            for line in added:
                place = finder.find(line)
                self.assertEqual(place.removed, line not in lines, text)
                if line in lines:
                    self.assertEqual(place.line, lines.index(line) + 1, text)
