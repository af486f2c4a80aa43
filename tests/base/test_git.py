import os
import shutil
import subprocess
import unittest
from unittest import mock

from council.base import git
from council.base.errors import CouncilError
from tests.support import require
from tests.support.material import MaterialTest


@unittest.skipUnless(os.name == "posix", "needs a shell")
class GitTest(MaterialTest):
    def setUp(self):
        require(shutil.which("git"), "git")
        super().setUp()
        self.commit({"a.txt": "one\n\ntwo\n", "same.txt": "same\n", ".gitattributes": "*.txt diff=x filter=X.y\n"})
        self.write("a.txt", "one\n\n2\n")
        os.utime("same.txt", (1, 1))
        self.mark = self.tmp / "ran"
        self.program = self.tmp / "program"
        self.program.write_text(f"#!/bin/sh\necho >> '{self.mark}'\nexit 1\n")
        self.program.chmod(0o755)

    def assert_only_plain_git_runs_it(self, *command):
        self.assertIn("+2\n", self.gather(diff="")[0]["a.txt"])
        for ours in ("diff", "status"):
            git.run(self.work, ours)
        self.assertFalse(self.mark.exists())
        self.assert_plain_git_runs_it(*command)

    def assert_plain_git_runs_it(self, *command):
        """Shows that the test's set-up does name a program that git would run."""
        subprocess.run(["git", *command], capture_output=True, env={**os.environ, "GIT_NO_LAZY_FETCH": "0"})
        self.mark.unlink()

    def test_no_configured_program_is_run(self):
        keys = "diff.external diff.x.command diff.x.textconv core.fsmonitor filter.X.y.clean filter.X.y.process"
        for key in keys.split():
            with self.subTest(key):
                self.git("config", key, str(self.program))
                self.assert_only_plain_git_runs_it("diff")
                self.git("config", "--unset", key)

    def test_a_required_filter_from_an_included_file_is_not_run(self):
        self.write(".git/more", f'[filter "X.y"]\nclean = {self.program}\nsmudge = {self.program}\nrequired\n')
        self.git("config", "include.path", "more")
        self.assert_only_plain_git_runs_it("diff")
        git.run(self.work, "restore", "a.txt")
        self.assertFalse(self.mark.exists())

    def test_no_hook_or_pager_is_run(self):
        shutil.copy(self.program, ".git/hooks/post-index-change")
        self.git("config", "core.pager", str(self.program))
        self.git("config", "pager.diff-index", "true")
        git.run(self.work, "add", "a.txt")
        self.assert_only_plain_git_runs_it("add", "--renormalize", ".")

    def test_a_submodule_runs_nothing_and_is_listed(self):
        self.write("sub/b.txt", "b\n")
        self.write("sub/.gitattributes", "* filter=inner\n")
        for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "B"]):
            self.git("-C", "sub", *command)
        self.git("add", "sub")
        self.git("-C", "sub", "config", "filter.inner.clean", str(self.program))
        self.write("sub/b.txt", "c\n")
        self.assertEqual(self.gather(diff="")[1], {"sub": "repository"})
        self.assert_only_plain_git_runs_it("status")

    def test_a_missing_object_is_not_fetched(self):
        blob = self.git("rev-parse", "HEAD:a.txt").strip()
        os.remove(f".git/objects/{blob[:2]}/{blob[2:]}")
        for key, value in {"url": self.work, "promisor": "true", "uploadpack": self.program}.items():
            self.git("config", f"remote.origin.{key}", str(value))
        self.assertIn("failed", self.refusal(diff=""))
        self.assertFalse(self.mark.exists())
        self.assert_plain_git_runs_it("diff")

    def test_the_workspace_cannot_supply_git(self):
        os.mkdir("bin")
        shutil.copy(self.program, "bin/git")
        os.environ["PATH"] = os.pathsep.join(["bin", str(self.work / "bin"), os.environ["PATH"]])
        self.assertIn("a.txt", self.gather(diff="")[0])
        self.assertFalse(self.mark.exists())
        os.environ["PATH"] = "bin"
        self.assertIn("Git is not installed", self.refusal(diff=""))

    def test_reading_writes_nothing(self):
        def snapshot():
            return {path: path.stat().st_mtime_ns for path in self.work.rglob("*")}

        before = snapshot()
        self.gather(diff="")
        self.gather(diff="main")
        self.assertEqual(snapshot(), before)

    def test_settings_and_variables_do_not_change_the_diff(self):
        expected = self.gather(diff="")
        settings = "color.ui=always diff.noprefix=true diff.mnemonicPrefix=true diff.context=0 core.abbrev=20"
        for setting in (*settings.split(), "diff.suppressBlankEmpty=true", "diff.orderFile=missing"):
            self.git("config", "--global", *setting.split("="))
        os.environ.update(GIT_DIFF_OPTS="-u0", GIT_DIR="missing", GIT_EXTERNAL_DIFF=str(self.program))
        self.assertEqual(self.gather(diff=""), expected)

    def test_a_git_that_waits_for_ever_is_stopped(self):
        os.mkfifo(".gitignore")
        with mock.patch.object(git, "DEADLINE_SECONDS", 0.5), self.assertRaisesRegex(CouncilError, "took more than"):
            git.run(self.work, "ls-files", "--others", "--exclude-standard")
