"""What a newcomer meets in a terminal: the council that a question gets, the estimate, help and first errors."""

import json
import re
import time
from pathlib import Path

from council.base import resources
from tests import support
from tests.support.councils import ARTICLE
from tests.support.documents import PIXEL


class Case(support.CliTest):
    def setUp(self):
        super().setUp()
        self.write("draft.md", ARTICLE)

    def estimate(self, *args):
        return self.cli("estimate", *args).stdout


class Questions(Case):
    def test_an_image_alone_is_material(self):
        self.assertIn("Material: images", self.estimate(self.write("shot.png", PIXEL)))
        self.assertIn("No material", self.estimate("--topic", "Rent or buy"))

    def test_a_question_with_no_draft_goes_to_the_daily_council_unless_it_is_about_writing(self):
        for topic, domain in (
            ("Should I take the job in Berlin or stay in Lisbon?", "daily"),
            ("比较这两个租房方案，哪个更好", "daily"),
            ("Rent or buy", "daily"),
            ("Should I quit to write a novel?", "daily"),
            ("我要不要辞职去写小说", "daily"),
            ("Grammar school or comprehensive for our son?", "daily"),
            ("The post office or a courier?", "daily"),
            ("Improve this job post", "writing"),
            ("帮我写生日祝福", "writing"),
            ("比较这两间写字楼", "daily"),
            ("Proofread my letter to the grammar school", "writing"),
            ("Proofread: their going home", "writing"),
            ("Which headline is better?", "writing"),
            ("帮我润色这句话：今天天气很好", "writing"),
        ):
            self.assertEqual(self.json("estimate", "--topic", topic)["domain"], domain, topic)

    def test_a_draft_a_type_or_a_domain_decides_before_the_question_does(self):
        for more in (["draft.md"], ["--type", "outline"], ["--domain", "writing"]):
            self.assertEqual(self.json("estimate", "--topic", "Should I move?", *more)["domain"], "writing")

    def test_every_seat_is_told_the_date_on_which_the_plan_was_made(self):
        for args in (["draft.md", "--mode", "deep"], ["--type", "mind", "--topic", "A book swap"]):
            before = time.strftime("%A %Y-%m-%d")
            session = self.init(*args)
            today = json.loads((session / "plan.json").read_text(encoding="utf-8"))["today"]
            self.assertIn(today, (before, time.strftime("%A %Y-%m-%d")))
            self.play(session)
            prompts = list(Path(session, "prompts").glob("*.md"))
            self.assertGreater(len(prompts), 8)
            for prompt in prompts:
                self.assertIn(f"Today is {today}.", prompt.read_text(encoding="utf-8"), prompt.name)

    def test_the_estimate_says_that_only_sam_can_open_an_address(self):
        for topic in ("Is https://example.com/post any good?", "看看www.example.com的文章", "Check example.com/post"):
            self.assertRegex(self.estimate("--topic", topic), "Sam.*--source-evidence")
        self.assertIn("Sam", self.estimate("draft.md", "--constraint", "Follow https://example.com/style"))
        self.assertNotIn("Sam", self.estimate("--topic", "Is it any good?"))


class Estimates(Case):
    def test_it_is_short_names_the_council_and_lists_seats_on_request(self):
        short = self.estimate("--topic", "Should I move?", "--type", "decide", "--mode", "deep")
        self.assertIn("the daily council (a decision, deep review)", short)
        self.assertLess(len(short.splitlines()), 14)
        self.assertNotIn("coverage-integrator", short)
        self.assertIn("coverage-integrator", self.estimate("draft.md", "--seats"))

    def test_a_cap_that_allows_for_a_larger_panel_is_not_called_twice_the_estimate(self):
        self.assertIn("twice the estimate", self.estimate("--topic", "Tea or coffee?"))
        self.assertNotIn("twice the estimate", self.estimate("--topic", "Tea or coffee?", "--router", "auto"))

    def test_in_chinese_it_has_no_ids_and_no_english_values(self):
        self.write("稿.md", "今天的会议改到下午三点。")
        allowed = {"md", "gpt", "sol", "terra", "token", "credits", "seats", "openai", "source", "evidence"}
        tasks = [["--type", task] for task in resources.table("tasks")]
        for more in (*tasks, ["--mode", "deep", "--token-budget", "expanded"], ["--mode", "fast"], ["--type", "forge"]):
            text = self.estimate("稿.md", "--seats", *more)
            prose = re.sub(r"`[^`]*`|--[a-z-]+|/\S+|von Neumann|da Vinci", "", text)
            self.assertLessEqual(set(re.findall(r"(?<![A-Za-z])[a-z]{2,}", prose)), allowed, text)

    def test_a_chinese_system_gets_chinese_unless_the_request_is_in_english(self):
        self.env["LC_MESSAGES"] = "zh_CN.UTF-8"
        self.assertIn("估算：写作评议会", self.estimate("draft.md"))
        for more in (["--topic", "Can I publish this?"], ["--language", "en"]):
            self.assertIn("Estimate: the writing council", self.estimate("draft.md", *more))


