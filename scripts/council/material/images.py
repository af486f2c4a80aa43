"""Screenshots and photographs in the material."""

from __future__ import annotations

from pathlib import Path

from council.base.messages import Message
from council.material import decoding
from council.material.bundle import Bundle

MAX_BYTES = 20 * 2**20
MAX_FOUND = 10  # Every seat pays for each image, and a folder with more is a site's or an album's.
_STARTS = (b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff", b"GIF87a", b"GIF89a")


def add(bundle: Bundle, path: Path, name: str) -> None:
    with decoding.open_file(path, name) as file:
        start = file.read(12)
    if not start.startswith(_STARTS) and start[8:] != b"WEBP":
        cause = Message("{name} is not a PNG, JPEG, GIF or WebP image.", name=name)
        raise decoding.Unusable("damaged", cause, "Save it again in one of those formats.")
    if path.stat().st_size > MAX_BYTES:
        cause = Message("{name} is larger than {max_bytes} MiB.", name=name, max_bytes=MAX_BYTES // 2**20)
        raise decoding.Unusable("oversized", cause, "Scale it down.")
    bundle.images[name] = str(path)


def add_found(bundle: Bundle, wanted: bool) -> None:
    """Those that folders brought: all of them, or none."""
    for name, path in bundle.found_images.items():
        try:
            if wanted and len(bundle.found_images) <= MAX_FOUND:
                add(bundle, path, name)
            else:
                bundle.omit(name, "image")
        except decoding.Unusable as error:
            bundle.omit(name, error.reason)
