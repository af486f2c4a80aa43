"""Does a council's verdict, or fast mode's, find more real errors than one plain request to the same model?

    python3 -m tests.bench.quality step DIR LIST... --clones CLONES     # repeat until nothing is waiting
    python3 -m tests.bench.quality score DIR LIST... --clones CLONES

A LIST is described in `tests.bench.cases`. `step` records each answer DIR/CASE/ARM/JOB.json, and lists the prompts
DIR/CASE/ARM/JOB.md that still wait. Have a model answer each from that file alone. The plain request's answer is
plain/plain.txt. When all are in, grade/grade.md asks a grader, who is not told which review is whose.
A reviewer reads a repository and tries scripts through `tests.bench.seat`; proofs need the Codex CLI for its sandbox.
"""

import argparse
import json
import os
import random
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

from tests import support
from tests.bench import cases

MODES = {"council": "standard", "fast": "fast"}
PLACES = ("one", "two", "three")


def cli(folder, arm, command, *args):
    env = {**os.environ, "CODEX_COUNCIL_STATE_ROOT": str(folder / arm / "state")}
    session = () if command == "init" else ("--session", "last")
    line = [sys.executable, support.SCRIPT, command, *args, *session]
    return subprocess.run(line, cwd=folder / "work", env=env, capture_output=True, encoding="utf-8")


def piece(case, folder):
    if case.is_code:
        base = case.entry["base"]
        return f"The change is `git diff {base} HEAD` in {folder / 'work'}. You may read and run it, but not edit it."
    request = "".join(f"{line}\n" for line in (case.entry.get("topic", ""), *case.entry.get("constraints", ())))
    return request + (folder / "work" / case.arguments[0]).read_text(encoding="utf-8")


def ask(prompt, text, suffix):
    prompt.parent.mkdir(exist_ok=True)
    prompt.write_text(text, encoding="utf-8")
    return [] if prompt.with_suffix(suffix).exists() else [prompt]


def advance(case, folder, arm):
    """Records the answers that are there, and returns the prompts that wait."""
    if (folder / arm / "result.json").exists():
        return []
    if not (folder / arm).exists():
        started = cli(folder, arm, "init", *case.arguments, "--mode", MODES[arm], "--confirm-estimate")
        if started.returncode:
            raise SystemExit(f"{case.id}: {started.stderr}")
    while jobs := json.loads(cli(folder, arm, "next", "--json").stdout)["jobs"]:
        waiting = []
        for job in jobs:
            prompt, answer = (folder / arm / f"{job['seat']}{suffix}" for suffix in (".md", ".json"))
            waiting += ask(prompt, Path(job["prompt_file"]).read_text(encoding="utf-8"), ".json")
            if (
                answer.exists()
                and (done := cli(folder, arm, "record", "--seat", job["seat"], "--file", answer)).returncode
            ):
                waiting.append(f"{prompt} ({done.stderr.strip()})")
        if waiting:
            return waiting
    (folder / arm / "verdict.txt").write_text(cli(folder, arm, "finalize").stdout, encoding="utf-8")
    (folder / arm / "result.json").write_text(cli(folder, arm, "report", "--json").stdout, encoding="utf-8")
    return []


def result(folder, arm):
    return json.loads((folder / arm / "result.json").read_bytes())


def shown(verdict):
    """What the verdict asks the author to act on, with its grade. Whatever reviewers struck is not counted as found."""
    for item in verdict["findings"]:
        if item["severity"] == "blocker" and item["status"] == "open":
            yield "Must fix", item
        elif item["status"] in ("open", "downgraded"):
            yield "Error" if item["correction"] else "Optional advice", item


