"""A change in a repository, and the scripts that are run on the versions before and after it."""

from typing import Literal, NamedTuple, Optional

ProofResult = Literal["reproduced", "not-reproduced", "inconclusive"]
# Only the first two say anything about the code. Each is a name in data/messages/proof.json.
RunEnding = Literal["passed", "failed", "time", "processes", "memory", "disk", "output", "network", "unsteady"]


class Versions(NamedTuple):
    folder: str  # The top of the repository, or the part of it that is the workspace.
    before: str  # A commit, or the empty tree.
    after: str = ""  # A commit. Empty for the working tree.


class Repository(NamedTuple):
    """What a plan freezes of the repository that its diff comes from."""

    versions: Optional[Versions] = None
    messages: str = ""  # Of the change's commits.
    rules: dict[str, str] = {}  # noqa: RUF012 - the AGENTS.md files that apply, from before the change, by path.
    checksum: int = 0  # Of the changed files, where they are in the working tree.
    obstacle: str = ""  # Why no script can run, in the plan's language.

    @property
    def runs_scripts(self) -> bool:
        return self.versions is not None and not self.obstacle


class Run(NamedTuple):
    ending: RunEnding
    code: Optional[int] = None
    output: str = ""  # Its end, masked.


class Proof(NamedTuple):
    script: str
    before: Run
    after: Run

    @property
    def result(self) -> ProofResult:
        if self.after.ending == "passed" and self.before.ending in ("passed", "failed"):
            return "not-reproduced"
        return "reproduced" if (self.before.ending, self.after.ending) == ("passed", "failed") else "inconclusive"


class Trial(NamedTuple):
    """A script that a protocol wants run."""

    finding: str
    script: str
