"""What strict mypy refuses. Each right line stands beside its wrong one, so that a broken import proves nothing."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from tests.support import require

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
SAMPLE = """
from council.engine.protocol import Protocol
from council.model.events import Consented, Events, Failed
from council.model.plan import Seat, Step
from council.model.verdict import Finding, Verdict

def sample(finding: Finding, events: Events, other: Protocol) -> None:
    Finding("A1", "blocker", "A claim.")
    Finding("A1", "blokcer", "A claim.")  # arg-type
    print(finding.severity == "blocker")
    print(finding.severity == "blokcer")  # comparison-overlap
    Verdict(final_state="approved")
    Verdict(final_state="aproved")  # arg-type
    Seat("ada", "member")
    Seat("ada", "membre")  # arg-type
    Step("paused")
    Step("pasued")  # arg-type
    Consented(cap=1)
    Consented(cap=1, cpa=1)  # call-arg
    print(events.of(Failed)[0].message)
    print(events.of(Failed)[0].mesage)  # attr-defined
    Protocol(cast=other.cast, step=other.step, forecast=other.forecast, verdict=other.verdict)
    Protocol(cast=other.cast, step=other.step, forecast=other.forecast)  # call-arg
"""


class TypesTest(unittest.TestCase):
    def test_misspelt_words_and_fields_and_a_protocol_that_lacks_a_part_are_refused(self):
        python = require(os.environ.get("COUNCIL_TOOLS_PYTHON"), "COUNCIL_TOOLS_PYTHON, a Python with mypy")
        with tempfile.TemporaryDirectory() as folder:
            done = subprocess.run(
                [python, "-m", "mypy", "--strict", "--follow-imports=silent", "-c", SAMPLE],
                cwd=folder,
                env={**os.environ, "MYPYPATH": str(SCRIPTS)},
                capture_output=True,
                text=True,
            )
        lines = enumerate(SAMPLE.split("\n"), 1)
        expected = [(str(number), line.partition("# ")[2]) for number, line in lines if "# " in line]
        found = re.findall(r"^<string>:(\d+): error: .*\[([a-z-]+)\]$", done.stdout, re.MULTILINE)
        self.assertEqual(found, expected, done.stdout + done.stderr)
