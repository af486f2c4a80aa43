"""A verdict as SARIF 2.1.0, in the form that GitHub's code scanning takes."""

from __future__ import annotations

import hashlib
from collections import Counter
from urllib.parse import quote

from council import __version__
from council.base import resources
from council.base.jsondata import Json
from council.base.terminal import harmless
from council.material import diffs
from council.model.plan import UNNAMED, Plan, Source
from council.model.verdict import Finding, Verdict
from council.reports.checkout import Checkout
from council.reports.wording import Wording, omissions

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
LEVELS = {"blocker": "error", "improvement": "note"}
FINGERPRINTS = ("primaryLocationLineHash", "councilQuote/v1")  # GitHub reads only the first.
# In a SARIF message, brackets make a link and braces a placeholder.
_LITERAL = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def log(plan: Plan, verdict: Verdict) -> Json:
    """Closed findings are left out: a consumer that ignores suppressions would raise an alert for each."""
    words, places = Wording(plan, verdict), _Places(plan, verdict)
    seen: Counter[str] = Counter()
    results = [_result(words, places, item, seen) for item in verdict.findings if item.status == "open"]
    completed = verdict.status == "completed"
    notices = [] if completed else [("error", line) for line in (words.decision(), verdict.paused) if line]
    notices += [("warning", line) for line in (*words.missing(), *omissions(plan), *words.altered())]
    invocation = {
        "executionSuccessful": completed,
        "toolExecutionNotifications": [{"level": level, "message": _message(line)} for level, line in notices],
    }
    rules = [_rule(plan.language, severity) for severity in LEVELS]
    run = {
        "tool": {"driver": {"name": "Codex Council", "semanticVersion": __version__, "rules": rules}},
        "invocations": [invocation],
        "results": results,
        "properties": {"status": verdict.status, "finalState": verdict.final_state, "confidence": verdict.confidence},
    }
    return {"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(language: str, severity: str) -> Json:
    explanation = {"text": resources.say(language, f"sarif.{severity}.help")}
    return {
        "id": severity,
        "shortDescription": {"text": resources.say(language, f"sarif.{severity}")},
        "fullDescription": explanation,
        "help": explanation,
        "defaultConfiguration": {"level": LEVELS[severity]},
    }


def _message(*lines: str) -> Json:
    return {"text": "\n".join(harmless(line.translate(_LITERAL)) for line in lines if line.strip())}


def _details(words: Wording, item: Finding) -> tuple[str, str]:
    quoted = words.say("ungrounded" if item.grounded is False else "quote")
    return item.quote and f"{quoted} {item.quote}", item.fix and f"{words.say('fix')} {item.fix}"


def _result(words: Wording, places: _Places, item: Finding, seen: Counter[str]) -> Json:
    found = [place for one in (item, *item.duplicates) if (place := places.exact(one))]
    first, *others = [*found, *places.alternatives(item)] if found else [places.nearest(item)]
    uri = first["artifactLocation"]["uri"]
    caveat = "" if found else "sarif.no-file" if uri == quote(UNNAMED) else "sarif.no-line"
    lines = [item.claim, *_details(words, item)]
    for twin in words.also(item):
        if twin.holds:
            lines += [f"{words.say('also')} {words.claim(twin)}", *_details(words, twin)]
    lines += [words.place(item) if item.ambiguous or item.removed else "", words.history(item)]
    message = _message(*lines, caveat and words.plan.say(caveat))
    # Neither the line nor the claim: lines move, and a model words the same fault anew in each run.
    identity = "\n".join((item.severity, uri, " ".join((item.quote or item.claim).split())))
    seen[identity] += 1
    digest = hashlib.sha256(identity.encode("utf-8", "replace")).hexdigest()[:32]
    related = {str(place): place for place in others if place != first}.values()
    return {
        "ruleId": item.severity,
        "level": LEVELS[item.severity],
        "message": message,
        "locations": [{"physicalLocation": first}],
        "relatedLocations": [{"id": number, "physicalLocation": place} for number, place in enumerate(related, 1)],
        "partialFingerprints": dict.fromkeys(FINGERPRINTS, f"{digest}:{seen[identity]}"),
        "properties": {"id": item.id},
    }


class _Places:
    """Turns places in the material into places in the workspace's files."""

    def __init__(self, plan: Plan, verdict: Verdict) -> None:
        self._checkout = Checkout(plan)
        self._sources = {source.path: source for source in plan.material.sources}
        self._documents = {one.path for one in plan.material.sources if one.rendered}
        self._not_files = {None, "", UNNAMED, *(path for path in verdict.files if path not in self._sources)}
        self._new_sides = {path: _new_side(source) for path, source in self._sources.items() if source.kind == "diff"}

    def exact(self, item: Finding) -> Json | None:
        path = item.path or ""
        if path in self._not_files or not item.line or not self._has_lines(path):
            return None
        source = self._sources.get(path)
        rows = (
            [source.text.count("\n", 0, at) for at in (item.span[0], item.span[1] - 1)] if source and item.span else []
        )
        if not source or path not in self._new_sides or not rows:
            return self._place(path, item.line, rows[1] + 1 if rows else item.line)
        side = self._new_sides[path]
        if kept := [number for number in side[rows[0] : rows[1] + 1] if number]:
            first = min(kept) if item.removed else item.line  # Later commits of a series may have moved it.
            return self._place(path, first, first + max(kept) - min(kept))
        # Only removed lines are quoted. At the end of a file, no line follows them.
        line = min(diffs.new_lines(source.text)[rows[0]] or 1, max(side))
        return self._place(path, line, line)

    def alternatives(self, item: Finding) -> list[Json]:
        """The other places that an ambiguous quote may mean. A removed line is in no file."""
        spots = () if item.removed else item.places[1:]
        return [
            self._place(path, line, line)
            for path, line in spots
            if line and path not in self._not_files and self._has_lines(path)
        ]

    def nearest(self, item: Finding) -> Json:
        """Code scanning refuses a result with no location, so one with no line goes to the head of a file."""
        path = next((path for path in (item.path, *self._sources) if path and path not in self._not_files), "")
        if not path:
            return {"artifactLocation": {"uri": quote(UNNAMED)}}
        line = next(filter(None, self._new_sides.get(path, [1]))) if self._has_lines(path) else 0
        return self._place(path, line, line)

    def _has_lines(self, path: str) -> bool:
        # The text that was judged is only drawn from a document, so its lines are not the file's.
        if path in self._documents:
            return False
        if path in self._new_sides:
            return any(self._new_sides[path])
        return not path.lower().endswith(diffs.SUFFIXES)

    def _place(self, path: str, first: int, last: int) -> Json:
        artifact = {"uri": quote(self._checkout.path(path), errors="replace"), "uriBaseId": "%SRCROOT%"}
        region = {"region": {"startLine": first, "endLine": last}} if first else {}
        return {"artifactLocation": artifact, **region}


def _new_side(source: Source) -> list[int]:
    """The number of each line of a diff that the new file has, and 0 for the others."""
    return [row.new if row.marker in ("+", " ") else 0 for row in diffs.Numbering(source.text).rows]
