"""The pages in Chromium. One browser makes every visit, and each test reads its part."""

import itertools
import json
import os
import re
import shlex
import shutil
import subprocess
import unittest

from council.model.events import Observed, Usage
from tests import ROOT, support
from tests.support.councils import MEMBERS, REVIEWERS, CouncilTest, blocker, improvement
from tests.support.samples import DIFF, MARKUP

WORDS = [
    first + second for first in ("Ash", "Elm", "Oak", "Yew", "Fir") for second in ("by", "don", "ham", "ley", "ton")
]
TYPOS = 5
ARTICLE = "".join(
    f"{word} lent {n + 10} books, and will recieve {n + 40} more. {'It opens late. ' * 20}\n\n"
    for n, word in enumerate(WORDS)
)
REASON = "The board has the right figures."


def long_findings():
    claim = (
        "The figure for {0} is not in the annual report. " + "Readers will check it and stop trusting the rest. " * 4
    )
    found = [blocker(f"{word} lent", f"{claim.format(word)} End{word}") for word in WORDS[:15]]
    found += [improvement(f"{word} lent", f"Say when. {MARKUP if word == 'Firby' else word}") for word in WORDS[15:]]
    typos = ((f"recieve {n}", f"receive {n}") for n in range(40, 40 + TYPOS))
    return found + [blocker(old, "A typo.", severity="correction", replacement=new) for old, new in typos]


def make_pages(council):
    def save(name):
        council.cli("report", "--session", "last", "--output", f"{name}.html")

    used = Observed("exec", usage=Usage(1000, 0, 0))
    council.cli("dashboard", "--output", "empty.html")
    found = long_findings()
    script = {seat: {"findings": found[number::6]} for number, seat in enumerate(MEMBERS)}
    script["chairman"] = {"summary": "Not yet. " * 60, "next_step": "Check each figure."}
    everyone = dict.fromkeys((*MEMBERS, *REVIEWERS, "chairman"), used)
    council.judge(script, everyone, text=f"{ARTICLE}{MARKUP}\n{'x' * 300}", topic=f"See https://a.example/{'y' * 150}")
    save("long")
    session = council.session.id
    council.judge({**script, "ada": {"findings": [blocker("Ashby lent"), found[20]]}}, {"ada": used}, text=ARTICLE)
    council.cli("finalize", "--session", "last", "--final-state", "approved-with-risk", "--reason", REASON)
    save("accepted")
    findings = [blocker("charge_card(order)", "Unchecked."), blocker("check_funds(order)", "Still needed.")]
    council.judge({"grace": {"findings": findings}}, text=DIFF, name="a.diff")
    save("diff")
    (council.session.path / "report.html").unlink()  # As in a session that release 0.1.1 stored.
    council.cli("dashboard", "--output", "dashboard.html")
    return session


