"""Takes the author's name out of a member's own words. The patterns are in data/signatures.json."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from council.base import resources
from council.base.records import NamedTuple
from council.model import roles
from council.model.plan import Plan
from council.model.terms import SeatKind

_SENTENCE_START = r"(?:^|(?<=[.!?:;] )|(?<=[。！？：])|(?<=^[-*] ))"
# Each name is swapped for a private-use character, so that the long patterns compile once, whoever is named.
_FIRST_MARK, _MARKS = 0x10F000, 4000


class _Patterns(NamedTuple):
    opening: re.Pattern[str]
    aside: re.Pattern[str]
    closing: re.Pattern[str]
    label: re.Pattern[str]


class Anonymiser:
    def __init__(self, names: Sequence[str], titles: Sequence[str], material_texts: Sequence[str]) -> None:
        self._names = sorted(set(filter(None, names)), key=lambda name: (-len(name), name))
        self._words = [*self._names, *sorted(set(filter(None, titles)), key=lambda title: (-len(title), title))]
        self._material = material_texts
        self._used: dict[str, bool] = {}

    def clean(self, text: str) -> str:
        """Signatures and self-introductions go. Any other mention is replaced, unless the material uses that name."""
        present = self._present(text)
        if not present:
            return text
        patterns = _patterns()
        spelt: dict[int, str] = {}

        def stand_in(found: re.Match[str]) -> str:
            spelt[_FIRST_MARK + len(spelt)] = found[0]
            return chr(_FIRST_MARK + len(spelt) - 1)

        marked = re.sub("|".join(map(re.escape, present)), stand_in, text.strip(), count=_MARKS, flags=re.IGNORECASE)
        cleaned = patterns.closing.sub("", marked)
        # "Sam: book the van" assigns a task when the material has a Sam.
        label = patterns.label.match(cleaned)
        if label and not any(name in label[0].translate(spelt) and self._is_used(name) for name in self._names):
            cleaned = cleaned[label.end() :]
        for _ in range(2):  # "I am Ada. As the structure editor, ..." opens twice.
            cleaned = patterns.opening.sub(_reopen, cleaned)
        cleaned = self._replace_mentions(patterns.aside.sub("", cleaned).translate(spelt))
        return text if cleaned == text.strip() else cleaned.strip()

    def _present(self, text: str) -> tuple[str, ...]:
        """The names and titles that may be in a text. Most texts have none, and so compile no pattern."""
        lowered = text.lower()
        found = [word for word in self._words if word.lower() in lowered]
        whole = set(re.findall("[a-z]+", lowered)) if found else set()
        return tuple(word for word in found if not word.isascii() or not word.isalpha() or word.lower() in whole)

    @cached_property
    def _mention(self) -> re.Pattern[str]:
        # A single name counts only as spelt, which leaves "grace" and "ADA" alone.
        one = "|".join(f"(?i:{_whole(name)})" if " " in name else _whole(name) for name in self._names)
        return re.compile(f"(?:{one})(?:[ ·]?(?:{one})){{0,2}}" if one else "(?!)")

    def _mentions(self, text: str) -> Iterator[re.Match[str]]:
        """Where a name means the person, and is no part of a term, a path or someone else's name."""
        table = resources.table("signatures")
        for found in self._mention.finditer(text):
            before, after = text[max(0, found.start() - 30) : found.start()], text[found.end() : found.end() + 30]
            is_full = " " in found[0] or "·" in found[0]
            if is_full or not (re.search(table["ordinary_before"], before) or re.match(table["ordinary_after"], after)):
                yield found

    def _is_used(self, name: str) -> bool:
        """Whether the material has this name or its surname, or in full the persona that it is a spelling of."""
        if name not in self._used:
            parts = re.split("[ ·]", name)
            personas = [role.name for role in roles.every().values() if parts[-1] in role.aliases]
            self._used[name] = any(self._occurs(spelling) for spelling in {name, parts[-1], *personas} if spelling)
        return self._used[name]

    def _occurs(self, name: str) -> bool:
        ordinary = resources.table("signatures")["ordinary_after"]
        # "Sam Lee" in the material makes "Sam" its word; "Turing-complete" does not do that for "Turing".
        pattern = re.compile(f"{_whole(name)}(?:(?= [A-Z]|·)|(?!{ordinary}))")
        return any(name in text and pattern.search(text) for text in self._material)

    def _replace_mentions(self, text: str) -> str:
        stand_ins = resources.table("signatures")["stand_in"]
        pieces, position = [], 0
        for found in self._mentions(text):
            if self._is_used(found[0]):
                continue
            before = text[max(0, found.start() - 3) : found.start()]
            is_chinese = re.search("[\u4e00-\u9fff]", before + text[found.start() : found.end() + 3])
            stand_in = stand_ins["zh" if is_chinese else "en"]
            if not before or before.endswith((". ", "! ", "? ", "\n")):
                stand_in = stand_in.capitalize()
            pieces += [text[position : found.start()], stand_in]
            position = found.end()
        return "".join([*pieces, text[position:]])


def _whole(word: str) -> str:
    """A pattern for the word that does not match inside a longer Latin one."""
    return rf"(?<![A-Za-z0-9_]){re.escape(word)}(?![A-Za-z0-9_])" if word.isascii() else re.escape(word)


@cache
def _patterns() -> _Patterns:
    table = resources.table("signatures")
    one = f"[*_]{{0,2}}(?-i:[{chr(_FIRST_MARK)}-{chr(_FIRST_MARK + _MARKS)}])(?![a-z0-9])[*_]{{0,2}}·?"
    who = table["who"].replace("<one>", one)

    def pattern(form: str, alternatives: Sequence[str]) -> re.Pattern[str]:
        return re.compile(form.format("|".join(alternatives)).replace("<who>", who), re.IGNORECASE | re.MULTILINE)

    return _Patterns(
        pattern(_SENTENCE_START + "(?:{}) ?(?P<word>(?-i:[a-z]+)(?=[ ,'’]))?", table["openings"]),
        pattern("{}", table["asides"]),
        pattern(" ?(?:{})", table["closings"]),
        pattern("{}", [table["label"]]),
    )


def _reopen(found: re.Match[str]) -> str:
    """The word after an introduction now starts the sentence."""
    return (found["word"] or "").capitalize()


def of(plan: Plan, *kinds: SeatKind) -> Anonymiser:
    """Hides the personas in seats of those kinds."""
    personas = [role for seat in plan.of_kind(*kinds) if (role := roles.every()[seat.role]).name]
    names = [name for role in personas for name in (role.name, *role.aliases)]
    titles = [role.title(plan.request.domain, language) for role in personas for language in resources.LANGUAGES]
    return Anonymiser(names, titles, plan.texts)
