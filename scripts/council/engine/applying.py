"""`apply`: from a session's findings to the user's files. It only reads the session, so it works in a sandbox."""

from __future__ import annotations

import codecs
import os
import stat
from collections.abc import Iterable, Sequence
from pathlib import Path

from council.base.errors import FAILED, CouncilError, reason, unknown
from council.base.messages import Message
from council.base.records import NamedTuple
from council.base.resources import say
from council.editing import documents, write_back
from council.editing.documents import Choice, Revised
from council.editing.placing import Placed
from council.engine.sessions import Session
from council.judging import ledger
from council.material import decoding, readers, secrets
from council.material.encodings import Encodings
from council.material.originals import Originals
from council.model.events import Answered, Reworded
from council.model.plan import UNNAMED, Source
from council.model.verdict import Finding, Verdict
from council.reports import changes, ordering


class Selection(NamedTuple):
    known: list[Finding]  # Each replacement that the file may hold, whatever has become of its finding.
    edits: list[Finding]
    remarks: list[Finding]  # Findings that stand and have no replacement.
    undo: bool = False


class Revision(NamedTuple):
    """What would become of one file."""

    source: Source
    revised: Revised
    path: Path | None = None  # None for text that came from no file.
    original: bytes = b""
    error: CouncilError | None = None


def select(session: Session, verdict: Verdict, only: Sequence[str], skip: Sequence[str], undo: bool) -> Selection:
    """An id stands for its finding and the duplicates shown under it."""
    groups = [ledger.claims(item) for item in ordering.findings(verdict)]
    named = {one.id.upper(): [one] for group in groups for one in group} | {g[0].id.upper(): g for g in groups}
    for name in (*only, *skip):
        if name.upper() not in named:
            raise unknown(Message("finding"), name, [group[0].id for group in groups][:40])
    kept, left = ({one.id for name in names for one in named[name.upper()]} for names in (only, skip))
    own = {event.finding: event.replacement for event in session.events.of(Reworded)}
    known, edits, remarks = [], [], []
    for group in groups:
        for one in group:
            versions = [one] if one._replace(status="open").editable else []
            if versions and own.get(one.id, one.replacement) not in (one.replacement, one.quote):
                versions.append(one._replace(replacement=own[one.id]))
            known += versions
            if one.id in left or (only and one.id not in kept):
                continue
            if undo:
                edits += versions
            elif one.editable and not group[0].waived and not _echoes(one, group):
                edits.append(one)
            elif one is group[0] and _stands(one):
                remarks.append(one)
    chosen = {one.id for one in (*edits, *remarks)} | left
    for name in only:
        if not any(one.id in chosen for one in named[name.upper()]):
            why = Message("has no replacement") if undo else Message("is closed or waived")
            raise CouncilError(Message("{name} {why}.", name=name, why=why), "Leave it out of --only.")
    return Selection(known, edits, remarks, undo)


def _stands(item: Finding) -> bool:
    return item.status == "open" or (item.status == "downgraded" and not item.option)


def _echoes(one: Finding, group: Sequence[Finding]) -> bool:
    """One fault gets one edit in each passage, however many seats worded one."""
    return any(other.editable and ledger.same_passage(one, other) for other in group[: group.index(one)])


def is_word(source: Source) -> bool:
    return source.kind != "diff" and source.path.lower().endswith(".docx")


def is_demo(session: Session) -> bool:
    return any(event.observed.via == "demo" for event in session.events.of(Answered))


def sources(session: Session, selection: Selection) -> list[Source]:
    """Those that the selection would change. A Word document takes comments too."""
    every = session.plan.material.sources
    edited, remarked = {one.path for one in selection.edits}, {one.path for one in selection.remarks}
    if None in remarked and len(every) == 1:
        remarked.add(every[0].path)
    return [one for one in every if one.path in edited or (is_word(one) and one.path in remarked)]


