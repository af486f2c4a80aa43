import difflib
import random
import unittest

from council.material import diffs

SERIES = (
    r"""From 1a2b Mon Sep 17 00:00:00 2001
Subject: Tidy up

---
diff --git "a/\346\226\207.md" "b/\346\226\207.md"
--- "a/\346\226\207.md"
+++ "b/\346\226\207.md"
@@ -1 +1 @@
-old
+new
diff --git a/old name.txt b/new name.txt
similarity index 100%
rename from old name.txt
rename to new name.txt
diff --git a/a b/c.png b/a b/c.png
GIT binary patch
literal 3
KcmZQzWC8#H2LJ>B

diff --git a/gone.py b/gone.py
deleted file mode 100644
--- a/gone.py
+++ /dev/null
@@ -1 +0,0 @@
-pass
"""
    + "-- \n2.39.5\n"
)


class NewLinesTest(unittest.TestCase):
    def test_a_removed_line_has_the_number_of_the_next_and_headers_have_none(self):
        text = "--- a/x\n+++ b/x\n@@ -4,3 +7,3 @@ def f():\n a\n-b\n+c\n\n\\ No newline at end of file\n"
        self.assertEqual(diffs.new_lines(text), [None, None, None, 7, 8, 8, 9, None])

    def test_wrong_counts_in_a_pasted_diff_lose_no_line(self):
        self.assertEqual(diffs.new_lines("@@ -1 +1 @@\n-a\n+b\n+c\n d"), [None, 1, 1, 2, 3])

    def test_numbers_agree_with_the_new_file_even_when_lines_look_like_headers(self):
        chance = random.Random(1)
        words = ["a", "b", "", "- ", "-- a/x", "++ b/x", "@@ -1 +1 @@", "diff --git a/x b/x", "\f", "\u2028"]
        for _ in range(1000):
            old, new = (chance.choices(words, k=chance.randint(0, 12)) for _ in range(2))
            lines = list(difflib.unified_diff(old, new, "a/x", "b/x", n=chance.randint(0, 2), lineterm=""))
            text = "".join(f"{line}\n" for line in lines)
            numbers = diffs.new_lines(text)
            self.assertEqual(len(numbers), len(lines))
            for line, number in list(zip(lines, numbers))[2:]:
                if line[0] in "+ ":
                    self.assertEqual(new[number - 1], line[1:], text)
            self.assertEqual(len(diffs.split(text)[0]), old != new, text)


class SplitTest(unittest.TestCase):
    def test_each_file_gets_its_new_path_and_the_message_is_kept_apart(self):
        files, prose = diffs.split(SERIES)
        self.assertEqual([file.path for file in files], ["文.md", "new name.txt", "a b/c.png", "gone.py"])
        self.assertEqual([file.is_binary for file in files], [False, False, True, False])
        self.assertEqual(files[1].old_path, "old name.txt")
        self.assertEqual(files[3].hunks, "@@ -1 +0,0 @@\n-pass\n")
        self.assertIn("Subject: Tidy up", prose)
        self.assertIn("+++ b/文.md", diffs.readable(files[0].header))

    def test_plain_diff_output_is_split_too(self):
        text = "".join(f"--- {name}.orig\t2026-01-01\n+++ {name}\t2026-01-02\n@@ -1 +1 @@\n-a\n+b\n" for name in "xy")
        self.assertEqual([file.path for file in diffs.split(text)[0]], ["x", "y"])

    def test_a_damaged_diff_never_raises(self):
        chance = random.Random(2)
        for _ in range(500):
            lines = chance.choices(SERIES.split("\n"), k=12)
            text = "".join(line[: chance.choice([99, 99, 12, 4])] + "\n" for line in lines)
            self.assertEqual(len(diffs.new_lines(text)), 12)
            self.assertTrue(all(diffs.readable(file.header) for file in diffs.split(text)[0]))
