import hashlib
import json
import os
import random
import signal
import stat
import subprocess
import sys
import time
import unittest
from pathlib import Path

from tests.support.patches import PASS, Repository, adding, editing, moving

posix = unittest.skipIf(os.name == "nt", "needs links, modes and signals")


class PolicyTest(Repository):
    def test_a_patch_is_judged_on_its_real_paths(self):
        quoted = r"docs/\350\257\264\346\230\216.md"
        chinese = editing("N").replace("a/N", f'"a/{quoted}"').replace("b/N", f'"b/{quoted}"')
        crossed = editing("docs/a.md").replace("+++ b/docs/a.md", "+++ b/secrets/b.md")
        cases = [
            (moving("secrets/key.txt", "docs/key.txt"), ".", "secrets", "secrets/key.txt is forbidden"),
            (moving("secrets/key.txt", "docs/key.txt", "copy"), "docs", "x", "secrets/key.txt is outside"),
            (moving("docs/a.md", "secrets/a.md"), ".", "secrets/", "secrets/a.md is forbidden"),
            (crossed, "docs", "x", "secrets/b.md is outside"),
            (chinese, "docs", "说明.md", "docs/说明.md is forbidden"),
            (chinese, "docs/说明.md", "x", ""),
            (adding("docs/.env"), "docs", ".env", "forbidden"),
            (adding("docs/.ENV"), "docs", "./.env", "forbidden"),
            (adding("docs/.env."), "docs", ".env", "forbidden"),
            (adding("docs/.env"), "docs", "secrets, .env", "forbidden"),
            (adding("docs/cafe\u0301"), "docs", "caf\u00e9", "forbidden"),
            (adding("docs/x/k.pem"), "docs", "*.pem", "forbidden"),
            (adding("docs/[id].md"), "docs", "docs/[id].md", "forbidden"),
            (editing("docs/a.md"), "docs", str(self.work / "docs"), "forbidden"),
            (editing("docs/a.md"), "docs", "docs\\a.md", "forbidden"),
            (adding("docs/.environment"), "docs/", ".env", ""),
            (adding("docs/[id].md"), "docs/[id].md", "x", ""),
            (adding("docs/i.md"), "docs/[id].md", "x", "outside"),
            (adding("docs/b.md"), "docs/*.md", "x", ""),
            (adding("docs-old/b.md"), "docs", "x", "outside"),
            (adding("src/docs/b.md"), "docs", "x", "outside"),
            (adding("Docs/b.md"), "docs", "x", "outside"),
            (adding("docs/../src/b.py"), "docs", "x", "not a plain path"),
            (adding("../b.py"), ".", "x", "not a plain path"),
            (adding(".git/hooks/pre-commit"), ".", "x", "git's own"),
            (adding("docs/.GIT/config"), ".", "x", "git's own"),
            (adding("docs/link", "120000", "../.env"), "docs", "x", "symbolic link"),
            (adding("docs/link", " 0120000", "../.env"), "docs", "x", "symbolic link"),
            (adding("docs/sub", "160000", f"Subproject commit {'1' * 40}"), "docs", "x", "submodule"),
            (editing("docs/a.md", old="stale"), "docs", "x", "does not apply"),
            ("Here is my patch.\n", ".", "x", "no unified diff"),
            ("", ".", "x", "no unified diff"),
        ]
        for patch, allowed, forbidden, reason in cases:
            with self.subTest(patch=patch, allowed=allowed, forbidden=forbidden):
                result = self.judge(patch, (allowed,), (forbidden,))
                self.assertEqual(result.status, "refused" if reason else "previewed", result.reason)
                self.assertIn(reason, result.reason)

    @posix
    def test_links_and_other_repositories_in_the_tree_are_not_written_through(self):
        (self.work / "docs/out").symlink_to("../secrets")
        (self.work / "alias").symlink_to("src/only.py")
        self.git("init", "-q", "nested")
        self.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor")
        for patch, reason in (
            (editing("docs/out/key.txt"), "behind the symbolic link"),
            (moving("alias", "docs/alias", "copy"), "is a symbolic link"),
            (adding("nested/a"), "nested repository"),
            (adding("vendor/a"), "submodule"),
            (editing("src/only.py"), "forbidden by --forbidden ./src/../alias"),
        ):
            forbidden = ("./src/../alias",) if "only" in patch else ()
            self.assertIn(reason, self.judge(patch, forbidden=forbidden).reason)

    def test_from_a_subfolder_no_part_of_a_patch_is_passed_over(self):
        both = editing("docs/a.md") + editing("src/only.py")
        self.assertIn("src/only.py is outside", self.judge(both, root="docs").reason)
        self.assertIn("forbidden", self.judge(both, ("..",), ("src/only.py",), root="docs").reason)
        plain = editing("a.md").partition("\n")[2]
        self.assertEqual(self.judge(plain, ("a.md",), root="docs")[:2], ("previewed", ("docs/a.md",)))
        self.apply(both, "git ls-files --error-unmatch a.md", "--root", "docs", "--allowed", "a.md", "../src")
        self.assertEqual((self.work / "src/only.py").read_text(), "two\nend\n")

    def test_a_patch_reads_the_same_however_it_was_saved(self):
        clean = moving("src/only.py", "src/one.py") + editing("docs/a.md")
        for saved in ("\ufeff" + clean, clean.replace("\n", "\r\n"), clean.rstrip(), f"# A fix\n\n{clean}\n\n"):
            self.assertEqual(self.judge(saved), self.judge(clean))
        self.assertIn("UTF-16", self.refused(*self.arguments(clean.encode("utf-16"), PASS)))

    def test_a_mangled_patch_never_writes_outside_its_scope(self):
        chance = random.Random(8)
        lines = (editing("docs/a.md") + moving("secrets/key.txt", "docs/k") + adding("docs/.env")).splitlines(True)
        for _ in range(30):
            patch = "".join(line for line in lines[: chance.randrange(6, 18)] if chance.random() < 0.9)
            if self.judge(patch, ("docs",), (".env",)).status == "previewed":
                self.git("apply", self.patch)
                self.assertLessEqual(set(self.git("status", "--porcelain").splitlines()), {" M docs/a.md"}, patch)
                self.git("checkout", "-q", ".")


