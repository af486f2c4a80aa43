"""Compares two versions of a file whose bytes git cannot compare by line: a document, or text in UTF-16."""

from __future__ import annotations

from bisect import bisect_right
from pathlib import Path

from council.base import git
from council.material import changed_file, content, decoding, diffs, secrets
from council.material.bundle import Bundle
from council.material.readers.result import Reading
from council.model.plan import Landmark

_CONTEXT = 10
_NOTHING = Reading("", {})
_ALSO_TEXT = (".ipynb", ".eml", ".mht", ".mhtml")


def applies(bundle: Bundle, name: str, *starts: bytes) -> bool:
    """`starts` are the first bytes of each version."""
    is_stated = decoding.is_wide(bundle.encodings.of(name)) and any(b"\0" in start for start in starts)
    is_wide = is_stated or any(start.startswith(decoding.WIDE_MARKS) for start in starts)
    return content.is_document(name) or (is_wide and not changed_file.is_named_binary(name))


def add(bundle: Bundle, name: str, header: diffs.FileDiff, old: bytes, new: bytes) -> bool:
    """Adds the change, or lists it. False leaves it to a comparison of the source, which then shows more."""
    has_source = name.lower().endswith(_ALSO_TEXT)
    try:
        after = _reading(bundle, name, header.path, new)
        try:
            before = _reading(bundle, name, header.old_path, old)
        except decoding.Unusable:
            if has_source or not new:
                raise
            before = _NOTHING
            bundle.omit(name, "earlier")
    except decoding.Unusable as error:
        if not has_source:
            bundle.omit(name, "opaque" if error.reason == "binary" else error.reason)
        return not has_source
    is_document = content.is_document(name)
    if is_document and old != new and before.text == after.text:
        if not has_source:
            bundle.omit(name, "invisible")
        return not has_source
    change = header._replace(hunks=_hunks(before.text, after.text))
    if source := changed_file.add(bundle, name, change):
        bundle.list_losses(name, after if new else before)
        if is_document:
            bundle.sources[source.path] = source._replace(
                is_reading=True, landmarks=_landmarks(source.text, before, after)
            )
    return True


def _reading(bundle: Bundle, name: str, path: str, data: bytes) -> Reading:
    encoding = bundle.encodings.stated(name)
    is_narrow = encoding and decoding.is_wide(encoding) and b"\0" not in data  # The change converts it.
    return content.read(path, data, "" if is_narrow else encoding) if data else _NOTHING


def _hunks(old: str, new: str) -> str:
    """By git, since difflib's time can grow with the square of the length."""
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        for side, text in (("old", old), ("new", new)):
            Path(folder, side).write_bytes(text.encode("utf-8", "replace"))
        outcome = git.attempt(folder, "diff", "--no-index", "--text", f"--unified={_CONTEXT}", "--", "old", "new")
    if outcome.code > 1:
        raise git.failure("diff", outcome)
    return "".join(change.hunks for change in diffs.split(outcome.output.decode("utf-8", "replace"))[0])


def _landmarks(diff: str, before: Reading, after: Reading) -> tuple[Landmark, ...]:
    """By line of the diff. A removed line stands under what was above it in the old version."""
    old, new = (content.masked_landmarks(one.landmarks, one.text, secrets.mask(one.text)[0]) for one in (before, after))
    old_lines, new_lines = ([mark.line for mark in marks] for marks in (old, new))
    found: list[Landmark] = []
    for line, row in enumerate(diffs.Numbering(diff).rows, 1):
        marks, lines, number = (old, old_lines, row.old) if row.marker == "-" else (new, new_lines, row.new)
        index = bisect_right(lines, number)
        mark = marks[index - 1]._replace(line=line) if index else Landmark(line, "heading", "")
        if row.marker and (not found or found[-1][1:] != mark[1:]):
            found.append(mark)
    return tuple(found)
