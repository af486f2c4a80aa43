"""Forge's rule of convergence, and `forge-convergence`."""

import json
import random
import unittest

from council.base.errors import CouncilError
from council.protocols.forge import convergence
from tests import support
from tests.support.forge import CREATORS, scores


def five(**changed):
    return {"agents": {**dict.fromkeys(CREATORS, scores()), **changed}}


def everyone(entry, count=5):
    return {"agents": dict.fromkeys(CREATORS[:count], entry)}


def judged(document):
    return convergence.measure(*convergence.read(document, "scores.json")).as_json()


class Rule(unittest.TestCase):
    def test_each_condition_alone_stops_convergence(self):
        cases = (
            (five(), [], "none"),
            (everyone(scores(7, 6), 3), [], "none"),
            (everyone(scores(novelty=1)), [], "none"),
            (five(hedy=scores(blockers=["None.", "无"])), [], "none"),
            (everyone(scores(10, 10), 1), ["quorum"], "optional"),
            (everyone(scores(10, 10), 2), ["quorum"], "optional"),
            (everyone(scores(7, 1)), ["quality", "weakness"], "optional"),
            (everyone(scores(7, 5.9)), ["quality"], "optional"),
            (everyone(scores(9, 9, feasibility=2)), ["weakness"], "optional"),
            (five(hedy=scores(6.9)), ["alignment"], "optional"),
            (five(hedy=scores(5)), ["alignment"], "optional"),
            (five(hedy=scores(4.9)), ["alignment"], "auto"),
            (five(hedy=scores(8, 4.875)), [], "none"),  # A deviation of exactly 1.25.
            (five(hedy=scores(8, 3)), ["spread"], "optional"),  # And of exactly 2.
            (five(hedy=scores(8, 2)), ["spread"], "auto"),
            (five(hedy=scores(blockers="It leaks.")), ["blockers"], "optional"),
            ({**five(), "persistent_dissent": "Too often."}, ["dissent"], "optional"),
        )
        for document, unmet, second_round in cases:
            with self.subTest(document=document):
                result = judged(document)
                self.assertEqual((result["unmet"], result["second_round"]), (unmet, second_round))
                self.assertEqual(result["status"], "nonconverged" if unmet else "converged")

    def test_a_malformed_file_is_an_error_that_names_the_place(self):
        cases = (
            *((five(hedy=scores(novelty=bad)), "agents.hedy.novelty") for bad in (True, 11, 0, "8", None)),
            (five(hedy={"alignment": 8}), "agents.hedy lacks"),
            (five(hedy=scores(blocker=["It leaks."])), 'Did you mean "blockers"'),
            ({**five(), "dissent": ["No."]}, "unknown key"),
            (five(**{"Hedy Lamarr": scores()}), "repeats"),
            ({"agents": {}}, "0 creators"),
            ({"agents": {str(number): scores() for number in range(201)}}, "201 creators"),
            ([], "top level"),
        )
        for document, words in cases:
            with self.subTest(words=words), self.assertRaisesRegex(CouncilError, words):
                judged(document)

    def test_order_and_letter_case_change_nothing_and_a_damaged_file_never_crashes(self):
        chance = random.Random(5)
        for _ in range(200):
            agents = {name: {key: chance.randint(5, 10) for key in convergence.DIMENSIONS} for name in CREATORS}
            order = chance.sample(CREATORS, 5)
            respelt = {name: {key.title(): score for key, score in agents[name].items()} for name in order}
            self.assertEqual(judged({"Agents": respelt, "topic": "x"}), judged({"agents": agents}))
            agents[order[0]][chance.choice(("alignment", "blockers", "x"))] = chance.choice(({}, [[]], [1], -1))
            self.assertRaises(CouncilError, judged, {"agents": agents})


class Command(support.CliTest):
    def test_it_prints_json_and_exits_0_when_nonconverged(self):
        self.write("in.json", "\ufeff" + json.dumps(five(hedy=scores(3, blockers=["泄露隐私"])), indent=1))
        text = self.cli("forge-convergence", "--input", "in.json", "--output", "out.json", "--compact").stdout
        self.assertEqual((text.count("\n"), text), (1, (self.work / "out.json").read_text(encoding="utf-8")))
        expected = {"converged": False, "strong_discord": True, "min_alignment": 3, "blockers": ["泄露隐私"]}
        self.assertEqual({key: json.loads(text)[key] for key in expected}, expected)

    def test_it_refuses_nan_and_will_not_overwrite_its_input(self):
        self.refused("forge-convergence", "--input", "-", stdin=json.dumps(five(hedy=scores(float("nan")))))
        self.write("in.json", json.dumps(five()))
        self.assertIn("overwrite", self.refused("forge-convergence", "--input", "in.json", "--output", "./in.json"))
