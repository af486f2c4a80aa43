"""Times the readers on long files, and measures the time and memory of refusals.

    python3 -m tests.bench.reader_speed

Times are processor seconds, the median of five rounds. A round reads the short file ten times and the long one once,
so that other work on the machine disturbs both alike.
Memory is the peak of a process that reads only that file (Linux).
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from council.material import readers
from tests import ROOT
from tests.material.readers.files import docx, odt, package, paragraph, pdf, run, xlsx

WORDS = "the rent of a flat near the station rose by 12% while wages in most trades stayed where they were".split()
REFUSE = """
import sys, time
from council.material import readers
from council.material.decoding import Unusable
start = time.process_time()
try:
    readers.read(sys.argv[1], open(sys.argv[1], "rb").read())
    outcome = "read"
except Unusable as error:
    outcome = error.reason
peak = int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024
print(f"{outcome}, {time.process_time() - start:.2f} s, {peak:.0f} MB")
"""


def document(pages):
    """A page is 500 words in five paragraphs, each of ten formatted runs."""
    chance = random.Random(1)
    look = '<w:rFonts w:ascii="Calibri"/><w:sz w:val="22"/>'
    runs = (run(" ".join(chance.choices(WORDS, k=10)) + " ", look) for _ in range(50 * pages))
    return docx("".join(paragraph(*group) for group in zip(*[runs] * 10)))


def workbook(cells):
    """A row is a text, three sums of money, two percentages, two dates, a number and a shared formula."""
    rows = []
    for n in range(1, cells // 10 + 1):
        figures = zip("BCDEFGHI", "11122330", [n * 1.25, n * 3.5, n, n / 9e4, n / 7e4, 40000 + n, 41000 + n, n])
        rows.append(
            f'<row r="{n}"><c r="A{n}" t="s"><v>{n - 1}</v></c>'
            + "".join(f'<c r="{column}{n}" s="{style}"><v>{figure}</v></c>' for column, style, figure in figures)
            + f'<c r="J{n}"><f t="shared" si="0">{"B1+C1" if n == 1 else ""}</f><v>{n * 4.75}</v></c></row>'
        )
    strings = [f"<t>Flat {n}</t>" for n in range(len(rows))]
    return xlsx({"Rents": f"<sheetData>{''.join(rows)}</sheetData>"}, strings, ["$#,##0.00", "0.0%", "yyyy-mm-dd"])


def seconds(name, data):
    start = time.process_time()
    readers.read(name, data, 20 * readers.MAX_CHARACTERS)
    return time.process_time() - start


def bad_files():
    yield "200 MB of spaces.docx", docx(" " * 200_000_000)
    yield "7 million elements.docx", docx("<a/>" * 7_000_000)
    yield "30 MB in one run.docx", docx(paragraph(run("a " * 15_000_000)))
    yield "30 MB in one paragraph.odt", odt(f"<text:p>{'a ' * 15_000_000}</text:p>")
    yield "3,000 pages.docx", document(3000)
    yield "one attribute of 30 MB.docx", docx(f'<a b="{"c" * 30_000_000}"/>')
    yield (
        "one element with 1,700,000 attributes.docx",
        docx("<a " + " ".join(f'b{n}=""' for n in range(1_700_000)) + "/>"),
    )
    yield "150,000 cells.xlsx", workbook(150_000)  # The most that is parsed before it is refused.
    yield "500,000 cells.xlsx", workbook(500_000)
    yield "100,000 parts.docx", package({str(n): "" for n in range(100_000)})
    yield "cut short.docx", document(300)[:-100]
    yield "broken after 880,000 elements.docx", docx("<w:p/>" * 880_000 + "<")
    yield "entities.docx", package({"word/document.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'})


def through_the_cli(folder):
    """The median of five times on the clock for `estimate`, which also masks, divides and counts the text."""
    page = [(72, 720 - 14 * n, 10, " ".join(WORDS[n % 9 :][:12])) for n in range(45)]
    cases = {"1 page.docx": document(1), "300 pages.docx": document(300), "50,000 cells.xlsx": workbook(50_000)}
    for name, data in {**cases, "10 pages.pdf": pdf(*[page] * 10), "300 pages.pdf": pdf(*[page] * 300)}.items():
        Path(folder, name).write_bytes(data)
        command = [sys.executable, ROOT / "scripts" / "codex_council.py", "estimate", name]
        env = {**os.environ, "CODEX_HOME": folder, "CODEX_COUNCIL_CODEX": str(Path(folder, "no-codex"))}
        times = []
        for _ in range(5):
            start = time.perf_counter()
            subprocess.run(command, cwd=folder, env=env, check=True, stdout=subprocess.DEVNULL)
            times.append(time.perf_counter() - start)
        print(f"estimate on {name}: {statistics.median(times):.2f} s", flush=True)


def main():
    for name, build, size, unit in [("a.docx", document, 300, "pages"), ("a.xlsx", workbook, 50_000, "cells")]:
        short, long = build(size), build(10 * size)
        rounds = [(sum(seconds(name, short) for _ in range(10)) / 10, seconds(name, long)) for _ in range(5)]
        small, large = map(statistics.median, zip(*rounds))
        print(
            f"{size:,} {unit}: {small:.2f} s; ten times as many: {large:.2f} s ({large / small:.1f} times)", flush=True
        )
    with tempfile.TemporaryDirectory() as folder:
        through_the_cli(folder)
        for name, data in bad_files():
            Path(folder, name).write_bytes(data)
            print(f"{name}: ", end="", flush=True)
            subprocess.run([sys.executable, "-c", REFUSE, Path(folder, name)], cwd=ROOT / "scripts", check=True)


if __name__ == "__main__":
    main()
