"""A small change that breaks a function, and seats that write scripts about it."""

from tests.support import fill

BEFORE = "def mean(values):\n    return sum(values) / len(values) if values else 0\n"
AFTER = "def mean(values):\n    return sum(values) / len(values)\n"
QUOTE = "return sum(values) / len(values)"
EMPTY = "python3 -c 'import stats; assert stats.mean([]) == 0'"
SOUND = "python3 -c 'import stats; assert stats.mean([2]) == 2'"


def commit_and_break(test, name="stats.py"):
    """Leaves the change uncommitted."""
    test.git("init", "-q")
    test.write(name, BEFORE)
    test.git("add", "-A")
    test.git("commit", "-qm", "Start")
    test.write(name, AFTER)


def review(schema, script, ruling="blocking", **fields):
    """A reviewer's answer, with the script wherever one is asked for."""
    checks = {}
    for name, entry in schema["properties"]["checks"]["properties"].items():
        checks[name] = fill(entry, ruling=ruling, **({"script": script} if "script" in entry["properties"] else {}))
    return fill(schema, checks=checks, **fields)
