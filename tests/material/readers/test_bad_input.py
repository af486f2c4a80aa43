import random
import re
import shutil
import unittest
import zipfile
from contextlib import suppress

from council.material import readers
from council.material.decoding import Unusable
from tests.material.readers.files import docx, odt, package, paragraph, pdf, run, unpacked, xlsx, xml
from tests.material.readers.samples import (
    mail,
    notebook,
    opendocument,
    slides,
    web,
    word,
    workbook,
)
from tests.material.readers.samples.pdf import POWER
from tests.support import require

SAMPLES = {
    "docx": word.SAMPLE,
    "xlsx": workbook.SAMPLE,
    "pptx": slides.SAMPLE,
    "odt": opendocument.SAMPLE,
    "html": web.SAMPLE,
    "eml": mail.SAMPLE,
    "ipynb": notebook.SAMPLE,
}
VALUES = (b"", b"0", b"-1", b"999999999", b"9" * 40, b"1e999", b"nan", b"x", b"\xff", "²".encode(), b"../..")
LIMIT = 20_000


def mutated(data, chance):
    """Changes a byte, a value or an element. The last two keep XML well formed, so they reach the reader itself."""
    pattern = chance.choice([rb"(?s).", rb'(?<==")[^"]*', rb"(?<=>)[^<]+|\d+", rb"<([\w:]+)[^<>]*(/>|>.*?</\1>)"])
    start = chance.randrange(len(data) + 1)
    if not (match := re.compile(pattern).search(data, start)):
        return data[:start]
    return data[: match.start()] + chance.choice([*VALUES, match[0] * 3]) + data[match.end() :]


def refusal(suffix, data):
    try:
        readers.read(f"a.{suffix}", data, LIMIT)
    except Unusable as error:
        return error.reason
    return None


class BadInputTest(unittest.TestCase):
    def test_a_package_is_refused_with_its_cause(self):
        good = docx(paragraph(run("Text")))
        flagged = bytearray(package({"word/document.xml": "<a/>"}))
        flagged[flagged.index(b"PK\1\2") + 8] |= 1
        entities = '<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'
        wide = '<w:tbl><w:tr><w:tc><w:tcPr><w:gridSpan w:val="999999999"/></w:tcPr></w:tc></w:tr></w:tbl>'
        repeated = "<sheetData>" + '<row><c t="s"><v>0</v></c></row>' * 99 + "</sheetData>"
        for reason, suffix, data in [
            ("damaged", "docx", b""),
            ("damaged", "docx", good[:-30]),
            ("damaged", "xlsx", good),
            ("damaged", "odt", good),
            ("damaged", "docx", docx("<w:p>")),
            ("damaged", "docx", package(unpacked(good), zipfile.ZIP_BZIP2)),
            ("damaged", "docx", docx(f'<a b="{"c" * 99}"/>' * 5500 + "<")),
            ("damaged", "docx", package({"word/document.xml": ""})),
            ("damaged", "ipynb", b"[" * 99_999),
            ("encrypted", "docx", bytes(flagged)),
            ("encrypted", "pptx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le")),
            ("encrypted", "odt", odt("", parts={"META-INF/manifest.xml": xml("manifest", "<encryption-data/>")})),
            ("encrypted", "eml", b"Content-Type: multipart/encrypted\n\n"),
            ("entities", "docx", package({"word/document.xml": entities})),
            ("entities", "odt", package({"content.xml": entities.encode("utf-16")})),
            ("oversized", "docx", docx(" " * 40 * LIMIT)),
            ("oversized", "docx", docx("<a/>" * 2 * LIMIT)),
            ("oversized", "docx", docx("<w:p>" * 300)),
            ("oversized", "docx", docx(paragraph(run("a " * LIMIT)))),
            ("oversized", "docx", docx(wide)),
            ("oversized", "docx", package({f"{index:01000}": "" for index in range(2200)})),
            ("oversized", "xlsx", xlsx({"S": repeated}, [f"<t>{'a ' * 500}</t>"])),
            ("oversized", "html", b"<b>" * LIMIT),
            ("oversized", "html", f"<style>{'.a ' * 140}{{display:none}}</style>{'<b class=a>' * 140}".encode()),
        ]:
            with self.subTest(reason=reason, start=data[:60]):
                self.assertEqual(refusal(suffix, data), reason)

    def test_a_mutated_file_is_read_or_refused(self):
        for suffix, sample in SAMPLES.items():
            chance, read = random.Random(suffix), 0
            for attempt in range(150):
                if sample.startswith(b"PK") and attempt % 5:
                    parts = unpacked(sample)
                    [name] = chance.choices(list(parts), [len(part) for part in parts.values()])
                    data = package({**parts, name: mutated(parts[name], chance)})
                else:
                    data = mutated(sample, chance)
                with self.subTest(suffix=suffix, attempt=attempt), suppress(Unusable):
                    text, _, landmarks, _ = readers.read(f"a.{suffix}", data, LIMIT)
                    self.assertEqual(text.encode().decode().splitlines(), text.split("\n")[:-1])
                    self.assertTrue(all(1 <= mark.line <= text.count("\n") for mark in landmarks))
                    read += 1
            self.assertGreater(read, 10, suffix)

    def test_a_mutated_pdf_is_read_or_refused(self):
        require(shutil.which("pdftotext"), "pdftotext")
        chance = random.Random(1)
        reasons = {refusal("pdf", mutated(pdf(POWER), chance)) for _ in range(15)}
        self.assertLessEqual(reasons, {None, "damaged", "scan"})
