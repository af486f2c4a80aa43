"""What a protocol may ask about the user's files while it plans, since it reads none itself."""

import os
from pathlib import Path

from council.base import files, git, jsondata
from council.base.errors import CouncilError
from council.base.messages import Message
from council.base.records import NamedTuple
from council.material import readers
from council.model.revised import Editable

MAX_TEMPLATE_BYTES = 256 * 1024


class Originals(NamedTuple):
    root: str = "."
    confined: bool = False

    def is_folder(self, name: str) -> bool:
        return os.path.isdir(self._path(name))

    def editable(self, name: str, shown_as: str) -> Editable:
        """Empty unless the source `shown_as` is that very file, and is saved as plain text."""
        path = self._path(name)
        same = os.path.realpath(path) == os.path.realpath(os.path.join(self.root, shown_as))
        sha256 = self.digest(path) if same and not readers.has_reader(path) else ""
        return Editable(path, sha256) if sha256 else Editable()

    @staticmethod
    def digest(path: str) -> str:
        """Empty where there is no such file."""
        import hashlib

        return hashlib.sha256(Path(path).read_bytes()).hexdigest() if os.path.isfile(path) else ""

    def template(self, name: str, missing: CouncilError) -> object:
        given = Path(self.root, name) if self.confined else os.path.expanduser(name)
        path = Path(os.path.realpath(given) if "\0" not in name else "")
        if self.confined and not path.is_relative_to(self.root):
            cause = Message("The template {name} is outside the workspace.", name=name)
            raise CouncilError(cause, "Copy it into the workspace.")
        if not os.path.isfile(path):
            raise missing
        return jsondata.parse(files.read_text(path, MAX_TEMPLATE_BYTES), name)

    def repository(self) -> str:
        """The top of the git repository; empty outside one."""
        found = git.attempt(self.root, "rev-parse", "--show-toplevel")
        return "" if found.code else os.path.realpath(found.text)

    def _path(self, name: str) -> str:
        return os.path.abspath(os.path.join(self.root if self.confined else "", name))
