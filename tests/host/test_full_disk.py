"""The disk fills before or during a run."""

import contextlib
import errno
import io
import json
import os
import re
from unittest import mock

import codex_council
from tests.host.harness import HostTest
from tests.support import fill
from tests.support.councils import ARTICLE, MEMBERS, blocker


class FullDisk(HostTest):
    def setUp(self):
        super().setUp()
        self.temporary = self.tmp / "temporary"
        self.temporary.mkdir()
        self.env["TMPDIR"] = str(self.temporary)
        self.use_env()
        self.session = self.init(self.write("draft.md", ARTICLE))
        self.server.script = lambda request: (
            fill(request.schema, findings=[blocker()]) if "stance" in request.schema["properties"] else None
        )

    def failed_run(self, is_full):
        """Runs in this process, where no file can be put in a place for which `is_full` holds. Returns the error."""
        replace, errors = os.replace, io.StringIO()

        def refusing(draft, path):
            if is_full(str(path)):
                raise OSError(errno.ENOSPC, "No space left on device")
            replace(draft, path)

        temporary = mock.patch("tempfile.tempdir", str(self.temporary))
        with mock.patch("os.replace", refusing), temporary, contextlib.redirect_stderr(errors):
            self.assertNotEqual(codex_council.main(["run", "--session", str(self.session)]), 0)
        self.assertEqual(errors.getvalue().count("No space left"), 1, errors.getvalue())
        return errors.getvalue()

    def test_too_little_room_for_the_answers_is_found_before_any_seat_starts(self):
        def used():
            return sum(path.stat().st_size for path in self.session.rglob("*") if path.is_file())

        limit = used() + 100_000
        self.failed_run(lambda path: str(self.session) in path and used() > limit)
        self.assertEqual(self.server.requests, [])

    def test_answers_in_hand_are_kept_elsewhere_and_not_paid_for_again(self):
        error = self.failed_run(lambda path: str(self.session) in path and len(self.server.requests) == 6)
        self.assertIn(f"kept in {self.temporary}", error)
        result = self.json("run", "--session", "last")
        self.assertEqual((result["status"], len(self.server.requests)), ("completed", 9))
        self.assertEqual(result["usage"]["input_tokens"], self.server.input_tokens)
        self.assertEqual(list(self.temporary.glob("codex-council-answers-*")), [])

    def test_with_no_room_anywhere_they_are_printed(self):
        error = self.failed_run(lambda path: len(self.server.requests) == 6)
        printed = re.findall(r"(?m)^([\w-]+):\n(\{.*)$", error)
        self.assertTrue(printed)
        for seat, reply in printed:
            self.cli("record", "--session", "last", "--seat", seat, "--file", "-", stdin=reply)
            self.assertEqual(json.loads(reply)["findings"][0]["claim"], blocker()["claim"])
        seats = self.json("status", code=None)["seats"]
        self.assertCountEqual([seat["seat"] for seat in seats if seat["status"] == "answered"], MEMBERS)
