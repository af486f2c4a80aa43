import os
import random
import shutil
import unittest

from council.material import gathering, globs
from council.model.plan import Material, Source
from council.model.request import Request
from tests.support import require
from tests.support.material import MaterialTest

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)
PATCH = "diff --git a/{0} b/{0}\n--- a/{0}\n+++ b/{0}\n@@ -1 +1 @@\n-old\n+new\n"
posix = unittest.skipUnless(os.name == "posix", "needs symbolic links and named pipes")


class FilesTest(MaterialTest):
    def test_a_file_reads_the_same_however_it_was_saved(self):
        text = "标题\n\nBody.\n"
        for encoding, saved in [
            ("utf-8", text.encode("utf-8-sig")),
            ("UTF8", text.replace("\n", "\r\n").encode()),
            ("utf-8", text.replace("\n", "\r").encode()),
            ("GBK", text.encode("gbk")),
            ("utf-16", text.encode("utf-16")),
            ("utf-16-be", f"\ufeff{text}".encode("utf-16-be")),
        ]:
            with self.subTest(saved):
                self.write("稿.md", saved)
                self.assertEqual(self.gather("稿.md", encoding=encoding), ({"稿.md": text}, {}))

    def test_a_wrong_encoding_names_the_flag(self):
        pairs = [("gbk", "utf-8"), ("utf-8", "gbk"), ("utf-8", "utf-16"), ("utf-16-le", "utf-8")]
        for saved, given in [*pairs, ("utf-8", "klingon"), ("utf-8", "hex")]:
            with self.subTest(saved=saved, given=given):
                self.write("a.txt", "中文文章ab".encode(saved))
                self.assertIn("--encoding", self.refusal("a.txt", encoding=given))

    def test_a_file_that_cannot_be_used_gets_its_cause(self):
        for name, content, words in [
            ("empty.md", " \n", "is empty"),
            ("data.bin", b"a\0b", "binary"),
            ("paper.PDF", b"%PDF-1.7", "pdftotext"),
            ("download", b"%PDF-1.7", "ends in .pdf"),
            ("old.doc", b"\xd0\xcf\x11\xe0\0", ".docx"),
            ("fake.png", "text", "not a PNG"),
            (".env", "A=b", "secrets"),
            ("long.md", "a" * 5_000_001, "long.md (5,000,001)"),
        ]:
            with self.subTest(name):
                self.write(name, content)
                self.assertIn(words, self.refusal(name))
        self.assertIn('Did you mean "empty.md"', self.refusal("emty.md"))
        self.assertIn("not a path", self.refusal("a\0b"))
        self.assertIn("no file", self.refusal("a" * 5000 + "/b"))

    def test_the_limit_counts_characters_and_not_bytes(self):
        self.write("long.md", "文" * 2_000_000)
        self.assertEqual(len(self.gather("long.md")[0]["long.md"]), 2_000_000)

    def test_too_large_names_the_largest_part_first(self):
        found = Material((Source("a", "x"), Source("b", "xxx")))
        self.assertIn(
            "more than the window. The largest parts: b (3), a (1)", str(gathering.too_large(found, "the window"))
        )

    def test_paths_are_relative_to_the_root_and_a_file_counts_once(self):
        path = self.write("docs/a.md", "A")
        os.chdir(path.parent)
        texts, _ = self.gather("a.md", path, ".", text="B\r\n", root=str(self.work))
        self.assertEqual(texts, {"docs/a.md": "A", "<text>": "B\n"})

    def test_a_topic_alone_has_no_material(self):
        self.assertEqual(gathering.gather(Request(topic="Move?")), Material())

    def test_a_named_image_is_attached(self):
        path = self.write("Shot.PNG", PNG)
        self.assertEqual(
            gathering.gather(Request(files=("Shot.PNG",))), Material(images=(str(path),), image_names=("Shot.PNG",))
        )

    def test_secrets_are_masked_and_counted(self):
        found = gathering.gather(Request(text="password: hunter2\n密码：123456\n"))
        self.assertEqual(found.sources[0].text, "password: [masked]\n密码：[masked]\n")
        self.assertEqual(found.omissions, (("<text>", "masked", 2),))

    def test_a_patch_is_split_by_file(self):
        patch = "Tidy up\n\n" + "".join(PATCH.format(name) for name in ("a.py", ".env", "yarn.lock"))
        self.write("fix.patch", patch.replace("\n", "\r\n"))
        omitted = {".env": "committed", "yarn.lock": "lock"}
        self.assertEqual(
            self.gather("fix.patch"), ({"fix.patch": "Tidy up\n\n", "a.py": PATCH.format("a.py")}, omitted)
        )
        self.assertEqual(self.gather(text=patch)[1], omitted)

    def test_a_coloured_diff_is_still_a_diff(self):
        coloured = "".join(f"\x1b[1m{line}\x1b[m\n" for line in PATCH.format("a.py").splitlines())
        self.assertEqual(self.gather(text=coloured)[0], {"a.py": PATCH.format("a.py")})

    def test_an_article_that_shows_a_diff_stays_whole(self):
        article = f"# Reading diffs\n\n```diff\n{PATCH.format('a.py')}```\n"
        self.write("post.md", article)
        self.assertEqual(self.gather("post.md")[0], {"post.md": article})

    @posix
    def test_a_pipe_or_a_device_is_refused_without_waiting(self):
        os.mkfifo("pipe")
        for name in ("pipe", os.devnull):
            self.assertIn("not a regular file", self.refusal(name))

    @posix
    def test_nothing_outside_a_confined_root_is_read(self):
        outside = self.write("private.md", "Private")
        root = self.write("root/a.md", "A").parent
        (root / "link.md").symlink_to(outside)
        (root / "up").symlink_to(self.work)
        confined = {"root": str(root), "confined": True}
        for name in ("../private.md", "../missing.md", outside, "link.md", "up/private.md", "..", "up"):
            self.assertIn("outside the workspace", self.refusal(name, **confined))
        self.assertEqual(self.gather(".", **confined), ({"a.md": "A"}, {"link.md": "link", "up": "link"}))


