"""A replacement: how it is fitted to the words that were really found, and what it changes."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, Optional

from council.base.records import NamedTuple
from council.material import folding
from council.material.diffs import shared
from council.material.quotes import Found
from council.model.verdict import Finding

# Scripts that put spaces between words. A class of the others, which is larger, takes a millisecond to compile.
SPACED = r"(?=[\x00-\u2e7f\U00040000-\U0010ffff])"
# A word, a number, an ellipsis, a run of spaces, or any other character. A Chinese character is a word.
_TOKEN = rf"\d+(?:[.,]\d+)*|(?:{SPACED}[^\W\d][\u0300-\u036f]*)+|\.{{3}}|\s+|."
_MOST_TOKENS = 600  # Comparing takes quadratic time, and a longer quote must be exact.
_ELLIPSIS = r"\.{3}|…"
_REACH = 600  # Characters on each side of a quote that a replacement may have retyped.
_STOPS = frozenset(".,!?。，！？")
_NULLS = ("null", "none", "nil", "na", "notapplicable", "无", "無", "不适用")
_EMPTY_VALUE = r"(?i)undefined|null|none|nil|nan|true|false|-?[\d.]+|[^a-z]{1,2}"
# Words that grammar often calls for, and that are no names.
_COMMON = (
    "a an the this that these those it its he she we they you me him her us them his our their your my there "
    "who whom whose which what is are was were has have had do does did fewer less more most many much some any "
    "each every no not and or but if than then as at by for from in of on to too with"
)
_CONTEXT = 12  # Characters, rounded up to a whole word.


class Edit(NamedTuple):
    span: tuple[int, ...]
    old: str
    new: str


class Difference(NamedTuple):
    before: str
    wrong: str
    right: str
    after: str


def may_mean_null(quote: str, replacement: str, reasons: str) -> bool:
    """Whether "null" or its like may stand for no replacement, and not for those letters.

    They are meant where they respell the quote, or where the seat's `reasons` ask for them in place of a bare value.
    """
    old, new = (re.sub(r"[\W_]", "", text).lower() for text in (quote, replacement))
    word = replacement.strip(" .。")
    if new not in _NULLS or sorted(old) == sorted(new):
        return False
    said = [line for line in reasons.split("\n") if line.strip(" .。") != word]
    is_named = any(re.search(rf"(?<![A-Za-z]){re.escape(word)}(?![A-Za-z])", line) for line in said)
    return not (is_named and re.fullmatch(_EMPTY_VALUE, quote.strip()))


def fitted(quote: str, replacement: str, found: Found, usage: Iterable[str]) -> Optional[Edit]:
    """The change that a seat made to its quote, made to the words that were found. None if that would be a guess.

    `usage` has texts that may show whether a word is a name.
    """
    quote, replacement = (text.replace("\r\n", "\n") for text in (quote, replacement))
    if quote.strip() != found.text:
        quote, replacement = _in_its_form(quote, replacement, found.text)
    if found.in_diff:
        quote, replacement = _without_markers(quote, replacement, found.text)
    (start, end), old = found.span, found.text
    lead, trail = quote[: len(quote) - len(quote.lstrip())], quote[len(quote.rstrip()) :]
    # The search ignores the spaces around a quote. They matter only where the replacement changes them.
    if replacement.startswith(lead):
        quote, replacement = quote[len(lead) :], replacement[len(lead) :]
    elif found.before.endswith(lead):
        start, old = start - len(lead), lead + old
    else:
        quote, replacement = quote.lstrip(), replacement.lstrip()
    if replacement.endswith(trail):
        quote, replacement = quote.rstrip(), replacement.removesuffix(trail)
    elif found.after.startswith(trail):
        end, old = end + len(trail), old + trail
    else:
        quote, replacement = quote.rstrip(), replacement.rstrip()
    new = replacement if quote == old else _carried_over(quote, replacement, old)
    if new is not None and old == found.text:
        new = _in_its_case(quote, new, old, usage)
        new = new and _without_neighbours(new, found)
    if new is None or new == old or _abridges(old, new):
        return None
    return Edit((start, end), old, new) if new or "\n" in old else _deletion(found, (start, end), old)


def _in_its_form(quote: str, replacement: str, found: str) -> tuple[str, str]:
    """An accent is part of its letter or a character of its own. The file's way is kept."""
    from unicodedata import is_normalized, normalize

    form: Literal["NFC", "NFD"] = "NFC" if is_normalized("NFC", found) else "NFD"
    if is_normalized(form, quote):
        return quote, replacement
    return normalize(form, quote), normalize(form, replacement)


