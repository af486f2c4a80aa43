"""Folding, the vote on corrections, passages and batches, and what a reader is then shown."""

import json
from pathlib import Path

from council.engine import runner
from council.mcp import results, wording
from council.model.events import Observed
from council.reports import changes, ordering, pages, verdicts
from tests.support import fill
from tests.support.councils import ARTICLE, MEMBERS, REVIEWERS, RISE, CouncilTest, blocker, chaired, ruled

SUM = "From 500 to 600 visitors each week is growth of twenty percent, so this figure doubles the actual increase."
SAME_SUM = "Growth from 500 to 600 visitors is twenty percent: the stated figure doubles the actual increase."
SOURCE = "Nobody outside Northgate has confirmed these counts, which came from a volunteer who left before spring."


def correction(quote="twelve weeks in spring", replacement="twelve weeks in the spring", claim="A word is missing."):
    return {"quote": quote, "claim": claim, "fix": "", "replacement": replacement, "severity": "correction"}


def voting(vote):
    return lambda job: {"corrections": dict.fromkeys(asked(job, "corrections"), vote)}


def asked(job, key):
    return list(job.schema["properties"].get(key, {}).get("properties", ()))


def raising(**findings):
    return {role: {"findings": [item]} for role, item in findings.items()}


class Folding(CouncilTest):
    def test_six_wordings_of_two_faults_take_two_rulings_and_each_is_read(self):
        edits = [blocker(RISE, f"Wording {n}.", replacement="Visits rose by 20%") for n in range(3)]
        edits.append(blocker("rose by 40%", "Wording 3.", replacement="rose by 20%"))
        found = dict(zip(MEMBERS, [*edits, blocker(RISE, SOURCE), blocker(RISE, SOURCE.replace("Nobody", "No one"))]))
        verdict = self.judge({**raising(**found), "reviewer": ruled("minor", "checks")})
        for seat, key in (("domain-reviewer", "checks"), ("chairman", "rulings")):
            self.assertEqual(len(asked(self.jobs[seat], key)), 2)
            for item in found.values():
                self.assertIn(item["claim"], self.jobs[seat].prompt())
        self.assertEqual([(len(one.authors), one.holds) for one in self.blockers(verdict)], [(4, True), (2, True)])

    def test_distinct_claims_on_one_passage_stay_distinct(self):
        slips = [correction(RISE, "Visits fell by 40%"), correction(RISE, "Visits rose by 20%")]
        script = raising(ada=blocker(RISE, SUM), grace=blocker(RISE, SOURCE), turing=slips[0], seymour=slips[1])
        self.judge(script)
        self.assertEqual([len(asked(self.jobs[REVIEWERS[0]], key)) for key in ("checks", "corrections")], [2, 2])

    def test_a_claim_that_one_reviewer_sets_apart_needs_its_own_ruling(self):
        def parting(job):
            twin = job.prompt().partition("\n  also ")[2][:2]
            return ruled("refuted", fields={"apart": [twin]})(job)

        def dismissing_one(job):
            answer = chaired("upheld")(job)
            answer["rulings"][asked(job, "rulings")[0]]["ruling"] = "dismissed"
            return answer

        script = raising(ada=blocker(RISE, SUM), grace=blocker(RISE, SAME_SUM))
        verdict = self.judge(
            {**script, REVIEWERS[0]: parting, "reviewer": ruled("refuted"), "chairman": dismissing_one}
        )
        self.assertEqual([item.status for item in self.blockers(verdict)], ["open", "dismissed"])


class Voting(CouncilTest):
    def voted(self, *votes, **script):
        verdict = self.judge({**raising(ada=correction()), **dict(zip(REVIEWERS, map(voting, votes))), **script})
        (group,) = (name for name, items in ordering.grouped(verdict)._asdict().items() if items)
        return group, verdict.findings[0].editable, verdict.final_state

    def test_the_vote(self):
        for votes, outcome in (
            (("error", "error"), ("corrections", True, "approved")),
            (("error", "taste"), ("advice", False, "approved")),
            (("refuted", "taste"), ("struck", False, "approved")),
            (("taste", "blocking"), ("holding", True, "needs-revision")),
        ):
            with self.subTest(votes):
                self.assertEqual(self.voted(*votes), outcome)

    def test_the_chairman_reads_only_the_corrections_that_were_raised(self):
        self.voted("error", "error")
        self.assertNotIn("A word is missing.", self.jobs["chairman"].prompt())
        outcome = self.voted("blocking", "error", chairman=chaired("downgraded"))
        self.assertIn("A word is missing.", self.jobs["chairman"].prompt())
        self.assertEqual(outcome, ("corrections", True, "approved"))
        self.assertEqual(self.voted("blocking", "blocking", chairman=chaired("dismissed"))[0], "holding")

    def test_one_reviewer_s_vote_does_not_change_the_other_s_job(self):
        session = self.answer(self.start(), raising(ada=correction()), until="reviewer")
        first, second = runner.advance(session).jobs
        runner.record(session, first.id, json.dumps(fill(first.schema, **voting("blocking")(first))), Observed())
        self.assertEqual(
            [(job.parts, job.schema) for job in runner.advance(session).jobs], [(second.parts, second.schema)]
        )


