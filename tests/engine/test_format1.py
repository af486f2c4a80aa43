"""Whatever release 0.1.1 stored opens whole, and what it left unfinished goes on to a verdict.

Each bundle in fixtures/format1 is a session that 0.1.1 made from model-written answers: its `files` (without prompts),
its `workspace`, and what 0.1.1 `reported` of it. Never make them afresh.
"""

import html
import json
from pathlib import Path

from tests import support
from tests.support.format1 import FIXTURES, unpack

BUNDLES = sorted(path.stem for path in FIXTURES.glob("*-*.json"))


class Format1(support.CliTest):
    def setUp(self):
        super().setUp()
        self.use_env()
        self.state.mkdir(parents=True)
        for name, content in json.loads((FIXTURES / "settings.json").read_bytes()).items():
            (self.state / name).write_text(json.dumps(content), encoding="utf-8")

    def main(self, *args, codes=(0,)):
        done = self.cli(*args, code=None)
        self.assertIn(done.returncode, codes, f"{args}: {done.stderr}{done.stdout}")
        self.assertNotIn("error:", done.stderr)
        return done.stdout

    def data(self, *args, **options):
        return json.loads(self.main(*args, "--json", **options))

    def assert_findings_kept(self, result, reported, keys):
        now = [{key: item[key] for key in keys} for item in result["findings"]]
        for item in reported["findings"]:
            self.assertIn({key: item[key] for key in keys}, now)

    def opens_whole(self, name):
        session, reported = unpack(self, name)
        finished = reported["status"] == "completed"
        codes = (0,) if finished else (1,)
        report = ("report", "--session", session, "--format")
        result = json.loads(self.main(*report, "json", codes=codes))
        for key in ("status", "final_state", "outcome"):
            self.assertEqual(result[key], reported[key], key)
        self.assertEqual({key: result["usage"][key] for key in reported["usage"]}, reported["usage"])
        answered = [seat["seat"] for seat in result["seats"] if seat["status"] == "answered"]
        self.assertCountEqual(answered, reported["answered"])
        self.assert_findings_kept(
            result, reported, ("id", "severity", "status", "quote", "claim", "fix", "path", "line")
        )
        for form in ("md", "html", "sarif"):
            text = html.unescape(self.main(*report, form, codes=codes))
            for item in reported["findings"]:
                if finished and item["status"] == "open":
                    self.assertIn(item["claim"], text, form)
        self.assertIn("Codex Council", json.loads(self.main(*report, "github", codes=codes))["body"])
        self.assertEqual(self.data("status", "--session", "last", codes=(0, 1))["session"], str(session))
        self.assertTrue(self.data("stats", "--session", session)["measured"])
        self.assertEqual(self.data("validate-session", "--session", session)["problems"], [])
        if finished:
            self.main("cells", "project", "--session", session, "--compare", "frontier")
        return session, reported

    def resume(self, name, session):
        flags = ["--max-tokens", "2000000"] if name.endswith("-cap") else []
        if name == "mind-paused":
            flags = ["--continue"]
        if name.startswith("safe-fix-loop"):
            self.git("init")
            patch = next(session.rglob("*.patch"))
            check = ("--allowed", "calc.py", "--verify", "exit 0", "--approval", "approve-write")
            self.main("safe-write", "--session", session, "--patch", patch, *check)
        step = self.data("next", "--session", session, *flags)
        while step["state"] == "jobs":
            for job in step["jobs"]:
                schema = json.loads(Path(job["schema_file"]).read_bytes())
                answer = support.fill(schema)
                if "responses" in answer:
                    answer["edits"] = [{"old": "", "new": f"A step by {job['seat']}."}]
                (self.tmp / "answer.json").write_text(json.dumps(answer), encoding="utf-8")
                self.main("record", "--session", session, "--seat", job["seat"], "--file", self.tmp / "answer.json")
            step = self.data("next", "--session", session)
        if name.startswith("code-review") and step["state"] == "paused":
            self.main("waive", "--session", session, "--finding", "A1", "--reason", "Behind a flag.")
        return self.data("finalize", "--session", session)

    def check(self, name):
        session, reported = self.opens_whole(name)
        if reported["status"] != "completed":
            result = self.resume(name, session)
            self.assertEqual(result["status"], "completed")
            self.assertTrue(result["final_state"] or result["outcome"])
            self.assert_findings_kept(result, reported, ("quote", "claim"))
            self.assertEqual(self.data("validate-session", "--session", session)["problems"], [])

    def test_settings_still_apply(self):
        self.assertIn("Plus", self.main("profile"))
        self.assertIn("xhigh", self.main("models", "show", "--role", "grace"))
        session = Path(self.data("init", "--topic", "Which API style?", "--confirm-estimate")["session"])
        jobs = {job["seat"]: job for job in self.data("next", "--session", session)["jobs"]}
        self.assertIn("more direct", Path(jobs["ada"]["prompt_file"]).read_text(encoding="utf-8"))
        self.assertEqual(jobs["grace"]["spawn_override"]["reasoning_effort"], "xhigh")

    def test_a_sidecar_is_read_and_can_be_committed_again(self):
        session, _ = unpack(self, "council-finished")
        self.assertIn("From 500 to 600", self.main("cells", "show", "--session", session))
        self.assertIn("g000001-", self.main("cells", "doctor", "--session", session, "--json"))
        self.main("cells", "project", "--session", session, "--commit")

    def test_a_finished_council_can_be_rereviewed(self):
        unpack(self, "council-finished")
        draft = self.work / "draft.md"
        draft.write_bytes(draft.read_bytes().replace(b"40%", b"20%"))
        session = Path(self.data("init", "--delta-from", "last", "--confirm-estimate")["session"])
        self.assertIn("From 500 to 600 is 20%.", [item["claim"] for item in self.resume("", session)["findings"]])

    def test_a_finished_rereview_can_be_rereviewed(self):
        _, reported = unpack(self, "rereview-finished")
        draft = self.work / "draft.md"
        draft.write_bytes(draft.read_bytes() + b"One more sentence.\n")
        session = Path(self.data("init", "--delta-from", "last", "--confirm-estimate")["session"])
        carried = {item["claim"] for item in self.resume("", session)["findings"] if item["status"] == "open"}
        standing = {item["claim"] for item in reported["findings"] if item["status"] == "open"}
        self.assertTrue(standing)
        self.assertLessEqual(standing, carried)

    def test_a_finished_challenge_can_be_written_back(self):
        session, _ = unpack(self, "challenge-finished")
        self.main("finalize", "--session", session, "--write")
        self.assertIn("2. Count the rows.\n3. Drop", (self.work / "plan.md").read_text(encoding="utf-8"))


for bundle_name in BUNDLES:
    setattr(Format1, f"test_{bundle_name.replace('-', '_')}", lambda self, name=bundle_name: self.check(name))
