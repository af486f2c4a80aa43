"""What running a blocker's script takes: the two versions, the sandbox, and the files as they were judged."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from council.backends.seat_tools.scope import scope_of
from council.base.errors import CouncilError
from council.material import comparisons, decoding, trees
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


def checksum(plan: Plan, versions: Versions) -> int:
    """Short, so that it cannot confirm a guess at a masked value."""
    total = 0
    for source in () if versions.after else plan.material.sources:
        with suppress(CouncilError), decoding.open_file(Path(plan.request.root, source.path), source.path) as file:
            total = zlib.crc32(file.read(decoding.MAX_BYTES), total)
    return total % 2**16


def run(plan: Plan, versions: Versions, script: str, stopped: Callable[[], bool] = lambda: False) -> Trial:
    from council.backends import proofs as sandbox

    return sandbox.prove(versions, scope_of(plan), script, stopped)
