import random
import re
import unittest

from council.material import diffs, mentions, parts
from council.model.plan import Source


def prose(paragraphs, sentence="The ferry left at dawn with {} people aboard. ", each=4):
    return "\n\n".join("".join(sentence.format(n) for _ in range(each)).strip() for n in range(paragraphs)) + "\n"


def functions(count, name="f"):
    return "".join(f"def {name}{n}(x):\n    y = x + {n}\n\n    return y * 2\n\n\n" for n in range(count))


def added(path, text):
    return Source(path, "".join(diffs.addition(path, text)[2:]), "diff")


def texts(sources, count):
    stretches = parts.Scale(sources).divide(count)
    return ["".join(one.text for one in parts.excerpts(sources, stretch)) for stretch in stretches]


class Dividing(unittest.TestCase):
    def test_cuts_fall_at_the_largest_unit_that_keeps_the_parts_even(self):
        for name, source, opening in (
            ("paragraphs", Source("a.md", prose(60)), r"The ferry"),
            ("one paragraph", Source("a.md", prose(1, each=300)), r"The ferry"),
            ("wrapped", Source("a.md", prose(1, each=300).replace("at ", "at\n")), r"\n?The ferry"),
            ("Chinese", Source("a.md", prose(1, "渡船在黎明出发，船上有{}人。", 300)), "渡船"),
            ("functions", Source("a.py", functions(100)), r"def f"),
            ("a diff", added("a.py", functions(100)), r"\+def f"),
        ):
            with self.subTest(name):
                cut = texts((source,), 6)
                self.assertEqual(len(cut), 6)
                self.assertLess(max(map(len, cut)) / min(map(len, cut)), 1.3)
                for text in cut[1:]:
                    self.assertTrue(re.match(opening, text), text[:40])

    def test_a_paragraph_smaller_than_a_part_stays_whole(self):
        for text in texts((Source("a.md", prose(8, each=30)),), 6)[:-1]:
            self.assertTrue(text.endswith("\n\n"))

    def test_files_of_a_size_are_a_part_each(self):
        sources = tuple(added(f"{n}.py", functions(20 + n % 2)) for n in range(6))
        self.assertEqual(texts(sources, 6), [source.text for source in sources])

    def test_tests_and_docs_in_a_diff_weigh_less(self):
        weights = {
            path: parts.Scale([added(path, functions(50))]).weight
            for path in ("src/latest.py", "tests/a.py", "src/a_test.go", "src/a.spec.ts", "README.md")
        }
        code = weights.pop("src/latest.py")
        self.assertLess(max(weights.values()), code / 2)

    def test_any_material_is_covered_once_and_each_part_knows_its_line(self):
        chance = random.Random(5)
        for _ in range(150):
            units = chance.sample(["a", " ", "\n", "\n\n", ". ", "。", "字", "😀", "# ", "\n@@ -1 +9 @@\n"], 3)
            sources = tuple(
                Source(name, "".join(chance.choices(units, k=chance.choice((0, 1, 30, 900)))))
                for name in chance.choices(("a.md", "b.py"), k=chance.randint(1, 4))
            )
            if not any(source.text for source in sources):
                continue
            count = chance.randint(1, 9)
            cut, stretches = texts(sources, count), parts.Scale(sources).divide(count)
            self.assertEqual("".join(cut), "".join(source.text for source in sources))
            self.assertTrue(all(cut) and len(cut) <= count)
            for one, around in zip(stretches, mentions.contexts(sources, stretches, code=False)):
                self.assertEqual(one.line, sources[one.first].text[: one.start].count("\n") + 1)
                for scrap in around:
                    self.assertTrue(scrap[2:4] <= one[:2] or scrap[:2] >= one[2:4], (scrap, one))

    def test_a_part_of_a_diff_starts_at_its_new_line(self):
        hunks = "".join(f"@@ -{n},3 +{n + 7},3 @@\n a\n-b\n+c\n d\n" for n in range(10, 900, 10))
        source = Source("a.py", f"--- a/a.py\n+++ b/a.py\n{hunks}", "diff")
        numbers = diffs.new_lines(source.text)
        for row, start in enumerate(match.end() for match in re.finditer("\n", source.text[:-1])):
            if row > 0:
                self.assertEqual(parts.line_at(source, start), numbers[row + 1] or numbers[row + 2])


class Context(unittest.TestCase):
    def test_a_part_is_shown_a_distant_mention_of_its_names(self):
        for code, path, filler, early, late in (
            (False, "a.md", prose(200, "It rained. ", 9), "We met Okonkwo in Lagos.\n\n", "I miss Okonkwo.\n"),
            (True, "a.py", "x = 1\n\n" * 3000, "def load_rows(path, limit):\n", "load_rows(path)\n"),
        ):
            sources = (Source(path, filler + early + filler * 2 + late),)
            stretches = parts.Scale(sources).divide(4)
            around = mentions.contexts(sources, stretches, code)[-1]
            shown = "".join(sources[0].text[one.start : one.end] for one in around)
            self.assertIn(early.strip(), shown)
            self.assertLess(len(shown), len(sources[0].text) / 16)
