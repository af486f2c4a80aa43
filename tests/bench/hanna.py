"""How often the ranking's winner is the story that people rated best, on the HANNA data set.

    python3 -m tests.bench.hanna PATH/hanna.jsonl

HANNA: Chhun, Suchanek and Clavel, TACL 2024, doi:10.1162/tacl_a_00689. It holds stories and not councils, so this
guards against regressions and proves nothing more.
"""

import argparse
import json
import random
import sys
from collections import Counter
from pathlib import Path

from council.judging.scores import Review, Rubric, rank

CANDIDATES = 6
JUDGES = 3
TARGET = 0.77


def judges_of(prompt):
    """Each judge's scores for each story, rescaled to 1-10."""
    low, high = prompt["scale"]
    judges = {}
    for row in prompt["reviews"]:
        scores = {name: 1 + 9 * (score - low) / (high - low) for name, score in row["scores"].items()}
        judges.setdefault(row["reviewer"], {})[row["candidate"]] = scores
    return judges


def measure(prompts, draws, seed, without=None):
    """How often each confidence was given, and how often its winner was right."""
    chance = random.Random(seed)
    given, right = Counter(), Counter()
    for prompt in prompts:
        judges = judges_of(prompt)
        rubric = Rubric({name: 1 / len(prompt["dimensions"]) for name in prompt["dimensions"]})
        reference = {story: score for story, score in prompt["reference"].items() if story != without}
        for _ in range(draws):
            stories = chance.sample(sorted(reference), CANDIDATES)
            panel = chance.sample(sorted(judges), JUDGES)
            reviews = [Review(judge, {story: judges[judge][story] for story in stories}) for judge in panel]
            result = rank(stories, reviews, rubric)
            for level in (result["confidence"], "any"):
                given[level] += 1
                right[level] += reference[result["winner"]] == max(reference[story] for story in stories)
    return given, right


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the path of hanna.jsonl")
    parser.add_argument("--draws", type=int, default=100, help="draws for each prompt")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    prompts = [json.loads(line) for line in args.data.read_text(encoding="utf-8").splitlines() if line.strip()]
    everything = measure(prompts, args.draws, args.seed)
    models_only = measure(prompts, args.draws, args.seed, without="Human")
    for title, (given, right) in (("All stories", everything), ("Without the human-written story", models_only)):
        print(f"{title}, {given['any']:,} draws")
        for level in filter(given.get, ("high", "medium", "low", "any")):
            print(f"  {level:<7} given {given[level] / given['any']:6.1%}   right {right[level] / given[level]:6.1%}")
    given, right = everything
    passed = given["high"] > 0 and right["high"] >= TARGET * given["high"]
    print(f"`high` right at least {TARGET:.0%} of the time on all stories: {'yes' if passed else 'NO'}")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
