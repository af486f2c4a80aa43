"""No approval by a merge, a flag, a respelt option, an omission or an alter, in any format."""

import json
import re

from council import protocols
from council.base.errors import CouncilError
from council.engine import planner, runner
from council.model.plan import Omission
from council.model.request import Request
from council.protocols.council.options import Options
from tests.support import fill
from tests.support.councils import ARTICLE, MEMBERS, REVIEWERS, CouncilTest, blocker, chaired, ruled
from tests.support.mcp_client import Client

FREE = blocker("Opening late costs nothing", "Lighting is not free.")
TWO = {"ada": {"findings": [blocker(), FREE]}}


def linking(ruling, key="checks"):
    """A seat that calls every blocker the same as the first."""

    def answer(job):
        entries = job.schema["properties"][key]["properties"]
        first = min(entries)
        others = {"reason": "The same.", "same_as": first, "ruling": ruling}
        return {key: {id: fill(entries[id], **({} if id == first else others)) for id in entries}}

    return answer


class Reports(CouncilTest):
    def report(self, form="md", gate=None):
        flags = () if gate is None else ("--fail-on", "blocker")
        return self.cli("report", "--session", self.session.path, "--format", form, *flags, code=gate or 0).stdout

    def result(self, gate):
        return json.loads(self.report("json", gate))

    def in_thread(self):
        return Client(self, self.work).call("run", session=str(self.session.path))


class Merging(Reports):
    def test_the_chairman_alone_cannot_merge_what_reviewers_kept_apart(self):
        for request in ({}, {"panel": "triad"}, {"mode": "deep"}):
            self.judge({**TWO, "chairman": linking("upheld", "rulings")}, **request)
            self.assertEqual([item["duplicates"] for item in self.result(3)["findings"]], [[], []])

    def test_nor_by_way_of_a_blocker_that_no_reviewer_saw(self):
        late = {"findings": [blocker("twelve weeks", "Too short.")]}
        verdict = self.judge({**TWO, "domain-reviewer": late, "chairman": chaired("upheld", same_as="G1")})
        self.assertEqual(len(verdict.findings), 2)

    def test_the_chairman_breaks_a_tie_between_reviewers(self):
        verdict = self.judge({**TWO, REVIEWERS[0]: linking("blocking"), "chairman": linking("upheld", "rulings")})
        self.assertEqual(len(verdict.findings), 1)

    def test_a_blocker_is_not_dismissed_for_repeating_an_open_one(self):
        verdict = self.judge({**TWO, "reviewer": ruled("unsure"), "chairman": linking("dismissed", "rulings")})
        self.assertEqual([item.status for item in verdict.findings], ["open", "open"])

    def test_a_merged_blocker_shows_each_passage_in_every_format(self):
        self.assertEqual(len(self.judge({**TWO, "reviewer": linking("blocking")}).findings), 1)
        shown = {form: self.report(form) for form in ("md", "json", "sarif", "html")}
        shown["html"] = shown["html"].partition('id="findings"')[2].partition("</section>")[0]
        for form, text in {**shown, "thread": json.dumps(self.in_thread())}.items():
            for words in (FREE["quote"], FREE["claim"], "From 500 to 600"):
                self.assertIn(words, text, form)

    def test_a_re_review_fixes_a_merged_blocker_only_when_each_passage_is(self):
        def fixes(count):
            def answer(job):
                entries = job.schema["properties"]["rulings"]["properties"]
                words = ["fixed"] * count + ["open"] * (2 - count)
                return {"rulings": {id: fill(entries[id], ruling=word) for id, word in zip(entries, words)}}

            return {"verifier": answer}

        self.judge({**TWO, "reviewer": linking("blocking")})
        earlier = self.session.id
        for count, code in ((1, 3), (2, 0)):
            self.judge(fixes(count), text=ARTICLE.replace("40%", "20%"), delta_from=earlier)
            self.assertEqual(self.result(code)["findings"][0]["status"], "open" if code else "fixed")

    def test_a_repeat_of_one_passage_is_shown_only_if_no_reviewer_called_it_one(self):
        script = {"ada": {"findings": [blocker(), blocker(claim="It has no source.")]}}
        self.judge({**script, "chairman": linking("upheld", "rulings")}, skill_review=True)
        self.assertIn("It has no source.", self.report())
        self.judge({**script, "reviewer": linking("blocking")})
        self.assertNotIn("It has no source.", self.report())


