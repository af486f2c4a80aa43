"""A blocker's proof, as every report shows it: the script, both results, and the command that runs it again."""

from __future__ import annotations

from collections.abc import Iterator

from council.base import resources
from council.base.resources import say
from council.judging import ledger
from council.model.proofs import Trial
from council.model.verdict import Finding
from council.reports.pages import Block
from council.reports.wording import Wording


def blocks(words: Wording, item: Finding) -> Iterator[Block]:
    language = words.plan.language
    for one in {one.script: one for one in reversed(ledger.claims(item))}.values():
        if one.trial:
            yield Block("detail", outcome(language, one.trial), say(language, "proof.label"))
            yield Block("code", one.script)
            yield from outputs(language, one.trial)
            yield Block("text", say(language, "proof.again"))
            yield Block("code", resources.command("prove", "--session", words.session_argument, "--finding", one.id))


def outcome(language: str, trial: Trial) -> str:
    before, after = (say(language, f"proof.ending.{run.ending}", code=run.code) for run in trial)
    return say(language, "proof.outcome", proof=say(language, f"proof.{trial.proof}"), before=before, after=after)


def outputs(language: str, trial: Trial) -> Iterator[Block]:
    for name, run in trial._asdict().items():
        if run.output:
            yield from (Block("text", say(language, f"proof.output.{name}")), Block("code", run.output))
