"""The operations that need both a session and its sidecar."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

from council.base.errors import FAILED, CouncilError
from council.base.messages import Message
from council.base.records import NamedTuple
from council.cells import cases, patches, projection
from council.cells.cases import Case
from council.cells.graph import Graph, Patch
from council.cells.sidecar import Damaged, Sidecar

UNCOMMITTED = Message("No copy of it is stored yet. `cells project --commit` stores one.")
OUTDATED = Message("The session has changed since it was projected. `cells project --commit` projects it again.")


class View(NamedTuple):
    """The graph to show: HEAD's while that is healthy, and otherwise the one that a commit would store."""

    graph: Graph
    status: Literal["healthy", "ignored", "quarantined", "recovered"]
    generation: str | None = None
    reason: str = ""
    dropped_patches: tuple[str, ...] = ()  # Why each no longer fits the session.


def view(case: Case) -> View:
    fresh, sidecar = projection.project(case), Sidecar(case.path)
    try:
        head = sidecar.head()
        if head is None:
            return View(fresh, "ignored", reason=UNCOMMITTED)
        stored = sidecar.read(head)
    except Damaged as damage:
        return View(fresh, "quarantined", reason=str(damage))
    if stored.source == fresh.source:
        return View(stored, "healthy", head)
    dropped = []
    for patch in stored.patches:
        try:
            fresh = patches.apply(fresh, patch, case.salt, patch.patch_id)
        except CouncilError as error:
            dropped.append(Message("{cause} The patch remains in {head}.", cause=error.cause, head=head))
    return View(fresh, "ignored", head, OUTDATED, tuple(dropped))


def commit(case: Case) -> View:
    """Stores the projection, unless HEAD already holds it."""
    sidecar = Sidecar(case.path)
    with sidecar.changing():
        seen = view(case)
        if seen.status == "quarantined":
            raise CouncilError(seen.reason, exit_code=FAILED)
        if seen.status == "healthy":
            return seen
        return seen._replace(status="healthy", generation=sidecar.commit(seen.graph), reason="")


def committed(session: Path) -> Sidecar:
    """The session's sidecar, for an operation that must not create one."""
    sidecar = Sidecar(session)
    if not sidecar.path.exists():
        raise CouncilError(UNCOMMITTED, exit_code=FAILED)
    return sidecar


def apply(case: Case, patch: Patch, source: str) -> tuple[View, bool]:
    """Also returns whether the patch was new."""
    sidecar = committed(case.path)
    with sidecar.changing():
        seen = view(case)
        if seen.status != "healthy":
            raise CouncilError(seen.reason, exit_code=FAILED)
        if patch.session_id != case.path.name:
            cause = Message('{source}: session_id is not "{name}".', source=source, name=case.path.name)
            raise CouncilError(cause, "Check which session it is for.")
        if patches.is_applied(seen.graph, patch, source):
            return seen, False
        if patch.base_generation != seen.generation:
            hint = "Check the patch against `cells show`, and name that generation."
            raise CouncilError(
                Message(
                    "{source}: base_generation is stale, and conflicts with HEAD, {generation}.",
                    source=source,
                    generation=seen.generation,
                ),
                hint,
            )
        graph = patches.apply(seen.graph, patch, case.salt, source)
        return View(graph, "healthy", sidecar.commit(graph)), True


def health(session: Path) -> View:
    """Never refuses: the sidecar of a session that cannot be projected is ignored."""
    try:
        return view(cases.load(session))
    except CouncilError as error:
        return View(Graph({}, ()), "ignored", reason=str(error))