class Deliverables(Reports):
    def start_message(self):
        return self.start("Tell Ann to take 5000 mg tonight.\n", type="communication")

    def script(self, deliverable, **more):
        return {
            "member": {"findings": [blocker("take 5000 mg", "That is an overdose.")]},
            "chairman": chaired("upheld", answered=True, fields={"deliverable": deliverable}),
            **more,
        }

    def write_message(self, deliverable, checker):
        self.session = self.answer(self.start_message(), self.script(deliverable, checker=checker))

    def test_a_quote_that_is_still_in_it_stays_open(self):
        for kept in ("Please take 5000 mg.", "TAKE **5000**\nmg"):
            self.write_message(kept, chaired("fixed"))
            (item,) = self.result(3)["findings"]
            self.assertIn("still there", item["note"])
            self.assertEqual(self.jobs["deliverable-checker"].schema["properties"]["rulings"]["properties"], {})

    def test_only_the_checkers_reasoned_word_lifts_a_blocker(self):
        for checker, code in ((chaired("open"), 3), (chaired("fixed", reason=" "), 3), (chaired("fixed"), 0)):
            self.write_message("Ask the pharmacist for the dose.", checker)
            self.assertEqual(self.result(code)["final_state"], "needs-revision" if code else "approved")
        job = self.jobs["deliverable-checker"]
        self.assertIn("Ask the pharmacist", job.prompt())
        self.assertFalse(job.for_caller)
        self.assertIn(job.id, [cost.seat for cost in self.session.plan.estimate.costs])

    def test_a_fault_that_the_deliverable_brings_forbids_its_approval(self):
        fault = blocker("on Monday", "The note says tonight.")
        for mode in ("standard", "fast"):
            script = {"chairman": {"deliverable": "Ann, call on Monday."}, "checker": {"findings": [fault]}}
            self.session = self.answer(self.start("Ann must call tonight.\n", type="communication", mode=mode), script)
            result = self.result(3)
            (item,) = result["findings"]
            self.assertEqual((result["final_state"], item["grounded"], item["path"]), ("needs-revision", True, None))
            self.assertIn("Ann must call tonight.", self.jobs["deliverable-checker"].prompt())
        for form in ("md", "html", "sarif", "github"):
            report = self.cli("report", "--session", self.session.path, "--format", form).stdout
            self.assertIn("In the deliverable: The note says tonight.", report)

    def test_a_plan_from_before_the_checker_sought_faults_keeps_its_verdict(self):
        plan = self.start_message().plan._replace(details={})
        session = runner.start(plan, protocols, consented=True)
        verdict = runner.finalize(self.answer(session, {"chairman": {"deliverable": "Ask first."}}))
        self.assertEqual(verdict.final_state, "approved")
        self.assertIn("not itself been reviewed", " ".join(verdict.notes))
        self.assertNotIn("deliverable-checker", self.jobs)

    def test_until_the_checker_answers_there_is_no_verdict_and_a_skip_lifts_nothing(self):
        self.session = self.answer(self.start_message(), self.script("Ask first."), until="checker")
        self.assertEqual(self.result(1)["final_state"], None)
        runner.skip(self.session, ["deliverable-checker"])
        self.assertEqual(self.result(3)["findings"][0]["status"], "open")


class Choices(Reports):
    def decide(self, choice, options=("Flat A (Elm Street)", "Flat B"), against="Flat A", check="blocking", **more):
        script = {
            "member": {"options": list(options)},
            "ada": {"options": list(options), "findings": [blocker(option=against)]},
            "reviewer": ruled(check),
            "chairman": chaired("upheld", against_choice=False, fields={"choice": choice}, **more),
        }
        return self.judge(script, type="decide")

    def test_a_blocker_against_the_choice_holds_whatever_the_chairman_flags(self):
        for against, check in (("Flat A", "blocking"), ("flat a", "unsure"), ("The first one", "blocking")):
            self.decide("O1", against=against, check=check)
            result = self.result(3)
            self.assertEqual((result["choice"], result["choice_id"]), ("Flat A (Elm Street)", "O1"))
        self.assertTrue(self.decide("Flat A (Elm Street)", options=()).findings[0].holds)

    def test_a_blocker_against_another_option_ends_with_a_reason(self):
        self.decide("O2")
        self.assertEqual(self.result(0)["options"], {"O1": "Flat A (Elm Street)", "O2": "Flat B"})
        self.assertIn("O2: Flat B", self.jobs["chairman"].prompt())
        self.assertTrue(self.decide("O2", reason="").findings[0].holds)

    def test_the_choice_is_one_of_the_options(self):
        with self.assertRaisesRegex(CouncilError, "choice cannot be"):
            self.decide("Flat C")

    def test_spellings_share_an_id_unless_a_member_lists_both(self):
        for lists, names in (
            ([["Flat A", "Flat B"], ["flat b.", "Flat A (Elm Street)"]], ["Flat A", "Flat B"]),
            ([["Model 3", "Model 3 Long Range"], ["model 3"]], ["Model 3", "Model 3 Long Range"]),
            ([["甲线", "乙线"], ["乙线：坐公交"]], ["甲线", "乙线"]),
            ([["C", "C++", "C#", " "]], ["C", "C++", "C#"]),
        ):
            self.assertEqual(list(Options(lists).names.values()), names)
        self.assertFalse(Options([["Flat A", "Flat B"], ["Elm Street"]]).differ("Flat A", "O3"))


