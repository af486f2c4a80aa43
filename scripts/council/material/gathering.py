"""Gathers what a council will judge, within the size limit and without its secrets."""

from __future__ import annotations

import os
import re
from pathlib import Path

from council.base import resources
from council.base.errors import CouncilError
from council.base.messages import Message, joined
from council.material import changed_file, content, decoding, diffs, images, kinds, seals, secrets
from council.material.bundle import Bundle, oversized
from council.material.decoding import MAX_BYTES, MAX_CHARACTERS
from council.material.encodings import Encodings
from council.material.readers.embedded import without_base64
from council.material.readers.result import Reading
from council.model.plan import UNNAMED, Material
from council.model.request import Request

__all__ = ["MAX_BYTES", "MAX_CHARACTERS", "decode", "gather", "too_large"]

_PATCH_STARTS = ("diff --git ", "diff -", "--- ", "From ", "commit ", "Index: ")


def gather(request: Request, sees_images: bool = False) -> Material:
    """The request's material. It is empty only where none was asked for. `sees_images` lets folders bring images."""
    bundle = Bundle(request)
    base_commit = ""
    if request.diff is not None:
        from council.material import changes

        base_commit = changes.add_changes(bundle, request.diff)
        bundle.check_size()
        if not bundle.sources and not bundle.omissions:
            if request.diff:
                cause = Message("There are no changes in {--diff} {diff}.", diff=request.diff)
                raise CouncilError(cause, "Name an earlier commit.")
            hint = Message("Name a base, as in {--diff} main or {--diff} HEAD~1.")
            raise CouncilError("There are no uncommitted changes.", hint)
    _add_named(bundle, request.files)
    if request.text:
        text = re.sub("[\ud800-\udc7f\udd00-\udfff]", "?", request.text).removeprefix("\ufeff").replace("\r\n", "\n")
        is_diff = _is_from_git(text.encode("utf-8", "replace"))
        reading = Reading(text.replace("\r", "␍"), {}) if is_diff else without_base64(text.replace("\r", "\n"))
        _add_text(bundle, UNNAMED, reading)
    is_code = request.domain == "coding" if request.domain else kinds.is_code(bundle.sources.values())
    _add_pages(bundle, is_code)
    images.add_found(bundle, sees_images and not is_code)
    bundle.check_size()
    for file in bundle.encodings.unused():
        # An earlier session's files may be gone, and references are gathered apart.
        if not (request.delta_from or request.references or os.path.lexists(bundle.root / file)):
            cause = Message("{--encoding} names {file}, which is not in the material.", file=diffs.printable(file))
            raise CouncilError(cause, "Check the name.")
    if not (bundle.sources or bundle.images) and (request.files or bundle.omissions):
        raise _nothing_left(bundle, request)

    sources = []
    for source in bundle.sources.values():
        text, times = secrets.mask(source.text)
        landmarks = content.masked_landmarks(source.landmarks, source.text, text)
        sources.append(source._replace(text=text, landmarks=landmarks))
        if times:
            bundle.omit(source.path, "masked", times)
    seal = seals.seal((raw.text, shown.text) for raw, shown in zip(bundle.sources.values(), sources))
    omissions = tuple(dict.fromkeys(bundle.omissions))
    return Material(tuple(sources), tuple(bundle.images.values()), omissions, base_commit, seal, tuple(bundle.images))


def decode(data: bytes, name: str, encoding: str) -> str:
    """Standard input as text."""
    if len(data) > MAX_BYTES:
        limit = MAX_CHARACTERS
        cause = Message("{name} is over the limit of {max_characters:,} characters.", name=name, max_characters=limit)
        raise CouncilError(cause, "Give a part of it.")
    encoding = Encodings(encoding, "").of(name)
    return changed_file.decode(data, encoding) if _is_from_git(data) else decoding.decode(data, name, encoding)


def _is_from_git(data: bytes, name: str = "") -> bool:
    """Whether these are a diff's bytes, in which each file keeps its own encoding and line ends."""
    starts = data.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(tuple(start.encode() for start in _PATCH_STARTS))
    is_patch = starts or name.lower().endswith(diffs.SUFFIXES)
    return is_patch and len(data) <= MAX_BYTES and bool(re.search(rb"\n\+\+\+ .*\n@@+ -", data))


def _add_file(bundle: Bundle, path: Path, name: str) -> None:
    if (data := bundle.load(path, name)) is None:
        return
    # What `git format-patch` writes is often saved as mail.
    if _is_from_git(data, name) and (name.lower().endswith(".eml") or not content.is_document(name)):
        _add_text(bundle, name, Reading(changed_file.decode(data, bundle.encodings.of(name)), {}))
    else:
        _add_text(bundle, name, bundle.read(name, data))


