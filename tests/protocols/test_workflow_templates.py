"""Templates as users write them, and the run plan that they are shown."""

import json
import random
import shutil

from council import protocols
from council.base import resources
from council.base.errors import CouncilError
from council.engine import planner
from council.material.originals import Originals
from council.model.request import Request
from council.protocols.workflow import templates
from tests import support
from tests.support.workflows import save, template


def changed(name, place, value):
    document = holder = template(name)
    *outer, last = place
    for key in outer:
        holder = holder[key]
    if value is None:
        del holder[last]
    else:
        holder[last] = value
    return document


def places(value, place=()):
    if isinstance(value, (dict, list)):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*place, key)
            yield from places(child, (*place, key))


class Templates(support.CliTest):
    def test_an_invalid_template_is_refused_with_its_field_named(self):
        for name, place, value, named in [
            ("code-review", ("budget", "tokens"), None, "budget lacks tokens"),
            ("code-review", ("budget", "seconds"), True, "budget.seconds"),
            ("code-review", ("stop_rules",), [], "stop_rules"),
            ("code-review", ("verifier",), None, "lacks verifier"),
            ("code-review", ("version",), 2, "version"),
            ("code-review", ("run",), "make", '"run"'),
            ("code-review", ("max_items",), 3, "max_items"),
            ("code-review", ("phases", 1, "shape"), "reveiw", "phases[1].shape"),
            ("code-review", ("phases", 1, "workers"), [], "phases[1].workers"),
            ("code-review", ("phases", 1, "workers", 1, "name"), "../x", "phases[1].workers[1].name"),
            ("code-review", ("phases", 1, "workers", 1, "name"), "scope", "phases[1].workers[1].name"),
            ("code-review", ("phases", 1, "workers", 1, "name"), "verifier", "phases[1].workers[1].name"),
            ("code-review", ("phases", 1, "workers", 1, "task"), " ", "phases[1].workers[1].task"),
            ("pipeline", ("max_items",), None, "max_items"),
            ("pipeline", ("phases", 0), None, "classify"),
            ("classify-and-act", ("phases", 1, "workers", 0), None, '"question"'),
            ("classify-and-act", ("phases", 1, "workers", 0, "classes"), ["typo"], "workers[0].classes"),
            ("safe-fix-loop", ("max_rounds",), 99, "max_rounds"),
            ("tournament", ("phases", 2), None, "phases[1].shape"),
        ]:
            with self.subTest(place=place, value=value), self.assertRaises(CouncilError) as caught:
                templates.checked(changed(name, place, value), "own.json")
            self.assertIn(named, caught.exception.cause)

    def test_a_damaged_template_is_refused_or_can_be_planned(self):
        self.use_env()
        self.git("init")
        dice = random.Random(8)
        for _ in range(300):
            name = dice.choice(resources.tables("workflows"))
            place = dice.choice(list(places(template(name))))
            document = changed(name, place, dice.choice([None, None, 0, 1, "", "each", "{x}", [], {}, True, 1.5]))
            request = Request(text="Words.", workflow=str(save(self, document)), root=str(self.work))
            with self.subTest(name=name, place=place):
                try:
                    planner.make(request, protocols)
                except CouncilError as error:
                    self.assertIn("own.json", error.cause)

    def test_each_listed_template_can_be_copied_and_fits_its_own_budget(self):
        self.use_env()
        self.git("init")
        names = [entry["name"] for entry in self.json("workflow", "list")["workflows"]]
        self.assertEqual(len(names), 8)
        for name in names:
            plan = planner.make(Request(text="Words.", workflow=name, root=str(self.work)), protocols)
            shown = plan.details["shown"]["run_plan"]
            self.assertLessEqual(shown["worst_case_workers"], shown["budget"]["workers"])
            self.assertAlmostEqual(plan.estimate.cap / plan.estimate.total, 2, places=1)
        copy = self.write("copy.json", "\ufeff" + self.cli("workflow", "show", "Pipeline", "--json").stdout)
        self.assertEqual(self.cli("workflow", "show", copy).stdout, self.cli("workflow", "show", "pipeline").stdout)

    def test_the_estimate_shows_the_run_plan_and_the_worst_case(self):
        shown = self.json("estimate", "-", "--workflow", "pipeline", "--max-items", "20", stdin="Words.")
        keys = {"scope", "exclusions", "phases", "workers", "verifier", "write_scope", "quarantine", "stop_rules"}
        self.assertLess(keys, set(shown["run_plan"]))
        self.assertEqual(len(shown["seats"]), 42)
        self.assertEqual(shown["run_plan"]["budget"]["workers"], 42)
        self.assertEqual(shown["run_plan"]["budget"]["tokens"], shown["max_tokens"])
        chinese = self.cli("estimate", "--workflow", "tournament", "--topic", "给这份周刊起个名字").stdout
        self.assertIn("胜者须胜场最多", chinese)

    def test_a_template_is_frozen_and_its_words_stay_words(self):
        task = "Say {0} {plan.seed} $(date) %s"
        document = changed("tournament", ("phases", 0, "workers", 0, "task"), task)
        own = save(self, {**document, "scope": "{scope}", "budget": {"tokens": 70_000, "workers": 11, "seconds": 9}})
        session = self.init("--workflow", own, "--topic", "Name it")
        own.unlink()
        job = self.json("next", "--session", session)["jobs"][0]
        self.assertIn(task, (session / job["prompt_file"]).read_text(encoding="utf-8"))
        self.assertEqual(json.loads((session / "plan.json").read_text(encoding="utf-8"))["estimate"]["cap"], 70_000)

    def test_a_confined_request_cannot_name_a_template_outside_the_workspace(self):
        save(self, template("tournament"), "../outside.json")
        save(self, template("tournament"))
        self.assertEqual(templates.load("own.json", Originals(str(self.work), confined=True))["name"], "tournament")
        for name in ("../outside.json", str(self.tmp / "outside.json"), "../absent.json"):
            with self.assertRaisesRegex(CouncilError, "outside the workspace"):
                templates.load(name, Originals(str(self.work), confined=True))

    def test_what_a_workflow_cannot_use_is_refused(self):
        self.write("shot.png", b"\x89PNG\r\n\x1a\n")
        for args, named in [
            (["turnament"], '"tournament"'),
            (["audit.workflow.js"], "JSON"),
            (["tournament"], "--topic"),
            (["code-review", "--topic", "x"], "needs material"),
            (["safe-fix-loop", "--topic", "x"], "git repository" if shutil.which("git") else "Git is not installed"),
            (["tournament", "shot.png"], "images"),
            (["tournament", "--mode", "deep"], "--mode"),
            (["tournament", "--max-items", "2"], "--max-items"),
            (["pipeline", "--max-items", "201"], "at most 200"),
        ]:
            self.assertIn(named, self.refused("init", "--confirm-estimate", "--workflow", *args))
        self.assertFalse(self.state.exists())
