import base64
import hashlib
import json
import random
import shlex
from html.parser import HTMLParser
from pathlib import Path
from unittest import TestCase, mock

from council.base import resources
from council.engine import runner
from council.model.events import Observed, Usage
from council.model.plan import Material, Plan, Source
from council.model.request import Request
from council.model.verdict import Attendance, Check, Finding, Opinion, Section, Verdict
from council.reports.html import shell
from council.reports.html.report import page
from tests.support import forge
from tests.support.councils import ARTICLE, RISE, CouncilTest, blocker, chaired, improvement, ruled
from tests.support.samples import DIFF, MARKUP


class Reading(HTMLParser):
    """A page's text and elements. Making one checks that its tags nest and that every link leads somewhere."""

    def __init__(self, markup):
        super().__init__()
        self.elements, self.open = [], []
        self.feed(markup)
        ids = [one["id"] for one in self.elements if "id" in one]
        assert not self.open and len(ids) == len(set(ids))
        assert {one["href"] for one in self.elements if one["tag"] == "a"} <= {f"#{name}" for name in ids}

    def handle_starttag(self, tag, attributes):
        self.elements.append({"class": "", **dict(attributes), "tag": tag, "text": ""})
        if tag not in ("meta", "link", "input"):
            self.open.append(self.elements[-1])

    def handle_endtag(self, tag):
        assert self.open.pop()["tag"] == tag

    def handle_data(self, text):
        if self.open and "pin" not in self.open[-1]["class"]:
            for one in self.open:
                one["text"] += text

    def texts(self, name):
        """Of the elements with this tag or class."""
        return [one["text"] for one in self.elements if name in (one["tag"], *one["class"].split())]

    def numbered(self):
        return {int(one["data-n"]): one["text"] for one in self.elements if "data-n" in one}


def by_hand(sources, topic="", **fields):
    plan = Plan("council", Request(topic, language="en", domain="writing"), Material(tuple(sources)))
    return Reading(page(plan, Verdict(status="completed", **fields)))


