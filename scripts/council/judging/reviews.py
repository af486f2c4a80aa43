"""Reads a reviews.json as people and models write it. What cannot be placed is an error, and is never dropped."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, partial
from typing import Any, Union

from council.base import resources, schema
from council.base.errors import suggest
from council.base.jsondata import Json
from council.base.messages import Message
from council.base.records import NamedTuple
from council.judging import scores
from council.judging.scores import Review, Rubric
from council.model import roles

MAX_CANDIDATES = 200
MAX_REVIEWS = 200

# Keys that describe a file or a part of it, and cannot be meant to change the result.
_REMARKS = (
    *("topic", "title", "summary", "description", "notes", "note", "comment", "comments", "rationale", "metadata"),
    *("version", "schema_version", "$schema", "session", "session_id", "created_at", "mode", "type", "language"),
    *("name", "label", "role", "model", "confidence", "remarks"),
)
_LIST: Json = {"type": ["array", "string", "null"], "items": schema.TEXT}
_ID: Json = {"type": ["string", "integer"]}
_IDS: Json = {**_LIST, "items": _ID}
_DOCUMENT: Json = {"candidates": {"type": "array"}, "reviews": {"type": "array"}, "domain": schema.TEXT}
_REVIEW: Json = {
    "scores": schema.mapping({"type": "object"}),
    "reviewer": {"type": ["string", "integer", "null"]},
    "blocking_issues": {"type": ["object", "array", "string", "null"], "additionalProperties": _LIST},
    "excluded_candidates": _IDS,
    "ranking": _IDS,
}


class Reviews(NamedTuple):
    candidates: tuple[str, ...]
    reviews: tuple[Review, ...]
    rubric: Rubric


def read(document: Any, source: str, domain: str = "") -> Reviews:
    """With no domain here or in the file, the rubric is the one whose dimensions the file uses."""
    reader = Reader(source)
    top = reader.fields(document, "", _DOCUMENT, "candidates", "reviews")
    for key, limit in (("candidates", MAX_CANDIDATES), ("reviews", MAX_REVIEWS)):
        if not 0 < len(top[key]) <= limit:
            raise reader.fault(
                key, Message("has {count} items", count=len(top[key])), Message("Give from 1 to {limit}.", limit=limit)
            )
    for number, candidate in enumerate(top["candidates"]):
        reader.add_candidate(candidate, f"candidates[{number}]")
    entries = [reader.fields(entry, f"reviews[{n}]", _REVIEW, "scores") for n, entry in enumerate(top["reviews"])]
    rubric = reader.rubric(domain, top.get("domain", ""), entries)
    reviews = tuple(reader.review(entry, number, rubric) for number, entry in enumerate(entries))
    for number, label in enumerate(reader.labels.values()):
        if not any(label in review.scores for review in reviews):
            problem = Message("is excluded by every reviewer")
            raise reader.fault(f"candidates[{number}]", problem, Message("Score {label}, or remove it.", label=label))
    return Reviews(tuple(reader.labels.values()), reviews, rubric)


def is_nothing(text: str) -> bool:
    """Whether a list item only says that there is nothing to list. When in doubt it is an item."""
    if len(text) > 200:
        return not text.strip()
    plain = unicodedata.normalize("NFKC", text).lower().strip()
    plain = re.sub(r"^\d+[.)、]|\bn\.a\b", lambda found: "na" if found[0] == "n.a" else "", plain)
    plain = re.sub(
        r"(?:but )?see (?:the )?(?:improvements|suggestions|below)(?: below)?|详?见下[方文面]?的?(?:建议)?", "", plain
    )
    denials, known, pattern = _vocabulary()
    # Each clause must deny: "No, there are blockers" does not.
    clauses = [set(pattern.findall(clause)) for clause in re.split(r"[.,;!。]", plain)]
    return all(words & denials and words <= known for words in clauses if words)


@cache
def _vocabulary() -> tuple[set[str], set[str], re.Pattern[str]]:
    table = resources.table("nothing")
    known = {*table["denials"], *table["fillers"]}
    compounds = sorted((phrase for phrase in known if not (phrase.isascii() and phrase.isalnum())), key=len)
    return set(table["denials"]), known, re.compile("|".join([*map(re.escape, compounds[::-1]), r"[a-z0-9]+|[^\W_]"]))


def _fold(name: object) -> str:
    return "_".join(unicodedata.normalize("NFKC", str(name)).lower().replace("-", " ").split())


def _label_key(name: object) -> str:
    return re.sub(r"^(?:candidate|候选(?:人|项|方案)?)_?(?=.)", "", _fold(name))


def _is_evidence_runner(reviewer: str) -> bool:
    words = re.findall(r"[a-z]+", _fold(reviewer))
    runners = [role for role in roles.every().values() if role.kind == "evidence" and role.name]
    return any(role.id in words or any(alias in reviewer for alias in role.aliases) for role in runners)


class Reader:
    def __init__(self, source: str) -> None:
        self.source = source
        self.labels: dict[str, str] = {}
        self.reviewers: set[str] = set()
        self.fault = partial(schema.fault_at, source)

    def fields(self, value: Any, place: str, shapes: Json, *required: str) -> Json:
        """An object's checked fields, whatever the letter case of their keys, without its remarks."""
        folded: Json = {}
        schema.check(value if not isinstance(value, dict) else {}, {"type": "object"}, self.source, place)
        for key, item in value.items():
            if (name := _fold(key)) in folded:
                raise self.fault(place, Message('has "{name}" twice', name=name), "Keep one.")
            if name not in _REMARKS:
                folded[name] = item
        shape = schema.closed(shapes, optional=set(shapes) - set(required))
        return dict(schema.check(folded, shape, self.source, place))

    def add_candidate(self, candidate: Any, place: str) -> None:
        name = candidate if isinstance(candidate, str) else self.fields(candidate, place, {"id": _ID}, "id")["id"]
        key = _label_key(name)
        if not key or key in self.labels:
            problem = Message('repeats the candidate "{name}"', name=name) if key else Message("has an empty id")
            raise self.fault(place, problem, "Give each candidate an id of its own.")
        self.labels[key] = str(name).strip()

    def resolve(self, names: Union[Iterable[object], str, None], place: str) -> list[str]:
        """The declared label that each name means. One string may list several, as in "A > B"."""
        if isinstance(names, str) and _label_key(names) not in self.labels:
            names = [] if is_nothing(names) else re.split(r"[>,，、]", names)
        labels: list[str] = []
        for name in [names] if isinstance(names, str) else names or ():
            label = self.labels.get(_label_key(name))
            if label is None:
                problem = Message('names "{name!s:.60}", which is no candidate', name=name)
                raise self.fault(place, problem, suggest("", self.labels.values()))
            if label in labels:
                raise self.fault(place, Message("names {label} twice", label=label), "Keep one.")
            labels.append(label)
        return labels

    def rubric(self, asked: str, stated: str, entries: list[Json]) -> Rubric:
        known = scores.rubrics()
        if stated:
            stated = schema.check(stated, schema.one_of(*known), self.source, "domain")
        if asked and stated and asked != stated:
            problem = Message('is "{stated}", but "{asked}" was asked for', stated=stated, asked=asked)
            raise self.fault("domain", problem, "Make them agree.")
        used = {_fold(name) for entry in entries for given in entry["scores"].values() for name in given}
        nearest = max(known, key=lambda domain: len(used & set(known[domain].weights)))
        domain = asked or stated or nearest
        rubric = scores.rubric(domain)
        if domain != nearest and used == set(known[nearest].weights):
            hint = Message("The {domain} rubric scores {names}.", domain=domain, names=", ".join(rubric.weights))
            raise self.fault("reviews", Message("uses the dimensions of the {nearest} rubric", nearest=nearest), hint)
        return rubric

    def review(self, entry: Json, number: int, rubric: Rubric) -> Review:
        place = f"reviews[{number}]"
        reviewer = str(entry.get("reviewer") or "").strip() or place
        if _is_evidence_runner(reviewer):
            hint = "Evidence runners do not vote: remove this review, or rename a reviewer who only shares the name."
            raise self.fault(
                f"{place}.reviewer", Message('is "{reviewer}", an evidence runner', reviewer=reviewer), hint
            )
        if _fold(reviewer) in self.reviewers:
            problem = Message('repeats "{reviewer}"', reviewer=reviewer)
            raise self.fault(f"{place}.reviewer", problem, "Give each reviewer one review.")
        self.reviewers.add(_fold(reviewer))
        excluded = self.resolve(entry.get("excluded_candidates"), f"{place}.excluded_candidates")
        shapes = dict.fromkeys(rubric.weights, schema.SCORE)
        scored = {
            label: self.fields(given, f"{place}.scores.{key}", shapes, *shapes)
            for label, (key, given) in zip(self.resolve(entry["scores"], f"{place}.scores"), entry["scores"].items())
            if label not in excluded
        }
        if missing := [label for label in self.labels.values() if label not in scored and label not in excluded]:
            hint = "Score each candidate, or list it under excluded_candidates."
            raise self.fault(f"{place}.scores", Message("lacks {names}", names=", ".join(missing)), hint)
        issues = self.issues(entry.get("blocking_issues") or {}, f"{place}.blocking_issues")
        return Review(reviewer, scored, issues, tuple(self.resolve(entry.get("ranking"), f"{place}.ranking")))

    def issues(self, given: Any, place: str) -> dict[str, tuple[str, ...]]:
        if not isinstance(given, dict):
            if self.real_entries(schema.check(given, _LIST, self.source, place)):
                problem = Message("does not say which candidate it blocks")
                raise self.fault(place, problem, Message('Write it as {{"A": ["the issue"]}}.'))
            return {}
        listed = zip(self.resolve(given, place), map(self.real_entries, given.values()))
        return {label: texts for label, texts in listed if texts}

    @staticmethod
    def real_entries(texts: Union[list[str], str, None]) -> tuple[str, ...]:
        items = [texts] if isinstance(texts, str) else texts or []
        return tuple(text.strip() for text in items if not is_nothing(text))