def revise(session: Session, source: Source, selection: Selection) -> Revision:
    """Reads the file as it is now. What is wrong with it comes back as `error`, so that other files can go on."""
    known, edits = ([one for one in some if one.path == source.path] for some in selection[:2])
    choice = Choice(source, known, set(edits), selection.undo)
    try:
        if source.rendered and not is_word(source):
            hint = "Make the corrections in the program that made it; `report` lists them."
            raise CouncilError(
                Message("{path} cannot be edited: `apply` writes text files and .docx.", path=source.path), hint
            )
        if source.path == UNNAMED:
            return Revision(source, documents.plain(choice, source.text.encode(), "utf-8"))
        path = _path(session, source)
        with decoding.open_file(path, source.path) as file:
            content = file.read(readers.MAX_BYTES + 1)
        if is_word(source):
            remarks = [one for one in selection.remarks if one.path in (source.path, None)]
            if session.plan.protocol == "challenge":  # Its findings are placed in the revised plan.
                remarks = [one._replace(span=()) for one in remarks]
            revised = documents.word(choice, content, remarks, lambda item: _comment(session.plan.language, item))
        elif len(content) > readers.MAX_BYTES:
            raise CouncilError(
                Message("{path} is over {max_bytes} MiB.", path=source.path, max_bytes=readers.MAX_BYTES // 2**20),
                "Edit it by hand.",
            )
        else:
            revised = documents.plain(choice, content, _codec(session, source, content))
        return Revision(source, revised, path, content)
    except CouncilError as error:
        if source.path not in error.cause:
            error = CouncilError(Message("{path}: {cause}", path=source.path, cause=error.cause), error.hint)
        return Revision(source, Revised("", [Placed(one, "file", detail=error.cause) for one in edits]), error=error)


def _codec(session: Session, source: Source, content: bytes) -> str:
    """The files of a diff need not share the encoding that was named."""
    if source.kind == "diff" and content.decode("utf-8", "ignore").encode() == content:
        return "utf-8"
    request = session.plan.request
    stated = Encodings(request.encoding, request.root).of(source.path)
    codec = decoding.codec(stated)
    # GBK is read as GB18030, which has more characters. The user's editor could not read those back.
    if codec != codecs.lookup(stated).name and content.decode("gbk", "replace") == content.decode(codec, "replace"):
        return "gbk"
    return codec


def _comment(language: str, item: Finding) -> str:
    grade = "blocker" if item.holds else "correction" if item.correction else "advice"
    lines = (say(language, f"apply.comment.{grade}", id=item.id, claim=item.claim), changes.line(item) or item.fix)
    return "\n".join(filter(None, lines))


def _path(session: Session, source: Source) -> Path:
    """A patch may name any path, so a diff's files must lie in the repository, and outside git's own folder."""
    request = session.plan.request
    root = Path(os.path.realpath(session.path if is_demo(session) else request.root))
    if not root.exists() and os.path.exists(source.path):  # The folder was moved, and the user is in it.
        root = Path(os.path.realpath(os.curdir))
    named = Path(os.path.abspath(root / source.path))
    path = Path(os.path.realpath(named))
    if source.kind == "diff" or request.confined:
        top = root if request.confined or path.is_relative_to(root) else Path(Originals(str(root)).repository() or root)
        if not path.is_relative_to(top) or ".git" in (part.lower() for part in path.relative_to(top).parts):
            raise CouncilError(
                Message("{path} is not one of the workspace's files.", path=source.path), "Edit it by hand."
            )
    if not path.exists():
        raise CouncilError(
            Message("{path} is no longer at {named}.", path=source.path, named=named),
            "Put it back, or review it where it is now.",
        )
    if path != named:  # Material is named by its real path.
        raise CouncilError(
            Message("{path} is now a link to {other_path}.", path=source.path, other_path=path), "Review that file."
        )
    return path


def copy(revision: Revision) -> bytes:
    """The content for `--output`."""
    if revision.path is None and any(mark in revision.source.text for mark in (secrets.MASK, " left out]")):
        cause = "That text came from no file, and the session keeps it without its secrets and embedded data."
        raise CouncilError(cause, "Save it as a file and review that, or make the edits from the diff.")
    return revision.revised.content


def check_writable(revisions: Iterable[Revision]) -> None:
    for one in revisions:
        if one.error or not one.revised.ready:
            continue
        if one.path is None:
            raise CouncilError("That text came from no file.", "Give --output FILE in place of --write.")
        if not one.path.stat().st_mode & stat.S_IWUSR:
            raise CouncilError(
                Message("{path} is read-only.", path=one.source.path),
                "Make it writable, or write a copy with --output.",
            )
        if not (os.access(one.path, os.W_OK) and os.access(one.path.parent, os.W_OK)):
            raise CouncilError(Message("You may not change {path}, or its folder.", path=one.path), _permission_hint())


def write(revision: Revision) -> None:
    path = revision.path
    assert path
    if path.read_bytes() != revision.original:
        raise CouncilError(
            Message("{path} changed a moment ago, so it was left alone.", path=path), "Run the command again.", FAILED
        )
    try:
        write_back.replace(path, revision.revised.content)
    except OSError as error:
        raise CouncilError(
            Message("Cannot write {path}: {reason}. It is as it was.", path=path, reason=reason(error)),
            _permission_hint(),
        ) from None


def _permission_hint() -> str:
    if os.environ.get("CODEX_THREAD_ID"):
        return Message(
            "If the sandbox stops this, run the same command with sandbox_permissions "
            '"require_escalated", and ask the user to approve the edit of that file.'
        )
    return Message("Check the permissions and the free space, or write a copy with --output.")