class Showing(CouncilTest):
    def test_a_change_is_the_words_that_differ(self):
        for quote, replacement, shown in (
            ("ran for twelve weeks", "ran for ten weeks", "ran for [twelve → ten] weeks"),
            ("weeks in spring", "weeks in the spring", "weeks [in → in the] spring"),
            ("open late", "open-late", "open late → open-late"),
            ("costs nothing,", "costs  nothing,", "costs[· → ··]nothing,"),
            ("weeks in spring", "weeks, during spring", "weeks [in → , during] spring"),
            ("in March", "", "in March → ∅"),
        ):
            with self.subTest(quote):
                verdict = self.judge({"chairman": {"findings": [correction(quote, replacement)]}}, mode="fast")
                self.assertEqual(changes.line(verdict.findings[0]), shown)

    def test_blockers_lead_corrections_follow_and_advice_is_folded(self):
        advice = {**blocker("We ask the board", "Name the board."), "severity": "improvement"}
        verdict = self.judge(raising(ada=blocker(), grace=correction(), turing=advice))
        text = pages.markdown(verdicts.page(self.session.plan, verdict))
        marks = (
            "# Needs revision: 1 blocker\n",
            "is 20%",
            "[in → in the]",
            "<details>",
            "Name the board",
            "</details>",
        )
        self.assertEqual(sorted(marks, key=text.index), list(marks))
        self.assertNotIn("blocked", text)
        self.assertEqual(
            [line for line in text.splitlines() if "Editorial Reviewer" in line],
            ["- Editorial Reviewer gives every candidate the same total, which separates none of them."],
        )

    def test_corrections_carry_over_until_they_are_made(self):
        slips = [correction("vote on it", "vote on it soon"), correction(), correction("staff the", "run the")]
        self.judge({"chairman": {"findings": slips}}, mode="fast")
        revised = "Hello.\n\n" + ARTICLE.replace("on it", "on it soon").replace("staff the", "run the")
        (item,) = self.judge(text=revised, delta_from=str(self.session.path)).findings
        self.assertEqual((item.correction, item.editable, item.line), (True, True, 6))
        self.assertEqual(revised[slice(*item.span)], "twelve weeks in spring")


class LongMaterial(CouncilTest):
    def test_later_seats_read_passages_in_batches_and_every_finding_is_ruled_on(self):
        filler = "The river ran low that year, and the barges waited at the lock for rain. " * 5
        book = "".join(f"{filler}Barge {n} was laden wiht grain. {filler}Toll {n} was paid.\n\n" for n in range(300))
        slips = [correction(f"Barge {n} was laden wiht", f"Barge {n} was laden with") for n in range(300)]
        tolls = [blocker(f"Toll {n} was", 'It clashes with "Barge 299 was laden".') for n in range(130)]
        found = iter([{"findings": slips + tolls}])
        verdict = self.judge({"member": lambda job: next(found, {}), "reviewer": ruled("minor")}, text=book)
        for role, count in (("domain-reviewer", 430), ("chairman", 130)):
            jobs = [job for job in self.jobs.values() if job.seat.role == role]
            ids = [name for job in jobs for key in ("checks", "corrections", "rulings") for name in asked(job, key)]
            self.assertEqual((len(ids), len(set(ids)), len(jobs) > 1), (count, count, True))
            self.assertLess(sum(len(job.parts[0]) for job in jobs), len(book) / 2)
            self.assertIn("Barge 299 was laden", jobs[0].parts[0])
        groups = ordering.grouped(verdict)
        self.assertEqual((len(groups.holding), len(groups.corrections)), (130, 300))
        self.assertTrue(all(len(item.checks) == 3 for item in groups.holding))

        few = verdict._replace(findings=(*groups.holding[:20], *groups.corrections))
        result = results.verdict(self.session, few)
        self.assertLess(wording.weight(result), wording.RESULT_BYTES)
        self.assertEqual(len(result["findings"]), 20)
        self.assertEqual(len(result["corrections"]) + result["more_corrections"], 300)
        self.assertIn("[wiht → with]", result["corrections"][0])
        self.assertEqual(Path(self.session.path, "verdict.md").read_text(encoding="utf-8").count("wiht → with"), 300)
