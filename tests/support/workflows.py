"""What the workflows' tests share."""

import copy
import json
import shlex

from council.base import resources

BROKEN = "def add(a, b):\n    return a - b\n"
TICKETS = "1. How do I export?\n2. Export crashes.\n3. Refund my card.\n4. Add dark mode.\n"


def template(name, **changes):
    return {**copy.deepcopy(resources.table(f"workflows/{name}")), **changes}


def finding(quote, severity="blocker", claim="It subtracts.", **more):
    return {"quote": quote, "claim": claim, "fix": "Add instead.", "severity": severity, **more}


def items(*classes):
    lines = TICKETS.splitlines()
    listed = [
        {"quote": line[3:], "title": line[3:-1], "reason": "So it says.", "class": name}
        for line, name in zip(lines, classes)
    ]
    return {"items": listed}


def patch(new, old="a - b", path="calc.py", verify="python3 -m unittest"):
    return {"explanation": "The sign is wrong.", "edits": [{"path": path, "old": old, "new": new}], "verify": verify}


def paused_command(result):
    """The arguments of the `safe-write` command that a pause ends with."""
    words = shlex.split(result["paused"].splitlines()[-1])
    return words[words.index("safe-write") :]


def save(test, document, name="own.json"):
    return test.write(name, json.dumps(document))
