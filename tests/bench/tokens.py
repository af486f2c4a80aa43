"""Compares tokens.count with true o200k counts, and times it and the masking of secrets.

python3 -m tests.bench.tokens [SAMPLES.jsonl ...] [--fit]

Each line of a samples file is {"kind", "text", "o200k"}; npm's gpt-tokenizer gives the true count.
--fit prints new weights for data/tokens.json.
"""

import argparse
import json
import statistics
import time
from collections import Counter, defaultdict
from pathlib import Path

from council.base import resources, tokens
from council.material import secrets
from tests import ROOT

SIZE = 500_000


def fit(samples):
    """Least squares on the relative error. Each kind counts equally, and a small ridge keeps rare weights tame."""
    runs = list(resources.table("tokens")["weights"])
    kinds = Counter(sample["kind"] for sample in samples)
    system = [[3e-4 * (row == column) for column in range(len(runs) + 1)] for row in range(len(runs))]
    for sample in samples:
        terms = [times / sample["o200k"] for times in tokens.tally(sample["text"])] + [1]
        for row, term in zip(system, terms):
            for column, other in enumerate(terms):
                row[column] += term * other / kinds[sample["kind"]]
    for index, pivot in enumerate(system):
        for row in system:
            if row is not pivot:
                factor = row[index] / pivot[index]
                row[:] = [value - factor * other for value, other in zip(row, pivot)]
    return {run: round(system[index][-1] / system[index][index], 3) for index, run in enumerate(runs)}


def report_errors(samples):
    errors = defaultdict(list)
    for sample in samples:
        errors[sample["kind"]].append(tokens.count(sample["text"]) / sample["o200k"] - 1)
    for kind, found in sorted(errors.items()):
        mean, worst = statistics.mean(map(abs, found)), max(found, key=abs)
        print(f"{kind:10} {len(found):4} samples   mean error {mean:5.1%}   worst {worst:+.1%}")


def report_times():
    texts = {
        "code": "".join(path.read_text(encoding="utf-8") for path in sorted(ROOT.glob("scripts/**/*.py"))),
        "English": (ROOT / "LICENSE").read_text(encoding="utf-8"),
        "Chinese": "这篇文章的论点清楚，但第三段的数据没有来源。\n",
    }
    for kind, text in texts.items():
        text = (text * (SIZE // len(text) + 1))[:SIZE]
        for function in (tokens.count, secrets.mask):
            start = time.process_time()
            function(text)
            print(f"{function.__name__:6} {SIZE:,} characters of {kind}: {1000 * (time.process_time() - start):.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", nargs="*", type=Path)
    parser.add_argument("--fit", action="store_true")
    args = parser.parse_args()
    samples = [json.loads(line) for path in args.samples for line in path.read_bytes().splitlines()]
    if args.fit and not samples:
        parser.error("--fit needs samples")
    if args.fit:
        print(json.dumps(fit(samples), indent=2))
    else:
        report_errors(samples)
        report_times()


if __name__ == "__main__":
    main()
