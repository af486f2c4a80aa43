"""The options of a decision: an id for each one that the members name, however they spell it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence


def _words(name: str) -> frozenset[str]:
    """Each Chinese character is a word of its own, and a sign counts, as in "C++"."""
    return frozenset(re.findall(r"[a-z]+|\d+|[^\W_]|[+#]", unicodedata.normalize("NFKC", name).casefold()))


def alike(one: str, other: str) -> bool:
    """Whether one name may be a longer form of the other, as "Flat A (Elm Street)" is of "Flat A"."""
    return _words(one) <= _words(other) or _words(other) <= _words(one)


class Options:
    """Built from each member's list. Two names on one list are two options, even "Model 3" and "Model 3 Long Range"."""

    def __init__(self, lists: Iterable[Sequence[str]]) -> None:
        self.names: dict[str, str] = {}
        self._ids: dict[frozenset[str], str] = {}
        self._lists: list[set[str]] = []
        for names in sorted(lists, key=len, reverse=True):
            listed = {self._ids[_words(name)] for name in names if _words(name) in self._ids}
            for name in names:
                if _words(name) and _words(name) not in self._ids:
                    known = self.find(name)
                    key = known if known and known not in listed else f"O{len(self.names) + 1}"
                    self.names.setdefault(key, " ".join(name.split()))
                    self._ids[_words(name)] = key
                    listed.add(key)
            self._lists.append(listed)

    def find(self, name: str) -> str:
        """The id of the one option that a name or an id can mean, or nothing."""
        if name in self.names or not _words(name):
            return name if name in self.names else ""
        near = [key for key, known in self.names.items() if alike(name, known)]
        return self._ids.get(_words(name)) or (near[0] if len(near) == 1 else "")

    def differ(self, option: str, choice: str) -> bool:
        """Whether these are surely two options: a member listed both. With no list, the names must be unlike."""
        one, other = self.find(option), self.find(choice)
        if not self.names:
            return not alike(option, choice)
        return one != other and any(one in listed and other in listed for listed in self._lists)
