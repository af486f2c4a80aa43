"""What the cost benchmark judges, and what its scripted model answers.

An answer's length is the characters of its string values: quotes, claims, fixes, reasons and rulings. Our JSON keys,
punctuation and scores come on top, whereas the baseline's answers hold their stated length and nothing more.
Each member raises one blocker and two improvements. All six blockers differ and are upheld, so none is merged away.
"""

import itertools
import json
import sysconfig
from functools import cache
from pathlib import Path
from pydoc_data.topics import topics

from tests import support

MEMBER, REVIEWER, VERDICT = 900, 1500, 1500
FORGE_PROPOSAL = 2400  # The 400 words that a compact Forge asks for.
QUOTE = 60
PIECES = Path(__file__).parent / "pieces"
ENGLISH = ("four-day-week", "card-payoff", "europe-sabbatical")
CHINESE = ("community-canteen", "library-evenings", "home-swap")
CHINESE_DENSITY = 3  # A Chinese character carries about as many tokens as three English ones.
RULINGS = {"checks": "blocking", "rulings": "upheld"}
LEFT_NULL = ("same_as", "path", "line", "preceded_by")


def _joined(paths):
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


@cache
def pieces(names):
    return _joined(PIECES / f"{name}.md" for name in names)


def corpora():
    """File name: text. The model-written pieces come first, then Python's language reference or its library."""
    library = Path(sysconfig.get_path("stdlib"))
    return {
        "english.md": "\n".join((pieces(ENGLISH), *dict.fromkeys(topics.values()))),
        "chinese.md": pieces(CHINESE),
        "code.py": _joined(sorted(library.glob("asyncio/*.py")) + sorted(library.glob("logging/*.py"))),
    }


def filler(length, start=0, names=ENGLISH):
    """That many characters of prose, on one line."""
    prose = " ".join(word for word in pieces(names).split() if word.strip("#|-*"))
    start %= len(prose)
    return (prose * (length // len(prose) + 2))[start : start + length]


def _characters(value):
    if isinstance(value, (dict, list)):
        return sum(map(_characters, value.values() if isinstance(value, dict) else value))
    return len(value) if isinstance(value, str) else 0


class Answers:
    """A server script that answers each seat at its length, quoting the material."""

    def __init__(self, material, chinese=False):
        self.names, self.density = (CHINESE, CHINESE_DENSITY) if chinese else (ENGLISH, 1)
        size = QUOTE // self.density
        lines = (line.strip() for line in material.split("\n"))
        # A quote that ends in mid-word is not found in the material.
        self.quotes = [line[:size].rsplit(" ", 1)[0] for line in lines if len(line) >= size]
        self.numbers = itertools.count()

    def __call__(self, request):
        return self.to(request.schema)

    def to(self, schema):
        keys = schema["properties"]
        answer = support.fill(schema)
        if "stance" in keys:
            findings = [self.finding(schema, severity) for severity in ("blocker", "improvement", "improvement")]
            return self.written({**answer, "findings": findings, "stance": "revise"}, MEMBER, "recommendation")
        for key in RULINGS.keys() & keys:
            for ruling in answer[key].values():
                ruling.update(reason=None, **({"ruling": RULINGS[key]} if "same_as" in ruling else {}))
        if "scores" in keys:
            return self.written({**answer, "findings": [self.finding(schema, "improvement")]}, REVIEWER)
        if "final_state" in keys:
            verdict = {**answer, "deliverable": "", "final_state": "needs-revision"}
            return self.written(verdict, VERDICT, "summary", "next_step")
        if "set_aside" in keys:
            return {**self.written(answer, MEMBER // 2, "summary"), "deliverable": filler(FORGE_PROPOSAL)}
        if "findings" in keys:
            answer["findings"] = [self.finding(schema, "improvement")]
        return self.written(answer, MEMBER, *keys.keys() & {"proposal", "rationale", "reason"})

    def finding(self, schema, severity):
        # A prime stride spreads the quotes over the material.
        quote = self.quotes[next(self.numbers) * 7919 % len(self.quotes)]
        form = schema["properties"]["findings"]["items"]
        return support.fill(form, quote=quote, claim=None, fix=None, severity=severity)

    def written(self, answer, length, *fields):
        """Shares what is left of the length among those fields, and each claim, fix and reason that is None."""
        answer.update(dict.fromkeys(fields))
        rulings = [ruling for key in RULINGS for ruling in answer.get(key, {}).values()]
        holders = (answer, *answer.get("findings", ()), *rulings)
        blanks = [(one, key) for one in holders for key in one if one[key] is None and key not in LEFT_NULL]
        left = length // self.density - _characters(answer)
        for index, (holder, key) in enumerate(blanks):
            holder[key] = filler((left + index) // len(blanks), 211 * next(self.numbers), self.names)
        return answer

    def to_job(self, job):
        return self.to(job.get("schema") or json.loads(Path(job["schema_file"]).read_text(encoding="utf-8")))
