"""What a plan lets its seats read, and how much."""

from typing import NamedTuple, Optional

from council.base import git, places, resources
from council.model.plan import Plan, Seat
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
    calls: int = 0
    versions: Optional[Versions] = None  # What its scripts run on, if it may try any.


def scope_of(plan: Plan, seat: Optional[Seat] = None) -> Scope:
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
    )


def reviewed_commit(request: Request) -> str:
    """Where a range of commits ends. Any other review is of the working tree."""
    _, dots, end = (request.diff or "").replace("...", "..").partition("..")
    if not dots:
        return ""
    return git.run(request.root, "rev-parse", "--verify", f"{end or 'HEAD'}^{{commit}}").decode().strip()


def most_calls(request: Request) -> int:
    return int(resources.table("budgets")["budgets"][request.token_budget]["repository_calls"])


def must_read(plan: Plan) -> bool:
    """Whether the user asked for reading, or the repository is all there is to judge. An author has a plan."""
    return plan.request.read_repo or not (plan.material.sources or plan.of_kind("author"))
