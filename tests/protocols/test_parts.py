import json
import re
from unittest import mock

from council import protocols
from council.backends import Attempt
from council.base.errors import CouncilError
from council.base.tokens import MAX_PROMPT
from council.engine import runner, sessions
from council.model.events import Observed
from council.protocols.council import dockets
from council.settings import routing
from tests.support import fill
from tests.support.councils import ARTICLE, MEMBERS, CouncilTest, blocker


def book(paragraphs):
    rest = "It left at dawn and came back late. " * 8
    return "".join(f"Entry {n} tells of the ferry. {rest}\n\n" for n in range(paragraphs))


def entries(text):
    return [int(number) for number in re.findall(r"Entry (\d+) tells", text)]


def own_entries(job):
    """The entries in the fence of the part that the job is told is its own."""
    number = re.search(r"(?:Part|shown part) (\d+)", job.prompt())[1]
    return entries(re.search(rf"(?s)<(data\d+) [^\n]*\(part {number}\b.*?</\1>", job.prompt())[0])


class Parts(CouncilTest):
    def test_every_paragraph_has_one_owner_and_all_read_the_same_text(self):
        jobs = self.start(book(60)).waiting()
        self.assertEqual([job.id for job in jobs], list(MEMBERS))
        self.assertEqual(sorted(n for job in jobs for n in own_entries(job)), list(range(60)))
        self.assertEqual(len({job.parts[0] for job in jobs}), 1)

    def test_a_short_text_is_not_divided_and_has_one_close_reader(self):
        prompts = [job.prompt() for job in self.start().waiting()]
        self.assertTrue(all(ARTICLE.strip() in prompt for prompt in prompts))
        self.assertEqual(sum("one sentence at a time" in prompt for prompt in prompts), 1)

    def test_a_decision_is_divided_into_options_sums_and_dates_on_any_panel(self):
        for panel in ("full", "triad", "solo"):
            jobs = self.start("", topic="Tea or jam?", type="decide", panel=panel).waiting()
            prompts = "".join(job.prompt() for job in jobs)
            for words in ("Take each option", "Redo each sum", "on one calendar"):
                self.assertEqual(prompts.count(words), 1, (panel, words))

    def test_the_way_to_read_suits_the_material_in_fast_mode_too(self):
        change = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x = 1\n+x = 2\n"
        for name, text, words in (
            ("a.md", ARTICLE, "Read each word as it is spelled"),
            ("b.md", "图书馆应当延长开放的时间。", "错别字"),
            ("a.py", "x = 1\n", "what it is meant to do"),
            ("a.diff", change, "what it did before"),
        ):
            for mode in ("standard", "fast"):
                jobs = self.start(text, name, mode=mode).waiting()
                self.assertEqual(sum(words in job.prompt() for job in jobs), 1, (name, mode))

    def test_the_part_of_a_skipped_seat_is_named_and_nothing_is_approved(self):
        for language, words in (("en", "is unread: Alan Turing was skipped"), ("zh", "未经细读")):
            session = self.start(book(60), language=language)
            lost = own_entries(next(job for job in session.waiting() if job.id == "turing"))
            runner.skip(session, ["turing"])
            verdict = runner.finalize(self.answer(session))
            self.assertEqual(verdict.final_state, "needs-revision")
            self.assertRegex(verdict.notes[0], f"draft.md:{2 * lost[0] + 1}-{2 * lost[-1] + 1}.*{words}")

    def test_the_part_of_a_failed_seat_is_unread_until_it_answers(self):
        session = self.start("", topic="Tea or jam?", type="decide")
        runner.take(session, "seymour", "seymour", Attempt("", Observed(), "rejected", "No."))
        self.assertEqual(runner.result(session).notes, ("The sums are unread: Seymour Cray failed.",))
        self.assertNotIn("unread", " ".join(runner.finalize(self.answer(session)).notes))

    def test_a_quote_that_recurs_means_the_place_in_its_finders_own_part(self):
        session = self.start(re.sub(r"(Entry \d*[05] tells of) the", r"\1 teh", book(30)))
        own = next(n for job in session.waiting() if job.id == "turing" for n in own_entries(job) if n % 5 == 0)
        slip = blocker("of teh ferry", "A typo.", replacement="of the ferry", path="draft.md:9 (part 2)")
        (found,) = runner.finalize(self.answer(session, {"turing": {"findings": [slip]}})).findings
        self.assertEqual((found.line, found.editable), (2 * own + 1, True))

    def test_longer_material_is_expected_to_yield_more_findings(self):
        for mode in ("standard", "fast"):
            short, longer = (self.start(book(n), mode=mode).plan.estimate.output_tokens for n in (5, 200))
            self.assertGreater(longer, short + 1000)


