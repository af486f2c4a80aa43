"""Times the risk check and the other readers of a request: `python3 -m tests.bench.risk`."""

import random
import time

from council.material import risk
from council.material.context import compile_context
from council.plugin.invocation import classify
from tests.bench import workload

SIZE = 500_000


def samples():
    chance = random.Random(0)
    harmless = [word for text in workload.corpora().values() for word in text.split()]
    yield "English", " ".join(chance.choices([word for word in harmless if word.isascii()], k=SIZE // 3))
    yield "Chinese", "".join(chance.choices([word for word in harmless if not word.isascii()], k=SIZE))
    for unit in ("A", "1,", "drop. table. ", "“", " 'a", "删。库。", "council "):
        yield repr(unit), unit * SIZE


def main():
    readers = {
        "flags": lambda text: risk.flags([text]),
        "classify": classify,
        "context": lambda text: compile_context("Topic", (), [text]),
    }
    for name, text in samples():
        times = []
        for label, read in readers.items():
            start = time.process_time()
            read(text[:SIZE])
            times.append(f"{label} {(time.process_time() - start) * 1000:.0f} ms")
        print(f"{name}: {', '.join(times)}")


if __name__ == "__main__":
    main()
