"""Opinions and findings as a later seat reads them, one line each, with no author's name."""

from __future__ import annotations

from collections.abc import Iterable

from council.engine.prompting import one_line
from council.material import kinds
from council.model.verdict import Finding
from council.protocols.council.dockets import Candidate
from council.reports import changes

MOST_ADVICE = 8  # Of one member, who may have had many parts.


def entry(item: Finding) -> str:
    blocks = item.severity == "blocker"
    words = [f"{item.id} BLOCKER" if blocks else f"{item.id} correction" if item.correction else "improvement"]
    if item.option:
        words.append(f"(against {item.option})")
    as_edit = item.correction and item.replacement is not None
    if as_edit:
        words.append(f'"{changes.line(item)}"')
    elif item.quote:
        words.append(f'"{item.quote}"')
    if item.grounded is False:
        words.append("[QUOTE NOT IN THE MATERIAL]")
    elif item.path and not item.span and kinds.is_named_like("image", item.path):
        words.append(f"[about the image {item.path}]")
    elif item.path and not item.span:
        words.append(f"[found in the repository, {item.path}:{item.line}]")
    fix = "" if as_edit else item.fix
    text = f"- {' '.join(words)}: {item.claim}" + (f" Fix: {fix}" if fix else "")
    if (blocks or item.correction) and item.span and item.line:  # The same words in two places are two claims.
        text += " [in several places]" if item.ambiguous else f" [{item.path}:{item.line}]"
    return one_line(text)


def advice(findings: Iterable[Finding]) -> list[Finding]:
    return [item for item in findings if item.severity != "blocker" and not item.correction][:MOST_ADVICE]


def opinion(candidate: Candidate, entries: Iterable[str]) -> str:
    said = candidate.opinion
    stance = f"{said.stance or 'no stance'}, confidence {said.confidence or 'unknown'}"
    lines = [f"Candidate {candidate.label} ({stance}): {one_line(said.recommendation)}", *entries]
    if said.verification:
        lines.append(f"- verify: {one_line('; '.join(said.verification))}")
    return "\n".join(lines)
