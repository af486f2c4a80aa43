"""Tells a request for the Council, Forge or Mind from talk about them.

Each mention is read by the words before and after it in its sentence: the first rule of data/phrases/invocation.json
that fits gives its reading. A wrong `invoke` starts paid work, so a mention that fits no rule is unclear.
"""

import re
from collections.abc import Iterator
from typing import Literal, Optional

from council.base import phrases, resources, tokens
from council.base.records import NamedTuple

WINDOW = 120  # The characters read on each side of a mention. The bound keeps every pattern linear.
NAME = "\x01"  # Stands for a name that can only be ours, such as "Codex Council".
WORD = "\x02"  # Stands for a bare "council", which may be a town's.
_QUOTATION = (
    r"""```.*?(?:```|\Z)|^[ ]{0,3}>[^\n]*|`[^`\n]*`|"[^"\n]*"|“[^“”]*”|「[^「」]*」|(?<!\w)['‘][^'‘\n]*'(?!\w)"""
)
Classification = Literal["invoke", "unclear", "meta"]
CLASSES: dict[str, Classification] = {
    **dict.fromkeys(("requested", "selected"), "invoke"),
    **dict.fromkeys(("hesitant", "bare", "unnamed"), "unclear"),
    **dict.fromkeys(("declined", "discussed", "quoted", "elsewhere", "absent"), "meta"),
}


class Invocation(NamedTuple):
    classification: Classification
    reason: str
    question: Optional[str]  # The one thing to ask when it is unclear.


def classify(text: str, explicit: bool = False) -> Invocation:
    """`explicit` says that the user picked the skill. That settles a doubt, but no refusal or question about it."""
    reading = _reading(text, explicit)
    without_names = re.sub("codex|council|forge|mind", "", text.lower())  # They are English in either language.
    language = tokens.language_of(without_names) or "en"
    classification = CLASSES[reading]
    question = resources.say(language, "invocation.question") if classification == "unclear" else None
    return Invocation(classification, resources.say(language, f"invocation.{reading}"), question)


def _reading(text: str, explicit: bool) -> str:
    marked = _mark_names(text)
    spoken = re.sub(_QUOTATION, _unquote, marked, flags=re.DOTALL | re.MULTILINE | re.ASCII).strip()
    readings = list(_readings(spoken))
    decisive = [reading for reading in readings if reading in ("requested", "hesitant")]
    if decisive and _has("retracted", spoken[-WINDOW:]):
        return "declined"
    if "requested" in readings or ("discussed" in readings and _has("then_use_it", spoken)):
        return "requested"
    if "declined" in readings:
        return "declined"
    if "discussed" in readings and not decisive:
        return "discussed"
    if explicit and spoken:
        if readings or not _has("about_it", spoken[:WINDOW]):
            return "declined" if _has("retracted", spoken[-WINDOW:]) else "selected"
        return "discussed"
    for reading in ("hesitant", "bare", "elsewhere"):
        if reading in readings:
            return reading
    if NAME in marked or WORD in marked:
        return "quoted"
    if "council" in marked:
        return "elsewhere"
    return "unnamed" if not spoken or _has("wants_opinion", spoken) else "absent"


def _mark_names(text: str) -> str:
    """The text in lower case, with single spaces and with NAME or WORD for each mention."""
    text = re.sub(f"[*{NAME}{WORD}\r]", "", phrases.plain(text))
    text = re.sub(r"[^\S\n]+", " ", text)
    names = resources.table("phrases/invocation")["names"]
    text = re.sub(names["capitalised"], NAME, text, flags=re.ASCII).lower()
    text = re.sub(names["ours"], NAME, text, flags=re.ASCII)
    text = re.sub(names["others"], "othercouncil", text, flags=re.ASCII)
    return re.sub(names["bare"], WORD, text, flags=re.ASCII)


def _unquote(quotation: "re.Match[str]") -> str:
    """Marks around the name alone are emphasis. Anything else in them is not the user's own request."""
    inner = quotation[0].strip("`\"'“”‘「」 ")
    return inner if inner.lstrip("$") in (NAME, WORD) else "…"


def _readings(spoken: str) -> Iterator[str]:
    table = resources.table("phrases/invocation")
    for mention in re.finditer(f"[{NAME}{WORD}]", spoken):
        place = mention.start()
        before = re.split(table["clause_start"], spoken[max(0, place - WINDOW) : place])[-1].strip()
        after = re.split(r"(?<=[.!?])\s|(?<=[。\n])", spoken[place + 1 : place + WINDOW])[0].strip()
        name = "tagged" if before.endswith("$") else "bare" if mention[0] == WORD else "ours"
        sides = {"before": before.rstrip("$ "), "after": after, "name": name}
        yield next((rule["reading"] for rule in table["rules"] if _fits(rule, sides)), "bare")


def _fits(rule: dict[str, list[str]], sides: dict[str, str]) -> bool:
    return all(_matches(rule[side], text) for side, text in sides.items() if side in rule)


def _has(sign: str, text: str) -> bool:
    return _matches(resources.table("phrases/invocation")[sign], text)


def _matches(patterns: list[str], text: str) -> bool:
    # Compiling is most of the cost, so ASCII text skips the Chinese patterns. The others must be ASCII.
    return any(re.search(pattern, text, re.ASCII) for pattern in patterns if pattern.isascii() or not text.isascii())
