"""A comparison of mixed material, through the real Codex CLI."""

import json
import shutil

from tests.host.harness import HostTest
from tests.support import fill, require
from tests.support.councils import blocker
from tests.support.documents import FLATS, PLACES, TOKEN

NAMES = ("flats.xlsx", "lease.pdf", "offer.eml", "shot.png")


class Documents(HostTest):
    def test_findings_point_into_a_workbook_a_pdf_an_email_and_a_screenshot(self):
        require(shutil.which("pdftotext"), "pdftotext")
        for name in NAMES:
            self.write(name, FLATS[name])
        where = {"line": None, "preceded_by": None, "replacement": None, "option": "Mill Lane"}
        findings = [blocker(PLACES[name][0], f"Wrong in {name}.", path=name, **where) for name in NAMES]

        def member(request):
            is_member = "stance" in request.schema["properties"]
            return fill(request.schema, findings=findings, options=["Mill Lane", "Quay Street"]) if is_member else None

        self.server.script = member
        result = self.json("run", *NAMES, "--type", "compare", "--topic", "Which flat?", "--confirm-estimate")
        places = {item.get("place", {}).get("text", item["path"]) for item in result["findings"]}
        self.assertEqual((result["status"], places), ("completed", {PLACES[name][1] for name in NAMES}))
        self.assertGreaterEqual(len(self.server.requests), 9)
        for request in self.server.requests:
            sent = json.dumps(request.body)
            self.assertEqual(sent.count('"input_image"'), 1)
            self.assertIn("bills are extra", sent)
            self.assertNotIn(TOKEN, sent)
        self.assertIn("[about the image shot.png]", self.server.requests[-1].prompt)
