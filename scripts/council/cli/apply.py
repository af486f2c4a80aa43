"""`apply`: the findings' replacements as a diff, in the user's files, or in a copy."""

from __future__ import annotations

import argparse
import os
import re
import sys
from collections.abc import Iterator, Sequence

from council.base import resources
from council.base.errors import FAILED, CouncilError
from council.base.messages import Message
from council.base.terminal import harmless
from council.cli import Reply, options, outputs, signals, stepping
from council.cli.options import open_session
from council.editing import patch
from council.engine import applying, runner
from council.engine.applying import Revision, Selection
from council.engine.sessions import Session
from council.material.encodings import Encodings
from council.model.plan import Source
from council.model.verdict import Finding
from council.reports import changes


def apply_flags(parser: argparse.ArgumentParser) -> None:
    options.add_session(parser)
    for name, meaning in (("only", "just these findings, such as A1,B2"), ("skip", "all findings but these")):
        parser.add_argument(f"--{name}", action="extend", nargs="+", metavar="IDS", help=meaning)
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--write", action="store_true", help="change the files; a terminal asks about each edit")
    where.add_argument("--output", metavar="FILE", help="write a corrected copy; a .docx gets tracked changes")
    parser.add_argument("--undo", action="store_true", help="take the edits out again, and keep later ones")


def apply(args: argparse.Namespace) -> Reply:
    session = open_session(args)
    if runner.step(session).jobs:
        raise CouncilError("Some seats have yet to answer.", "Go on with `run --session`, and apply afterwards.")
    only, skip = _ids(args.only, "--only"), _ids(args.skip, "--skip")
    selection = applying.select(session, runner.result(session), only, skip, args.undo)
    sources = applying.sources(session, selection)
    _check_flags(session, sources, args)
    if args.undo:  # Nothing was ever written to the others.
        sources = [one for one in sources if changes.can_apply(one)] or sources
    revisions = [applying.revise(session, source, selection) for source in sources]
    if revisions and all(one.error for one in revisions):
        raise revisions[0].error or CouncilError("")
    if args.undo:
        args.write = not args.output
    if args.write:
        applying.check_writable(revisions)
        if not (only or args.undo or args.json) and sys.stdin and sys.stdin.isatty() and sys.stderr.isatty():
            selection = stepping.chosen(session, selection, revisions)
            # The user may have saved the file while we asked.
            revisions = [applying.revise(session, source, selection) for source in sources]
        with signals.held():  # Writing takes a moment, and a stop within it would leave spare copies about.
            for one in revisions:
                if one.revised.ready:
                    applying.write(one)
    elif args.output is not None:
        outputs.write(args.output, applying.copy(revisions[0]), session.path, args.session_root)
    return _reply(session, selection, revisions, args)


def _ids(given: Sequence[str] | None, flag: str) -> list[str]:
    names = re.findall(r"[^\s,，、]+", " ".join(given or ()))
    if given is not None and not names:
        raise CouncilError(Message("{flag} names no finding.", flag=flag), "Give ids, such as A1,B2.")
    return names


def _check_flags(session: Session, sources: Sequence[Source], args: argparse.Namespace) -> None:
    documents = [one for one in sources if applying.is_word(one)]
    if documents and args.undo:
        raise CouncilError("A Word document is never changed in place.", "Reject the changes in the copy.")
    if documents and args.write:
        copy = _command(session, args, "--output", changes.copy_name(documents[0].path))
        hint = (
            Message("Run: {copy}", copy=copy)
            if len(sources) == 1
            else "Take one file's findings at a time, with --only."
        )
        raise CouncilError(
            Message("{path} gets its corrections as tracked changes, in a copy.", path=documents[0].path), hint
        )
    if args.output is None:
        return
    if not args.output.strip() or os.path.isdir(args.output):
        raise CouncilError("--output needs the name of a file.", "Give one that is not a folder's.")
    if not sources:
        raise CouncilError("No finding has a replacement, so no copy was written.", "`report` lists the findings.")
    if len(sources) > 1:
        cause = Message("--output writes one file, and these findings are in {count}.", count=len(sources))
        raise CouncilError(cause, "Choose one file's findings with --only, or use --write.")
    if (documents or not sources[0].rendered) and bool(documents) != args.output.lower().endswith(".docx"):
        hint = Message("Name it like {copy_name}.", copy_name=changes.copy_name(sources[0].path))
        raise CouncilError("The copy has the format of the original, so its name must end alike.", hint)


def _command(session: Session, args: argparse.Namespace, *more: str) -> str:
    chosen = [word for flag in ("only", "skip") if vars(args)[flag] for word in (f"--{flag}", *vars(args)[flag])]
    return resources.command("apply", "--session", str(session.path), *chosen, *more)


