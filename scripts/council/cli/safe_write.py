"""`safe-write`. It is not a tool of the MCP server, so that it runs under the thread's own sandbox."""

from __future__ import annotations

import argparse
from pathlib import Path

from council import protocols
from council.base import resources
from council.base.errors import FAILED, INTERRUPTED, CouncilError
from council.base.jsondata import Json
from council.base.messages import Message
from council.cli import Reply, options, positive, signals
from council.editing.safe_write import gate, patches
from council.editing.safe_write.gate import Order, Result
from council.engine import runner, sessions
from council.engine.sessions import Session
from council.material import secrets
from council.model.events import PatchChecked

APPROVAL = "approve-write"
HEADLINES = {
    "previewed": "Preview: the patch is within its paths and applies cleanly. Nothing was written.",
    "refused": "Refused. The tree is as it was.",
    "verified": "Applied and verified.",
    "failed": "Not verified.",
    "interrupted": "Not finished.",
}
SHOWN = 20


def safe_write_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--patch", required=True, metavar="FILE", help="a unified diff")
    for flag, meaning in (("--allowed", "files or folders that it may touch"), ("--forbidden", "and those it may not")):
        required = flag == "--allowed"
        parser.add_argument(flag, nargs="+", action="extend", required=required, metavar="PATH", help=meaning)
    parser.add_argument("--verify", default="", metavar="COMMAND", help="a shell command that exits 0 if all is well")
    parser.add_argument("--approval", choices=[APPROVAL], help="apply it; without this, only preview")
    parser.add_argument("--root", default=".", metavar="DIR", help="the folder to work in (default: this one)")
    parser.add_argument("--timeout", type=positive, default=600, metavar="SECONDS", help="for --verify (default 600)")
    options.add_session(parser, required=False)


def safe_write(args: argparse.Namespace) -> Reply:
    if args.approval and not args.verify.strip():
        raise CouncilError("A patch is only applied with a way to check it.", "Add --verify COMMAND.")
    session = None
    if args.session is not None:
        session = sessions.load(sessions.find(args.session, args.session_root, args.root), protocols)
    tree, patch = patches.find_tree(args.root), patches.read(Path(args.patch).expanduser())
    order = gate.Order(tree, patch, tuple(args.allowed), tuple(args.forbidden or ()), args.verify, args.timeout)
    if not args.approval:
        result = gate.preview(order)
        return _reply(order, result, {**gate.describe(order, result), "evidence": None})
    if session:
        with session.changing():  # Under a sandbox this fails, and says what to approve, before the tree is touched.
            evidence = gate.evidence_folder(session.path)
    else:
        evidence = gate.own_evidence_folder()
    with signals.held() as stop:
        result = gate.write(order, evidence, stop)
        data = {**gate.describe(order, result), "evidence": str(evidence)}
        if session and result.status != "interrupted" and not result.not_restored:
            data["next_step"] = _record(session, result, data)
    reply = _reply(order, result, data)
    return reply._replace(exit_code=INTERRUPTED) if result.status == "interrupted" and stop.is_set() else reply


def _record(session: Session, result: Result, data: Json) -> str:
    """Returns the command that goes on from this result."""
    output = f"{result.output.rstrip()}\n{result.reason}".strip()
    try:
        with session.changing():
            session.add(PatchChecked(data["patch_sha256"], result.status, data["command"], data["evidence"], output))
    except CouncilError as error:
        cause = Message(
            "The patch's status is {status} (see {evidence}), but the session does not know.",
            status=result.status,
            evidence=data["evidence"],
        )
        raise CouncilError(
            Message("{cause} {other_cause}", cause=cause, other_cause=error.cause), error.hint, FAILED
        ) from None
    runner.refresh(session)
    return resources.command("run", "--session", str(session.path))


def _reply(order: Order, result: Result, data: Json) -> Reply:
    lines = [f"{HEADLINES[result.status]} {result.reason}".strip()]
    if result.rolled_back:
        lines.append("The patch was rolled back.")
    if result.not_restored:
        lines += _listed("THE ROLLBACK IS INCOMPLETE. Restore these from before/ in the evidence:", result.not_restored)
    if result.rescued:
        saved = Path(data["evidence"], gate.RESCUED)
        lines += _listed(f"These changed during the verification. Those versions are in {saved}:", result.rescued)
    lines += _listed(f"Paths in {order.tree.top}:", result.paths)
    lines += _listed("These changed during the verification, and were left as they are:", result.side_effects)
    if result.status == "previewed":
        lines += ["", secrets.mask(order.patch.content.decode("utf-8", "replace").replace("\r\n", "\n"))[0]]
    if order.command and result.status != "refused":
        lines += [f"Verification: {order.command}", result.output.replace("\r\n", "\n").rstrip()]
    if result.status == "previewed":
        lines.append(f"To apply it, add {'' if order.command else '--verify COMMAND '}--approval {APPROVAL}.")
    for key, label in (("evidence", "Evidence"), ("next_step", "Go on with")):
        if data.get(key):
            lines.append(f"{label}: {data[key]}")
    ok = result.status in ("previewed", "verified")
    return Reply({"ok": ok, **data}, "\n".join(filter(None, lines)), 0 if ok else FAILED)


def _listed(title: str, names: tuple[str, ...]) -> list[str]:
    more = [f"  and {len(names) - SHOWN} more"] if len(names) > SHOWN else []
    return [title, *(f"  {name}" for name in names[:SHOWN]), *more] if names else []