class Browser(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        browser = support.require(shutil.which("chromium"), "chromium")
        support.require(shutil.which("node") and os.environ.get("NODE_PATH"), "node, with playwright-core in NODE_PATH")
        council = CouncilTest()
        cls.addClassCleanup(council.doCleanups)
        council.setUp()
        cls.session, cls.folder = make_pages(council), council.work
        command = ["node", ROOT / "tests" / "support" / "browse_report.js", browser, cls.folder]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)
        council.assertEqual(done.returncode, 0, done.stderr)
        cls.seen = json.loads(done.stdout)

    def chosen(self, commands):
        (command,) = commands
        _, program, *words, ids, last = shlex.split(command)
        self.assertEqual(
            [program, *words, last], [str(support.SCRIPT), "apply", "--session", self.session, "--only", "--write"]
        )
        return ids.split(",")

    def test_one_list_has_every_finding_and_can_be_filtered(self):
        seen = self.seen["work"]
        self.assertEqual((seen["rows"], seen["filtered"], seen["left"]), (30, TYPOS, 26))
        self.assertEqual((seen["change"], seen["layout"]), (["recieve", "receive"], "beside"))

    def test_progress_survives_a_reload_and_stays_with_its_session(self):
        seen = self.seen["work"]
        self.assertEqual((seen["progress"], seen["checked"], seen["elsewhere"]), ("Handled 4/30", 4, "0"))

    def test_the_command_has_the_ticked_replacements_and_never_a_skipped_one(self):
        seen, every = self.seen["work"], self.chosen(self.seen["unscripted"]["commands"])
        self.assertEqual((seen["before"], self.chosen(seen["commands"])), ([], [every[0], every[2]]))
        self.assertEqual([seen["copied"]], seen["commands"])
        self.assertEqual(self.chosen(seen["all"]), [every[0], *every[2:]])

    def test_the_keyboard_goes_next_and_back_to_the_list_and_to_the_quote_and_keeps_each_in_view(self):
        stops = ["note-1", "note-2", "note-1", "note-1-row", "note-1", "quote-1-1", "note-1", "note-30"]
        self.assertEqual(self.seen["keyboard"], stops)

    def test_without_scripts_all_can_be_read_and_followed(self):
        seen = self.seen["unscripted"]
        self.assertEqual((seen["rows"], seen["buttons"], seen["hashes"]), (30, 0, ["#note-2", "#note-2-row"]))
        self.assertEqual(len(self.chosen(seen["commands"])), TYPOS)

    def test_only_our_script_runs_and_nothing_is_fetched(self):
        seen = self.seen["safety"]
        self.assertEqual((seen["ran"], seen["requests"]), (False, [(self.folder / "long.html").as_uri()]))
        self.assertEqual((self.seen["errors"], seen["doneWithoutStorage"]), ([], "1"))
        self.assertIn(MARKUP, seen["text"])

    def test_in_print_blockers_run_over_pages_whole_and_no_words_overlap(self):
        command = [support.require(shutil.which("pdftotext"), "pdftotext"), "-bbox", self.folder / "long.pdf", "-"]
        sheets = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout.split("<page ")[1:]
        box = r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)<'
        first_on = {}
        for number, sheet in enumerate(sheets):
            words = [(*map(float, found[:4]), found[4]) for found in re.findall(box, sheet)]
            for *_, word in words:
                first_on.setdefault(word, number)
            for one, other in itertools.combinations(words, 2):
                if one[1] < other[3] - 3 and other[1] < one[3] - 3:
                    self.assertFalse(one[0] < other[2] - 1 and other[0] < one[2] - 1, (number, one, other))
        listed_on = {first_on[f"End{word}"] for word in WORDS[:15]}
        self.assertGreater(len(listed_on), 1)
        self.assertLess(max(listed_on), first_on["Marked-up"])

    def test_a_diff_names_file_and_line_and_a_chosen_line_keeps_its_sign(self):
        added, removed = self.seen["diff"]["places"]
        self.assertRegex(added, r"\.py:21$")
        self.assertRegex(removed, r"\.py:\d+ \(removed")
        self.assertEqual(self.seen["diff"]["target"], ["+", "none"])

    def test_accepted_risks_come_with_the_users_reason_and_without_the_old_summary(self):
        text = self.seen["accepted"]
        self.assertRegex(text, f"(?s)^Approved with risk.*Your reason: {REASON}.*From 500 to 600")
        self.assertEqual((text.count(REASON), text.count("Not yet")), (1, 0))

    def test_on_a_phone_the_next_step_is_first_and_all_is_in_reach(self):
        seen = self.seen["phone"]
        self.assertEqual((seen["layout"], seen["overflows"], seen["next"]), ("under", False, "note-1"))
        self.assertLess(seen["stepEnds"], 500)
        self.assertGreaterEqual(seen["smallest"], 24)

    def test_the_dashboard_leads_to_verdicts_and_tells_unknown_and_partial_use(self):
        seen = self.seen["dashboard"]
        self.assertEqual((seen["verdict"], seen["overflows"]), ("Needs revision: 2 blockers", [False, False]))
        self.assertEqual(seen["measured"], ["unknown", "1,000 (partial)", "9,000"])
        self.assertIn("10,000 (partial)", seen["totals"])
        self.assertRegex(seen["empty"], "(?s)No sessions yet.*demo")
