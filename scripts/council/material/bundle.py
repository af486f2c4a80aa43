"""The material while it is being gathered: what is in, what was left out, and how large it has grown."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from council.base.errors import CouncilError
from council.base.messages import Message
from council.material import content, decoding, diffs, globs, kinds, readers
from council.material.decoding import MAX_BYTES, MAX_CHARACTERS, Unusable
from council.material.encodings import Encodings
from council.material.readers.result import Reading
from council.model.plan import Omission, Source
from council.model.request import Request
from council.model.terms import LOSSES, Reason

MAX_FILES = 20_000
_FILES_WEIGHED = 3_000  # Past the limit, this many are enough to name the largest.
_LIMIT = Message("the limit of {max_characters:,} characters", max_characters=MAX_CHARACTERS)
_NARROW = Message("Give fewer files, or leave some out with {--exclude}.")


class Bundle:
    def __init__(self, request: Request) -> None:
        self.root = Path(os.path.realpath(request.root))
        self.confined = request.confined
        self.encodings = Encodings(request.encoding, str(self.root))
        self.reads_pages = False  # Whether HTML is what a reader sees, and not source.
        self.pages: list[tuple[Path, str, bool]] = []  # HTML waits until that is known. True if it was named.
        self.sources: dict[str, Source] = {}
        self.images: dict[str, str] = {}  # Paths by name.
        self.found_images: dict[str, Path] = {}
        self.omissions: list[Omission] = []
        self._excluded = globs.parse(self._as_glob(pattern) for pattern in request.exclude)
        self._sizes: dict[str, int] = {}
        self._total = 0
        self._files_seen = 0

    def _as_glob(self, pattern: str) -> str:
        if os.path.isabs(pattern) and Path(pattern).is_relative_to(self.root):
            pattern = "/" + self.name(Path(pattern))
        pattern = pattern.replace(os.sep, "/")
        return pattern[1:] if pattern.startswith("./") else pattern

    def name(self, path: Path) -> str:
        """Relative to the root. For a file outside it, the absolute path where that is shorter."""
        name = str(path)
        with suppress(ValueError):  # On another drive.
            name = min(os.path.relpath(path, self.root), name, key=len)
        # Under LC_ALL=C, a Chinese name arrives as escaped bytes.
        name = name.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
        return diffs.printable(name.replace(os.sep, "/"))

    def locate(self, given: str) -> Path:
        """The real path of a file that the user named."""
        if given and "\0" not in given:
            with suppress(ValueError):  # The system cannot spell it.
                return Path(os.path.realpath(self.root / given if self.confined else os.path.expanduser(given)))
        raise CouncilError("A file's name is empty or is not a path.", "Check the list of files.")

    def is_excluded(self, name: str, is_folder: bool = False) -> bool:
        return globs.covers(self._excluded, name, is_folder)

    def reason_to_omit_entry(self, name: str, is_folder: bool) -> Reason | None:
        """What the name alone says against an entry of a folder that is being read."""
        return "excluded" if self.is_excluded(name, is_folder) else kinds.of_entry(name, is_folder)

    def omit(self, name: str, reason: Reason, times: int = 1) -> None:
        self.omissions.append(Omission(name, reason, times))

    def omit_unusable(self, name: str, error: Unusable) -> None:
        """A binary file is excused, unless its name says that it is source code."""
        is_opaque = error.reason == "binary" and kinds.is_named_like("source", name)
        self.omit(name, "opaque" if is_opaque else error.reason)

    def list_losses(self, name: str, reading: Reading) -> None:
        for loss, times in reading.losses.items():
            self.omit(name, LOSSES[loss], times)

    def add_reading(self, name: str, reading: Reading) -> None:
        source = self.add(name, reading.text)
        self.list_losses(name, reading)
        if content.is_document(name, self.reads_pages):
            self.sources[source.path] = source._replace(is_reading=True, landmarks=reading.landmarks)

    def postpone(self, path: Path, name: str, is_named: bool) -> None:
        """An empty source keeps the page's place in the order."""
        self.pages.append((path, name, is_named))
        self.sources.setdefault(name, Source(name, ""))

    def add(self, name: str, text: str, kind: str = "text") -> Source:
        # A file beside its own diff gets another name, which still leads to it.
        while name in self.sources and self.sources[name].text:
            name = f"/.{name}" if name.startswith("/") else f"./{name}"
        self.sources[name] = Source(name, text, kind)
        self.weigh(name, len(text))
        return self.sources[name]

    def add_diff(self, name: str, text: str) -> Source:
        if name in self.sources and self.sources[name].kind == "diff":  # Another commit of the same series.
            self.sources[name] = Source(name, diffs.in_order(self.sources[name].text, text), "diff")
            self.weigh(name, len(text))
            return self.sources[name]
        return self.add(name, text, "diff")

    def weigh(self, name: str, size: int) -> None:
        self._sizes[name] = self._sizes.get(name, 0) + size
        self._total += size

    def count_file(self) -> None:
        self._files_seen += 1
        if self._files_seen > _FILES_WEIGHED and self._total > MAX_CHARACTERS:
            seen = self._files_seen - 1
            limit = Message("{limit} (counting stopped after {files_seen:,} files)", limit=_LIMIT, files_seen=seen)
            raise oversized(self._sizes, limit)
        if self._files_seen > MAX_FILES:
            raise CouncilError(Message("The material has more than {max_files:,} files.", max_files=MAX_FILES), _NARROW)

    def check_size(self) -> None:
        if self._total > MAX_CHARACTERS:
            raise oversized(self._sizes, _LIMIT)

    def load(self, path: Path, name: str) -> bytes | None:
        """A file's bytes. Once the limit is passed, files are only weighed, for the refusal, and this is None."""
        decoding.refuse_by_name(name)
        with decoding.open_file(path, name) as file:
            size, is_plain = os.fstat(file.fileno()).st_size, not content.is_document(name, self.reads_pages)
            if self._total <= MAX_CHARACTERS and size <= readers.MAX_BYTES:
                data = file.read(readers.MAX_BYTES)
                # Only embedded pictures let a file that is so large hold little enough text.
                if not is_plain or size <= MAX_BYTES or (b";base64," in data and data.count(b" ") < MAX_CHARACTERS / 4):
                    return data
            file.seek(0)
            if is_plain:
                decoding.refuse_binary(file.read(4096), name, self.encodings.of(name))
            else:
                readers.check_size(name, size)
        self.weigh(name, size)
        return None

    def read(self, name: str, data: bytes) -> Reading:
        return content.read(name, data, self.encodings.stated(name), self.reads_pages)

    def add_found(self, path: Path, name: str) -> None:
        """A file that a folder brought: what cannot be used is listed, not refused."""
        try:
            if (data := self.load(path, name)) is None:
                return
            reading = self.read(name, data)
        except Unusable as error:
            self.omit_unusable(name, error)
            return
        text = reading.text
        if not text.strip():
            self.omit(name, "empty")
        elif (kinds.is_named_like("built", name) and kinds.is_minified(text)) or kinds.is_generated(name, text):
            self.omit(name, "generated")
        else:
            self.add_reading(name, reading)


def oversized(sizes: Mapping[str, int], limit_description: str) -> CouncilError:
    largest = sorted(sizes, key=lambda name: -sizes[name])[:5]
    cause = Message(
        "The material is too large: about {count:,} characters, more than {limit}.",
        count=sum(sizes.values()),
        limit=limit_description,
    )
    if largest:
        parts = ", ".join(f"{name} ({sizes[name]:,})" for name in largest)
        cause = Message("{cause} The largest parts: {parts}.", cause=cause, parts=parts)
    return CouncilError(cause, _NARROW if len(sizes) > 1 else "Split it, and review one part at a time.")