class Report(CouncilTest):
    def read(self, *findings, script=(), **request):
        verdict = self.judge({"grace": {"findings": list(findings)}, **dict(script)}, **request)
        return Reading(page(self.session.plan, verdict))

    def test_the_decision_lists_the_blocker_and_the_proof_marks_it(self):
        seen = self.read(blocker(), script={"reviewer": ruled("blocking", reason="I did the sum.")})
        self.assertEqual((seen.texts("h1"), seen.texts("mark")), (["Needs revision: 1 blocker"], [RISE]))
        self.assertIn("is 20%", seen.texts("worklist")[0])
        self.assertRegex(seen.texts("rulings")[0], "Grace Hopper.*blocking.*I did the sum.*upheld")

    def test_scores_and_both_costs_are_tabled(self):
        seen = self.read(observed={"ada": Observed("exec", usage=Usage(12_000, 0, 345))})
        self.assertEqual(seen.texts("heat").count("8.0"), 18)
        self.assertIn("12,345", seen.texts("number"))

    def test_findings_with_no_place_are_kept(self):
        seen = self.read(blocker("Visits fell by half"), improvement("", "Name the cost."))
        self.assertEqual(seen.texts("mark"), [])
        self.assertRegex(seen.texts("unplaced")[0], "(?s)not found.*Visits fell by half.*Name the cost")

    def test_a_re_review_lists_what_was_fixed(self):
        article = ARTICLE + "".join(f"\nShelf {number} holds atlases.\n" for number in range(60))
        self.read(blocker(), text=article)
        script = {"verifier": chaired("fixed")}
        seen = self.read(script=script, text=article.replace("40%", "20%"), delta_from=self.session.id)
        self.assertRegex(seen.texts("worklist")[0], r"^\s*Blocker \(fixed\).*is 20%")

    def test_a_diff_has_the_numbers_of_its_new_side(self):
        seen = self.read(blocker("check_funds(order)"), text=DIFF, name="a.diff")
        self.assertEqual((list(seen.numbered()), seen.numbered()[21]), ([20, 21, 22, 23], "+    charge_card(order)"))
        self.assertEqual((len(seen.texts("added")), len(seen.texts("removed"))), (2, 4))

    def test_a_document_is_set_as_prose_unless_its_columns_matter(self):
        for names, style in (("a.docx a.odt a.pptx a.eml a.html", "prose"), ("a.xlsx a.ipynb a.pdf", "code")):
            for name in names.split():
                with self.subTest(name):
                    self.assertTrue(by_hand([Source(name, "Dear Ann,\n", is_reading=True)]).texts(style))
        self.assertTrue(by_hand([Source("a.html", "<p>Source</p>\n")]).texts("code"))

    def test_an_incomplete_session_opens_with_who_is_missing(self):
        self.answer(self.start(language="zh"), until="chairman")
        seen = Reading(self.cli("report", "--session", "last", "--format", "html", code=1).stdout)
        self.assertRegex(seen.texts("main")[0], r"^\s*未完成.*尚未作答：主席")
        self.assertEqual(seen.elements[0]["lang"], "zh-Hans")

    def test_a_duplicate_in_another_source_is_marked_and_shares_the_note(self):
        twin = Finding("B1", "blocker", "Also wrong.", "two", path="b.md", line=1, span=(0, 3))
        lead = twin._replace(id="A1", claim="Wrong.", path="a.md", duplicates=(twin,))
        seen = by_hand([Source("a.md", "one"), Source("b.md", "two")], findings=(lead,))
        self.assertEqual(seen.texts("mark"), ["one", "two"])
        (note,) = seen.texts("note")
        self.assertRegex(note, "a.md:1 b.md:1.*Also wrong")

    def test_any_overlap_of_quotes_marks_just_them_and_keeps_the_text(self):
        chance = random.Random(7)
        for _ in range(200):
            text = "".join(chance.choices("ab<&字 \n", k=30))
            spans = [tuple(sorted(chance.sample(range(31), 2))) for _ in range(chance.randrange(5))]
            findings = tuple(Finding("A1", "blocker", "No.", path="a.py", span=span) for span in spans)
            seen = by_hand([Source("a.py", text)], findings=findings)
            quoted = (char for at, char in enumerate(text) if any(start <= at < end for start, end in spans))
            self.assertEqual("".join(seen.texts("mark")), "".join(quoted).replace("\n", ""))
            self.assertEqual("\n".join(seen.numbered().values()).rstrip("\n"), text.rstrip("\n"))
            self.assertEqual(len(seen.texts("note")), len(spans))

    def test_markup_and_controls_stay_text_wherever_they_are(self):
        bad = f'" onclick="{MARKUP}\x1b\u202e `{MARKUP}`'
        item = Finding(bad, "blocker", bad, bad, bad, (bad,), path=bad, span=(0, 9), checks=(Check(bad, "minor", bad),))
        item = item._replace(replacement=f"`{bad}")
        seen = by_hand(
            [Source(bad, bad)],
            bad,
            findings=(item, item._replace(span=(), note=bad, duplicates=(item,), status="accepted-risk")),
            sections=(Section(bad, bad, (bad,), bad),),
            opinions=(Opinion(bad, bad, None, None, bad),),
            seats=(Attendance(bad, bad, "member", "failed", bad, bad, problem=bad),),
            **dict.fromkeys(("summary", "next_step", "deliverable", "choice", "paused", "session"), bad),
            **dict.fromkeys(("dissent", "verification", "notes"), (bad,)),
        )
        self.assertFalse([one for one in seen.elements if one["tag"] == "img" or "onclick" in one])
        self.assertEqual(seen.texts("script"), [resources.text("html/report.js")])
        self.assertNotRegex(seen.texts("html")[0], "[\x1b\u202e]")
        self.assertIn(r"\u001b\u202e", seen.numbered()[1])

    def test_a_summary_that_the_user_overruled_is_set_apart_in_every_format(self):
        self.judge()
        self.cli("finalize", "--session", "last", "--final-state", "rejected", "--reason", "It is too late.")
        for form in ("md", "html", "github"):
            text = self.cli("report", "--session", "last", "--format", form).stdout
            self.assertIn("Your reason: It is too late.", text)
            self.assertRegex(text, "(?s)apart from your decision.*It holds together")

    def test_the_pages_command_makes_its_replacements(self):
        self.judge({"grace": {"findings": [blocker(replacement="Visits rose by 20%")]}})
        (command,) = Reading(self.cli("report", "--session", "last", "--format", "html").stdout).texts("command")
        self.cli(*shlex.split(command)[2:])
        self.assertEqual((self.work / "draft.md").read_text(encoding="utf-8"), ARTICLE.replace("40%", "20%"))

    def test_only_what_apply_can_change_is_in_a_command_and_a_word_file_has_its_own(self):
        names = ("a.md", "my draft.docx", "a.pdf", "<text>")
        sources = [Source(name, "teh", is_reading=name.endswith(("docx", "pdf"))) for name in names]
        typo = Finding("", "improvement", "A typo.", "teh", span=(0, 3), correction=True, replacement="the")
        findings = [typo._replace(id=f"A{number}", path=name) for number, name in enumerate(names, 1)]
        seen = by_hand(sources, findings=(*findings, typo._replace(id="A5;ls", path="a.md", replacement="ten")))
        endings = [text.partition("--only ")[2] for text in seen.texts("command")]
        self.assertEqual(endings, ["A1 --write", "A2 " + resources.quoted("--output", "my draft-corrected.docx")])
        self.assertEqual(seen.texts("worklist")[0].count("Apply"), 2)


