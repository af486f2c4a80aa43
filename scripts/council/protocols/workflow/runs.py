"""What a workflow's phases have produced so far. Each phase reads a Run, and adds to it."""

from typing import Optional

from council.base.records import NamedTuple
from council.material import secrets
from council.model.events import PatchChecked
from council.model.verdict import Finding
from council.protocols.workflow.records import End, Response


class Work(NamedTuple):
    """One worker's text."""

    author: str
    text: str


class Item(NamedTuple):
    number: int
    title: str
    quote: str
    item_class: str
    grounded: Optional[bool] = None
    end: End = ""
    reason: str = ""
    results: tuple[Work, ...] = ()


class Bout(NamedTuple):
    """Two candidates, judged once in each order."""

    one: str
    other: str
    winner: str  # Empty unless both orders gave the same.
    reasons: tuple[Work, ...]


class Proposal(NamedTuple):
    """One round's patch, and what `safe-write` made of it."""

    explanation: str
    patch: str
    paths: tuple[str, ...]
    verify: str  # The command that is to check it.
    job: str = ""
    check: Optional[PatchChecked] = None

    @property
    def file(self) -> str:
        return f"patches/{self.job}.patch"

    @property
    def shown(self) -> str:
        """For prompts and reports: a patch holds the lines around its change, as they are in the file."""
        return secrets.mask(self.patch)[0]

    @property
    def status(self) -> str:
        if not self.patch:
            return "declined"
        return self.check.status if self.check else "proposed"


class Run(NamedTuple):
    notes: tuple[Work, ...] = ()
    findings: tuple[Finding, ...] = ()
    items: tuple[Item, ...] = ()
    candidates: tuple[Work, ...] = ()
    bouts: tuple[Bout, ...] = ()
    winner: str = ""
    proposals: tuple[Proposal, ...] = ()
    deliverable: str = ""
    revision: str = ""  # The reviser's text, which a later synthesis replaces as the deliverable.
    responses: dict[str, Response] = {}  # noqa: RUF012 - never changed in place. By finding.

    @property
    def mended(self) -> bool:
        return any(proposal.status == "verified" for proposal in self.proposals)

    def may_have_fixed(self, item: Finding) -> bool:
        """Whether anything was done about that finding: a patch that passed, or a revision without its words."""
        if self.mended:
            return True
        quote = " ".join(item.quote.split())
        applied = item.id in self.responses and self.responses[item.id].action == "applied"
        return applied and not (quote and quote in " ".join(self.revision.split()))

    @property
    def pending(self) -> Optional[Proposal]:
        """The patch that waits for the user."""
        return next((proposal for proposal in self.proposals if proposal.status == "proposed"), None)
