"""The launcher, and the recipe in docs/architecture.md that checks it on three systems. Only this system is run."""

import json
import re
import shutil
import subprocess

from tests import ROOT, support
from tests.support import plugin_copy
from tests.support.recipes import script

(RECIPE,) = re.findall(r"(?ms)^```yaml\n(.*?)^```", (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8"))
SERVER = json.loads((ROOT / ".codex-plugin" / "plugin.json").read_bytes())["mcpServers"]["council"]


class Launcher(support.CliTest):
    def test_the_recipe_passes_actionlint(self):
        actionlint = support.require(shutil.which("actionlint"), "actionlint")
        done = subprocess.run([actionlint, "-"], input=RECIPE, cwd=self.work, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_the_recipes_step_gets_the_tools_from_a_folder_with_a_space(self):
        copy = self.work / "my plugin"
        copy.mkdir()
        plugin_copy.copy(("scripts",), copy)
        self.write(copy / "request.txt", '{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}\n')
        step = script(RECIPE, "Start the tools")
        self.assertIn(" ".join([SERVER["command"], *SERVER["args"]]), step)
        subprocess.run(["sh", "-c", step], cwd=copy, env=self.env, check=True)
        tools = json.loads((copy / "reply.txt").read_bytes())["result"]["tools"]
        self.assertEqual(tools[0]["name"], "convene")

    def test_windows_finds_a_batch_file_that_needs_no_python3_and_keeps_off_the_protocol(self):
        self.assertRegex(SERVER["command"], r"^\./[^.]+$", "Codex adds PATHEXT's endings only to a bare name.")
        lines = (ROOT / f"{SERVER['command']}.cmd").read_text(encoding="ascii").splitlines()
        commands = [line for line in lines if not line.startswith("rem ")]
        self.assertEqual(commands[0], "@echo off")
        self.assertNotRegex("\n".join(commands), r"python3|goto|call ", "Labels fail in a checkout with LF endings.")
        self.assertIn("<nul >nul 2>&1", next(line for line in commands if line.startswith("py ")))
        self.assertTrue(commands[-1].endswith('"%~dp0codex_council.py" %*'))
