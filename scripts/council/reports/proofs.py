"""A blocker's proof, as every report shows it: the script, both results, and the command that runs it again."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal

from council.base import resources
from council.base.resources import say
from council.judging import ledger
from council.model.proofs import Trial
from council.model.verdict import Finding
from council.reports.pages import Block
from council.reports.wording import Wording

Scripts = Literal["shown", "posted", "folded", "left out"]
MOST_SHOWN = 3  # More scripts than this, with their output, would bury the blockers.


def manner(findings: Iterable[Finding], folds: bool) -> Scripts:
    if sum(len(_tried(item)) for item in findings) <= MOST_SHOWN:
        return "shown"
    return "folded" if folds else "left out"


def blocks(words: Wording, item: Finding, scripts: Scripts = "shown") -> Iterator[Block]:
    language = words.plan.language
    for one, trial in _tried(item):
        yield Block("detail", outcome(language, trial), say(language, "proof.label"))
        evidence = [Block("code", one.script), *outputs(language, trial)]
        if scripts != "posted":  # Those who read a pull request have neither the session nor this computer's paths.
            again = resources.command("prove", "--session", words.session_argument, "--finding", one.id)
            evidence += [Block("text", say(language, "proof.again")), Block("code", again)]
        if scripts == "folded":
            yield from (Block("fold", say(language, "proof.fold")), *evidence, Block("end", ""))
        elif scripts != "left out":
            yield from evidence


def _tried(item: Finding) -> list[tuple[Finding, Trial]]:
    by_script = {one.script: one for one in reversed(ledger.claims(item))}
    return [(one, one.trial) for one in by_script.values() if one.trial]


def outcome(language: str, trial: Trial) -> str:
    before, after = (say(language, f"proof.ending.{run.ending}", code=run.code) for run in trial)
    return say(language, "proof.outcome", proof=say(language, f"proof.{trial.proof}"), before=before, after=after)


def outputs(language: str, trial: Trial) -> Iterator[Block]:
    for name, run in trial._asdict().items():
        if run.output:
            yield from (Block("text", say(language, f"proof.output.{name}")), Block("code", run.output))
