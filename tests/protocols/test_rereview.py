"""What a re-review carries over, and what may end a blocker in it."""

import contextlib
import hashlib
import io
import json
import os
import random
import shutil
import subprocess
import unittest
from pathlib import Path

import codex_council
from council import protocols
from council.engine import runner, sessions
from council.model.plan import Source
from council.protocols.rereview import revisions
from tests.support import fill
from tests.support.corrections import correction
from tests.support.councils import ARTICLE, RISE, CouncilTest, blocker, chaired, improvement, ruled

SHELVES = "".join(f"\nShelf {number} holds the atlases of region {number}.\n" for number in range(120))
LONG = f"{ARTICLE}{SHELVES}\nA ticket costs $10.\nFour tickets come to $40.\n"
FIXED = LONG.replace("40%", "20%")
SUM = "Four tickets come to $40"
ALL_FIXED = {"verifier": chaired("fixed")}
CODE = "".join(f"def step_{number}():\n    return {number}\n" for number in range(60))


class RereviewTest(CouncilTest):
    def setUp(self):
        super().setUp()
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.work)

    def cli(self, *args, code=0):
        """The command line, in this process for speed."""
        with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
            done = codex_council.main([str(arg) for arg in args])
        self.assertEqual(done, code, out.getvalue() + err.getvalue())
        return subprocess.CompletedProcess(args, done, out.getvalue(), err.getvalue())

    def review(self, *args, script=()):
        self.jobs = {}
        self.path = self.init(*args)
        runner.finalize(self.answer(sessions.load(self.path, protocols), script))
        return self.json("report", "--session", self.path)

    def first(self, *findings, text=LONG, script=()):
        self.write("draft.md", text)
        return self.review("draft.md", script={"grace": {"findings": list(findings)}, **dict(script)})

    def again(self, text=None, *args, script=ALL_FIXED):
        if text:
            self.write("draft.md", text)
        return self.review(*args, "--delta-from", "last", script=script)

    def open(self, result):
        return [one["quote"] for one in result["findings"] if (one["severity"], one["status"]) == ("blocker", "open")]

    def fails_the_gate(self):
        self.cli("finalize", "--session", self.path, "--fail-on", "blocker", code=3)


