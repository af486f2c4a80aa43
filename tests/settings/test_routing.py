"""`models`, and the routes that reach an estimate and a session."""

import json
import sys
import unittest

from council.model.events import Usage
from council.settings import rates
from tests import support

TOPIC = ("--topic", "Review the launch post")
DEFAULTS = {
    ("gpt-5.6-sol", "high"): "chairman grace hypatia turing katherine margaret von-neumann gatekeeper sam",
    ("gpt-5.6-terra", "medium"): "ada florence hedy coverage-integrator bob",
    ("gpt-5.6-terra", "high"): "seymour fuller leonardo",
}


def pair(route):
    return route["model"], route["reasoning_effort"]


class RoutingCase(support.CliTest):
    def set(self, *args):
        return self.json("models", "set", *args)["routes"]

    def show(self, role):
        return self.json("models", "show", "--role", role)

    def seats(self, *args):
        return {seat["seat"]: pair(seat) for seat in self.json("estimate", *TOPIC, *args)["seats"]}


class ModelsTest(RoutingCase):
    def test_the_defaults_are_the_balanced_ones_and_listing_writes_nothing(self):
        routes = {route["role"]: pair(route) for route in self.json("models", "list")["routes"]}
        for route, names in DEFAULTS.items():
            self.assertEqual({routes[name] for name in names.split()}, {route})
        self.assertFalse(self.home.exists())

    def test_overrides_reach_the_session_until_they_are_reset(self):
        self.cli(*"models set --role grace --model gpt-5.6-sol --reasoning xhigh".split())
        self.cli(*"models set --role bob --reasoning low".split())
        self.cli(*"models set --role ada --model inherit --reasoning inherit".split())
        self.assertEqual(pair(self.show("bob")), ("gpt-5.6-terra", "low"))
        jobs = self.json("next", "--session", self.init(*TOPIC))["jobs"]
        overrides = {job["seat"]: job["spawn_override"] for job in jobs}
        self.assertEqual(overrides["grace"], {"model": "gpt-5.6-sol", "reasoning_effort": "xhigh"})
        self.assertEqual(overrides["ada"], {})
        self.cli(*"models reset --role grace".split())
        self.assertEqual([self.show(role)["source"] for role in ("grace", "bob")], ["default", "override"])
        self.cli(*"models reset --all".split())
        self.assertEqual(self.show("bob")["source"], "default")

    def test_setting_one_field_keeps_the_other(self):
        self.set("--role", "Grace Hopper", "--reasoning", "LOW")
        self.assertEqual(pair(self.set("--role", "GRACE", "--model", "GPT-5.5")[0]), ("gpt-5.5", "low"))

    def test_the_model_of_a_run_beats_an_override(self):
        self.set("--role", "ada", "--model", "gpt-5.4", "--reasoning", "low")
        self.assertEqual(self.seats("--model", "gpt-5.5")["ada"], ("gpt-5.5", "low"))

    def test_all_roles_change_or_none_does(self):
        self.assertEqual({route["model"] for route in self.set("--all", "--model", "gpt-5.6-sol")}, {"gpt-5.6-sol"})
        self.set("--role", "turing", "--reasoning", "ultra")
        self.assertIn("turing", self.refused("models", "set", "--all", "--model", "gpt-5.5"))
        self.assertEqual(self.show("ada")["model"], "gpt-5.6-sol")

    def test_bad_input_is_refused_with_a_way_forward_and_stores_nothing(self):
        for line, expected in (
            ("--role ada --model gpt-5.6-sool", "gpt-5.6-sol"),
            ("--role grase --model gpt-5.5", "grace"),
            ("--role ada --reasoning hihg", "high"),
            ("--role ada --model gpt-5.5 --reasoning ultra", "xhigh"),
            ("--role ada --model opencode-free/", "models list"),
            ("--role ada --model opencode-free/*", "models list"),
            ("--role ada", "--model"),
            ("--model gpt-5.5", "--all"),
            ("--role ada --all --model gpt-5.5", "--all"),
        ):
            self.assertIn(expected, self.refused("models", "set", *line.split()), line)
        self.assertFalse((self.state / "model-routing-overrides.json").exists())

    def test_a_model_without_a_rate_leaves_the_credits_null(self):
        for model in ("xai/grok-4.5", "opencode-free/deepseek-v4-flash-free"):
            self.set("--role", "ada", "--model", model)
            self.assertIsNone(self.json("estimate", *TOPIC)["estimated_credits"])

    def test_cached_input_is_priced_once_at_its_own_rate(self):
        self.assertEqual(rates.credits("gpt-5.6-terra", Usage(2_000_000, 1_000_000, 1_000_000)), 50 + 5 + 300)

    def test_the_chairman_has_advice_and_no_override(self):
        chairman = self.show("chairman")
        self.assertEqual((chairman["advisory"], chairman["spawn_override"]), (True, None))


@unittest.skipIf(sys.platform == "win32", "the stand-in for Codex is a shell script")
class InstalledCodexTest(RoutingCase):
    def offer(self, models):
        catalogue = [
            {"slug": slug, "supported_reasoning_levels": [{"effort": effort} for effort in efforts.split()]}
            for slug, efforts in models.items()
        ]
        codex = self.write("codex", f"#!/bin/sh\necho '{json.dumps({'models': catalogue})}'\n")
        codex.chmod(0o755)
        self.env["CODEX_COUNCIL_CODEX"] = str(codex)

    def test_a_retired_default_is_replaced_openly_by_the_newest_of_its_family(self):
        self.offer({"gpt-6.9-sol": "low high", "gpt-6.10-sol": "low medium"})
        seats = self.seats()
        self.assertEqual((seats["grace"], seats["ada"]), (("gpt-6.10-sol", "medium"), ("inherit", "medium")))
        notes = self.json("estimate", *TOPIC)["notes"]
        self.assertTrue(any("gpt-5.6-sol" in note and "gpt-6.10-sol" in note for note in notes), notes)

    def test_a_users_choice_is_never_replaced(self):
        self.offer({"gpt-6-sol": "low high"})
        self.assertIs(self.set("--role", "grace", "--model", "gpt-5.6-sol")[0]["offered"], False)
        self.assertEqual(self.seats()["grace"], ("gpt-5.6-sol", "high"))

    def test_codex_adds_its_own_models_and_efforts(self):
        self.offer({"gpt-7-nova": "minimal low"})
        self.set("--role", "ada", "--model", "gpt-7-nova", "--reasoning", "minimal")
        self.assertIn("minimal, low", self.refused("models", "set", "--role", "ada", "--reasoning", "high"))

    def test_a_chosen_model_that_has_gone_stops_a_session_before_it_is_made(self):
        self.offer({"gpt-7-nova": "low"})
        self.set("--role", "ada", "--model", "gpt-7-nova")
        self.offer({"gpt-8-sol": "low high"})
        self.assertIn("models reset --role ada", self.refused("init", *TOPIC, "--confirm-estimate"))
        self.assertFalse((self.state / "sessions").exists())
        self.assertIn("gpt-7-nova", self.show("ada")["problem"])
