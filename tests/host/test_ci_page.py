"""The workflows on the CI page: linted, and their steps run on the real Codex CLI."""

import json
import re
import shutil
import subprocess
import textwrap

from tests import ROOT, support
from tests.host.harness import HostTest
from tests.host.server import HttpError
from tests.support.councils import ARTICLE, RISE, blocker

PAGE = (ROOT / "docs" / "ci.md").read_text(encoding="utf-8")
PULL_REQUEST, MATRIX = re.findall(r"(?ms)^```yaml\n(.*?)^```", PAGE)
STEPS = ("Review", "Write the summary", "Write the reports", "Fail while a blocker is open")


def script(workflow, name):
    step = workflow.partition(f"- name: {name}\n")[2].partition("\n      - ")[0]
    return textwrap.dedent(re.search(r"run: (?:\|\n)?(.*(?:\n {10}.*)*)", step)[1])


class Lint(support.CliTest):
    def test_the_workflows_pass_actionlint(self):
        actionlint = support.require(shutil.which("actionlint"), "actionlint")
        for workflow in (PULL_REQUEST, MATRIX):
            done = subprocess.run([actionlint, "-"], input=workflow, cwd=self.work, capture_output=True, text=True)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)


class Steps(HostTest):
    def setUp(self):
        super().setUp()
        self.summary, self.output = self.tmp / "summary.md", self.tmp / "output"
        self.env.update(COUNCIL=str(support.SCRIPT), RUNNER_TEMP=str(self.tmp))
        self.env.update(GITHUB_STEP_SUMMARY=str(self.summary), GITHUB_OUTPUT=str(self.output))
        self.server.script = lambda request: (
            support.fill(request.schema, findings=[blocker(RISE)]) if "stance" in request.schema["properties"] else None
        )
        self.git("init")
        self.git("commit", "--allow-empty", "-m", "Start")
        self.write("docs/late $(hours).md", ARTICLE)
        self.git("add", ".")
        self.git("commit", "-m", "Add a draft")

    def step(self, workflow, name):
        command = ["bash", "-e", "-c", script(workflow, name)]
        done = subprocess.run(command, cwd=self.work, env=self.env, capture_output=True, text=True, timeout=120)
        self.assertNotIn(RISE, done.stdout + done.stderr)
        return done.returncode

    def check_review(self, workflow):
        self.assertEqual([self.step(workflow, name) for name in STEPS], [0, 0, 0, 3])
        self.assertIn(RISE, self.summary.read_text(encoding="utf-8"))
        (result,) = json.loads((self.tmp / "council.sarif").read_text(encoding="utf-8"))["runs"][0]["results"]
        place = result["locations"][0]["physicalLocation"]
        self.assertEqual(place["artifactLocation"]["uri"], "docs/late%20%24%28hours%29.md")
        self.assertEqual(place["region"]["startLine"], 3)

    def test_a_pull_request_with_a_blocker_is_reported_and_then_fails(self):
        self.check_review(PULL_REQUEST)

    def test_each_listed_document_is_reviewed(self):
        self.assertEqual(self.step(MATRIX, "List the documents"), 0)
        (self.env["DOCUMENT"],) = json.loads(self.output.read_text(encoding="utf-8").removeprefix("documents="))
        self.check_review(MATRIX)

    def test_a_failed_review_still_has_a_summary(self):
        self.server.script = lambda request: HttpError(429, code="insufficient_quota")
        self.assertEqual([self.step(PULL_REQUEST, name) for name in STEPS[:2]], [1, 1])
        self.assertIn("Incomplete", self.summary.read_text(encoding="utf-8"))
