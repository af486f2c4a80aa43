"""The processor time of a session's commands on a long text and a long diff, each with hundreds of findings.

python3 -m tests.bench.large
"""

import json
import os
import random
import re
import tempfile
from functools import partial
from pathlib import Path

from tests import support
from tests.bench.speed import TEXT, Bench, copy
from tests.support.councils import blocker

FINDINGS = 30  # In each answer. One quote in five is not in the material, which is the slowest search.
WORDS = re.findall("[a-z]+", TEXT)
DRAW = random.Random(1)


def sentence():
    return " ".join(DRAW.choices(WORDS, k=14)).capitalize() + "."


def text(bench):
    lines = [sentence() for _ in range(4000)]
    paragraphs = (" ".join(lines[start : start + 5]) for start in range(0, len(lines), 5))
    (bench.folder / "draft.md").write_text("\n\n".join(paragraphs)[:300_000], encoding="utf-8")
    return lines, "draft.md"


def diff(bench):
    lines = ["{}_{number} = {}({})".format(*DRAW.choices(WORDS, k=3), number=number) for number in range(10_000)]
    for start in range(0, len(lines), 200):
        (bench.folder / f"module_{start}.py").write_text("\n".join(lines[start : start + 200]) + "\n", encoding="utf-8")
    for command in ("init", "add"):
        bench.run(["git", command, "."])
    return lines, "--diff"


def answer(job, lines):
    prompt = Path(job["prompt_file"]).read_text(encoding="utf-8")
    quotes = [line for line in DRAW.sample(lines, 500) if line in prompt][:FINDINGS]
    findings = [
        blocker(quote if number % 5 else quote.replace(" ", " never ", 1), sentence())
        | {"severity": "blocker" if number < 3 else "improvement"}
        for number, quote in enumerate(quotes)
    ]
    return json.dumps(support.fill(json.loads(Path(job["schema_file"]).read_bytes()), findings=findings))


def measure(bench, lines, material):
    bench.row("estimate", "estimate", material)
    session, saved = Path(bench.cli("init", material, "--confirm-estimate").strip()), bench.folder.parent / "saved"
    restore = partial(copy, saved, session)
    while jobs := json.loads(bench.cli("next", "--session", session, "--json"))["jobs"]:
        record = ("record", "--session", session, "--seat", jobs[0]["seat"], "--file", "-")
        if jobs[0]["seat"] == "coverage-integrator":
            copy(session, saved)
            bench.row("next", "next", "--session", session)
            bench.row("record", *record, before=restore, stdin=answer(jobs[0], lines))
        else:
            bench.cli(*record, stdin=answer(jobs[0], lines))
    copy(session, saved)
    bench.row("finalize", "finalize", "--session", session, before=restore)
    count = len((session / "findings.jsonl").read_bytes().splitlines())
    bench.row(f"report, {count} findings", "report", "--session", session)


def main():
    for make in (text, diff):
        with tempfile.TemporaryDirectory() as scratch:
            env = {**os.environ, "CODEX_HOME": f"{scratch}/home", "CODEX_COUNCIL_CODEX": os.devnull}
            env.pop("PYTHONDONTWRITEBYTECODE", None)
            Path(scratch, "work").mkdir()
            print(make.__name__)
            bench = Bench(Path(scratch, "work"), env, repeats=5)
            measure(bench, *make(bench))


if __name__ == "__main__":
    main()
