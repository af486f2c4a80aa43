import json
import os
import subprocess

from tests import ROOT
from tests.support import CliTest, require

ANSWER = {
    **dict.fromkeys(("findings", "dissent", "verification"), ()),
    **dict.fromkeys(("summary", "deliverable", "next_step"), "Publish it."),
    "rulings": {},
    "final_state": "approved",
    "confidence": "medium",
}


class IndependentClient(CliTest):
    def test_the_sdk_lists_the_tools_and_holds_a_council_inside_its_root(self):
        python = require(os.environ.get("COUNCIL_TOOLS_PYTHON"), "COUNCIL_TOOLS_PYTHON, a Python with the MCP SDK")
        self.write("draft.md", "We open late on Thursdays.")
        command = [python, ROOT / "tests" / "host" / "sdk_client.py", *self.command("mcp")]
        options = {"cwd": self.work, "env": self.env, "capture_output": True, "encoding": "utf-8", "timeout": 120}
        done = subprocess.run(command, input=json.dumps(ANSWER), **options)
        self.assertEqual(done.returncode, 0, done.stderr)
        seen = json.loads(done.stdout)
        self.assertEqual(seen["tools"], "convene estimate run record status report waive ask models alters".split())
        self.assertTrue(seen["outside"]["failed"])
        self.assertEqual((seen["result"]["failed"], seen["result"]["final_state"]), (False, "approved"))
