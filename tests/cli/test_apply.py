"""`apply`, from a session's findings to the user's file."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from unittest import mock

from council.material import readers
from council.material.readers import embedded
from council.model.events import Reworded
from tests.editing.word.documents import document
from tests.material.readers import files
from tests.support import fill, require
from tests.support.corrections import CORRECTED, DRAFT, SLIPS, CorrectingTest, correction

SECRET = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"


def reasons(result):
    return {one["id"]: one["reason"] for one in result["skipped"]}


class Text(CorrectingTest):
    def test_without_write_it_prints_a_diff_that_git_takes(self):
        self.review(text=DRAFT.rstrip())
        printed = self.cli("apply", "--session", "last")
        self.assertEqual(self.read(), DRAFT.rstrip())
        self.assertIn("--write", printed.stderr)
        self.git("apply", self.write("edits.patch", printed.stdout))
        self.assertEqual(self.read(), CORRECTED.rstrip())

    def test_writing_twice_is_harmless_and_the_session_is_only_read(self):
        self.review()
        stored = {path: path.stat().st_mtime_ns for path in self.state.rglob("*")}
        self.assertIn("--delta-from", self.apply("--write")["commands"]["rereview"])
        self.assertEqual(self.apply("--write")["already"], self.ids)
        self.assertEqual(self.read(), CORRECTED)
        self.assertEqual({path: path.stat().st_mtime_ns for path in self.state.rglob("*")}, stored)

    def test_only_skip_and_output(self):
        self.review()
        self.apply("--only", f"{self.ids[0].lower()},{self.ids[1]}", "--output", "copy.md")
        self.assertEqual(self.read("copy.md"), DRAFT.replace("40%", "20%").replace("recieve", "receive"))
        self.assertEqual(self.read(), DRAFT)
        self.apply("--skip", self.ids[0], "--write")
        self.assertEqual(self.read(), CORRECTED.replace("20%", "40%"))

    def test_undo_keeps_later_edits(self):
        self.review()
        self.apply("--write")
        self.write("draft.md", "Preface.\n\n" + CORRECTED.replace("rose by 20%", "rose by a fifth"))
        self.assertEqual(reasons(self.apply("--undo")), {self.ids[0]: "moved-on"})
        self.assertEqual(self.read(), "Preface.\n\n" + DRAFT.replace("rose by 40%", "rose by a fifth"))

    def test_an_undo_with_nothing_to_undo_says_so(self):
        self.review()
        self.assertIn("nothing was undone", self.cli("apply", "--session", "last", "--undo").stdout)

    def test_an_edit_in_the_users_own_words_is_already_in(self):
        self.review([SLIPS[0]])
        with self.session.changing():
            self.session.add(Reworded(self.ids[0], "rose by a fifth"))
        self.write("draft.md", DRAFT.replace("40%", "a fifth"))
        result = self.apply("--write")
        self.assertEqual((result["already"], result["skipped"]), (self.ids, []))

    def test_a_folder_that_was_moved_is_corrected_from_inside_it(self):
        self.review()
        self.work = self.work.rename(self.work.with_name("moved"))
        self.apply("--write")
        self.assertEqual(self.read(), CORRECTED)

    def test_a_gbk_file_gets_no_character_that_gbk_lacks(self):
        text = "同事们再接再励。\n谢谢大家。\n"
        slips = [correction("再接再励", "再接再厉"), correction("谢谢大家", "谢谢大家🙂")]
        self.review(slips, text=text.encode("gbk"), encoding="gbk")
        self.assertEqual(reasons(self.apply("--write")), {self.ids[1]: "encoding"})
        self.assertEqual((self.work / "draft.md").read_bytes().decode("gbk"), text.replace("励", "厉"))

    def test_a_file_that_has_changed(self):
        self.review([correction("40%", "20%")])
        line = DRAFT.split("\n")[2]
        cases = {
            "moved": (DRAFT.replace(line, "") + line, ""),
            "rewritten": (DRAFT.replace(line, "More people came."), "moved-on"),
            "its like elsewhere": (DRAFT.replace(line, "More came.") + "\nSome 40% are children.\n", "moved-on"),
            "doubled": (DRAFT.replace(line, f"{line}\n{line}"), "ambiguous"),
            "a longer number": (DRAFT.replace("40%", "140%"), "moved-on"),
        }
        for name, (now, reason) in cases.items():
            with self.subTest(name):
                self.write("draft.md", now)
                self.assertEqual([*reasons(self.apply("--write")).values()], [reason] if reason else [])
                self.assertEqual(self.read(), now if reason else now.replace("40%", "20%"))

    def test_two_seats_mending_one_fault_get_one_edit(self):
        other = correction("cat stay in", "cat stays in", claim="The verb needs its ending.")
        self.review([SLIPS[3]], {"grace": {"findings": [other]}})
        self.apply("--write")
        self.apply("--write")
        self.assertIn(self.read(), (DRAFT.replace("cat", "cats"), DRAFT.replace("stay", "stays")))

    def test_two_seats_that_drop_either_half_of_a_doubled_word_make_one_correction(self):
        verdict = self.review(
            [correction("and the the board", "and the board")], {"grace": {"findings": [correction("the the", "the")]}}
        )
        self.assertEqual([len(one.authors) for one in verdict.findings], [2])
        for flag, text in (("--write", DRAFT.replace("the the", "the")),) * 2 + (("--undo", DRAFT),):
            self.assertEqual((self.apply(flag)["skipped"], self.read()), ([], text))

    def test_a_typo_in_another_seats_sentence_goes_in_with_it_and_comes_out_again(self):
        old = "We recieve many letters, and the the board reads them all."
        typos = [correction("recieve", "receive"), correction("the the", "the")]
        mended = "We receive many letters, and the board reads them all."
        for new, both in (
            (old.replace("them all", "each one"), mended.replace("them all", "each one")),
            ("They receive lots of letters, and the board reads each one.",) * 2,
            (mended, mended),
        ):
            for grade in ("blocker", "improvement"):
                with self.subTest(new=new, grade=grade):
                    self.review(typos, {"grace": {"findings": [correction(old, new, grade, "It is vague.")]}})
                    for flag, text in (("--write", DRAFT.replace(old, both)),) * 2 + (("--undo", DRAFT),):
                        self.assertEqual((self.apply(flag)["skipped"], self.read()), ([], text))

    def test_two_ways_to_mend_one_sentence_are_not_combined(self):
        for short, (old, new) in (
            (
                correction("40%", "20%"),
                ("40% when Northgate tried it, from 500 to 600", "40% when Northgate tried it, from 500 to 700"),
            ),
            (
                correction("Our cat", "Our cats"),
                ("Our cat stay in the reading room", "Our cat stays in the reading room"),
            ),
        ):
            self.review([short], {"grace": {"findings": [correction(old, new, claim="They disagree.")]}})
            self.assertEqual([*reasons(self.apply("--write")).values()], ["overlaps"])

    def test_one_slip_made_twice_in_a_paragraph_is_listed_twice(self):
        slips = [correction("recieve", "receive", preceded_by=word) for word in ("We", "they")]
        self.assertEqual(len(self.review(slips, text="We recieve letters, and they recieve calls.\n").findings), 2)

    def test_masked_values_and_the_saved_form_stay(self):
        text = f"{DRAFT}\nTeh token is {SECRET} for now.\nAnd {SECRET[:-1]}x is old.\n图书馆\n"
        slips = [correction("Teh token is [masked] for", "The token is [masked] for")]
        slips += [correction("And [masked] is old", "And that is old"), *SLIPS]
        self.review(slips, text=text.replace("\n", "\r\n").encode("gbk"), encoding="gbk")
        result = self.apply("--write")
        self.assertEqual(reasons(result), {self.ids[1]: "masked"})
        self.assertNotIn("ghp_", str(result))
        wanted = text.replace(DRAFT, CORRECTED).replace("Teh", "The").replace("\n", "\r\n")
        self.assertEqual((self.work / "draft.md").read_bytes(), wanted.encode("gbk"))

    def test_an_edit_to_an_embedded_picture_does_not_cost_the_other_edits(self):
        picture = f"![map](data:image/png;base64,{'iVBORw0KGgoAAAAN' * 4})"
        shown = embedded.without_base64(picture).text
        for quote, replacement in ((shown, "A map."), ("left out])", "omitted])"), ("![map](", "![plan](")):
            with self.subTest(quote):
                self.review([correction(quote, replacement), *SLIPS], text=f"{DRAFT}\n{picture}\n")
                is_beside = quote == "![map]("
                self.assertEqual(reasons(self.apply("--write")), {} if is_beside else {self.ids[0]: "masked"})
                kept = picture.replace(quote, replacement) if is_beside else picture
                self.assertEqual(self.read(), f"{CORRECTED}\n{kept}\n")

    def test_bad_input_leaves_the_file_whole(self):
        self.review()
        path = self.work / "draft.md"
        cases = {
            'no finding "Q7"': ("--write", "--only", "Q7"),
            "names no finding": ("--write", "--only", ""),
            "would overwrite": ("--output", "draft.md"),
            "must end alike": ("--output", "draft.docx"),
        }
        for said, args in cases.items():
            self.assertIn(said, self.refused("apply", "--session", "last", *args))
        path.chmod(0o444)
        self.assertIn("read-only", self.refused("apply", "--session", "last", "--write"))
        self.assertEqual(self.read(), DRAFT)
        path.chmod(0o644)
        path.unlink()
        self.assertIn("no longer", self.refused("apply", "--session", "last", "--write"))

    def test_a_format_that_cannot_be_written_is_named(self):
        self.review(text="".join(f"<p>{line}</p>" for line in DRAFT.split("\n")), name="page.html")
        self.assertIn("page.html cannot be edited", self.refused("apply", "--session", "last", "--write"))

    def test_a_page_beside_a_text_file_spoils_neither_the_next_command_nor_the_undo(self):
        names = [str(self.write("a.html", "<p>Our cat sleeps.</p>")), str(self.write("b.md", "We recieve many."))]
        script = {"ada": {"findings": [SLIPS[1], SLIPS[3]]}}
        self.play(session := self.init(*names), lambda job, schema: fill(schema, **script.get(job["seat"], {})))
        self.assertEqual(list(self.json("apply", "--session", session)["commands"]), ["write"])
        self.assertEqual(len(self.json("apply", "--session", session, "--write", code=1)["edits"]), 1)
        self.assertEqual(self.json("apply", "--session", session, "--undo")["skipped"], [])
        self.assertEqual(self.read("b.md"), "We recieve many.")

    def test_the_rereview_that_is_offered_for_a_copy_can_read_it(self):
        self.review(text=(DRAFT + "图书馆\n").encode("gbk"), encoding="draft.md=gbk")
        words = shlex.split(self.apply("--output", "copy.md")["commands"]["rereview"])
        self.assertIn("copy.md", self.cli("estimate", *words[words.index("run") + 1 :]).stdout)

    def test_a_signal_waits_for_the_write_and_leaves_no_spare_file(self):
        self.review()

        def interrupt(descriptor):
            signal.raise_signal(signal.SIGINT)
            signal.raise_signal(signal.SIGTERM)

        with mock.patch.object(os, "fsync", side_effect=interrupt) as synced:
            self.apply("--write")
        self.assertEqual((synced.called, self.read(), os.listdir(self.work)), (True, CORRECTED, ["draft.md"]))

    def test_the_demo_corrects_its_own_copy(self):
        for language in ("en", "zh"):
            session = Path(self.json("demo", "--language", language)["session"])
            result = self.json("apply", "--session", "last", "--write")
            self.assertEqual((result["skipped"], [Path(one).parent for one in result["written"]]), ([], [session]))

    def step(self, typed):
        require(sys.platform != "win32", "a pseudo-terminal")
        ours, theirs = os.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        os.write(ours, typed)
        env = {key: value for key, value in self.env.items() if key not in ("EDITOR", "VISUAL")}
        command = self.command("apply", "--session", "last", "--write")
        subprocess.run(command, cwd=self.work, env=env, stdin=theirs, stdout=theirs, stderr=theirs, timeout=60)

    def test_a_typo_gets_its_own_question_when_the_sentence_that_mends_it_is_refused(self):
        sentence = correction("We recieve many letters", "They receive lots of mail", "improvement")
        self.review([correction("recieve", "receive")], {"grace": {"findings": [sentence]}})
        self.step(b"n\ny\n")
        self.assertEqual(self.read(), DRAFT.replace("recieve", "receive"))

    def test_a_terminal_steps_through_the_edits(self):
        self.review()
        self.step(b"what\nn\ne\nWe get many\na\n")
        self.assertEqual(self.read(), CORRECTED.replace("20%", "40%").replace("receive", "get"))
        self.apply("--undo")
        self.assertEqual(self.read(), DRAFT)


class Diffs(CorrectingTest):
    def test_the_reviewed_line_is_corrected_and_not_its_twin(self):
        body = "".join(f"    step({number})\n" for number in range(40))
        old = f"def one():\n{body}    return a - b\n{body}\n\ndef two():\n{body}    return 0\n{body}"
        new = old.replace("return 0", "return a - b").replace("\n", "\r\n")
        self.git("init")
        self.write("sums.py", old.replace("\n", "\r\n"))
        self.git("add", ".")
        self.git("commit", "-m", "First")
        self.write("sums.py", new)
        self.review([correction("return a - b", "c = a\n    return c + b", "blocker")], text="", diff="")
        for _ in range(2):
            self.apply("--write")
            self.assertEqual(self.read("sums.py"), "c = a\r\n    return c + b".join(new.rsplit("return a - b", 1)))
        self.write("sums.py", "import os\r\n" + self.read("sums.py"))
        self.apply("--write")
        self.assertEqual(self.read("sums.py").count("c = a"), 1)
        self.apply("--undo")
        self.assertEqual(self.read("sums.py"), "import os\r\n" + new)

    def test_a_patch_cannot_lead_out_of_the_workspace(self):
        require(shutil.which("git"), "git")
        (self.tmp / "other.txt").write_text("teh end\n")
        patch = "--- a/../other.txt\n+++ b/../other.txt\n@@ -1 +1 @@\n-an end\n+teh end\n"
        self.review([correction("teh end", "the end")], text=patch, name="change.patch")
        self.assertIn("not one of the workspace", self.refused("apply", "--session", "last", "--write"))


class Word(CorrectingTest):
    def setUp(self):
        super().setUp()
        lines = [f"The token is {SECRET} today.", *DRAFT.split("\n")[2::2]]
        self.original = document("".join(f"<w:p><w:r><w:t>{line}</w:t></w:r></w:p>" for line in lines))
        remarks = [
            correction("reading room", None, "improvement", "Which?"),
            correction("", None, "blocker", "No cost."),
        ]
        self.review([*SLIPS, *remarks], text=self.original, name="draft.docx")

    def test_a_copy_has_tracked_changes_and_comments(self):
        self.assertEqual(sorted(self.apply("--output", "out.docx")["edits"]), self.ids[:4])
        data = (self.work / "out.docx").read_bytes()
        parts = {name: str(content) for name, content in files.unpacked(data).items()}
        self.assertEqual(parts["word/document.xml"].count("<w:del "), 4)
        self.assertRegex(parts["word/document.xml"], r"commentRangeStart[^>]*>(<[^>]*>)*reading room<")
        self.assertIn("No cost.", parts["word/comments.xml"])
        for words in (SECRET, "We receive many letters, and the board", "Our cats stay"):
            self.assertIn(words, readers.read("out.docx", data).text)
        self.assertEqual((self.work / "draft.docx").read_bytes(), self.original)

    def test_our_comments_in_the_copy_are_not_judged_as_the_author_s_text(self):
        self.apply("--output", "out.docx")
        again = {"findings": [correction("reading room", "library")]}
        copy, earlier = (self.work / "out.docx").read_bytes(), str(self.session.path)
        verdict = self.judge({"ada": again, "fresh-reader": again}, text=copy, name="out.docx", delta_from=earlier)
        self.assertNotIn("comment", self.session.plan.material.sources[0].text)
        self.assertEqual([one.replacement for one in verdict.findings if one.editable], ["library"])

    def test_beside_other_files_each_command_that_is_offered_works(self):
        self.write("notes.md", "Teh notes are here.")
        script = {"ada": {"findings": [SLIPS[1], correction("Teh notes", "The notes")]}}
        session = self.init("notes.md", "draft.docx")
        self.play(session, lambda job, schema: fill(schema, **script.get(job["seat"], {})))
        for command in self.json("apply", "--session", session)["commands"].values():
            self.cli(*shlex.split(command)[2:])
        self.assertEqual(self.read("notes.md"), "The notes are here.")
        self.assertIn("We receive", readers.read("a.docx", (self.work / "draft-corrected.docx").read_bytes()).text)

    def test_write_and_damage_are_refused(self):
        self.assertIn("--output draft-corrected.docx", self.refused("apply", "--session", "last", "--write"))
        self.write("draft.docx", self.original[:300])
        self.assertIn("draft.docx", self.refused("apply", "--session", "last", "--output", "out.docx"))
        self.assertFalse((self.work / "out.docx").exists())
