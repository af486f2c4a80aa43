import difflib
import json
import os
import random
import re
import subprocess
from html.parser import HTMLParser

from council import protocols
from council.engine import planner, runner
from council.model.plan import Material, Plan, Source
from council.model.request import Request
from council.model.verdict import Finding, Verdict
from council.reports.github.review import MOST_COMMENTS, request
from tests import support
from tests.support.councils import CouncilTest, blocker, improvement
from tests.support.github import refusal

OLD = [f"value_{number} = load({number})\n" for number in range(1, 61)]
NEW = [*OLD[:9], "total = price * 2\n", "print(total)\n", *OLD[10:39], *OLD[41:]]


def patch(old, new, context):
    return "diff --git a/a.py b/a.py\n" + "".join(difflib.unified_diff(old, new, "a/a.py", "b/a.py", n=context))


def suggested(comment):
    found = re.search(r"(?s)\n(`{3,})suggestion\n(.*)\1\n\Z", comment["body"])
    return found and found[2]


def by_hand(findings, text=None, earlier=(), **fields):
    source = Source("a.py", text or patch(OLD, NEW, 30), "diff")
    plan = Plan("council", Request("", language="en", domain="coding"), Material((source,)))
    return request(plan, Verdict(status="completed", findings=tuple(findings), **fields), earlier)


def quoting(quote, text=None, name="A1", severity="blocker", claim="Wrong.", **more):
    at = (text or patch(OLD, NEW, 30)).index(quote)
    return Finding(name, severity, claim, quote, path="a.py", line=1, span=(at, at + len(quote)), **more)


