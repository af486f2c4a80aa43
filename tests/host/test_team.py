"""Team mode's agent files, `usage` and `current-model` on the real Codex CLI."""

import json
import shlex

from tests.host.harness import HostTest
from tests.host.server import in_turn, shell, spawn_agent, wait_agent


class Lead:
    """A thread that makes these calls in turn. Each child runs one command and answers."""

    def __init__(self, *calls, command="echo looked"):
        self.command = command
        self.calls = in_turn(*calls, "Accepted.")
        self.id = ""
        self.children = {}

    def __call__(self, request):
        self.id = self.id or request.thread_id
        if request.thread_id == self.id:
            self.outputs = request.outputs
            return self.calls(request)
        self.children.setdefault(request.prompt.split()[-1], request)
        return in_turn(shell(self.command), "Done.")(request)


def delegate(role, **options):
    kind = {"agent_type": role} if role != "default" else {}
    return spawn_agent(role.lower(), role, **kind, **options), wait_agent()


class TeamOnCodex(HostTest):
    def lead(self, *calls):
        self.server.script = lead = Lead(*calls)
        thread = self.thread("Work as a team.", "-m", "gpt-6.2-sol", "-c", "model_reasoning_effort=low")
        self.assertEqual(thread.code, 0, thread.stderr)
        return lead

    def test_each_role_is_spawned_with_its_model_and_usage_equals_what_the_server_reported(self):
        self.cli("models", "set", "--role", "executor", "--model", "gpt-6.1-terra")
        self.cli("team", "install", "--sentinel")
        lead = self.lead(
            *delegate("Explorer"),
            *delegate("Executor"),
            *delegate("Reviewer", fork_turns="all"),
            *delegate("ExpertAdvisor", model="gpt-6-astra", reasoning_effort="max"),
            *delegate("default"),
            shell(shlex.join(self.command("current-model"))),
        )
        expected = {
            "Explorer": ("gpt-6-luna", "medium"),
            "Executor": ("gpt-6.1-terra", "xhigh"),
            "Reviewer": ("gpt-6.1-sol", "high"),
            "ExpertAdvisor": ("gpt-6-astra", "max"),
            "default": ("gpt-6-luna", "low"),
        }
        self.assertEqual({role: (seen.model, seen.effort) for role, seen in lead.children.items()}, expected)
        for role, seen in lead.children.items():
            self.assertIn(f"the {role} ", seen.text)
        self.assertIn("gpt-6.2-sol low", lead.outputs[-1])

        self.server.script = lambda request: None
        self.assertEqual(self.thread("Go on.", "fork", lead.id).code, 0)
        usage = self.json("usage", "--by-agent")
        self.assertEqual(usage["damaged_lines"], 0)
        totals = usage["totals"]
        self.assertEqual(totals["input_tokens"], self.server.input_tokens)
        self.assertEqual(totals["output_tokens"], self.server.output_tokens)
        by_agent = {row["agent"]: row["input_tokens"] for row in usage["agents"]}
        for role in ("Explorer", "Executor", "Reviewer", "ExpertAdvisor"):
            served = [one for one in self.server.requests if one.thread_id == lead.children[role].thread_id]
            self.assertEqual(by_agent[role], sum(one.input_tokens for one in served), role)
        task = self.json("usage", "--task-id", "current", env={"CODEX_THREAD_ID": lead.id})
        self.assertEqual(task["totals"]["input_tokens"], sum(one.input_tokens for one in self.server.requests[:-1]))

    def test_only_the_threads_sandbox_stops_an_explorer_from_writing(self):
        """If the second case fails, Codex has learnt to confine an agent, and Explorer's file should ask for that."""
        self.cli("team", "install")
        file = self.home / "agents" / "Explorer.toml"
        self.assertNotIn("read-only", file.read_text(encoding="utf-8"))
        file.write_text(f'{file.read_text(encoding="utf-8")}sandbox_mode = "read-only"\n', encoding="utf-8")
        for sandbox, writes in (("read-only", False), ("workspace-write", True)):
            self.server.script = lead = Lead(*delegate("Explorer"), command="touch stray.txt")
            self.assertEqual(self.thread("Explore.", "-m", "gpt-6.2-sol", "-s", sandbox).code, 0)
            self.assertIn("Explorer", lead.children)
            self.assertEqual((self.work / "stray.txt").exists(), writes, sandbox)

    def test_a_trusted_project_has_roles_of_its_own(self):
        self.git("init")
        self.codex.configure(tables=f'[projects.{json.dumps(str(self.work))}]\ntrust_level = "trusted"')
        self.cli("team", "install", "--project", ".")
        self.assertEqual(self.lead(*delegate("Explorer")).children["Explorer"].model, "gpt-6-luna")

    def test_our_own_seats_are_counted_once_with_or_without_a_log(self):
        for flags in ((), ("--keep-threads",)):
            self.cli("run", "--topic", "Is this note clear?", "--mode", "fast", "--confirm-estimate", *flags)
        usage = self.json("usage", "--by-agent")
        self.assertEqual(usage["logs_read"], len(self.server.requests) / 2)
        self.assertEqual(usage["totals"]["total_tokens"], self.server.input_tokens + self.server.output_tokens)
        self.assertEqual({row["agent"] for row in usage["agents"]}, {"council:chairman"})
