"""Takes an earlier session's findings to their places in the new version of the material."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from council.judging import corrections, ledger, rules
from council.judging.findings import finder
from council.material import diffs, kinds
from council.material.absences import Absences, omitted
from council.material.secrets import MASK
from council.model.plan import Plan, Source
from council.model.verdict import Finding, Spot
from council.protocols.rereview import revisions
from council.protocols.rereview.record import Carried, Change


def carry(absences: Absences, last_read: Sequence[Source], findings: Sequence[Finding]) -> Carried:
    """`last_read` has each earlier file as it was when a seat last saw it."""
    plan, earlier = absences.plan, absences.earlier
    record, new = earlier.details_as(Carried), plan.material.sources
    renamed = _renamed(plan, earlier, last_read)
    old = [one._replace(path=renamed.get(one.path, one.path)) for one in last_read]
    present = {one.path for one in new}
    unread = absences.unread(old)
    committed = {one.path for one in plan.material.omissions if one.standing == "committed"}
    secret_files = [str(item.path) for item in findings if item.authors == (rules.CODE,) and item.status != "fixed"]
    secret_files = [path for path in secret_files if path not in committed and path not in present]
    withdrawn = [path for path in secret_files if absences.is_withdrawn(path)]
    old = [one for one in old if one.path not in unread]
    masked_changed = _secrets_may_differ(plan, earlier)
    changes = revisions.changes(old, new, MASK if masked_changed else "")
    mover = _Mover(plan, old, changes, renamed)

    blockers = [item for item in findings if item.severity == "blocker"]
    unsettled = [item for item in blockers if item.status in ("open", "accepted-risk")]
    moved = [mover.moved(item) for item in unsettled]
    claims = ledger.claims(*moved)
    closed = [one for one in ledger.claims(*blockers) if one.status in ("dismissed", "downgraded")]
    shown = {one.id for one in ledger.claims(*blockers)}
    ended = [
        *(item for item in record.mended if item.id not in shown),
        *(one for one in blockers if one not in unsettled),
    ]
    images = max(record.images, len(earlier.material.images))
    out_of_sight: set[str | None] = {*unread, *(path for path in secret_files if path not in withdrawn)}
    if unread or len(plan.material.images) < images:
        out_of_sight.add(None)  # A claim without a place may be about any of it.
    if len(plan.material.images) < images:  # With as many as before, one may have been saved under a new name.
        pictured = {one.path for one in claims if one.path and kinds.is_named_like("image", one.path)}
        out_of_sight |= pictured - plan.material.named_images.keys()
    before = {one.path: one for one in old}

    def is_unseen(claim: Finding) -> bool:
        source, doubted = before.get(claim.path or ""), claim.id in record.unseen
        if out_of_sight & {claim.path, *(spot.path for spot in claim.places)} or absences.is_hidden(claim, doubted):
            return True
        return source is not None and absences.is_out_of_view(claim, source, doubted)

    was_in = {one.id: renamed.get(one.path or "", one.path) for one in ledger.claims(*unsettled) if not one.ambiguous}

    def is_only_moved(claim: Finding) -> bool:
        """The same words in another file count as a change, and mend nothing by themselves."""
        return bool(claim.span) and was_in.get(claim.id, claim.path) != claim.path

    return Carried(
        changes=tuple(changes),
        unsettled=tuple(moved),
        closed=(*record.closed, *(one for one in closed if one not in record.closed)),
        mended=tuple(mover.moved(item) for item in ended if any(one.must_pass for one in ledger.claims(item))),
        improvements=tuple(mover.unapplied(_lesser(findings))),
        unread=tuple(sorted(unread)),
        withdrawn=tuple(withdrawn),
        images=images,
        unseen=tuple(one.id for one in claims if is_unseen(one)),
        unchanged=tuple(one.id for one in claims if mover.is_unchanged(one) or is_only_moved(one)),
        masked_changed=masked_changed,
        needs_whole=any(not one.span for one in ledger.claims(*unsettled)),
        asks_each_claim=True,
    )


def _lesser(findings: Iterable[Finding]) -> Iterator[Finding]:
    """The improvements, with the blockers that were found to be small errors."""
    for item in findings:
        if item.severity != "blocker":
            yield item
        elif corrections.is_slip(item):
            yield item._replace(severity="improvement", status="open", correction=True, duplicates=())


def _renamed(plan: Plan, earlier: Plan, last_read: Sequence[Source]) -> dict[str, str]:
    """draft.md may have been saved as draft-2.md. Two files of a diff or of a folder are never one another."""
    old, new = earlier.material.sources, plan.material.sources
    if len(old) != 1 or len(new) != 1 or "diff" in (old[0].kind, new[0].kind):
        return {}
    if omitted(plan, [old[0].path]) or any(one.path == new[0].path for one in last_read):
        return {}
    return {old[0].path: new[0].path}


def _secrets_may_differ(plan: Plan, earlier: Plan) -> bool:
    """Whether a value behind a mark may have changed. Format 1 kept no seal, so there it always may."""
    (salt, seal), (old_salt, old_seal) = (one.material.seal.partition(":")[::2] for one in (plan, earlier))
    return bool(seal) and (not old_seal or (salt == old_salt and seal != old_seal))


class _Mover:
    def __init__(self, plan: Plan, old: Sequence[Source], changes: Sequence[Change], renamed: dict[str, str]) -> None:
        self._plan = plan
        self._old = {one.path: one for one in old}
        self._new = {one.path: one for one in plan.material.sources}
        self._changes = changes
        self._renamed = renamed

    def moved(self, item: Finding) -> Finding:
        lead, *rest = map(self._placed, ledger.claims(item))
        return lead._replace(duplicates=tuple(rest))

    def unapplied(self, improvements: Iterable[Finding]) -> Iterator[Finding]:
        """Those that are not yet applied, and those that have no place in the text to check."""
        for item in improvements:
            moved = self.moved(item)
            if (moved.span and not self._is_applied(moved)) or not item.span:
                yield moved

    def _is_applied(self, item: Finding) -> bool:
        """A replacement that only adds words leaves its quote standing."""
        if not item.replacement or item.quote not in item.replacement or item.path not in self._new:
            return False
        start = item.span[0] - item.replacement.index(item.quote)
        return start >= 0 and self._new[str(item.path)].text.startswith(item.replacement, start)

    def is_unchanged(self, item: Finding) -> bool:
        """Whether the passage of a claim that was moved here is as it was. Its line stands in for a lost quote."""
        if item.path not in self._new or item.path not in self._old:
            return False
        span = item.span or _span_of_line(self._new[str(item.path)], item.line)
        return bool(span) and not any(
            one.path == item.path and one.start < span[1] and span[0] < one.end for one in self._changes
        )

    def _placed(self, item: Finding) -> Finding:
        """A claim keeps its file even where its words are gone, so that it is known when that file is not read."""
        path = self._renamed.get(item.path or "", item.path or "")
        paths = {path, *(self._renamed.get(spot.path, spot.path) for spot in item.places)}
        if item.quote and path in self._new and path not in self._old:  # A reviewer found it outside the diff.
            found = finder(self._plan).find(item.quote, path)
            if found.span and found.path == path and not (found.removed or found.ambiguous):
                return item._replace(**found._asdict())
        if not paths <= self._old.keys():  # It has no place, or one that is unread or outside the material.
            return item
        item = item._replace(path=path)
        if item.ambiguous:
            found = finder(self._plan).find(item.quote, "" if len({spot.path for spot in item.places}) > 1 else path)
            if found.span:
                return item._replace(**found._asdict())
        item = item._replace(ambiguous=False)
        if item.span and (place := self._place(path, *item.span)):
            source, start = self._new[place[0]], place[1]
            span = (start, start + item.span[1] - item.span[0])
            line = item.line if item.removed else _line(source, start)
            return item._replace(path=source.path, span=span, line=line, places=(Spot(source.path, line),))
        was = item.span or _span_of_line(self._old[path], item.line)
        line = _line(self._new[path], self._shifted(path, was[0])) if was and path in self._new else None
        line = item.line if item.removed else line
        return item._replace(span=(), line=line, places=(Spot(path, line),), grounded=None)

    def _shifted(self, path: str, place: int) -> int:
        """A place in the old text, in the new one. Within a change, it is where that change starts."""
        above = [one for one in self._changes if one.path == path and one.old_start <= place]
        if not above:
            return place
        past = place - above[-1].old_start - len(above[-1].before)
        return above[-1].start if past < 0 else above[-1].end + past

    def _place(self, path: str, start: int, end: int) -> tuple[str, int] | None:
        """Where these words stand now. The same words in another, unchanged passage do not count."""
        words = self._old[path].text[start:end]
        if not words:
            return None
        here = [one for one in self._changes if one.path == path]
        touching = [one for one in here if one.old_start < end and start < one.old_start + len(one.before)]
        if not touching and path in self._new:
            # Blank lines and a diff's headers are no change, and yet they move what follows them.
            found = _nearest(self._new[path].text, words, self._shifted(path, start))
            if found >= 0:
                return path, found
        for one in (*touching, *self._changes):
            text = self._new[one.path].text if one.path in self._new else ""
            if (found := text.find(words, max(0, one.start - len(words) + 1), one.end + len(words) - 1)) >= 0:
                return one.path, found
        return None


def _nearest(text: str, words: str, place: int) -> int:
    found = [at for at in (text.find(words, place), text.rfind(words, 0, place + len(words))) if at >= 0]
    return min(found, key=lambda at: abs(at - place), default=-1)


def _numbers(source: Source) -> Sequence[int | None]:
    """A removed line has the number of the line that follows it."""
    if source.kind != "diff":
        return range(1, source.text.count("\n") + 2)
    numbering = diffs.Numbering(source.text)
    return [
        row.new if row.marker == "-" else numbering.at(index)[0] if row.marker else None
        for index, row in enumerate(numbering.rows)
    ]


def _line(source: Source, place: int) -> int | None:
    numbers = _numbers(source)
    return numbers[min(source.text.count("\n", 0, place), len(numbers) - 1)] if numbers else None


def _span_of_line(source: Source, line: int | None) -> tuple[int, ...]:
    start = 0
    span: tuple[int, ...] = ()
    for text, number in zip(source.text.split("\n"), _numbers(source)):
        if line and number == line:  # In a diff the last one, since removed lines above it share its number.
            span = (start, start + len(text) + 1)
        start += len(text) + 1
    return span
