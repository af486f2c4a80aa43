"""Seats that answer at random within each job's schema, and a record of what they said, kept apart from the product."""

import contextlib
import io
import json
import re
from collections import Counter
from pathlib import Path

import codex_council

CLAIM = re.compile(r"claim\d+x")
FINDING_ID = re.compile(r"[A-Z]+\d+(-\d+)?")
CLOSING = ("fixed", "dismissed", "downgraded")
OPTIONS = ("Flat A", "Flat A (Elm Street)", "Flat B")  # The first two are one flat.
APPROVING = ("approve", "approved", "pass", "accept", "done", "none", *CLOSING)


def call(*args):
    """Runs a command in this process. Returns its exit code and its JSON."""
    out = io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(io.StringIO()):
        code = codex_council.main([*map(str, args), "--json"])
    result = json.loads(out.getvalue())
    assert "a fault of its own" not in result.get("error", ""), (args, result)
    return code, result


class Seats:
    """Each claim is unique, so `unanswered` knows which blockers nobody has ruled on, whatever ids they were given."""

    def __init__(self, random, passages):
        self.random = random
        self.passages = passages
        self.claims = 0
        self.unanswered = set()
        self.options = {}  # The option that each claim is against.
        self.ids = ["A1"]  # Those that the last schema asked about.
        self.findings = (0, 0, 1)  # The numbers of findings that an answer may have.
        self.seen = Counter()
        self.leniency = 0.5

    def play(self, session, skip_rate):
        """Answers until the session is done or waits for the user, and returns that step."""
        step = call("next", "--session", session)[1]
        while step["state"] == "jobs":
            job = step["jobs"][0]
            step = self._answer(session, job) if self.random.random() >= skip_rate else None
            if not step:
                self.seen["skips"] += 1
                step = call("next", "--session", session, "--skip", job["seat"])[1]
        return step

    def _answer(self, session, job):
        schema = json.loads(Path(job["schema_file"]).read_bytes())
        prompt = Path(job["prompt_file"]).read_text(encoding="utf-8")
        file = Path(session).parent / "answer.json"
        for _ in range(6):  # The gate refuses some answers that fit the schema, such as an edit that does not apply.
            answer = self._value(schema, "")
            file.write_text(json.dumps(answer), encoding="utf-8")
            code, step = call("record", "--session", session, "--seat", job["seat"], "--file", file)
            if code == 0:
                self._note(answer, prompt)
                return step
        return None

    def _note(self, answer, prompt):
        """A ruling counts only for the claims that its seat was shown under that id."""
        listed, chosen = _listed(prompt), _chosen(answer.get("choice"), prompt)
        for name, vote in answer.get("corrections", {}).items():
            if vote == "blocking":
                self.seen["raised"] += 1
                self.unanswered |= listed[name]
        for rulings in (value for key, value in answer.items() if isinstance(value, dict) and key != "corrections"):
            for name, ruling in rulings.items():
                if FINDING_ID.fullmatch(name) and ruling["reason"].strip():
                    claims = listed.get(name, set())
                    if ruling.get("ruling") in CLOSING:
                        self.seen["rulings"] += 1
                        self.unanswered -= claims
                    elif ruling.get("against_choice") is False:
                        self.unanswered -= {claim for claim in claims if _elsewhere(self.options[claim], chosen)}
        for item in answer.get("findings", ()):
            claim = CLAIM.search(item["claim"])[0]
            self.options[claim] = item.get("option", "")
            blocks = (item.get("severity") == "blocker" and not item.get("taste")) or item.get("priority") == "high"
            if blocks and not _elsewhere(self.options[claim], chosen):
                self.seen["blockers"] += 1
                self.unanswered.add(claim)

    def _value(self, schema, key):
        random, kind = self.random, schema.get("type")
        if "enum" in schema:
            kindly = [word for word in schema["enum"] if word in APPROVING]
            if key == "ruling":  # As often closed as not, so that the claims of a merged blocker fare differently.
                others = [word for word in schema["enum"] if word not in APPROVING]
                return random.choice(kindly if kindly and random.random() < self.leniency else others)
            if key in ("severity", "priority") and random.random() < 0.5:
                return schema["enum"][0]
            return random.choice(kindly if kindly and random.random() < 0.9 else schema["enum"])
        if isinstance(kind, list):
            return (
                None
                if random.random() < (0.15 if key == "same_as" else 0.5)
                else self._value({**schema, "type": kind[0]}, key)
            )
        if kind == "object":
            self.ids = [name for name in schema["properties"] if FINDING_ID.fullmatch(name)] or self.ids
            return {name: self._value(item, name) for name, item in schema["properties"].items()}
        if kind == "array":
            sizes = {"findings": self.findings, "edits": (1,), "items": (0, 1, 2), "dissent": (0,) * 30 + (1,)}
            size = max(random.choice(sizes.get(key, (0, 1))), schema.get("minItems", 0))
            return [self._value(schema["items"], key) for _ in range(size)]
        if kind == "boolean":
            return random.random() < (0.2 if key == "taste" else 0.7)
        if kind in ("number", "integer"):
            low, high = schema.get("minimum", 1), schema.get("maximum", 10)
            return random.randint(max(low, high - 2) if random.random() < 0.99 else low, high)
        return self._text(key)

    def _text(self, key):
        self.claims += 1
        passage = self.random.choice(self.passages)
        choices = {
            "claim": [f"It fails as claim{self.claims}x."],
            "quote": [passage, passage, passage, "", "Words that are nowhere."],
            "reason": ["I checked it."] * 9 + [" "],
            "same_as": [*self.ids[:1] * 5, *self.ids],  # Mostly the first, so that two reviewers often agree.
            "repeats": ["C1", "C1", "C2"],
            "path": ["", "draft.md"],
            "replacement": [passage, "It is free.", f"It costs {self.claims}."],
            "apart": self.ids,
            "old": ["", passage],
            "new": [f"Step {self.claims} is added."],
            "verify": ["git --version"],
            "option": ["", *OPTIONS],
            "options": OPTIONS,
            "choice": OPTIONS,
            "deliverable": [passage, f"Wording {self.claims} is new."],
        }
        return self.random.choice(choices.get(key, ["It holds together."]))


def _chosen(choice, prompt):
    """The name of a choice, which may be given as an id from a list in the prompt."""
    entry = choice and re.search(rf"(?m)^- {re.escape(choice)}: (.*)", prompt)
    return entry[1] if entry else choice


def _elsewhere(option, chosen):
    """Whether a blocker is only against an option that was not chosen."""
    return bool(option and chosen) and option[:6] != chosen[:6]


def _listed(prompt):
    """The claims under each id in a prompt: on the id's own line, and on the indented lines below it."""
    listed, name = {}, None
    for line in prompt.splitlines():
        if opening := re.match(rf"[-\s]*({FINDING_ID.pattern})\b", line):
            name = opening[1]
        elif not line.startswith(" "):
            name = None
        listed.setdefault(name, set()).update(CLAIM.findall(line))
    return listed
