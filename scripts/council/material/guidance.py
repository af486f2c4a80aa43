"""What the material is judged against: the project's brief, a repository's rules, and the user's references."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from council.base import files, git
from council.base.errors import CouncilError
from council.base.messages import Message
from council.material import decoding, gathering, kinds, secrets
from council.material.bundle import Bundle
from council.material.readers.embedded import without_base64
from council.model.plan import Material, Plan, Source
from council.model.proofs import Versions
from council.model.request import Request

BRIEF = "COUNCIL.md"
RULES = "AGENTS.md"
MOST_COMMITS = 30
LOG_CHARACTERS = 3000
MAX_BYTES = 128 * 1024  # Every seat reads such a file, and nobody named it.


def added(plan: Plan) -> Plan:
    """The plan with its guidance, and a line on each file for the estimate. Guidance in a folder is not judged."""
    request, bundle = plan.request, Bundle(plan.request)
    references = tuple(str(bundle.locate(name)) for name in request.references)
    cited = _references(request, bundle)
    named = {bundle.name(bundle.locate(name)) for name in request.files}
    if both := named & {one.path for one in cited.sources}:
        cause = Message("{name} is both the material and a {--reference}.", name=min(both))
        raise CouncilError(cause, "Name it as one or the other.")
    standing = _of_change(bundle, plan, request.diff) if request.diff is not None else _on_disk(bundle, plan.material)
    found = {one.path: one for one in standing if one.text.strip() and one.path not in named}
    found |= {one.path: Source(one.path, one.text, "reference") for one in cited.sources}
    judged = [
        one
        for one in plan.material.sources
        if one.path not in found or (one.kind == "diff" and found[one.path].kind != "reference")
    ]
    if plan.material.sources and not judged:
        raise CouncilError("There is nothing to judge but the brief and the references.", "Name the material.")
    notes = [plan.say(f"guidance.{one.kind}", path=one.path) for one in found.values()]
    # An approval says that the material agrees with the references, so one that nobody could read stands against it.
    unread = [one for one in cited.omissions if one.standing == "unread" and one not in plan.material.omissions]
    notes += [one.worded(plan.language) for one in cited.omissions if one.standing != "unread"]
    return plan._replace(
        request=request._replace(references=references),
        material=plan.material._replace(sources=tuple(judged), omissions=(*plan.material.omissions, *unread)),
        guidance=tuple(found.values()),
        estimate=plan.estimate._replace(notes=(*plan.estimate.notes, *notes)),
    )


def _references(request: Request, bundle: Bundle) -> Material:
    names = tuple(name for name in request.references if not bundle.is_excluded(bundle.name(bundle.locate(name))))
    if not names:
        return Material()
    cited = gathering.gather(request._replace(files=names, text="", diff=None))
    if cited.images:
        raise CouncilError(Message("A {--reference} cannot be a picture."), "Give its text, or name it as material.")
    return cited


def _on_disk(bundle: Bundle, material: Material) -> Iterator[Source]:
    path = bundle.root / BRIEF
    # The listing tells COUNCIL.md from council.md on any disk.
    if bundle.is_excluded(BRIEF) or not os.path.isfile(path) or BRIEF not in os.listdir(bundle.root):
        return
    import tempfile

    # A client with no workspace is given the temporary folder, where anyone may write.
    if bundle.confined and bundle.root == Path(tempfile.gettempdir()).resolve():
        return
    if any(one.kind == "diff" and one.path == BRIEF for one in material.sources):
        return  # A patch must not be judged by the rules that it brings.
    path = path.resolve()
    if not path.is_relative_to(bundle.root) or kinds.is_secret(name := bundle.name(path)) or bundle.is_excluded(name):
        hint = Message("Put a copy in its place, or add {--exclude} {name}.", name=BRIEF)
        raise CouncilError(Message("{brief} is a link to a file that seats may not read.", brief=BRIEF), hint)
    with decoding.open_file(path, BRIEF) as file:
        yield _source(BRIEF, file.read(MAX_BYTES + 1), "brief")


def _of_change(bundle: Bundle, plan: Plan, ref: str) -> Iterator[Source]:
    from council.material import comparisons

    versions = comparisons.compared(bundle, ref)
    top = Path(versions.folder)
    wanted = []
    if plan.request.allows_repo:
        changed = (
            Path(os.path.normpath(bundle.root / one.path)) for one in plan.material.sources if one.kind == "diff"
        )
        folders = {top, *(folder for path in changed for folder in path.parents)}
        wanted += [folder / RULES for folder in sorted(folders)]
    wanted += [top / BRIEF, bundle.root / BRIEF]
    names = (path.relative_to(top).as_posix() for path in dict.fromkeys(wanted) if top in path.parents)
    yield from _at_base(bundle, versions, list(names))
    if plan.request.allows_repo:
        yield from _commit_messages(versions)


def _at_base(bundle: Bundle, versions: Versions, wanted: list[str]) -> Iterator[Source]:
    """From before the change, so that a change cannot rewrite its own rules."""
    from council.material import trees

    listed = (line.partition("\t") for line in trees.listed(versions.folder, "ls-tree", "-r", versions.before))
    blobs = {file: facts.split()[2] for facts, _, file in listed if facts.startswith("100")}
    for file in filter(blobs.__contains__, wanted):
        name = bundle.name(Path(versions.folder, file))
        if not (bundle.is_excluded(name) or bundle.is_excluded(file)):
            content = git.attempt(versions.folder, "cat-file", "blob", blobs[file], limit=MAX_BYTES).output
            yield _source(name, content, "brief" if file.endswith(BRIEF) else "rules")


def _commit_messages(versions: Versions) -> Iterator[Source]:
    """The latest, without their authors."""
    commits = f"{versions.before}..{versions.after or 'HEAD'}"
    options = ("-z", "--no-merges", "--format=%B", "--encoding=UTF-8", f"--max-count={MOST_COMMITS}")
    log = git.attempt(versions.folder, "log", *options, commits, "--", ".", limit=MAX_BYTES)
    messages = [
        one.strip() for one in secrets.mask(log.output.decode("utf-8", "replace").replace("\0", "\n\0"))[0].split("\0")
    ]
    text = "\n---\n".join(filter(None, messages))
    yield Source("git log", text if len(text) <= LOG_CHARACTERS else f"{text[:LOG_CHARACTERS]} […]", "commits")


def _source(name: str, content: bytes, kind: str) -> Source:
    try:
        text = files.to_text(content, name, MAX_BYTES)
    except CouncilError as error:
        hint = Message("{remedy} To go without it, add {--exclude} {name}.", remedy=error.hint, name=name)
        raise CouncilError(error.cause, hint) from None
    return Source(name, secrets.mask(without_base64(text).text)[0], kind)
