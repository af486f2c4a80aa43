"""Quotes each added line of real commits, and counts where it lands: `python3 -m tests.bench.places [COMMITS]`."""

import sys
from collections import Counter

from council.base import git
from council.material import diffs
from council.material.quotes import Finder
from council.model.plan import Material, Source
from tests import ROOT


def outcome(place, path, line):
    if not place.grounded:
        return "too short to look up"
    if place.ambiguous:
        return "ambiguous, and listed" if (path, line) in place.places else "elsewhere"
    return "right" if (place.path, place.line) == (path, line) else "elsewhere"


def added_lines(commits):
    """Each with the finder for its commit, its path, its number and the two lines before it."""
    for commit in git.run(ROOT, "rev-list", "--no-merges", "-n40", commits).decode().split():
        files, _ = diffs.split(git.run(ROOT, "show", "--format=", "-U30", commit).decode("utf-8", "replace"))
        sources = tuple(Source(one.path, one.header + one.hunks, "diff") for one in files)
        finder = Finder(Material(sources), ())
        for source in sources:
            before = []
            for text, line in zip(source.text.split("\n"), diffs.new_lines(source.text)):
                if line and text[:1] != "-" and text[1:].strip():
                    if text[0] == "+":
                        yield finder, text[1:], source.path, line, "\n".join(before[-2:])
                    before.append(text[1:])


def main():
    counts = {}
    for finder, quote, path, line, before in added_lines(sys.argv[1] if sys.argv[1:] else "e9e0c97"):
        said = {"nothing": (), "path, preceded_by": (path, None, before), "path, line": (path, line)}
        for name, hints in said.items():
            counts.setdefault(name, Counter())[outcome(finder.find(quote, *hints), path, line)] += 1
    for name, count in counts.items():
        print(f"The seat says {name}: {dict(count)}")


if __name__ == "__main__":
    main()