class Shell(TestCase):
    def test_the_policy_names_the_script_by_its_hash(self):
        markup = shell.document("Title", "en", "", script=resources.text("html/report.js"))
        (script,) = Reading(markup).texts("script")
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        self.assertIn(f"script-src 'sha256-{digest}'", markup)


class Opening(CouncilTest):
    def opened(self, *args, works=True, **options):
        with mock.patch("webbrowser.open", return_value=works) as browser:
            done = self.cli(*args, "--open", **options)
        (address,) = browser.call_args.args
        return address, done

    def test_a_finished_run_names_its_page_and_opens_it_if_asked(self):
        self.assertRegex(self.cli("demo").stdout, r"\nPage: file:.*/report\.html\n$")
        address, done = self.opened("demo", "--json")
        saved = Path(json.loads(done.stdout)["page"])
        self.assertEqual(address, saved.as_uri())
        self.assertEqual(self.json("status", "--session", "last")["page"], str(saved))
        saved.unlink()
        self.assertEqual((self.opened("report", "--session", "last")[0], saved.is_file()), (address, True))

    def test_the_copy_that_was_asked_for_is_the_one_that_opens(self):
        self.judge()
        for command in (("report", "--session", "last"), ("dashboard",)):
            self.assertEqual(self.opened(*command, "--output", "a.html")[0], (self.work / "a.html").as_uri())
        self.assertRegex(self.opened("dashboard")[0], r"/dashboard\.html$")

    def test_with_no_browser_the_verdict_and_its_exit_code_stand(self):
        address, done = self.opened("demo", "--fail-on", "blocker", works=False, code=3)
        self.assertIn(address, done.stderr)

    def test_flags_that_cannot_work_are_refused(self):
        self.assertIn("report --open", self.refused("run", "--topic", "Why?", "--background", "--open"))
        self.assertIn("--final-state", self.refused("finalize", "--session", "last", "--reason", "Because."))


class Forge(forge.PlayedTest):
    def test_a_blocker_is_marked_in_the_proposal_which_is_shown_once(self):
        session = self.start()
        self.played(session, {"hedy-score": {"findings": [forge.BLOCKER]}})
        seen = Reading(page(session.plan, runner.result(session)))
        self.assertEqual(seen.texts("mark"), [forge.BLOCKER["quote"]])
        self.assertEqual(seen.texts("main")[0].count("One letter a week"), 1)


class WrappedProse(CouncilTest):
    def test_a_paragraph_wrapped_by_hand_flows_and_lists_and_chinese_paragraphs_do_not(self):
        english, chinese = "word " * 14 + "end", "字" * 60 + "。"
        verdict = self.judge(text=f"{english}\ngoes on.\n{english}\n- item\n{chinese}\n下一段\n")
        expected = {1: f"{english} goes on.", 3: english, 4: "- item", 5: chinese, 6: "下一段"}
        self.assertEqual(Reading(page(self.session.plan, verdict)).numbered(), expected)
