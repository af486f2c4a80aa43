"""Merges a topic, its constraints and its background, without repeats and without secrets.

A repeat that stays costs a few tokens, and a line of code that goes changes the meaning. So only whole texts and
plain sentences are ever removed, and what stays is kept as it was written.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from council.base import tokens
from council.base.jsondata import Json
from council.material import secrets

_CODE_MARKS = frozenset("={}[]<>|\\_#@$\t")
_BULLETS = ("- ", "* ", "• ")
_VERBATIM = ('"""', "'''", "<<", "<pre", "@@")
_PRONOUNS = ("It ", "Its ", "They ", "He ", "She ", "That ", "它", "他", "她")
_WIDTHS = str.maketrans("，：；！？（）", ",:;!?()")


def compile_context(topic: str, constraints: Iterable[str], contexts: Iterable[str]) -> Json:
    limits = _filled(constraints)
    given = [topic, *limits, *_filled(contexts)]
    masked = [secrets.mask(text.replace("\r\n", "\n")) for text in given]
    topic, *texts = (text for text, _ in masked)
    kept = unique(texts[: len(limits)])
    context, repeats = _without_repeats(texts[len(limits) :], {_key(text) for text in (topic, *kept)})
    return {
        "version": 1,
        "topic": topic.strip(),
        "constraints": list(kept),
        "context": context,
        "duplicates_removed": len(limits) - len(kept) + repeats,
        "secrets_masked": sum(times for _, times in masked),
        "estimated_tokens": {
            "before": sum(tokens.count(text) for text in given),
            "after": sum(tokens.count(text) for text in (topic.strip(), *kept, *context)),
        },
    }


def unique(constraints: Iterable[str]) -> tuple[str, ...]:
    """The first wording of each constraint, in order. Blank ones go."""
    first: dict[str, str] = {}
    for constraint in _filled(constraints):
        text = constraint.strip("\n") if "\n" in constraint.strip() else constraint.strip()
        first.setdefault(_key(text), text)
    return tuple(first.values())


def _filled(texts: Iterable[str]) -> list[str]:
    unmarked = (text.lstrip("\ufeff") for text in texts)
    return [text for text in unmarked if text.strip()]


def _key(text: str) -> str:
    """What two wordings of a sentence share. Case counts after the first letter, since names in code differ by it."""
    if not _CODE_MARKS.isdisjoint(text) or any(mark in text for mark in ("\n", "`", '"', " '", "('")):
        return text
    text = text.strip()
    words = (text[2:] if text.startswith(_BULLETS) else text).translate(_WIDTHS).split()
    if len(words) > 1 and words[0].istitle():
        words[0] = words[0].lower()
    # A space beside a Chinese character is a matter of taste.
    key = re.sub(r" (?=[^\x00-\x7f])|(?<=[^\x00-\x7f]) ", "", " ".join(words))
    return key[:-1] if key.endswith(("。", "!", ".")) and key[-2:-1].isalnum() else key


def _without_repeats(texts: list[str], said: set[str]) -> tuple[list[str], int]:
    """The texts that add something, and the number of repeats removed. `said` grows by what is kept."""
    kept: list[str] = []
    repeats = 0
    for text in (text.strip("\n") for text in texts):
        key = text if text[0].isspace() else _key(text)
        if key in said:
            repeats += 1
            continue
        lines, removed = _fresh_lines(text, said)
        said.add(key)
        repeats += removed
        if rest := "\n".join(lines).strip("\n"):
            kept.append(rest)
    return kept, repeats


def _fresh_lines(text: str, said: set[str]) -> tuple[list[str], int]:
    """A text's lines without its repeated sentences, and how many of those there were."""
    lines: list[str] = []
    removed = 0
    fence = ""
    verbatim = False  # Unfenced code has opened a long string or a hunk, and we cannot tell where it ends.
    for line in text.split("\n"):
        bare = line.strip()
        if fence:
            fence = "" if bare.startswith(fence) and not bare.strip(fence[0]) else fence
        elif bare.startswith(("```", "~~~")):
            fence = bare[0] * (len(bare) - len(bare.lstrip(bare[0])))
        elif not verbatim and _is_sentence(line):
            if _key(line) in said:
                removed += 1
                continue
            said.add(_key(line))
        elif bare:
            said = set()  # Under another heading, the same sentence is a new fact.
            verbatim = verbatim or any(mark in bare for mark in _VERBATIM) or bare.count("`") % 2 == 1
        lines.append(line)
    return lines, removed


def _is_sentence(line: str) -> bool:
    """Whether a line is surely prose, and means the same wherever it stands."""
    bullet = line.startswith(_BULLETS)
    text = (line[2:] if bullet else line).rstrip()
    if not text[:1].isalpha() or not _CODE_MARKS.isdisjoint(text) or "(" in text or text.startswith(_PRONOUNS):
        return False
    if text.count("`") % 2:
        return False
    if text.endswith(("。", "！", "？")):
        return True
    if "\u4e00" <= text[0] <= "\u9fff":
        return len(text) > 4 and not text.endswith((":", "：", ",", ";"))
    words = text.split()
    return len(words) > 2 and words[0].istitle() and text[-2].isalnum() and (bullet or text.endswith((".", "!", "?")))
