"""An edit changes the edited bytes, and nothing else about the file."""

import os
import random
import subprocess
import sys
import unittest
from unittest import mock

from council.base.errors import CouncilError
from council.editing import text, write_back
from council.material import folders, gathering
from council.model.request import Request
from council.model.revised import Edit
from tests import ROOT
from tests.support import CliTest
from tests.support.challenges import TOKEN, answers, challenge
from tests.support.councils import CouncilTest
from tests.support.patches import FAIL, Repository, adding, editing, moving

OTHER_TOKEN = "ghp_" + "z9Y8x7W6v5" * 3 + "u4T3s2"
posix = unittest.skipIf(os.name == "nt", "needs links, modes and signals")


def particular(path, twin):
    """Gives a file an unusual mode, a second name and, where this user may, another owner."""
    path.chmod(0o640)
    os.link(path, twin)
    if os.geteuid() == 0:
        os.chown(path, 1234, 2345)
    return identity(path)


def identity(path):
    status = path.stat()
    return status.st_ino, status.st_mode, status.st_uid, status.st_gid, status.st_nlink


def edit(saved, old, new):
    return write_back.changed(saved, lambda shown: shown.replaced(old, new))


class Engine(unittest.TestCase):
    def test_only_the_edited_word_changes_whatever_surrounds_it(self):
        dice = random.Random(13)
        for _ in range(300):
            lines = [f"{n} {dice.choice(['a', '文', TOKEN, OTHER_TOKEN, 'b  '])}" for n in range(dice.randint(1, 8))]
            lines[dice.randrange(len(lines))] += " HERE"
            ends = [dice.choice(["\n", "\r\n", "\r"]) for _ in lines[1:]] + [dice.choice(["", "\n", "\r\n"])]
            saved = dice.choice(["", "\ufeff"]) + "".join(map(str.__add__, lines, ends))
            shown = [line.replace(TOKEN, "[masked]").replace(OTHER_TOKEN, "[masked]") for line in lines]
            at = next(n for n, line in enumerate(shown) if "HERE" in line)
            old = "\n".join(shown[dice.randint(0, at) : dice.randint(at + 1, len(shown))])
            self.assertEqual(edit(saved, old, old.replace("HERE", "there")), saved.replace("HERE", "there"))

    def test_lines_that_stay_keep_their_ends_and_new_ones_follow_their_neighbours(self):
        for saved, old, new, expected in (
            ("a\r\nb\nc\r\n", "b", "b\nb2", "a\r\nb\nb2\nc\r\n"),
            ("a\r\nb\nc\r\n", "a\nb\nc", "x\na\nb\nc", "x\r\na\r\nb\nc\r\n"),
            ("a\r\nb\nc\r\n", "a\r\nb\nc\n", "b\nc\n", "b\nc\r\n"),
            ("a\r\nb", "b", "b\nc", "a\r\nb\r\nc"),
        ):
            self.assertEqual(edit(saved, old, new), expected)

    def test_a_masked_value_moves_with_its_words_and_is_never_lost_or_guessed(self):
        saved, old = f"1. db {TOKEN}\n2. api {OTHER_TOKEN}\n", "1. db [masked]\n2. api [masked]"
        self.assertEqual(edit(saved, old, "1. api [masked]\n2. db [masked]"), f"1. api {OTHER_TOKEN}\n2. db {TOKEN}\n")
        for change in ((old, "[masked], [masked]"), ("db [masked]", "db"), ("db [mas", "x"), ("1.", "[masked]")):
            with self.subTest(change), self.assertRaisesRegex(CouncilError, "masked"):
                edit(saved, *change)

    def test_an_ambiguous_edit_is_refused_unless_it_was_stored(self):
        edits = [Edit("aa", "b")]
        self.assertRaisesRegex(CouncilError, "2 times", text.revised, text.of("aaa"), edits)
        self.assertEqual(text.revised(text.of("aaa"), edits, accepted=True).shown, "ba")


@posix
class Replacing(CliTest):
    def test_a_kill_before_any_step_leaves_the_old_file_or_the_new_and_no_copy_that_seats_read(self):
        script = """if True:
            import os, sys, pathlib
            from council.editing import write_back
            steps = iter(range(int(sys.argv[2]), -99, -1))
            def before_each_call(frame, event, function):
                name = getattr(function, "__name__", "") if event == "c_call" else ""
                if name in ("link", "write", "flush", "truncate", "fsync", "replace", "unlink") and not next(steps):
                    os._exit(9)
            sys.setprofile(before_each_call)
            write_back.replace(pathlib.Path(sys.argv[1]), b"new" * 9000)
        """
        seen = []
        for step in range(30):
            path = self.write(f"{step}/a.txt", "old" * 20000)
            particular(path, path.with_name("twin"))
            done = subprocess.run([sys.executable, "-c", script, path, str(step)], cwd=ROOT / "scripts")
            seen.append({b"old" * 20000: "old", b"new" * 9000: "new"}[path.read_bytes()])
            if done.returncode != 9:
                break
        self.assertEqual((done.returncode, seen[0], seen[-2:]), (0, "old", ["new", "new"]))
        self.use_env()
        self.git("init", "-q")
        self.assertTrue(list(self.work.glob("*/.*.tmp")))
        names = folders.readable_files(self.work)
        for request in (Request(files=(str(self.work),)), Request(diff="")):
            names += [one.path for one in gathering.gather(request._replace(root=str(self.work))).sources]
        self.assertEqual({os.path.basename(name) for name in names}, {"a.txt", "twin"})

    def test_a_full_disk_at_either_write_leaves_the_file_as_it_was(self):
        path = self.write("a.txt", "old")
        before, full = particular(path, self.tmp / "twin"), OSError(28, "No space left on device")
        for outcomes in ([full], [None, full, None]):
            with mock.patch("os.fsync", side_effect=outcomes), self.assertRaises(OSError):
                write_back.replace(path, b"a longer text")
            self.assertEqual((path.read_text(), identity(path), os.listdir(self.work)), ("old", before, ["a.txt"]))