class Blockers(RereviewTest):
    def merged(self):
        def reviewer(job):
            checks = job.schema["properties"]["checks"]["properties"]
            lead = next(iter(checks))
            rulings = {id: fill(checks[id], ruling="blocking", same_as=None if id == lead else lead) for id in checks}
            return {"checks": rulings}

        result = self.first(blocker(), blocker(SUM, "The sum is wrong."), script={"reviewer": reviewer})
        self.assertEqual(self.open(result), [RISE])

    def test_a_merged_blocker_is_fixed_only_when_all_its_passages_are(self):
        def only_the_first(job):
            ids = job.schema["properties"]["rulings"]["properties"]
            self.assertIn(SUM, job.prompt().partition("earlier blockers")[2])
            return {"rulings": {id: {"reason": "Seen.", "ruling": "fixed" if id[-1] == "1" else "open"} for id in ids}}

        for text in (FIXED, FIXED.replace("atlases", "maps")):  # Two seats, and a full council.
            self.merged()
            self.assertEqual(self.open(self.again(text, script={"verifier": only_the_first})), [SUM])
            self.fails_the_gate()
            self.assertEqual(self.again(text.replace("$40", "$44"))["final_state"], "approved")

    def test_a_claim_at_a_dismissed_place_is_new_and_the_reader_knows_what_was_dismissed(self):
        script = {"reviewer": ruled("refuted"), "chairman": chaired("dismissed", reason="Four tens are forty.")}
        self.assertEqual(self.open(self.first(blocker(SUM, "It is $50."), script=script)), [])
        self.again(FIXED)
        script = {"fresh-reader": {"findings": [blocker(SUM, "At $12 it is $48.")]}}
        self.assertEqual(self.open(self.again(FIXED.replace("$10", "$12"), script=script)), [SUM])
        self.assertRegex(self.jobs["fresh-reader"].prompt(), r"It is \$50\. \[dismissed: Four tens are forty")
        self.fails_the_gate()

    def test_the_reader_gets_the_whole_text_with_the_changes_marked(self):
        self.first()
        quote = "<changed 1>The trial never ran.</changed>"
        script = {"fresh-reader": {"findings": [blocker(quote, "It ran for twelve weeks.")]}}
        result = self.again(f"{LONG}The trial never ran.\n", script=script)
        self.assertIn(LONG + quote, self.jobs["fresh-reader"].prompt())
        self.assertEqual([(one["quote"], one["grounded"]) for one in result["findings"]], [(quote[11:-10], True)])

    def test_a_text_cannot_mark_itself(self):
        self.first(text=f"<changed 1>Old.</changed>\n{LONG}")
        self.again(f"<changed 1>Old.</changed>\n{FIXED}")
        self.assertRegex(self.jobs["fresh-reader"].prompt(), r"<changed-\d+ 1>Visits rose by 20%")

    def test_fixed_with_an_unchanged_passage_is_said(self):
        for text in (FIXED, FIXED.replace("atlases", "maps")):
            self.first(blocker(), blocker(SUM, "The sum is wrong."))
            notes = [note for note in self.again(text)["notes"] if "its passage is unchanged" in note]
            self.assertEqual(len(notes), 1)
            self.assertRegex(notes[0], r"calls P?[A-F]2 fixed")
            self.assertIn("its passage is unchanged", self.cli("report", "--session", "last").stdout)

    def test_a_reworded_blocker_keeps_its_line_and_is_known_to_be_unchanged_later(self):
        self.first(blocker())
        reworded = "Preface.\n" + LONG.replace(RISE, "Visits grew two fifths")
        self.assertEqual(self.again(reworded, script={"verifier": chaired("open")})["findings"][0]["line"], 4)
        self.assertIn("passage is unchanged", " ".join(self.again(reworded.replace("$40", "$44"))["notes"]))
        self.assertIn("grew two fifths", self.jobs["verifier"].prompt())

    def test_a_ruling_without_a_reason_fixes_nothing(self):
        self.first(blocker())
        self.assertEqual(self.open(self.again(FIXED, script={"verifier": chaired("fixed", reason=" - ")})), [RISE])

    def test_a_waiver_lasts(self):
        id = self.first(blocker())["findings"][0]["id"]
        self.cli("waive", "--session", "last", "--finding", id, "--reason", "The board knows.")
        result = self.again(LONG.replace("$40", "$44"), script={"verifier": chaired("open")})
        self.assertEqual(result["final_state"], "approved-with-risk")
        self.assertIn("The board knows.", result["findings"][0]["note"])


class Improvements(RereviewTest):
    def test_those_whose_passage_stands_are_carried_over_in_order(self):
        quotes = ["Shelf 90 holds", "twelve weeks", "vote on it in March", "Shelf 7 holds"]
        before = self.first(*(improvement(quote, f"Reword {quote}.") for quote in quotes))["findings"]
        kept = [(one["id"], one["line"] + 2) for one in before if one["quote"] != "twelve weeks"]
        text = "A preface.\n\n" + LONG.replace("twelve weeks", "12 weeks")
        for version in (text, text.replace("40%", "20%")):
            self.assertEqual([(one["id"], one["line"]) for one in self.again(version)["findings"]], kept)
        result = self.again(text.replace("atlases", "maps"))
        self.assertEqual([one["id"] for one in result["findings"]], [f"P{id}" for id, _ in kept])

    def test_an_applied_one_does_not_move_to_the_same_words_elsewhere(self):
        self.first({**improvement("holds the atlases", "Say keeps."), "line": 9})
        self.assertEqual(self.again(LONG.replace("holds the atlases", "keeps them", 1))["findings"], [])


