"""What a web page's own styles do to its text: hide, strike, raise or lower it.

A selector is understood if it is made of tags, classes and ids, with descendant and child combinators.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache
from xml.etree.ElementTree import Element

from council.base.messages import Message
from council.base.records import NamedTuple
from council.material.readers.result import Refusal

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_DECLARATION = re.compile(r"(?<![\w*-])(display|visibility|text-decoration|vertical-align)(?:-line)?\s*:([^;]*)")
_STEP = re.compile(r"[.#]?[\w-]+|[ >]")
_CONDITION = re.compile(r":[\w-]+(?:\([^()]*\))?|\[[^\[\]]*\]|(?<![^ >+~])[^ >+~]+[+~]")  # Or a sibling before it.
_PASSING = re.compile(":(?:hover|focus|active|visited|before|after|:)")
_STRIKE = "line-through"
_HIDING = {"display": "none", "visibility": "hidden"}
_LONGEST = 1000  # Characters in a selector.
_STEP_COST = 8  # Keeping a step counts as so many tries, which bounds the memory too.
Rank = tuple[int, ...]  # Of two declarations, the higher one wins.
Declared = dict[str, tuple[Rank, str]]  # By property.


class Look(NamedTuple):
    hidden: bool = False
    struck: bool = False
    aligned: str = ""


class _Step:
    """A place in the tree of selectors, in which those that begin alike share their first steps."""

    def __init__(self) -> None:
        self.next: dict[str, _Step] = {}
        self.declared: Declared = {}


class Styles:
    def __init__(self, page: Element, unseen: frozenset[str], limit: int) -> None:
        """A style sheet inside one of the `unseen` tags is not in force."""
        self._limit, self._tried = limit, 0
        self._first = _Step()
        self._in_page = {" ", ">", *(name for element in page.iter() for name in _names(element))}
        self._names: set[str] = set()  # Those that a rule uses.
        self._shown: set[str] = set()  # The tags, classes and ids of whatever some rule may show.
        for number, (selectors, text, always) in enumerate(_rules(page, unseen)):
            if values := _values(text):
                depth = 0  # A comma in :not(…) parts no selectors.
                for selector in selectors.split(","):
                    self._add(" ".join(selector.split()), values, number, always and not depth)
                    depth += selector.count("(") - selector.count(")")
        self._declared = dict(self._matched(page)) if self._names else {}

    def of(self, element: Element) -> Look:
        declared = dict(self._declared.get(element, ()))
        if not (declared or "style" in element.attrib):
            return Look()
        # A click, a script or a wider screen may show it, and a reader then sees it.
        if element.tag in ("html", "body") or not self._shown.isdisjoint(_names(element)):
            declared = {name: one for name, one in declared.items() if name not in _HIDING}
        _cascade(declared, _ranked(_values(element.get("style", "")), (1,)))
        said = {name: value for name, (_, value) in declared.items()}
        hidden = any(said.get(name) == value for name, value in _HIDING.items())
        return Look(hidden, _STRIKE in said.get("text-decoration", ""), said.get("vertical-align", ""))

    def _add(self, selector: str, values: dict[str, str], number: int, always: bool) -> None:
        shows = any(not values.get(name, value).startswith(value) for name, value in _HIDING.items())
        if shows and not selector.isalnum():  # A rule for a bare tag loses to one for a class.
            names = re.findall(r"[.#]?[\w-]+", re.split(r"[ >+~]", selector)[-1])
            self._shown.update([name for name in names if name[0] in ".#"] or names)
        if not always or len(selector) > _LONGEST:
            return
        selector = re.sub(" ?([>+~]) ?", r"\1", selector)
        ids, classes = selector.count("#"), sum(map(selector.count, ".:["))
        if (wider := _CONDITION.sub("", selector)) != selector and not _PASSING.search(selector):
            # To strike a price that stands is worse than to miss a strike, so a rule that may lift one does.
            selector = wider
            values = {name: text for name, text in values.items() if name == "text-decoration" and _STRIKE not in text}
        steps = [name if name[0] in ".#" else name.lower() for name in _STEP.findall(selector)]
        is_understood = (ids or classes) and sum(map(len, steps)) == len(selector)
        if values and is_understood and self._in_page.issuperset(steps):
            self._spend(_STEP_COST * len(steps))
            place = self._first
            for name in steps:
                place = place.next.setdefault(name, _Step())
            self._names.update(steps)
            tags = sum(name[0] not in ".# >" for name in steps)
            _cascade(place.declared, _ranked(values, (0, ids, classes, tags, number)))

    def _spend(self, tries: int) -> None:
        self._tried += tries
        if self._tried > self._limit:
            raise Refusal("oversized", Message("{limit:,} style rules to try", limit=self._limit))

    def _matched(self, page: Element) -> Iterator[tuple[Element, Declared]]:
        enter = cache(self._enter)
        waiting = [(page, frozenset([self._first]), frozenset[_Step]())]
        while waiting:
            element, below, beneath = waiting.pop()
            declared, below, beneath = enter(frozenset(self._names.intersection(_names(element))), below, beneath)
            waiting += [(child, below, beneath) for child in element]
            if declared:
                yield element, declared

    def _enter(
        self, names: frozenset[str], below: frozenset[_Step], beneath: frozenset[_Step]
    ) -> tuple[Declared, frozenset[_Step], frozenset[_Step]]:
        """An element's declarations, and the steps at which its descendants and its children go on."""
        reached: list[_Step] = []
        places = [*below, *beneath]
        while places:
            self._spend(len(places) * (len(names) + 1))
            places = [place.next[name] for place in places for name in names if name in place.next]
            reached += places
        declared: Declared = {}
        for place in reached:
            _cascade(declared, place.declared.items())
        descendants, children = (frozenset(one.next[how] for one in reached if how in one.next) for how in " >")
        return declared, below if descendants <= below else below | descendants, children


def _rules(page: Element, unseen: frozenset[str]) -> Iterator[tuple[str, str, bool]]:
    """Each rule's selectors and declarations, and whether it holds on every screen."""
    unused = {sheet for one in page.iter() if one.tag in unseen for sheet in one}
    for sheet in page.iter("style"):
        always = sheet not in unused and sheet.get("media", "").lower() in ("", "all", "screen")
        pieces = re.split("([{}])", _COMMENT.sub("", sheet.text or ""))
        heads: list[str] = []
        for text, brace in zip(pieces[::2], pieces[1::2]):
            if brace == "{":
                heads.append(text.rpartition(";")[2])
            elif heads:
                yield heads.pop(), text, always and not heads


def _values(declarations: str) -> dict[str, str]:
    return {name: value.strip() for name, value in _DECLARATION.findall(declarations.lower())}


def _ranked(values: dict[str, str], rank: Rank) -> Iterator[tuple[str, tuple[Rank, str]]]:
    for name, text in values.items():
        value, _, mark = text.partition("!")
        yield name, (("important" in mark, *rank), value.strip())


def _cascade(declared: Declared, others: Iterable[tuple[str, tuple[Rank, str]]]) -> None:
    for name, other in others:
        declared[name] = max(other, declared.get(name, other))


def _names(element: Element) -> list[str]:
    return [element.tag, f"#{element.get('id', '')}", *(f".{name}" for name in element.get("class", "").split())]
