"""`estimate`, `init` and `run`."""

from __future__ import annotations

import argparse
import os
import sys
from typing import TYPE_CHECKING

from council import protocols
from council.base import resources
from council.base.errors import FAILED, CouncilError
from council.base.terminal import harmless
from council.cli import Reply, add_gate, for_terminal, options
from council.engine import flags, planner, requests, sessions
from council.material import gathering
from council.model.events import Consented
from council.model.plan import Plan, Request
from council.reports import estimates

if TYPE_CHECKING:
    from council.engine.sessions import Session


def _request(args: argparse.Namespace, dispatching: bool = False) -> Request:
    """Unless we are `dispatching` the seats ourselves, a thread's shell is asking on behalf of its subagents."""
    request = requests.read(options.given(args, *flags.REQUEST))
    request = request._replace(thread_id=os.environ.get("CODEX_THREAD_ID", ""))
    if request.thread_id and not dispatching:
        request = request._replace(via="native")
    if "-" not in request.files:
        return request
    text = gathering.decode(sys.stdin.buffer.read(gathering.MAX_BYTES + 1), "Standard input", request.encoding)
    if not text.strip():
        raise CouncilError("Standard input is empty.", "Pipe the material in, or name a file.")
    return request._replace(files=tuple(name for name in request.files if name != "-"), text=text)


def estimate_flags(parser: argparse.ArgumentParser) -> None:
    options.add_groups(parser, *flags.REQUEST)


def estimate(args: argparse.Namespace) -> Reply:
    plan = planner.make(_request(args), protocols)
    return Reply(estimates.as_json(plan), for_terminal(estimates.page(plan)))


def init_flags(parser: argparse.ArgumentParser) -> None:
    options.add_groups(parser, *flags.REQUEST, "consent")
    parser.add_argument("--banner", action="store_true", help="print a heading before the path")
    parser.add_argument("--announce", action="store_true", help="print who is seated before the path")


def init(args: argparse.Namespace) -> Reply:
    from council.engine import runner

    plan = planner.make(_request(args), protocols)
    consented = args.confirm_estimate or estimates.needs_consent(plan)
    if consented:
        _ask(plan, args, show=not args.confirm_estimate)
    session = runner.start(plan, protocols, consented)
    lines = ["Codex Council", "============="] if args.banner else []
    if args.announce:
        lines.append(resources.say(plan.language, "estimate.seated", seats=", ".join(s.role for s in plan.seats)))
    data = {"session": str(session.path), "session_id": session.id, "estimate": estimates.as_json(plan)}
    return Reply(data, "\n".join([*lines, str(session.path)]))


def _ask(plan: Plan, args: argparse.Namespace, show: bool) -> None:
    """Returns only with the user's consent, from a flag or from the keyboard."""
    if show:
        print(harmless(for_terminal(estimates.page(plan))), file=sys.stderr)
    questions = {"confirm_estimate": True, "confirm_expanded": plan.request.token_budget == "expanded"}
    missing = [name for name, needed in questions.items() if needed and not getattr(args, name)]
    for name in missing:
        if not (sys.stdin and sys.stdin.isatty()):
            hint = f"If the user accepts the estimate, add {' '.join(map(flags.named, missing))}."
            raise CouncilError("Nothing was started: consent is missing.", hint, FAILED)
        print(resources.say(plan.language, f"estimate.{name}"), end=" ", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes", "是", "好", "确认"):
            raise CouncilError("Nothing was started.", "`--mode fast` costs less.", FAILED)


def run_flags(parser: argparse.ArgumentParser) -> None:
    options.add_groups(parser, *flags.REQUEST, "consent", "running")
    add_gate(parser)


def run(args: argparse.Namespace) -> Reply:
    from council.base import codex
    from council.cli import running, steps
    from council.engine import runner, steering

    codex.refuse_nesting()
    if args.background and args.fail_on:
        hint = "Once it has ended, `report --fail-on blocker` gives the exit code."
        raise CouncilError("--fail-on cannot go with --background, which returns before the verdict.", hint)
    if not args.session and (path := planner.unfinished(requests.read(options.given(args, *flags.REQUEST)), protocols)):
        args.session, args.type, args.root = path, None, None
    session = _resumed(args) if args.session else _started(args)
    steering.steer(session, vars(args))
    if args.background:
        from council.cli import background

        return background.detach(session, args)
    running.drive(session, args)
    if args.as_author and any(job.for_caller for job in runner.step(session).jobs):
        args.session = str(session.path)
        return steps.next_(args)
    return steps.closed(session, runner.finalize(session, via="terminal"), args)


def _check_running_flags(plan: Plan, args: argparse.Namespace) -> None:
    if args.as_author and (args.background or not plan.of_kind("author")):
        raise CouncilError("--as-author is for a plan challenge, in the foreground.", "Leave it out.")
    if args.write:
        from council.editing import challenges

        challenges.target(plan)


def _started(args: argparse.Namespace) -> Session:
    from council.base import codex
    from council.engine import runner, steering

    if vars(args)["continue"]:
        raise CouncilError("--continue goes on from a pause.", "Name the paused session with --session.")
    plan = planner.make(_request(args, dispatching=True), protocols)
    runner.check_skips(plan, steering.skipped(vars(args)))
    _check_running_flags(plan, args)
    codex.require()
    _ask(plan, args, show=True)
    return runner.start(plan, protocols, consented=True)


def _resumed(args: argparse.Namespace) -> Session:
    from council.engine import runner

    if frozen := [name for name in options.given(args, *flags.REQUEST) if name not in ("session_root", "max_tokens")]:
        what = "new material" if frozen[0] == "files" else flags.named(frozen[0])
        raise CouncilError(f"A session's plan is fixed, so {what} cannot go with --session.", "Leave one of them out.")
    session = sessions.load(sessions.find(args.session, args.session_root), protocols)
    _check_running_flags(session.plan, args)
    if not session.events.last(Consented):
        _ask(session.plan, args, show=True)
        runner.consent(session)
    return session
