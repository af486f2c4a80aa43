import unittest

from council.material import readers
from council.material.decoding import Unusable
from council.material.readers.number_formats import displayed
from tests.material.readers.files import text_of, xlsx
from tests.material.readers.samples.workbook import FORMATS, SAMPLE


class WorkbookTest(unittest.TestCase):
    def test_a_number_is_shown_as_its_format_shows_it(self):
        for stored, code, expected in FORMATS:
            with self.subTest(code):
                self.assertEqual(displayed(stored, code), expected)

    def test_a_sheet_with_too_many_numbers_is_refused_unparsed_unless_they_are_hidden(self):
        numbers, damage = "<c><v>1</v></c>" * 300, '<c t="s"><v>9</v></c>'
        shown = xlsx({"S": f'<sheetData><row hidden="false">{damage}{numbers}</row></sheetData>'})
        with self.assertRaisesRegex(Unusable, "more than 2,000 characters"):
            readers.read("a.xlsx", shown, 2000)
        hidden = xlsx({"S": f'<sheetData><row hidden="1">{numbers}</row></sheetData>'})
        self.assertEqual(readers.read("a.xlsx", hidden, 2000).text, "[sheet S]\n[hidden text left out: in row 1]\n")

    def test_every_sheet_has_its_values_and_formulas_and_nothing_hidden(self):
        expected = [
            "[sheet Flats]",
            "A1: Rent due | B1: m^2 | D1: TRUE",
            "B2: £900.00 [hidden text left out: in row 2]",
            "B3: 1 (=B2*$A$1+LOG10(A$1)&\"B2\"+'Q1 x'!B:B)",
            "C4: 2 (=C3*$A$1+LOG10(B$1)&\"B2\"+'Q1 x'!C:C) | D4: [not calculated] (=1+1)",
            "[hidden text left out: in row 5]",
            "[merged cells: B1:C1]",
            "B2: [comment: Ask]",
            "[sheet .Private]",
            "[hidden text left out: the whole sheet]",
            "[sheet Dates]",
            "A1: 1904-01-01 | B1: #N/A",
        ]
        self.assertEqual(text_of("xlsx", SAMPLE).splitlines(), expected)

    def test_what_is_not_shown_is_counted(self):
        self.assertEqual(readers.read("a.xlsx", SAMPLE).losses, {"hidden": 3, "uncalculated": 1})

    def test_a_formula_with_no_stored_text_is_not_taken_for_one_whose_text_is_empty(self):
        cells = '<c r="A1" t="str"><f>B2</f></c><c r="B1" t="str"><f>""</f><v/></c>'
        text = text_of("xlsx", xlsx({"S": f'<sheetData><row r="1">{cells}</row></sheetData>'}))
        self.assertEqual(text, '[sheet S]\nA1: [not calculated] (=B2) | B1:  (="")\n')

    def test_a_printed_header_and_footer_are_read_without_their_codes(self):
        margins = '<oddHeader>&amp;L&amp;"Arial,Bold"&amp;14R&amp;&amp;D&amp;RDraft</oddHeader>'
        margins += "<oddFooter>&amp;KFF0000Page &amp;P</oddFooter>"
        text = text_of("xlsx", xlsx({"S": f"<sheetData/><headerFooter>{margins}</headerFooter>"}))
        self.assertEqual(text, "[sheet S]\n[header] R&D Draft\n[footer] Page [page]\n")

    def test_a_sheet_longer_than_one_chunk_keeps_every_row_in_order(self):
        rows = "".join(f'<row padding="{"x" * 900}"><c><v>{n}</v></c></row>' for n in range(1, 3001))
        lines = text_of("xlsx", xlsx({"S": f"<sheetData>{rows}</sheetData>"})).splitlines()
        self.assertEqual(lines[1:], [f"A{n}: {n}" for n in range(1, 3001)])
