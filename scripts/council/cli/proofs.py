"""`prove`: runs a session's scripts again."""

from __future__ import annotations

import argparse

from council.base.errors import GATE, CouncilError, unknown
from council.base.jsondata import encode
from council.base.messages import Message
from council.cli import Reply, options
from council.cli.options import open_session
from council.engine import runner, trials
from council.judging import ledger
from council.reports import pages, proofs
from council.reports.pages import Block


def prove_flags(parser: argparse.ArgumentParser) -> None:
    options.add_session(parser)
    parser.add_argument("--finding", metavar="ID", help="a blocker that has a script (default: each of them)")


def prove(args: argparse.Namespace) -> Reply:
    """On the working tree as it is now, if that is what was reviewed. The verdict stays as it is."""
    session = open_session(args)
    plan = session.plan
    scripts = {
        one.id: one.script for item in runner.result(session).findings for one in ledger.claims(item) if one.script
    }
    if not (scripts and plan.proving.versions):
        hint = plan.proving.obstacle or "A council writes them for the blockers of a --diff."
        raise CouncilError(Message("Session {id} has no script to run.", id=session.id), hint)
    if args.finding is not None:
        if (wanted := args.finding.strip().upper()) not in scripts:
            raise unknown(Message("blocker with a script"), args.finding, scripts)
        scripts = {wanted: scripts[wanted]}
    tried = {script: trials.run(plan, plan.proving.versions, script) for script in dict.fromkeys(scripts.values())}
    results = [
        {"finding": name, "proof": tried[script].proof, "script": script, **encode(tried[script])}
        for name, script in scripts.items()
    ]
    blocks = []
    for script, trial in tried.items():
        names = ", ".join(name for name in scripts if scripts[name] == script)
        blocks += [Block("item", proofs.outcome(plan.language, trial), names), *proofs.outputs(plan.language, trial)]
    passed = all(trial.proof == "not-reproduced" for trial in tried.values())
    return Reply({"session": str(session.path), "proofs": results}, pages.plain(blocks).rstrip(), 0 if passed else GATE)