class LongMaterial(CouncilTest):
    def test_it_is_read_once_closely_and_once_whole(self):
        session = self.start(book(1300))
        whole, *jobs = session.waiting()
        self.assertEqual(entries(whole.prompt()), list(range(1300)))
        self.assertEqual([n for job in jobs for n in own_entries(job)], list(range(1300)))
        self.assertEqual({job.seat.role for job in jobs}, set(MEMBERS))
        self.assertLess(session.plan.estimate.input_tokens, 3 * session.plan.division.tokens)

    def test_past_a_window_there_are_more_parts_and_the_verdict_says_what_that_leaves(self):
        with mock.patch.object(routing, "context_window", return_value=24_000):
            session = self.start(book(500))
        volumes = [job for job in session.waiting() if "whole" in job.id]
        self.assertEqual([n for job in volumes for n in entries(job.parts[0])], list(range(500)))
        self.assertLess(max(cost.input_tokens for cost in session.plan.estimate.costs), 24_000)
        verdict = runner.finalize(self.answer(session))
        self.assertEqual((verdict.final_state, verdict.confidence), ("approved", "medium"))
        self.assertIn(f"each of {len(volumes)} stretches", " ".join(verdict.notes))

    def test_no_prompt_is_longer_than_codex_takes_however_large_the_window(self):
        with mock.patch.object(routing, "context_window", return_value=10**7):
            jobs = self.start(book(3500)).waiting()
            self.assertLess(max(len(job.prompt()) for job in jobs), MAX_PROMPT)
            with self.assertRaisesRegex(CouncilError, "that Codex takes"):
                self.start(book(3500), type="forge")

    def test_a_rereview_past_the_window_reads_the_changes_closely(self):
        with mock.patch.object(routing, "context_window", return_value=24_000):
            first = self.answer(self.start(book(500)))
            revised = book(500).replace("Entry 300 tells of the", "Entry 300 tells of a")
            (job,) = (second := self.start(revised, delta_from=str(first.path))).waiting()
        self.assertIn("only the passages around the changes", runner.finalize(self.answer(second)).notes[0])
        self.assertIn("one sentence at a time", job.prompt())
        self.assertIn(300, entries(job.parts[0]))
        self.assertLess(len(entries(job.parts[0])), 10)

    def test_a_member_is_one_candidate_with_all_its_findings_and_its_sternest_stance(self):
        script = {
            "ada-whole": {"findings": [blocker("Entry 7 tells", "One.")]},
            "ada-part-1": {"findings": [blocker("Entry 9 tells", "Two.")], "stance": "revise"},
        }
        session = self.answer(self.start(book(500)), script, until="chairman")
        candidates = dockets.build(session.plan, session.events).candidates
        ada = next(one for one in candidates if one.role == "ada")
        self.assertEqual((len(candidates), ada.opinion.stance), (6, "revise"))
        self.assertEqual([(item.line, len(item.checks)) for item in ada.findings], [(15, 2), (19, 2)])

    def test_a_finished_part_is_not_asked_again(self):
        session = self.start(book(500))
        first, second, *rest = session.waiting()
        runner.record(session, second.id, json.dumps(fill(second.schema)), Observed())
        waiting = sessions.load(session.path, protocols).waiting()
        self.assertEqual([job.prompt() for job in waiting], [job.prompt() for job in (first, *rest)])

    def test_skipping_a_member_skips_all_of_their_parts(self):
        session = self.start(book(1300))
        own = [job.id for job in session.waiting() if job.seat.role == "grace"]
        runner.skip(session, ["grace"])
        notes = [note for note in runner.result(session).notes if "unread" in note]
        self.assertEqual((len(notes), len(own)), (2, 2))

    def test_fast_mode_takes_several_jobs_only_when_it_is_too_long_for_one(self):
        self.assertEqual([job.id for job in self.start(book(200), mode="fast").waiting()], ["chairman"])
        session = self.start(book(500), mode="fast")
        self.assertEqual([n for job in session.waiting() for n in own_entries(job)], list(range(500)))
        self.assertLess(session.plan.estimate.input_tokens, 1.5 * session.plan.division.tokens)
        script = {"close-reader-part-2": {"findings": [blocker("Entry 250 tells", "No ferry ran.")]}}
        verdict = runner.finalize(self.answer(session, script))
        self.assertEqual([(item.line, item.holds) for item in verdict.findings], [(501, True)])


class Router(CouncilTest):
    def test_three_own_all_of_it_and_finish_alone_where_there_is_no_risk(self):
        session = self.start(book(60), router="auto")
        jobs = session.waiting()
        self.assertEqual(sorted(n for job in jobs for n in own_entries(job)), list(range(60)))
        self.assertTrue(all("risk" in job.schema["required"] for job in jobs))
        verdict = runner.finalize(self.answer(session))
        self.assertEqual((len(verdict.opinions), verdict.final_state), (3, "approved"))
        self.assertEqual({seat.status for seat in verdict.seats}, {"answered"})

    def test_a_reported_risk_seats_the_others_within_the_cap_that_was_shown(self):
        for text, request in ((ARTICLE, {"router": "auto"}), (book(500), {"panel": "solo"})):
            session = self.start(text, **request)
            start, full = session.plan.estimate, session.plan.on_risk.estimate
            self.assertIn(f"{full.total:,}", start.notes[-1])
            self.assertTrue(start.total < full.total < start.cap)
            verdict = runner.finalize(self.answer(session, {"member": {"risk": "medical"}}))
            self.assertEqual({one.seat for one in verdict.opinions}, set(MEMBERS))
            self.assertIn("a risk that a member reported: health", verdict.notes[0])
            self.assertEqual(len(sessions.load(session.path, protocols).plan.of_kind("reviewer")), 2)
            sheet = json.loads(session.read("reviews.json"))
            self.assertEqual((len(sheet["candidates"]), len(sheet["reviews"])), (6, 2))

    def test_a_full_panel_is_not_asked_for_the_risk(self):
        self.assertFalse(any("risk" in job.schema["properties"] for job in self.start().waiting()))
