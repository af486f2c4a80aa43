"""What the user asked for, through either door."""

from typing import Literal, Optional

from council.base.records import NamedTuple
from council.model.terms import Domain, Door, Mode


class Request(NamedTuple):
    """Each field is the flag of the same name."""

    topic: str = ""
    constraints: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    text: str = ""  # Material that is not a file: standard input, or a thread's own text.
    diff: Optional[str] = None  # The ref to compare with; empty for the uncommitted changes.
    references: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    encoding: str = "utf-8"
    root: str = "."
    confined: bool = False  # Files are relative to the root, and nothing outside it may be read.
    domain: Literal[Domain, ""] = ""  # Empty until planning settles it, as are `language` and `type`.
    language: str = ""
    type: str = ""
    mode: Mode = "standard"
    token_budget: str = "compact"
    router: str = "off"
    panel: str = ""
    max_agents: int = 0
    context_tokens: int = 0
    frontend_review: bool = False
    source_evidence: bool = False
    skill_review: bool = False
    read_repo: bool = False
    repo: bool = False  # Needed only to undo the --no-repo that a re-review would inherit: see `allows_repo`.
    browser_server: str = ""
    url: str = ""
    model: str = ""
    max_tokens: int = 0
    config_root: str = ""
    session_root: str = ""
    decision_runtime: str = "off"
    delta_from: str = ""
    workflow: str = ""
    max_items: int = 0
    max_rounds: int = 0
    keep_threads: bool = False
    via: Door = "terminal"
    thread_id: str = ""
    thread_model: str = ""  # The model of that thread, where it is known.
    one_call: bool = False  # The tool that plans also asks and runs, which spares that thread two requests.
    thread_effort: str = ""
    forbidden: tuple[str, ...] = ()  # What that thread may not read. Planning moves it to the end of `exclude`.
    switched_off: tuple[str, ...] = ()  # Switches that stay off, whatever the task or an earlier session implies.
    continues: str = ""  # The finished challenge that this one goes on from.

    @property
    def allows_repo(self) -> bool:
        return not {"repo", "read_repo"}.intersection(self.switched_off)
