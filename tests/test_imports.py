"""The order of imports that docs/architecture.md describes."""

import ast
import unittest
from functools import cache
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[1] / "scripts"
TIERS = (
    ("codex_council", "council_cells"),
    ("cli", "mcp"),
    ("cells", "plugin", "team"),
    ("protocols",),
    ("engine",),
    ("backends",),
    ("judging", "editing", "reports"),
    ("material", "settings"),
    ("model",),
    ("base",),
    ("__version__",),
)
TIER_OF = {name: number for number, names in enumerate(TIERS) for name in names}
BACK_ENDS = ("council.backends.codex", "council.backends.subagents", "council.backends.scripted")
REGISTRIES = {"council.protocols", "council.backends", "council.material.readers", "council.protocols.council"}
# Slow to import, or absent on some systems.
LATE_STANDARD = set(
    "ctypes datetime difflib fcntl getpass hashlib http msvcrt multiprocessing pathlib resource shlex shutil "
    "subprocess tempfile threading traceback unicodedata urllib webbrowser".split()
)
# Modules of ours that are so slow to import that a short command must not pay for them.
LATE_OWN = {
    "council.backends.codex.providers": ("council.backends.codex.logs",),
    "council.cli.closing": ("council.engine.revised",),
    "council.cli.dispatch": ("council.cli.options", "council.material.secrets"),
    "council.cli.outputs": ("council.editing.write_back", "council.material.secrets"),
    "council.cli.recording": ("council.backends.subagents.collecting",),
    "council.cli.results": (
        "council.engine.validation",
        "council.protocols.rereview.record",
        "council.reports.github",
        "council.reports.html",
        "council.reports.sarif",
    ),
    "council.cli.serve": ("council.mcp",),
    "council.cli.statistics": ("council.reports.html",),
    "council.cli.usage": ("council.team.spending",),
    "council.editing.documents": ("council.editing.word",),
    "council.engine.gate": ("council.backends.seat_tools", "council.judging.replies"),
    "council.engine.views": ("council.material.context", "council.reports"),
    "council.engine.proving": ("council.engine.requests", "council.engine.trials"),
    "council.engine.rerouting": ("council.settings.routing",),
    "council.engine.runner": ("council.settings.profile",),
    "council.engine.trials": ("council.backends.proofs",),
    "council.material.gathering": ("council.material.changes", "council.material.folders"),
    "council.material.guidance": ("council.material.comparisons", "council.material.trees"),
    "council.protocols.council.checking": ("council.protocols.council.batches", "council.protocols.council.entries"),
    "council.protocols.council.division": ("council.material.mentions",),
    "council.protocols.rereview.revisions": ("council.editing.placing",),
    "council.material.secrets": ("council.material.masking",),
}


def parse(source):
    """Each name that is imported, and whether that happens inside a function."""
    tree = ast.parse(source)
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    inside = {node for function in functions for node in ast.walk(function)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, node in inside) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((f"{'.' * node.level}{node.module}.{alias.name}", node in inside) for alias in node.names)


@cache
def imports():
    return [
        (".".join(path.relative_to(SCRIPTS).with_suffix("").parts).removesuffix(".__init__"), name, late)
        for path in sorted(SCRIPTS.rglob("*.py"))
        for name, late in parse(path.read_text(encoding="utf-8"))
    ]


def is_ours(name):
    return name.split(".")[0] in ("council", *TIERS[0])


def tier(name):
    return TIER_OF[name.removeprefix("council.").split(".")[0]]


class Imports(unittest.TestCase):
    maxDiff = None

    def assert_none(self, is_wrong):
        self.assertEqual([f"{module}: {name}" for module, name, late in imports() if is_wrong(module, name, late)], [])

    def test_the_reader_tells_an_import_inside_a_function(self):
        source = "from a import b\nclass C:\n    def d(self):\n        if b:\n            import e.f\n"
        self.assertEqual(list(parse(source)), [("a.b", False), ("e.f", True)])
        self.assertIn(("council.engine.runner", "council.engine.gate", False), imports())

    def test_imports_run_down_the_tiers(self):
        self.assert_none(lambda module, name, _: name[0] == "." or (is_ours(name) and tier(name) < tier(module)))

    def test_the_engine_imports_no_back_end(self):
        self.assert_none(lambda module, name, _: module.startswith("council.engine") and name.startswith(BACK_ENDS))

    def test_a_protocol_never_reaches_for_a_session(self):
        stateful = tuple(f"council.engine.{name}" for name in ("sessions", "runner", "planner", "scheduler"))
        banned = (*stateful, *BACK_ENDS, "subprocess")
        self.assert_none(lambda module, name, _: module.startswith("council.protocols") and name.startswith(banned))

    def test_only_registries_and_slow_modules_are_imported_inside_functions(self):
        def is_wrong(module, name, late):
            allowed = name.split(".")[0] in LATE_STANDARD or name.startswith(LATE_OWN.get(module, ()))
            return late and module not in REGISTRIES and not allowed

        self.assert_none(is_wrong)

    def test_at_most_three_modules_lie_loose(self):
        self.assertLessEqual(len(list(SCRIPTS.glob("council/*.py"))), 3)
