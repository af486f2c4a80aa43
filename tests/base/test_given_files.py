"""JSON as other programs save it."""

import unittest

from council.base import files, schema
from council.base.errors import CouncilError


class GivenFiles(unittest.TestCase):
    def test_a_byte_order_mark_names_the_encoding_and_nothing_is_guessed(self):
        for encoding in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le"):
            self.assertEqual(files.to_text('\ufeff["好"]\r\n'.encode(encoding), "a.json"), '["好"]\n')
        with self.assertRaisesRegex(CouncilError, "is not UTF-8 text"):
            files.to_text('["好"]'.encode("gbk"), "a.json")

    def test_a_whole_number_may_have_a_point(self):
        shape = schema.nullable({"type": "integer"})
        self.assertIs(type(schema.check(5.0, shape, "a.json")), int)
        with self.assertRaisesRegex(CouncilError, "must be of type integer"):
            schema.check(5.5, shape, "a.json")
