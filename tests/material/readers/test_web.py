import codecs
import unittest

from council.material.decoding import Unusable
from tests.material.readers.files import text_of
from tests.material.readers.samples.web import PAGES


class WebTest(unittest.TestCase):
    def test_a_page_reads_as_it_looks(self):
        for page, expected in PAGES:
            with self.subTest(expected):
                self.assertEqual(text_of("html", page.encode()), expected + "\n")

    def test_a_style_sheet_hides_text_unless_something_may_show_it(self):
        def read(sheet, attributes=""):
            return text_of("html", f'{sheet}<p id=note class="a old" {attributes}>Old price</p>'.encode()).strip()

        for rules in (
            ".old{display:none}",
            "/* {x} */ h1, p.old { color: red; VISIBILITY: hidden }",
            "@import 'a.css'; p{display:block} @media print{a{b:c}} #note{display:none}",
        ):
            self.assertEqual(read(f"<style>{rules}</style>"), "[hidden text left out]", rules)
        for rules in (
            "div.old{display:none}",
            ".menu .old{display:none}",
            ".old{backface-visibility:hidden}",
            "@media print{a{color:red} .old{display:none}}",
            ".old{display:none} @media (min-width:40em){.old{display:block}}",
            ".old{display:none} #main > p{display:block}",
        ):
            self.assertEqual(read(f"<style>{rules}</style>"), "Old price", rules)
        for sheet in ("<style media=print>%s</style>", "<noscript><style>%s</style></noscript>"):
            self.assertEqual(read(sheet % ".old{display:none}"), "Old price", sheet)
        self.assertEqual(read("<style>.old{display:none}</style>", 'style="display: block"'), "Old price")

    def test_a_longer_selector_follows_the_page_and_the_stronger_rule_wins(self):
        page = '<div id=flat class="card sold"><p class=price>Rent <b class=was>900</b> <b>800</b></p></div>'
        strike, hide = "{text-decoration:line-through}", "{display:none}"
        for rules, expected in (
            (f".card .was{strike}", "Rent ~~900~~ 800"),
            (f"DIV.sold.card > p >\n b.was{hide}", "Rent [hidden text left out] 800"),
            (f".card > b{hide} .card.new b{hide} .price .card{hide} p.price.sold{hide}", "Rent 900 800"),
            (f"i:not(.new, .was, .old){hide} .card:hover b{hide} .was + b{hide}", "Rent 900 800"),
            (f"#flat b{strike} .price .was{{text-decoration:none}}", "Rent ~~900 800~~"),
            (f".price .was{{text-decoration:none}} .card b{strike}", "Rent 900 ~~800~~"),
            (f"#flat b{strike} .was{{text-decoration-line:none !important}}", "Rent 900 ~~800~~"),
            (f".card .was{strike} .sold .was{{text-decoration:underline}}", "Rent 900 800"),
            (f".price b{strike} .price b:last-child{{text-decoration:none}}", "Rent 900 800"),
            (f".price b{strike} .price .was + b{{text-decoration:none}}", "Rent 900 800"),
            (f".price b{strike} .price b[data-now]{{text-decoration:none}}", "Rent 900 800"),
            (f".was{strike} .new b:last-child, .card b:hover{{text-decoration:none}}", "Rent ~~900~~ 800"),
            (f".card b{hide} .card:hover b{{display:inline}}", "Rent 900 800"),
        ):
            self.assertEqual(text_of("html", f"<style>{rules}</style>{page}".encode()).strip(), expected, rules)

    def test_the_byte_order_mark_or_else_the_page_names_the_encoding(self):
        page = '<meta charset="gb2312">总价'
        for data in (page.encode("gbk"), page.encode("utf-16"), codecs.BOM_UTF8 + page.encode()):
            self.assertEqual(text_of("htm", data), "总价\n")
        with self.assertRaisesRegex(Unusable, "is not UTF-8 text"):
            text_of("html", "总价".encode("gbk"))
