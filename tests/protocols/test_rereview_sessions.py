from council.base.errors import CouncilError
from council.engine import runner
from council.reports.wording import Wording
from tests.support import fill
from tests.support.councils import ARTICLE, RISE, CouncilTest, blocker, chaired, ruled

LONG = ARTICLE + "".join(f"\nShelf {number} holds the atlases of region {number}.\n" for number in range(120))
FIXED = LONG.replace("40%", "20%")
FREE = "Opening late costs nothing"


class Rereview(CouncilTest):
    def setUp(self):
        super().setUp()

        def chairman(job):
            rulings = job.schema["properties"]["rulings"]["properties"]
            return {
                "rulings": {id: fill(rulings[id], ruling="upheld" if id[1] == "1" else "dismissed") for id in rulings}
            }

        findings = [blocker(), blocker(FREE, "Heating costs money.")]
        self.first = self.judge(
            {"grace": {"findings": findings}, "reviewer": ruled("unsure"), "chairman": chairman}, text=LONG
        )
        self.id = self.first.findings[0].id

    def again(self, text, script=(), **request):
        return self.judge(script, text=text, delta_from=self.session.id, **request)

    def test_two_seats_see_the_change_and_a_fix_keeps_its_id(self):
        verdict = self.again(FIXED, {"verifier": chaired("fixed")})
        self.assertEqual([seat.seat for seat in verdict.seats], ["verifier", "fresh-reader"])
        self.assertEqual([(item.id, item.status) for item in verdict.findings], [(self.id, "fixed")])
        self.assertEqual(verdict[:2], ("approved", "medium"))
        for seat in ("verifier", "fresh-reader"):
            self.assertRegex(self.jobs[seat].prompt(), "(?s)rose by 20%.*twelve weeks.*now gone.*rose by 40%")
        self.assertNotIn("Shelf 99", self.jobs["verifier"].prompt())

    def test_a_blocker_whose_quote_has_gone_stays_open_through_later_rereviews(self):
        for wording in ("Visits climbed by two fifths", "Visits went up two fifths"):
            verdict = self.again(LONG.replace(RISE, wording), {"verifier": chaired("open")})
            self.assertEqual([(item.id, item.status) for item in verdict.findings], [(self.id, "open")])
            self.assertEqual(verdict[:2], ("needs-revision", "blocked"))

    def test_an_ambiguous_blocker_is_carried_over_with_the_places_that_are_left(self):
        twice = f"{LONG}\n{RISE} at Southgate too.\n"
        moved = f"A new first line.\n{twice}"
        last = len(twice.splitlines())
        script = {"grace": {"findings": [blocker()]}, "reviewer": ruled("blocking"), "chairman": chaired("upheld")}
        (first,) = self.judge(script, text=twice).findings
        self.assertEqual((first.ambiguous, [spot.line for spot in first.places]), (True, [3, last]))
        for text, lines in ((moved, [4, last + 1]), (moved.replace("40%", "20%", 1), [last + 1])):
            verdict = self.again(text, {"verifier": chaired("open")})
            (item,) = verdict.findings
            self.assertEqual((item.id, item.status, verdict.final_state), (first.id, "open", "needs-revision"))
            self.assertEqual((item.ambiguous, [spot.line for spot in item.places]), (len(lines) > 1, lines))

    def test_a_blocker_that_everyone_confirms_again_lists_no_titles(self):
        script = {"grace": {"findings": [blocker()]}, "reviewer": ruled("blocking"), "chairman": chaired("upheld")}
        self.judge(script, text=LONG)
        verdict = self.again(LONG.replace("40%", "30%"), {"verifier": chaired("open")})
        history = Wording(self.session.plan, verdict).history(verdict.findings[0])
        self.assertEqual(history, "Raised by Grace Hopper. Confirmed in review.")

    def test_a_skipped_verifier_fixes_nothing(self):
        session = self.start(FIXED, delta_from="last")
        runner.skip(session, ["verifier"])
        self.assertEqual(runner.finalize(self.answer(session)).findings[0].status, "open")

    def test_a_large_rewrite_a_new_risk_or_a_new_request_gets_a_full_council(self):
        first = self.session
        for text, request, why in (
            (LONG.replace("atlases", "maps"), {}, "rewritten"),
            (f"{FIXED}We will publish each reader's home address and passport number.\n", {}, "privacy"),
            (FIXED, {"constraints": ("Under 100 words",)}, "constraints changed"),
        ):
            self.session = first
            verdict = self.again(text, **request)
            self.assertEqual((len(verdict.opinions), verdict.final_state), (6, "needs-revision"))
            self.assertEqual([(item.id, item.status) for item in verdict.findings], [(f"P{self.id}", "open")])
            self.assertIn(why, verdict.notes[0])
            self.assertIn(why, self.session.plan.estimate.notes[0])

    def test_it_reads_the_same_files_again_and_refuses_when_nothing_changed(self):
        self.assertIn("Nothing has changed", self.refused("estimate", "--delta-from", "last"))
        self.write("draft.md", FIXED)
        self.assertEqual(len(self.json("estimate", "--delta-from", "last")["seats"]), 2)

    def test_one_fix_in_repetitive_text_is_one_short_passage(self):
        filler = "The same sentence again. " * 400
        self.judge(text=filler + ARTICLE + filler)
        self.again(filler + ARTICLE.replace("40%", "20%") + filler)
        self.assertEqual([len(one["before"]) < 80 for one in self.session.plan.details["changes"]], [True])

    def test_a_full_council_can_approve_once_its_verifier_finds_the_old_blockers_fixed(self):
        verdict = self.again(FIXED.replace("atlases", "maps"), {"verifier": chaired("fixed")})
        self.assertEqual((verdict.final_state, verdict.findings[0].status), ("approved", "fixed"))
        self.cli("validate-session", "--session", "last")

    def test_an_objection_without_a_blocker_is_not_lifted_by_two_seats_or_by_fast_mode(self):
        self.judge({"chairman": {"final_state": "needs-revision"}}, text=LONG, mode="fast")
        self.assertEqual(len(self.again(FIXED).opinions), 6)

    def test_a_workspace_that_was_moved_keeps_its_brief_and_references(self):
        self.write("COUNCIL.md", "British spelling.")
        self.write("survey.md", "Visits went from 500 to 600.")
        self.play(session := self.init("draft.md", "--reference", "survey.md"), lambda job, schema: fill(schema))
        self.work = self.work.rename(self.work.with_name("moved"))
        self.write("draft.md", FIXED)
        estimate = self.cli("estimate", "--delta-from", session).stdout
        self.assertRegex(estimate, "(?s)Material: draft.md.*COUNCIL.md.*survey.md")
        self.assertNotIn("full council", estimate)

    def test_last_means_this_workspace(self):
        self.write("other/blog.md", FIXED)
        self.assertIn(
            "No council", self.refused("estimate", "other/blog.md", "--root", "other", "--delta-from", "last")
        )

    def test_a_file_with_an_open_blocker_cannot_be_left_out(self):
        self.write("b.md", "The roof is sound.")
        session = self.init("draft.md", "b.md", "--mode", "fast")
        self.play(session, lambda job, schema: fill(schema, findings=[blocker("The roof is sound")]))
        self.assertIn("b.md has the open blocker", self.refused("estimate", "draft.md", "--delta-from", "last"))

    def test_a_commit_in_between_hides_nothing(self):
        self.git("init")
        self.git("add", ".")
        self.git("commit", "-m", "Start")
        self.write("draft.md", f"{LONG}The roof is sound.\n")
        self.judge({"ada": {"findings": [blocker("The roof is sound")]}}, text="", diff="")
        self.git("commit", "-am", "Roof")
        self.write("draft.md", f"A typo.\n{LONG}The roof is sound.\n")
        verdict = self.again("")
        self.assertEqual([(item.status, item.grounded) for item in verdict.findings], [("open", True)])

    def test_nor_does_it_under_any_name_for_a_base_that_moves(self):
        self.git("init", "-b", "main")
        self.git("add", ".")
        self.git("commit", "-m", "Start")
        for number, ref in enumerate(("HEAD", "main", "HEAD~1", "HEAD~1..HEAD", "main~1...")):
            path = self.write(f"first-{number}.md", LONG)
            self.git("add", ".")
            if "~" in ref:
                self.git("commit", "-m", "First")
            self.judge(text="", diff=ref)
            for name in ("between", "last"):
                self.write(f"{name}-{number}.md", "A note.\n")
                self.git("add", ".")
                self.git("commit", "-m", name)
            for repeated in (None, ref):
                read = self.start("", diff=repeated, delta_from=self.session.id).plan.material.sources
                self.assertEqual([one.path for one in read], [f"between-{number}.md", path.name, f"last-{number}.md"])

    def test_an_unfinished_session_cannot_be_rereviewed(self):
        self.session = self.start(LONG)
        with self.assertRaisesRegex(CouncilError, "not finished"):
            self.again(FIXED)