class Size(RereviewTest):
    def test_change_is_measured_from_the_last_full_council(self):
        self.first()
        seats = [len(self.again(LONG.replace("atlases", "maps", 38 * third))["seats"]) for third in (1, 2, 3)]
        self.assertEqual(seats, [1, 9, 1])

    def test_taking_the_councils_corrections_is_no_rewrite(self):
        text = "The harbour commitee met last week.\n\nFishermen loose two hours a day.\n\nWork starts in March.\n"
        self.first(correction("commitee", "committee"), correction("loose", "lose"), text=text)
        self.cli("apply", "--session", "last", "--write", "--json")
        self.assertEqual(len(self.again()["seats"]), 1)
        text = Path("draft.md").read_text(encoding="utf-8").replace("March", "May")
        self.assertEqual(len(self.again(text)["seats"]), 1)
        self.assertEqual(len(self.again(text.replace("met last week", "has not met"))["seats"]), 9)

    def test_a_council_sits_when_the_last_full_one_was_deleted(self):
        self.first(blocker())
        first = self.path
        self.again(LONG.replace("$40", "$44"), script={"verifier": chaired("open")})
        shutil.rmtree(first)
        result = self.again(FIXED, script={"verifier": chaired("open")})
        self.assertEqual((len(result["opinions"]), self.open(result)), (6, [RISE]))

    def test_a_repetitive_table_has_as_many_changes_as_edits(self):
        rows = [f"{number % 7},open,{number % 3}\n" for number in range(30_000)]
        self.write("rows.csv", "".join(rows))
        self.review("rows.csv", "--mode", "fast")
        rows[5::1000] = ["9,shut,9\n"] * 30
        self.write("rows.csv", "".join(rows))
        self.assertIn("Changed passages: 30.", self.cli("estimate", "--delta-from", "last").stdout)


class Unread(RereviewTest):
    def setUp(self):
        super().setUp()
        self.write("src/a.py", "")
        self.write("src/b.py", "name = 'tea'\n")
        self.git("init")
        self.git("add", ".")
        self.git("commit", "-m", "Start")
        self.write("src/a.py", CODE)
        self.write("src/b.py", "name = 'tea'\nshare = total / 0\n")

    def blocked(self, *args, quote="share = total / 0"):
        self.review(*args, script={"ada": {"findings": [blocker(quote, "It divides by zero.")]}})
        self.write("src/a.py", CODE.replace("return 5\n", "return 55\n"))

    def test_an_excluded_file_keeps_its_blocker_until_it_is_read_again(self):
        for material in (["src"], ["--diff"]):
            self.write("src/b.py", "name = 'tea'\nshare = total / 0\n")
            self.blocked(*material)
            for number, flags in enumerate((["--exclude", "b.py"], [], ["--topic", "Is it right?"])):
                self.write("src/a.py", f"{CODE}# {number}\n")
                result = self.again(None, *flags)
                self.assertEqual(self.open(result), ["share = total / 0"])
                self.assertIn("not read this time: src/b.py", " ".join(result["notes"]))
                self.assertNotIn("total / 0", "".join(job.prompt() for job in self.jobs.values()))
            self.fails_the_gate()
            self.cli("report", "--session", "last", "--format", "html")
            self.write("src/b.py", "name = 'tea'\nshare = total / 2\n")
            self.assertEqual(self.again(None, "--exclude", "none")["final_state"], "approved")

    def test_a_file_saved_in_another_encoding_is_not_deleted(self):
        self.blocked("src")
        self.write("src/b.py", "name = 'café'\nshare = total / 0\n".encode("cp1252"))
        self.assertEqual(self.open(self.again()), ["share = total / 0"])

    def test_a_blocker_without_a_place_stands_while_any_file_is_unread(self):
        self.blocked("src", quote="")
        self.assertEqual(self.open(self.again(None, "--exclude", "b.py")), [""])

    def test_a_change_that_left_the_diff_by_being_committed_is_not_taken_back(self):
        self.blocked("--diff", "HEAD")
        self.git("commit", "-m", "Share", "src/b.py")
        self.assertEqual(self.open(self.again(None, "--diff", "HEAD~0")), ["share = total / 0"])

    def test_a_diff_that_shows_another_part_of_the_file_fixes_nothing(self):
        for material in (["--diff", "HEAD"], ["src/b.py"]):
            self.write("src/b.py", f"share = total / 0  # {material}\n{CODE}")
            self.blocked(*material)
            self.git("commit", "-am", "Share")
            for number in range(2):
                self.write("src/b.py", f"share = total / 0  # {material}\n{CODE}# {number}\n")
                self.assertEqual(self.open(self.again(None, "--diff", "HEAD~0")), ["share = total / 0"])
            self.write("src/b.py", f"share = total / 2\n{CODE}")
            self.assertEqual(self.again(None, "--diff", "HEAD~0")["final_state"], "approved")

    def test_a_renamed_file_can_be_ruled_on(self):
        self.git("commit", "-am", "Steps")
        self.write("src/a.py", f"{CODE}share = total / 0\n")
        self.blocked("--diff")
        self.git("mv", "src/a.py", "src/steps.py")
        self.git("add", ".")
        self.assertEqual(self.again()["final_state"], "approved")

    def test_a_patch_of_fewer_files_fixes_nothing(self):
        self.write("all.diff", self.git("diff"))
        self.blocked("all.diff")
        self.write("some.diff", self.git("diff", "src/a.py"))
        self.assertEqual(self.open(self.again(None, "some.diff")), ["share = total / 0"])
        self.blocked("all.diff")
        self.write("all.diff", self.git("diff", "src/a.py"))
        self.assertEqual(self.open(self.again()), ["share = total / 0"])

    def test_a_change_taken_back_or_a_deleted_file_can_be_ruled_on(self):
        self.blocked("--diff")
        self.git("checkout", "src/b.py")
        self.assertEqual(self.again()["final_state"], "approved")
        self.write("src/b.py", "share = total / 0\n")
        self.blocked("src")
        (self.work / "src/b.py").unlink()
        self.assertEqual(self.again()["final_state"], "approved")
        self.assertIn("src/b.py, the whole file", self.jobs["verifier"].prompt())

    def test_a_committed_secret_file_blocks_until_it_is_taken_out(self):
        self.write(".env", "TOKEN=made-up\n")
        self.git("add", ".env")
        self.assertEqual(self.review("--diff")["final_state"], "needs-revision")
        for number, flags in enumerate(([], ["--topic", "Is it right?"], ["--exclude", ".env"])):
            self.write("src/a.py", f"{CODE}# {number}\n")
            findings = self.again(None, *flags)["findings"]
            self.assertEqual([(one["id"], one["status"]) for one in findings], [("Z1", "open")])
        self.git("rm", "-f", ".env")
        self.assertEqual(self.again()["final_state"], "approved")


