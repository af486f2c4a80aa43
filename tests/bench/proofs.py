"""What reading the repository costs, and how long its two copies take.

python3 -m tests.bench.proofs [tokens] [short] [tools] [copies]

tokens  o200k input for a change of 300 lines in Python's asyncio, on the real Codex CLI with a scripted model
short   the same for 300 short new lines, which cost so little that the reviewer's allowance is its floor
tools   what a seat's tools add to each request, against Codex's shell
copies  seconds until both copies of a repository of 20,000 files are ready
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from council.backends.codex import settings
from council.backends.proofs.copies import Copier
from council.backends.seat_tools.scope import Scope
from council.base import resources
from tests import support
from tests.bench import o200k
from tests.bench.workload import Answers
from tests.host.harness import Loopback
from tests.host.server import reading, repo

FILES = 20_000
SCRIPT = "python3 - <<'EOF'\nimport ast\nast.parse(open('loop/queues.py').read())\nEOF"
CHANGED = ("locks.py", "queues.py", "streams.py")
SEARCH = {"tool": "search", "text": "_waiters"}
READ = {"tool": "read", "path": "loop/tasks.py", "line": 200, "lines": 150}
WHOLE = {"tool": "read", "path": "loop/base_events.py"}
TRY = {"tool": "try", "script": SCRIPT}
TWELVE = [[SEARCH] * 3 + [READ], [SEARCH] + [READ] * 3, [TRY] * 4]


class Habit(NamedTuple):
    turns: list  # Each is a list of look-ups.
    batches: bool = True  # Otherwise each look-up is a call, and those of a turn are parallel.
    heeds: bool = True  # It keeps its last call for a script, and answers once it is told that none is left.


HABITS = {
    "12 in 3 batches": Habit(TWELVE),
    "12 in 4 batches": Habit([[SEARCH] * 3, [SEARCH, READ, READ], [READ, READ, TRY], [TRY] * 3]),
    "12 in 3 turns of parallel calls": Habit(TWELVE, batches=False),
    "one a turn": Habit([[SEARCH], [READ]] * 4 + [[TRY]] * 4, batches=False),
    "whole files, one a turn": Habit([[WHOLE]] * 12, batches=False),
    "whole files, in batches": Habit([[WHOLE] * 4] * 3),
    "one a turn, never stops": Habit([[SEARCH], [READ]] * 50, batches=False, heeds=False),
    "whole files in batches, never stops": Habit([[WHOLE] * 12] * 100, heeds=False),
    "one line a turn, never stops": Habit([[{**READ, "lines": 1}]] * 100, heeds=False),
}


def commit(root):
    for args in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "Change the loop")):
        identity = ("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0")
        subprocess.run(["git", *identity, *args], cwd=root, check=True)


def change(root):
    """Rewrites 150 lines, which makes 300 changed ones, and returns the new lines."""
    shutil.copytree(Path(sysconfig.get_path("stdlib"), "asyncio"), root / "loop", ignore=lambda *_: ["__pycache__"])
    commit(root)
    for name in CHANGED:
        path = root / "loop" / name
        path.write_text(re.sub(r"(?m)^.*self\._.*$", r"\g<0>  # Held while others wait.", path.read_text(), count=50))
    commit(root)
    return "\n".join((root / "loop" / name).read_text() for name in CHANGED)


def addition(root):
    shutil.copytree(Path(sysconfig.get_path("stdlib"), "asyncio"), root / "loop", ignore=lambda *_: ["__pycache__"])
    commit(root)
    lines = (root / "loop" / "streams.py").read_text().splitlines(keepends=True)
    (root / "loop" / "added.py").write_text("".join(lines[:300]))
    commit(root)
    return "".join(lines[:300])


def seats(answers, habit):
    def script(request):
        if "try" not in request.tools or request.turn >= len(habit.turns):
            return answers(request)
        look_ups, told = habit.turns[request.turn], request.outputs[-1] if habit.heeds and request.outputs else ""
        if "[Calls left: 0]" in told:
            return answers(request)
        if "[Calls left: 1]" in told and TRY not in look_ups:
            look_ups = [TRY]
        if habit.batches:
            return repo("batch", look_ups=look_ups)
        return [repo(one["tool"], **{key: one[key] for key in one if key != "tool"}) for one in look_ups]

    return script


def review(codex, root, *flags):
    flags = ["--diff", "HEAD~1", "--confirm-estimate", "--max-tokens", "2000000", "--json", *flags]
    command = [sys.executable, str(support.SCRIPT), "run", *flags]
    return json.loads(subprocess.run(command, cwd=root, env=codex.env, check=True, capture_output=True).stdout)


def tokens(root, make=change):
    material = make(root)
    subprocess.run(["git", "diff", "--shortstat", "HEAD~1"], cwd=root, check=True)
    print(f"{'':36} {'input':>9} {'times':>5} turns look-ups tries")
    without = 0
    for name, habit in {"--no-repo": Habit([]), **HABITS}.items():
        with Loopback(count=o200k.count) as codex:
            codex.server.script = seats(Answers(material), habit)
            result = review(codex, root, *([] if habit.turns else [name]))
            reads = [read for seat in result["seats"] for read in seat.get("reads", ())]
            turns = sum("try" in request.tools for request in codex.server.requests)
            tries, used = sum(read.startswith("try") for read in reads), codex.server.input_tokens
            without = without or used
            print(f"{name:36} {used:9,} {used / without:5.2f} {turns:5} {len(reads):8} {tries:5}")


def tools(root):
    """The shell is Codex's own, in a seat that is otherwise as lean as ours. Both include our instructions."""
    change(root)
    print(f"{'':14} {'three tools':>11} {'all five':>8} {'shell':>6}")
    for model in ("gpt-6.2-sol", "gpt-5.6-sol", "gpt-5.5", "vendor/model"):
        with Loopback(count=o200k.count) as codex:
            codex.server.script = reading()
            review(codex, root, "--model", model, "--read-repo")
            sent = {"try" in one.tools: one for one in codex.server.requests if "read" in one.tools and not one.turn}
            (codex.home / "seat.md").write_text(resources.prompt("seat"))
            lean = {**settings.LEAN, "features.shell_tool": True, settings.INSTRUCTIONS: str(codex.home / "seat.md")}
            codex.thread("Q", "--sandbox=read-only", f"--model={model}", *settings.flags(lean))
            three, five, shell = map(before_prompt, (sent[False], sent[True], codex.server.requests[-1]))
            print(f"{model:14} {three:11,} {five:8,} {shell:6,}")


def before_prompt(request):
    text = request.text.rpartition("\n")[0] if request.schema else request.text
    return o200k.count(text.replace(request.prompt, "", 1))


def copies(root):
    work = root / "work"
    for number in range(FILES):
        path = work / f"package{number // 500}" / f"module{number // 20}" / f"file{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"VALUE = {number}\n" * 150)
    commit(work)
    for form in ("loose objects", "packed"):
        began = time.perf_counter()
        copier = Copier(str(work), Scope(str(work)))
        with ThreadPoolExecutor() as pool:
            list(pool.map(copier.copy, ("HEAD", ""), (root / f"{form} before", root / f"{form} after")))
        print(f"{FILES:,} files, {form}: {time.perf_counter() - began:.1f} s")
        subprocess.run(["git", "repack", "-adq", "--window=0"], cwd=work, check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parts = {"tokens": tokens, "short": partial(tokens, make=addition), "tools": tools, "copies": copies}
    parser.add_argument("parts", nargs="*", default=list(parts))
    for part in parser.parse_args().parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[part](Path(folder).resolve())


if __name__ == "__main__":
    main()
