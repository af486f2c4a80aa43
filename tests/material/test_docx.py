import random
import shutil
import subprocess
import zipfile
from contextlib import suppress

from council.base.errors import CouncilError
from council.material import readers
from tests.support import require
from tests.support.docx import document, paragraph, row, run
from tests.support.material import MaterialTest


class DocxTest(MaterialTest):
    def text(self, *args):
        self.write("Draft.DOCX", document(*args))
        return self.gather("Draft.DOCX")[0]["Draft.DOCX"]

    def test_tracked_changes_are_taken_as_accepted(self):
        removed = "<w:del><w:r><w:delText>fell</w:delText><w:br/></w:r></w:del>"
        body = paragraph(run("Sales "), removed, f"<w:ins>{run('rose')}</w:ins><w:moveFrom>{run('X')}</w:moveFrom>")
        body += paragraph("<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>", run("One ")) + paragraph(run("line"))
        self.assertEqual(self.text(body), "Sales rose\nOne line\n")

    def test_a_table_has_a_line_for_each_row_that_stays(self):
        deleted = row("Old", "0", properties="<w:trPr><w:del/></w:trPr>")
        table = f"<w:tbl>{row('城市', 'Rent')}{deleted}{row('', '900')}</w:tbl>"
        self.assertEqual(self.text(table), "城市 | Rent\n | 900\n")

    def test_footnotes_follow_the_body_unless_their_reference_was_deleted(self):
        kept, deleted = (f'<w:r><w:footnoteReference w:id="{key}"/></w:r>' for key in (7, 8))
        notes = "".join(f'<w:footnote w:id="{key}">{paragraph(run(f" Note {key}"))}</w:footnote>' for key in (0, 7, 8))
        body = paragraph(run("Claim."), kept, f"<w:del>{deleted}</w:del>")
        self.assertEqual(self.text(body, notes), "Claim.[^1]\n[^1]: Note 7\n")

    def test_a_damaged_or_oversized_document_is_refused(self):
        for content, words in [
            (b"plain text", "damaged"),
            (document(paragraph(run("a")))[:-30], "damaged"),
            (document("<w:p>"), "damaged"),
            (document(paragraph(run("&a;")), prologue='<!DOCTYPE d [<!ENTITY a "b">]>'), "entities"),
            (document(" " * 100_000_000), "too large"),
            (document(paragraph(run("a" * 5_000_001))), "too large"),
            (document("<w:p>" * 300), "too large"),
            (document(paragraph()), "is empty"),
        ]:
            self.write("a.docx", content)
            self.assertIn(words, self.refusal("a.docx"))

    def test_an_archive_of_countless_parts_is_refused(self):
        with zipfile.ZipFile("a.docx", "w") as archive:
            for index in range(2200):
                archive.writestr(f"{index:01000}", "")
        self.assertIn("too large", self.refusal("a.docx"))

    def test_any_damage_is_a_clear_error(self):
        chance = random.Random(1)
        for _ in range(500):
            content = bytearray(document(paragraph(run("Text"))))
            content[chance.randrange(len(content))] = chance.randrange(256)
            with suppress(CouncilError):
                self.assertEqual(readers.read("a.docx", bytes(content)).text, "Text\n")

    def test_a_document_saved_by_libreoffice_gives_the_text_of_its_source(self):
        office = require(shutil.which("soffice"), "LibreOffice")
        text = "A “second” opinion\n\nSales rose 5% & costs <fell>.\tTwice.\n这篇文章的数据没有来源。\n"
        self.write("draft.txt", text)
        profile = f"-env:UserInstallation={(self.tmp / 'office').as_uri()}"
        command = [office, profile, "--headless", "--infilter=Text (encoded):UTF8", "--convert-to", "docx", "draft.txt"]
        subprocess.run(command, check=True, capture_output=True, timeout=300)
        self.assertEqual(self.gather("draft.docx")[0], {"draft.docx": text})
