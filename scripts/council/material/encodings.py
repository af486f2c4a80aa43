"""`--encoding [FILE=]NAME`: which file is in which encoding. The request holds each value on a line of its own."""

from __future__ import annotations

import posixpath
from fnmatch import fnmatchcase

from council.material import decoding


class Encodings:
    def __init__(self, values: str, root: str) -> None:
        self._root = root.replace("\\", "/")
        self._usual = ""
        self._by_file: dict[str, str] = {}
        self._used: set[str] = set()
        for value in filter(None, map(str.strip, values.split("\n"))):
            file, _, name = value.rpartition("=")
            is_default = decoding.codec(name) == "utf-8"
            if file:
                self._by_file[file] = name
            else:
                self._usual = "" if is_default else name

    def stated(self, name: str) -> str:
        """What the user said of a file, which is named as in the material. The closest match counts."""
        fitting = [file for file in self._by_file if self._fits(file, name)]
        self._used.update(fitting)
        closest = max(fitting, key=lambda file: ("*" not in file, len(file)), default="")
        return self._by_file.get(closest, self._usual)

    def of(self, name: str) -> str:
        return self.stated(name) or "utf-8"

    def unused(self) -> list[str]:
        return [file for file in self._by_file if file not in self._used]

    def _fits(self, file: str, name: str) -> bool:
        """By the end of its path, so that the answer is the same from whichever folder a later command is run."""
        steps = [step for step in posixpath.normpath(file.replace("\\", "/")).split("/") if step not in ("", "..", "~")]
        ending = "/" + "/".join(steps)
        path = "/" + posixpath.normpath(name if ":/" in name else posixpath.join(self._root, name))
        return path.endswith(ending) or fnmatchcase(path, f"*{ending}")
