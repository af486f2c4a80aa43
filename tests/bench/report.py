"""Times `report` on 500,000 characters with 200 findings, through the CLI: `python3 -m tests.bench.report`."""

import statistics
import time
from unittest import mock

from council.material import diffs
from tests import ROOT
from tests.support.councils import MEMBERS, CouncilTest, blocker

SIZE, FINDINGS, RUNS = 500_000, 200, 5
PIECES = ROOT / "tests" / "bench" / "pieces"


def material(piece, size):
    """A piece's lines over and over, each numbered so that it can be quoted alone."""
    lines = [line for line in (PIECES / piece).read_text(encoding="utf-8").split("\n") if len(line) > 30]
    numbered = (f"Part {number} has {lines[number % len(lines)]}\n" for number in range(size // 30))
    return "".join(numbered)[:size]


def samples():
    english = material("four-day-week.md", SIZE)
    yield "English", "draft.md", english, str
    yield "English, quoted loosely", "draft.md", english, lambda quote: quote.replace(" ", "  ")
    yield "Chinese", "draft.md", material("community-canteen.md", SIZE), str
    yield "Diff", "a.diff", "".join(diffs.addition("a.py", material("race-results.diff", SIZE))[2:])[:SIZE], str


def measure(name, text, typed):
    lines = text.split("\n")[5:-1]
    quotes = [" ".join(lines[number * len(lines) // FINDINGS].lstrip("+").split(" ")[:5]) for number in range(FINDINGS)]
    findings = [
        blocker(typed(quote), f"Fault {number}.", severity="improvement" if number % 5 else "blocker")
        for number, quote in enumerate(quotes)
    ]
    council = CouncilTest()
    council.real_processes = True
    council.setUp()
    try:
        shares = iter(findings[number :: len(MEMBERS)] for number in range(len(MEMBERS)))
        script = {"member": lambda job: {"findings": next(shares, [])}}
        # With no Codex to ask, planning assumes a window too small for this much text.
        with mock.patch("council.settings.routing.context_window", return_value=10**7):
            verdict = council.judge(script, text=text, name=name)
        yield f"{sum(bool(item.span) for item in verdict.findings)} findings placed"
        for form in ("html", "sarif", "github", "md"):
            times = []
            for _ in range(RUNS):
                start = time.perf_counter()
                council.cli("report", "--session", "last", "--format", form, "--output", "report")
                times.append(time.perf_counter() - start)
            yield f"{form} {statistics.median(times):.2f} s"
    finally:
        council.doCleanups()


def main():
    for label, *sample in samples():
        print(f"{label}: {', '.join(measure(*sample))}")


if __name__ == "__main__":
    main()
