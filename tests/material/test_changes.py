import os
import shutil
import unittest

from council.material import diffs
from tests.support import require
from tests.support.material import MaterialTest

LINES = "".join(f"line {number}\n" for number in range(1, 201))
posix = unittest.skipUnless(os.name == "posix", "needs symbolic links and a shell")


class RepositoryTest(MaterialTest):
    def setUp(self):
        require(shutil.which("git"), "git")
        super().setUp()


class ChangesTest(RepositoryTest):
    def test_uncommitted_changes_are_staged_unstaged_and_untracked(self):
        self.commit(
            {"a.txt": LINES, "gone.txt": "bye\n", "old.txt": LINES * 2, "yarn.lock": "1", ".gitignore": "*.log"}
        )
        self.git("mv", "old.txt", "新 名.txt")
        self.write("a.txt", LINES.replace("line 100\n", "changed\n"))
        self.write("笔记.md", "你好\r\n")
        self.write("debug.log", "x")
        os.remove("gone.txt")
        os.utime("yarn.lock", (1, 1))
        texts, omitted = self.gather(diff="")
        self.assertEqual((sorted(texts), omitted), (["a.txt", "gone.txt", "新 名.txt", "笔记.md"], {}))
        self.assertIn("rename from old.txt\nrename to 新 名.txt", texts["新 名.txt"])
        self.assertTrue(texts["笔记.md"].endswith("@@ -0,0 +1,1 @@\n+你好\n"))
        numbers = dict(zip(texts["a.txt"].split("\n"), diffs.new_lines(texts["a.txt"])))
        self.assertEqual((numbers["+changed"], numbers[" line 70"]), (100, 70))
        self.assertNotIn(" line 69", numbers)

    def test_a_repository_without_a_commit_has_changes(self):
        self.git("init", "-q")
        self.write("staged.txt", "a\n")
        self.git("add", ".")
        self.write("new.txt", "b\n")
        self.assertEqual(list(self.gather(diff="")[0]), ["staged.txt", "new.txt"])

    def test_a_ref_starts_at_the_merge_base_and_ranges_leave_out_the_working_tree(self):
        self.commit({"base": "0\n"})
        self.git("branch", "topic")
        self.commit({"theirs": "1\n"})
        self.git("switch", "-q", "topic")
        self.commit({"ours": "2\n"})
        self.write("loose", "3\n")
        expected = {"main": ["ours", "loose"], "main...topic": ["ours"], "main..": ["ours", "theirs"]}
        self.assertEqual({ref: list(self.gather(diff=ref)[0]) for ref in expected}, expected)

    def test_a_bad_request_gets_its_cause(self):
        self.assertIn("not in a git repository", self.refusal(diff=""))
        self.commit({"a": "a\n"})
        self.assertIn("no uncommitted changes", self.refusal(diff=""))
        for ref in ("nope", "--output=written", "HEAD..--output=written", "^HEAD", "a", "a\0"):
            self.assertIn("There is no commit", self.refusal(diff=ref))
        self.assertEqual(sorted(os.listdir()), [".git", "a"])

    @posix
    def test_what_is_left_out_is_listed(self):
        self.commit({".env": "A=1\n", "id_rsa": LINES, "go.sum": "1\n", "a.bin": b"\0", "gbk.txt": "", "x.tmp": "1\n"})
        self.git("mv", "id_rsa", "notes.txt")
        for name in (".env", "go.sum", "x.tmp", "server.key", "node_modules/a/b.js", "node_modules/c.js", "nested/a"):
            self.write(name, "2\n")
        self.write("a.bin", b"\0\1")
        self.write("gbk.txt", "中文\n".encode("gbk"))
        self.write("app.py", 'password = "hunter2"\n')
        self.git("init", "-q", "nested")
        os.symlink("nowhere", "dangling")
        texts, omitted = self.gather(diff="", exclude=("*.tmp",))
        self.assertEqual(list(texts), ["app.py"])
        secret = dict.fromkeys((".env", "notes.txt", "server.key"), "committed")
        unusable = {"a.bin": "binary", "gbk.txt": "encoding", "dangling": "link", "nested": "repository"}
        others = {"go.sum": "lock", "x.tmp": "excluded", "node_modules": "generated", "app.py": "masked"}
        self.assertEqual(omitted, {**secret, **unusable, **others})
        self.assertIn("+中文\n", self.gather(diff="", encoding="gbk")[0]["gbk.txt"])

    def test_a_change_of_secret_files_alone_is_told_to_take_them_out(self):
        self.commit({"a.txt": "a\n"})
        self.write(".env", "A=1\n")
        self.assertRegex(self.refusal(diff=""), r"(?s)\.env.*Take the secrets out of the change")

    def test_a_file_that_became_a_folder_brings_no_secret_along(self):
        self.commit({"config": "a\n"})
        os.remove("config")
        self.commit({"config/.env": "A=1\n", "config/[a].py": "b\n"})
        texts, omitted = self.gather(diff="HEAD~1")
        self.assertEqual((list(texts), omitted), (["config", "config/[a].py"], {"config/.env": "committed"}))

    def test_a_file_beside_its_own_diff_has_a_path_of_its_own(self):
        self.commit({"a.txt": "a\n"})
        self.write("a.txt", "b\n")
        self.assertEqual(list(self.gather("a.txt", diff="")[0]), ["a.txt", "./a.txt"])

    def test_context_shrinks_as_the_diff_grows(self):
        self.commit({f"{index}.txt": LINES for index in range(120)})
        for index in range(120):
            self.write(f"{index}.txt", LINES.replace("line 100\n", "changed\n"))
        self.assertIn("@@ -90,21 +90,21 @@", self.gather(diff="")[0]["0.txt"])

    def test_300_changed_files_of_20_kb_are_refused_by_name(self):
        self.commit({f"{index}.txt": "" for index in range(300)})
        for index in range(300):
            self.write(f"{index}.txt", ("x" * 99 + "\n") * (300 if index == 77 else 200))
        self.assertIn("The largest parts: 77.txt", self.refusal(diff=""))


