"""What running a blocker's script takes: the two versions, the sandbox, and the files as they were judged."""

from __future__ import annotations

from collections.abc import Callable

from council.backends.seat_tools import workspace
from council.backends.seat_tools.scope import judged_files, scope_of
from council.base.errors import CouncilError
from council.material import comparisons, trees
from council.material.bundle import Bundle
from council.model.plan import Plan
from council.model.proofs import Trial, Versions


def runnable(plan: Plan) -> Versions:
    request = plan.request
    if request.diff is None or not request.allows_repo:
        raise CouncilError(plan.say("proof.patch" if request.allows_repo else "proof.switched-off"))
    from council.backends import proofs as sandbox

    versions = comparisons.compared(Bundle(request), request.diff)
    for commit in filter(None, versions[1:]):
        trees.check_present(versions.folder, commit)
    sandbox.check_sandbox()
    return versions


def folder(plan: Plan) -> str:
    return str(comparisons.folder_of(Bundle(plan.request)))


def checksum(plan: Plan) -> int:
    return workspace.checksum(plan.request.root, judged_files(plan))


def run(plan: Plan, versions: Versions, script: str, stopped: Callable[[], bool] = lambda: False) -> Trial:
    from council.backends import proofs as sandbox

    return sandbox.prove(versions, scope_of(plan), script, stopped)
