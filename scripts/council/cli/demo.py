"""`demo`: recorded answers, through the same gate, rules and report as live ones."""

from __future__ import annotations

import argparse
from pathlib import Path

from council import protocols
from council.backends import Attempt
from council.backends.scripted import Scripted
from council.base import jsondata, resources
from council.cli import Reply, add_gate, browser, options, results
from council.engine import planner, runner
from council.model.events import Observed
from council.model.request import Request


def demo_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--language", choices=resources.LANGUAGES, help="which article (default: that of the system's language)"
    )
    options.add_flags(parser, "session_root")
    browser.add_open(parser)
    add_gate(parser)


def demo(args: argparse.Namespace) -> Reply:
    args.language = options.spoken(args)
    recording = resources.table(f"demo/{args.language}")
    folder = Path(resources.DATA, "demo")
    article = str(folder / recording["article"])
    plan = planner.make(
        Request(recording["topic"], files=(article,), root=str(folder), session_root=args.session_root), protocols
    )
    # The recorded reviewers name candidates by the labels that this seed draws.
    details = {"notes": [resources.say(args.language, "verdict.recorded")]}
    plan = plan._replace(seed=recording["seed"], details=details)
    plan = plan._replace(request=plan.request._replace(root=str(Path.cwd().resolve())))  # So that it is `last` here.
    session = runner.start(plan, protocols, consented=False)
    session.show(recording["article"], plan.material.sources[0].text)  # The copy that `apply` corrects.
    backend = Scripted(lambda job, _: Attempt(jsondata.dumps(recording["answers"][job.id]), Observed("demo")))
    # Not through the scheduler, which would count each job's reservation as spent.
    while jobs := runner.advance(session).jobs:
        for job in jobs:
            attempt = backend.ask(job, job.prompt(), timeout=0)
            runner.record(session, job.id, attempt.reply, attempt.observed)
    return results.reply(session, runner.finalize(session), args)
