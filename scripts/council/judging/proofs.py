"""Gives each blocker that has a script the result of running it."""

from __future__ import annotations

from collections.abc import Iterable

from council.base.jsondata import decode
from council.model.events import Events, Tried
from council.model.proofs import Trial
from council.model.verdict import Finding


def digest(script: str) -> str:
    """Results are stored under this, so that blockers which share a script share its run."""
    import hashlib

    return hashlib.sha256(script.encode("utf-8", "replace")).hexdigest()[:16]


def tried(item: Finding, events: Events) -> Finding:
    """With this session's result alone, and none where the script has not run in it."""
    if not item.script:
        return item
    name = digest(item.script)
    stored = next((one.trial for one in events.of(Tried) if one.digest == name), None)
    trial = decode(Trial, stored) if stored else None
    proof = trial.proof if trial else None
    return item._replace(trial=trial, proof=proof, must_pass=item.must_pass or proof == "reproduced")


def untried(scripts: Iterable[str], events: Events) -> list[str]:
    done = {one.digest for one in events.of(Tried)}
    return [script for script in dict.fromkeys(scripts) if script and digest(script) not in done]
