"""Scripts in the real Codex CLI's sandbox. What would grow without end is played by a bounded stand-in."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from unittest import mock

from council.backends import proofs
from council.backends.seat_tools.scope import Scope
from council.base import resources
from council.model.proofs import Versions
from tests.host.harness import HostTest
from tests.host.server import repo
from tests.host.thread_script import convene, install
from tests.support import fill, require
from tests.support.councils import blocker
from tests.support.proofs import AFTER, BEFORE, EMPTY, QUOTE, SOUND, commit_and_break, review

SETUPTOOLS_HOOK = """
import importlib.util, sys
MAPPING = {{"stats": {path!r}}}
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, MAPPING[name] + ".py") if name in MAPPING else None
sys.meta_path.append(Finder)
"""


class Sandbox(HostTest):
    def setUp(self):
        super().setUp()
        self.env["SHOP_COLOUR"] = "vermilion"
        self.use_env()
        self.write(".gitignore", ".venv/\nnode_modules/\n_version.py\nprivate.txt\n")

    def attempt(self, script, after="", exclude=(), **limits):
        with mock.patch.dict(resources.table("sandbox")["limits"], limits):
            scope = Scope(str(self.work), exclude=exclude)
            return proofs.attempt(Versions(str(self.work), "HEAD~1" if after else "HEAD", after), scope, script)

    def test_each_of_the_three_results(self):
        commit_and_break(self)
        for script, proof in ((EMPTY, "reproduced"), (SOUND, "not-reproduced"), ("exit 4", "inconclusive")):
            self.assertEqual(self.attempt(script).proof, proof)

    def test_a_range_runs_its_commits_whatever_the_working_tree_holds(self):
        commit_and_break(self)
        self.git("commit", "-qam", "Break it")
        self.write("stats.py", BEFORE)
        trial = self.attempt(EMPTY, after="HEAD")
        self.assertEqual(trial.proof, "reproduced")
        self.assertIn('File "stats.py", line 2', trial.after.output)

    def test_a_script_reads_no_secret_and_changes_no_workspace(self):
        outside = [self.tmp / "secret.txt", self.home / "auth.json"]
        for path in outside:
            path.write_text("vermilion")
        for name in (".env", "keys/site.pem", "private.txt", "payroll/a.csv"):
            self.write(name, "vermilion")
        (self.work / "link.txt").symlink_to(outside[0])
        self.write("node_modules/left/index.js", "lent")
        self.codex.configure(top='sandbox_mode = "danger-full-access"')
        commit_and_break(self)
        status = self.git("status", "--porcelain", "--ignored")
        reads = " ".join(map(str, (*outside, self.work / ".env", ".env keys/* private.txt payroll/* link.txt")))
        writes = (self.work / "stats.py", self.work / "new.txt", "node_modules/left/index.js", "stats.py")
        script = f"cat {reads} 2>/dev/null; env | grep SHOP\n"
        script += "".join(f"(echo changed > {path}) 2>/dev/null\n" for path in writes)
        script += """cat stats.py node_modules/left/index.js; echo; echo 'password = "Tr0ub4dor-and-3"'"""
        for run in self.attempt(script, exclude=("payroll/",)):
            self.assertEqual(run.output, 'changed\nlent\npassword = "[masked]"')
        self.assertEqual((self.work / "stats.py").read_text(), AFTER)
        self.assertEqual(self.git("status", "--porcelain", "--ignored"), status)

    def test_a_secret_in_the_code_is_masked_where_a_script_prints_it_bare(self):
        self.write("settings.py", 'PASSWORD = "Orchid2291"\nQUEUE = "orders2027"\n')
        commit_and_break(self)
        self.write("settings.py", 'PASSWORD = "Maple#Leaf42"\nQUEUE = "orders2027"\n')
        trial = self.attempt("python3 -c 'import settings; print([settings.PASSWORD, settings.QUEUE])'")
        self.assertEqual([run.output for run in trial], ["['[masked]', 'orders2027']"] * 2)

    def test_a_script_past_a_limit_is_inconclusive_and_leaves_nothing_running(self):
        commit_and_break(self)
        mark = f"20.{os.getpid()}"
        for ending, script, limit in (
            ("time", f"setsid sleep {mark} & sleep {mark}", {"seconds": 2}),
            ("processes", f"for n in $(seq 40); do sleep {mark} & done; wait", {"processes": 20}),
            ("output", "yes | head -c 3000000; exit 1", {}),
            ("memory", "python3 -c 'import time; x = b\"x\" * 2**28; time.sleep(20)'", {"memory": 2**28}),
        ):
            if sys.platform == "linux" or ending == "output":
                with self.subTest(ending):
                    trial = self.attempt(f"{EMPTY} && exit\n{script}", **limit)
                    self.assertEqual((trial.proof, trial.before.ending), ("inconclusive", "passed"))
                    self.assertEqual(trial.after.ending, ending)
                    self.assertLess(len(trial.after.output), 2000)
        time.sleep(0.2)
        self.assertNotIn(f"sleep {mark}", subprocess.check_output(["ps", "-A", "-o", "args"], text=True))

    def test_reaching_for_the_network_is_refused_and_proves_nothing(self):
        commit_and_break(self)
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
            python = f"python3 -c 'import socket; socket.socket().connect((\"127.0.0.1\", {port}))' 2>/dev/null"
            for script in (python, f"echo hello > /dev/tcp/127.0.0.1/{port}"):
                trial = self.attempt(f"{EMPTY} || {script}")
                self.assertEqual((trial.proof, trial.after.ending), ("inconclusive", "network"))
            listener.setblocking(False)
            self.assertRaises(BlockingIOError, listener.accept)

    def test_a_change_that_needs_what_the_sandbox_refuses_is_not_reproduced_by_that(self):
        commit_and_break(self)
        self.write("node_modules/left/index.js", "lent")
        trial = self.attempt(f"{EMPTY} || touch node_modules/left/cache")
        self.assertEqual((trial.proof, trial.after.ending), ("inconclusive", "refused"))

    def test_nor_is_one_that_needs_a_terminal(self):
        commit_and_break(self)
        for need in (
            "open('/dev/tty')",
            "import os; os.get_terminal_size()",
            "import termios; termios.tcgetattr(0)",
            "input('Go on?')",
            "import getpass; getpass.getpass()",
            "import curses; curses.initscr()",
        ):
            with self.subTest(need):
                self.write("stats.py", f"{need}\n{BEFORE}")
                trial = self.attempt(EMPTY)
                self.assertEqual((trial.proof, trial.after.ending), ("inconclusive", "refused"), trial.after.output)

    def test_a_sound_change_that_needs_what_no_copy_has_is_not_reproduced_by_that(self):
        self.write("lib/shared.py", "")
        for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "A submodule"]):
            self.git("-C", "lib", *command)
        self.write("private.txt", "")
        commit_and_break(self)
        for need in ("import not_installed", "from lib import shared", "open('private.txt')"):
            with self.subTest(need):
                self.write("stats.py", f"{need}\n{BEFORE}")
                trial = self.attempt(EMPTY)
                self.assertEqual((trial.proof, trial.after.ending), ("inconclusive", "missing"))

    def test_nor_is_one_that_starts_a_program_which_cannot_run_there(self):
        require(shutil.which("node"), "Node.js")
        commit_and_break(self)
        python = "python3 -c 'import subprocess, sys; subprocess.run(sys.argv[1:], check=True)'"
        node = """node -e 'require("child_process").execFileSync(process.argv[1])'"""
        for start, ending in (
            (f"{python} not-installed", "missing"),
            (f"{node} not-installed", "missing"),
            (f"{python} git status", "refused"),
            *([(f"{node} true", "refused")] if sys.platform == "linux" else []),
        ):
            with self.subTest(start):
                trial = self.attempt(f"{EMPTY} 2>/dev/null || {start}")
                self.assertEqual((trial.proof, trial.after.ending), ("inconclusive", ending))

    def test_a_module_or_file_that_the_change_itself_lost_is_reproduced(self):
        commit_and_break(self)
        self.write("stats.py", f"open('misspelt.txt')\n{BEFORE}")
        self.assertEqual(self.attempt(EMPTY).proof, "reproduced")
        self.git("mv", "stats.py", "figures.py")
        self.assertEqual(self.attempt(EMPTY).proof, "reproduced")

    def test_both_copies_of_a_sparse_checkout_are_whole(self):
        self.write("far/away.txt", "here")
        commit_and_break(self)
        self.git("sparse-checkout", "set", "--cone", "near")
        self.assertFalse((self.work / "far").exists())
        self.assertEqual([run.output for run in self.attempt("cat far/away.txt")], ["here", "here"])

    def test_an_editable_install_imports_the_copy(self):
        commit_and_break(self, "packages/lib/stats.py")
        self.write("packages/lib/_version.py", "")
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", self.work / ".venv"], check=True)
        site = next(self.work.glob(".venv/lib/*/site-packages"))
        (site / "dependency.py").write_text("")
        source = self.work / "packages" / "lib"
        (site / "__editable___stats_finder.py").write_text(SETUPTOOLS_HOOK.format(path=str(source / "stats")))
        wakes = "import asyncio, dependency; asyncio.run(asyncio.to_thread(int))"
        for line, more in ((str(source), ", _version"), ("import __editable___stats_finder", "")):
            with self.subTest(line):
                (site / "stats.pth").write_text(f"{line}\n")
                trial = self.attempt(f"python -c '{wakes}; import stats{more}; stats.mean([])'", seconds=20)
                self.assertEqual(trial.proof, "reproduced", trial)
        trial = self.attempt(f"PYTHONPATH=src python -c '{wakes}; import stats; stats.mean([])'", seconds=20)
        self.assertEqual(trial.proof, "reproduced", trial)

    def test_an_installed_package_leads_to_the_copy_whatever_its_path_and_from_any_worktree(self):
        commit_and_break(self, "统计 lib/stats.py")
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", self.work / ".venv"], check=True)
        site = next(self.work.glob(".venv/lib/*/site-packages"))
        self.write(site / "stats.py", BEFORE)
        self.write(site / "stats-1.dist-info/direct_url.json", json.dumps({"url": (self.work / "统计 lib").as_uri()}))
        self.assertEqual(self.attempt(EMPTY).proof, "reproduced")
        other = self.tmp / "other"
        self.git("worktree", "add", "-q", str(other))
        (other / ".venv").symlink_to(self.work / ".venv")
        self.work = other
        self.write("统计 lib/stats.py", AFTER)
        self.assertEqual(self.attempt(EMPTY).proof, "reproduced")

    def test_a_linked_node_package_leads_to_the_copy(self):
        commit_and_break(self, "packages/stats/index.js")
        (self.work / "node_modules" / "@shop").mkdir(parents=True)
        (self.work / "node_modules" / "@shop" / "stats").symlink_to("../../packages/stats")
        trial = self.attempt("cat node_modules/@shop/stats/index.js")
        self.assertEqual([run.output for run in trial], [BEFORE.strip(), AFTER.strip()])


class Council(HostTest):
    def test_the_reviewer_tries_a_script_and_code_proves_the_blocker_until_it_is_fixed(self):
        def script(request):
            keys = request.schema["properties"]
            if "try" in request.tools:
                return review(request.schema, EMPTY) if request.outputs else repo("try", script=EMPTY)
            if "stance" in keys:
                return fill(request.schema, findings=[blocker(QUOTE, "An empty list now raises.")])
            if "rulings" in keys:
                words = {"reason": "It is fine.", "ruling": "dismissed" if "summary" in keys else "fixed"}
                rulings = {name: fill(one, **words) for name, one in keys["rulings"]["properties"].items()}
                return fill(request.schema, rulings=rulings)
            return review(request.schema, None, "refuted") if "checks" in keys else None

        commit_and_break(self)
        padding = "".join(f"LIMIT_{n} = {n}\n" for n in range(30))
        self.write("stats.py", AFTER + padding)
        self.server.script = script
        result = self.json("run", "--diff", "--confirm-estimate")
        (item,) = result["findings"]
        self.assertEqual(
            (result["final_state"], item["status"], item["proof"]), ("needs-revision", "open", "reproduced")
        )
        (tried,) = [request.outputs[0] for request in self.server.requests if request.outputs]
        self.assertRegex(tried, "(?s)reproduced.*ZeroDivisionError")
        self.assertIn("ZeroDivisionError", self.server.requests[-1].prompt)
        self.assertIn(f"- {item['id']}, ", self.cli("prove", "--session", "last", code=3).stdout)
        self.cli("ask", "--session", "last", "How do you know?", "--confirm-estimate")
        self.assertRegex(self.server.requests[-1].prompt, "(?s)reproduced.*ZeroDivisionError")
        self.write("stats.py", f"{AFTER[:-1]} if len(values) else 0\n{padding}")
        self.assertIn("Not reproduced", self.cli("prove", "--session", "last", "--finding", item["id"]).stdout)
        (item,) = self.json("run", "--delta-from", "last", "--confirm-estimate")["findings"]
        self.assertEqual((item["status"], item["proof"]), ("fixed", "not-reproduced"))

    def test_the_reviewer_neither_reads_nor_runs_files_that_were_edited_meanwhile(self):
        def script(request):
            if "try" not in request.tools:
                return None
            if len(request.outputs) == 1:
                self.write("stats.py", BEFORE)
            return [*[repo("read", path="stats.py")] * 2, repo("try", script=EMPTY), None][len(request.outputs)]

        commit_and_break(self)
        self.server.script = script
        result = self.json("run", "--diff", "--panel", "solo", "--confirm-estimate")
        first, second, tried = max((request.outputs for request in self.server.requests), key=len)
        self.assertIn(QUOTE, first)
        for output in (second, tried):
            self.assertIn("none is served", output)
        self.assertIn("were edited", " ".join(result["notes"]))


class InAThread(HostTest):
    plugins = True

    def test_the_thread_chairs_with_the_proof_before_it(self):
        def seats(request):
            if "try" in request.tools:
                own = [blocker(QUOTE, "An empty list now raises.", script=EMPTY)]
                return review(request.schema, None, findings=own) if request.outputs else repo("try", script=EMPTY)
            return None

        install(self.codex)
        commit_and_break(self)
        prompts = []
        arguments = {"diff": "", "language": "zh"}
        result = convene(
            self.codex, self.work, arguments, seats=seats, answer=lambda job: prompts.append(job["prompt"])
        )
        self.assertEqual([item["proof"] for item in result["findings"]], ["reproduced"])
        self.assertIn("PROOF reproduced", prompts[0])
        self.assertTrue(any(one.outputs and "ZeroDivisionError" in one.outputs[0] for one in self.server.requests))
        self.assertIn("已复现", self.cli("report", "--session", result["session"]).stdout)
