"""Checks tracked changes on real Word files with pandoc and LibreOffice, or times them on 300 pages.

    python3 -m tests.bench.tracked_changes [FOLDER ...]

Each file gets seeded random marks. Pandoc must find the original text when our changes are rejected. When they are
accepted, its text must gain and lose just the characters that the corrections do, and our reader must find the
corrected text in order. Spaces are not compared after accepting.
Pandoc rejects everybody's changes at once, on both sides.
"""

import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from council.base.errors import CouncilError
from council.editing.word import Mark, mark_up
from tests.bench.reader_speed import document
from tests.editing.word.documents import corrected, random_marks, settled, with_types
from tests.material.readers.files import text_of

ASIDE = re.compile(r'(\[(?:link|comment)[^"\n]*)".*?":')  # It repeats words of the text.


def pandoc(data, changes):
    command = ["pandoc", "-f", "docx", "-t", "json", f"--track-changes={changes}"]
    done = subprocess.run(command, input=data, capture_output=True, timeout=120)
    return None if done.returncode else " ".join("".join(strings(json.loads(done.stdout))).split())


def strings(node):
    if isinstance(node, dict) and node.get("t") == "Str":
        yield node["c"].replace("\N{SOFT HYPHEN}", "")
    elif isinstance(node, dict) and node.get("t") in ("Code", "CodeBlock", "Math"):
        yield node["c"][1]
    elif isinstance(node, (dict, list)):
        if isinstance(node, dict) and node.get("t") in ("Space", "LineBreak", "SoftBreak", "Para", "Plain", "Header"):
            yield " "
        for child in node.values() if isinstance(node, dict) else node:
            yield from strings(child)


def bare(text):
    return "".join(ASIDE.sub(r"\1", text).split())


def gained(before, after):
    counts = Counter("".join(after.split()))
    counts.subtract("".join(before.split()))
    return {character: count for character, count in counts.items() if count}


def check(path, output, totals):
    data = path.read_bytes()
    text = text_of("docx", data)
    marks = [*random_marks(random.Random(path.name), text, 12), Mark(None, comment="About the whole.")]
    result = mark_up(path.name, data, marks)
    output.write_bytes(result.data)
    totals.update(files=1, tracked=len(result.tracked))
    totals.update(f"comment instead: {obstacle}" for obstacle in result.untracked.values())
    expected = corrected(text, marks, result.tracked)
    yield "reader rejects", text_of("docx", settled(result.data)) == text
    yield "reader accepts", bare(text_of("docx", settled(result.data, accept=True))) == bare(expected)
    if (original := pandoc(data, "accept")) is None:
        totals["pandoc cannot read the original"] += 1
        return
    yield "pandoc rejects", pandoc(result.data, "reject") == pandoc(data, "reject")
    margins = re.search(r"^\[(header|footer)\] |\Z", text, re.MULTILINE).start()  # Pandoc reads neither.
    expected = corrected(text, marks, [index for index in result.tracked if marks[index].span[0] < margins])
    yield "pandoc accepts", gained(original, pandoc(result.data, "accept") or "") == gained(text, expected)


def compare(folders):
    totals = Counter()
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        for number, path in enumerate(path for folder in folders for path in sorted(Path(folder).glob("*.docx"))):
            try:
                for test, passed in check(path, work / f"{number}-{path.name}", totals):
                    totals[f"{test}: {'right' if passed else 'DIFFERS'}"] += 1
                    if not passed:
                        print(f"{path.name}: {test} differs", flush=True)
            except CouncilError as error:
                totals["refused"] += 1
                print(error)
        results = sorted(work.glob("*.docx"))
        profile = f"-env:UserInstallation={(work / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", "odt", "--outdir", work, *results]
        subprocess.run(command, capture_output=True, timeout=900)
        for path in results:
            if path.with_suffix(".odt").exists():
                totals["LibreOffice opens"] += 1
            else:
                print(f"{path.name}: LibreOffice does not open it")
    for test, count in sorted(totals.items()):
        print(f"{count:5} {test}")


def speed():
    data = with_types(document(300))
    passages = random.Random(1).sample(list(re.finditer(r"(\w+ )\w+( \w+ \w+)", text_of("docx", data))), 2000)
    marks = [Mark(passage.span(), f"{passage[1]}amended{passage[2]}", "The reason.") for passage in passages]
    clock, processor = [], []
    for _ in range(5):
        started = time.perf_counter(), time.process_time()
        text_of("docx", data)  # A caller reads the file to find its passages.
        result = mark_up("long.docx", data, marks)
        clock.append(time.perf_counter() - started[0])
        processor.append(time.process_time() - started[1])
    print(f"{len(result.tracked)} corrections, each with a comment, in 300 pages (median of five):", end=" ")
    print(f"{statistics.median(clock):.2f} s, {statistics.median(processor):.2f} s of processor time")


if __name__ == "__main__":
    if sys.argv[1:]:
        compare(sys.argv[1:])
    else:
        speed()
