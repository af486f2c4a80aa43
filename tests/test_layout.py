"""The tests mirror the packages, and no test imports another."""

import ast
import os
import unittest
from importlib import import_module

from tests import ROOT

TESTS = ROOT / "tests"
WITHOUT_A_PACKAGE = {"bench", "host", "support"}


def packages(folder):
    return {path.parent.name for path in folder.glob("*/__init__.py")}


def imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


class Layout(unittest.TestCase):
    def test_each_folder_of_tests_is_named_for_a_package(self):
        self.assertEqual(packages(TESTS) - packages(ROOT / "scripts" / "council"), WITHOUT_A_PACKAGE)

    def test_discovery_reaches_every_test(self):
        self.assertEqual({path.parent.name for path in TESTS.glob("*/test_*.py")} - packages(TESTS), set())

    @unittest.skipIf(os.name == "nt", "some benchmarks need `resource`")
    def test_the_benchmarks_can_be_imported(self):
        for path in TESTS.glob("bench/[a-z]*.py"):
            with self.subTest(path.stem):
                import_module(f"tests.bench.{path.stem}")

    def test_nothing_imports_a_test(self):
        found = [
            f"{path.relative_to(ROOT)} imports {name}"
            for path in TESTS.rglob("*.py")
            for name in imported(path)
            if any(part.startswith("test_") for part in name.split("."))
        ]
        self.assertEqual(found, [])