class Review(CouncilTest):
    def review(self, *findings, new=NEW, flags=()):
        self.judge({"grace": {"findings": list(findings)}}, text=patch(OLD, new, 30), name="a.diff")
        review = json.loads(self.cli("report", "--session", "last", "--format", "github", *flags).stdout)
        self.assertEqual((list(review), refusal(review, patch(OLD, new, 3))), (["body", "event", "comments"], ""))
        return review

    def test_each_finding_stands_on_its_side_and_the_rest_is_in_the_body(self):
        review = self.review(
            blocker("price * 2\nprint(total)", "Doubled.", replacement="price\nlog(total)"),
            blocker("value_40 = load(40)\nvalue_41 = load(41)", "Still used."),
            blocker("value_25 = load(25)", "Far from any change."),
            improvement("", "Add a test."),
        )
        places = [[one[key] for key in ("side", "start_line", "line")] for one in review["comments"]]
        self.assertEqual(places, [["RIGHT", 10, 11], ["LEFT", 40, 41]])
        self.assertEqual(list(map(suggested, review["comments"])), ["total = price\nlog(total)\n", None])
        self.assertRegex(review["body"], r"(?s)Blockers \(3\).*Doubled.*Still used.*Far from any change.*Add a test")

    def test_a_line_with_a_masked_value_or_a_picture_gets_no_suggestion(self):
        for value in ('password="correct-horse-battery-9"', f'icon="data:image/png;base64,{"horse9Ab" * 9}"'):
            new = [*OLD[:9], f"connect(retries=0, {value})\n", *OLD[10:]]
            review = self.review(blocker("retries=0", replacement="retries=3"), new=new)
            self.assertEqual(list(map(suggested, review["comments"])), [None])
            self.assertNotIn("horse", json.dumps(review))

    def test_without_inline_comments_the_body_has_the_quote(self):
        review = self.review(blocker("price * 2"), flags=["--no-inline"])
        self.assertEqual((review["comments"], "`price * 2`" in review["body"]), ([], True))
        self.assertIn("--format github", self.refused("report", "--session", "last", "--no-inline"))

    def test_paths_start_at_the_top_of_the_repository_when_the_review_ran_in_a_folder(self):
        self.git("init", "-q")
        self.write("service/a.py", "total = price * 2\n")
        self.write("shared/b.py", "limit = -1\n")
        request = Request(root=str(self.work / "service"), diff="", switched_off=("repo",))
        session = runner.start(planner.make(request, protocols), protocols, consented=True)
        found = [blocker("price * 2", "Doubled."), blocker("limit = -1", "Negative.")]
        runner.finalize(self.answer(session, {"grace": {"findings": found}}))
        review, log = (
            json.loads(self.cli("report", "--session", session.path, "--format", form).stdout)
            for form in ("github", "sarif")
        )
        places = [one["locations"][0]["physicalLocation"] for one in log["runs"][0]["results"]]
        self.assertEqual([one["path"] for one in review["comments"]], ["service/a.py", "shared/b.py"])
        self.assertEqual([one["artifactLocation"]["uri"] for one in places], ["service/a.py", "shared/b.py"])

    def test_a_file_that_is_no_diff_has_no_comments(self):
        self.judge({"grace": {"findings": [blocker()]}}, language="zh")
        review = json.loads(self.cli("report", "--session", "last", "--format", "github").stdout)
        self.assertEqual((review["comments"], "阻断项（1）" in review["body"]), ([], True))

    def test_any_quote_gives_a_review_that_github_takes_and_a_suggestion_that_does_just_the_edit(self):
        chance, offered = random.Random(5), 0
        for _ in range(300):
            new = [f"new_{n} = ```{n}\n" if chance.random() < 0.1 else line for n, line in enumerate(OLD)]
            new = [line for line in new if chance.random() > 0.05]
            text, whole = patch(OLD, new, 60), "".join(new)
            first = chance.randrange(len(new) - 4)
            lines = new[first : first + chance.randrange(1, 5)]
            quote = "".join(lines)[1:-2]
            start, end = text.index(lines[0], text.index("@@\n")) + 1, text.index(lines[-1]) + len(lines[-1]) - 2
            item = Finding("A1", "blocker", "No.", quote, path="a.py", line=first + 1, span=(start, end))
            review = by_hand([item._replace(replacement="X\n````")], text)
            self.assertEqual(refusal(review, patch(OLD, new, 3)), "")
            for one in filter(suggested, review["comments"]):
                offered += 1
                edited = [*new[: one.get("start_line", one["line"]) - 1], suggested(one), *new[one["line"] :]]
                self.assertEqual("".join(edited), whole.replace(quote, "X\n````"))
                self.assertIn("\n`````suggestion\n", one["body"])
        self.assertGreater(offered, 100)

    def test_only_a_graver_finding_on_an_old_passage_gets_a_comment(self):
        now = quoting("price * 2", claim="In other words.")
        for severity, comments in (("blocker", 0), ("improvement", 1)):
            review = by_hand([now], earlier=[quoting("total = price", severity=severity)])
            self.assertEqual((len(review["comments"]), "In other words." in review["body"]), (comments, True))

    def test_a_flood_stays_within_the_limits_and_says_so(self):
        long = "*😀" * 40_000
        findings = [quoting("price", name=f"A{n}", claim=f"{n} {long}", fix=long, replacement=long) for n in range(70)]
        review = by_hand(findings, summary=long)
        self.assertEqual((refusal(review, patch(OLD, NEW, 3)), len(review["comments"])), ("", MOST_COMMENTS))
        self.assertRegex(review["body"], r"(?s)Blockers \(70\).*\d+ more item.*not proof")

    def test_through_githubs_own_parser_no_text_mentions_links_or_breaks_out(self):
        python = support.require(os.environ.get("COUNCIL_TOOLS_PYTHON"), "COUNCIL_TOOLS_PYTHON, a Python with cmarkgfm")
        pieces = ["@ann", "&#64;ann", "\\", "`", "``", "\n```suggestion\n", "<img src=x>", "<!--", "</details>", " "]
        pieces += ["![a](b)", "http://a.example/", "www.a.example/", "#12", "\n# ", "*", "a@b.example", "\n", "x"]
        chance, bodies = random.Random(3), []
        for _ in range(300):
            claim, fix, quote, summary = ("".join(chance.choices(pieces, k=7)) for _ in range(4))
            item = quoting("price", claim=claim, fix=fix)._replace(quote=quote)
            review = by_hand([item, item._replace(id="A2", path=claim)], summary=summary, dissent=(fix,))
            bodies += [review["body"], review["comments"][0]["body"]]
        program = (
            "import cmarkgfm, json, sys\n"
            "for text in json.load(sys.stdin):\n"
            "    print(cmarkgfm.github_flavored_markdown_to_html(text, cmarkgfm.cmark.Options.CMARK_OPT_UNSAFE))"
        )
        done = subprocess.run([python, "-Xutf8", "-c", program], input=json.dumps(bodies).encode(), capture_output=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        page = done.stdout.decode()
        tags = set()
        parser = HTMLParser()
        parser.handle_starttag = lambda tag, attributes: tags.add(tag)
        parser.feed(page)
        self.assertEqual(tags, {"h2", "p", "strong", "ul", "li", "code"})
        self.assertNotIn("<!--", page)
        self.assertIsNone(re.search(r"@\w|#12", re.sub(r"<code>.*?</code>", "", page)))
