"""Times `usage` on 500 MB of logs, against 5 s and 60 MB: `python3 -m tests.bench.usage`. Needs Linux or macOS.

The logs are synthetic, with the kinds and sizes of line that Codex 0.177.4 writes, and are read from the page cache.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests import support
from tests.support import rollouts
from tests.support.rollouts import event, line

SIZE = 500_000_000
RUNS = 3
SECONDS, MEGABYTES = 5, 60
# Name: the number of logs, and the mean size of a tool's output.
SHAPES = {"many threads": (2000, 4000), "one thread": (1, 4000), "short outputs": (200, 500), "images": (5, 20_000_000)}
LIMITS = {"limit_id": "codex", "primary": {"used_percent": 12.5, "window_minutes": 300, "resets_at": 1798885602}}


def counts(tokens):
    names = ("cached_input_tokens", "cache_write_input_tokens", "output_tokens", "reasoning_output_tokens")
    return {"input_tokens": tokens, **dict.fromkeys(names, 0), "total_tokens": tokens}


def request(number, output):
    """The lines of one request that runs a command. Codex logs its output twice."""
    info = {
        "total_token_usage": counts(1000 * number),
        "last_token_usage": counts(1000),
        "model_context_window": 475000,
    }
    lines = [rollouts.context()] if number % 10 == 1 else []
    lines += [
        line("response_item", {"type": "custom_tool_call", "name": "exec", "input": "x" * 300}),
        line("token_usage_record", dict.fromkeys(("usage", "turn_token_usage", "thread_token_usage"), counts(1000))),
        rollouts.item("CommandExecution", command=["bash", "-lc", "x" * 300], aggregated_output=output),
        line("response_item", {"type": "custom_tool_call_output", "output": output}),
        event("token_count", info=info, rate_limits=LIMITS),
    ]
    return "\n".join(lines) + "\n"


def generate(home, logs, output_size):
    """Returns the number of tokens in the logs."""
    chance, tokens = random.Random(0), 0
    for thread in range(logs):
        path = rollouts.write(home, f"thread-{thread}", base_instructions={"text": "x" * 20_000})
        with open(path, "a", encoding="utf-8") as file:
            number, size = 0, 20_000
            while size < SIZE / logs:
                number += 1
                size += file.write(request(number, "x" * chance.randrange(2 * output_size)))
        tokens += 1000 * number
    return tokens


def measure(home):
    command = [sys.executable, str(support.SCRIPT), "usage", "--all", "--by-agent", "--by-session", "--json"]
    env = {"CODEX_HOME": str(home)}
    start = time.perf_counter()
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as process:
        tokens = json.load(process.stdout)["totals"]["total_tokens"]
        peak = os.wait4(process.pid, 0)[2].ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return time.perf_counter() - start, peak, tokens


def main():
    within = True
    for name in SHAPES:
        with tempfile.TemporaryDirectory() as home:
            # Written by another process, since a child's peak starts at its parent's.
            expected = int(subprocess.check_output([sys.executable, "-m", "tests.bench.usage", name, home]))
            size = sum(path.stat().st_size for path in Path(home).rglob("*.jsonl"))
            seconds, peak, tokens = sorted(measure(home) for _ in range(RUNS))[RUNS // 2]
        print(f"{name}: {size / 1e6:.0f} MB in {seconds:.2f} s, peak {peak:.0f} MB, {tokens:,} of {expected:,} tokens")
        within = within and seconds < SECONDS and peak < MEGABYTES and tokens == expected
    return 0 if within else 1


if __name__ == "__main__":
    if sys.argv[1:]:
        print(generate(Path(sys.argv[2]), *SHAPES[sys.argv[1]]))
    else:
        sys.exit(main())
