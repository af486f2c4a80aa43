"""The processor time of each command, warm, and as a multiple of `python3 -c "import argparse, json"`.

python3 -m tests.bench.speed
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

from council.protocols.forge import convergence
from tests import ROOT, support
from tests.support.councils import blocker
from tests.support.mcp_client import Client

REPEATS = 21
FLOOR = [sys.executable, "-c", "import argparse, json"]
TEXT = (ROOT / "tests" / "bench" / "pieces" / "four-day-week.md").read_text(encoding="utf-8")
# A child's peak memory starts from its parent's, so a bare interpreter starts each command.
LAUNCHER = """
import os, sys
usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)[2]
megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(usage.ru_utime + usage.ru_stime, megabytes, file=sys.stderr)
"""


def copy(source, target):
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(source, target)


class Bench:
    def __init__(self, folder, env, repeats=REPEATS):
        self.folder, self.env, self.repeats = folder, env, repeats
        print(f"Python {sys.version.split()[0]}; the floor is {self.time(FLOOR)[0] * 1000:.0f} ms")

    def run(self, command, stdin=""):
        return subprocess.run(
            command, cwd=self.folder, env=self.env, input=stdin, capture_output=True, encoding="utf-8"
        )

    def cli(self, *args, stdin=""):
        return self.run([sys.executable, support.SCRIPT, *args], stdin).stdout

    def time(self, command, before=lambda: None, stdin=""):
        """Seconds, times the floor, and megabytes. The least time is the one that other work disturbed least."""
        runs = []
        for _ in range(self.repeats + 1):
            before()
            seconds, megabytes = self.once(command, stdin)
            runs.append((seconds, self.once(FLOOR)[0], megabytes))
        seconds, floors, megabytes = zip(*runs[1:])
        return min(seconds), min(seconds) / min(floors), max(megabytes)

    def once(self, command, stdin=""):
        done = self.run([sys.executable, "-S", "-c", LAUNCHER, *command], stdin)
        assert "error:" not in done.stderr, done.stderr
        return [float(number) for number in done.stderr.split()[-2:]]

    def row(self, name, *args, **options):
        seconds, ratio, megabytes = self.time([sys.executable, support.SCRIPT, *args], **options)
        print(f"{name:44}{seconds * 1000:6.0f} ms {ratio:5.1f}x {megabytes:4.0f} MB")

    def answer(self, session, job):
        schema = json.loads(Path(job["schema_file"]).read_bytes())
        findings = [
            blocker(TEXT[200:240], str(len(job["seat"]))),
            {**blocker(TEXT[900:940].upper()), "severity": "improvement"},
        ]
        (self.folder / "answer.json").write_text(json.dumps(support.fill(schema, findings=findings)))
        return "record", "--session", session, "--seat", job["seat"], "--file", "answer.json"

    def session(self, size):
        """Times a session's commands, each from the state in which it is really used."""
        (self.folder / "draft.md").write_text(TEXT * size, encoding="utf-8")
        label = f", {len(TEXT) * size:,} characters"
        self.row(f"estimate{label}", "estimate", "draft.md")
        self.row(f"init{label}", "init", "draft.md", "--confirm-estimate")
        session, saved = Path(self.cli("init", "draft.md", "--confirm-estimate").strip()), self.folder / "saved"

        while jobs := json.loads(self.cli("next", "--session", session, "--json"))["jobs"]:
            record = self.answer(session, jobs[0])
            if jobs[0]["seat"] == "coverage-integrator":
                copy(session, saved)
                self.row(f"next{label}", "next", "--session", session)
                self.row(f"record{label}", *record, before=lambda: copy(saved, session))
            else:
                self.cli(*record)
        copy(session, saved)
        self.row(f"finalize{label}", "finalize", "--session", session, before=lambda: copy(saved, session))
        for line in ("report", "report --format html", "report --format sarif", "status", "stats", "cells project"):
            self.row(f"{line}{label}", *line.split(), "--session", session)
        self.tools(label, session)
        return session

    def tools(self, label, session):
        with ExitStack() as stack:
            command = [sys.executable, support.SCRIPT, "mcp"]
            client = Client(
                SimpleNamespace(command=lambda _: command, env=self.env, addCleanup=stack.callback), self.folder
            )
            calls = {"estimate": {"files": ["draft.md"]}, "models": {"action": "list"}, "alters": {"action": "list"}}
            calls |= {tool: {"session": session.name} for tool in ("run", "status", "report")}
            for tool, arguments in calls.items():
                times = []
                for _ in range(REPEATS):
                    started = time.perf_counter()
                    client.call(tool, **arguments)
                    times.append((time.perf_counter() - started) * 1000)
                print(f"{f'tool {tool}{label}':44}{statistics.median(times):6.0f} ms; the first call {times[0]:.0f} ms")


def main():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        env = {**os.environ, "CODEX_HOME": str(folder / "home")}
        if shutil.which("codex"):
            from tests.host.harness import Loopback

            env = stack.enter_context(Loopback()).env
        env.pop("PYTHONDONTWRITEBYTECODE", None)
        bench = Bench(folder, env)
        bench.session(10)
        session = bench.session(1)
        bench.row("score", "score", "--input", session / "reviews.json")
        agents = {name: dict.fromkeys(convergence.DIMENSIONS, 8) for name in "abcde"}
        bench.row("forge-convergence", "forge-convergence", "--input", "-", stdin=json.dumps({"agents": agents}))
        hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18"}}
        bench.row("mcp, started and initialized", "mcp", stdin=json.dumps(hello) + "\n")
        for line in (
            *("demo", "models list", "alters list", "profile", "doctor", "usage", "workflow list", "team status"),
            *("skills list", "classify-invocation --text Council", "compile-context --topic Review"),
            "validate-session --session last",
        ):
            bench.row(line, *line.split())
        (folder / "long.md").write_text((TEXT * 120)[:500_000], encoding="utf-8")
        bench.row("estimate, 500,000 characters", "estimate", "long.md")
        for number in range(5000):
            (folder / "many" / f"{number:020}").mkdir(parents=True)
            shutil.copy(session / "session.json", folder / "many" / f"{number:020}")
        bench.row("dashboard, 5,000 sessions", "dashboard", "--session-root", "many")
        bench.row("dashboard --html, 5,000 sessions", "dashboard", "--html", "--session-root", "many")


if __name__ == "__main__":
    main()
