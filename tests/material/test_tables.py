import sys
import tempfile
import unittest
from pathlib import Path
from types import SimpleNamespace
from typing import get_args
from unittest import mock

from council.base import resources
from council.material import gathering, readers
from council.model.request import Request
from council.model.terms import Reason


class Tables(unittest.TestCase):
    def test_a_new_kind_of_file_is_one_module_and_one_entry(self):
        module = SimpleNamespace(read=lambda data, limit: readers.Reading(data.replace(b"\0", b" ").decode(), {}))
        with (
            tempfile.TemporaryDirectory() as root,
            mock.patch.dict(readers.READERS, {".toy": "toy"}),
            mock.patch.dict(sys.modules, {f"{readers.__name__}.toy": module}),
        ):
            Path(root, "a.TOY").write_bytes(b"two\0words")
            for given in ("a.TOY", "."):
                found = gathering.gather(Request(files=(given,), root=root, confined=True))
                self.assertEqual([(one.path, one.text) for one in found.sources], [("a.TOY", "two words")])

    def test_every_reason_for_an_omission_has_a_message(self):
        self.assertLessEqual(set(get_args(Reason)), set(resources.table("messages/material")))
