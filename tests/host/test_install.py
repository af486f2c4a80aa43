"""Each way of installing in docs/reference-running.md, on the real Codex CLI."""

import json
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from council.plugin import MARKETPLACE
from tests.host.harness import HostTest
from tests.support import plugin_copy

PLUGIN = "codex-council@codex-council"


class QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


class InstallTest(HostTest):
    plugins = True

    def setUp(self):
        super().setUp()
        self.env["HOME"] = str(self.tmp)
        plugin_copy.copy((".agents", ".codex-plugin", ".gitignore", "assets", "scripts", "skills"), self.work)
        self.git("init")
        self.commit()

    def command(self, *args):
        return [sys.executable, str(self.installed / "scripts" / "codex_council.py"), *map(str, args)]

    def commit(self):
        self.git("add", ".")
        self.git("commit", "-m", "Release")
        self.git("update-server-info")

    def ask_codex(self, *args, cwd=None):
        done = self.codex.run(*args, cwd=cwd or self.work)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def add(self, name=PLUGIN):
        self.installed = Path(json.loads(self.ask_codex("plugin", "add", name, "--json"))["installedPath"])

    def install(self, source="."):
        self.ask_codex("plugin", "marketplace", "add", source)
        self.add()

    def servers(self, cwd=None):
        return [server["name"] for server in json.loads(self.ask_codex("mcp", "list", "--json", cwd=cwd))]

    def test_from_a_clone_a_thread_gets_every_skill_and_the_tools(self):
        self.install()
        self.assertEqual(self.servers(), ["council"])
        prompt = self.ask_codex("debug", "prompt-input", cwd=self.home)
        names = [skill["name"] for skill in self.json("skills", "list")["skills"]]
        self.assertIn("codex-council", names)
        for name in names:
            self.assertIn(f"codex-council:{name}", prompt)

    def test_from_a_git_url_it_installs_and_upgrades(self):
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietFiles, directory=self.tmp))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        address = f"http://127.0.0.1:{server.server_port}"
        self.install(f"{address}/work/.git")
        self.assertEqual(self.servers(), ["council"])
        self.thread("Hello")
        self.assertIn("mcp__council__convene", self.server.requests[0].text, "The launcher did not start the tools.")
        standing = self.json("check-update", env={"GITHUB_API_URL": address})
        self.assertEqual((standing["status"], standing["repository"]), ("unknown", None))
        self.write("README.md", "Newer.")
        self.commit()
        self.ask_codex("plugin", "marketplace", "upgrade", "codex-council")
        self.assertTrue((self.installed / "README.md").exists())

    def test_a_personal_marketplace_can_list_it(self):
        (entry,) = json.loads((self.work / MARKETPLACE).read_text(encoding="utf-8"))["plugins"]
        entry["source"]["path"] = "./work"
        self.write(self.tmp / MARKETPLACE, json.dumps({"name": "personal", "plugins": [entry]}))
        self.add("codex-council@personal")
        self.assertEqual(self.servers(), ["council"])

    def test_one_project_can_have_it_alone(self):
        self.install()
        config = self.home / "config.toml"
        turned_off = config.read_text(encoding="utf-8").replace("enabled = true", "enabled = false")
        self.write(config, f'{turned_off}\n[projects.{json.dumps(str(self.work))}]\ntrust_level = "trusted"\n')
        self.write(".codex/config.toml", f'[plugins."{PLUGIN}"]\nenabled = true\n')
        self.assertEqual((self.servers(), self.servers(cwd=self.tmp)), (["council"], []))

    def test_sessions_routing_and_alters_survive_a_reinstall(self):
        self.install()
        self.cli("models", "set", "--role", "ada", "--model", "gpt-5.5", "--reasoning", "low")
        self.cli("alters", "configure", "--role", "ada", "--extra-check", "Count the footnotes.")
        session = self.init("--topic", "Is the outline ready?")
        self.ask_codex("plugin", "remove", PLUGIN)
        self.ask_codex("plugin", "marketplace", "remove", "codex-council")
        self.assertFalse(self.installed.exists())
        self.install()
        self.assertIn("footnotes", self.cli("alters", "show", "--role", "ada").stdout)
        self.assertRegex(self.cli("models", "show", "--role", "ada").stdout, r"gpt-5\.5\W+low")
        self.assertEqual(self.json("next", "--session", session.name)["state"], "jobs")
