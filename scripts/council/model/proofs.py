"""A change in a repository, and what a script did on the versions before and after it."""

from typing import Literal, Optional

from council.base.records import NamedTuple
from council.model.terms import Proof

# Only the first two say anything about the code. Each is a name in data/messages/proof.json.
RunEnding = Literal[
    "passed", "failed", "time", "processes", "memory", "disk", "output", "network", "refused", "missing", "unsteady"
]
NOT_SERVED = "not served: the changed files were edited"  # Among a seat's reads.


class Versions(NamedTuple):
    folder: str  # The top of the repository, or the part of it that is the workspace.
    before: str  # A commit, or the empty tree.
    after: str = ""  # A commit. Empty for the working tree.


class Proving(NamedTuple):
    """What a plan's scripts run on, or else why none can."""

    versions: Optional[Versions] = None
    checksum: int = 0  # Of the changed files, where they are in the working tree.
    obstacle: str = ""  # In the plan's language.
    folder: str = ""  # What the reviewer reads: all that the diff covers, also where the workspace is only a part.


class Run(NamedTuple):
    ending: RunEnding
    code: Optional[int] = None
    output: str = ""  # Its end, masked.


class Trial(NamedTuple):
    before: Run
    after: Run

    @property
    def proof(self) -> Proof:
        if self.after.ending == "passed" and self.before.ending in ("passed", "failed"):
            return "not-reproduced"
        return "reproduced" if (self.before.ending, self.after.ending) == ("passed", "failed") else "inconclusive"
