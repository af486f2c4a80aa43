"""Decides what the seats get of one changed file. Nothing that the change itself does can hide the file."""

from __future__ import annotations

import re

from council.material import decoding, diffs, kinds
from council.material.bundle import Bundle
from council.material.kinds import is_named_like
from council.material.readers.embedded import without_base64
from council.material.readers.result import Reading
from council.model.plan import Source
from council.model.terms import Reason

_ODD_BYTES = 3  # So many bytes in another encoding, or one in twenty, leave a change readable.


def decode(data: bytes, encoding: str) -> str:
    """A diff, whose files need not share an encoding. As in git, only a line feed ends a line."""
    # Git compares bytes, so what it prints is never in UTF-16.
    is_narrowed = decoding.is_wide(encoding) or data.decode("utf-8", "ignore").encode() == data
    text = data.decode("utf-8" if is_narrowed else decoding.codec(encoding), "surrogateescape")
    return text.replace("\r\n", "\n").replace("\r", "␍").replace("\ufeff", "")


def is_secret(*names: str) -> bool:
    """Settings such as *.tfvars are code in a change: they are read, masked."""
    return any(kinds.is_secret(name) and not is_named_like("settings", name) for name in names)


def reason_by_name(bundle: Bundle, name: str, old_name: str) -> Reason | None:
    """Why a change need not even be fetched. `old_name` is empty for a new file."""
    if is_secret(name, old_name):
        return None
    if bundle.is_excluded(name):
        return "excluded"
    if is_named_like("lock", name) and is_named_like("lock", old_name or name):
        return "lock"
    was_generated = all(is_named_like("generated", one) and not is_named_like("built", one) for one in (name, old_name))
    return "generated" if was_generated else None


def reason_by_bytes(name: str, *starts: bytes) -> Reason | None:
    """Why a file cannot be shown as text, going by the first bytes of each of its versions."""
    if decoding.conversion(name) and any(b"\0" in start for start in starts):
        return "convert"
    if not any(map(kinds.is_binary, starts)):
        return "binary" if is_named_binary(name) and any(b"\0" in start for start in starts) else None
    was_text = any(start and b"\0" not in start for start in starts) and not is_named_binary(name)
    is_source = is_named_like("source", name) or any(start.startswith(b"#!") for start in starts)
    return "opaque" if was_text or is_source else "binary"


def is_named_binary(name: str) -> bool:
    return is_named_like("binary", name) or is_named_like("image", name)


def add(bundle: Bundle, name: str, change: diffs.FileDiff) -> Source | None:
    """Bytes of the hunks that are not UTF-8 come as surrogates, and are decoded here as that file's."""
    if reason := _reason(bundle, name, change):
        bundle.omit(name, reason)
        return None
    hunks = decode(change.hunks.encode("utf-8", "surrogateescape"), bundle.encodings.of(name))
    hunks, odd = re.subn("[\0\ud800-\udfff]", "\ufffd", hunks)
    if odd > max(_ODD_BYTES, len(hunks) // 20):
        bundle.omit(name, "encoding")
        return None
    if odd:
        bundle.omit(name, "garbled", odd)
    if "PRIVATE KEY" in hunks and kinds.holds_private_key(diffs.side(hunks, "+")):
        bundle.omit(name, "key")
    reading = _without_base64(hunks)
    bundle.list_losses(name, reading)
    header = re.sub("[\ud800-\udfff]", "\ufffd", diffs.readable(change.header))
    return bundle.add_diff(name, header + reading.text)


def _without_base64(hunks: str) -> Reading:
    """The markers are taken off first, since "+" is a digit of base64 and "-" is not."""
    lines = hunks.split("\n")
    reading = without_base64("\n".join(line if line.startswith("@") else line[1:] for line in lines))
    if not reading.losses:
        return Reading(hunks, {})
    pairs = zip(lines, reading.text.split("\n"))
    return reading._replace(text="\n".join(rest if line.startswith("@") else line[:1] + rest for line, rest in pairs))


def _reason(bundle: Bundle, name: str, change: diffs.FileDiff) -> Reason | None:
    if is_secret(name, change.old_path) and not _is_public(name, change):
        return "removed" if change.is_deletion else "committed"
    if bundle.is_excluded(name):
        return "excluded"
    if reason := reason_by_name(bundle, name, "" if change.is_addition else change.old_path):
        return reason
    if re.search(r"\n[+-]Subproject commit [0-9a-f]", change.hunks[:200]) and " 160000" in change.header:
        return "repository"
    if change.is_binary:  # The patch does not show its bytes, so only the name speaks for it.
        return "binary" if is_named_binary(name) else "opaque"
    if _is_bundle(name, change, "-" if change.is_deletion else "+"):
        was_one = not change.is_addition and _is_bundle(change.old_path, change, "-")
        return "generated" if was_one or change.is_deletion else "minified"
    # Only a mark that the change left as it was counts.
    is_from_top = re.match(r"@@ -1[, ][^+]{0,12}\+1[, ]", change.hunks)
    return "generated" if is_from_top and kinds.is_generated(name, diffs.side(change.hunks[:2000], " ")) else None


def _is_public(name: str, change: diffs.FileDiff) -> bool:
    """Whether a file with a secret's name holds only certificates and public keys, or npm's settings."""
    if name.lower().endswith(".npmrc") and name.endswith(change.old_path):
        return not re.search(r"(?i)auth|password|token|key|://[^/\n]{0,200}@", change.hunks)
    if not name.lower().endswith((".pem", ".key")) or not change.is_addition:
        return False
    return kinds.holds_only_public_keys(diffs.side(change.hunks, "+"))


def _is_bundle(name: str, change: diffs.FileDiff, marker: str) -> bool:
    """Whether that side of the change is minified, under a name that a build would give it."""
    is_named = is_named_like("generated", name) or is_named_like("built", name)
    return is_named and kinds.is_minified(diffs.side(change.hunks, marker).rstrip())