class Help(Case):
    def test_help_leads_with_examples_and_lists_every_command_once_under_a_group(self):
        text = self.cli("--help").stdout
        self.assertLess(text.index("run draft.md"), text.index("Get a verdict:"))
        listed = re.findall(r"(?m)^  ([a-z-]+)  ", text[text.index("Get a verdict:") :].partition("COMMAND --help")[0])
        self.assertEqual((listed[0], sorted(listed)), ("run", sorted(resources.table("commands"))))

    def test_a_kind_of_run_or_a_file_in_the_commands_place_gets_the_command(self):
        for args, expected in (
            (["forge"], "run --type forge --topic"),
            (["mind", "a book swap"], "run --type mind --topic 'a book swap'"),
            (["challenge", "draft.md"], "run --type challenge draft.md"),
            (["Challenge", "--help"], "run --type challenge PLAN.md"),
            (["draft.md"], "run draft.md"),
            (["compare", "a.md", "b.md"], "run --type compare a.md b.md"),
            (["deep", "draft.md"], "run --mode deep draft.md"),
            (["resume"], "run --session last"),
            (["Should I move?"], "run --topic 'Should I move?'"),
            (["要不要换工作"], "run --topic '要不要换工作'"),
            (["help", "run"], "run --help"),
        ):
            self.assertIn(expected, self.refused(*args).replace('"', "'"))


class Explanations(Case):
    def test_an_empty_or_fenced_file_of_scores(self):
        for content, cause in (
            ("", "is empty"),
            ("\ufeff \r\n", "is empty"),
            ("```json\n{}\n```", "code fence"),
        ):
            self.write("scores.json", content)
            for command in ("score", "forge-convergence"):
                self.assertIn(cause, self.refused(command, "--input", "scores.json"))

    def test_a_bad_name_in_a_template(self):
        template = resources.table(f"workflows/{resources.tables('workflows')[0]}")
        self.write("mine.json", json.dumps({**template, "name": "My Flow"}))
        error = self.refused("estimate", "draft.md", "--workflow", "mine.json")
        self.assertIn("name must be lower-case words joined by hyphens", error)
        self.assertNotIn("[a-z]", error)

    def test_forge_ends_with_a_command_that_has_its_proposal_judged(self):
        session = self.init("--type", "forge", "--topic", "A book swap")
        self.play(session)
        last = "\n".join(self.cli("finalize", "--session", session).stdout.splitlines()[-5:])
        self.assertIn(f"run {session / 'proposal.md'} --domain daily", last)
        self.assertIn("proposal.md", self.estimate(session / "proposal.md", "--domain", "daily"))

    def test_a_warning_about_a_reviewers_scores_gives_its_title(self):
        session = self.init("draft.md", "--language", "zh")
        self.play(session)
        self.cli("finalize", "--session", session)
        for kind in ("md", "html"):
            self.assertIn("编辑评审 给所有候选", self.cli("report", "--session", session, "--format", kind).stdout)

    def test_cells_project_speaks_plainly(self):
        session = self.init("draft.md")
        self.play(session)
        self.cli("finalize", "--session", session)
        text = self.cli("cells", "project", "--session", session).stdout
        self.assertRegex(text, r"This decision has \d+ facts")
        self.assertNotRegex(text, "ignored|HEAD")
