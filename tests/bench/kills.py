"""Kills runs at seeded moments, under injected 429s, 500s and cut streams, and resumes them.

    python3 -m tests.bench.kills [KILLS]

Every session is a copy of one, so each must end with the verdict of an undisturbed run, and no seat may be asked again
once its answer is stored.
"""

import json
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from council import protocols
from council.engine import sessions
from council.model.events import Answered
from tests import support
from tests.host.harness import Loopback
from tests.host.server import CUT, Delay, HttpError
from tests.support.councils import ARTICLE, blocker

FAULTS = {"429": HttpError(429), "500": HttpError(500), "cut": CUT}
FAULT_RATE = 0.15
KILLS_A_SESSION = 4
COMPARED = ("status", "final_state", "confidence", "findings", "dissent", "ranking")


def answer(request):
    role = request.prompt.rpartition("Your role: ")[2].partition("\n")[0]
    return support.fill(request.schema, findings=[blocker(claim=f"Fault {len(role)}.")] if "G" in role else [])


def main(kills):
    moments, faults, counts = random.Random(1), random.Random(2), Counter()

    def faulty(request):
        if faults.random() >= FAULT_RATE:
            return Delay(0.2 * faults.random(), answer(request))
        name = faults.choice(list(FAULTS))
        counts[f"injected {name}"] += 1
        return FAULTS[name]

    with Loopback() as codex, tempfile.TemporaryDirectory() as folder:

        def start(*args):
            command = [sys.executable, support.SCRIPT, *args, "--json"]
            return subprocess.Popen(command, env=codex.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

        def verdict(output):
            return [json.loads(output)[key] for key in COMPARED]

        # A killed attempt counts against the cap, which is not what is measured here.
        made = start("init", "--topic", ARTICLE, "--max-tokens", "10000000", "--confirm-estimate").communicate()[0]
        original = json.loads(made)["session"]
        codex.server.script = answer
        expected = verdict(start("run", "--session", shutil.copytree(original, Path(folder, "calm"))).communicate()[0])
        codex.server.script = faulty
        while counts["kills"] < kills:
            counts["sessions"] += 1
            path = shutil.copytree(original, Path(folder, str(counts["sessions"])))
            last, code = min(kills, counts["kills"] + KILLS_A_SESSION), None
            while code != 0:
                answered = sessions.load(path, protocols).events.of(Answered)
                stored = {(path / "prompts" / f"{one.job}.md").read_text(encoding="utf-8") for one in answered}
                before, process = len(codex.server.requests), start("run", "--session", path)
                try:
                    output = process.communicate(timeout=moments.uniform(0.02, 1.5) if counts["kills"] < last else 300)[
                        0
                    ]
                except subprocess.TimeoutExpired:
                    process.kill()
                    process.communicate()
                    counts["kills"] += 1
                code = process.returncode
                assert code in (0, 1, -9), output
                counts["answers paid for twice"] += sum(one.prompt in stored for one in codex.server.requests[before:])
            counts["same verdict"] += verdict(output) == expected
    for name, count in sorted(counts.items()):
        print(f"{name}: {count}")
    return counts["same verdict"] == counts["sessions"] and not counts["answers paid for twice"]


if __name__ == "__main__":
    sys.exit(0 if main(int(sys.argv[1]) if sys.argv[1:] else 200) else 1)
