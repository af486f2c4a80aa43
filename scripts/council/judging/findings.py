"""Gives what a seat raised its id, and the place of its quote in the material."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from council.judging import corrections
from council.material import quotes
from council.model.answers import Raised
from council.model.plan import Plan
from council.model.verdict import Finding, Spot

_cached_finder = lru_cache(maxsize=2)(quotes.Finder)


def finder(plan: Plan) -> quotes.Finder:
    """A quote of the request or of a reference is true, but has no place in the material."""
    others = (plan.request.topic, *plan.request.constraints)
    guidance = (one.text for one in plan.guidance if one.kind in ("reference", "brief", "rules"))
    return _cached_finder(plan.material, (*others, *guidance))


def looked_up(plan: Plan, item: Raised) -> quotes.Place:
    replaced = item.replacement not in (None, item.quote)
    return finder(plan).find(item.quote, item.path, item.said_line, item.preceded_by, replaced)


def read(plan: Plan, author: str, prefix: str, raised: Iterable[Raised], first: int = 1) -> list[Finding]:
    return [_finding(plan, author, f"{prefix}{number}", item) for number, item in enumerate(raised, first)]


def _finding(plan: Plan, author: str, name: str, item: Raised) -> Finding:
    if item.replacement and corrections.may_mean_null(item.quote, item.replacement, f"{item.claim}\n{item.fix}"):
        item = item._replace(replacement=None)
    place = _place(plan, item)
    finding = Finding(
        id=name,
        severity="blocker" if item.severity == "blocker" else "improvement",
        claim=item.claim,
        quote=item.quote,
        fix=item.fix,
        script=(item.script or "").strip() if item.severity == "blocker" else "",
        authors=(author,),
        option=item.option.strip(),
        correction=item.severity == "correction",
        **place._asdict(),
    )
    if item.replacement is None or item.replacement == item.quote:
        return finding
    found = finder(plan).found(place)
    usage = (item.claim, item.fix, *(one.text for one in plan.material.sources if one.path == place.path))
    if found and (edit := corrections.fitted(item.quote, item.replacement, found, usage)):
        return finding._replace(span=edit.span, quote=edit.old, replacement=edit.new)
    return corrections.withheld(finding._replace(replacement=item.replacement))


def _image(plan: Plan, item: Raised) -> str:
    """The image that a finding is about, by the name or the path that its seat was given."""
    images, said = plan.material.named_images, item.path.strip().replace("\\", "/")
    for number, (name, path) in enumerate(images.items(), 1):
        if said in (name, path.replace("\\", "/")) or said.rpartition("/")[2].startswith(f"image-{number}."):
            return name
    alike = [name for name in images if name.rpartition("/")[2] == said.partition(" (")[0].rpartition("/")[2]]
    is_all_there_is = len(images) == 1 and not plan.material.sources and not said
    return alike[0] if len(alike) == 1 else next(iter(images)) if is_all_there_is else ""


def _place(plan: Plan, item: Raised) -> quotes.Place:
    if image := _image(plan, item):  # Code cannot look its words up, so they are neither found nor missing.
        return quotes.Place(path=image, places=(Spot(image),))
    place = looked_up(plan, item)
    if not item.line or (place.grounded and place.path == item.path):
        return place
    spots = tuple(Spot(item.path, line) for line in item.lines or [item.line])
    return quotes.Place(True, item.path, item.line, ambiguous=bool(item.lines), places=spots)
