"""Finds every English text that an error or a help page can show."""

import argparse
import ast
from functools import cache
from unittest import mock

import codex_council
from council.backends.codex import outcome
from council.base import resources
from council.base.messages import Message, fixed
from council.cli.parsing import Parser
from council.material.readers import result
from tests import ROOT

# The arguments that hold our own words. Those of a seat's tools go to the seat alone.
WORDED = {
    **dict.fromkeys(("CouncilError", "Busy"), slice(2)),
    **dict.fromkeys(("Message", "fixed", "joined", "ArgumentTypeError", "KeyboardInterrupt"), slice(1)),
    "Unusable": slice(1, 3),
    "Refusal": slice(-1, None),
    "fault": slice(-2, None),
}


def _sources(node, assigned):
    """The expressions that may give a node its value."""
    if isinstance(node, (ast.IfExp, ast.BoolOp)):
        for branch in node.values if isinstance(node, ast.BoolOp) else (node.body, node.orelse):
            yield from _sources(branch, assigned)
    elif isinstance(node, ast.Name):
        for value in assigned.get(node.id, ()):
            yield from _sources(value, {**assigned, node.id: ()})
    else:
        yield node


def _assignments(nodes):
    assigned = {}
    for node in nodes:
        if isinstance(node, ast.Assign):
            target, value = node.targets[0], node.value
            is_pair = isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple)
            for name, one in zip(target.elts, value.elts) if is_pair else [(target, value)]:
                assigned.setdefault(getattr(name, "id", ""), []).append(one)
    return assigned


def scan(source):
    """The templates in a module, and the lines on which an error's text is built so that it has none."""
    tree = ast.parse(source)
    templates, built = set(), set()
    for scope in tree.body:
        for function in scope.body if isinstance(scope, ast.ClassDef) else [scope]:
            nodes = list(ast.walk(function))
            assigned = {**_assignments(tree.body), **_assignments(nodes)}
            for call in (node for node in nodes if isinstance(node, ast.Call)):
                name = getattr(call.func, "id", None) or getattr(call.func, "attr", "")
                for text in (
                    one for given in call.args[WORDED.get(name, slice(0))] for one in _sources(given, assigned)
                ):
                    if isinstance(text, ast.Constant) and text.value:
                        if name not in ("Refusal", "fault") or " " in text.value:  # Not a reason's name, or a place.
                            templates.add(text.value if name == "Message" else fixed(text.value).template)
                    elif isinstance(text, (ast.JoinedStr, ast.BinOp)) and name != "Message":
                        built.add(text.lineno)
    return templates, built


@cache
def scanned():
    paths = (path for path in sorted((ROOT / "scripts").rglob("*.py")) if "seat_tools" not in path.parts)
    return {path.relative_to(ROOT).as_posix(): scan(path.read_text(encoding="utf-8")) for path in paths}


def _help_texts(parser):
    yield from (parser.description, parser.epilog, *(group.title for group in parser._action_groups))
    for action in parser._actions:
        yield action.help
        if isinstance(action, argparse._SubParsersAction):
            for child in action.choices.values():
                yield from _help_texts(child)


def _templates(text):
    yield text.template
    for value in text.values.values():
        if isinstance(value, Message):
            yield from _templates(value)


def _of_help():
    table = resources.table("help")
    texts = [table["heading"], table["start"], table["end"], *table["groups"].values()]
    texts += [meaning for _, meaning in table["examples"]]

    def collect(parser, *_):
        texts.extend(_help_texts(parser))

    with mock.patch.multiple(Parser, parse_args=collect, parse_intermixed_args=collect):
        for command in resources.table("commands"):
            codex_council.parse([command])
    return [template for text in texts if text and text != argparse.SUPPRESS for template in _templates(fixed(text))]


def every():
    """In the order of the source."""
    tabled = [text for pair in result._WORDING.values() for text in pair]
    tabled += resources.table("files")["convert"].values()
    tabled += [fixed(remedy).template for _, _, remedy in outcome.FAILURES]
    guard = resources.table("alter-guard")
    tabled += [row["protects"] for row in (*guard["rules"], *guard["phrases"]) if "protects" in row]
    in_code = [template for templates, _ in scanned().values() for template in sorted(templates)]
    return list(dict.fromkeys([*in_code, *tabled, *_of_help()]))
