"""`init`, and the consent that it shares with `run`."""

from __future__ import annotations

import argparse
import sys

from council import protocols
from council.base.errors import FAILED, CouncilError
from council.base.messages import Message
from council.base.terminal import harmless
from council.cli import Reply, for_terminal, options
from council.cli.estimate import read_request
from council.engine import affording, flags, planner, runner
from council.model.plan import Plan
from council.reports import estimates


def init_flags(parser: argparse.ArgumentParser) -> None:
    options.add_groups(parser, *flags.REQUEST, "consent")
    parser.add_argument("--banner", action="store_true", help="print a heading before the path")
    parser.add_argument("--announce", action="store_true", help="print who is seated before the path")


def init(args: argparse.Namespace) -> Reply:
    request = read_request(args)
    plan = planner.make(request, protocols)
    affording.check_plan(request, plan, protocols)
    consented = args.confirm_estimate or estimates.needs_consent(plan)
    if consented:
        ask_consent(plan, args, show=args.seats or not args.confirm_estimate)
    session = runner.start(plan, protocols, consented)
    lines = ["Codex Council", "============="] if args.banner else []
    if args.announce:
        lines.append(plan.say("estimate.seated", seats=", ".join(s.role for s in plan.seats)))
    data = {"session": str(session.path), "session_id": session.id, "estimate": estimates.as_json(plan)}
    return Reply(data, "\n".join([*lines, str(session.path)]))


def ask_consent(plan: Plan, args: argparse.Namespace, show: bool) -> None:
    """Returns only with the user's consent, from a flag or from the keyboard."""
    if show:
        print(harmless(for_terminal(estimates.page(plan, bool(args.seats)))), file=sys.stderr)
    questions = {"confirm_estimate": True, "confirm_expanded": plan.request.token_budget == "expanded"}
    missing = [name for name, needed in questions.items() if needed and not getattr(args, name)]
    for name in missing:
        if not at_keyboard():
            hint = Message("If the user accepts the estimate, add {names}.", names=" ".join(map(flags.named, missing)))
            raise CouncilError("Nothing was started: consent is missing.", hint, FAILED)
        if not agrees(plan.say(f"estimate.{name}")):
            raise CouncilError("Nothing was started.", "`--mode fast` costs less.", FAILED)


def at_keyboard() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def agrees(question: str) -> bool:
    print(question, end=" ", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes", "是", "好", "确认")
