"""Tells a file that is gone from one that a re-review merely does not read. In doubt, it counts as unread."""

import os
import re
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path

from council.base import git
from council.base.errors import CouncilError
from council.base.records import NamedTuple
from council.material import content, decoding, quotes, readers, secrets
from council.model.plan import UNNAMED, Material, Plan, Source
from council.model.terms import LOSSES
from council.model.verdict import Finding

NEW_FILE = "0000000"


def omitted(plan: Plan, paths: Iterable[str]) -> set[str]:
    """Those files that the material lists as left out, themselves or with a folder above them."""
    others = ("masked", "empty", "removed", "ignored", "earlier", *LOSSES.values())
    listed = {one.path for one in plan.material.omissions if one.reason not in others}
    return {path for path in paths if not listed.isdisjoint(accumulate(path.split("/"), "{}/{}".format))}


class Absences(NamedTuple):
    plan: Plan
    earlier: Plan

    def unread(self, old: Sequence[Source]) -> set[str]:
        """The paths of the earlier sources that the new material lacks, and that are not known to be gone."""
        known = {one.path for one in self.plan.material.sources}
        known |= {one.path for one in self.plan.material.omissions if one.reason == "empty"}
        for source in self.plan.material.sources:
            known.update(re.findall(r"(?m)^rename from (.+)$", _header(source)) if source.kind == "diff" else ())
        absent = [one for one in old if one.path not in known]
        left_out = omitted(self.plan, (one.path for one in absent)) | {UNNAMED}
        return {one.path for one in absent if one.path in left_out or not self._is_gone(one)}

    def _is_gone(self, source: Source) -> bool:
        """Whether the file was deleted, or its change taken back."""
        roots = {self.plan.request.root, self.earlier.request.root}
        exists = any(os.path.lexists(os.path.join(root, source.path)) for root in roots)
        if source.kind != "diff":
            return not exists and all(map(os.path.isdir, roots))
        if self.plan.request.diff is None:  # Only the same patch, saved again, shows that a file was dropped from it.
            return (
                self.earlier.request.diff is None
                and bool(self.plan.request.files)
                and _files(self.plan) == _files(self.earlier)
            )
        if _base(source) == NEW_FILE:
            return not exists and not _blob(self.plan, source.path)
        return bool(_base(source)) and _blob(self.plan, source.path).startswith(_base(source))

    def is_out_of_view(self, claim: Finding, old: Source, doubted: bool) -> bool:
        """Whether a claim's words have left a diff and not their file, as when the diff starts from a later commit.

        `doubted` says that this was so the last time.
        """
        new = next((one for one in self.plan.material.sources if one.path == old.path), None)
        if new is None:
            narrowed = old.kind == "diff" and self.plan.request.diff is None
        else:
            narrowed = new.kind == "diff" and (doubted or not _base(new) or _base(old) != _base(new))
        if not narrowed or claim.span or claim.removed or (new and _has(new, claim.quote)):
            return False
        return self._holds(old.path, claim.quote, old.rendered)

    def is_hidden(self, claim: Finding, doubted: bool) -> bool:
        """Whether a claim's file is gone, and its words are now in one that is left out for its name or its folder."""
        root = self.plan.request.root
        if not (claim.path and claim.quote) or claim.removed or os.path.lexists(os.path.join(root, claim.path)):
            return False
        names = {one.path for one in self.plan.material.omissions if one.reason in ("lock", "generated")}
        if not doubted:  # An old build may well hold the words of a source that is really gone.
            names -= {one.path for one in self.earlier.material.omissions}
        own, paths = os.path.basename(claim.path), [os.path.join(root, name) for name in names]
        moved = [os.path.join(above, own) for path in paths for above, _, _ in os.walk(path)]
        return any(os.path.isfile(path) and self._holds(path, claim.quote) for path in (*paths, *moved))

    def _holds(self, name: str, quote: str, rendered: bool = False) -> bool:
        """Whether a file on the disk has these words. One that cannot be read may have them."""
        path = Path(self.plan.request.root, name).resolve()
        if not path.is_relative_to(self.plan.request.root):  # A patch may name any path.
            return False
        try:
            with decoding.open_file(path, name) as file:
                data = file.read(readers.MAX_BYTES + 1)
            is_plain = not (rendered or data.startswith(decoding.WIDE_MARKS))
            text = data[: decoding.MAX_BYTES].decode("utf-8", "replace") if is_plain else content.read(name, data).text
        except CouncilError:
            return os.path.lexists(path)
        whole = Source(name, secrets.mask(text)[0] if secrets.MASK in quote else text)
        return _has(whole, quote) or _has(whole, re.sub(r"(?m)^\+", "", quote))

    def is_withdrawn(self, path: str) -> bool:
        """Whether a secret file that a change committed is now out of version control."""
        if self.plan.request.diff is None or omitted(self.plan, [path]):
            return False
        tracked = git.attempt(self.plan.request.root, "ls-files", "--", path)
        return tracked.code == 0 and not tracked.output

    def is_only_unnamed(self, path: str) -> bool:
        """Whether a file that was named before still exists, and nothing but its name is missing from the request."""
        named = any(one.path == path and one.kind == "text" for one in self.earlier.material.sources)
        return (
            named and not omitted(self.plan, [path]) and os.path.isfile(os.path.join(self.earlier.request.root, path))
        )


def _has(source: Source, quote: str) -> bool:
    return bool(quotes.Finder(Material((source,)), ()).find(quote).grounded)


def _header(source: Source) -> str:
    return source.text.partition("\n@@")[0] + "\n"


def _base(source: Source) -> str:
    """Git's name for the content that a diff starts from, if it says."""
    if source.kind != "diff":
        return ""
    if "\nnew file" in _header(source):
        return NEW_FILE
    named = re.search(r"(?m)^index ([0-9a-f]{7,})\.\.", _header(source))
    return named[1] if named else ""


def _files(plan: Plan) -> set[Path]:
    return {Path(plan.request.root, name).resolve() for name in plan.request.files}


def _blob(plan: Plan, path: str) -> str:
    """Git's name for a file's content in the version under review; empty if there is no such file."""
    _, dots, last = (plan.request.diff or "").replace("...", "..").partition("..")
    if dots:
        found = git.attempt(plan.request.root, "rev-parse", "--verify", "--quiet", f"{last or 'HEAD'}:./{path}")
    else:
        found = git.attempt(plan.request.root, "hash-object", "--", path)
    return "" if found.code else found.text
