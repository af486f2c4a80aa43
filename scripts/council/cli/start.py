"""`estimate`, `init` and `run`."""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from council.base import resources
from council.base.errors import FAILED, CouncilError
from council.base.terminal import harmless
from council.cli import Reply, for_terminal, positive, requests
from council.engine import planner
from council.engine.requests import flag
from council.model.plan import Plan, Request
from council.reports import estimates

if TYPE_CHECKING:
    from council.engine.sessions import Session


def estimate_flags(parser: argparse.ArgumentParser) -> None:
    requests.add_flags(parser)


def estimate(args: argparse.Namespace) -> Reply:
    plan = planner.make(requests.read(args))
    return Reply(estimates.as_json(plan), for_terminal(estimates.page(plan)))


def _consent_flags(parser: argparse.ArgumentParser) -> None:
    requests.add_flags(parser)
    parser.add_argument("--confirm-estimate", action="store_true", help="accept the estimate without being asked")
    parser.add_argument("--confirm-expanded", action="store_true", help="accept the expanded budget too")


def init_flags(parser: argparse.ArgumentParser) -> None:
    _consent_flags(parser)
    parser.add_argument("--banner", action="store_true", help="print a heading before the path")
    parser.add_argument("--announce", action="store_true", help="print who is seated before the path")


def init(args: argparse.Namespace) -> Reply:
    from council.engine import runner

    plan = planner.make(requests.read(args))
    consented = args.confirm_estimate or estimates.needs_consent(plan)
    if consented:
        _ask(plan, args, show=not args.confirm_estimate)
    session = runner.start(plan, consented)
    lines = ["Codex Council", "============="] * args.banner
    lines += [
        resources.say(plan.language, "estimate.seated", seats=", ".join(s.role for s in plan.seats))
    ] * args.announce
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
            hint = f"If the user accepts the estimate, add {' '.join(map(flag, missing))}."
            raise CouncilError("Nothing was started: consent is missing.", hint, FAILED)
        print(resources.say(plan.language, f"estimate.{name}"), end=" ", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes", "是", "好", "确认"):
            raise CouncilError("Nothing was started.", "`--mode fast` costs less.", FAILED)


def run_flags(parser: argparse.ArgumentParser) -> None:
    from council.cli import steps

    _consent_flags(parser)
    group = parser.add_argument_group("running")
    group.add_argument("--session", help="run or resume this session: a path, an id, a unique prefix or `last`")
    group.add_argument("--timeout", type=positive, default=600, metavar="SECONDS", help="for each seat (default 600)")
    group.add_argument("--jobs", type=positive, default=6, metavar="N", help="seats at once (default 6)")
    steps.add_steering(group)
    steps.add_closing(group)
    group.add_argument("--as-author", action="store_true", help="in a plan challenge, leave the author's turns to you")
    group.add_argument("--background", action="store_true", help="return at once; `status` collects the result")


def run(args: argparse.Namespace) -> Reply:
    from council.base import codex
    from council.cli import running, steps
    from council.engine import runner

    codex.refuse_nesting()
    if args.background and args.fail_on:
        hint = "Once it has ended, `report --fail-on blocker` gives the exit code."
        raise CouncilError("--fail-on cannot go with --background, which returns before the verdict.", hint)
    args.session = args.session or _unfinished_challenge(args)
    session = _resumed(args) if args.session else _started(args)
    steps.steer(session, args)
    if args.background:
        from council.cli import background

        return background.detach(session, args)
    running.drive(session, args)
    if args.as_author and any(job.for_caller for job in runner.step(session).jobs):
        args.session = str(session.path)
        return steps.next_(args)
    return steps.closed(session, runner.finalize(session, via="terminal"), args)


def _unfinished_challenge(args: argparse.Namespace) -> str:
    """`--type challenge` with no plan resumes the latest one, if it stopped halfway."""
    if (args.type or "").lower() != "challenge" or args.files or args.topic:
        return ""
    from council.engine import runner
    from council.protocols.challenge import seating

    session = seating.latest(Request(**requests.given(args)))
    if runner.step(session).state == "done":
        return ""
    args.type = args.root = None
    return str(session.path)


def _check_challenge_flags(plan: Plan, args: argparse.Namespace) -> None:
    if args.as_author and (plan.protocol != "challenge" or args.background):
        raise CouncilError("--as-author is for a plan challenge, in the foreground.", "Leave it out.")
    if args.write:
        from council.editing import challenges

        challenges.target(plan)


def _started(args: argparse.Namespace) -> Session:
    from council.base import codex
    from council.engine import runner

    if args.proceed:
        raise CouncilError("--continue goes on from a pause.", "Name the paused session with --session.")
    plan = planner.make(requests.read(args, dispatching=True))
    runner.check_skips(plan, args.skip)
    _check_challenge_flags(plan, args)
    codex.require()
    _ask(plan, args, show=True)
    return runner.start(plan, consented=True)


def _resumed(args: argparse.Namespace) -> Session:
    from council.engine import runner, sessions

    if frozen := [field for field in requests.given(args) if field not in ("session_root", "max_tokens")]:
        what = {"files": "new material", "constraints": "--constraint"}.get(frozen[0], flag(frozen[0]))
        raise CouncilError(f"A session's plan is fixed, so {what} cannot go with --session.", "Leave one of them out.")
    session = sessions.load(sessions.find(args.session, args.session_root))
    _check_challenge_flags(session.plan, args)
    if not session.events.last("consent"):
        _ask(session.plan, args, show=True)
        runner.consent(session)
    return session
