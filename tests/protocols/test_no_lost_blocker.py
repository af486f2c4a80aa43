"""Whatever the seats answer, no protocol approves, or passes the gate, while a blocker lacks its own closing ruling.

COUNCIL_TESTS_SEEDS=50 tries more seeds than the usual few.
"""

import json
import os
import random
import shlex
from collections import Counter

from tests.support import CliTest
from tests.support.random_seats import CLAIM, Seats, call

SEEDS = int(os.environ.get("COUNCIL_TESTS_SEEDS", "2"))
APPROVALS = ("approved", "approved-with-risk")
GO_AHEAD = ("lgtm", "passed", "advisory", "converged", "publish", "execute", "build")
PASSAGES = [f"Room {number} of the flat costs {number * 37} euros a month." for number in range(1, 25)]


class NoLostBlocker(CliTest):
    def setUp(self):
        super().setUp()
        self.use_env()
        self.git("init")
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.work)

    def explore(self, cases, repeats=1, again=None):
        """Plays each case from several seeds. `again` gives the flags of a session that follows the last one."""
        self.seen = Counter()
        for flags in cases:
            for seed in range(SEEDS * repeats):
                with self.subTest(flags=flags, seed=seed):
                    self.random = random.Random(f"{flags} {seed}")
                    self.lines = list(PASSAGES)
                    self.write("draft.md", "\n\n".join(self.lines) + "\n")
                    self.seats = Seats(self.random, PASSAGES[:3])
                    session = self.sit(shlex.split(flags), busy=seed % 2 == 0)
                    for _ in range(2 if again else 0):
                        session = self.sit(again(session))
                    self.seen += self.seats.seen
        for reached in ("blockers", "rulings", "passed", "held"):  # Or the cases would prove nothing.
            self.assertTrue(self.seen[reached], f"no case reached: {reached}")

    def sit(self, flags, busy=False):
        """Busy seats raise many blockers to merge and to rule on. Others raise so few that an approval is near."""
        self.seats.findings = (1, 2) if busy else self.random.choice([(0,), (0, 0, 0, 0, 1), (0, 0, 1)])
        self.seats.leniency = 0.5 if busy else self.random.choice([0.5, 0.9])
        skip_rate = 0 if busy else self.random.choice([0, 0, 0.15])
        code, started = call("init", *flags, "--confirm-estimate", "--max-tokens", 10**8)
        self.assertEqual(code, 0, started)
        session = started["session"]
        while True:
            step = self.seats.play(session, skip_rate)
            self.judge(session)
            if "safe-write" in step.get("reason", ""):
                words = shlex.split(step["reason"].splitlines()[-1])
                self.assertEqual(call(*words[words.index("safe-write") :])[0], 0)
            elif call("next", "--session", session, "--continue")[0]:
                break
        if self.seats.unanswered and self.random.random() < 0.3:
            self.waive_one(session)
        return session

    def waive_one(self, session):
        """The user's word covers the claims that the result lists under that id, and no others."""
        findings = call("report", "--session", session)[1]["findings"]
        item = self.random.choice([one for one in findings if (one["severity"], one["status"]) == ("blocker", "open")])
        code, _ = call(
            "waive", "--session", session, "--finding", item["id"], "--reason", "I accept it.", "--owner", "Mei"
        )
        self.assertEqual(code, 0)
        self.seats.unanswered -= set(CLAIM.findall(json.dumps(item)))
        self.judge(session)

    def judge(self, session):
        code, result = call("finalize", "--session", session, "--fail-on", "blocker")
        unanswered = self.seats.unanswered
        passed = code == 0 or result["final_state"] in APPROVALS or result["outcome"] in GO_AHEAD
        self.seen["passed" if passed else "held"] += 1
        self.assertFalse(passed and unanswered, f"exit {code}, {result['final_state']}, over {sorted(unanswered)}")
        if any(seat["status"] == "skipped" for seat in result["seats"]):
            self.assertTrue(code and result["final_state"] not in APPROVALS, "it passed without one of its seats")
        holding = [item for item in result["findings"] if (item["severity"], item["status"]) == ("blocker", "open")]
        self.assertEqual(unanswered - set(CLAIM.findall(json.dumps(holding))), set(), "no longer shown as open")

    def revised(self, session):
        """Rewrites, moves or deletes a few passages, or most of them."""
        for _ in range(self.random.choice([1, 1, 2, 30])):
            line = self.lines.pop(self.random.randrange(self.random.choice([3, len(self.lines)])))
            new = self.random.choice([line, f"{line} Or less.", "", f"Shed {self.random.random()} is free."])
            self.lines.insert(self.random.randrange(len(self.lines)), new)
        self.lines.append(f"Version {self.random.random()}.")
        self.write("draft.md", "\n\n".join(self.lines) + "\n")
        return ["draft.md", "--delta-from", session]

    def test_councils(self):
        modes = ("--mode fast", "--panel triad")
        cases = [f"draft.md --type {kind} {mode}" for kind in ("general", "communication", "decide") for mode in modes]
        self.explore([*cases, "draft.md --type implementation --mode deep", "draft.md --panel triad --source-evidence"])
        self.assertTrue(self.seen["raised"], "no reviewer raised a correction to a blocker")

    def test_re_reviews(self):
        self.explore(
            ["draft.md --mode fast", "draft.md --mode fast --type draft", "draft.md --panel triad"], 1, self.revised
        )

    def test_forge(self):
        self.explore(["draft.md --type forge"], 2)

    def test_mind(self):
        self.explore(["draft.md --type mind"], 2)

    def test_challenges_and_their_continuations(self):
        self.explore(["draft.md --type challenge --max-rounds 3"], 4, lambda session: ["--type", "challenge"])

    def test_workflows(self):
        names = [one["name"] for one in call("workflow", "list")[1]["workflows"]]
        self.explore([f"draft.md --topic 'Check the rents' --workflow {name}" for name in names])
