"""What the councils of `tests.bench.quality` cost: their answers, played again through the real Codex CLI.

    python3 -m tests.bench.replay DIR

Unlike those of `tests.bench.cost`, these answers vary in size as a model's do. They still lack reasoning tokens.
"""

import argparse
import json
import shutil
from pathlib import Path

from tests.bench import cost, o200k


def replay(folder):
    """Returns the estimate and the requests of a run from a terminal, under the default cap."""
    (original,) = (folder / "sessions").iterdir()
    prompts = {path.stem: path.read_text(encoding="utf-8").strip() for path in (original / "prompts").glob("*.md")}

    def answer(request):
        # The Chairman's stored prompt is a thread's, which may be shorter.
        seat = next((seat for seat, prompt in prompts.items() if prompt in request.prompt), "chairman")
        return (folder / f"{seat}.json").read_text(encoding="utf-8")

    with cost.workspace(cost.ARTICLE, "Unused.") as (codex, work):
        codex.server.script = answer
        shutil.copy(original / "plan.json", work)  # The plan holds the seed, and so the ids that the answers name.
        requests = cost.run(codex, work, "--session", str(work))
    return json.loads((original / "preflight-estimate.json").read_bytes()), requests


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    finished = [path.parent for path in parser.parse_args().folder.glob("*/grade.md")]
    print(f"piece {'estimated':>10} {'input':>8}  error {'output':>8} {'one request: input':>20} {'output':>8}")
    for folder in sorted(finished, key=lambda folder: int(folder.name)):
        estimate, requests = replay(folder)
        estimated, sent = estimate["estimated_input_tokens"], cost.bill(requests).input
        written = sum(request.output_tokens for request in requests)
        asked, said = (o200k.count((folder / name).read_text(encoding="utf-8")) for name in ("plain.md", "plain.txt"))
        council = f"{estimated:10,} {sent:8,} {estimated / sent - 1:+6.0%} {written:8,}"
        print(f"{folder.name:>5} {council} {asked:20,} {said:8,}")


if __name__ == "__main__":
    main()
