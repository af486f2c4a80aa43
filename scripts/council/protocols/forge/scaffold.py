"""Forge's scaffold: a Markdown file for each creator, and final.md for the unified proposal. None holds scores."""

from __future__ import annotations

from council.base.jsondata import Json, decode
from council.judging import markdown_forms as md
from council.judging.markdown_forms import Parts
from council.model import roles
from council.model.plan import Form, Plan
from council.protocols.forge.records import Idea, Synthesis
from council.protocols.forge.rounds import SYNTHESISER

LIST_HINT = "One bullet each, or None."
CREATOR = {
    "Creative Proposal": "",
    "Rationale": "",
    "Constraints": LIST_HINT,
    "Risks": LIST_HINT,
    "Convergence Notes": "What a unified proposal must keep, and what it may drop.",
    "Verification Needed": LIST_HINT,
}
FINAL = {
    "Unified Proposal": "",
    "Convergence Result": "Your own account. Only the creators' scores can make the outcome `converged`.",
    "Persistent Dissent": LIST_HINT,
    "Implementation Shape": "",
    "Safety And Performance Notes": "",
    "Verification": LIST_HINT,
    "Next Prompt": "",
}
TITLES = {
    "deliverable": "Implementation Shape",
    "safety": "Safety And Performance Notes",
    "risks": "Risks",
    "constraints": "Constraints",
}


def forms(plan: Plan, folder: str = "") -> list[Form]:
    """Within a Mind they go in a `folder`, since members/ and final.md are the Council's."""
    found = []
    for number, seat in enumerate(plan.of_kind("creator"), 1):
        role = roles.every()[seat.role]
        title = f"{role.name} — {role.title(plan.request.domain, plan.language)}"
        path = f"{folder}members/{number:02}-{'-'.join(role.name.lower().split())}.md"
        found.append(md.form(seat.role, path, title, CREATOR, _idea, _shown_idea))
    return [*found, md.form(SYNTHESISER, f"{folder}final.md", "Codex Forge", FINAL, _synthesis, _shown_synthesis)]


def _rest(parts: Parts, *taken: str) -> str:
    """All that has no field of its own, so that nothing is dropped for its heading."""
    kept = {key: text for key, text in parts.items() if key not in (*taken, *md.FINDINGS)}
    return "\n\n".join(f"## {TITLES[key]}\n\n{text}" if key in TITLES else text for key, text in kept.items())


def _idea(parts: Parts) -> Json:
    lists = {key: md.items(parts.get(key, "")) for key in ("constraints", "risks", "verification")}
    reasons = "\n\n".join(parts[key] for key in ("rationale", "convergence") if key in parts)
    proposal = _rest(parts, *lists, "rationale", "convergence")
    return {"proposal": proposal, "rationale": reasons, **lists, "findings": md.findings(parts)}


def _synthesis(parts: Parts) -> Json:
    return {
        "deliverable": _rest(parts, "convergence", "dissent", "verification", "next"),
        "summary": "",
        "set_aside": [],
        "verification": md.items(parts.get("verification", "")),
        "next_step": parts.get("next", ""),
        "declared": parts.get("convergence", ""),
        "dissent": md.items(parts.get("dissent", "")),
        "findings": md.findings(parts),
    }


def _shown_idea(answer: Json) -> Parts:
    idea = decode(Idea, answer)
    return {
        "Creative Proposal": idea.proposal,
        "Rationale": idea.rationale,
        "Constraints": md.listed(idea.constraints),
        "Risks": md.listed(idea.risks),
        "Verification Needed": md.listed(idea.verification),
    }


def _shown_synthesis(answer: Json) -> Parts:
    one = decode(Synthesis, answer)
    return {
        "Unified Proposal": one.deliverable,
        "Verification": md.listed(one.verification),
        "Next Prompt": one.next_step,
    }
