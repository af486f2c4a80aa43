import base64
import random
import re
import unittest

from council.material.readers.embedded import without_base64

BYTES = random.Random(1).randbytes(2000)
LINE, WRAPPED = base64.b64encode(BYTES).decode(), base64.encodebytes(BYTES).decode()
URL_SAFE = str.maketrans("+/", "-_")


class EmbeddedTest(unittest.TestCase):
    def test_base64_becomes_a_marker_and_each_line_keeps_its_number(self):
        breaks = "\n" * WRAPPED.count("\n")
        for text, expected, kind in [
            (f"[1]: <data:image/png;base64,{LINE}>\nNext", "[1]: <[picture left out]>\nNext", "picture"),
            (f"DATA:text/plain;charset=utf-8;BASE64,{LINE[:40]}\nNext", "[base64 left out]\nNext", "base64"),
            (f"(data:image/gif;base64,{WRAPPED})", f"([picture left out]{breaks})", "picture"),
            (f"Key:\n{WRAPPED}Next", f"Key:\n[base64 left out]{breaks}Next", "base64"),
            (f"state={LINE.translate(URL_SAFE)}&a=1", "state=[base64 left out]&a=1", "base64"),
            (f"Key:\n{WRAPPED.translate(URL_SAFE)}Next", f"Key:\n[base64 left out]{breaks}Next", "base64"),
            (f'{{"png": "{LINE}"}}', '{"png": "[base64 left out]"}', "base64"),
        ]:
            marked, losses, *_ = without_base64(text)
            self.assertEqual((re.sub(" [0-9a-f]{6} left", " left", marked), losses), (expected, {kind: 1}))

    def test_other_long_strings_stay(self):
        for text in ("ACGT" * 500, "314" * 500, (BYTES[:32].hex() + "\n") * 40, "Write data:image/png;base64,... here"):
            self.assertEqual(without_base64(text)[:2], (text, {}))

    def test_a_list_of_long_names_stays(self):
        for name in ("test_that_HTTP2_clients_retry_after_a_reset_of_the_stream_at_once", "docs/How-to-get-1/" * 4):
            self.assertFalse(without_base64(f"{name}\n" * 30).losses)
