"""What a plan lets its seats read, and how much."""

from typing import Optional

from council.base import git, places, resources
from council.base.records import NamedTuple
from council.model import budgets
from council.model.plan import Estimate, Plan, Seat
from council.model.proofs import Versions
from council.model.request import Request

SERVER = "council_repo"
UNREAD = "It had to read the repository, and read nothing."


class Scope(NamedTuple):
    root: str
    commit: str = ""  # Empty for the working tree.
    exclude: tuple[str, ...] = ()
    private: tuple[str, ...] = ()  # Folders that may lie in the workspace, and hold logins or other seats' answers.
    encoding: str = "utf-8"
    calls: int = 0  # Look-ups, however many come in one call.
    versions: Optional[Versions] = None  # What its scripts run on, if it may try any.
    prompt_tokens: int = 0  # Its first request.
    allowance: int = 0  # The input of all its requests together. Without one, only look-ups are counted.
    judged: tuple[str, ...] = ()  # Files that must still have this checksum, or else nothing is served.
    checksum: int = 0
    top: str = ""  # A folder that holds the root, and is served whole. Names still start at the root.


def scope_of(plan: Plan, seat: Optional[Seat] = None, prompt_tokens: int = 0) -> Scope:
    request = plan.request
    folders = (places.session_root(request.session_root), places.state_root(), places.codex_home())
    return Scope(
        root=request.root,
        commit=plan.reviewed_commit or reviewed_commit(request),  # A plan of format 1 holds only the range.
        exclude=request.exclude,
        private=tuple(str(folder.resolve()) for folder in folders),
        encoding=request.encoding,
        calls=most_calls(request),
        versions=plan.proving.versions if seat and seat.inspects else None,
        prompt_tokens=prompt_tokens,
        allowance=allowance(request, plan.estimate, seat, prompt_tokens) if seat and seat.inspects else 0,
        judged=judged_files(plan) if seat and seat.inspects and plan.proving.checksum else (),
        checksum=plan.proving.checksum,
        top="" if seat and not seat.inspects else plan.proving.folder,
    )


def judged_files(plan: Plan) -> tuple[str, ...]:
    """The changed files, where they are in the working tree. A range of commits cannot be edited."""
    return () if ".." in (plan.request.diff or "") else tuple(source.path for source in plan.material.sources)


def reviewed_commit(request: Request) -> str:
    """Where a range of commits ends. Any other review is of the working tree."""
    _, dots, end = (request.diff or "").replace("...", "..").partition("..")
    if not dots:
        return ""
    return git.run(request.root, "rev-parse", "--verify", f"{end or 'HEAD'}^{{commit}}").decode().strip()


def most_calls(request: Request) -> int:
    return budgets.named(request.token_budget).repository_calls


def allowance(request: Request, estimate: Estimate, seat: Seat, prompt_tokens: int) -> int:
    """The input that the reviewer of a change may use, so that reading multiplies a council's cost by 2.5 at most.

    A small change or a small panel would leave too little to check anything, so there are two floors.
    """
    limits = resources.table("budgets")["inspection"]
    metered = [cost for cost in estimate.costs if cost.kind != "thread" and not cost.by_thread]
    others = sum(cost.input_tokens for cost in metered if cost.role != seat.role)
    own_jobs = sum(cost.role == seat.role for cost in metered) or 1
    share = limits["times_the_others"] * others / own_jobs + limits["plus_prompts"] * prompt_tokens
    usual = max(share, limits["least_prompts"] * prompt_tokens, limits["least_tokens"])
    return int(usual * most_calls(request) / budgets.named("compact").repository_calls)


def must_read(plan: Plan) -> bool:
    """Whether the user asked for reading, or the repository is all there is to judge. An author has a plan."""
    return plan.request.read_repo or not (plan.material.sources or plan.of_kind("author"))
