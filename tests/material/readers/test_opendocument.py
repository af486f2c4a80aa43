import unittest

from tests.material.readers.files import odt, text_of
from tests.material.readers.samples.opendocument import BLOCKS, PARTS, STYLES


class OpenDocumentTest(unittest.TestCase):
    def test_a_block_reads_as_it_looks(self):
        for body, expected in BLOCKS:
            with self.subTest(expected):
                self.assertEqual(text_of("odt", odt(body, STYLES, PARTS)), expected + "\n")