def review(folder, arm):
    if arm == "plain":
        return (folder / "plain" / "plain.txt").read_text(encoding="utf-8")
    lines = []
    for number, (grade, item) in enumerate(shown(result(folder, arm)), 1):
        passages = {}  # As in a report, a merged blocker shows each of its passages.
        for one in (item, *item["duplicates"]) if grade == "Must fix" else (item,):
            fix = one["fix"] if one["replacement"] is None else f"Write: {one['replacement']}"
            passages.setdefault(f"{one['path']}:{one['line']}", f'"{one["quote"]}": {one["claim"]} {fix}')
        lines.append(f"{number}. {grade}, " + "\n   Also ".join(f"{place} {text}" for place, text in passages.items()))
    return "\n".join(lines) or "No findings."


def order(case):
    return random.Random(case.id).sample([*MODES, "plain"], 3)


def step(case, folder, clones, arms):
    if not (folder / "work").exists():
        cases.lay_out(case, folder / "work", clones)
    waiting = ask(folder / "plain" / "plain.md", f"Review this. {piece(case, folder)}", ".txt")
    waiting += [prompt for arm in MODES if arm in arms for prompt in advance(case, folder, arm)]
    if waiting or not all((folder / arm / "result.json").exists() for arm in MODES):
        return waiting
    known = "\n".join(f"{number}. {text}" for number, text in enumerate(case.known, 1)) or "None are known."
    sheet = Path(__file__).with_name("grading.md").read_text(encoding="utf-8")
    reviews = (review(folder, arm) for arm in order(case))
    return ask(folder / "grade" / "grade.md", sheet.format(*reviews, piece=piece(case, folder), known=known), ".json")


def score(case, folder):
    grades = json.loads((folder / "grade" / "grade.json").read_bytes())
    counts = Counter(cases=1, known=len(case.known))
    for arm, place in zip(order(case), PLACES):
        grade = grades[place]
        own = {key: len(grade[key]) for key in ("found", "found_as_blocking", "not_errors", "false", "unseen")}
        own["claimed"] = grade["claimed"]
        if arm in MODES:
            verdict = result(folder, arm)
            blockers = [item for item in verdict["findings"] if item["severity"] == "blocker"]
            own["claimed"] = sum(kind != "Optional advice" for kind, _ in shown(verdict))
            own["approved"] = verdict["final_state"].startswith("approved")
            own["blockers_distinct"] = len(blockers)
            own["blockers_ruled_on"] = sum(
                len(json.loads(path.read_bytes())["checks"]) for path in (folder / arm).glob("domain-reviewer*.json")
            )
            proofs = {number: item["proof"] for number, (_, item) in enumerate(shown(verdict), 1)}
            proved = {number for number, proof in proofs.items() if proof == "reproduced"}
            own["reproduced"] = len(proved)
            own["reproduced_false"] = len(proved.intersection(grade["false"]))
            own["reproduced_not_errors"] = len(proved.intersection(grade["not_errors"]))
            own["found_reproduced"] = sum(not proved.isdisjoint(one) for one in grade.get("entries", {}).values())
        counts.update({f"{arm}: {name}": count for name, count in own.items()})
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["step", "score"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("lists", type=Path, nargs="*", default=[cases.PIECES / "labels.json"])
    parser.add_argument("--clones", type=Path, default=Path(), help="a folder with a clone of each repository")
    parser.add_argument("--only", help="ids or groups of cases, with commas between them")
    parser.add_argument("--arms", default="council,fast", help="the arms that `step` advances")
    args = parser.parse_args()
    totals = defaultdict(Counter)
    for case in (case for path in args.lists for case in cases.read(path, args.clones)):
        folder = args.folder.resolve() / case.id
        if args.only and {case.id, case.group}.isdisjoint(args.only.split(",")):
            continue
        if args.action == "step":
            print("".join(f"{prompt}\n" for prompt in step(case, folder, args.clones, args.arms.split(","))), end="")
        else:
            totals[case.group].update(score(case, folder))
    for group, total in totals.items():
        print(group, *(f"  {name}: {int(count)}" for name, count in sorted(total.items())), sep="\n")


if __name__ == "__main__":
    main()
