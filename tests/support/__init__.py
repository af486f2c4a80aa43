"""Runs the CLI as a user would, in a workspace and a state folder of the test's own."""

import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

import codex_council
from council.settings import catalogue
from tests import ROOT

SCRIPT = ROOT / "scripts" / "codex_council.py"
CRASH = r"Traceback \(most recent call last\)|a fault of its own"
# These handle signals, start other programs or change the state of their process.
COMMANDS_WITH_A_PROCESS = ("run", "mcp", "doctor", "cancel", "safe-write")


def require(found, what):
    """Skips a test whose development tool is absent. CI installs them all, and allows no skip."""
    if not found:
        if os.environ.get("COUNCIL_TESTS_NO_SKIP"):
            raise AssertionError(f"{what} is missing, and COUNCIL_TESTS_NO_SKIP is set")
        raise unittest.SkipTest(f"needs {what}")
    return found


def fill(schema, **fields):
    """The plainest answer that fits a schema (no findings, the first of each enum), with `fields` laid over it."""
    kind = schema["type"]
    if isinstance(kind, list):
        return None
    if kind == "object":
        return {**{key: fill(item) for key, item in schema["properties"].items()}, **fields}
    if "enum" in schema:
        return schema["enum"][0]
    if kind == "array":
        return [fill(schema["items"]) for _ in range(schema.get("minItems", 0))]
    return {"string": "It holds together.", "boolean": False}.get(kind, min(8, schema.get("maximum", 8)))


def call_main(args, cwd, env, stdin):
    """Runs a command line in this process, which spares the start of an interpreter."""
    streams = [io.TextIOWrapper(io.BytesIO(data), encoding="utf-8") for data in (stdin.encode(), b"", b"")]
    argv = [str(SCRIPT), *map(str, args)]
    with ExitStack() as stack:
        stack.callback(os.chdir, os.getcwd())
        os.chdir(cwd)
        stack.enter_context(mock.patch.dict(os.environ, env, clear=True))
        stack.enter_context(mock.patch.multiple(sys, argv=argv, stdin=streams[0], stdout=streams[1], stderr=streams[2]))
        code = codex_council.main()
    for stream in streams:
        stream.seek(0)
    return subprocess.CompletedProcess(argv, code, streams[1].read(), streams[2].read())


class CliTest(unittest.TestCase):
    """No Codex is visible here; `tests.host` has the tests that use it."""

    maxDiff = None
    real_processes = False

    def setUp(self):
        # `doctor` turns the cache off for the rest of its process, which may be this one.
        cache = mock.patch.object(catalogue, "_may_write_cache", True)
        cache.start()
        self.addCleanup(cache.stop)
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.tmp = Path(folder.name).resolve()
        self.work = self.tmp / "work"
        self.work.mkdir()
        self.home = self.tmp / "codex-home"
        self.state = self.home / "codex-council"
        self.env = {key: value for key, value in os.environ.items() if not key.startswith(("CODEX_", "OPENAI_"))}
        self.env.update(CODEX_HOME=str(self.home), CODEX_COUNCIL_CODEX=str(self.tmp / "no-codex"))

    def use_env(self):
        """Gives this process the test's environment, for tests that call the library."""
        patch = mock.patch.dict(os.environ, self.env, clear=True)
        patch.start()
        self.addCleanup(patch.stop)

    def write(self, name, content):
        path = self.work / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def command(self, *args):
        """With -S, nothing that is installed can be imported, or slow the start."""
        return [sys.executable, "-S", str(SCRIPT), *map(str, args)]

    def cli(self, *args, code=0, stdin="", env=None):
        """Returns the result, having checked its exit code (unless `code` is None) and for a traceback.

        The command gets a process of its own if it needs one, or with `env` or `real_processes`.
        """
        if self.real_processes or env or (args and args[0] in COMMANDS_WITH_A_PROCESS):
            options = {"cwd": self.work, "env": {**self.env, **(env or {})}, "input": stdin, "timeout": 300}
            done = subprocess.run(self.command(*args), capture_output=True, encoding="utf-8", **options)
        else:
            done = call_main(args, self.work, self.env, stdin)
        self.assertNotRegex(done.stderr, CRASH)
        if code is not None:
            self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done

    def json(self, *args, **options):
        return json.loads(self.cli(*args, "--json", **options).stdout)

    def refused(self, *args, code=2, **options):
        """Returns the error message."""
        return self.cli(*args, code=code, **options).stderr

    def git(self, *args):
        require(shutil.which("git"), "git")
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        return subprocess.run(
            ["git", *identity, *args], cwd=self.work, check=True, capture_output=True, encoding="utf-8"
        ).stdout

    def init(self, *args):
        """Returns the new session's folder."""
        return Path(self.json("init", *args, "--confirm-estimate")["session"])

    def play(self, session, answer=None):
        """Answers jobs through `next` and `record` until the session pauses or is done, and returns that step.

        `answer(job, schema)` gives a whole answer, or None for the plainest one.
        """
        while (step := self.json("next", "--session", session))["state"] == "jobs":
            for job in step["jobs"]:
                schema = json.loads(Path(job["schema_file"]).read_text(encoding="utf-8"))
                reply = json.dumps((answer and answer(job, schema)) or fill(schema))
                self.cli("record", "--session", session, "--seat", job["seat"], "--file", "-", stdin=reply)
        return step
