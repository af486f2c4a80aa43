"""A council's scaffold: the Markdown file of each seat, and how it becomes that seat's answer.

What a file lacks, such as a stance, a quote or a ruling, is unknown and not an error.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.messages import Message
from council.engine.prompting import one_line
from council.judging import markdown_forms as md
from council.judging.markdown_forms import Parts
from council.model import answers, roles
from council.model.plan import Form, Plan, Seat
from council.model.verdict import FINAL_STATES
from council.protocols.council.assignments import assigned

FOLDERS = {"member": "members", "reviewer": "reviews", "evidence": "evidence-runners"}
EVIDENCE = {"bob": "Browser Evidence", "sam": "Source Evidence"}
FINDINGS_HINT = "One bullet each, or None. Indented lines may add `Quote: …` and `Fix: …`."
FINDINGS = {"Blocking Issues": FINDINGS_HINT, "Non-Blocking Improvements": FINDINGS_HINT}
CHAIRMAN_RULINGS = {"blocking": "upheld", "minor": "downgraded", "refuted": "dismissed", "unsure": "upheld"}


def forms(plan: Plan) -> list[Form]:
    members = plan.of_kind("member")
    return [
        _form(plan, work.seat, work.id, f"{members.index(work.seat) + 1:02}-" if work.seat in members else "")
        for work in assigned(plan, "member", "reviewer", "evidence", "chairman")
    ]


def _form(plan: Plan, seat: Seat, job: str, number: str) -> Form:
    role = roles.every()[seat.role]
    title = " — ".join(filter(None, (role.name, role.title(plan.request.domain, plan.language))))
    name = "-".join((role.name or role.id).lower().split()) + job.removeprefix(seat.role)
    path = "final.md" if seat.kind == "chairman" else f"{FOLDERS[seat.kind]}/{number}{name}.md"
    return md.form(job, path, title, *_kind(seat))


def _kind(seat: Seat) -> tuple[Parts, Callable[[Parts], Json], Callable[[Json], Parts]]:
    if seat.kind == "member":
        headings = {"Recommendation": "", "Rationale": "", **FINDINGS, "Verification Required": ""}
        return {**headings, "Stance": "approve, revise or reject", "Confidence": "high, medium or low"}, _member, _said
    if seat.kind == "reviewer":
        rulings = "Optional, such as `- A1: blocking, and why`; or minor, refuted, unsure. Scores go in reviews.json."
        return {"Review": "", "Rulings": rulings, **FINDINGS}, _reviewer, _reviewed
    if seat.kind == "evidence":
        hint = "What you really checked, and a line `Coverage: complete`, `partial` or `not-verified`."
        return {EVIDENCE[seat.role]: hint, **FINDINGS}, _evidence, partial(_observed, EVIDENCE[seat.role])
    headings = {
        "Recommendation": "",
        "Council Result": f"`Final state:` {', '.join(FINAL_STATES)}; and `Confidence:` high, medium or low",
        "Blocking Issues": "New blockers, or rulings such as `- A1: dismissed, and why`; or upheld, downgraded.",
        "Refinements": FINDINGS_HINT,
        "Implementation Shape": "",
        "Verification": "",
        "Audit Notes": "",
    }
    return headings, _chairman, lambda answer: {"Recommendation": answer["summary"]}


def _prose(parts: Parts, *used: str) -> str:
    """All that is not a finding, and is not `used` for a field of its own."""
    return "\n\n".join(text for key, text in parts.items() if key not in ("blockers", "improvements", *used))


def _member(parts: Parts) -> Json:
    # A recommendation may open with a stance as a sentence of its own: "Reject. It cannot be saved."
    opening = re.split(r"[.:;,!\n。：；，！]", parts.get("recommendation", ""), maxsplit=1)[0]
    stated, rest = md.opening_word(opening, "stance")
    stance = md.word(parts.get("stance", ""), "stance") or (stated if len(rest.strip("* ")) <= 2 else None)
    typed = {"stance": stance, "confidence": md.word(parts.get("confidence", ""), "confidence")}
    return {
        "findings": md.findings(parts),
        "recommendation": _prose(parts, "verification", *filter(typed.get, typed)),
        "verification": md.items(parts.get("verification", "")),
        **typed,
    }


def _rulings(text: str) -> tuple[Json, list[str]]:
    """The entries that rule on a blocker, in a reviewer's words, and the others."""
    rulings, others = {}, []
    for entry in md.items(text):
        found = re.match(r"(?s)\W*([A-Qa-q]\d+)(.*)", entry)
        ruling, reason = md.opening_word(found[2], "ruling") if found else (None, "")
        if found and ruling:
            rulings[found[1].upper()] = {"reason": re.sub(r"^\W+", "", reason), "same_as": None, "ruling": ruling}
        else:
            others.append(entry)
    return rulings, others