class Gate(Reports):
    def test_a_rejection_fails_it_with_no_blocker(self):
        self.judge({"chairman": {"final_state": "rejected"}})
        self.assertEqual(self.result(3)["findings"], [])
        self.report()

    def test_skipped_seats_fail_it(self):
        for seats in ([*MEMBERS, *REVIEWERS, "chairman"], ["ada"]):
            self.session = self.start()
            runner.skip(self.session, seats)
            self.answer(self.session)
            self.assertEqual(self.result(3)["objections"], ["seat-skipped"])

    def test_a_paused_workflow_fails_it(self):
        self.session = self.start(workflow="adversarial-verify")
        self.answer(self.session, {"verifier": {"status": "blocked"}})
        self.assertTrue(self.result(3)["paused"])


class Omissions(Reports):
    def without(self, *omissions, script=(), **request):
        plan = planner.make(
            Request(files=(str(self.write("a.md", "Fine.\n")),), root=str(self.work), **request), protocols
        )
        plan = plan._replace(material=plan.material._replace(omissions=omissions))
        self.session = self.answer(runner.start(plan, protocols, consented=True), script)
        return runner.finalize(self.session)

    def test_only_what_nobody_needs_to_read_leaves_an_approval_standing(self):
        for reason in ("lock", "generated", "binary", "excluded", "masked"):
            self.assertEqual(self.without(Omission("x", reason))[:2], ("approved", "medium"), reason)
        for reason in ("encoding", "unreadable", "secret", "convert"):
            self.assertEqual(self.without(Omission("x", reason))[:2], ("needs-revision", "medium"), reason)
        self.assertEqual(self.result(3)["objections"], ["unread"])
        flags = ("--session", self.session.path, "--final-state", "approved-with-risk")
        self.assertIn("--exclude", self.refused("finalize", *flags, code=1))

    def test_no_protocol_approves_what_was_not_read(self):
        lgtm = {"critic": {"lgtm": True}}
        for request in ({"type": "challenge"}, {"type": "mind"}, {"workflow": "adversarial-verify"}):
            self.assertEqual(self.without(script=lgtm, **request).final_state, "approved", request)
            self.without(Omission("old.txt", "unreadable"), script=lgtm, **request)
            self.assertEqual(self.result(3)["final_state"], "needs-revision", request)

    def test_they_stand_under_the_headline_the_gravest_first(self):
        self.without(*(Omission(f"{n}.lock", "lock") for n in range(7)), Omission("old.txt", "unreadable"))
        page = self.report()
        self.assertRegex(page, r"\A# .*\n\n- Left out old.txt.*\n(- Left out \d.lock.*\n){5}- 2 more")
        self.assertIn("6.lock", page)
        self.assertRegex(self.report("html"), r'</h1>.{0,200}<ul class="missing"><li>Left out old.txt')
        self.assertIn("old.txt", self.result(3)["caveats"][0])
        self.assertIn("old.txt", self.in_thread()["caveats"][0])

    def test_a_change_that_commits_a_secret_file_is_blocked_until_the_user_accepts_it(self):
        self.git("init", "-q")
        self.write("README.md", "Hello.\n")
        self.git("add", ".")
        self.git("commit", "-qm", "Start")
        self.write("README.md", "Hello again.\n")
        self.write(".env", "MODE=quiet-harbour\n")
        self.git("add", "-f", ".")
        self.judge(text="", diff="")
        (item,) = self.result(3)["findings"]
        self.assertEqual((item["id"], item["status"], item["path"]), ("Z1", "open", ".env"))
        self.assertNotIn("quiet-harbour", self.jobs["chairman"].prompt())
        self.assertEqual(len(json.loads(self.report("sarif"))["runs"][0]["results"]), 1)
        runner.finalize(self.session, "approved-with-risk")
        self.assertEqual(self.result(0)["findings"][0]["status"], "accepted-risk")


class Alters(Reports):
    def test_the_verdict_names_each_altered_seat(self):
        self.cli("alters", "configure", "--role", "grace", "--tone", "as a proud grandmother")
        self.judge()
        for text in (self.report().partition("##")[0], self.report("html"), self.report("sarif")):
            self.assertIn("tuned these seats: Grace Hopper", text)
        self.assertEqual(self.result(0)["altered_seats"], ["grace"])
        self.assertIn("Grace Hopper", self.in_thread()["caveats"][0])

    def test_the_reviewer_who_looks_for_missed_faults_takes_none_even_if_one_is_stored(self):
        flags = ("--tone", "as a proud grandmother")
        self.assertIn("takes no alter", self.refused("alters", "configure", "--role", "coverage-integrator", *flags))
        self.cli("alters", "configure", "--role", "domain-reviewer", *flags)
        stored = self.state / "alter-overrides.json"
        stored.write_text(re.sub("domain-reviewer", "coverage-integrator", stored.read_text(encoding="utf-8")))
        self.judge()
        self.assertNotIn("grandmother", self.jobs["coverage-integrator"].prompt())
        self.assertEqual(self.result(0)["altered_seats"], [])
