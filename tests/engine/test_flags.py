import json
import random

import codex_council
from council import protocols
from council.cli import options
from council.engine import flags, requests
from council.mcp import definitions
from council.model.request import Request
from tests.support import CliTest

TEXTS = ("plain", "two words", "-dash", "--mode", "a=b", "{--url}", "中文")
SAMPLES = {"text": "https://example.com", "optional": "main", "count": 2}


def sample(flag):
    return True if flag.kind == "switch" else SAMPLES.get(flag.kind) or flags.choices(flag, ())[-1]


class Table(CliTest):
    def test_each_flag_of_a_request_is_a_field_of_its_type(self):
        types = {"switch": bool, "count": int, "list": tuple, "files": tuple, "optional": type(None)}
        for flag in flags.every().values():
            if flag.group in flags.REQUEST:
                self.assertIsInstance(Request._field_defaults[flag.name], types.get(flag.kind, str), flag.name)

    def test_a_protocol_takes_only_special_flags(self):
        special = {name for name, flag in flags.every().items() if flag.special}
        for name in protocols.REGISTRY:
            self.assertLessEqual(set(protocols.named(name).takes), special, name)

    def test_a_rebuilt_command_line_reads_back_as_the_same_values(self):
        chance = random.Random(14)
        groups = (*flags.REQUEST, "consent", "running")
        makers = {
            "switch": lambda: chance.random() < 0.5,
            "count": lambda: chance.randint(1, 999),
            "list": lambda: chance.sample(TEXTS, 2),
            "files": lambda: ["a b.md", "-"],
            "optional": lambda: chance.choice(("", "main")),
        }
        for _ in range(40):
            chosen = [flag for flag in flags.of("terminal", *groups) if chance.random() < 0.4]
            values = {flag.name: makers.get(flag.kind, lambda: chance.choice(TEXTS))() for flag in chosen}
            args = codex_council.parse(["run", *flags.command_line(values)])
            self.assertEqual(options.given(args, *groups), values)

    def test_a_switch_is_turned_off_alike_through_both_doors(self):
        offered = definitions.every()["estimate"]["inputSchema"]["properties"]
        for flag in flags.of("thread", *flags.REQUEST):
            if flag.kind == "switch":
                args = codex_council.parse(["estimate", flag.option, f"--no-{flag.option[2:]}"])
                request = requests.read(options.given(args, *flags.REQUEST))
                self.assertEqual(offered[flag.name]["type"], "boolean")
                self.assertEqual(request, requests.read({flag.name: False}))
                self.assertEqual(request, Request(switched_off=(flag.name,)))


class Requests(CliTest):
    def setUp(self):
        super().setUp()
        self.write("draft.md", "The library opens late on Thursdays.\n")

    def roles(self, *args):
        return [seat["role"] for seat in self.json("estimate", *args)["seats"]]

    def test_a_flag_that_a_protocol_does_not_take_is_refused(self):
        for name, entry in protocols.REGISTRY.items():
            protocol = protocols.named(name)
            choosing = {entry.flag: name} if entry.flag else {}
            for flag in flags.every().values():
                # These two would choose another protocol.
                if flag.special and flag.name not in (*protocol.takes, "workflow", "delta_from"):
                    line = flags.command_line({**choosing, flag.name: sample(flag)})
                    said = self.refused("estimate", "draft.md", *line)
                    self.assertIn(f"{flag.option} does not apply to {protocol.title}.", said)

    def test_a_switch_that_the_task_implies_can_be_turned_off(self):
        self.assertIn("sam", self.roles("draft.md", "--type", "fact-check"))
        self.assertNotIn("sam", self.roles("draft.md", "--type", "fact-check", "--no-source-evidence"))

    def test_a_switch_that_a_rereview_inherits_can_be_turned_off(self):
        session = self.init("draft.md", "--source-evidence")
        self.play(session)
        self.write("draft.md", "Nothing of the first version is left here, and all is new.\n")
        self.assertIn("sam", self.roles("--delta-from", session))
        self.assertNotIn("sam", self.roles("--delta-from", session, "--no-source-evidence"))

    def test_no_seat_reads_the_repository_once_that_is_switched_off(self):
        def tools(*args):
            plan = json.loads((self.init("draft.md", "--type", "challenge", *args) / "plan.json").read_text("utf-8"))
            return [tool for seat in plan["seats"] for tool in seat["tools"]]

        self.assertEqual(tools(), ["shell"])
        self.assertEqual(tools("--no-read-repo"), [])
        said = self.refused("estimate", "--workflow", "repo-audit", "--topic", "Audit it", "--no-read-repo")
        self.assertIn("switched off", said)