def _reply(session: Session, selection: Selection, revisions: Sequence[Revision], args: argparse.Namespace) -> Reply:
    language = session.plan.language
    placed = [one for revision in revisions for one in revision.revised.placed]
    ready = [one.finding.id for one in placed if one.outcome == "ready"]
    settled = {*ready, *(one.finding.id for one in placed if one.outcome == "done" and not args.undo)}
    skipped = [
        {
            "id": one.finding.id,
            "path": one.finding.path,
            "reason": one.outcome,
            "message": resources.say(language, f"apply.why.{one.outcome}", detail=one.detail),
        }
        for one in placed
        if one.outcome not in ("done", "twin") and one.finding.id not in settled
    ]
    already = [*{one.finding.id: 0 for one in placed if one.outcome == "done"}.keys() - {*ready}]
    commented = any(applying.is_word(one.source) for one in revisions)
    by_hand = [] if commented else [one.id for one in selection.remarks]
    saved = [str(one.path) for one in revisions if one.revised.ready] if args.write else []
    saved += [os.path.abspath(os.path.expanduser(args.output))] if args.output else []
    diff = "".join(
        patch.unified(one.source.path, one.revised.shown, one.revised.ready, stepping.title) for one in revisions
    )
    data = {"session": str(session.path), "diff": diff, "edits": ready, "already": sorted(already), "skipped": skipped}
    data |= {"by_hand": by_hand, "written": saved}

    def say(key: str, **values: object) -> str:
        return resources.say(language, f"apply.{key}", **values)

    lines = [say("skipped", **one) for one in skipped]
    if already and (args.only or not args.undo):
        lines.append(say("not-in" if args.undo else "already", ids=_some(sorted(already))))
    if by_hand:
        lines.append(say("by-hand", ids=_some(by_hand)))
    if not (saved or ready or commented):
        lines.append(say("nothing-in" if args.undo and not skipped else "nothing"))
    elif commented and saved:
        lines.append(say("tracked", count=len(ready), comments=revisions[0].revised.comments, path=saved[0]))
    elif saved:
        lines.append(say("undone" if args.undo else "written", count=len(ready), paths=", ".join(saved)))
    offers = dict(_offers(session, selection, revisions, args, ready))
    lines += [f"{say(f'next.{key}')}\n  {command}" for key, command in offers.items()]
    missed = any(one.error for one in revisions) or (args.only and not commented and (skipped or by_hand))
    code = FAILED if missed and (args.write or args.output) else 0
    if args.write or args.output or args.json or not diff:
        return Reply({**data, "commands": offers}, "\n".join(lines), code)
    if sys.stdout.isatty():
        return Reply(None, "\n".join([diff, *lines]))
    print(harmless("\n".join(lines)), file=sys.stderr)  # What is piped on is the diff alone.
    return Reply(None, diff)


def _some(ids: Sequence[str]) -> str:
    return ", ".join(ids[:30]) + (f" (+{len(ids) - 30})" if len(ids) > 30 else "")


def _offers(
    session: Session,
    selection: Selection,
    revisions: Sequence[Revision],
    args: argparse.Namespace,
    ready: Sequence[str],
) -> Iterator[tuple[str, str]]:
    """The commands that come next, each under the name of its message."""
    if args.undo or not revisions:
        return
    first = next(one for one in revisions if not one.error)
    if not (args.write or args.output):
        if len(revisions) > 1 and any(applying.is_word(one.source) for one in revisions):
            yield from _file_by_file(session, selection, [one.source for one in revisions if not one.error])
        elif applying.is_word(first.source) or first.path is None:
            yield "output", _command(session, args, "--output", changes.copy_name(first.source.path))
        elif ready:
            yield "write", _command(session, args, "--write")
        return
    if not ready:
        return
    if args.write:
        had_some = any(one.outcome == "done" for revision in revisions for one in revision.revised.placed)
        some = ["--only", ",".join(ready)] if had_some or args.only else []
        yield "undo", resources.command("apply", "--session", str(session.path), *some, "--undo")
    is_whole = args.write or (len(session.plan.material.sources) == 1 and first.source.kind != "diff")
    if is_whole and session.plan.protocol in ("council", "delta") and not applying.is_demo(session):
        copy = [] if args.write else [args.output, *_encoding_flags(session, first.source, args.output)]
        elsewhere = ["--session-root", args.session_root] if args.session_root else []
        yield "rereview", resources.command("run", *copy, "--delta-from", str(session.path), *elsewhere)


def _file_by_file(session: Session, selection: Selection, sources: Sequence[Source]) -> Iterator[tuple[str, str]]:
    """Each Word document needs a copy, and so a command, of its own."""

    def command(paths: Sequence[str], findings: Sequence[Finding], *more: str) -> str:
        ids = ",".join(one.id for one in findings if one.path in paths)
        return resources.command("apply", "--session", str(session.path), "--only", ids, *more)

    documents = [one.path for one in sources if applying.is_word(one)]
    findings = [*selection.edits, *selection.remarks]
    if copies := [command([path], findings, "--output", changes.copy_name(path)) for path in documents]:
        yield "output", "\n  ".join(copies)
    if others := [one.path for one in sources if one.path not in documents]:
        yield "write", command(others, selection.edits, "--write")


def _encoding_flags(session: Session, source: Source, copy: str) -> list[str]:
    """A copy keeps its original's encoding, which may have been stated for that one name."""
    request = session.plan.request
    encodings = Encodings(request.encoding, request.root)
    name = encodings.stated(source.path)
    if not name or name == encodings.stated(copy):
        return []
    values = (*request.encoding.splitlines(), f"{os.path.basename(copy)}={name}")
    return [word for value in values for word in ("--encoding", value)]
