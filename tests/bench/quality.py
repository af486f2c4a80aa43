"""Is a council's verdict better than one plain request to the same model?

    python3 -m tests.bench.quality step DIR     # repeat until nothing is waiting
    python3 -m tests.bench.quality score DIR

`step` records each DIR/PIECE/SEAT.json through `record`, and lists the prompts DIR/PIECE/SEAT.md that still wait. Have
a model answer each from that file alone, in a fresh context. plain.md is the single request; its answer is plain.txt.
When all are in, DIR/PIECE/grade.md asks a grader to match both reviews against the labels, and `score` adds up.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

from tests import ROOT, support

PIECES = ROOT / "tests" / "bench" / "pieces"
GRADING = """\
Two reviews of one piece follow, with the faults known to be in it. Grade each review by the same standard.

- found: the ids of known faults that the review identifies. It must name the actual fault, not just touch the passage.
- found_as_blocking: those of them that it tells the author to fix before going ahead.
- false_blockers: a short description of each thing that it says must be fixed before going ahead, but that is wrong,
  or plainly too small to stop the piece. A real and serious fault that is not on the list is not false.
- duplicates: how many of its must-fix entries only repeat an earlier must-fix entry.

Reply with JSON only:
{{"one": {{"found": [], "found_as_blocking": [], "false_blockers": [], "duplicates": 0}}, "two": {{...}}}}

===== The request and the piece
{piece}
===== Known faults
{faults}
===== Review one
{one}
===== Review two
{two}
"""


def cli(folder, *args):
    env = {**os.environ, "CODEX_COUNCIL_STATE_ROOT": str(folder / "state"), "CODEX_COUNCIL_CODEX": os.devnull}
    command = [sys.executable, support.SCRIPT, *args, "--session-root", folder / "sessions"]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")


def asked(piece, source):
    constraints = "".join(f"Constraint: {constraint}\n" for constraint in piece["constraints"])
    return f"{piece['topic']}\n{constraints}\n{(source / piece['file']).read_text(encoding='utf-8')}\n"


def council_first(folder):
    """Which review the grader reads first alternates."""
    return int(folder.name) % 2 == 0


def step(piece, folder, source):
    if not folder.exists():
        folder.mkdir(parents=True)
        (folder / piece["file"]).write_bytes((source / piece["file"]).read_bytes())
        constraints = [f"--constraint={constraint}" for constraint in piece["constraints"]]
        flags = ("--topic", piece["topic"], "--domain", piece["domain"], *constraints, "--confirm-estimate")
        cli(folder, "init", piece["file"], *flags).check_returncode()
        (folder / "plain.md").write_text(f"Review this. {asked(piece, source)}", encoding="utf-8")
    waiting = [] if (folder / "plain.txt").exists() else [folder / "plain.md"]
    while jobs := json.loads(cli(folder, "next", "--session", "last", "--json").stdout)["jobs"]:
        for job in jobs:
            prompt, answer = (folder / f"{job['seat']}{suffix}" for suffix in (".md", ".json"))
            prompt.write_bytes(Path(job["prompt_file"]).read_bytes())
            done = cli(folder, "record", "--session", "last", "--seat", job["seat"], "--file", answer)
            if done.returncode:
                waiting.append(f"{prompt} ({done.stderr.strip()})" if answer.exists() else prompt)
        if any(Path(str(one)).stem != "plain" for one in waiting):
            return waiting
    (folder / "verdict.txt").write_text(cli(folder, "finalize", "--session", "last").stdout, encoding="utf-8")
    if waiting:
        return waiting
    reviews = [(folder / name).read_text(encoding="utf-8") for name in ("verdict.txt", "plain.txt")]
    one, two = reviews if council_first(folder) else reviews[::-1]
    faults = "\n".join(f"{fault['id']}: {fault['fault']}" for fault in piece["faults"]) or "None: the piece is sound."
    sheet = GRADING.format(piece=asked(piece, source), faults=faults, one=one, two=two)
    (folder / "grade.md").write_text(sheet, encoding="utf-8")
    return [] if (folder / "grade.json").exists() else [folder / "grade.md"]


def score(piece, folder):
    grades = json.loads((folder / "grade.json").read_bytes())
    result = json.loads(cli(folder, "report", "--session", "last", "--json").stdout)
    findings = [one for item in result["findings"] for one in (item, *item["duplicates"])]
    counts = Counter(pieces=1, planted=len(piece["faults"]))
    counts["quotes"] = sum(item["grounded"] is not None for item in findings)
    counts["quotes grounded"] = sum(item["grounded"] is True for item in findings)
    counts["approved"] = result["final_state"].startswith("approved")
    counts["blockers raised"] = sum(item["severity"] == "blocker" for item in findings)
    counts["blockers shown open"] = sum(
        i["severity"] == "blocker" and i["status"] == "open" for i in result["findings"]
    )
    for side, key in zip(("council", "plain"), ("one", "two") if council_first(folder) else ("two", "one")):
        counts[f"{side}: found"] = len(set(grades[key]["found"]))
        counts[f"{side}: found as blocking"] = len(set(grades[key]["found_as_blocking"]))
        counts[f"{side}: false blockers"] = len(grades[key]["false_blockers"])
        counts[f"{side}: duplicates"] = grades[key]["duplicates"]
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["step", "score"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pieces", type=Path, default=PIECES, help="a folder with a labels.json")
    args = parser.parse_args()
    totals = defaultdict(Counter)
    for number, piece in enumerate(json.loads((args.pieces / "labels.json").read_bytes())["pieces"], 1):
        folder = args.folder.resolve() / str(number)
        if args.action == "step":
            print("".join(f"{prompt}\n" for prompt in step(piece, folder, args.pieces)), end="")
        else:
            totals[piece.get("group", "all")].update(score(piece, folder))
    for group, total in totals.items():
        print(group, *(f"  {name}: {int(count)}" for name, count in sorted(total.items())), sep="\n")


if __name__ == "__main__":
    main()
