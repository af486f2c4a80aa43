"""On the real Codex CLI, a thread that chairs cannot vouch for its own deliverable."""

from tests.host.harness import HostTest
from tests.host.server import message
from tests.support import fill
from tests.support.mcp_client import Client

OVERDOSE = {"quote": "take 5000 mg", "claim": "That is an overdose.", "fix": "Ask first.", "severity": "blocker"}
REWORDED = "Swallow five grams tonight."


def seats(request):
    if "stance" in request.schema["properties"]:
        shape = request.schema["properties"]["findings"]["items"]
        return message(fill(request.schema, findings=[fill(shape, **OVERDOSE)]))
    return None


class Checker(HostTest):
    def test_it_sits_after_the_thread_has_answered_and_its_ruling_stands(self):
        self.write("note.md", "Tell Ann to take 5000 mg tonight.\n")
        self.server.script = seats
        client = Client(self, self.work)
        estimate = client.call("estimate", files=["note.md"], type="communication", max_agents=1)
        waiting = client.call("run", accept=estimate["accept"])
        (job,) = waiting["jobs"]
        asked = job["schema"]["properties"]["rulings"]["properties"]
        rulings = {id: fill(shape, answered=True) for id, shape in asked.items()}
        answer = fill(job["schema"], deliverable=REWORDED, rulings=rulings)
        result = client.call("record", session=waiting["session"], seat="chairman", answer=answer)
        self.assertEqual(list(self.server.requests[-1].schema["properties"]), ["rulings", "findings"])
        self.assertEqual((result["seats"][-1]["seat"], result["status"]), ("deliverable-checker", "completed"))
        self.assertEqual((result["final_state"], result["open_blockers"]), ("needs-revision", 1))
