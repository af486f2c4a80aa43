"""One file's bytes with findings applied: as edits in a text file, and as tracked changes in a Word document."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Sequence
from itertools import accumulate

from council.base.errors import CouncilError
from council.base.messages import Message
from council.base.records import NamedTuple
from council.editing import placing, text, write_back
from council.editing.placing import Outcome, Placed
from council.editing.text import Text
from council.material import readers, secrets
from council.model.plan import Source
from council.model.verdict import Finding

_LONGEST_STAND_IN = len("[picture 000000 left out]")


class Revised(NamedTuple):
    shown: str  # The text before the edits, as seats would see it.
    placed: list[Placed]
    content: bytes = b""
    comments: int = 0

    @property
    def ready(self) -> list[Placed]:
        return sorted((one for one in self.placed if one.outcome == "ready"), key=lambda one: (one.start, one.end))


class Choice(NamedTuple):
    """What to do to one source."""

    source: Source
    known: Sequence[Finding]  # Every replacement that may have been made in it, the weightiest first.
    wanted: Collection[Finding]
    undo: bool = False

    def placed(self, now: str) -> list[Placed]:
        return placing.place(self.source, now, self.known, self.wanted, self.undo)


def plain(choice: Choice, content: bytes, codec: str) -> Revised:
    revised = Revised("", [])

    def change(now: Text) -> Text:
        nonlocal revised
        placed = [one._replace(outcome=_checked(now, one, codec)) for one in choice.placed(now.shown)]
        revised = Revised(now.shown, placed)
        return now.with_all([(one.start, one.end, one.new) for one in revised.ready])

    content = write_back.edited(content, codec, change)
    return revised._replace(content=content)


def _checked(now: Text, one: Placed, codec: str) -> Outcome:
    """One edit that cannot be saved must not cost the others."""
    if one.outcome != "ready":
        return one.outcome
    before = now.shown[max(0, one.start - _LONGEST_STAND_IN) : one.start]
    after = now.shown[one.end : one.end + _LONGEST_STAND_IN]
    if re.findall(secrets.STAND_IN, before + one.old + after) != re.findall(secrets.STAND_IN, before + one.new + after):
        return "masked"
    try:
        if secrets.MASK in one.old:
            now.spliced(one.start, one.end, one.new)
        saved = one.new.encode(codec).decode(codec)
    except CouncilError:
        return "masked"
    except UnicodeError:
        return "encoding"
    return "ready" if saved == one.new and "\0" not in saved else "encoding"


def word(choice: Choice, content: bytes, remarks: Sequence[Finding], comment: Callable[[Finding], str]) -> Revised:
    """`remarks` have no replacement. They become comments, and so does a replacement that cannot be tracked."""
    from council.editing.word import Mark, mark_up

    reading = readers.read(choice.source.path, content)
    whole = reading.text
    hidden = secrets.spans(whole)
    now = text.of(whole, hidden)
    if text.of(whole).shown != whole:
        cause = Message("{path} holds line ends that Word does not write.", path=choice.source.path)
        raise CouncilError(cause, "Save it again in Word.")
    growth = [0, *accumulate(end - start - len(secrets.MASK) for start, end in hidden)]
    masks = [start - grown for (start, _), grown in zip(hidden, growth)]

    def real(start: int, end: int) -> tuple[int, int]:
        return start + growth[bisect_left(masks, start)], end + growth[bisect_left(masks, end)]

    placed = [one._replace(outcome=_checked(now, one, "utf-8")) for one in choice.placed(now.shown)]
    placed = [one._replace(outcome="masked") if secrets.MASK in one.old else one for one in placed]
    tracked = [number for number, one in enumerate(placed) if one.outcome == "ready"]
    marks = []
    for one in (placed[number] for number in tracked):
        said = comment(one.finding._replace(replacement=None, fix="")) if one.finding.holds else ""
        marks.append(Mark(real(one.start, one.end), one.new, said))
    others = [*remarks, *(one.finding for one in placed if one.outcome not in ("ready", "done", "twin"))]
    here = [item for item in others if item.span and item.path == choice.source.path and not item.ambiguous]
    spans = placing.passages(choice.source, now.shown, here)
    for item in others:
        quote = f"“{item.quote}”\n" if item.quote and item not in spans else ""
        marks.append(Mark(real(*spans[item]) if item in spans else None, None, quote + comment(item)))
    marked = mark_up(choice.source.path, content, marks, reading=reading)
    for index, obstacle in marked.untracked.items():
        placed[tracked[index]] = placed[tracked[index]]._replace(outcome="commented", detail=obstacle)
    comments = sum(bool(mark.comment) or index in marked.untracked for index, mark in enumerate(marks))
    return Revised(now.shown, placed, marked.data, comments)