class InARepository(CouncilTest):
    def setUp(self):
        super().setUp()
        self.git("init", "-q")
        self.write("report.py", "import stats\nprint(stats.mean(rows))\n")
        self.git("add", "-A")
        self.git("commit", "-qm", "Start")
        self.write("limits.py", "".join(f"LIMIT_{number} = {number}\n" for number in range(120)))
        self.write("stats.py", "def mean(values):\n    return sum(values) / len(values)\n")

    def review(self, seat, finding):
        script = {"reviewer": ruled("blocking"), "chairman": chaired("upheld"), seat: {"findings": [finding]}}
        (item,) = self.judge(script, text="", diff="").findings
        return item

    def again(self, ruling):
        return self.judge({"verifier": chaired(ruling)}, text="", delta_from=self.session.id)

    def test_a_blocker_called_fixed_after_its_file_only_moved_is_said_to_be_unchanged(self):
        self.review("grace", blocker("sum(values) / len(values)", "An empty list raises."))
        (self.work / "stats.py").rename(self.work / "figures.py")
        self.assertIn("its passage is unchanged", " ".join(self.again("fixed").notes))

    def test_a_blocker_stays_open_while_its_file_hides_under_a_name_that_is_left_out(self):
        self.review("grace", blocker("sum(values) / len(values)", "An empty list raises."))
        (self.work / "stats.py").rename(self.work / "stats.lock")
        for number in range(2):
            self.write("notes.py", f"ROUND = {number}\n")
            verdict = self.again("fixed")
            self.assertEqual((verdict.final_state, verdict.findings[0].status), ("needs-revision", "open"))
        (self.work / "stats.lock").unlink()
        self.write("notes.py", "ROUND = 2\n")
        self.assertEqual(self.again("fixed").findings[0].status, "fixed")

    def test_so_does_one_in_a_tracked_file(self):
        self.write("report.py", "import stats\nprint(stats.mean([]))\n")
        self.review("grace", blocker("stats.mean([])", "An empty list raises."))
        (self.work / "report.py").rename(self.work / "report.lock")
        self.assertEqual(self.again("fixed").findings[0].status, "open")

    def test_and_one_whose_file_moved_into_a_folder_that_is_left_out(self):
        self.review("grace", blocker("sum(values) / len(values)", "An empty list raises."))
        self.write("tools/pyvenv.cfg", "")
        self.write("tools/lib/site.py", "")
        (self.work / "stats.py").rename(self.work / "tools" / "lib" / "stats.py")
        self.assertEqual(self.again("fixed").findings[0].status, "open")

    def test_a_deleted_file_is_ruled_on_beside_a_new_lock_file_or_an_old_one_with_its_words(self):
        self.write("old.lock", "sum(values) / len(values)\n")
        self.review("grace", blocker("sum(values) / len(values)", "An empty list raises."))
        (self.work / "stats.py").unlink()
        self.write("uv.lock", "version = 1\n")
        self.write("node_modules/mean/index.js", "sum(values) / len(values)\n")
        self.assertEqual(self.again("fixed").findings[0].status, "fixed")

    def test_a_rereview_of_a_range_says_that_edits_must_be_committed(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "Add the mean")
        self.judge(text="", diff="HEAD~1..HEAD")
        self.write("stats.py", "mean = None\n")
        with self.assertRaisesRegex(CouncilError, "commit your edits"):
            self.again("fixed")

    def test_a_blocker_outside_the_diff_follows_its_line_once_that_file_is_edited(self):
        item = self.review("domain-reviewer", blocker("stats.mean(rows)", "Rows may be empty.", path="report.py"))
        self.assertEqual((item.path, item.line), ("report.py", 2))
        self.write("report.py", "import os\nimport stats\nprint(stats.mean(rows))\n")
        (item,) = self.again("open").findings
        self.assertEqual((item.path, item.line), ("report.py", 3))
