"""Workflows on the real Codex CLI, with a scripted model."""

import json
import shlex
import sys

from council.base import resources
from tests import support
from tests.host import thread_script
from tests.host.harness import HostTest
from tests.host.server import HANG, Delay, reading, repo, rough_count
from tests.support.workflows import BROKEN, TICKETS, finding, items, patch, paused_command, save, template

TEST = "from calc import add\nassert add(2, 3) == 5, f'got {add(2, 3)}'\n"


def worker(request):
    """Lists two items, and prefers the bold candidate wherever it stands."""
    keys = request.schema["properties"]
    if "items" in keys:
        return items(*keys["items"]["items"]["properties"]["class"]["enum"][:2])
    if "candidate" in keys:
        return {"candidate": "Night Owl" if "different approach" in request.prompt else "Weekly News"}
    if "better" in keys:
        first, _, second = request.prompt.partition("second candidate>")
        return {
            "reason": "It stands out.",
            "better": "first" if "Owl" in first else "second" if "Owl" in second else "neither",
        }
    return None


class Workflows(HostTest):
    def setUp(self):
        super().setUp()
        self.write("tickets.md", TICKETS)
        self.write("calc.py", BROKEN)
        self.server.script = worker

    def start(self, workflow, *args, code=0):
        return self.json("run", "tickets.md", "--workflow", workflow, *args, "--confirm-estimate", code=code)

    def resume(self, *args, code=0):
        return self.json("run", "--session", "last", *args, code=code)

    def test_each_template_that_writes_nothing_completes(self):
        seats = {"adversarial-verify": 6, "classify-and-act": 4, "code-review": 7, "pipeline": 6, "repo-audit": 6}
        seats |= {"tournament": 11, "ui-copy-review": 5}
        self.assertEqual({*seats, "safe-fix-loop"}, set(resources.tables("workflows")))
        self.server.script = reading(self.server.script)
        for name, count in seats.items():
            with self.subTest(name):
                result = self.start(name)
                self.assertEqual((result["outcome"], result["envelope"]["verifier_status"]), ("passed", "pass"))
                self.assertEqual([seat["status"] for seat in result["seats"]], ["answered"] * count)

    def test_safe_fix_loop_mends_a_failing_test(self):
        self.write("test_calc.py", TEST)
        self.git("init")
        self.git("add", ".")
        self.git("commit", "-m", "Start")
        verify = shlex.join([sys.executable, "-B", "test_calc.py"])

        def script(request):
            if "edits" not in request.schema["properties"]:
                return None
            if not request.outputs:
                return repo("read", path="calc.py")
            self.assertIn("return a - b", request.outputs[0])
            if "got 6" in request.prompt:
                return patch("a + b", verify=verify)
            return patch("a * b", old="a - b" if "occurs 0 times" in request.prompt else "a-b", verify=verify)

        self.server.script = script
        self.cli(*paused_command(self.start("safe-fix-loop", code=1)), code=1)
        self.assertEqual((self.work / "calc.py").read_text(), BROKEN)
        self.cli(*paused_command(self.resume(code=1)))
        result = self.resume()
        self.assertEqual([one["status"] for one in result["patches"]], ["failed", "verified"])
        self.assertEqual((result["outcome"], result["rounds"]), ("passed", 2))
        self.assertEqual((self.work / "calc.py").read_text(), BROKEN.replace("-", "+"))
        self.assertEqual(self.git("status", "--porcelain"), " M calc.py\n")

    def limited(self, **budget):
        document = template("ui-copy-review")
        return save(self, {**document, "budget": {**document["budget"], **budget}})

    def test_the_token_cap_stops_a_run(self):
        self.assertIn("cannot suffice", self.start(self.limited(tokens=3000), code=2)["error"])
        self.server.count = lambda text: 6000 if text else 0
        self.assertIn("--max-tokens", self.start(self.limited(tokens=20_000), code=1)["paused"])
        self.server.count = rough_count
        asked = len(self.server.requests)
        self.resume(code=1)
        self.assertEqual(len(self.server.requests), asked)
        self.assertEqual(self.resume("--max-tokens", "99000")["status"], "completed")

    def test_the_worker_caps_hold_across_resumes(self):
        self.server.script = lambda request: Delay(0.1)
        self.assertIn("cap on workers", self.start(self.limited(workers=3, at_once=1), code=1)["paused"])
        self.resume(code=1)
        self.assertEqual(len(self.server.requests), 3)
        events = sorted(self.state.glob("sessions/*/events/*.json"))
        kinds = [json.loads(path.read_text(encoding="utf-8"))["kind"] for path in events]
        self.assertEqual([kind for kind in kinds if kind in ("start", "answer")], ["start", "answer"] * 3)
        self.assertEqual(self.resume("--continue")["status"], "completed")

    def test_the_time_cap_ends_workers_and_holds_across_resumes(self):
        self.server.script = lambda request: HANG
        self.assertIn("running time", self.start(self.limited(seconds=1), code=1)["paused"])
        self.server.script = worker
        result = self.resume(code=1)
        self.assertIn("running time", result["paused"])
        self.assertEqual(result["usage"]["input_tokens"], 0)
        self.assertEqual(self.json("next", "--session", "last", "--continue", "--max-tokens", "99000")["state"], "jobs")


class InAThread(HostTest):
    plugins = True

    def test_a_workflow_completes_from_a_thread(self):
        def seats(request):
            if "whether the main action" in request.prompt:
                return support.fill(request.schema, findings=[finding("Add dark mode", taste=True)])
            return None

        self.write("tickets.md", TICKETS)
        thread_script.install(self.codex)
        arguments = {"workflow": "ui-copy-review", "files": ["tickets.md"]}
        result = thread_script.convene(self.codex, self.work, arguments, seats=seats)
        self.assertEqual((result.get("outcome"), result.get("status")), ("passed", "completed"), result)
        self.assertEqual([(one["severity"], one["line"]) for one in result["findings"]], [("improvement", 4)])
