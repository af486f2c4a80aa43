"""`apply` under a thread's real sandbox, and `ask` through the real Codex CLI from both doors."""

import json
import shlex

from tests.host.harness import HostTest
from tests.host.server import in_turn, shell
from tests.support import fill
from tests.support.mcp_client import Client

ANSWER = "From 240 to 360 is half as many again."


class FollowingUp(HostTest):
    def test_a_thread_edits_under_its_own_sandbox(self):
        draft = self.write("draft.md", "We recieve many letters from our readers.\n")
        session = self.init("draft.md", "--mode", "fast")
        slip = {"quote": "recieve", "claim": "Spelling.", "fix": "", "replacement": "receive", "severity": "correction"}
        self.play(session, lambda job, schema: fill(schema, findings=[slip]))
        command = shlex.join(self.command("apply", "--session", session, "--write"))
        cases = (("read-only", "recieve", "require_escalated"), ("workspace-write", "receive", "Edits made: 1"))
        for sandbox, word, said in cases:
            self.server.script = in_turn(shell(command), "Done.")
            self.thread("Apply them.", "--sandbox", sandbox)
            self.assertIn(said, json.dumps(self.server.requests[-1].body["input"]))
            self.assertIn(word, draft.read_text(encoding="utf-8"))

    def test_a_question_needs_consent_at_either_door(self):
        self.cli("demo")
        self.server.script = lambda request: json.dumps({"answer": ANSWER})
        question = ("ask", "--session", "last", "--finding", "D1", "Why?")
        self.assertIn("--confirm-estimate", self.refused(*question, code=1))
        asking, plain = Client(self, self.work, {"elicitation": {}}), Client(self, self.work)
        number = asking.begin("ask", question="Why?")
        self.assertIn("tokens", asking.answer("cancel")["message"])
        self.assertFalse(asking.finish(number)["asked"])
        accept = plain.call("ask", question="Why?", finding="d1")["accept"]
        self.assertIn("differs", plain.refused("run", accept={**accept, "cost": "Free."}))
        self.assertEqual(self.server.requests, [])

        self.assertEqual(plain.call("run", accept=accept)["answer"], ANSWER)
        self.assertEqual(self.json(*question, "--confirm-estimate")["answer"], ANSWER)
        number = asking.begin("ask", question="And the verdict?")
        asking.answer("run")
        self.assertEqual(asking.finish(number)["seat"], "chairman")
        self.assertEqual(self.cli("report", "--session", "last").stdout.count(ANSWER), 3)
