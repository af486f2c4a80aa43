"""What `--token-budget` sets."""

from council.base import resources
from council.base.records import NamedTuple


class Budget(NamedTuple):
    improvements: int
    words: int  # For each field of an answer.
    answer_tokens: int
    repository_calls: int
    depth: str  # A further sentence for the prompt.


def named(name: str) -> Budget:
    return Budget(**resources.table("budgets")["budgets"][name])
