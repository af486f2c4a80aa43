"""The three settings files: where they are, damage, concurrent writers and the upstream's shapes."""

import json
import random
import subprocess
from contextlib import suppress

from council.base.errors import CouncilError
from council.model import roles
from council.settings import alters, profile, routing
from council.settings.storage import ALTERS, PROFILE, ROUTING
from tests import support

TOPIC = ("--topic", "Review the launch post")
KINDS = (ROUTING, ALTERS, PROFILE)
WRITERS = {
    ROUTING.name: "models set --role ada --reasoning low",
    ALTERS.name: "alters configure --role ada --tone dry",
    PROFILE.name: "profile --plan Plus",
}
READERS = {ROUTING.name: routing.list_routes, ALTERS.name: alters.list_alters, PROFILE.name: profile.show}
IMPORTED = {
    ROUTING.name: {"version": 1, "roles": {"Grace Hopper": {"model": "gpt-5.5", "reasoning_effort": "low"}, "zed": {}}},
    ALTERS.name: {
        "version": 1,
        "updated_at": "2026-05-01",
        "alters": {
            "01-ada-principal-architect": {
                "enabled": True,
                "compiled_instruction": "Tone: blunt. Prefer small modules.",
                "dimensions": {"tone": "blunt", "domain_focus": None, "extra_checks": []},
            },
            "turing": {"enabled": False, "compiled_instruction": "Tone: wry.", "dimensions": {"tone": "wry"}},
        },
    },
    PROFILE.name: {
        "version": 1,
        "profile": {"plan": "Pro", "typical_model": "GPT-5.5", "credit_budget": None, "storage_consent": True},
        "history": [{"estimated_total_tokens": 8900}],
    },
}


class SettingsTest(support.CliTest):
    def setUp(self):
        super().setUp()
        self.use_env()

    def put(self, kind, content):
        self.state.mkdir(parents=True, exist_ok=True)
        (self.state / kind.name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return self.state / kind.name

    def test_the_flag_beats_the_settings_variable_which_beats_the_state_variable(self):
        state, home, flag = (self.tmp / name for name in ("state", "home", "flag"))
        line = WRITERS[ROUTING.name].split()
        self.env["CODEX_COUNCIL_STATE_ROOT"] = str(state)
        self.assertEqual(self.json(*line)["path"], str(state / ROUTING.name))
        self.env["CODEX_COUNCIL_HOME"] = str(home)
        self.assertEqual(self.json(*line)["path"], str(home / ROUTING.name))
        self.assertEqual(self.json(*line, "--config-root", flag)["path"], str(flag / ROUTING.name))

    def test_twenty_writers_at_once_lose_nothing(self):
        names = list(roles.every())[:20]
        lines = [self.command("models", "set", "--role", name, "--model", "gpt-5.4") for name in names]
        writers = [subprocess.Popen(line, env=self.env, stdout=subprocess.DEVNULL) for line in lines]
        self.assertEqual([writer.wait() for writer in writers], [0] * 20)
        self.assertCountEqual(json.loads((self.state / ROUTING.name).read_bytes())["roles"], names)

    def test_a_damaged_file_is_named_and_kept_and_reset_sets_it_aside(self):
        for kind, line in zip(KINDS, WRITERS.values()):
            path = self.put(kind, b'{"version": 1, "')
            self.assertIn(kind.name, self.refused(*line.split()))
            self.assertIn(kind.reset, self.refused("estimate", *TOPIC))
            self.assertEqual(path.read_bytes(), b'{"version": 1, "')
            self.assertIn(f"{kind.name}.damaged-", self.cli(*kind.reset.split()).stdout)
            self.assertEqual(next(self.state.glob(f"{kind.name}.damaged-*")).read_bytes(), b'{"version": 1, "')
            self.cli(*line.split())

    def test_every_kind_of_damage_names_the_file(self):
        for kind, read in zip(KINDS, READERS.values()):
            newer = {"version": 2, kind.section: {}}
            for content in (b"", b"\xff\xfe{", b"null", b"[]", {}, {kind.section: []}, newer):
                self.put(kind, content)
                with self.assertRaisesRegex(CouncilError, kind.name):
                    read()

    def test_a_misspelt_field_of_a_route_is_not_passed_over(self):
        self.put(ROUTING, {"roles": {"ada": {"modle": "gpt-5.5"}}})
        self.assertIn("modle", self.refused("estimate", *TOPIC))
        self.cli("models", "reset", "--role", "ada")
        self.cli("estimate", *TOPIC)

    def test_any_value_in_any_place_is_read_or_refused(self):
        chance = random.Random(7)

        def spoil(value):
            if isinstance(value, dict) and value and chance.random() < 0.85:
                key = chance.choice(list(value))
                return {**value, key: spoil(value[key])}
            return chance.choice([None, True, -1, 1.5, "", "文", [], [None], [{}], {}, {"": {}}])

        for kind, read in zip(KINDS, READERS.values()):
            for _ in range(100):
                self.put(kind, spoil(IMPORTED[kind.name]))
                with suppress(CouncilError):
                    read()

    def test_the_upstreams_files_apply_and_survive_our_writes(self):
        for kind, document in zip(KINDS, IMPORTED.values()):
            self.put(kind, b"\xef\xbb\xbf" + json.dumps(document, indent=1).replace("\n", "\r\n").encode())
        self.assertEqual(routing.resolve(["grace"])["grace"][:2], ("gpt-5.5", "low"))
        self.assertIn('"zed"', self.cli("models", "list").stdout)
        self.assertEqual(list(alters.instructions(["ada", "turing"])), ["ada"])
        self.assertEqual(profile.load()[:2], ("Pro", "gpt-5.5"))
        self.cli("estimate", *TOPIC)
        for line in WRITERS.values():
            self.cli(*line.split())
        fields = alters.show("ada")["dimensions"]
        self.assertEqual((fields["tone"], fields["instruction"]), ("dry", "Prefer small modules."))
        self.assertEqual(json.loads((self.state / ALTERS.name).read_bytes())["updated_at"], "2026-05-01")
        self.assertEqual(profile.show()["history"], IMPORTED[PROFILE.name]["history"])
