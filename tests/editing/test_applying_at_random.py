"""Random findings on random texts: only the quoted spans change, whatever else has happened to the file."""

import random
import unittest

from council.editing import documents
from council.editing.documents import Choice
from council.material import secrets
from council.model.plan import Source
from council.model.verdict import Finding

WORDS = "the the a cat cats sat on mat 40% of 图书馆 。 ， naïve 🙂 x_1 (so) -".split()
SECRET = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"


def words(chance, count):
    return " ".join(chance.choices(WORDS, k=count))


def case(chance, distinct):
    """A text, and findings that do not touch one another."""
    pieces, findings, size = ["Title\n"], [], 6
    for number in range(chance.randint(1, 12)):
        gap = f"{words(chance, chance.randint(1, 9))}{chance.choice([' ', chr(10), chr(10) * 2])}"
        gap += f"item{number} " if distinct else ". "
        old = words(chance, chance.randint(1, 4))
        new = chance.choice(["", f"{old}s", f"{old} new", f"new {old}", f"{old}\nnew", old[1:], f"改{number}"])
        span = (size + len(gap), size + len(gap) + len(old))
        pieces += [gap, old, f" end{number} " if distinct else " ; "]
        size = span[1] + len(pieces[-1])
        findings.append(Finding(f"A{number}", "improvement", "Wrong.", old, path="a", span=span, replacement=new))
    return "".join(pieces), findings


def expected(text, findings):
    for item in sorted(findings, key=lambda item: item.span, reverse=True):
        text = text[: item.span[0]] + item.replacement + text[item.span[1] :]
    return text


class AtRandom(unittest.TestCase):
    def run_on(self, text, findings, wanted, content, codec="utf-8", undo=False):
        return documents.plain(Choice(Source("a", text), findings, set(wanted), undo), content, codec).content

    def test_some_then_all_then_again_then_undone_in_any_saved_form(self):
        for seed in range(300):
            chance = random.Random(seed)
            text, findings = case(chance, distinct=False)
            ending, mark = chance.choice(["\n", "\r\n", "\r"]), chance.choice(["", "\ufeff"])
            codec, tail = chance.choice(["utf-8", "utf-16-le", "gb18030"]), chance.choice(["", f"\nkey {SECRET}\n"])

            def saved(made, form=(text, ending, mark, codec, tail)):
                return (form[2] + (expected(form[0], made) + form[4]).replace("\n", form[1])).encode(form[3])

            some, shown = chance.sample(findings, len(findings) // 2), secrets.mask(text + tail)[0]
            with self.subTest(seed=seed):
                self.assertEqual(self.run_on(shown, findings, some, saved([]), codec), saved(some))
                self.assertEqual(self.run_on(shown, findings, findings, saved(some), codec), saved(findings))
                self.assertEqual(self.run_on(shown, findings, findings, saved(findings), codec), saved(findings))
                self.assertEqual(self.run_on(shown, findings, findings, saved(findings), codec, True), saved([]))

    def test_the_users_own_edits_survive_applying_and_undoing(self):
        for seed in range(300):
            chance = random.Random(seed)
            text, findings = case(chance, distinct=True)
            added = {n: f"\n{words(chance, 6)}\n" for n in chance.sample(range(12), 4)}

            def edited(version, added=added):
                for number, more in added.items():
                    version = version.replace(f" end{number} ", f" end{number} {more}")
                return f"A new opening.\n{version}".encode()

            before, after = edited(text), edited(expected(text, findings))
            with self.subTest(seed=seed):
                self.assertEqual(self.run_on(text, findings, findings, before), after)
                self.assertEqual(self.run_on(text, findings, findings, after), after)
                self.assertEqual(self.run_on(text, findings, findings, after, undo=True), before)
