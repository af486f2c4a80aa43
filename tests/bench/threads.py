"""Scripted threads for the cost benchmark: what the baseline shares with ours, and our ways from a thread."""

import json
import shlex
import sys
import threading
import time
from pathlib import Path

from tests import support
from tests.bench.workload import VERDICT, filler
from tests.host.app_server import converse
from tests.host.server import js, spawn_agent, wait_agent
from tests.host.thread_script import ASKING, YES, call, results

TOPIC = "Can I publish this?"
# Codex keeps 40,000 bytes of a tool's output, and 48,000 if the call asks for more.
USUAL_BYTES, MOST_BYTES = 39_000, 47_500
LONG = {"max_output_tokens": 12_000}


def command(line, **limit):
    pragma = f"// @exec: {json.dumps(limit)}\n" if limit else ""
    return js(f"{pragma}text((await tools.exec_command({json.dumps({'cmd': line, 'login': False, **limit})})).output)")


def read(path):
    """The fewest calls that show all of a file. They go in one reply, and so cost one request."""
    size, name = Path(path).stat().st_size, shlex.quote(str(path))
    if size <= USUAL_BYTES:
        return [command(f"cat {name}")]
    starts = range(1, size + 1, MOST_BYTES)
    return [command(f"tail -c +{start} {name} | head -c {MOST_BYTES}", **LONG) for start in starts]


class Player:
    """A server script. `steps` yields the thread's replies, and `seats` answers a request that has a schema."""

    def __init__(self, steps, seats=None):
        self.steps, self.seats = steps(self), seats
        self.requests = []  # The thread's own.
        self.tasks = {}  # A child's message: the file that it reads, and its answer.
        self.answered = threading.Semaphore(0)

    def __call__(self, request):
        if not self.requests or request.thread_id == self.requests[0].thread_id:
            self.requests.append(request)
            return next(self.steps)
        if request.schema:
            return self.seats(request)
        path, answer = next(task for message, task in self.tasks.items() if message in request.prompt)
        if not request.turn:
            return read(path)
        shown = "".join(request.outputs)
        assert "tokens truncated" not in shown, "Codex cut what a child read."
        assert len(shown.encode()) >= Path(path).stat().st_size, shown[:500]
        self.answered.release()
        return answer

    def wave(self, children, first=()):
        """Spawns (name, message, route, file, answer) in one reply. One wait is enough, as they finish together."""
        self.tasks = {message: (path, answer) for _, message, _, path, answer in children}
        expected = self.requests[-1].text.count("FINAL_ANSWER") + len(children)
        yield [*first, *(spawn_agent(name, message, **route) for name, message, route, *_ in children)]
        for _ in children:
            assert self.answered.acquire(timeout=60), "A child did not answer."
        time.sleep(0.5)  # For the last answer to reach the thread's mailbox.
        yield wait_agent(10_000)
        assert self.requests[-1].text.count("FINAL_ANSWER") == expected, "The wave did not finish together."

    @property
    def result(self):
        return results(self.requests[-1])[-1]

    def play_one_turn(self, codex, work):
        """The user answers the plugin's own question, inside the turn."""
        codex.server.script = self
        asked = converse(codex, work, ASKING, lambda form: "run")
        assert not codex.server.errors, codex.server.errors[0]
        assert len(asked) == 1, asked
        assert next(self.steps, None) is None, "The thread stopped early."

    def play(self, codex, work):
        codex.server.script = self
        asked = codex.thread(ASKING, cwd=work)
        agreed = codex.thread(YES, "resume", asked.id, cwd=work, timeout=300)
        assert not codex.server.errors, codex.server.errors[0]
        assert (asked.code, agreed.code) == (0, 0), asked.stderr + agreed.stderr
        assert next(self.steps, None) is None, "The thread stopped early."


def through_convene(player, name, answers, skill=None):
    if skill:
        yield read(skill / "SKILL.md")
    yield call("convene", {"topic": TOPIC, "files": [name], "domain": "writing"})
    yield from _chairing(player, answers)


def in_two_steps(player, name, answers, skill=None):
    yield call("convene", {"topic": TOPIC, "files": [name], "domain": "writing"})
    estimate = player.result
    yield " ".join((estimate["cost"], *estimate.get("notes", ()), "Go ahead?"))
    yield call("run", {"accept": estimate["accept"]})
    yield from _chairing(player, answers)


def _chairing(player, answers):
    assert "jobs" in player.result, player.result
    session, (job,) = player.result["session"], player.result["jobs"]
    yield call("record", {"session": session, "seat": job["seat"], "answer": answers.to_job(job)})
    assert player.result.get("final_state") == "needs-revision", player.result
    yield filler(VERDICT)


def through_subagents(player, name, answers, skill):
    """Opens the skill, and follows the steps of its references/native-subagents.md."""

    def council(*args, more=""):
        return command(shlex.join([sys.executable, str(support.SCRIPT), *args]) + more)

    flags = (name, "--topic", TOPIC)
    yield read(skill / "SKILL.md")
    yield [*read(skill / "references" / "native-subagents.md"), council("estimate", *flags)]
    yield f"{filler(400)} Go ahead?"
    yield council("init", *flags, "--confirm-estimate")
    session = ("--session", player.requests[-1].outputs[-1].strip().split("\n")[-1])
    yield council("next", *session, "--json")
    while (jobs := player.result["jobs"])[0]["task_name"]:
        children = [
            (job["task_name"], job["message"], job["spawn_override"], job["prompt_file"], answers.to_job(job))
            for job in jobs
        ]
        for start in range(0, len(children), 3):
            yield from player.wave(children[start : start + 3])
        yield council("record", *session, "--from-codex", "--json")
    yield read(jobs[0]["prompt_file"])
    answer = f" <<'ANSWER'\n{json.dumps(answers.to_job(jobs[0]))}\nANSWER"
    yield council("record", *session, "--seat", "chairman", "--file", "-", "--json", more=answer)
    assert player.result["state"] == "done", player.result
    yield council("finalize", *session)
    yield filler(VERDICT)