@posix
class Write(CouncilTest):
    def challenged(self, content, old, new, **request):
        edits = [{"old": old, "new": new}]

        def lgtm(job):
            return {"lgtm": True, "rulings": {"C1": {"reason": "I read the new step.", "ruling": "fixed"}}}

        script = {
            "critic-1": {"findings": [challenge("No check.")]},
            "author": lambda job: answers("accept", job.schema, edits),
            "critic": lgtm,
        }
        self.judge(script, text=content, name="plan.md", type="challenge", **request)
        return self.work / "plan.md"

    def test_the_file_stays_the_same_file_in_every_encoding(self):
        saved = f"# 计划\r\n\n1. Log in with {TOKEN} first.\r\n2. Drop the old table.\n3. Rest.\r\n"
        old = "with [masked] first.\n2. Drop the old table."
        for mark, codec, flag in (
            ("", "utf-8", "utf-8"),
            ("\ufeff", "utf-8", "utf-8"),
            ("", "gbk", "gbk"),
            ("\ufeff", "utf-16-be", "utf-16"),
        ):
            path = self.challenged((mark + saved).encode(codec), old, old.replace("Drop", "Keep"), encoding=flag)
            before = particular(path, self.tmp / "twin")
            self.cli("finalize", "--session", "last", "--write")
            self.assertEqual(path.read_bytes(), (mark + saved.replace("Drop", "Keep")).encode(codec))
            self.assertEqual((identity(path), os.listdir(self.work)), (before, ["plan.md"]))
            (self.tmp / "twin").unlink()

    def test_an_edit_that_cannot_be_saved_leaves_the_file_alone(self):
        saved = f"Café: log in with {TOKEN}.\nDrop the old table.\n".encode("cp1252")
        for old, new, why in (("Drop", "删除", "CP1252"), (" with [masked]", "", "masked")):
            path = self.challenged(saved, old, new, encoding="cp1252")
            self.assertIn(why, self.refused("finalize", "--session", "last", "--write", code=1))
            self.assertEqual(path.read_bytes(), saved)


@posix
class SafeWrite(Repository):
    def test_an_edit_and_a_rename_keep_the_file_and_so_does_their_rollback(self):
        for old, new, patch in (
            ("docs/a.md", "docs/a.md", editing("docs/a.md")),
            ("src/only.py", "lib/说 明.py", moving("src/only.py", "lib/说 明.py")),
        ):
            before = particular(self.work / old, self.tmp / f"twin-{len(new)}")
            self.assertTrue(self.apply(patch, FAIL, code=1)["rolled_back"])
            self.assertEqual((identity(self.work / old), (self.work / old).read_text()), (before, "one\nend\n"))
            self.assertEqual(self.apply(patch)["side_effects"], [])
            self.assertEqual(identity(self.work / new), before)
        self.assertEqual((self.work / "docs/a.md").read_text(), "two\nend\n")
        self.assertEqual([*self.tmp.rglob(".codex-council-*")], [])

    def test_a_copy_of_a_private_file_is_private(self):
        (self.work / "docs/a.md").chmod(0o600)
        self.apply(moving("docs/a.md", "docs/b.md", "copy"))
        self.assertEqual((self.work / "docs/b.md").stat().st_mode & 0o777, 0o600)

    def test_gits_own_conversion_of_line_ends_is_undone_but_not_the_patchs(self):
        path = self.write("mixed.txt", "one\nend\nx\r\ny\n")
        self.apply(editing("mixed.txt", "one", "one\r"))
        self.assertEqual(path.read_bytes(), b"one\r\nend\nx\r\ny\n")
        for attributes in ("* text=auto\n", "* text eol=crlf\n"):
            self.write(".gitattributes", attributes)
            self.write("mixed.txt", "one\r\nend\nx\r\ny\n")
            self.apply(editing("mixed.txt"))
            self.assertEqual(path.read_bytes(), b"two\r\nend\nx\r\ny\n")

    def test_a_check_that_undoes_or_alters_the_patch_fails(self):
        before = particular(self.work / "docs/a.md", self.tmp / "twin")
        for patch, check in (
            (editing("docs/a.md"), "git checkout -q docs/a.md"),
            (editing("docs/a.md"), "echo more >> docs/a.md"),
            (adding("docs/new.md"), "rm docs/new.md"),
            (moving("docs/a.md", "docs/b.md"), "git checkout -q docs/a.md"),
        ):
            result = self.apply(patch, check, code=1)
            self.assertEqual((result["status"], result["rolled_back"]), ("failed", True))
            self.assertIn("The verification changed docs/", result["reason"])
            self.assertEqual(
                (identity(self.work / "docs/a.md"), (self.tmp / "twin").read_text()), (before, "one\nend\n")
            )