def _reviewer(parts: Parts) -> Json:
    checks, others = _rulings(parts.get("rulings", ""))
    if unread := next((entry for entry in others if re.match(r"\W*[A-F]\d+\b", entry, re.ASCII)), ""):
        hint = "After the id, write blocking, minor, refuted or unsure."
        raise CouncilError(Message('The ruling "{unread}" cannot be read.', unread=unread[:60]), hint)
    notes = "\n".join([_prose(parts, "rulings"), *others])
    return {"checks": checks, "findings": md.findings(parts), "scores": {}, "notes": notes.strip()}


def _evidence(parts: Parts) -> Json:
    declared, _, more = parts.get("coverage", "").partition("\n")
    entries = md.items(f"{_prose(parts, 'coverage')}\n\n{more}")
    return {
        "observations": [{"quote": "", "saw": entry, "source": "", "result": ""} for entry in entries],
        "findings": md.findings(parts),
        "coverage": md.word(declared, "coverage") or "not-verified",
    }


def _chairman(parts: Parts) -> Json:
    rulings, raised = _rulings(parts.get("blockers", ""))
    rulings |= _rulings(parts.get("rulings", ""))[0]
    state = parts.get("state") or parts.get("result", "")
    beside = re.split("(?i)confidence|置信度", state, maxsplit=1)[1:]  # "approved; Confidence: low"
    blockers = md.listed(entry.replace("\n", "\n  ") for entry in raised)
    return {
        "rulings": {key: {**one, "ruling": CHAIRMAN_RULINGS[one["ruling"]]} for key, one in rulings.items()},
        "findings": md.findings({**parts, "blockers": blockers}),
        "summary": _prose(parts, "rulings", "deliverable", "dissent", "verification", "state", "confidence", "notes"),
        "deliverable": parts.get("deliverable", ""),
        "dissent": md.items(parts.get("dissent", "")),
        "verification": md.items(parts.get("verification", "")),
        "next_step": "",
        "final_state": md.word(state, "state"),
        "confidence": md.word(parts.get("confidence") or "".join(beside), "confidence"),
    }


def _finding_sections(answer: Json) -> Parts:
    entries: dict[str, list[str]] = {"blocker": [], "improvement": []}
    for item in answers.raised(answer):
        fields = {"Quote": item.quote, "Fix": item.fix or item.replacement}
        details = [f"{label}: {one_line(text)}" for label, text in fields.items() if text]
        kind = "blocker" if item.severity == "blocker" else "improvement"
        entries[kind].append("\n  ".join([one_line(item.claim), *details]))
    return dict(zip(FINDINGS, map(md.listed, entries.values())))


def _said(answer: Json) -> Parts:
    return {
        "Recommendation": answer["recommendation"],
        **_finding_sections(answer),
        "Verification Required": md.listed(answer["verification"]),
        "Stance": answer["stance"],
        "Confidence": answer["confidence"],
    }


def _reviewed(answer: Json) -> Parts:
    grades = (f"{label}: " + ", ".join(f"{k} {v}" for k, v in row.items()) for label, row in answer["scores"].items())
    checks = (f"{blocker}: {check['ruling']}. {check['reason']}" for blocker, check in answer["checks"].items())
    return {"Review": md.listed(grades), "Rulings": md.listed(checks), **_finding_sections(answer)}


def _observed(heading: str, answer: Json) -> Parts:
    seen = md.listed(f"[{item['result']}] {item['saw']} {item['source']}".strip() for item in answer["observations"])
    return {heading: f"Coverage: {answer['coverage']}\n\n{seen}", **_finding_sections(answer)}
