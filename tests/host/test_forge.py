"""Forge and Mind through the real Codex CLI, from a terminal and from a thread."""

import signal
import subprocess

from tests.host.harness import HostTest
from tests.host.server import HANG
from tests.host.thread_script import ThreadScript, install
from tests.support.forge import BLOCKER, PROPOSAL, TOPIC, answer, scores

ROUND = 11  # Five ideas, one synthesis and five scores.


def script(**said):
    """Sound answers, with these fields laid over each answer whose schema has that key."""

    def reply(request):
        keys = [key for key in said if key in request.schema["properties"]]
        return answer(request.schema, **(said[keys[0]] if keys else {}))

    return reply


class ForgeTest(HostTest):
    def run_as(self, kind, *flags, **options):
        return self.json("run", "--type", kind, "--topic", TOPIC, "--confirm-estimate", *flags, **options)

    def interrupt(self, kind, at, requests):
        """Presses Ctrl-C once that many requests have come, while the jobs whose schema has the key `at` hang."""
        self.server.script = lambda request: HANG if at in request.schema["properties"] else script()(request)
        command = self.command("run", "--type", kind, "--topic", TOPIC, "--confirm-estimate")
        with subprocess.Popen(command, cwd=self.work, env=self.env, stderr=subprocess.DEVNULL) as process:
            try:
                self.server.wait_for(requests)
            finally:
                process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(timeout=60), 130)


class Terminal(ForgeTest):
    def test_forge_resumes_after_an_interruption_repairs_a_score_and_converges(self):
        self.interrupt("forge", "set_aside", 6)
        bad = [scores(11)]

        def one_bad_score(request):
            return bad.pop() if bad and "alignment" in request.schema["properties"] else answer(request.schema)

        self.server.script = one_bad_score
        result = self.json("run", "--session", "last")
        self.assertEqual((result["outcome"], result["deliverable"]), ("converged", PROPOSAL))
        self.assertEqual(len(self.server.requests), ROUND + 2)
        self.assertEqual([request.tools for request in self.server.requests], [[]] * (ROUND + 2))
        self.assertLess(self.server.input_tokens, 25_000)

    def test_strong_discord_takes_a_second_round_and_ends_nonconverged(self):
        self.server.script = script(alignment=scores(3))
        result = self.run_as("forge")
        self.assertEqual((result["outcome"], result["rounds"], len(result["dissent"])), ("nonconverged", 2, 5))
        self.assertEqual(len(self.server.requests), ROUND + 6)

    def test_a_paused_mind_makes_no_council_request(self):
        self.server.script = script(alignment=scores(6), final_state={"final_state": "rejected"})
        self.assertTrue(self.run_as("mind", code=1)["paused"])
        self.json("run", "--session", "last", code=1)
        self.assertEqual(len(self.server.requests), ROUND)
        self.assertEqual(self.json("run", "--session", "last", "--continue")["outcome"], "stop")
        self.assertEqual(["CHATTER" in request.text for request in self.server.requests[ROUND:]], [False] * 9)

    def test_mind_resumes_after_an_interruption_and_a_blocker_ends_it(self):
        self.interrupt("mind", "final_state", ROUND + 9)
        self.server.script = script(final_state={"findings": [BLOCKER]})
        result = self.json("run", "--session", "last", "--fail-on", "blocker", code=3)
        self.assertEqual((result["outcome"], len(self.server.requests)), ("revise", ROUND + 10))

    def test_an_approved_proposal_is_executed_or_built_by_its_domain(self):
        self.server.script = script()
        for domain, outcome in (("daily", "execute"), ("coding", "build")):
            self.assertEqual(self.run_as("mind", "--domain", domain)["outcome"], outcome)


class InAThread(ForgeTest):
    plugins = True

    def play(self, arguments, **options):
        install(self.codex)
        thread = ThreadScript(arguments, **options)
        return thread, thread.play(self.codex, self.work)

    def test_forge_takes_a_further_round_at_the_users_word(self):
        def seats(request):
            return script(alignment=scores(6 if len(self.server.requests) < ROUND + 4 else 8))(request)

        def then(result):
            return result["outcome"] == "nonconverged" and ("run", {"session": result["session"], "continue": True})

        thread, result = self.play({"type": "forge", "topic": TOPIC}, seats=seats, then=then)
        self.assertEqual((result["outcome"], result["rounds"], result["deliverable"]), ("converged", 2, PROPOSAL))
        self.assertEqual(len(thread.requests), 5)

    def test_in_mind_only_the_chairman_is_the_thread(self):
        thread, result = self.play({"type": "mind", "topic": "设计一组 Newsletter 选题"}, seats=script())
        self.assertEqual((result["outcome"], result["decision"][:2]), ("publish", "发布"))
        self.assertEqual([job["seat"] for one in thread.results for job in one.get("jobs", ())], ["chairman"])
        self.assertNotIn("CHATTER", thread.requests[-2].text)
