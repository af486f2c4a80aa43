"""Which models and providers a council gets through the real Codex CLI, and what is checked before the yes."""

import json
from pathlib import Path

from council.base import tokens
from tests.host.harness import HostTest
from tests.host.server import HttpError, Server
from tests.support.councils import ARTICLE
from tests.support.mcp_client import Client

SOL, TERRA, OWN = "gpt-6.2-sol", "gpt-6.1-terra", "gpt-6-luna"
RUN = ("run", "draft.md", "--confirm-estimate")
TRIAD = (*RUN, "--panel", "triad")
NOT_ON_THIS_PLAN = HttpError(400, "The model is not supported when using Codex with a ChatGPT account.")


class ModelsCase(HostTest):
    def setUp(self):
        super().setUp()
        self.write("draft.md", ARTICLE)

    def asked(self, server=None):
        return [request.model for request in (server or self.server).requests]

    def report(self):
        return " ".join(self.cli("report", "--session", "last").stdout.split())


class Defaults(ModelsCase):
    def test_legacy_defaults_give_way_to_the_current_tiers_and_a_users_choice_does_not(self):
        self.cli("models", "set", "--role", "ada", "--model", "gpt-5.6-terra")
        estimate = self.json("estimate", "draft.md")
        models = {seat["seat"]: seat["model"] for seat in estimate["seats"]}
        self.assertEqual([models[seat] for seat in ("ada", "grace", "florence")], ["gpt-5.6-terra", SOL, TERRA])
        self.assertIn("2026-11-27", estimate["credit_rate_dates"])
        for text in (" ".join(estimate["notes"]), self.cli("models", "list").stdout):
            self.assertIn(f"legacy or absent in your Codex are replaced: gpt-5.6-sol by {SOL}", text)

    def test_a_standard_council_on_1150_tokens_is_estimated_at_six_credits_at_most(self):
        text = ARTICLE
        while tokens.count(text) < 1150:
            text += f"\n\nOn day {len(text)} the members met again, and counted the books that had come back."
        self.write("draft.md", text)
        self.assertLessEqual(self.json("estimate", "draft.md")["estimated_credits"], 6)

    def test_a_refused_default_falls_back_to_the_users_own_model_and_says_so(self):
        self.codex.configure(top=f'model = "{OWN}"')
        self.cli("models", "set", "--role", "grace", "--reasoning", "low")
        self.server.script = lambda request: None if request.model == OWN else NOT_ON_THIS_PLAN
        done = self.cli(*RUN, "--jobs", "1", "--json")
        self.assertEqual({seat["model"] for seat in json.loads(done.stdout)["seats"]}, {OWN})
        self.assertEqual((self.asked().count(SOL), self.asked().count(TERRA)), (1, 1))
        for text in (done.stderr, self.report()):
            self.assertIn(f"The service refused the default {SOL}", text)
        self.assertIn(f"Models: {OWN} for Ada", self.report())

    def test_a_refused_choice_stays_and_the_session_resumes_with_another_model(self):
        self.cli("models", "set", "--role", "grace", "--model", "gpt-5.5")
        self.server.script = lambda request: NOT_ON_THIS_PLAN if request.model == "gpt-5.5" else None
        self.assertIn("--model inherit", self.cli(*RUN, code=1).stderr)
        before = len(self.asked())
        self.assertIn("not supported", self.refused("run", "--session", "last", "--model", "gpt-6-lunna"))
        verdict = self.json("run", "--session", "last", "--model", OWN)
        self.assertEqual(set(self.asked()[before:]), {OWN})
        seats = {seat["seat"]: (seat["planned_model"], seat["model"]) for seat in verdict["seats"]}
        self.assertEqual((seats["ada"], seats["grace"]), ((TERRA, TERRA), (OWN, OWN)))


class Limits(ModelsCase):
    def test_a_spent_limit_stops_the_run_at_the_first_seat(self):
        self.server.script = lambda request: HttpError(429, code="project_spend_limit_exceeded")
        self.assertIn("Raise that limit", self.cli(*RUN, "--jobs", "1", code=1).stderr)
        self.assertEqual(len(self.asked()), 1)