def _deletion(found: Found, span: tuple[int, int], old: str) -> Edit:
    """A word between two spaces takes just one of them with it. Indentation stays."""
    (start, end), before, after = span, found.before, found.after
    if old != found.text:
        took_both = old[0] == old[-1] == " " and before[-2:].strip() and after[:2].strip()
        return Edit(span, old, " " if took_both else "")
    if before.endswith(" ") and before.strip() and re.match(r" |$|[.,;:!?)\]”]+(?!\w)", after):
        return Edit((start - 1, end), f" {old}", "")
    if after.startswith(" ") and (not before.strip() or before[-1] in "([“"):
        return Edit((start, end + 1), f"{old} ", "")
    return Edit(span, old, "")


def _in_its_case(quote: str, new: str, old: str, usage: Iterable[str]) -> Optional[str]:
    """A seat that gave its quote's first letter the wrong case has done the same in the replacement."""
    typed, real, first = quote[:1], old[:1], new[:1]
    if typed == real or typed.lower() != real.lower() or first.isupper() != typed.isupper():
        return new
    if re.match(r"I\b|\w+[A-Z]", new):
        return new
    is_name = first.isupper() and _is_name(re.findall(r"\w+", new)[0], usage)
    return None if is_name is None else new if is_name else first.swapcase() + new[1:]


def _is_name(word: str, usage: Iterable[str]) -> Optional[bool]:
    """Whether a word keeps its capital within a sentence. None where the texts show neither way, or both."""
    if word.lower() in _COMMON.split():
        return False
    text = "\n".join(usage)
    capital = re.search(rf"{word}\b(?<=[\w,] {word})", text)
    small = re.search(rf"{word.lower()}\b(?<!\w{word.lower()})", text)
    return None if bool(capital) == bool(small) else bool(capital)


def _without_neighbours(new: str, found: Found) -> str:
    """A seat may quote a word and retype its sentence. What stands beside the quote must not be there twice."""
    old, words = (re.findall(_TOKEN, text) for text in (found.text, new))
    reach = min(len(new) + 1, _REACH)  # It cannot have retyped more than it holds.
    before, after = (re.findall(_TOKEN, text) for text in (found.before[-reach:], found.after[:reach]))
    words = words[: len(words) - _retyped(words, old, after)]
    return "".join(words[_retyped(words[::-1], old[::-1], before[::-1]) :])


def _retyped(new: list[str], old: list[str], following: list[str]) -> int:
    """How many of the last tokens of `new` are those that follow `old` in the file."""
    if old[-1:] == new[-1:]:
        return 0
    for size in range(min(len(new) - 1, len(following)), 0, -1):
        if new[-size:] == following[:size]:
            text = "".join(following[:size])
            # A bracket or one Chinese character may well be needed twice.
            if sum(map(str.isalnum, text)) > 1 or text in _STOPS:
                return size
    return 0


def _without_markers(quote: str, replacement: str, found: str) -> tuple[str, str]:
    """A quote from a diff may have its markers, and then its replacement may too."""
    if quote.strip() == found:
        return quote, replacement
    for skipped in (0, 1):  # A quote that starts within a line has no marker there.
        bare = _new_side(quote, skipped)
        if bare.strip() == found:
            lines = replacement.split("\n")[skipped:]
            marked = all(line[:1] in "+- " for line in lines) and any(line.startswith("+") for line in lines)
            return bare, _new_side(replacement, skipped) if marked else replacement
    return quote, replacement


def _new_side(text: str, skipped: int) -> str:
    lines = text.split("\n")
    return "\n".join([*lines[:skipped], *(line[1:] for line in lines[skipped:] if not line.startswith("-"))])


def _abridges(old: str, new: str) -> bool:
    """Whether the replacement has an ellipsis in place of words that the seat meant to keep."""
    return len(re.findall(_ELLIPSIS, new)) > len(re.findall(_ELLIPSIS, old)) and len(new) < len(old) - 3


def _carried_over(quote: str, replacement: str, found: str) -> Optional[str]:
    """Makes the seat's changes in `found`, where its quote was inexact. None if some changed words are not there."""
    from difflib import SequenceMatcher

    typed, wanted, real = (re.findall(_TOKEN, text) for text in (quote, replacement, found))
    if max(map(len, (typed, wanted, real))) > _MOST_TOKENS:
        return None
    forwards, backwards = _aligned(typed, real), _aligned(typed[::-1], real[::-1])
    where = {at: to for at, to in forwards.items() if backwards.get(len(typed) - 1 - at) == len(real) - 1 - to}
    same_indents = re.findall(r"\n\W*", quote) == re.findall(r"\n\W*", found)
    result = list(real)
    for kind, first, last, start, end in reversed(SequenceMatcher(None, typed, wanted, False).get_opcodes()):
        if kind == "equal":
            continue
        if not same_indents and "\n" in "".join(wanted[start:end]):
            return None
        at = where[first - 1] + 1 if first == last and first - 1 in where else where.get(first)
        if at is None or any(where.get(first + step) != at + step for step in range(last - first)):
            return None
        result[at : at + last - first] = wanted[start:end]
    return "".join(result)


