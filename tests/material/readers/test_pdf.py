import shutil
import unittest
from unittest import mock

from council.material import readers
from council.material.decoding import Unusable
from council.material.readers.ink import Ink, Word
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

    def test_a_scan_has_no_struck_words_however_small_its_page(self):
        scan = "q 300 0 0 300 0 0 cm BI /W 150 /H 150 /BPC 8 /CS /G /F /AHx ID " + "ff" * 150**2 + "> EI Q"
        data = pdf([scan, "0.5 w 120 202.5 m 138 202.5 l S", (72, 200, 10, "We will not renew")])
        self.assertIn("We will not renew", text_of("pdf", data.replace(b"612 792", b"300 300")))

    def test_light_letters_on_a_dark_ground_are_not_struck_where_the_line_above_touches_them(self):
        ground, letters = b"\1" * 60, b"\1\1\0" * 20
        pixels = letters + ground * 4 + letters * 5 + ground + letters * 5 + ground * 4
        self.assertEqual(Ink(pixels, 60, 1).marked(Word(0, 0, 60, 20, "SERVICES")), "SERVICES")

    def test_a_word_with_spaced_letters_is_whole_and_words_set_close_stay_apart(self):
        pieces = [(72, "Dete"), (97.2, "ctro"), (122.4, "n2"), (142, "a"), (149.8, "part"), (190, "apart")]
        data = pdf([(x, 700, 10, text) for x, text in pieces])
        self.assertEqual(text_of("pdf", data).split(), ["[page", "1]", "Detectron2", "a", "part", "apart"])

    def test_a_large_figure_does_not_run_into_the_caption_under_it(self):
        heading = (20, 760, 10, "a long line of small type sets the columns")
        data = pdf([heading, (72, 700, 48, "25"), (81, 684, 14, "2024")])
        self.assertEqual(text_of("pdf", data).split()[-2:], ["25", "2024"])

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