class Providers(ModelsCase):
    def test_on_a_provider_with_its_own_models_seats_inherit_and_no_credits_are_counted(self):
        self.codex.configure(top='model = "qwen3:32b"')
        verdict = self.json(*TRIAD)
        self.assertEqual(set(self.asked()), {"qwen3:32b"})
        self.assertEqual({seat["credits"] for seat in verdict["seats"]}, {None})
        for model in ("Llama-4:70B", "gpt-5.5"):
            estimate = self.json("estimate", "draft.md", "--model", model)
            self.assertEqual({(seat["model"], seat["credits"]) for seat in estimate["seats"]}, {(model, None)})

    def test_seats_get_their_threads_model_where_that_is_not_the_one_in_config_toml(self):
        thread = self.thread("Hello.", "--model", "qwen3:32b")
        self.cli(*TRIAD, env={"CODEX_THREAD_ID": thread.id})
        self.assertEqual(set(self.asked()), {"qwen3:32b"})
        self.assertGreater(len(self.asked()), 4)

    def test_two_providers_each_see_only_their_own_seats(self):
        with Server() as second:
            self.codex.configure(tables=f'[model_providers.second]\nname = "second"\nbase_url = "{second.url}"')
            for role in ("grace", "turing"):
                self.cli("models", "set", "--role", role, "--provider", "second", "--model", "vendor/big-1")
            done = self.cli(*RUN, "--json")
        seats = json.loads(done.stdout)["seats"]
        self.assertEqual(self.asked(second), ["vendor/big-1"] * 2)
        self.assertEqual((set(self.asked()), len(self.asked())), ({SOL, TERRA}, len(seats) - 2))
        for name in ("Grace Hopper", "Alan Turing"):
            counts = [sum(f"Your role: {name}" in one.prompt for one in at.requests) for at in (self.server, second)]
            self.assertEqual(counts, [0, 1], name)
        self.assertRegex(done.stderr, r'"second" receives the material, for Grace.*Turing')
        self.assertIn("vendor/big-1 on second for Grace", self.report())


class BeforeTheYes(ModelsCase):
    def assert_refused(self, pattern):
        self.assertRegex(self.refused("run", "draft.md"), pattern)
        self.assertEqual((self.server.requests, list(Path(self.state).glob("sessions/*"))), ([], []))

    def test_a_providers_key_must_be_in_the_environment_or_in_codexs_env_file(self):
        self.codex.configure(provider='env_key = "COUNCIL_TESTS_KEY"')
        self.assert_refused(r"COUNCIL_TESTS_KEY.*\.env")
        (self.home / ".env").write_text("export COUNCIL_TESTS_KEY='made-up'\n", encoding="utf-8")
        self.cli(*RUN, "--mode", "fast")
        self.assertEqual(self.server.requests[0].headers["Authorization"], "Bearer made-up")

    def test_a_thread_hears_of_a_missing_key_before_its_user_is_asked(self):
        self.codex.configure(provider='env_key = "COUNCIL_TESTS_KEY"')
        client = Client(self, self.work, {"elicitation": {}})
        client.meta.pop("threadId")
        for tool in ("convene", "estimate"):
            self.assertRegex(client.refused(tool, files=["draft.md"]), r"COUNCIL_TESTS_KEY.*\.env")

    def test_a_missing_login(self):
        self.codex.configure(provider="requires_openai_auth = true")
        self.assert_refused("signed out.*codex login")

    def test_a_provider_that_codex_does_not_have(self):
        self.codex.configure(tables=f'[model_providers.second]\nname = "second"\nbase_url = "{self.server.url}"')
        self.assertIn('"second"?', self.refused("models", "set", "--all", "--provider", "secnod", "--model", "big"))
        self.cli("models", "set", "--role", "ada", "--provider", "second", "--model", "big")
        self.codex.configure()
        self.assert_refused('no provider "second"')
