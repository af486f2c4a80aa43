"""A scripted Codex thread that convenes a council through the plugin's tools.

class ForgeInAThread(HostTest):
    plugins = True

    def test_it_ends_with_a_proposal(self):
        install(self.codex)
        result = convene(self.codex, self.work, {"topic": "Design a newsletter", "type": "forge"})
"""

import json

from tests import ROOT, support
from tests.host.server import js

ASKING = "Use Codex Council on this."
YES = "Yes, go ahead."
WAIT = '// @exec: {"yield_time_ms": 3600000}\n'


def install(codex, approve=("run", "models", "alters")):
    """Installs this checkout's plugin. `codex exec` cannot ask, so the user's approval of these tools is configured."""
    copy = codex.install_plugin()
    market = json.loads((ROOT / ".agents" / "plugins" / "marketplace.json").read_text(encoding="utf-8"))
    table = f'plugins."{market["plugins"][0]["name"]}@{market["name"]}".mcp_servers.council.tools'
    with open(codex.home / "config.toml", "a", encoding="utf-8") as config:
        config.writelines(f'\n[{table}.{tool}]\napproval_mode = "approve"\n' for tool in approve)
    return copy


def call(tool, arguments):
    """The call as the skill words it."""
    given = json.dumps(arguments, ensure_ascii=False)
    return js(f"{WAIT}text((await tools.mcp__council__{tool}({given})).content[0].text)")


def results(request):
    """What the tools have returned to this thread so far. Anything but our JSON comes as {"ok": False, "error"}."""
    found = []
    for output in request.outputs:
        try:
            found.append(json.loads(output[output.index("{") :]))
        except ValueError:
            found.append({"ok": False, "error": output})
    return found


class ThreadScript:
    """The model's side: estimate, ask, and after the yes run and answer each job that is left to it.

    `seats(request)` scripts every other request, as `server.script` would. `answer(job)` gives the thread's answer, or
    None for the plainest. `then(result)` may give a further (tool, arguments) where the thread would otherwise stop.
    `run` holds more arguments for the first call of `run`.
    """

    def __init__(self, arguments, seats=None, answer=None, then=None, run=None):
        self.arguments = arguments
        self.seats = seats or (lambda request: None)
        self.answer = answer or (lambda job: None)
        self.then = then or (lambda result: None)
        self.run = run or {}
        self.thread_id = ""
        self.requests = []  # The thread's own.
        self.results = []

    def __call__(self, request):
        self.thread_id = self.thread_id or request.thread_id
        if request.thread_id != self.thread_id:
            return self.seats(request)
        self.requests.append(request)
        self.results = results(request)
        if not self.results:
            return call("estimate", self.arguments)
        last = self.results[-1]
        if "accept" in last:
            agreed = request.prompt == YES
            return call("run", {"accept": last["accept"], **self.run}) if agreed else f"{last['cost']} Go ahead?"
        if further := self.then(last):
            return call(*further)
        if last.get("jobs"):
            job = last["jobs"][0]
            answer = self.answer(job) or support.fill(schema_of(job))
            return call("record", {"session": last["session"], "seat": job["seat"], "answer": answer})
        return last.get("decision") or "It did not finish."

    def play(self, codex, work):
        """Plays the user's two turns, and returns the last result."""
        codex.server.script = self
        asked = codex.thread(ASKING, cwd=work)
        assert asked.code == 0, asked.stderr
        if "accept" in self.results[-1]:
            agreed = codex.thread(YES, "resume", asked.id, cwd=work, timeout=300)
            assert agreed.code == 0, agreed.stderr
        return self.results[-1]


def schema_of(job):
    if "schema" in job:
        return job["schema"]
    with open(job["schema_file"], encoding="utf-8") as file:
        return json.load(file)


def convene(codex, work, arguments, **script):
    """Estimate with these arguments, yes, run, and each job answered. Returns the final result, or the error."""
    return ThreadScript(arguments, **script).play(codex, work)
