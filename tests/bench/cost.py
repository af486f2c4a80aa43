"""What a council costs, played on the real Codex CLI with a scripted model and counted in o200k tokens.

python3 -m tests.bench.cost [ratios] [time] [estimates] [others] [--tokens N ...] [--text FILE ...]

ratios     our five ways against the baseline (see baseline.py), on the same material and answers (see workload.py)
time       wall time from a terminal, against three model calls in a row
estimates  estimated input against what was sent
others     a re-review against its first run, and a Forge round

"Input" is all that reaches the server. "Priced" counts input already sent in the same thread at 0.1, other input at 1
and output at 5. No model answers, so neither has reasoning tokens, and neither is a bill.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from council.base import tokens
from tests import support
from tests.bench import baseline, o200k, threads, workload
from tests.bench.threads import TOPIC, Player
from tests.bench.workload import Answers
from tests.host.harness import Loopback
from tests.host.server import Delay, rough_count
from tests.host.thread_script import install

WAYS = ("baseline", "terminal", "tools", "tools, skill opened", "tools, two steps", "native subagents")
SIZES = (1153, 10_000, 100_000)
ARTICLE = "english.md"
MODEL = 'model = "gpt-5.6-sol"'
MODEL_SECONDS, REPEATS = 2, 5


class Bill(NamedTuple):
    requests: int
    by_thread: int
    input: int
    priced: int

    def __str__(self):
        return f"{self.requests:8} {self.by_thread:9} {self.input:10,} {self.priced:10,}"


HEADINGS = f"{'requests':>8} {'by thread':>9} {'input':>10} {'priced':>10}"


def bill(requests, by_thread=()):
    sent, priced = {}, 0
    for request in requests:
        again = min(sent.get(request.thread_id, 0), request.input_tokens)
        priced += 0.1 * again + request.input_tokens - again + 5 * request.output_tokens
        sent[request.thread_id] = request.input_tokens
    return Bill(len(requests), len(by_thread), sum(request.input_tokens for request in requests), round(priced))


@contextmanager
def workspace(name, material, plugins=False, count=o200k.count):
    """A fresh Codex whose model answers any seat, and a folder that holds the material."""
    with Loopback(plugins, count) as codex, tempfile.TemporaryDirectory() as folder:
        codex.configure(top=MODEL)
        codex.server.script = Answers(material, chinese=tokens.language_of(material) == "zh")
        Path(folder, name).write_text(material, encoding="utf-8")
        yield codex, Path(folder)


def allow_state(codex):
    """`codex exec` cannot ask, so the approval that a council of native subagents needs is configured."""
    state = codex.home / "codex-council"
    state.mkdir()
    writable = f"[sandbox_workspace_write]\nwritable_roots = {json.dumps([str(state)])}"
    codex.configure(top=f'{MODEL}\nsandbox_mode = "workspace-write"', tables=writable)


def cli(codex, work, *args):
    command = [sys.executable, str(support.SCRIPT), *args, "--json"]
    done = subprocess.run(command, cwd=work, env=codex.env, input="", capture_output=True, encoding="utf-8")
    assert done.returncode == 0, "".join((*codex.server.errors, done.stdout, done.stderr))
    return json.loads(done.stdout)


def run(codex, work, *args):
    """A run from a terminal, and the requests that it made."""
    before = len(codex.server.requests)
    assert cli(codex, work, "run", *args, "--confirm-estimate")["status"] == "completed"
    return codex.server.requests[before:]


def play(way, material, name=ARTICLE):
    """Returns every request, the thread's own, and our estimate."""
    with workspace(name, material, plugins=way not in ("baseline", "terminal")) as (codex, work):
        answers = codex.server.script
        if way == "terminal":
            estimate = cli(codex, work, "estimate", name, "--topic", TOPIC)
            return run(codex, work, name, "--topic", TOPIC), [], estimate
        if way == "native subagents":
            allow_state(codex)
        if way == "baseline":
            steps = partial(baseline.steps, work=work, name=name)
        else:
            skill = install(codex) / "skills" / "codex-council"
            others = {"native subagents": threads.through_subagents, "tools, two steps": threads.in_two_steps}
            steps = others.get(way, threads.through_convene)
            steps = partial(steps, name=name, answers=answers, skill=None if way == "tools" else skill)
        player = Player(steps, answers)
        (player.play_one_turn if way in ("tools", "tools, skill opened") else player.play)(codex, work)
        stored = (json.loads(path.read_bytes()) for path in codex.home.glob("**/sessions/*/preflight-estimate.json"))
        return codex.server.requests, player.requests, next(stored, None)