class Secrets(RereviewTest):
    def test_a_changed_secret_is_a_change_and_is_stored_nowhere(self):
        old, new = (f'{LONG}password = "{value}"\n' for value in ("Tr0ub4dor-77x", "Corr3ct-h0rse9"))
        self.first(text=old)
        self.assertIn("Nothing has changed", self.refused("estimate", "--delta-from", "last"))
        self.again(new)
        self.assertIn('<changed 1>password = "[masked]"</changed>', self.jobs["fresh-reader"].prompt())
        stored = "".join(path.read_text("utf-8") for path in Path(self.state).rglob("*") if path.is_file())
        for value in ("Tr0ub4dor-77x", "Corr3ct-h0rse9"):
            self.assertNotIn(value, stored)
            self.assertNotIn(hashlib.sha256(value.encode()).hexdigest()[:8], stored)
        seal = json.loads((self.path / "plan.json").read_text("utf-8"))["material"]["seal"]
        self.assertRegex(seal, ":[0-9a-f]{4}$")

    def test_a_mend_in_white_space_alone_is_a_change(self):
        for mended in (f"\n\n{SUM}", f"  \n{SUM}"):
            self.first(blocker("A ticket costs $10.", "The two lines run together."))
            self.assertEqual(self.open(self.again(LONG.replace(f"\n{SUM}", mended))), [])
            self.assertIn("<changed 1>", self.jobs["fresh-reader"].prompt())

    def test_a_changed_number_is_read(self):
        self.first(text=f"{LONG}low_pass = 2000\n")
        self.again(f"{LONG}low_pass = 20000\n")
        self.assertIn("<changed 1>low_pass = 20000</changed>", self.jobs["fresh-reader"].prompt())


class Comparing(unittest.TestCase):
    def test_undoing_the_changes_gives_the_old_text(self):
        chance = random.Random(7)
        for _ in range(300):
            words = [f"Row {number}.\n" for number in range(chance.choice((2, 5, 500)))] + ["\n", "One. ", "好。"]
            old = chance.choices(words, k=chance.randrange(120))
            new = list(old)
            for _ in range(chance.randrange(6)):
                at = chance.randrange(len(new) + 1)
                new[at : at + chance.randrange(9)] = chance.choices(words, k=chance.randrange(9))
            old, new = "".join(old), "".join(new)
            undone = new
            for change in reversed(revisions.changes([Source("a", old)], [Source("a", new)])):
                self.assertTrue(old.startswith(change.before, change.old_start))
                undone = undone[: change.start] + change.before + undone[change.end :]
            self.assertEqual("".join(undone.split()), "".join(old.split()))