class GateTest(Repository):
    def test_a_preview_writes_nothing_and_runs_nothing(self):
        self.patch.write_text(editing("docs/a.md"))
        before = self.tree()
        shown = self.cli("safe-write", "--patch", self.patch, "--allowed", "docs", "--verify", "echo > ran").stdout
        self.assertIn("+two", shown)
        self.cli("safe-write", "--patch", self.patch, "--allowed", "src", code=1)
        self.assertEqual(self.tree(), before)
        self.assertFalse(self.home.exists())

    def test_a_refusal_exits_1_and_applies_no_part(self):
        before = self.tree()
        result = self.apply(editing("docs/a.md") + adding("docs/.env"), "echo > ran", "--forbidden", ".env", code=1)
        self.assertEqual(self.tree(), before)
        self.assertEqual(json.loads(Path(result["evidence"], "evidence.json").read_text())["status"], "refused")

    def test_bad_usage_changes_nothing(self):
        before, patch = self.tree(), editing("docs/a.md")
        self.assertIn("--verify", self.refused(*self.arguments(patch, " ")))
        self.assertIn("empty", self.refused(*self.arguments(patch, PASS, "--allowed", "")))
        self.assertIn("outside", self.refused(*self.arguments(patch, PASS, "--allowed", "..")))
        self.assertIn("git working tree", self.refused(*self.arguments(patch, PASS, "--root", self.tmp)))
        self.assertIn("no session", self.refused(*self.arguments(patch, PASS, "--session", "none")))
        self.assertEqual(self.tree(), before)

    @posix
    def test_a_verified_patch_stays_with_private_evidence_and_the_files_own_permissions(self):
        (self.work / "docs/a.md").chmod(0o600)
        result = self.apply(editing("docs/a.md"), "grep two docs/a.md && touch built")
        self.assertEqual((result["status"], result["output"], result["side_effects"]), ("verified", "two\n", ["built"]))
        self.assertEqual(stat.S_IMODE((self.work / "docs/a.md").stat().st_mode), 0o600)
        self.assertEqual(self.git("diff", "--cached"), "")
        evidence = Path(result["evidence"])
        self.assertTrue(evidence.is_relative_to(self.state))
        self.assertFalse([path for path in (evidence, *evidence.rglob("*")) if path.stat().st_mode & 0o077])

    @posix
    def test_a_rollback_removes_what_was_added_and_keeps_the_users_edits_and_index(self):
        self.write("docs/a.md", "staged\nend\n")
        self.git("add", "docs/a.md")
        self.write("docs/a.md", "mine\r\nend\n").chmod(0o640)
        self.write("notes.txt", "untracked")
        (self.work / "src").chmod(0o750)
        patch = editing("docs/a.md", "mine\r") + adding("new/deep/b.md") + moving("src/only.py", "docs/only.py")
        patch += "diff --git a/.env b/.env\nold mode 100644\nnew mode 100755\n"
        patch += moving("secrets/key.txt", "key") + adding("secrets/key.txt/inner")
        before = self.tree()
        verify = "test -x .env && ln -sf ../notes.txt docs/a.md && exit 7"
        result = self.apply(patch, verify, code=1)
        self.assertEqual((result["status"], result["exit_code"], result["rolled_back"]), ("failed", 7, True))
        self.assertEqual(self.tree(), before)

    @posix
    def test_a_rollback_loses_nothing_that_was_written_meanwhile(self):
        patch = editing("docs/a.md") + adding("new/deep/b.md") + adding("new/c.md") + moving("src/only.py", "z.py")
        patch += moving("secrets/key.txt", "key") + adding("secrets/key.txt/inner")
        kept = {"docs/a.md": "two\nend\n", "new/c.md": "new\n", "secrets/key.txt/own": "", "z.py": "one\nend\n"}
        verify = "".join(f"echo mine >> {name}; " for name in (*kept, "new/deep/notes.md")) + "exit 1"
        result = self.apply(patch, verify, code=1)
        self.assertEqual((result["rolled_back"], result["rescued"]), (True, list(kept)))
        for name, start in kept.items():
            self.assertEqual(Path(result["evidence"], "rescued", name).read_text(), f"{start}mine\n")
        self.assertEqual(self.git("status", "--porcelain", "-uall").strip(), "?? new/deep/notes.md")
        self.assertEqual(result["side_effects"], ["new/deep/notes.md"])
        shown = self.cli(*self.arguments(editing("docs/a.md"), "echo mine >> docs/a.md"), code=1).stdout
        self.assertIn("rescued:\n  docs/a.md", shown)

    @posix
    def test_a_verification_past_its_time_is_ended_and_rolled_back(self):
        before = self.tree()
        result = self.apply(adding("docs/b.md"), "sleep 60", "--timeout", 1, code=1)
        self.assertEqual((result["status"], result["exit_code"], self.tree()), ("failed", None, before))

    @posix
    def test_a_signal_rolls_back_and_a_second_writer_is_turned_away_meanwhile(self):
        before, started = self.tree(), self.tmp / "started"
        for number in (signal.SIGTERM, signal.SIGINT):
            command = self.command(*self.arguments(editing("docs/a.md"), f"touch {started}; sleep 60"))
            heed = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
            with subprocess.Popen(command, cwd=self.work, env=self.env, stdout=subprocess.PIPE, preexec_fn=heed) as run:
                while not started.exists() and run.poll() is None:
                    time.sleep(0.02)
                second = self.cli(*self.arguments(adding("b"), PASS), code=None)
                run.send_signal(number)
                run.communicate()
            self.assertIn("Another safe-write", second.stderr)
            self.assertEqual((run.returncode, self.tree()), (130, before))
            started.unlink()

    def test_evidence_goes_elsewhere_when_the_state_folder_cannot_be_written(self):
        self.home.write_text("not a folder")
        result = self.apply(editing("docs/a.md"))
        self.assertTrue(Path(result["evidence"], "evidence.json").is_relative_to(self.tmp / "temp"))
        self.assertEqual(Path(result["evidence"], "before/docs/a.md").read_text(), "one\nend\n")

    def test_a_session_learns_each_result_with_secrets_masked(self):
        session, token = self.init("--topic", "Mend the notes"), "ghp_" + "a1B2c3D4e5F6" * 3
        leak = self.write("leak.py", f"print('token {token}'); raise SystemExit(1)")
        self.apply(adding(".git/x"), PASS, "--session", session, code=1)
        self.apply(editing("docs/a.md"), f'"{sys.executable}" {leak.name}', "--session", session, code=1)
        self.apply("\ufeff" + editing("docs/a.md"), PASS, "--session", session)
        events = [json.loads(path.read_text("utf-8")) for path in sorted((session / "events").iterdir())]
        refused, failed, verified = (event["data"] for event in events if event["kind"] == "check")
        self.assertEqual([one["status"] for one in (refused, failed, verified)], ["refused", "failed", "verified"])
        self.assertIn("git's own folder", refused["output"])
        self.assertIn("token", failed["output"])
        self.assertEqual(verified["patch_sha256"], hashlib.sha256(self.patch.read_bytes()).hexdigest())
        self.assertFalse([path for path in session.rglob("*.*") if token.encode() in path.read_bytes()])
