"""Times `apply` through the command line: 2,000 corrections in 1,000,000 characters, and in 300 pages of Word.

python3 -m tests.bench.applying
"""

import random
import re
import statistics
import time

from council.engine import runner
from council.material import readers
from tests import ROOT
from tests.bench.reader_speed import document
from tests.editing.word.documents import with_types
from tests.support.corrections import CorrectingTest, correction

COUNT = 2000


def prose(size):
    words = re.findall(r"[a-z]+", (ROOT / "tests/bench/pieces/island-volunteers.md").read_text(encoding="utf-8"))
    chance = random.Random(1)
    return "\n\n".join(" ".join(chance.choices(words, k=80)) + "." for _ in range(size // 300))[:size] + "\n"


def review(bench, name, content, text):
    passages = random.Random(1).sample(list(re.finditer(r"(\w+ )\w+( \w+ \w+ \w+ \w+ \w+ \w+)", text)), COUNT)
    slips = [correction(one[0], f"{one[1]}amended{one[2]}") for one in passages]

    def member(job):
        return {"findings": [slips.pop() for _ in range(min(len(slips), COUNT // 5))]}

    bench.session = bench.answer(bench.start(content, name), {"member": member})
    runner.finalize(bench.session)


def timed(bench, title, name, content, *args):
    times = []
    for _ in range(5):
        bench.write(name, content)
        started = time.perf_counter()
        result = bench.apply(*args)
        times.append(time.perf_counter() - started)
    print(f"{title}: {len(result['edits']):,} edits, {statistics.median(times):.2f} s (median of five)")


def main():
    bench = CorrectingTest()
    bench.setUp()
    bench.real_processes = True
    text = prose(1_000_000)
    review(bench, "long.md", text, text)
    timed(bench, "1,000,000 characters", "long.md", text, "--write")
    timed(bench, "The same, edited since, with CRLF", "long.md", f"New.\n{text}End.\n".replace("\n", "\r\n"), "--write")
    data = with_types(document(300))
    review(bench, "long.docx", data, readers.read("long.docx", data).text)
    timed(bench, "300 pages of Word", "long.docx", data, "--output", "out.docx")
    bench.doCleanups()


if __name__ == "__main__":
    main()