def too_large(material: Material, limit_description: str) -> CouncilError:
    """The refusal that names the largest parts. The description follows the words "more than"."""
    return oversized({source.path: len(source.text) for source in material.sources}, limit_description)


def _add_named(bundle: Bundle, files: tuple[str, ...]) -> None:
    places = {given: _locate(bundle, given) for given in files}
    seen: set[Path] = set()
    # Files first: one that is named counts even where its folder would have left it out.
    for given, path in sorted(places.items(), key=lambda item: os.path.isdir(item[1])):
        if path in seen:
            continue
        seen.add(path)
        name = bundle.name(path)
        is_folder = os.path.isdir(path)
        if not os.path.lexists(path):
            raise CouncilError(Message("There is no file {given}.", given=diffs.printable(given)), _near_miss(path))
        if not is_folder and bundle.is_excluded(name):
            bundle.omit(name, "excluded")
        elif any(kinds.is_secret(known, is_folder) for known in (name, Path(given).name)):
            bundle.omit(name, "secret")
        elif is_folder:
            from council.material import folders

            folders.add_folder(bundle, path, seen)
        elif kinds.is_named_like("image", path.name):
            images.add(bundle, path, name)
        elif content.is_page(name):
            bundle.postpone(path, name, is_named=True)
        else:
            _add_file(bundle, path, name)


def _add_pages(bundle: Bundle, is_code: bool) -> None:
    """Last, since the other files tell whether this is code."""
    bundle.reads_pages = not is_code
    for path, name, is_named in bundle.pages:
        if is_named:
            _add_file(bundle, path, name)
        else:
            bundle.add_found(path, name)
    bundle.sources = {name: source for name, source in bundle.sources.items() if source.text}


def _locate(bundle: Bundle, given: str) -> Path:
    path = bundle.locate(given)
    if bundle.confined and not path.is_relative_to(bundle.root):
        hint = "Copy it into the workspace, or pass its content as text."
        raise CouncilError(Message("{given} is outside the workspace.", given=diffs.printable(given)), hint)
    return path


def _near_miss(path: Path) -> str:
    import difflib

    names = os.listdir(path.parent) if os.access(path.parent, os.R_OK) and path.parent.is_dir() else []
    if near := difflib.get_close_matches(path.name[:100], names[:2000], n=1, cutoff=0.75):
        return Message('Did you mean "{near}"?', near=diffs.printable(near[0]))
    return Message("Check the path. To ask a question, use {--topic}.")


def _add_text(bundle: Bundle, name: str, reading: Reading) -> None:
    text = reading.text
    if not text.strip():
        hint: str = "Give something to review."
        if bundle.reads_pages and content.is_page(name):
            hint = Message("If scripts draw the page, save it as a PDF. To review its source, add {--domain} coding.")
        raise CouncilError(Message("{value} is empty.", value=Message("The text") if name == UNNAMED else name), hint)
    if "\x1b[1mdiff --git " in text:  # From `git diff --color`.
        text = re.sub(r"\x1b\[[0-9;]{0,20}m", "", text)
    may_be_patch = len(text) <= MAX_BYTES and ("@@ -" in text or "diff --git " in text)
    changed, prose = diffs.split(text) if may_be_patch else ([], text)
    if not changed or not _is_patch(name, text, prose):
        bundle.add_reading(name, reading._replace(text=_storable(text)))
        return
    bundle.list_losses(name, reading)
    if any(line.strip() and not line.startswith(("diff ", "```")) for line in prose.split("\n")):
        message = without_base64(_storable(prose))
        bundle.add(name, message.text)
        bundle.list_losses(name, message)
    for change in changed:
        bundle.count_file()
        changed_file.add(bundle, diffs.printable(change.path) or name, change)


def _storable(text: str) -> str:
    return text.encode("utf-8", "replace").decode()


def _is_patch(name: str, text: str, prose: str) -> bool:
    """Tells a patch with a message from an article that shows one."""
    if name.lower().endswith(diffs.SUFFIXES):
        return True
    if text.lstrip().startswith(_PATCH_STARTS) and "\n```" not in prose:
        return True
    return (name == UNNAMED or name.lower().endswith(".txt")) and len(prose) < len(text) / 2


def _nothing_left(bundle: Bundle, request: Request) -> CouncilError:
    lines = [one.worded("en") for one in bundle.omissions[:5]]
    if len(bundle.omissions) > len(lines):
        lines.append(Message("And {count:,} more.", count=len(bundle.omissions) - len(lines)))
    detail = joined(" ", lines) or Message("{names} is empty.", names=", ".join(request.files))
    cause = Message("There is nothing to review. {detail}", detail=detail)
    if any(one.standing == "committed" for one in bundle.omissions):
        return CouncilError(cause, resources.say("en", "verdict.committed.fix"))
    return CouncilError(cause, "Name a text file, a document or an image.")
