"""What dividing the material costs: `python3 -m tests.bench.parts [input] [planning]`.

input      tokens that reach a scripted model through the real Codex CLI, for a council and for fast mode
planning   CPU time and memory of `estimate` on the most material that is allowed (not on Windows)
"""

import os
import subprocess
import sys
import time

from council.material.decoding import MAX_CHARACTERS
from tests import support
from tests.bench import cost, workload
from tests.host.server import rough_count

SIZES = (1153, 10_000, 28_000, 33_000, 100_000, 400_000)


def report_input():
    print(f"{'material':>8} {'mode':>8} {'requests':>8} {'input':>10} {'times':>6}")
    for size in SIZES:
        with cost.workspace(cost.ARTICLE, cost.article(size)) as (codex, work):
            for mode in ("standard", "fast"):
                sent = cost.bill(cost.run(codex, work, cost.ARTICLE, "--topic", cost.TOPIC, "--mode", mode))
                print(f"{size:8,} {mode:>8} {sent.requests:8} {sent.input:10,} {sent.input / size:6.1f}")


def report_planning():
    with cost.workspace(cost.ARTICLE, "", count=rough_count) as (codex, work):
        for name, text in workload.corpora().items():
            (work / name).write_text((text * (MAX_CHARACTERS // len(text) + 1))[: MAX_CHARACTERS - 10_000], "utf-8")
            start = time.monotonic()
            command = [sys.executable, str(support.SCRIPT), "estimate", name]
            process = subprocess.Popen(command, cwd=work, env=codex.env, stdout=subprocess.DEVNULL)
            _, status, used = os.wait4(process.pid, 0)
            assert status == 0
            seconds = f"{used.ru_utime + used.ru_stime:.1f} s of CPU, {time.monotonic() - start:.1f} s in all"
            print(f"{name:12} {seconds}, {used.ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("input", "planning"):
        {"input": report_input, "planning": report_planning}[part]()
