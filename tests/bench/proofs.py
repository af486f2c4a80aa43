"""What reading the repository costs, and how long its two copies take.

python3 -m tests.bench.proofs [tokens] [copies]

tokens  o200k input for a change of 300 lines in Python's asyncio, on the real Codex CLI with a scripted model
copies  seconds until both copies of a repository of 20,000 files are ready
"""

import argparse
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from council.backends.proofs.copies import Copier
from council.backends.seat_tools.scope import Scope
from tests import support
from tests.bench import o200k
from tests.bench.workload import Answers
from tests.host.harness import Loopback
from tests.host.server import repo

FILES = 20_000
SCRIPT = "python3 - <<'EOF'\nimport ast\nast.parse(open('loop/queues.py').read())\nEOF"
CHANGED = ("locks.py", "queues.py", "streams.py")
# The Engineering Reviewer's turns, each as its number of searches, reads of 150 lines, and tries.
HABITS = {
    "12 calls in 3 turns": [(3, 1, 0), (1, 3, 0), (0, 0, 4)],
    "5 calls, one a turn": [(1, 0, 0), (0, 1, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)],
    "12 calls, one a turn": [(1, 0, 0), (0, 1, 0)] * 4 + [(0, 0, 1)] * 4,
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


def seats(answers, turns):
    def script(request):
        if "try" in request.tools and request.turn < len(turns):
            searches, reads, tries = turns[request.turn]
            calls = [repo("search", text="_waiters") for _ in range(searches)]
            calls += [repo("read", path="loop/tasks.py", line=200, lines=150) for _ in range(reads)]
            return calls + [repo("try", script=SCRIPT) for _ in range(tries)]
        return answers(request)

    return script


def tokens(root):
    material = change(root)
    subprocess.run(["git", "diff", "--shortstat", "HEAD~1"], cwd=root, check=True)
    without = 0
    for name, turns in {"--no-repo": [], **HABITS}.items():
        with Loopback(count=o200k.count) as codex:
            codex.server.script = seats(Answers(material), turns)
            flags = ["--diff", "HEAD~1", "--confirm-estimate", "--max-tokens", "2000000", *([] if turns else [name])]
            command = [sys.executable, str(support.SCRIPT), "run", *flags]
            subprocess.run(command, cwd=root, env=codex.env, check=True, capture_output=True)
            without = without or codex.server.input_tokens
            print(f"{name:22} {codex.server.input_tokens:9,} {codex.server.input_tokens / without:5.2f}x")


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
    parser.add_argument("parts", nargs="*", default=["tokens", "copies"])
    for part in parser.parse_args().parts:
        with tempfile.TemporaryDirectory() as folder:
            {"tokens": tokens, "copies": copies}[part](Path(folder).resolve())


if __name__ == "__main__":
    main()
