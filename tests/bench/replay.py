"""What the reviews of `tests.bench.quality` cost: their answers, played again through the real Codex CLI.

    python3 -m tests.bench.replay DIR

Unlike those of `tests.bench.cost`, these answers vary in size as a model's do. They still lack reasoning tokens.
Changes in a repository are left out, since a reviewer's tool calls are not recorded.
"""

import argparse
import json
import shutil
from pathlib import Path

from tests.bench import cost, o200k
from tests.bench.quality import MODES


def replay(folder):
    """Returns the estimate and the requests of a run from a terminal, under the default cap."""
    (original,) = (folder / "state" / "sessions").iterdir()
    prompts = {path.stem: path.read_text(encoding="utf-8").strip() for path in (original / "prompts").glob("*.md")}

    def answer(request):
        # The Chairman's stored prompt is a thread's, which may be shorter.
        job = next((job for job, prompt in prompts.items() if prompt in request.prompt), "chairman")
        return (folder / f"{job}.json").read_text(encoding="utf-8")

    with cost.workspace(cost.ARTICLE, "Unused.") as (codex, work):
        codex.server.script = answer
        shutil.copy(original / "plan.json", work)  # The plan holds the seed, and so the ids that the answers name.
        requests = cost.run(codex, work, "--session", str(work))
    return json.loads((original / "preflight-estimate.json").read_bytes()), requests


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    graded = sorted(path.parent.parent for path in parser.parse_args().folder.glob("*/grade/grade.json"))
    print(f"{'case':18} {'arm':8} {'input':>8} {'output':>8}  the estimate's error")
    for case in (case for case in graded if not (case / "work" / ".git").exists()):
        asked, said = (o200k.count((case / "plain" / name).read_text("utf-8")) for name in ("plain.md", "plain.txt"))
        print(f"{case.name:18} {'plain':8} {asked:8,} {said:8,}")
        for arm in MODES:
            estimate, requests = replay(case / arm)
            sent, written = cost.bill(requests).input, sum(request.output_tokens for request in requests)
            print(f"{'':18} {arm:8} {sent:8,} {written:8,}  {estimate['estimated_input_tokens'] / sent - 1:+.0%}")


if __name__ == "__main__":
    main()
