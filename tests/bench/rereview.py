"""Times the comparison of two versions of a repetitive table: python3 -m tests.bench.rereview"""

import random
import time

from council.model.plan import Source
from council.protocols.rereview import revisions


def main():
    print(f"{'rows':>8} {'edits':>8} {'changes':>8} {'CPU seconds':>12}")
    for count in (6_000, 12_000, 30_000, 120_000):
        for edits in (2, count // 100):
            chance = random.Random(count)
            rows = [f"{chance.randrange(150)},open,0\n" for _ in range(count)]
            old = [Source("rows.csv", "".join(rows))]
            for at in chance.sample(range(count), edits):
                rows[at] = chance.choice(("", "9,shut,9\n", rows[at] * 2))
            new = [Source("rows.csv", "".join(rows))]
            start = time.process_time()
            revisions.changed_share(old, new)
            changes = revisions.changes(old, new)
            print(f"{count:8,} {edits:8,} {len(changes):8,} {time.process_time() - start:12.3f}")


if __name__ == "__main__":
    main()
