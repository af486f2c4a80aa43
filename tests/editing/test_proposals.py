"""A model's edits become a patch that git applies."""

import random

from council.base.errors import CouncilError
from council.editing import proposals
from tests import support


class Edits(support.CliTest):
    def setUp(self):
        super().setUp()
        self.git("init")
        self.git("config", "core.autocrlf", "false")

    def apply(self, *changes, root=""):
        given = [dict(zip(("path", "old", "new"), change)) for change in changes]
        patch, paths = proposals.to_patch(str(self.work / root), str(self.work), given)
        (self.tmp / "x.patch").write_bytes(patch.encode())
        self.git("apply", str(self.tmp / "x.patch"))
        return paths

    def test_git_makes_exactly_the_edit(self):
        dice = random.Random(8)
        pieces = ["a\n", "\n", "-- b\n", "中\u2028文", "\f", "@@ -1 +1 @@\n", "\\ x\n", "  "]
        for _ in range(60):
            start, end, new = ("".join(dice.choices(pieces, k=dice.randrange(8))) for _ in range(3))
            name = dice.choice(["a.py", "my notes.md", "文档/说明.md"])
            path = self.write(name, f"{start}HERE{end}")
            self.assertEqual(self.apply((name, "HERE", new)), [name])
            self.assertEqual(path.read_bytes().decode(), start + new + end)

    def test_a_file_keeps_its_line_ends_and_its_byte_order_mark(self):
        path = self.write("a.txt", "\ufeffone\r\ntwo\r\nthree")
        self.apply(("a.txt", "one\ntwo", "1\n2\n2.5"), ("./a.txt", "three", "3"))
        self.assertEqual(path.read_bytes().decode(), "\ufeff1\r\n2\r\n2.5\r\n3")

    def test_a_patch_names_files_from_the_top_of_the_repository(self):
        self.write("app/empty.py", "")
        changes = [("new/b.py", "", "b\n"), (str(self.work / "app/empty.py"), "", "c\n")]
        self.assertEqual(self.apply(*changes, root="app"), ["app/new/b.py", "app/empty.py"])
        self.assertEqual((self.work / "app/new/b.py").read_text(), "b\n")

    def test_an_edit_that_cannot_be_made_says_why(self):
        self.write("a.py", "x = 1\nx = 1\nyyy\n")
        self.write("b.bin", b"\xff\xfe")
        for change, why in [
            (("a.py", "z", "1"), "occurs 0 times"),
            (("a.py", "x = 1", "2"), "occurs 2 times"),
            (("a.py", "yy", "2"), "occurs 2 times"),
            (("a.py", "", "2"), "the file exists"),
            (("a.py", "yyy", "yyy"), "change nothing"),
            (("c.py", "x", "2"), "does not exist"),
            (("b.bin", "x", "2"), "UTF-8"),
            ((".", "", "2"), "UTF-8"),
            (("../c.py", "", "2"), "outside"),
            ((".git/config", "core", "2"), "outside"),
            (("a\nb", "", "2"), "not a file's name"),
        ]:
            with self.subTest(change), self.assertRaisesRegex(CouncilError, why):
                self.apply(change)