class FolderTest(MaterialTest):
    def test_what_is_left_out_is_listed(self):
        files = {
            "a/.env.local": ("A=b", "secret"),
            "a/Cargo.lock": ("x", "lock"),
            "a/app.min.js": ("x", "generated"),
            "a/api.go": ("// Code generated by protoc. DO NOT EDIT.\n", "generated"),
            "a/data.bin": (b"\0", "binary"),
            "a/gbk.txt": ("中文".encode("gbk"), "encoding"),
            "a/logo.png": (PNG, "image"),
            "a/paper.doc": (b"\xd0\xcf\0", "convert"),
            "a/blank.md": ("", "empty"),
        }
        for name, (content, _) in files.items():
            self.write(name, content)
        for name in ("a/b/keep.md", "a/.env.example", "a/node_modules/x/y.js", "a/nested/.git/HEAD"):
            self.write(name, "x")
        texts, omitted = self.gather("a")
        self.assertEqual(list(texts), ["a/.env.example", "a/b/keep.md"])
        expected = {name: reason for name, (_, reason) in files.items()}
        self.assertEqual(omitted, {**expected, "a/node_modules": "generated", "a/nested": "repository"})

    def test_gitignore_holds_outside_a_repository_but_not_against_a_named_file(self):
        self.write(".gitignore", "\ufeff*.log\r\n/docs/tmp/\r\n")
        self.write("docs/sub/.gitignore", "!keep.log\n.gitignore\n")
        for name in ("a.md", "a.log", "b.log", "tmp/x.md", "sub/keep.log"):
            self.write(f"docs/{name}", "x")
        texts, omitted = self.gather("docs", "docs/b.log")
        self.assertEqual(sorted(texts), ["docs/a.md", "docs/b.log", "docs/sub/keep.log"])
        self.assertEqual(omitted, {"docs": "ignored"})

    def test_a_named_folder_is_read_unless_it_holds_keys(self):
        for name in ("dist/a.js", ".ssh/work"):
            self.write(name, "x")
        self.assertEqual(self.gather("dist", ".ssh"), ({"dist/a.js": "x"}, {".ssh": "secret"}))

    def test_exclude_takes_names_paths_and_folders(self):
        self.write("a.md", "x")
        self.write("docs/old/b.txt", "x")
        for pattern in (
            "*.txt",
            "old",
            "old/",
            "./docs",
            "docs/*",
            "docs/**/b.txt",
            "docs/*.txt",
            str(self.work / "docs"),
        ):
            with self.subTest(pattern):
                kept = ["a.md", "docs/old/b.txt"] if pattern == "docs/*.txt" else ["a.md"]
                self.assertEqual(list(self.gather(".", exclude=(pattern,))[0]), kept)

    def test_the_refusal_names_a_large_file_that_was_never_read(self):
        self.write("a.txt", "a" * 5_000_001)
        self.write("z.txt", b"z" * 5_999_999 + b"\xff")
        self.assertIn("largest parts: z.txt (6,000,000), a.txt", self.refusal("."))

    def test_patterns_mean_what_they_mean_to_git(self):
        require(shutil.which("git"), "git")
        self.git("init", "-q")
        paths = ["a/b/c.md", "a/b/d.txt", "a/c.md", "b/a/x1", "c.md", "#n", "d/b", "d/[x]"]
        for path in paths:
            self.write(path, "x")
        patterns = [
            r"a",
            r"b/",
            r"/b",
            r"*.md",
            r"a/*.md",
            r"a/**",
            r"**/b",
            r"a/**/c.md",
            r"x?",
            r"*[0-9]",
            r"[^a]",
            r"\#n",
            r"#n",
            r"*",
            r"*/",
            r"c*",
            r"\[x\]",
            r"*.*",
        ]
        chance = random.Random(1)
        for _ in range(60):
            lines = [chance.choice(["", "", "!"]) + pattern for pattern in chance.choices(patterns, k=3)]
            self.write(".git/info/exclude", "\n".join(lines))
            kept = [path for path in sorted(paths) if not globs.covers(globs.parse(lines), path)]
            self.assertEqual(kept, self.git("ls-files", "-o", "--exclude-standard").split(), lines)
