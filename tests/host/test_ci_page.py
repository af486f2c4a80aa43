"""The workflows on the CI page: linted, and their steps run on the real Codex CLI and the real gh."""

import json
import re
import shutil
import subprocess

from tests import ROOT, support
from tests.host.harness import HostTest
from tests.host.server import HttpError
from tests.support.councils import ARTICLE, RISE, blocker
from tests.support.github import GitHub
from tests.support.recipes import script

PAGE = (ROOT / "docs" / "ci.md").read_text(encoding="utf-8")
PULL_REQUEST, MATRIX = re.findall(r"(?ms)^```yaml\n(.*?)^```", PAGE)
STEPS = ("Review", "Write the summary", "Write the reports", "Fail while a blocker is open")
DRAFT = "docs/late $(hours).md"
SHELVES = "".join(f"\nShelf {number} holds atlases.\n" for number in range(30))


def answer(request, findings, key):
    """Seats whose answer has that key raise the findings, and a verifier finds nothing fixed."""
    fields = request.schema["properties"]
    if key in fields:
        return support.fill(request.schema, findings=findings)
    if list(fields) == ["rulings"]:
        rulings = fields["rulings"]["properties"]
        return {"rulings": {name: support.fill(one, ruling="open") for name, one in rulings.items()}}
    return None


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
        self.log = ""
        self.server.script = lambda request: answer(
            request, [blocker(RISE, replacement="Visits rose by 20%")], "stance"
        )
        self.git("init")
        self.git("commit", "--allow-empty", "-m", "Start")
        self.write(DRAFT, ARTICLE + SHELVES)
        self.git("add", ".")
        self.git("commit", "-m", "Add a draft")

    def step(self, workflow, name):
        command = ["bash", "-e", "-c", script(workflow, name)]
        done = subprocess.run(command, cwd=self.work, env=self.env, capture_output=True, text=True, timeout=120)
        self.log += done.stdout + done.stderr
        self.assertNotIn(RISE, self.log)
        return done.returncode


class Documents(Steps):
    def test_each_listed_document_is_reviewed(self):
        self.assertEqual(self.step(MATRIX, "List the documents"), 0)
        (self.env["DOCUMENT"],) = json.loads(self.output.read_text(encoding="utf-8").removeprefix("documents="))
        self.assertEqual([self.step(MATRIX, name) for name in STEPS], [0, 0, 0, 3])
        self.assertIn(RISE, self.summary.read_text(encoding="utf-8"))
        (result,) = json.loads((self.tmp / "council.sarif").read_text(encoding="utf-8"))["runs"][0]["results"]
        place = result["locations"][0]["physicalLocation"]
        self.assertEqual(place["artifactLocation"]["uri"], "docs/late%20%24%28hours%29.md")
        self.assertEqual(place["region"]["startLine"], 3)


class PullRequest(Steps):
    def setUp(self):
        super().setUp()
        for tool in ("gh", "jq"):
            support.require(shutil.which(tool), tool)
        base = self.git("rev-parse", "HEAD^").strip()
        self.github = GitHub(lambda commit: self.git("diff", f"{base}...{commit}"))
        self.addCleanup(self.github.close)
        self.sessions, self.cache = self.tmp / "sessions", self.tmp / "cache"
        self.env = {key: value for key, value in self.env.items() if not key.startswith(("GH_", "GITHUB_TOKEN"))}
        self.env.update(self.github.env, GH_CONFIG_DIR=str(self.tmp / "gh"), XDG_STATE_HOME=str(self.tmp / "gh"))
        self.env.update(BASE=base, CODEX_COUNCIL_SESSION_ROOT=str(self.sessions))

    def job(self):
        """Runs the steps under the workflow's conditions, and returns the first exit code that is not 0."""
        self.output.write_text("")
        shutil.rmtree(self.sessions, ignore_errors=True)
        if self.cache.exists():
            shutil.copytree(self.cache, self.sessions)
        if code := max([self.step(PULL_REQUEST, name) for name in STEPS[:2]]):
            return code
        if "new=true" in self.output.read_text():
            self.assertEqual(self.step(PULL_REQUEST, "Post the review"), 0, self.log)
            shutil.copytree(self.sessions, self.cache, dirs_exist_ok=True)
        return self.step(PULL_REQUEST, STEPS[2]) or self.step(PULL_REQUEST, STEPS[3])

    def test_a_second_push_is_a_re_review_that_repeats_no_comment(self):
        self.assertEqual(self.job(), 3, self.log)
        ((comment,),) = (review["comments"] for review in self.github.reviews)
        self.assertEqual((comment["path"], comment["line"], comment["side"]), (DRAFT, 3, "RIGHT"))
        self.assertIn("```suggestion\nVisits rose by 20% when Northgate", comment["body"])
        self.assertIn(RISE, (self.tmp / "report.html").read_text(encoding="utf-8"))

        spent = len(self.server.requests)
        self.assertEqual((self.job(), len(self.server.requests), len(self.github.reviews)), (3, spent, 1))

        self.write(DRAFT, f"We recieve many letters.\n\n{ARTICLE}{SHELVES}")
        self.git("commit", "--amend", "-am", "Add a draft with an opening")
        self.git("reflog", "expire", "--expire=now", "--all")  # After a forced push, a checkout lacks the old commit.
        self.git("gc", "--prune=now")
        typo = blocker("We recieve", "A typo.", severity="correction", replacement="We receive")
        self.server.script = lambda request: answer(request, [typo], "findings")
        self.assertEqual(self.job(), 3, self.log)
        self.assertEqual(len(self.server.requests) - spent, 2)
        _, second = self.github.reviews
        self.assertEqual([(one["line"], "A typo." in one["body"]) for one in second["comments"]], [(1, True)])
        self.assertRegex(second["body"], r"md:5.*is 20%.*earlier review")
        self.assertEqual(second["commit_id"], self.git("rev-parse", "HEAD").strip())

    def test_a_review_whose_lines_are_refused_is_posted_with_all_in_its_body(self):
        self.github.diff = lambda commit: ""
        self.assertEqual(self.job(), 3, self.log)
        (review,) = self.github.reviews
        self.assertEqual(review["comments"], [])
        self.assertIn(RISE, review["body"])

    def test_a_failed_review_has_a_summary_and_posts_nothing(self):
        self.server.script = lambda request: HttpError(429, code="insufficient_quota")
        self.assertEqual((self.job(), self.github.reviews), (1, []))
        self.assertRegex(self.summary.read_text(encoding="utf-8"), "Incomplete|Paused")
