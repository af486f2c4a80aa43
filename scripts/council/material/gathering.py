"""Gathers what a council will judge, within the size limit and without its secrets."""

from __future__ import annotations

import os
import re
from pathlib import Path

from council.base import resources
from council.base.errors import CouncilError
from council.base.messages import Message
from council.material import changed_file, changes, decoding, diffs, folders, kinds, seals, secrets
from council.material.bundle import Bundle, oversized
from council.material.decoding import MAX_BYTES, MAX_CHARACTERS
from council.model.plan import UNNAMED, Material
from council.model.request import Request

__all__ = ["MAX_BYTES", "MAX_CHARACTERS", "decode", "gather", "too_large"]

MAX_IMAGE_BYTES = 20 * 2**20
_IMAGE_STARTS = (b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff", b"GIF87a", b"GIF89a")
_PATCH_STARTS = ("diff --git ", "diff -", "--- ", "From ", "commit ", "Index: ")


def gather(request: Request) -> Material:
    """The request's material. It is empty only where none was asked for."""
    decoding.codec(request.encoding)
    bundle = Bundle(request)
    base_commit = ""
    if request.diff is not None:
        base_commit = changes.add_changes(bundle, request.diff)
        bundle.check_size()
        if not bundle.sources and not bundle.omissions:
            if request.diff:
                raise CouncilError(
                    Message("There are no changes in {--diff} {diff}.", diff=request.diff), "Name an earlier commit."
                )
            raise CouncilError(
                "There are no uncommitted changes.", Message("Name a base, as in {--diff} main or {--diff} HEAD~1.")
            )
    _add_named(bundle, request.files)
    if request.text:
        text = request.text.removeprefix("\ufeff").replace("\r\n", "\n")
        is_diff = _is_from_git(text.encode("utf-8", "replace"))
        _add_text(bundle, UNNAMED, text.replace("\r", "␍" if is_diff else "\n"))
    bundle.check_size()
    if not (bundle.sources or bundle.images) and (request.files or bundle.omissions):
        raise _nothing_left(bundle, request)

    sources = []
    for source in bundle.sources.values():
        text, times = secrets.mask(source.text)
        sources.append(source._replace(text=text))
        if times:
            bundle.omit(source.path, "masked", times)
    seal = seals.seal((raw.text, shown.text) for raw, shown in zip(bundle.sources.values(), sources))
    return Material(tuple(sources), tuple(bundle.images), tuple(dict.fromkeys(bundle.omissions)), base_commit, seal)


def decode(data: bytes, name: str, encoding: str) -> str:
    """Standard input as text."""
    return changed_file.decode(data, encoding) if _is_from_git(data) else decoding.decode(data, name, encoding)


def _is_from_git(data: bytes, name: str = "") -> bool:
    """Whether these are a diff's bytes, in which each file keeps its own encoding and line ends."""
    starts = data.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(tuple(start.encode() for start in _PATCH_STARTS))
    is_patch = starts or name.lower().endswith(diffs.SUFFIXES)
    return is_patch and len(data) <= MAX_BYTES and bool(re.search(rb"\n\+\+\+ .*\n@@+ -", data))


def _read(bundle: Bundle, path: Path, name: str) -> str | None:
    with decoding.open_file(path, name) as file:
        data = file.read(MAX_BYTES + 1)
    return changed_file.decode(data, bundle.encoding) if _is_from_git(data, name) else bundle.read(path, name)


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
            raise CouncilError(f"There is no file {diffs.printable(given)}.", _near_miss(path))
        if not is_folder and bundle.is_excluded(name):
            bundle.omit(name, "excluded")
        elif any(kinds.is_secret(known, is_folder) for known in (name, Path(given).name)):
            bundle.omit(name, "secret")
        elif is_folder:
            folders.add_folder(bundle, path, seen)
        elif kinds.is_named_like("image", path.name):
            _add_image(bundle, path, name)
        elif (text := _read(bundle, path, name)) is not None:
            _add_text(bundle, name, text)


def _locate(bundle: Bundle, given: str) -> Path:
    try:
        path = Path(os.path.realpath(bundle.root / given if bundle.confined else os.path.expanduser(given)))
    except ValueError:
        given = ""
    if not given or "\0" in given:
        raise CouncilError("A file's name is empty or is not a path.", "Check the list of files.")
    if bundle.confined and not path.is_relative_to(bundle.root):
        hint = "Copy it into the workspace, or pass its content as text."
        raise CouncilError(f"{diffs.printable(given)} is outside the workspace.", hint)
    return path


def _near_miss(path: Path) -> str:
    import difflib

    names = os.listdir(path.parent) if os.access(path.parent, os.R_OK) and path.parent.is_dir() else []
    if near := difflib.get_close_matches(path.name[:100], names[:2000], n=1, cutoff=0.75):
        return f'Did you mean "{diffs.printable(near[0])}"?'
    return Message("Check the path. To ask a question, use {--topic}.")


def _add_image(bundle: Bundle, path: Path, name: str) -> None:
    with decoding.open_file(path, name) as file:
        start = file.read(12)
    if not start.startswith(_IMAGE_STARTS) and start[8:] != b"WEBP":
        raise CouncilError(f"{name} is not a PNG, JPEG, GIF or WebP image.", "Save it again in one of those formats.")
    if path.stat().st_size > MAX_IMAGE_BYTES:
        raise CouncilError(f"{name} is larger than {MAX_IMAGE_BYTES // 2**20} MiB.", "Scale it down.")
    bundle.images.append(str(path))


def _add_text(bundle: Bundle, name: str, text: str) -> None:
    if not text.strip():
        raise CouncilError(f"{'The text' if name == UNNAMED else name} is empty.", "Give something to review.")
    if "\x1b[1mdiff --git " in text:  # From `git diff --color`.
        text = re.sub(r"\x1b\[[0-9;]{0,20}m", "", text)
    may_be_patch = len(text) <= MAX_BYTES and ("@@ -" in text or "diff --git " in text)
    changed, prose = diffs.split(text) if may_be_patch else ([], text)
    if not changed or not _is_patch(name, text, prose):
        bundle.add(name, _storable(text))
        return
    if any(line.strip() and not line.startswith(("diff ", "```")) for line in prose.split("\n")):
        bundle.add(name, _storable(prose))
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
    lines = [resources.say("en", f"material.{o.reason}", path=o.path, times=o.times) for o in bundle.omissions[:5]]
    if len(bundle.omissions) > len(lines):
        lines.append(f"And {len(bundle.omissions) - len(lines):,} more.")
    detail = " ".join(lines) or f"{', '.join(request.files)} is empty."
    return CouncilError(f"There is nothing to review. {detail}", "Name a text file or a .docx.")
