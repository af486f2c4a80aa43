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

    def test_the_byte_order_mark_or_else_the_page_names_the_encoding(self):
        page = '<meta charset="gb2312">总价'
        for data in (page.encode("gbk"), page.encode("utf-16"), codecs.BOM_UTF8 + page.encode()):
            self.assertEqual(text_of("htm", data), "总价\n")
        with self.assertRaisesRegex(Unusable, "is not UTF-8 text"):
            text_of("html", "总价".encode("gbk"))
