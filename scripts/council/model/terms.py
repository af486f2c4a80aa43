"""The closed sets of words. Where code needs the choices, it takes them with `typing.get_args`."""

from typing import Literal, cast, get_args

Domain = Literal["writing", "daily", "coding"]
Mode = Literal["fast", "standard", "deep"]
Door = Literal["terminal", "tools", "native"]  # Who is to answer: a terminal, a thread's tools, or its subagents.
Channel = Literal["exec", "native", "thread", "record", "form", "demo"]  # How one answer arrived.
_CouncilKind = Literal["member", "reviewer", "evidence", "chairman", "checker", "verifier", "reader"]
SeatKind = Literal[_CouncilKind, "creator", "synthesiser", "critic", "author", "worker", "judge", "team"]
StepState = Literal["jobs", "paused", "done"]
JobStatus = Literal["answered", "skipped", "failed", "waiting"]
# Why something was left out of the material, or masked in it. Each is a name in data/messages/material.json.
Reason = Literal[
    "masked", "secret", "committed", "removed", "key", "lock", "generated", "binary", "image", "excluded", "ignored",
    "empty", "convert", "encoding", "garbled", "opaque", "unreadable", "link", "special", "repository", "staged",
    "encrypted", "damaged", "oversized", "entities", "scan", "no-program", "invisible", "earlier", "minified",
    "lost-picture", "lost-chart", "lost-object", "lost-hidden", "lost-symbol", "lost-base64", "lost-attachment",
    "lost-uncalculated", "lost-unreadable", "lost-drawing",
]  # fmt: skip
# What a file's text cannot carry over, and the reason under which each kind is listed.
Loss = Literal[
    "picture", "chart", "drawing", "object", "hidden", "symbol", "base64", "attachment", "uncalculated", "unreadable"
]
LOSSES: dict[Loss, Reason] = {loss: cast(Reason, f"lost-{loss}") for loss in get_args(Loss)}
LandmarkKind = Literal["page", "slide", "sheet", "cell", "heading"]  # The cell is a notebook's.
Severity = Literal["blocker", "improvement"]
Grade = Literal["blocker", "correction", "improvement"]  # A seat's word. A correction's severity is "improvement".
Proof = Literal["reproduced", "not-reproduced", "inconclusive"]
FindingStatus = Literal["open", "downgraded", "dismissed", "accepted-risk", "fixed"]
FinalState = Literal["approved", "approved-with-risk", "needs-revision", "rejected"]
Confidence = Literal["blocked", "low", "medium", "high"]
Coverage = Literal["complete", "partial", "not-verified"]
Risk = Literal[
    "none", "privacy", "security", "data-loss", "medical", "legal", "financial", "large-spend", "irreversible"
]
Stance = Literal["approve", "revise", "reject"]
ReviewerRuling = Literal["blocking", "minor", "refuted", "unsure"]
CorrectionRuling = Literal["error", "taste", "refuted", "blocking"]
RulingWord = Literal[ReviewerRuling, CorrectionRuling, FindingStatus, "upheld"]