def article(size):
    return o200k.cut(workload.corpora()[ARTICLE], size)


def report_ratios(args):
    for size in args.tokens:
        material = article(size)
        title = f"{o200k.count(material):,} tokens of material"
        print(f"\n{title:28} {HEADINGS}  times fewer: input priced   estimated input")
        for way in WAYS:
            requests, own, estimate = play(way, material)
            ours = bill(requests, own)
            if way == "baseline":
                theirs = ours
                print(f"{way:28} {ours}")
                continue
            ratios = f"{theirs.input / ours.input:19.1f} {theirs.priced / ours.priced:6.1f}"
            estimated = estimate["estimated_input_tokens"]
            print(f"{way:28} {ours} {ratios} {estimated:10,} {estimated / ours.input - 1:+6.1%}")


def report_time(args):
    material, floor, seconds = article(SIZES[0]), 3 * MODEL_SECONDS, []
    with workspace(ARTICLE, material, count=rough_count) as (codex, work):
        answers = codex.server.script
        codex.server.script = lambda request: Delay(MODEL_SECONDS, answers(request))
        for _ in range(REPEATS):
            start = time.monotonic()
            run(codex, work, ARTICLE, "--topic", TOPIC)
            seconds.append(time.monotonic() - start)
    print(f"\nWall time from a terminal, {REPEATS} runs, against {floor} s for three calls in a row")
    for label, value in (
        ("first (cold)", seconds[0]),
        ("minimum", min(seconds)),
        ("median", statistics.median(seconds)),
    ):
        print(f"{label:28} {value:5.2f} s {value / floor:5.2f} times")


def report_estimates(args):
    corpora = {path.name: path.read_text(encoding="utf-8") for path in args.text} or workload.corpora()
    print(f"\n{'Estimates from a terminal':28} {'material':>8} {'estimated':>10} {'sent':>10}  error")
    errors = []
    for name, text in corpora.items():
        for size in args.tokens:
            requests, _, estimate = play("terminal", o200k.cut(text, size), name)
            estimated, sent = estimate["estimated_input_tokens"], bill(requests).input
            errors.append(estimated / sent - 1)
            repeated = "  (a shorter text, repeated)" if o200k.count(text) < size else ""
            print(f"{name:28} {size:8,} {estimated:10,} {sent:10,} {errors[-1]:+6.1%}{repeated}")
    print(f"mean error {statistics.mean(map(abs, errors)):.1%}, worst {max(errors, key=abs):+.1%}")


def report_others(args):
    material = article(5000)
    paragraph = max(material.split("\n\n")[:20], key=len)
    with workspace(ARTICLE, material) as (codex, work):
        first = bill(run(codex, work, ARTICLE, "--topic", TOPIC))
        fixed = material.replace(paragraph, workload.filler(len(paragraph), 7000))
        (work / ARTICLE).write_text(fixed, encoding="utf-8")
        again = bill(run(codex, work, "--delta-from", "last"))
        forge = bill(run(codex, work, "--type", "forge", "--topic", "Design a newsletter series on home repairs"))
    print(f"\n{'From a terminal':28} {HEADINGS}\n{'5,000-token article':28} {first}")
    shares = f"{again.input / first.input:.1%} of the input, {again.priced / first.priced:.1%} priced"
    print(f"{'re-review of one paragraph':28} {again}  {shares}\n{'Forge, one round':28} {forge}")


PARTS = {"ratios": report_ratios, "time": report_time, "estimates": report_estimates, "others": report_others}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (default: all)")
    parser.add_argument("--tokens", nargs="+", type=int, default=SIZES, metavar="N", help="sizes of material")
    parser.add_argument("--text", nargs="+", type=Path, default=(), metavar="FILE", help="your own, for `estimates`")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    for part in args.parts or PARTS:
        PARTS[part](args)


if __name__ == "__main__":
    main()
