"""What the material is judged against: the project's brief, a repository's rules, and the user's references."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from council.base import files, git
from council.base.errors import CouncilError
from council.base.messages import Message
from council.base.resources import say
from council.material import changes, decoding, gathering, kinds, secrets
from council.material.bundle import Bundle
from council.model.plan import Material, Plan, Source
from council.model.request import Request

BRIEF = "COUNCIL.md"
RULES = "AGENTS.md"
MAX_BYTES = 128 * 1024  # Every seat reads such a file, and nobody named it.


def added(plan: Plan) -> Plan:
    """The plan with its guidance, and a line on each file for the estimate. It leaves a folder's material."""
    request, bundle = plan.request, Bundle(plan.request)
    references = tuple(str(_path(request, name)) for name in request.references)
    cited = _references(request, bundle)
    named = {bundle.name(_path(request, name)) for name in request.files}
    if both := named & {one.path for one in cited.sources}:
        cause = Message("{name} is both the material and a {--reference}.", name=min(both))
        raise CouncilError(cause, "Name it as one or the other.")
    standing = _at_base(bundle, request.diff) if request.diff is not None else _on_disk(bundle, plan.material)
    found = {one.path: one for one in standing if one.text.strip() and one.path not in named}
    found |= {one.path: Source(one.path, one.text, "reference") for one in cited.sources}
    judged = [
        one
        for one in plan.material.sources
        if one.path not in found or (one.kind == "diff" and found[one.path].kind != "reference")
    ]
    if plan.material.sources and not judged:
        raise CouncilError("There is nothing to judge but the brief and the references.", "Name the material.")
    notes = [say(plan.language, f"guidance.{one.kind}", path=one.path) for one in found.values()]
    notes += [say(plan.language, f"material.{one.reason}", path=one.path, times=one.times) for one in cited.omissions]
    return plan._replace(
        request=request._replace(references=references),
        material=plan.material._replace(sources=tuple(judged)),
        guidance=tuple(found.values()),
        estimate=plan.estimate._replace(notes=(*plan.estimate.notes, *notes)),
    )


def _path(request: Request, name: str) -> Path:
    given = os.path.join(request.root, name) if request.confined else os.path.expanduser(name)
    return Path(os.path.realpath(given.replace("\0", "")))


def _references(request: Request, bundle: Bundle) -> Material:
    names = tuple(name for name in request.references if not bundle.is_excluded(bundle.name(_path(request, name))))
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
        raise CouncilError(f"{BRIEF} is a link to a file that seats may not read.", hint)
    with decoding.open_file(path, BRIEF) as file:
        yield _source(BRIEF, file.read(MAX_BYTES + 1), "brief")


def _at_base(bundle: Bundle, ref: str) -> Iterator[Source]:
    """From before the change, so that a change cannot rewrite its own rules."""
    top, base = changes.base(bundle, ref)
    for folder in dict.fromkeys((top, bundle.root)):
        for entry in git.run(folder, "ls-tree", "-z", base, "--", BRIEF, RULES).decode().split("\0")[:-1]:
            mode, _, blob, file = entry.split()
            name = bundle.name(folder / file)
            if mode.startswith("100") and not (bundle.is_excluded(name) or bundle.is_excluded(file)):
                content = git.attempt(folder, "cat-file", "blob", blob, limit=MAX_BYTES).output
                yield _source(name, content, "brief" if file == BRIEF else "rules")


def _source(name: str, content: bytes, kind: str) -> Source:
    try:
        text = files.to_text(content, name, MAX_BYTES)
    except CouncilError as error:
        hint = Message("{remedy} To go without it, add {--exclude} {name}.", remedy=error.hint, name=name)
        raise CouncilError(error.cause, hint) from None
    return Source(name, secrets.mask(text)[0], kind)
