import json
import unittest
from pathlib import Path
from typing import get_args

from council.base import jsondata
from council.base.errors import CouncilError
from council.model.events import Event, Stored, from_stored, to_stored

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures" / "format1"


def round_trip(content):
    return jsondata.encode(to_stored(from_stored(jsondata.decode(Stored, content))))


class StoredFormTest(unittest.TestCase):
    def test_every_event_of_format_1_is_written_back_as_it_was_read(self):
        sessions = [json.loads(path.read_text(encoding="utf-8")).get("files", {}) for path in FIXTURES.glob("*.json")]
        events = [content for files in sessions for name, content in files.items() if name.startswith("events/")]
        self.assertGreater(len(events), 50)
        for content in events:
            expected = jsondata.encode(jsondata.decode(Stored, content))
            self.assertEqual(round_trip(content), expected)

    def test_every_kind_keeps_each_of_its_fields(self):
        for kind in get_args(Event):
            values = {name: name for name in kind._fields if name != "kind"}
            event = kind(**values | ({"data": {"kind": "theirs", "at": "theirs"}} if "data" in values else {}))
            back = from_stored(to_stored(event))
            self.assertEqual((type(back), back), (kind, event))

    def test_an_unknown_kind_asks_for_an_update(self):
        self.assertRaisesRegex(CouncilError, "Update", from_stored, Stored("vote"))
