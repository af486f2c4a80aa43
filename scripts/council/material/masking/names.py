"""Finds the names under which secrets are kept: `DB_PASSWORD`, `apiKey`, 密码."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, Optional

from council.base import resources
from council.base.records import NamedTuple
from council.material.masking.shapes import places
from council.material.masking.values import RANDOM, grade, listed, words

# password: any value may be one. short: `pass` and `pin` have other meanings. key: its value is long.
# login: no secret itself, but one often follows it.
Kind = Literal["password", "short", "key", "login"]

_GOES_ON = re.compile(r"[a-rt-z]|s[a-z]")
_HEAD = re.compile(r"[A-Za-z0-9_-]{0,40}")
_TAIL = re.compile(r"(?:[A-Za-z0-9]|_(?=\w)){0,40}(?:[.-][a-z.-]{1,30}(?=[\"']?[:=]))?", re.ASCII)


class Name(NamedTuple):
    start: int
    end: int
    kind: Kind


def find(text: str, lowered: str) -> Iterator[Name]:
    """In order, and each once."""
    found: dict[int, Name] = {}
    for kind, keywords in resources.table("masking")["names"].items():
        for keyword in keywords.split():
            for place in places(lowered, keyword):
                name = _name_at(text, place, keyword, kind)
                if name:
                    found.setdefault(name.end, name)
    return iter(sorted(found.values()))


def _name_at(text: str, place: int, keyword: str, kind: Kind) -> Optional[Name]:
    end = place + len(keyword)
    if not keyword.isascii():
        return None if text[max(0, place - 2) : place] in listed("not_before") else Name(place, end, kind)
    before, after = text[place - 1 : place], text[end : end + 1]
    if text[max(0, place - 2) : place] == "</" or (before == after == ":" and keyword == "secret"):
        return None  # A closing tag, or one part of a resource's name.
    if _GOES_ON.match(text, end) and keyword not in ("connect", "user"):
        return None
    if len(keyword) < 4 and "a" <= before <= "z" and text[place].islower() and keyword not in ("key", "pwd"):
        return None
    if len(keyword) < 5 and _is_base64(text[max(0, place - 20) : end + 20]):
        return None  # A short word turns up by chance in base64.
    head = next(_HEAD.finditer(text[max(0, place - 40) : place][::-1]))[0][::-1]
    tail = next(_TAIL.finditer(text[end : end + 80]))[0]
    spaced = text[max(0, place - 12) : place].split(" ")[-2:-1] if before == " " else []
    settled = _kind(head, text[place:end], tail, "".join(spaced).lower(), kind)
    return Name(place - len(head), end + len(tail), settled) if settled else None


def _is_base64(run: str) -> bool:
    run = re.sub(r"\r?\n[ \t]*", "", run) if "\n" in run else run
    return len(run) >= 30 and run.replace("+", "").replace("/", "").isalnum() and grade(run, True) == RANDOM


@lru_cache(maxsize=4096)
def _kind(head: str, keyword: str, tail: str, previous: str, kind: Kind) -> Optional[Kind]:
    """What the words around the keyword make of it: `low_pass`, `db_pass`, `cache_key`, `password_file`."""
    owner = (words(head) or [previous])[-1]
    rest = [word for word in words(tail) if word != "s" and not word.isdigit()]
    is_owned = owner in listed("owners")
    starts_word = not head[-1:].isalpha() or (head[-1].islower() and keyword[0].isupper())
    if not (starts_word or is_owned or keyword.lower() in listed("glued")):
        return None
    if keyword.isupper() and tail[:1].isupper() and tail[:1] != "S":
        return None
    if keyword.lower() == "password" and rest[:1] in (["credentials"], ["credential"], ["authentication"]):
        return "login"
    if owner in listed("not_before") or listed("not_after").intersection(rest):
        return None
    if kind in ("password", "short") and rest == ["code"]:
        return "password"
    if kind == "password" and rest and rest[-1] not in ("key", "base", "confirmation"):
        return "short"
    if kind == "short" and not rest and (is_owned or (not head and keyword.upper() == "PIN" and keyword != "pin")):
        return "password"
    if kind == "key" and not rest and (is_owned or keyword.lower() == "apikey" or keyword == "TOKEN"):
        return "short"
    return kind
