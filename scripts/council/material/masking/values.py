"""How much a value looks like a secret, whatever stands before it."""

from __future__ import annotations

import re
from functools import cache, lru_cache

from council.base import resources

# From least to most like a secret: `a.b()`, `swordfish`, `hunter2`, `Summer2026`, `Tr4mp0line!9`, `q7Zk2Lm9Xv4B`.
ORDINARY, PLAIN, WEAK, CHOSEN, STRONG, RANDOM = range(6)
MAX_JUDGED = 200  # Characters of a value. A longer one is judged by its start, which keeps the time linear.

_STAND_IN = (
    r"(?i)^[$%@]\(?(?:env:)?[a-z_]+\)?[s%@]?$|^\$[a-z_]+\d?$|^\$\d$|\$[{(]|\{[\w.!:\[\]]*\}|\{\{|^[<\[{]|%[sdr]\b"
    r"|^(.)\1+$|xxxx|\*\*\*|\.\.\.|…|^your|\[masked"
)
_ADDRESS = r"://|^[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}$|^[.~]{0,2}/|^[A-Za-z]:\\|\.[a-z]{2,4}(?::\d+)?(?:$|/)|\\[xuUnrs0$]|&#?\w+;|::|@\[|^[a-z.]+:\d+$|\.\*"
_MEASURE = (
    r"(?i)(?:0x[\da-f]{1,8}|\d+(?:[.:/~x*+-]\d+)+(?:t[\d:.]+)?z?|\d+\.?\d*\+?[a-z]{1,5}|\d{1,4}(?:-\w{1,12})+|-\d+)"
)
_CODE = r"[&*!@:-]{0,2}[A-Za-z_$][\w$.]*(?:[(\[<]|\?\.|->|::|[=!]=.|=[A-Za-z_\d]{1,8}$)|[(=.]"
_WORD = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_SPOKEN = r"(?=.*[aeiouyAEIOU])(?!.*(?i:[^aeiouy]{4}|q[^u]))[A-Za-z][a-z]+"


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(resources.table("masking")[name].split())


def words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(_WORD, name)]


def is_stand_in(value: str) -> bool:
    return value.lower() in listed("ordinary") or bool(re.search(_STAND_IN, value))


@lru_cache(maxsize=4096)
def grade(value: str, quoted: bool) -> int:
    if len(value) < 4 or not value.isascii() or is_stand_in(value):
        return ORDINARY
    if " " in value:
        return PLAIN if re.fullmatch(r"[A-Za-z0-9]+(?: [A-Za-z0-9]+)+!?", value) else ORDINARY
    if not quoted and re.match(_CODE, value):
        return ORDINARY
    parts = words(value)
    if _is_random(value, parts):
        return RANDOM
    if re.search(_ADDRESS, value) or (re.fullmatch(_MEASURE, value) and not re.fullmatch(r"\d{5,}[A-Za-z]+", value)):
        return ORDINARY
    if value.rstrip("#*").isdigit():
        return PLAIN
    numbers = _numbers(value, parts)
    if not any(part.isalpha() for part in parts) or re.fullmatch(r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+", value):
        return ORDINARY
    if numbers and len(value) >= 8 and _has_symbol(value):
        return STRONG
    if re.fullmatch(r"[\w.]+[a-z\d](?:Key|Token|Secret)", value) and not quoted:
        return ORDINARY
    if len(value) >= 6 and (len("".join(numbers)) >= 2 or re.search(r"\w[!@#$%^&*]+\w", value)):
        return CHOSEN
    if numbers:
        return CHOSEN if len(value) >= 6 and re.search(r"\d[a-z]{2}", value) else WEAK
    if any(part.isdigit() for part in parts) or (not quoted and re.search(r"\.[A-Za-z_]", value)):
        return ORDINARY
    return PLAIN


def is_invented(value: str) -> bool:
    """A word with capitals and a number run together, as in `blueWhale47`, and unlike `Llama3-70B`."""
    is_mixed = not value.islower() and not value.isupper()
    return len(value) >= 8 and value.isalnum() and is_mixed and grade(value, True) >= CHOSEN


@lru_cache(maxsize=64)
def is_scrambled(value: str) -> bool:
    """Capitals and small letters that make few words, as in `aHpPCYOXvN`, and unlike `userPassword`."""
    if len(value) < 8 or not value.isalnum() or value.islower() or value.isupper():
        return False
    parts = re.findall(_WORD, value)
    spoken = [one for one in parts if len(one) > 2 and (one.lower() in listed("terms") or re.fullmatch(_SPOKEN, one))]
    return len(parts) > 2 and 3 * len("".join(spoken)) < 2 * len(value)


def _numbers(value: str, parts: list[str]) -> list[str]:
    """Not those that are part of a word, as in `sha256`, `RFC-2617` or `tokenV2`."""
    pairs = [(before, part) for before, part in zip(["", *parts], parts) if part.isdigit()]
    return [
        part for before, part in pairs if before not in listed("terms") or (len(before) == 1 and is_scrambled(value))
    ]


def is_generated(value: str) -> bool:
    """A password generator's work, whatever its symbols: very short words, with digits and capitals amid them."""
    parts = words(value)
    turns = len(parts) - len(re.findall(r"[A-Za-z0-9]+", value))
    is_spelt = re.search(r"(?i)a-z|0-9|://|\[masked|\$\{\w+[}:]|\{\{\w+\}\}|^\$\w+->", value)
    is_mixed = turns >= 2 or (len(parts) >= 4 and len(set(re.findall(r"\W", value))) >= 7)
    return is_mixed and len("".join(parts)) <= 2.7 * len(parts) and not is_spelt and not re.fullmatch(_MEASURE, value)


def _has_symbol(value: str) -> bool:
    """One that is not there as an operator, as it is in `width*100`."""
    if not re.fullmatch(r"[\w!#$%][\w!@#$%^&*?~+.-]+", value) or not re.search(r"[A-Za-z]{2}", value):
        return False
    is_mixed = not value.islower() and not value.isupper()
    return bool(re.search(r"[!@#$%^&*?~+]" if is_mixed else r"[!@#$]", value))


def _is_random(value: str, parts: list[str]) -> bool:
    """Letters, capitals and digits take turns far more often than they do in a name."""
    if len(value) < 12 or not re.fullmatch(r"[\w+/=.~:|%-]+", value) or "://" in value or "::" in value:
        return False
    if value.endswith(("Key", "Token", "Secret")):  # A class, such as Ed25519PrivateKey.
        return False
    turns = len(parts) - len(re.findall(r"[A-Za-z0-9]+", value))
    if len(_numbers(value, parts)) >= 2:
        return turns >= 4 and turns * 6 >= len(value) and not re.fullmatch(_MEASURE, value)
    return len(value) >= 20 and turns * 3.2 >= len(value)