class ConfinedTest(RepositoryTest):
    def setUp(self):
        super().setUp()
        self.commit({"private.txt": "private\n", "sub/a.txt": "a\n"})
        self.root = self.tmp / "root"

    def test_a_workspace_inside_a_repository_sees_its_own_changes_only(self):
        self.git("mv", "private.txt", "sub/moved.txt")
        for name in ("sub/moved.txt", "sub/a.txt", "sub/new.txt", "new.txt"):
            self.write(name, "changed\n")
        texts, _ = self.gather(diff="", root=str(self.work / "sub"), confined=True)
        self.assertEqual(list(texts), ["a.txt", "moved.txt", "new.txt"])
        self.assertNotIn("private", str(texts))
        self.assertIn("../private.txt", self.gather(diff="", root=str(self.work / "sub"))[0])

    def test_a_linked_worktree_is_a_workspace(self):
        self.git("worktree", "add", "-q", str(self.root))
        (self.root / "sub/a.txt").write_text("changed\n")
        self.assertEqual(list(self.gather(diff="", root=str(self.root), confined=True)[0]), ["sub/a.txt"])

    def test_a_submodule_is_a_workspace(self):
        self.git("init", "-q", "--separate-git-dir", str(self.tmp / "modules"), str(self.root))
        self.git("-C", str(self.root), "config", "core.worktree", "../root")
        (self.root / "b.txt").write_text("b\n")
        self.assertEqual(list(self.gather(diff="", root=str(self.root), confined=True)[0]), ["b.txt"])

    @posix
    def test_another_repository_cannot_be_borrowed(self):
        theirs, ours = self.work / ".git", self.root / ".git"
        ways = {
            "git file": lambda: (shutil.rmtree(ours), ours.write_text(f"gitdir: {theirs}\n")),
            "link": lambda: (shutil.rmtree(ours), ours.symlink_to(theirs)),
            "work tree": lambda: self.git("-C", str(self.root), "config", "core.worktree", str(self.work)),
            "common folder": lambda: (ours / "commondir").write_text(f"{theirs}\n"),
            "alternates": lambda: (ours / "objects/info/alternates").write_text(f"{theirs}/objects\n"),
            "objects": lambda: (shutil.rmtree(ours / "objects"), (ours / "objects").symlink_to(theirs / "objects")),
        }
        for way, borrow in ways.items():
            with self.subTest(way):
                shutil.rmtree(self.root, ignore_errors=True)
                self.git("init", "-q", str(self.root))
                borrow()
                self.assertIn("outside the workspace", self.refusal(diff="", root=str(self.root), confined=True))
