"""The real Codex CLI, with a home of its own and a scripted model on loopback (see `tests.host.server`).

A test extends `HostTest`. A benchmark uses `with Loopback() as codex:` and gives its children `codex.env`.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from tests import ROOT, support
from tests.host.server import Server, rough_count

CONFIG = """\
model_provider = "loopback"
check_for_update_on_startup = false
{top}
[analytics]
enabled = false
[feedback]
enabled = false
[features]
plugins = {plugins}
remote_plugin = false
apps = false
daemon_auto_start = false
daemon_updates = false
{features}
[model_providers.loopback]
name = "loopback"
base_url = "{url}"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
{provider}
{tables}
"""


def closed_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Thread(NamedTuple):
    """A finished `codex exec`."""

    code: int
    events: list
    stderr: str

    @property
    def id(self):
        return self.events[0]["thread_id"]

    def items(self, kind):
        done = [event["item"] for event in self.events if event["type"] == "item.completed"]
        return [item for item in done if item["type"] == kind]

    @property
    def reply(self):
        return self.items("agent_message")[-1]["text"]


class Loopback:
    """A context manager with `server`, `home` and `env`."""

    def __init__(self, plugins=False, count=rough_count):
        self.binary = support.require(shutil.which("codex"), "the Codex CLI on the PATH")
        self.plugins = plugins
        self.server = Server(count=count)
        self._cleanup = ExitStack()

    def __enter__(self):
        # Codex does not set up its sandbox from a home inside the system's temporary folder.
        cache = Path.home() / ".cache"
        cache.mkdir(exist_ok=True)
        self.home = Path(tempfile.mkdtemp(prefix="codex-council-test-", dir=cache)).resolve()
        self._cleanup.callback(shutil.rmtree, self.home, ignore_errors=True)
        self._cleanup.enter_context(self.server)
        self.env = {key: value for key, value in os.environ.items() if not key.startswith(("CODEX_", "OPENAI_"))}
        self.env["CODEX_HOME"] = str(self.home)
        # Whatever Codex tries to fetch on its own account goes nowhere.
        proxies = dict.fromkeys(("http_proxy", "https_proxy", "all_proxy"), f"http://127.0.0.1:{closed_port()}")
        for name, value in {**proxies, "no_proxy": "127.0.0.1,localhost"}.items():
            self.env[name] = self.env[name.upper()] = value
        self.configure()
        return self

    def __exit__(self, *error):
        self._cleanup.close()

    def configure(self, top="", features="", provider="", tables="", url=""):
        """Writes config.toml afresh, with more lines at its top level, in those two tables, and at its end."""
        parts = {"top": top, "features": features, "provider": provider, "tables": tables}
        text = CONFIG.format(plugins=json.dumps(self.plugins), url=url or self.server.url, **parts)
        (self.home / "config.toml").write_text(text, encoding="utf-8")

    def run(self, *args, cwd=None, stdin="", timeout=120):
        """Runs `codex ARGS`, and returns the finished process."""
        command = [self.binary, *map(str, args)]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        options = {"cwd": cwd or self.home, "env": self.env, "encoding": "utf-8", "start_new_session": True}
        with subprocess.Popen(command, **pipes, **options) as process:
            try:
                stdout, stderr = process.communicate(stdin, timeout)
            except BaseException:
                os.killpg(process.pid, signal.SIGKILL)
                raise
        return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)

    def thread(self, prompt, *flags, cwd=None, timeout=120):
        """Runs a user's thread, whose model is the server's script."""
        done = self.run("exec", "--json", "--skip-git-repo-check", *flags, "-", cwd=cwd, stdin=prompt, timeout=timeout)
        return Thread(done.returncode, [json.loads(line) for line in done.stdout.split("\n") if line], done.stderr)

    def install_plugin(self, source=ROOT):
        """Installs the one plugin of a marketplace folder, and returns its copy. Needs `plugins=True`."""
        market = json.loads((source / ".agents" / "plugins" / "marketplace.json").read_text(encoding="utf-8"))
        name = market["plugins"][0]["name"]
        for args in (("marketplace", "add", source), ("add", f"{name}@{market['name']}")):
            done = self.run("plugin", *args)
            assert done.returncode == 0, done.stdout + done.stderr
        return next((self.home / "plugins" / "cache" / market["name"] / name).iterdir())


class HostTest(support.CliTest):
    """`self.cli(...)` reaches the real Codex (`self.codex`), and that reaches `self.server`."""

    plugins = False
    real_processes = True

    def setUp(self):
        super().setUp()
        self.codex = Loopback(self.plugins).__enter__()
        self.addCleanup(self.codex.__exit__)
        self.server, self.home, self.env = self.codex.server, self.codex.home, self.codex.env
        self.state = self.home / "codex-council"
        self.addCleanup(lambda: self.assertFalse(self.server.errors, "".join(self.server.errors[:1])))

    def thread(self, prompt, *flags, **options):
        return self.codex.thread(prompt, *flags, cwd=self.work, **options)
