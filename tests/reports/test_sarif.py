import json
import os
import subprocess
from pathlib import Path

from council.engine import runner
from council.model.plan import Material, Plan, Source
from council.model.request import Request
from council.model.verdict import Finding, Verdict
from council.reports import sarif
from tests import support
from tests.support.councils import ARTICLE, RISE, CouncilTest, blocker, chaired, improvement, ruled
from tests.support.samples import DIFF

SCHEMA = "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
VALIDATE = """
import json, sys, jsonschema
schema = json.load(open(sys.argv[1], encoding="utf-8"))
for log in json.load(sys.stdin):
    jsonschema.validate(log, schema)
"""


def place(result):
    physical = result["locations"][0]["physicalLocation"]
    return physical["artifactLocation"]["uri"], *physical.get("region", {}).values()


def results(log):
    return log["runs"][0]["results"]


def by_hand(path, **fields):
    """The log of one finding in a source of this name."""
    plan = Plan("council", Request(language="en", root=os.path.abspath("/a/b")), Material((Source(path, ARTICLE),)))
    item = Finding("A1", "blocker", "Wrong.", "Why", path=path, line=1, span=(2, 5))._replace(**fields)
    return sarif.log(plan, Verdict(findings=(item,), status="completed"))


class Sarif(CouncilTest):
    def log(self, *findings, script=(), **request):
        verdict = self.judge({"grace": {"findings": list(findings)}, **dict(script)}, **request)
        return sarif.log(self.session.plan, verdict)

    def test_every_kind_of_log_fits_the_official_schema(self):
        python = support.require(os.environ.get("COUNCIL_TOOLS_PYTHON"), "COUNCIL_TOOLS_PYTHON")
        paths = (Path(folder, SCHEMA) for folder in os.environ.get("NODE_PATH", "").split(os.pathsep))
        schema = support.require(next(filter(Path.is_file, paths), None), "@microsoft/jest-sarif in NODE_PATH")
        twins = blocker("charge_card(order)"), blocker("send_receipt(order)", "Again."), improvement("", "Add a test.")
        linked = lambda job: ruled("blocking", same_as=min(job.schema["properties"]["checks"]["properties"]))(job)  # noqa: E731
        logs = [self.log(*twins, script={"reviewer": linked}, text=DIFF, name="a.diff")]
        self.assertEqual(len(results(logs[0])[0]["relatedLocations"]), 1)
        logs.append(json.loads(self.cli("report", "--session", "last", "--format", "sarif").stdout))
        waiting = self.start()
        logs += [sarif.log(waiting.plan, runner.result(waiting)), by_hand("<text>"), by_hand("稿 1.docx")]
        done = subprocess.run([python, "-c", VALIDATE, schema], input=json.dumps(logs), capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_lines_are_those_of_a_diffs_new_side(self):
        expected = {
            "charge_card(order)\n    send_receipt(order)": ("pay.py", 21, 22),
            "check_funds(order)": ("pay.py", 21, 21),
            "log_the_undo(order)": ("pay.py", 23, 23),
            "import the_old_gateway": ("old.py",),
            "": ("pay.py", 20, 20),
        }
        log = self.log(*map(blocker, expected), text=DIFF, name="a.diff")
        self.assertEqual(list(map(place, results(log))), list(expected.values()))

    def test_a_path_is_a_relative_address_and_only_a_text_file_has_lines(self):
        for path, expected in {
            "稿 #1%.md": ("%E7%A8%BF%20%231%25.md", 1, 1),
            "c:d.md": ("c%3Ad.md", 1, 1),
            "./a.md": ("a.md", 1, 1),
            os.path.abspath("/a/x.md"): ("../x.md", 1, 1),
            "Draft.DOCX": ("Draft.DOCX",),
            "<text>": ("%3Ctext%3E",),
        }.items():
            self.assertEqual(place(results(by_hand(path))[0]), expected)

    def test_a_finding_with_no_place_says_that_the_line_is_not_its_own(self):
        (result,) = results(self.log(blocker("Visits fell by half")))
        self.assertEqual(place(result), ("draft.md", 1, 1))
        self.assertRegex(result["message"]["text"], "(?s)not found.*no line of its own")

    def test_closed_blockers_raise_no_alert(self):
        script = {"reviewer": ruled("refuted"), "chairman": chaired("dismissed")}
        log = self.log(blocker(), improvement("twelve weeks", "Which year?"), script=script)
        self.assertEqual([result["level"] for result in results(log)], ["note"])

    def test_a_fingerprint_survives_moved_lines_and_new_wording(self):
        def prints(log):
            return [result["partialFingerprints"]["primaryLocationLineHash"] for result in results(log)]

        first = prints(self.log(blocker(), blocker(RISE, "It has no source.")))
        self.assertNotEqual(*first)
        self.assertEqual(prints(self.log(blocker(RISE, "It is a fifth."), text=f"New.\n\n{ARTICLE}")), first[:1])

    def test_links_placeholders_and_escapes_stay_text(self):
        text = results(by_hand("a.md", claim="\\[see](1) {0} \x1b[2J\u202e"))[0]["message"]["text"]
        self.assertEqual(text.split("\n")[0], r"\\\[see\](1) {{0}} \u001b\[2J\u202e")

    def test_an_incomplete_session_says_so_and_fails(self):
        self.answer(self.start(), until="chairman")
        log = json.loads(self.cli("report", "--session", "last", "--format", "sarif", code=1).stdout)
        (invocation,) = log["runs"][0]["invocations"]
        self.assertFalse(invocation["executionSuccessful"])
        self.assertIn("Chairman", str(invocation["toolExecutionNotifications"]))
