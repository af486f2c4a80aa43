"""Sizes text in o200k tokens without a tokenizer, and tells English from Chinese."""

from __future__ import annotations

import re
from functools import cache

from council.base import resources

MAX_PROMPT = 1_048_576  # In characters. Codex refuses a longer one, whatever the model could hold.

_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))
_HAN = "[\u3400-\u9fff]"
_KANA_OR_HANGUL = "[\u3041-\u30fa\uac00-\ud7a3]"
_QUOTED = r'`[^`]{0,2000}`|"[^"\n]{0,200}"|“[^“”\n]{0,200}”|「[^「」\n]{0,200}」|《[^《》\n]{0,200}》'
_SAMPLE = 20_000


def count(text: str) -> int:
    """A weighted count of short patterns in the text's shape. `tests.bench.tokens --fit` finds the weights."""
    if not text:
        return 0
    weights = resources.table("tokens")["weights"].values()
    estimate: float = sum(weight * times for weight, times in zip(weights, tally(text)))
    return max(round(estimate), 1 + len(text) // 16)  # Some weights are negative, and odd text could sum to nothing.


def tally(text: str) -> list[int]:
    """How often each weighted pattern occurs. One that starts with "=" lists words, whose counts are added up."""
    shape = _shape(text)
    return [
        sum(map(text.count, pattern[1:].split("|"))) if pattern.startswith("=") else shape.count(pattern.encode())
        for pattern in resources.table("tokens")["weights"]
    ]


def _shape(text: str) -> bytes:
    """One letter for each character, naming its class. The first byte in UTF-8 is enough to tell the script."""
    return b" " + text.encode("utf-8", "replace").translate(_classes(), _CONTINUATION_BYTES)


@cache
def _classes() -> bytes:
    classes = bytearray(b"." * 256)
    for letter, spans in resources.table("tokens")["classes"].items():
        for span in spans.split():
            for byte in range(int(span[:2], 16), int(span[-2:], 16) + 1):
                classes[byte] = ord(letter)
    return bytes(classes)


def language_of(text: str) -> str:
    """Chinese is "zh", any other words are "en", and a text without words is ""."""
    sample = text.lstrip()[:_SAMPLE]
    if not any(character.isalpha() for character in sample):
        return ""
    if b"H" not in _shape(sample):
        return "en"
    own_words = re.sub(_QUOTED, " ", sample)
    if any(character.isalpha() for character in own_words):
        sample = own_words
    han = "".join(re.findall(_HAN, sample))
    if not han or len(re.findall(_KANA_OR_HANGUL, sample)) * 5 > len(han):
        return "en"

    # Names and terms cross between the languages, but the small words that hold a sentence together do not.
    grammar = resources.table("tokens")["grammar"]
    words = re.findall(r"(?<![A-Za-z0-9_./-])[A-Za-z]+(?![A-Za-z0-9_/-]|\.[A-Za-z])", sample)
    small_words = set(grammar["en"].split())
    english = sum(word.lower() in small_words for word in words)
    chinese = sum(han.count(word) for word in grammar["zh"].split())
    return "zh" if len(han) + 8 * chinese > len(words) + 8 * english else "en"
