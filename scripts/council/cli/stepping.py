"""`apply --write` on a terminal: one question for each edit."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from council.base import files
from council.base.errors import CouncilError
from council.base.resources import say
from council.base.terminal import harmless
from council.editing import patch
from council.editing.placing import Placed
from council.engine.applying import Revision, Selection
from council.engine.sessions import Session
from council.material import secrets
from council.model.events import Reworded
from council.model.verdict import Finding
from council.reports import changes

ANSWERS = {"是": "y", "否": "n", "改": "e", "全部": "a", "退出": "q"}
ANSWERS |= {word: name[0] for name in ("yes", "no", "edit", "all", "quit") for word in (name, name[0])}


def title(one: Placed) -> str:
    return f"{one.finding.id} {changes.line(one.finding)}"


def chosen(session: Session, selection: Selection, revisions: Sequence[Revision]) -> Selection:
    """What the user agrees to. Nothing is written before the last answer, so Ctrl-C leaves every file as it was."""
    language = session.plan.language
    queue = [(revision, one) for revision in revisions for one in revision.revised.ready]
    refused: set[Finding] = set()
    own: dict[Finding, Finding] = {}
    answer = ""
    for number, (revision, one) in enumerate(queue, 1):
        if answer not in ("a", "q"):
            diff = patch.unified(revision.source.path, revision.revised.shown, [one], title)
            _tell(f"\n{diff}{one.finding.id}: {one.finding.claim}\n")
            question = say(language, "apply.question", number=number, count=len(queue))
            while (answer := _ask(question)) == "e":
                if (words := _reworded(language, one.finding)) is not None:
                    own[one.finding] = one.finding._replace(replacement=words)
                    answer = "n" if words == one.finding.quote else "y"
                    break
        if answer in ("n", "q"):
            refused.add(one.finding)
            # A typo that this edit would have mended gets a question of its own.
            parts = [part for part in revision.revised.placed if part.outcome == "twin" and part.old != part.new]
            queue[number:number] = [(revision, part) for part in parts if part.detail == one.finding.id]
    own = {old: new for old, new in own.items() if old not in refused and old != new}
    if own:
        with session.changing():
            for item in own.values():
                session.add(Reworded(item.id, item.replacement or ""))
    # One that lost an overlap was never shown, so it must not slip in where its rival was refused.
    refused_ids = {item.id for item in refused}
    asked = {one for _, one in queue}
    placed = [one for revision in revisions for one in revision.revised.placed if one not in asked]
    refused |= {one.finding for one in placed if one.outcome in ("overlaps", "twin") and one.detail in refused_ids}
    edits = [own.get(item, item) for item in selection.edits if item not in refused]
    known = [version for item in selection.known for version in (own.get(item), item) if version]
    return selection._replace(known=list(dict.fromkeys(known)), edits=edits)


def _tell(text: str) -> None:
    print(harmless(text), end="", file=sys.stderr, flush=True)


def _ask(question: str) -> str:
    while True:
        _tell(f"{question} ")
        if not (line := sys.stdin.readline()):
            return "q"
        if answer := ANSWERS.get(line.strip().lower()):
            return answer


def _reworded(language: str, item: Finding) -> str | None:
    """The user's own words for the passage, from their editor or else from one typed line. None to ask again."""
    if editor := os.environ.get("VISUAL") or os.environ.get("EDITOR"):
        words = _from_editor(editor, item.replacement or "")
    else:
        _tell(f"{item.quote}\n{say(language, 'apply.type')} ")
        words = sys.stdin.readline().rstrip("\r\n") or None
    if words is None or secrets.mask(words)[0] != words:
        _tell(f"{say(language, 'apply.unedited' if words is None else 'apply.secret')}\n")
        return None
    return words


def _from_editor(editor: str, words: str) -> str | None:
    import shlex
    import subprocess
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "replacement.txt")
        files.write(path, f"{words}\n", durable=False)
        try:
            command = [word.strip('"') for word in shlex.split(editor, posix=os.name != "nt")]
            return None if subprocess.call([*command, str(path)]) else files.read_text(path).removesuffix("\n")
        except (OSError, ValueError, CouncilError):
            return None