def _aligned(typed: Sequence[str], real: Sequence[str]) -> dict[int, int]:
    from difflib import SequenceMatcher
    from unicodedata import normalize

    one, other = (
        [" " if word.isspace() else folding.fold(normalize("NFC", word)).strip() for word in words]
        for words in (typed, real)
    )
    blocks = SequenceMatcher(None, one, other, False).get_matching_blocks()
    return {at + step: to + step for at, to, size in blocks for step in range(size)}


def difference(item: Finding) -> Difference:
    """The whole words that its replacement changes, and a few on each side."""
    old, new = (re.findall(_TOKEN, text) for text in (item.quote, item.replacement or ""))
    head = shared(old, new)
    tail = shared(old[head:][::-1], new[head:][::-1])
    before, after = _nearest(old[:head][::-1])[::-1], _nearest(old[len(old) - tail :])
    return Difference(*map("".join, (before, old[head : len(old) - tail], new[head : len(new) - tail], after)))


def _nearest(words: Sequence[str]) -> list[str]:
    kept, size = [], 0
    for word in words:
        if size >= _CONTEXT:
            break
        kept.append(word)
        size += 2 if word >= "\u2e80" else len(word)
    return kept


def change(item: Finding) -> tuple[Optional[str], int, str, str]:
    """What an editable finding does to its file: equal for two that do the same, however much each one quotes."""
    old, new = item.quote, item.replacement or ""
    tail = shared(old[::-1], new[::-1])
    old, new = old[: len(old) - tail], new[: len(new) - tail]
    head = shared(old, new)
    return item.path, item.span[0] + head, old[head:], new[head:]


def withheld(item: Finding) -> Finding:
    """The finding with its replacement moved into its fix, where a person can read it and `apply` will not make it."""
    fix = item.fix if (item.replacement or "") in item.fix else f"{item.fix} → {item.replacement}".strip()
    return item._replace(replacement=None, fix=fix)


def is_slip(blocker: Finding) -> bool:
    """Whether it was closed as a real but small error, and so is listed with the corrections."""
    return (
        blocker.status == "downgraded" and blocker.editable and all(one.ruling != "refuted" for one in blocker.checks)
    )


def same_outcome(one: Finding, other: Finding) -> bool:
    """Whether two edits of overlapping quotes leave the same text, as dropping either half of "to to" does."""
    first, second = sorted((one, other), key=lambda item: item.span)
    offset = second.span[0] - first.span[0]
    whole = first.quote + second.quote[max(0, len(first.quote) - offset) :]
    if one.path != other.path or offset >= len(first.quote) or not whole.startswith(second.quote, offset):
        return False
    by_first = f"{first.replacement}{whole[len(first.quote) :]}"
    return by_first == f"{whole[:offset]}{second.replacement}{whole[offset + len(second.quote) :]}"


def includes(long: Finding, short: Finding) -> bool:
    """Whether one edit makes the other's change, among changes of its own."""
    _, start, old, new = change(short)
    at, whole = start - long.span[0], long.replacement or ""
    if at < 0 or at + len(old) > len(long.quote):
        return False
    texts = long.quote, long.quote[:at] + new + long.quote[at + len(old) :], whole
    first, mended, last = (re.findall(_TOKEN, text) for text in texts)
    if max(len(first), len(last)) > _MOST_TOKENS:
        return False
    return _distance(first, mended) + _distance(mended, last) <= _distance(first, last)


def _distance(one: list[str], other: list[str]) -> int:
    """How many tokens must go or come."""
    from difflib import SequenceMatcher

    kept = sum(block.size for block in SequenceMatcher(None, one, other, False).get_matching_blocks())
    return len(one) + len(other) - 2 * kept


def is_typo(item: Finding) -> bool:
    """Whether it mends a spelling or a doubled word. A new ending or number may clash with a change nearby."""
    before, wrong, right, after = difference(item)
    if not right:
        return wrong.split() in (before.split()[-1:], after.split()[:1])
    if not (wrong + right).isalpha():
        return False
    if len(wrong) == len(right) == 1:
        return wrong >= "\u2e80" and not (wrong.isnumeric() or right.isnumeric())
    head, tail = shared(wrong, right), shared(wrong[::-1], right[::-1])
    is_slip_inside = head > 0 and tail > 0 and head + tail >= max(4, len(wrong) - 2, len(right) - 2)
    return sorted(wrong) == sorted(right) or is_slip_inside


def overlap(one: Finding, other: Finding) -> bool:
    """Whether two editable findings change the same characters, or ones that touch."""
    (path, start, old, _), (other_path, other_start, other_old, _) = change(one), change(other)
    return path == other_path and start <= other_start + len(other_old) and other_start <= start + len(old)
