import shutil
import unittest
from unittest import mock

from council.material import readers
from council.material.decoding import Unusable
from tests.material.readers.files import pdf, text_of
from tests.material.readers.samples.pdf import POWER
from tests.support import require


class PdfTest(unittest.TestCase):
    def setUp(self):
        require(shutil.which("pdftotext"), "pdftotext")

    def test_pages_are_numbered_and_one_without_text_is_marked(self):
        reading = readers.read("a.pdf", pdf([(72, 700, 10, "First")], ["72 72 200 200 re f"], [(72, 700, 10, "Third")]))
        self.assertRegex(reading.text, r"\A\[page 1]\nFirst\n\[page 2]\n\[unreadable: .*]\n\[page 3]\nThird\n\Z")
        self.assertEqual(reading.landmarks[2], (reading.text.split("\n").index("[page 3]") + 1, "page", "3"))

    def test_a_blank_page_loses_nothing(self):
        self.assertEqual(readers.read("a.pdf", pdf([(72, 700, 10, "First")], [])).losses, {})

    def test_a_struck_word_is_marked_and_an_underlined_one_is_not(self):
        words = (72, 700, 10, "We will not renew, not ever")
        for line, expected in [
            ("120 702.5 m 138 702.5 l S", "We will ~~not~~ renew, not ever"),
            ("90 702.5 m 138 702.5 l S", "We ~~will not~~ renew, not ever"),
            ("72 698 m 234 698 l S", "We will not renew, not ever"),
            ("70 695 170 16 re f 1 g", "We will not renew, not ever"),
        ]:
            self.assertEqual(text_of("pdf", pdf([f"0.5 w {line}", words])), f"[page 1]\n{expected}\n")

    def test_the_bullets_of_a_list_from_word_are_not_lost_symbols(self):
        data = pdf([(72, 700, 10, "* First"), (72, 680, 10, "* Second")])
        reading = readers.read("a.pdf", data.replace(b"/Courier>>", b"/Courier/Encoding<</Differences[42/uniF0B7]>>>>"))
        self.assertEqual((reading.text.count("•"), reading.losses), (2, {}))

    def test_a_drawn_figure_is_marked(self):
        self.assertEqual(
            readers.read("a.pdf", pdf([(72, 700, 10, "Rents"), "72 500 30 120 re f"])).losses, {"drawing": 1}
        )

    def test_scripts_are_kept(self):
        self.assertIn("Holds 10^6 litres of CO_2", text_of("pdf", pdf(POWER)))
        self.assertIn("106 on this page may be 10^6", text_of("pdf", pdf([*POWER, (72, 600, 10, "Room 106")])))

    def test_a_table_is_read_by_rows_and_prose_by_columns(self):
        table = [(x, 700 - 14 * n, 10, f"{word}{n}") for n in range(6) for x, word in ((72, "Flat"), (320, "Rent"))]
        self.assertRegex(text_of("pdf", pdf(table)), "Flat3 +Rent3")
        prose = [(x, y, size, f"a long line of prose about {word}") for x, y, size, word in table]
        self.assertIn("Flat3\na long line of prose about Flat4", text_of("pdf", pdf(prose)))

    def test_a_refusal_names_its_cause_and_a_remedy(self):
        locked = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"
        for data, words in [
            (pdf([]), "scan.*pages as images"),
            (b"plain text", "damaged"),
            (pdf(POWER, trailer=locked), "encrypted.*without a password"),
        ]:
            with self.assertRaisesRegex(Unusable, words):
                text_of("pdf", data)
        with mock.patch.dict("os.environ", PATH=""), self.assertRaisesRegex(Unusable, "install poppler-utils"):
            text_of("pdf", pdf(POWER))
