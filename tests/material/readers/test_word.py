import re
import unittest

from council.material import readers
from council.material.readers.symbols import numeral
from tests.material.readers.files import paragraph, run, text_of, unpacked
from tests.material.readers.samples.word import (
    LINES,
    SAMPLE,
    TABLE,
    document,
    item,
)


class WordTest(unittest.TestCase):
    def test_a_paragraph_reads_as_it_looks(self):
        for content, expected in LINES:
            with self.subTest(expected):
                self.assertEqual(text_of("DOCX", document(paragraph(content))), expected + "\n")

    def test_what_is_lost_is_counted(self):
        losses = readers.read("a.docx", SAMPLE).losses
        self.assertEqual(losses, {"hidden": 1, "symbol": 1, "object": 1, "picture": 1, "chart": 1})

    def test_a_drop_cap_or_a_deleted_mark_joins_two_paragraphs(self):
        for properties in ('<w:framePr w:dropCap="drop"/>', "<w:rPr><w:del/></w:rPr>"):
            body = paragraph(run("W"), properties=properties) + paragraph(run("hen"))
            self.assertEqual(text_of("docx", document(body)), "When\n")

    def test_lists_are_numbered_as_word_numbers_them(self):
        deleted = item(f"<w:del>{run('Gone')}</w:del>", more="<w:rPr><w:del/></w:rPr>")
        styled = paragraph(run("E"), properties='<w:pStyle w:val="Clause"/>')
        body = item("A") + item("B", 1) + item("C", 1) + item("D", 2) + deleted + styled + item("F", 1)
        body += item("G", key=2) + item("H", key=2) + item("I", key=0)
        expected = "1. A\n  1(a) B\n  1(b) C\n    - D\n2. E\n  2(a) F\n7. G\n8. H\nI\n"
        self.assertEqual(text_of("docx", document(body)), expected)

    def test_each_series_of_numerals(self):
        shown = [numeral(14, first) for first in ("I", "a", "一", "①", "1st", "甲")]
        self.assertEqual(shown, ["XIV", "n", "十四", "⑭", "14th", "14"])

    def test_merged_cells_keep_each_figure_in_its_column(self):
        expected = "Item | Q1 | Total\nSum | [merged left] | 30\n | 7 | [merged up]\n"
        self.assertEqual(text_of("docx", document(TABLE)), expected)

    def test_a_header_is_given_once(self):
        data = document(paragraph(run("Body")), ("a", "header", "hdr.xml"), ("b", "header", "hdr.xml"))
        self.assertEqual(text_of("docx", data), "Body\n[header] Draft\n")

    def test_each_copied_character_leads_back_to_its_run(self):
        reading, parts = readers.read("a.docx", SAMPLE), unpacked(SAMPLE)
        found = ""
        for start, end, origin in reading.spans:
            markup = re.match(r"<w:r>.*?</w:r>", parts[origin.part][origin.run :].decode())[0]
            for offset, character in enumerate(reading.text[start:end], origin.offset):
                self.assertEqual("".join(re.findall("<w:t>(.*?)</w:t>", markup))[offset], character)
                found += character
        self.assertTrue(found.startswith("106 litresxn+1 and H2O1stwill not renewYes.Round"), found)
        self.assertTrue(found.endswith("OneTwoCensus"), found)
