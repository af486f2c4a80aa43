"""The installed `codex-council` command, from a wheel and from a git address, run away from the checkout."""

import json
import os
import shutil
import subprocess
import sys

from tests import ROOT
from tests.host.harness import HostTest
from tests.support import require
from tests.support.councils import ARTICLE


class Installed(HostTest):
    def test_a_wheel_and_a_git_install_each_run_the_demo_and_a_council(self):
        tools = require(
            os.environ.get("COUNCIL_TOOLS_PYTHON"), "COUNCIL_TOOLS_PYTHON, a Python with build and setuptools"
        )
        source = self.tmp / "source"
        shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests"))
        for args in (("init",), ("add", "."), ("commit", "-m", "Release")):
            self.git("-C", source, *args)

        def run(*command):
            done = subprocess.run(command, cwd=self.work, env=self.env, capture_output=True, encoding="utf-8")
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
            return done.stdout

        run(tools, "-m", "build", "--wheel", "--no-isolation", "--outdir", self.tmp / "dist", source)
        self.write("draft.md", ARTICLE)
        for name, package in (("wheel", next((self.tmp / "dist").iterdir())), ("git", f"git+{source.as_uri()}")):
            site = self.env["PYTHONPATH"] = str(self.tmp / name)
            run(tools, "-m", "pip", "install", "--no-index", "--no-build-isolation", "--target", site, package)
            command = (sys.executable, self.tmp / name / "bin" / "codex-council")
            self.assertIn("codex-council run", run(*command, "demo"))
            self.assertEqual(
                json.loads(run(*command, "run", "draft.md", "--confirm-estimate", "--json"))["status"], "completed"
            )
            self.assertIn("codex-plan", run(*command, "skills", "list"))
