"""One standard, compact council as the skill of ercoledevs/codex-council 1.1.0 prescribes it.

This is a scripted re-enactment, and none of that project's code or text: filler stands in for its skill, references,
prompts and command output. It takes 29 requests, 13 of them by the thread. In its favour, calls are batched, each wave
finishes together, the material is passed by path, and no plugin is listed in the prompt. It has the two reviewers of
its scaffold, although its protocol lets the thread review alone.
"""

import json

from council.judging import scores
from tests.bench.threads import command, read
from tests.bench.workload import MEMBER, REVIEWER, VERDICT, filler

# In characters. The skill and its two references have their published sizes, and the rest are low guesses.
SKILL, REFERENCES = 5150, 13201
ESTIMATE, INIT, PROMPT, SCORES = 600, 100, 300, 600
MEMBERS, REVIEWERS = 6, 2


def steps(player, work, name):
    def prints(length, stem):
        (work / stem).write_text(filler(length, length), encoding="utf-8")
        return command(f"cat {stem}")

    def saves(*texts):
        # Only the typing costs. A sandbox that allowed real files would lengthen every request.
        return command("\n".join(f"cat > /dev/null <<'END'\n{text}\nEND" for text in texts))

    def child(number, length, given=""):
        task = f"{filler(PROMPT, number * PROMPT)}\nRead {name}.{given}"
        return f"seat_{number}", task, {}, work / name, filler(length, number * length)

    yield prints(SKILL, "skill")
    yield [prints(REFERENCES, "references"), prints(ESTIMATE, "estimate")]
    yield f"{filler(400)} Go ahead?"
    yield [prints(INIT, "init"), prints(PROMPT * (MEMBERS + REVIEWERS), "prompts"), *read(work / name)]
    members = [child(number, MEMBER) for number in range(MEMBERS)]
    yield from player.wave(members[:3])
    yield from player.wave(members[3:])
    opinions = [answer for *_, answer in members]
    retyped = "".join(f"\n{opinion}" for opinion in opinions)
    reviewers = [child(MEMBERS + number, REVIEWER, retyped) for number in range(REVIEWERS)]
    yield from player.wave(reviewers, first=[saves(*opinions)])
    grades = {"scores": dict.fromkeys("ABCDEF", dict.fromkeys(scores.rubric("coding").weights, 8))}
    reviews = [answer for *_, answer in reviewers]
    yield [saves(*reviews, json.dumps({"reviews": [grades] * REVIEWERS})), prints(SCORES, "scores")]
    yield saves(filler(VERDICT))
    yield filler(VERDICT)
