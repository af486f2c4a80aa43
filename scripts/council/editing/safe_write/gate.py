"""The gate: path policy, `git apply --check`, the apply, the verification, and the rollback, with evidence of each."""

from __future__ import annotations

import hashlib
import os
import tempfile
import threading
from pathlib import Path
from typing import Literal

from council.base import files, jsondata, places
from council.base.errors import FAILED, CouncilError
from council.base.messages import Message
from council.base.records import NamedTuple
from council.editing.safe_write import patches, verification
from council.editing.safe_write.patches import Patch, Refusal, Tree
from council.editing.safe_write.policy import Policy
from council.editing.safe_write.snapshots import Contents, Snapshot
from council.material import secrets

FORMAT = 1
TAIL = 4000
RESCUED = "rescued"
ENDINGS = {
    "failed": "The verification exited with {code}.",
    "timeout": "The verification was stopped after {timeout} s; --timeout allows more.",
    "interrupted": "The verification was interrupted.",
}
ALTERED = "The verification changed {names}, so what passed is not the patch. Use a command that only checks."


class Order(NamedTuple):
    tree: Tree
    patch: Patch
    allowed: tuple[str, ...]
    forbidden: tuple[str, ...]
    command: str
    timeout: int


class Result(NamedTuple):
    status: Literal["previewed", "refused", "unfinished", "verified", "failed", "interrupted"]
    paths: tuple[str, ...] = ()
    reason: str = ""
    output: str = ""
    exit_code: int | None = None
    rolled_back: bool = False
    not_restored: tuple[str, ...] = ()
    side_effects: tuple[str, ...] = ()  # Other paths that changed meanwhile. They may be the user's work, so they stay.
    rescued: tuple[str, ...] = ()  # The patch's own paths that changed meanwhile, as copied before the rollback.


def preview(order: Order) -> Result:
    """Every check that comes before the apply. Writes nothing."""
    policy = Policy(order.tree, order.allowed, order.forbidden)
    names: list[str] = []
    try:
        names = patches.paths(order.tree, order.patch)
        policy.enforce(names)
        patches.refuse_special_files(order.tree, order.patch)
        patches.apply(order.tree, order.patch, "--check")
    except Refusal as refusal:
        return Result("refused", tuple(names), refusal.cause)
    return Result("previewed", tuple(names))


def evidence_folder(home: Path) -> Path:
    """A new private folder under `home`."""
    files.make_folder(home / "safe-write")
    return Path(tempfile.mkdtemp(prefix=f"{files.now().replace(':', '')}-", dir=home / "safe-write"))


def own_evidence_folder() -> Path:
    """In the state folder, or else among the temporary files, which a thread's sandbox leaves writable."""
    try:
        return evidence_folder(places.state_root())
    except OSError:
        with places.writing(places.state_root()):
            return Path(tempfile.mkdtemp(prefix="codex-council-safe-write-"))


def write(order: Order, evidence: Path, stop: threading.Event) -> Result:
    try:
        with files.lock(_lock_file(order.tree), wait=0):
            files.write(evidence / "change.patch", order.patch.content)
            result = preview(order)
            if result.status == "refused":
                _save(order, evidence, result)
                return result
            return _try(order, result.paths, evidence, stop)
    except files.Busy:
        cause = Message("Another safe-write is at work in {top}.", top=order.tree.top)
        raise CouncilError(cause, "Wait for it.", FAILED) from None


def _lock_file(tree: Tree) -> Path:
    """Where runs inside and outside a sandbox both reach it."""
    name = hashlib.sha256(os.fsencode(f"{Path.home()}\n{tree.top}")).hexdigest()[:16]
    return Path(tempfile.gettempdir(), f"codex-council-{name}.lock")


def _try(order: Order, names: tuple[str, ...], evidence: Path, stop: threading.Event) -> Result:
    before = patches.changes(order.tree)
    snapshot = Snapshot(order.tree, names, evidence / "before")
    result = Result("unfinished", names)
    _save(order, evidence, result, snapshot)  # If this process is killed, the way back is already on disk.
    patched: Contents = {}
    try:
        snapshot.hold()
        patches.apply(order.tree, order.patch)
        snapshot.keep_files(order.patch)
        patched = snapshot.contents()
        result = _verified(order, names, evidence, stop)
        altered = [name for name, now in snapshot.contents().items() if now != patched[name]]
        if altered and result.status == "verified":
            result = result._replace(status="failed", reason=ALTERED.format(names=", ".join(altered[:5])))
    except (CouncilError, OSError) as error:
        # The patch fitted a moment ago, so the fault is the disk's or the sandbox's and not the proposal's.
        result = Result("interrupted", names, f"It could not be carried out: {error}")
    finally:
        if result.status != "verified":
            result = _rolled_back(result, snapshot, patched, evidence)
        snapshot.release()
    try:
        others = {name for name, _, _ in before ^ patches.changes(order.tree)} - set(names)
        result = result._replace(side_effects=tuple(sorted(others)))
        _save(order, evidence, result, snapshot)
    except (CouncilError, OSError) as error:  # What became of the tree must still be told.
        result = result._replace(reason=f"{result.reason} The evidence is incomplete: {error}".strip())
    return result


def _rolled_back(result: Result, snapshot: Snapshot, patched: Contents, evidence: Path) -> Result:
    try:
        rescued = snapshot.rescue(patched, evidence / RESCUED)
    except OSError as error:
        reason = f"{result.reason} What changed meanwhile could not be saved, so nothing was undone: {error}"
        return result._replace(reason=reason.strip(), not_restored=result.paths)
    left = snapshot.restore()
    return result._replace(rolled_back=not left, not_restored=tuple(left), rescued=tuple(rescued))


def _verified(order: Order, names: tuple[str, ...], evidence: Path, stop: threading.Event) -> Result:
    seen = verification.run(order.command, order.tree.root, order.timeout, stop)
    files.write(evidence / "verification.log", seen.output)
    reason = ENDINGS.get(seen.ending, "").format(code=seen.code, timeout=order.timeout)
    return Result("failed" if seen.ending == "timeout" else seen.ending, names, reason, seen.output[-TAIL:], seen.code)


def describe(order: Order, result: Result) -> jsondata.Json:
    return {
        **jsondata.encode(result),
        "root": str(order.tree.top),
        "patch_sha256": order.patch.sha256,
        "allowed": order.allowed,
        "forbidden": order.forbidden,
        "command": secrets.mask(order.command)[0],
    }


def _save(order: Order, evidence: Path, result: Result, snapshot: Snapshot | None = None) -> None:
    before = [{**entry._asdict(), "mode": f"{entry.mode:o}"} for entry in snapshot.entries] if snapshot else []
    record = {"format": FORMAT, "at": files.now(), **describe(order, result), "before": before}
    files.write_json(evidence / "evidence.json", record)
